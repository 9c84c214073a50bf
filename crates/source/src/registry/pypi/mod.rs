//! Python's simple repository API, in the HTML form that every index serves.

mod indexes;

use std::path::Path;
use std::sync::LazyLock;

use percent_encoding::percent_decode_str;
use regex::Regex;
use throwsite_model::Version;

use super::client::{Client, Page, resolve};
use super::digest::Digest;
use super::{Registry, Saved, highest, no_such_version};
use crate::{Ecosystem, Error, Result};

pub(super) struct Project {
    name: String,
    indexes: Vec<Client>,
}

/// A wheel or a source distribution.
struct Distribution {
    url: String,
    version: String,
    digest: Option<Digest>,
    is_yanked: bool,
    /// Lower is better.
    preference: u8,
}

impl Project {
    pub(super) fn new(name: &str, repository: Option<&str>) -> Result<Project> {
        Ok(Project { name: name.to_owned(), indexes: indexes::configured(repository)? })
    }

    /// From the first index that has the project, so that a public one cannot outbid a private.
    fn distributions(&self) -> Result<(&Client, Vec<Distribution>)> {
        for index in &self.indexes {
            let accept = "application/vnd.pypi.simple.v1+html, text/html;q=0.9";
            if let Some(page) = index.page(&format!("{}/", self.name), accept)? {
                return Ok((index, links(&page, &self.name)));
            }
        }
        let hosts: Vec<_> = self.indexes.iter().map(Client::host).collect();
        Err(Error::Registry(format!("there is no such project on {}", hosts.join(" or "))))
    }
}

impl Registry for Project {
    fn latest(&self) -> Result<String> {
        let (_, all) = self.distributions()?;
        highest(all.iter().filter(|file| !file.is_yanked).map(|file| &*file.version))
    }

    fn download(&self, version: &str, folder: &Path) -> Result<Saved> {
        let (index, all) = self.distributions()?;
        // As for pip, `1.16` is `1.16.0`.
        let wanted = Version::parse(version);
        let is_wanted =
            |it: &str| it == version || wanted.is_some() && Version::parse(it) == wanted;
        let files = all.into_iter().filter(|file| is_wanted(&file.version));
        let file =
            files.min_by_key(|file| (file.version != version, file.is_yanked, file.preference));
        let file = file.ok_or_else(|| no_such_version(version, self))?;
        index.save(&file.url, folder.join("distribution"), file.digest)
    }
}

fn links(page: &Page, project: &str) -> Vec<Distribution> {
    static ANCHOR: LazyLock<Regex> = LazyLock::new(|| {
        Regex::new(r#"(?i)<a\s[^>]*?href\s*=\s*["']?([^"'>\s]+)["']?((?:[^>"]|"[^"]*")*)>"#)
            .unwrap()
    });
    let distribution = |anchor: regex::Captures| {
        let link = html_escape::decode_html_entities(&anchor[1]);
        let digest = link.split_once('#').and_then(|(_, fragment)| fragment.split_once('='));
        let name = link.split(['#', '?']).next()?.rsplit('/').next()?;
        let name = percent_decode_str(name).decode_utf8_lossy();
        Some(Distribution {
            url: resolve(&page.url, &link)?,
            version: version_in(&name, project)?.to_owned(),
            digest: digest.and_then(|(algorithm, hex)| Digest::new(algorithm, hex)),
            is_yanked: anchor[0].contains("data-yanked"),
            preference: preference(&name),
        })
    };
    ANCHOR.captures_iter(&page.text).filter_map(distribution).collect()
}

fn version_in<'a>(file: &'a str, project: &str) -> Option<&'a str> {
    if file.ends_with(".whl") {
        return file.split('-').nth(1);
    }
    let stem = [".tar.gz", ".zip", ".tar.bz2"].iter().find_map(|end| file.strip_suffix(end))?;
    let mut cuts = stem.match_indices('-').map(|(at, _)| (&stem[..at], &stem[at + 1..]));
    cuts.find(|(name, _)| Ecosystem::Pypi.canonical(name) == project).map(|(_, version)| version)
}

/// A wheel has its files as they are installed. Servers mostly run the one for Linux.
fn preference(file: &str) -> u8 {
    match file {
        _ if !file.ends_with(".whl") => 4,
        _ if file.contains("-py2-") || file.contains("-cp2") => 3,
        _ if file.ends_with("-any.whl") => 0,
        _ if file.contains("linux") => 1,
        _ => 2,
    }
}
