//! RubyGems' compact index, with the sources in `.gemrc` and Bundler's mirrors and credentials.

use std::collections::HashMap;
use std::path::Path;

use percent_encoding::percent_decode_str;

use super::client::{Client, Route, basic};
use super::digest::Digest;
use super::settings::{self, config_home, home, path_or, unquoted, var};
use super::{Registry, Saved, highest, no_such_version};
use crate::Result;

const RUBYGEMS: &str = "https://rubygems.org/";

pub(super) struct Gem {
    name: String,
    /// Never none.
    sources: Vec<Client>,
}

/// One line of a gem's `info` file.
struct Build {
    /// The version, and `-` and a platform if it has one.
    label: String,
    digest: Option<Digest>,
}

impl Gem {
    pub(super) fn new(name: &str, repository: Option<&str>) -> Result<Gem> {
        let bundler = bundler_settings()?;
        let get =
            |key: &str| bundler.get(&key.replace('.', "__").replace('-', "___").to_uppercase());
        let route = Route { proxy: None, ca_file: get("ssl_ca_cert").cloned() };
        let client = |source: String| {
            let of_source = format!("mirror.{}/", source.trim_end_matches('/'));
            let mirror = get("mirror.all").or(get(&of_source)).filter(|_| repository.is_none());
            Ok(Client::new(mirror.unwrap_or(&source), &route)?.or_authorized(|client| {
                let login = get(&client.base).or(get(client.host()))?;
                Some(basic(&percent_decode_str(login).decode_utf8_lossy()))
            }))
        };
        let sources = repository.map_or_else(sources, |url| Ok(vec![url.to_owned()]))?;
        let sources = sources.into_iter().map(client).collect::<Result<_>>()?;
        Ok(Gem { name: name.to_owned(), sources })
    }

    /// From the first source that lists the gem.
    fn builds(&self) -> Result<Option<(&Client, Vec<Build>)>> {
        for source in &self.sources {
            if let Some(info) = source.text(&format!("info/{}", self.name))? {
                let lines = info.lines().skip_while(|line| *line != "---").skip(1);
                return Ok(Some((source, lines.filter_map(Build::parse).collect())));
            }
        }
        Ok(None)
    }
}

impl Registry for Gem {
    fn latest(&self) -> Result<String> {
        let (_, builds) = self.builds()?.ok_or_else(|| self.sources[0].lacks("this gem"))?;
        let versions = || builds.iter().map(Build::version);
        // Any letter makes a pre-release.
        let releases = versions().filter(|version| !version.contains(char::is_alphabetic));
        highest(releases).or_else(|_| highest(versions()))
    }

    fn download(&self, version: &str, folder: &Path) -> Result<Saved> {
        let (file, url) = (folder.join("package.gem"), |v| format!("gems/{}-{v}.gem", self.name));
        let Some((source, builds)) = self.builds()? else {
            // An older server has no compact index, and so no digests.
            return self.sources[0].save(&url(version), file, None);
        };
        let builds = builds.iter().filter(|build| build.version() == version);
        let build = builds.min_by_key(|b| (b.label != version, !b.label.contains("linux")));
        let build = build.ok_or_else(|| no_such_version(version, self))?;
        source.save(&url(&build.label), file, build.digest.clone())
    }
}

impl Build {
    fn parse(line: &str) -> Option<Build> {
        let (label, rest) = line.split_once(' ')?;
        let mut facts = rest.split_once('|').unwrap_or_default().1.split(',');
        let digest = facts.find_map(|fact| Digest::new("sha256", fact.strip_prefix("checksum:")?));
        Some(Build { label: label.to_owned(), digest })
    }

    fn version(&self) -> &str {
        self.label.split('-').next().unwrap_or_default()
    }
}

/// The list under `:sources:` in the last `gemrc` that has one.
fn sources() -> Result<Vec<String>> {
    let user = Some(home(".gemrc")).filter(|path| path.exists());
    let mut files = vec!["/etc/gemrc".into(), user.unwrap_or(config_home().join("gem/gemrc"))];
    files.extend(var("GEMRC").iter().flat_map(std::env::split_paths));
    for file in files.iter().rev() {
        let text = settings::read(file)?;
        let lines = text.lines().map(str::trim).filter(|l| !l.is_empty() && !l.starts_with('#'));
        let mut lines = lines.skip_while(|l| !l.trim_start_matches(':').starts_with("sources:"));
        let inline = lines.next().and_then(|line| line.split_once('[')?.1.split(']').next());
        let listed = lines.map_while(|line| line.strip_prefix("- "));
        let urls = inline.into_iter().flat_map(|list| list.split(',')).chain(listed).map(unquoted);
        let urls: Vec<_> = urls.filter(|url| !url.is_empty()).map(str::to_owned).collect();
        if !urls.is_empty() {
            return Ok(urls);
        }
    }
    Ok(vec![RUBYGEMS.to_owned()])
}

/// The project's over the environment's over the user's, by their names after `BUNDLE_`.
fn bundler_settings() -> Result<HashMap<String, String>> {
    let user = path_or("BUNDLE_USER_HOME", home(".bundle")).join("config");
    let user = path_or("BUNDLE_CONFIG", path_or("BUNDLE_USER_CONFIG", user));
    let project = settings::folders_upwards().into_iter().find(|f| f.join("Gemfile").exists());
    let project = project.map(|top| top.join(path_or("BUNDLE_APP_CONFIG", ".bundle".into())));
    let in_file = |path: &Path| -> Result<Vec<_>> {
        let text = settings::read(path)?;
        let pairs = text.lines().filter_map(|line| line.strip_prefix("BUNDLE_")?.split_once(": "));
        Ok(pairs.map(|(key, value)| (key.to_owned(), unquoted(value).to_owned())).collect())
    };
    let project = project.map(|folder| in_file(&folder.join("config"))).transpose()?;
    let all = in_file(&user)?.into_iter().chain(settings::vars("BUNDLE_"));
    Ok(all.chain(project.unwrap_or_default()).collect())
}
