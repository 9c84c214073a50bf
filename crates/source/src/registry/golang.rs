//! Go's module proxy protocol, and its checksum database.

use std::collections::{BTreeMap, HashMap};
use std::path::Path;

use base64::prelude::{BASE64_STANDARD, Engine};
use ignore::gitignore::GitignoreBuilder;
use serde::Deserialize;
use sha2::{Digest, Sha256};

use super::client::{Client, Route};
use super::settings::{self, config_home, home, path_or, var};
use super::{Registry, Saved, highest};
use crate::git::hex;
use crate::go_escaped;
use crate::{Error, Result, read_archive};

pub(super) struct Module {
    path: String,
    proxies: Vec<Proxy>,
    /// The checksum database's name and any address of its own, unless the module is exempt.
    database: Option<(String, Option<String>)>,
}

struct Proxy {
    client: Client,
    /// Whether any failure leads on to the next proxy, and not only "not found".
    is_optional: bool,
}

#[derive(Deserialize)]
struct Info {
    #[serde(rename = "Version")]
    version: String,
}

impl Module {
    pub(super) fn new(path: &str, repository: Option<&str>) -> Result<Module> {
        let saved = saved_settings()?;
        let get = |name| var(name).or_else(|| saved.get(name).filter(|v| !v.is_empty()).cloned());
        let is_in =
            |name| get(name).or_else(|| get("GOPRIVATE")).is_some_and(|l| matches(&l, path));
        let list = match repository {
            Some(url) => url.to_owned(),
            None if is_in("GONOPROXY") => String::new(),
            None => get("GOPROXY").unwrap_or_else(|| "https://proxy.golang.org".to_owned()),
        };
        let mut proxies = Vec::new();
        for entry in list.split_inclusive([',', '|']) {
            let address = match entry.trim_end_matches([',', '|']).trim() {
                "" => continue,
                "direct" | "off" => break,
                url if url.contains("://") => url.to_owned(),
                bare => format!("https://{bare}"),
            };
            proxies.push(Proxy { client: client(&address)?, is_optional: entry.ends_with('|') });
        }
        if proxies.is_empty() {
            let advice = "GOPROXY or GOPRIVATE leaves no proxy for this module; scan its git URL";
            return Err(Error::Settings(advice.to_owned()));
        }
        let database = match get("GOSUMDB").as_deref().unwrap_or("sum.golang.org") {
            _ if is_in("GONOSUMDB") => None,
            "off" => None,
            "sum.golang.google.cn" => {
                Some(("sum.golang.org".into(), Some("https://sum.golang.google.cn".into())))
            }
            setting => {
                let name = setting.split(['+', ' ']).next().unwrap_or_default();
                Some((name.to_owned(), setting.split_whitespace().nth(1).map(str::to_owned)))
            }
        };
        Ok(Module { path: path.to_owned(), proxies, database })
    }

    /// The answer of the first proxy that has one.
    fn ask<T>(&self, ask: impl Fn(&Client) -> Result<Option<T>>) -> Result<Option<T>> {
        let mut last = Ok(None);
        for proxy in &self.proxies {
            last = ask(&proxy.client);
            if last.as_ref().map_or(!proxy.is_optional, Option::is_some) {
                break;
            }
        }
        last
    }

    fn missing(&self, what: &str) -> Error {
        self.proxies[0].client.lacks(what)
    }

    fn check(&self, version: &str, zip: &Path) -> Result<()> {
        let Some((name, address)) = &self.database else { return Ok(()) };
        let lookup = format!("lookup/{}@{}", go_escaped(&self.path), go_escaped(version));
        let through_proxy = |proxy: &Client| {
            let is_supported = proxy.text(&format!("sumdb/{name}/supported"))?.is_some();
            is_supported.then(|| proxy.text(&format!("sumdb/{name}/{lookup}"))).transpose()
        };
        let record = match address {
            Some(address) => client(address)?.text(&lookup)?,
            None => match self.ask(through_proxy)? {
                Some(record) => record,
                None => client(&format!("https://{name}"))?.text(&lookup)?,
            },
        };
        let start = format!("{} {version} h1:", self.path);
        let sum = record.iter().flat_map(|r| r.lines()).find_map(|line| line.strip_prefix(&start));
        let advice = format!("{name} has no checksum for it; list a private module in GONOSUMDB");
        let is_equal = sum.ok_or(Error::Registry(advice))? == module_hash(zip)?;
        is_equal.then_some(()).ok_or(Error::WrongDigest("h1"))
    }
}

impl Registry for Module {
    fn latest(&self) -> Result<String> {
        let module = go_escaped(&self.path);
        let latest = self.ask(|proxy| {
            let list = proxy.text(&format!("{module}/@v/list"))?.unwrap_or_default();
            let tagged = list.lines().filter_map(|line| line.split_whitespace().next());
            let (legacy, proper): (Vec<_>, Vec<_>) =
                tagged.partition(|version| version.ends_with("+incompatible"));
            // Where the two kinds mix, only the proxy knows which go.mod files exist.
            if legacy.is_empty() && !proper.is_empty() {
                return highest(proper).map(Some);
            }
            match proxy.text(&format!("{module}/@latest"))? {
                Some(info) => Ok(Some(proxy.json::<Info>(&info)?.version)),
                None => Ok(highest(proper).or_else(|_| highest(legacy)).ok()),
            }
        });
        latest?.ok_or_else(|| self.missing("this module"))
    }

    fn download(&self, version: &str, folder: &Path) -> Result<Saved> {
        let url = format!("{}/@v/{}.zip", go_escaped(&self.path), go_escaped(version));
        let zip = folder.join("module.zip");
        let saved = self.ask(|proxy| Ok(proxy.try_save(&url, &zip, None)?.then_some(())))?;
        saved.ok_or_else(|| self.missing(&format!("this module at {version}")))?;
        self.check(version, &zip)?;
        Ok(Saved { file: zip, is_checked: self.database.is_some() })
    }
}

fn client(address: &str) -> Result<Client> {
    Ok(Client::new(address, &Route::default())?.or_authorized(settings::netrc))
}

/// What `go env -w` wrote.
fn saved_settings() -> Result<HashMap<String, String>> {
    let is_macos = cfg!(target_os = "macos");
    let folder = if is_macos { home("Library/Application Support") } else { config_home() };
    Ok(settings::assignments(&settings::read(&path_or("GOENV", folder.join("go/env")))?))
}

/// Whether one of the globs matches the first segments of the path.
fn matches(globs: &str, path: &str) -> bool {
    let mut builder = GitignoreBuilder::new(".");
    for glob in globs.split(',').map(|g| g.trim().trim_end_matches('/')).filter(|g| !g.is_empty()) {
        // Go passes over a malformed one too.
        let _ = builder.add_line(None, &format!("/{glob}"));
    }
    builder.build().is_ok_and(|all| all.matched_path_or_any_parents(path, false).is_ignore())
}

/// The `h1` of `go.sum`: a digest of the sorted lines that `sha256sum` would print for its files.
fn module_hash(zip: &Path) -> Result<String> {
    let mut sums = BTreeMap::new();
    read_archive(zip, &mut |entry| {
        sums.insert(entry.path.to_owned(), hex(&Sha256::digest(entry.bytes()?)));
        Ok(())
    })?;
    let lines: String = sums.iter().map(|(path, sum)| format!("{sum}  {path}\n")).collect();
    Ok(BASE64_STANDARD.encode(Sha256::digest(lines)))
}
