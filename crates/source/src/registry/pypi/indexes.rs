//! The indexes that pip and uv are set up to use.

use std::collections::HashMap;
use std::path::PathBuf;

use toml::Value;

use crate::Result;
use crate::registry::client::{Client, Route, basic};
use crate::registry::settings::{self, config_home, home, var};

const PYPI: &str = "https://pypi.org/simple";

struct Index {
    url: String,
    /// uv finds credentials under it.
    name: Option<String>,
    is_default: bool,
}

/// In the order in which to ask them: the extra ones, then the one in PyPI's place.
pub(super) fn configured(repository: Option<&str>) -> Result<Vec<Client>> {
    let pip = pip_settings()?;
    let mut indexes = Vec::new();
    let mut add = |urls: Option<&str>, is_default| {
        let urls = urls.unwrap_or_default().split_whitespace();
        indexes.extend(urls.map(|url| Index::named_in_place(url, is_default)));
    };
    match repository {
        Some(url) => add(Some(url), true),
        None => {
            for name in ["UV_INDEX", "UV_EXTRA_INDEX_URL"] {
                add(var(name).as_deref(), false);
            }
            for name in ["PIP_INDEX_URL", "UV_DEFAULT_INDEX", "UV_INDEX_URL"] {
                add(var(name).as_deref(), true);
            }
            add(pip.get("extra-index-url").map(String::as_str), false);
            indexes.extend(uv_settings()?.iter().flat_map(uv_indexes));
            let last = pip.get("index-url").map_or(PYPI, String::as_str);
            indexes.push(Index::named_in_place(last, true));
        }
    }
    let ca_file = pip.get("cert").cloned().or_else(|| var("REQUESTS_CA_BUNDLE"));
    let route = Route { proxy: pip.get("proxy").cloned(), ca_file };
    let (defaults, extras): (Vec<_>, Vec<_>) = indexes.iter().partition(|index| index.is_default);
    let client = |index: &Index| {
        let client = Client::new(&index.url, &route)?;
        Ok(client.or_authorized(|_| index.login()).or_authorized(settings::netrc))
    };
    extras.into_iter().chain(defaults.into_iter().take(1)).map(client).collect()
}

impl Index {
    /// Reads `URL` or `NAME=URL`.
    fn named_in_place(text: &str, is_default: bool) -> Index {
        let named = text.split_once('=').filter(|(name, _)| !name.contains(':'));
        let url = named.map_or(text, |(_, url)| url).to_owned();
        Index { url, name: named.map(|(name, _)| name.to_owned()), is_default }
    }

    fn login(&self) -> Option<String> {
        let name = self.name.as_ref()?.to_uppercase().replace(['-', '.'], "_");
        let [user, password] =
            ["USERNAME", "PASSWORD"].map(|v| var(&format!("UV_INDEX_{name}_{v}")));
        user.as_ref().or(password.as_ref())?;
        Some(basic(&format!("{}:{}", user.unwrap_or_default(), password.unwrap_or_default())))
    }
}

/// The options that `pip install` would have, by their long names.
fn pip_settings() -> Result<HashMap<String, String>> {
    let name = if cfg!(windows) { "pip.ini" } else { "pip.conf" };
    let chosen = var("PIP_CONFIG_FILE").map(PathBuf::from);
    let mut files = Vec::new();
    if chosen.as_ref().is_none_or(|path| path != "/dev/null" && path != "nul") {
        let shared = var("XDG_CONFIG_DIRS").unwrap_or_else(|| "/etc/xdg".to_owned());
        files.extend(std::env::split_paths(&shared).map(|folder| folder.join("pip").join(name)));
        files.push("/etc/pip.conf".into());
        if !chosen.as_ref().is_some_and(|path| path.exists()) {
            let on_macos = home("Library/Application Support/pip");
            files.extend([home(".pip"), config_home().join("pip"), on_macos].map(|f| f.join(name)));
        }
        files.extend(var("VIRTUAL_ENV").map(|folder| PathBuf::from(folder).join(name)));
        files.extend(chosen);
    }
    let texts = files.iter().map(|path| settings::read(path)).collect::<Result<Vec<_>>>()?;
    let sections = ["global", "install"].into_iter();
    let in_files = sections.flat_map(|name| texts.iter().flat_map(move |text| section(text, name)));
    let all = in_files.chain(settings::vars("PIP_")).filter(|(_, value)| !value.is_empty());
    Ok(all.map(|(key, value)| (key.to_lowercase().replace('_', "-"), value)).collect())
}

/// The options in one section of an INI file. A line that is indented further continues a value.
fn section(text: &str, name: &str) -> Vec<(String, String)> {
    let (mut options, mut is_inside) = (Vec::<(String, String)>::new(), false);
    let mut option_indent = usize::MAX;
    for line in text.lines() {
        let (indent, line) = (line.len() - line.trim_start().len(), line.trim());
        if line.is_empty() || line.starts_with(['#', ';']) {
            continue;
        }
        if let Some(header) = line.strip_prefix('[') {
            (is_inside, option_indent) = (header.split(']').next() == Some(name), usize::MAX);
        } else if let Some((_, value)) = options.last_mut().filter(|_| indent > option_indent) {
            *value = format!("{value} {line}").trim().to_owned();
        } else if let Some((key, value)) = line.split_once(['=', ':']).filter(|_| is_inside) {
            options.push((key.trim().to_owned(), value.trim().to_owned()));
            option_indent = indent;
        }
    }
    options
}

/// The project's, the user's and the system's.
fn uv_settings() -> Result<Vec<Value>> {
    if let Some(chosen) = var("UV_CONFIG_FILE") {
        return Ok(vec![settings::toml(chosen.as_ref())?]);
    }
    let mut all = Vec::new();
    if var("UV_NO_CONFIG").is_some_and(|value| !matches!(&*value, "0" | "false")) {
        return Ok(all);
    }
    for folder in settings::folders_upwards() {
        if folder.join("uv.toml").is_file() {
            all.push(settings::toml(&folder.join("uv.toml"))?);
            break;
        }
        let project = settings::toml(&folder.join("pyproject.toml")).ok();
        if let Some(own) = project.as_ref().and_then(|project| project.get("tool")?.get("uv")) {
            all.push(own.clone());
            break;
        }
    }
    for path in [config_home().join("uv/uv.toml"), "/etc/uv/uv.toml".into()] {
        all.push(settings::toml(&path)?);
    }
    Ok(all)
}

fn uv_indexes(settings: &Value) -> Vec<Index> {
    let list = |key| settings.get(key).and_then(Value::as_array).into_iter().flatten();
    let is_set = |table: &Value, key| table.get(key).and_then(Value::as_bool) == Some(true);
    // An explicit index serves only the packages that a project pins to it.
    let tables = list("index").filter(|table| !is_set(table, "explicit")).filter_map(|table| {
        let text = |key| Some(table.get(key)?.as_str()?.to_owned());
        Some(Index { url: text("url")?, name: text("name"), is_default: is_set(table, "default") })
    });
    let extras = list("extra-index-url").map(|url| (url, false));
    let plain = extras.chain(settings.get("index-url").map(|url| (url, true)));
    let plain =
        plain.filter_map(|(url, default)| Some(Index::named_in_place(url.as_str()?, default)));
    tables.chain(plain).collect()
}
