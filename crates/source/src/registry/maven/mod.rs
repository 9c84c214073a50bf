//! Maven's repository layout.

mod repositories;

use std::path::Path;

use roxmltree::Document;

use super::client::Client;
use super::digest::Digest;
use super::{Registry, Saved, highest};
use crate::{Error, Result};

pub(super) struct Artifact {
    /// Its path in a repository.
    folder: String,
    name: String,
    repositories: Vec<Client>,
}

impl Artifact {
    pub(super) fn new(coordinates: &str, repository: Option<&str>) -> Result<Artifact> {
        let (group, name) = coordinates.split_once('/').unwrap_or_default();
        Ok(Artifact {
            folder: format!("{}/{name}", group.replace('.', "/").trim_start_matches('/')),
            name: name.to_owned(),
            repositories: repositories::configured(repository)?,
        })
    }

    fn missing(&self, what: &str) -> Error {
        let hosts: Vec<_> = self.repositories.iter().map(Client::host).collect();
        Error::Registry(format!("there is no {what} on {}", hosts.join(" or ")))
    }
}

impl Registry for Artifact {
    /// The metadata's own `release` is only the last one deployed, which may be a back-port.
    fn latest(&self) -> Result<String> {
        for repository in &self.repositories {
            if let Some(versions) = metadata(repository, &self.folder, "version")? {
                return highest(versions.iter().map(String::as_str));
            }
        }
        Err(self.missing("such artifact"))
    }

    /// Puts the sources JAR beside the JAR, if there is one.
    fn download(&self, version: &str, folder: &Path) -> Result<Saved> {
        let (name, place) = (&self.name, format!("{}/{version}", self.folder));
        let local = |suffix| folder.join(format!("{name}-{version}{suffix}.jar"));
        for repository in &self.repositories {
            let build = build_of(repository, &place, version)?;
            let save = |suffix| {
                let url = format!("{place}/{name}-{build}{suffix}.jar");
                let exists = repository.try_save(&url, &local(suffix), None)?;
                exists.then(|| check(repository, &url, &local(suffix))).transpose()
            };
            if let Some(is_checked) = save("")? {
                let is_checked = save("-sources")?.unwrap_or(true) && is_checked;
                return Ok(Saved { file: local(""), is_checked });
            }
        }
        Err(self.missing(&format!("JAR of version {version}")))
    }
}

/// The text of each such element in a folder's metadata.
fn metadata(repository: &Client, folder: &str, element: &str) -> Result<Option<Vec<String>>> {
    let Some(text) = repository.text(&format!("{folder}/maven-metadata.xml"))? else {
        return Ok(None);
    };
    let document = Document::parse(&text).map_err(|_| repository.garbled())?;
    let nodes = document.descendants().filter(|node| node.has_tag_name(element));
    Ok(Some(nodes.filter_map(|node| Some(node.text()?.trim().to_owned())).collect()))
}

/// The version as file names have it, which for a snapshot is the time and number of its build.
fn build_of(repository: &Client, folder: &str, version: &str) -> Result<String> {
    let builds = match version.ends_with("-SNAPSHOT") {
        true => metadata(repository, folder, "value")?.unwrap_or_default(),
        false => Vec::new(),
    };
    Ok(builds.into_iter().max().unwrap_or_else(|| version.to_owned()))
}

/// Says whether there was a digest. Nearly every repository has SHA-1 files, and few have others.
fn check(repository: &Client, url: &str, file: &Path) -> Result<bool> {
    for algorithm in ["sha1", "sha256", "sha512"] {
        if let Some(text) = repository.text(&format!("{url}.{algorithm}"))? {
            // Older tools wrote the file's name before or after the digest.
            let is_digest = |w: &&str| w.len() >= 40 && w.chars().all(|c| c.is_ascii_hexdigit());
            let hex = text.split_whitespace().find(is_digest).unwrap_or_default();
            return Digest::new(algorithm, hex)
                .map_or(Ok(false), |it| it.check(file).map(|()| true));
        }
    }
    Ok(false)
}
