//! npm's registry API, and `.npmrc`.

use std::collections::HashMap;
use std::path::{Path, PathBuf};

use base64::prelude::{BASE64_STANDARD, Engine};
use serde::Deserialize;

use super::client::{Client, Route, basic};
use super::digest::Digest;
use super::settings::{self, home, var};
use super::{Registry, Saved, highest, no_such_version};
use crate::Result;

const NPMJS: &str = "https://registry.npmjs.org/";

pub(super) struct Package {
    name: String,
    client: Client,
}

#[derive(Deserialize)]
struct Document {
    #[serde(default, rename = "dist-tags")]
    tags: HashMap<String, String>,
    #[serde(default)]
    versions: HashMap<String, Manifest>,
}

#[derive(Deserialize)]
struct Manifest {
    dist: Dist,
}

#[derive(Deserialize)]
struct Dist {
    tarball: String,
    integrity: Option<String>,
    shasum: Option<String>,
}

impl Package {
    pub(super) fn new(name: &str, repository: Option<&str>) -> Result<Package> {
        let npmrc = npmrc()?;
        let get = |key: &str| npmrc.get(key).filter(|v| !matches!(&***v, "" | "null" | "false"));
        let scoped = name.split_once('/').and_then(|(scope, _)| get(&format!("{scope}:registry")));
        let address = repository.or(scoped.or(get("registry")).map(String::as_str));
        let route = Route {
            proxy: get("https-proxy").or(get("proxy")).cloned(),
            ca_file: get("cafile").cloned().or_else(|| var("NODE_EXTRA_CA_CERTS")),
        };
        let client = Client::new(address.unwrap_or(NPMJS), &route)?;
        Ok(Package { name: name.to_owned(), client: client.or_authorized(|c| login(&npmrc, c)) })
    }

    fn document(&self) -> Result<Document> {
        let accept = "application/vnd.npm.install-v1+json; q=1.0, application/json; q=0.8, */*";
        let page = self.client.page(&self.name.replace('/', "%2f"), accept)?;
        self.client.json(&page.ok_or_else(|| self.client.lacks("this package"))?.text)
    }
}

impl Registry for Package {
    fn latest(&self) -> Result<String> {
        let Document { mut tags, versions } = self.document()?;
        tags.remove("latest").map_or_else(|| highest(versions.keys().map(String::as_str)), Ok)
    }

    fn download(&self, version: &str, folder: &Path) -> Result<Saved> {
        let manifest = self.document()?.versions.remove(version);
        let dist = manifest.ok_or_else(|| no_such_version(version, self))?.dist;
        let digest = dist.integrity.as_deref().and_then(Digest::of_integrity);
        let digest = digest.or_else(|| Digest::new("sha1", dist.shasum.as_ref()?));
        // A mirror may pass npm's own addresses on, and means itself by them.
        let url = dist.tarball.strip_prefix(NPMJS).unwrap_or(&dist.tarball);
        self.client.save(url, folder.join("package.tgz"), digest)
    }
}

/// The environment's settings over the project's, the user's and the global ones.
fn npmrc() -> Result<HashMap<String, String>> {
    let from_environment: HashMap<_, _> = settings::vars("npm_config_")
        .map(|(key, value)| match key.starts_with("//") {
            true => (key, value),
            false => (key.to_lowercase().replace('_', "-"), value),
        })
        .collect();
    let path = |key: &str| from_environment.get(key).map(PathBuf::from);
    let global = path("globalconfig").or_else(|| Some(path("prefix")?.join("etc/npmrc")));
    let global = global.or_else(|| {
        let node = std::env::split_paths(&var("PATH")?).find(|bin| bin.join("node").is_file())?;
        Some(node.parent()?.join("etc/npmrc"))
    });
    let folders = settings::folders_upwards();
    let is_top = |f: &&PathBuf| f.join("package.json").exists() || f.join("node_modules").exists();
    let project = folders.iter().find(is_top).or(folders.first()).map(|top| top.join(".npmrc"));
    let user = path("userconfig").unwrap_or_else(|| home(".npmrc"));

    let expand = |text: &str| {
        settings::expanded(text, |name| match name.strip_suffix('?') {
            Some(optional) => Some(var(optional).unwrap_or_default()),
            None => var(name),
        })
    };
    let mut all = HashMap::new();
    for file in [global, Some(user), project].into_iter().flatten() {
        for (key, value) in settings::assignments(&settings::read(&file)?) {
            let value = value.split([';', '#']).next().unwrap_or_default().trim_end();
            all.insert(expand(&key), expand(value));
        }
    }
    all.extend(from_environment);
    Ok(all)
}

/// Credentials are filed under a registry's address without its scheme, or under a start of that.
fn login(npmrc: &HashMap<String, String>, client: &Client) -> Option<String> {
    let address = client.base.split_once(':')?.1;
    let mut places = address.rmatch_indices('/').filter(|(at, _)| *at > 1);
    let at_place = |place: &str| {
        let get = |key| npmrc.get(&format!("{place}:{key}")).filter(|value| !value.is_empty());
        let token = get("_authToken").map(|token| format!("Bearer {token}"));
        token.or_else(|| Some(format!("Basic {}", get("_auth")?))).or_else(|| {
            let password = String::from_utf8(BASE64_STANDARD.decode(get("_password")?).ok()?);
            Some(basic(&format!("{}:{}", get("username")?, password.ok()?)))
        })
    };
    places.find_map(|(at, _)| at_place(&address[..=at]).or_else(|| at_place(&address[..at])))
}
