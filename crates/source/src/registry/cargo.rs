//! Cargo's sparse index, and its source replacement.

use std::path::Path;

use serde::Deserialize;
use toml::Value;

use super::client::{Client, Route};
use super::digest::Digest;
use super::settings::{self, home, path_or, var};
use super::{Registry, Saved, highest, no_such_version};
use crate::{Error, Result};

const CRATES_IO: &str = "https://index.crates.io/";

pub(super) struct Crate {
    name: String,
    client: Client,
}

#[derive(Deserialize)]
struct IndexConfig {
    dl: String,
}

/// One line of a crate's index file.
#[derive(Deserialize)]
struct Published {
    name: String,
    vers: String,
    cksum: String,
    #[serde(default)]
    yanked: bool,
}

impl Crate {
    pub(super) fn new(name: &str, repository: Option<&str>) -> Result<Crate> {
        let config = Config::read()?;
        let (index, token) = match repository {
            Some(url) => (url.trim_start_matches("sparse+").to_owned(), None),
            None => config.replacement()?,
        };
        let route = Route {
            proxy: config.get(&["http", "proxy"]),
            ca_file: config.get(&["http", "cainfo"]),
        };
        let client = Client::new(&index, &route)?.or_authorized(|_| token);
        Ok(Crate { name: name.to_owned(), client })
    }

    fn versions(&self) -> Result<Vec<Published>> {
        let path = format!("{}/{}", prefix(&self.name), self.name).to_lowercase();
        let text = self.client.text(&path)?.ok_or_else(|| self.client.lacks("this crate"))?;
        let lines = text.lines().filter(|line| !line.trim().is_empty());
        let all: Vec<Published> = lines.map(|l| self.client.json(l)).collect::<Result<_>>()?;
        match all.last() {
            Some(last) if last.name != self.name => {
                Err(Error::Registry(format!("the crate's name is spelled {}", last.name)))
            }
            _ => Ok(all),
        }
    }
}

impl Registry for Crate {
    fn latest(&self) -> Result<String> {
        highest(self.versions()?.iter().filter(|one| !one.yanked).map(|one| &*one.vers))
    }

    fn download(&self, version: &str, folder: &Path) -> Result<Saved> {
        let published = self.versions()?.into_iter().find(|one| one.vers == version);
        let digest = published.ok_or_else(|| no_such_version(version, self))?.cksum;
        let config = self.client.text("config.json")?.ok_or_else(|| self.client.garbled())?;
        let mut template = self.client.json::<IndexConfig>(&config)?.dl;
        if !template.contains('{') {
            template = format!("{}/{{crate}}/{{version}}/download", template.trim_end_matches('/'));
        }
        let url = template
            .replace("{crate}", &self.name)
            .replace("{version}", version)
            .replace("{prefix}", &prefix(&self.name))
            .replace("{lowerprefix}", &prefix(&self.name).to_lowercase())
            .replace("{sha256-checksum}", &digest);
        self.client.save(&url, folder.join("package.crate"), Digest::new("sha256", &digest))
    }
}

/// The folders of an ASCII name in the index.
fn prefix(name: &str) -> String {
    match name.len() {
        ..3 => name.len().to_string(),
        3 => format!("3/{}", &name[..1]),
        _ => format!("{}/{}", &name[..2], &name[2..4]),
    }
}

/// Cargo's files, the one that counts most first.
struct Config(Vec<Value>);

impl Config {
    fn read() -> Result<Config> {
        let cargo_home = path_or("CARGO_HOME", home(".cargo"));
        let folders = settings::folders_upwards().into_iter().map(|folder| folder.join(".cargo"));
        let stems = folders.chain([cargo_home.clone()]).map(|folder| folder.join("config"));
        let stems = [cargo_home.join("credentials")].into_iter().chain(stems);
        let files = stems.map(|s| if s.is_file() { s } else { s.with_extension("toml") });
        files.map(|file| settings::toml(&file)).collect::<Result<_>>().map(Config)
    }

    fn get(&self, keys: &[&str]) -> Option<String> {
        let variable = format!("CARGO_{}", keys.join("_").replace('-', "_").to_uppercase());
        let in_file = |file| keys.iter().try_fold(file, Value::get)?.as_str().map(str::to_owned);
        // Cargo takes no source replacement from the environment.
        let from_environment = var(&variable).filter(|_| keys[0] != "source");
        from_environment.or_else(|| self.0.iter().find_map(in_file)).filter(|v| !v.is_empty())
    }

    /// The index that stands in for crates.io, and its token.
    fn replacement(&self) -> Result<(String, Option<String>)> {
        let mut chain = vec!["crates-io".to_owned()];
        while let Some(next) = self.get(&["source", &chain[chain.len() - 1], "replace-with"]) {
            if chain.contains(&next) {
                return Err(Error::Settings(format!("Cargo's source {next} replaces itself")));
            }
            chain.push(next);
        }
        let [_, .., name] = &chain[..] else {
            return Ok((CRATES_IO.to_owned(), None));
        };
        let index = self.get(&["source", name, "registry"]);
        let index = index.or_else(|| self.get(&["registries", name, "index"]));
        match index.as_deref().and_then(|index| index.strip_prefix("sparse+")) {
            Some(url) => Ok((url.to_owned(), self.get(&["registries", name, "token"]))),
            None => Err(Error::Settings(format!(
                "Cargo replaces crates.io with {name}, which is not a sparse registry; use \
                 `scan --deps` on a project that has the crate"
            ))),
        }
    }
}
