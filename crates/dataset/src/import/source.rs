//! Tells what kind of thing the user named, and fetches all its files.

use std::collections::HashMap;
use std::path::{Path, PathBuf};

use jiff::Timestamp;
use serde::Deserialize;
use serde_json::Value;

use super::fetch::{Fetched, Place};
use crate::format::{Listed, Manifest, SCHEMA_VERSION};
use crate::{Error, Result};

/// A source, read as far as it takes to see whether it has changed.
pub(super) struct Source {
    /// Without credentials, which a catalog never stores.
    pub(super) name: String,
    pub(super) digest: String,
    /// False for a pipe or stdin, which a later process would take for its own.
    pub(super) can_refresh: bool,
    start: Start,
}

enum Start {
    Dataset { data: Place, manifest: Box<Manifest> },
    Records(Vec<Value>),
}

pub(super) enum Content {
    /// The file of each revision.
    Own(Vec<Fetched>),
    Foreign(Vec<ForeignRepo>),
    Records(Vec<Value>),
}

/// One repo of a dataset that has only ErrLookup's files.
pub(super) struct ForeignRepo {
    pub(super) entry: RepoEntry,
    pub(super) records: Fetched,
    /// The ids that the index gives for it.
    pub(super) indexed: Vec<String>,
}

#[derive(Default, Deserialize)]
#[serde(rename_all = "camelCase")]
pub(super) struct RepoEntry {
    pub(super) repo: String,
    pub(super) description: Option<String>,
    pub(super) language: Option<String>,
    pub(super) source_files: Option<u32>,
    pub(super) default_branch: Option<String>,
}

impl Source {
    pub(super) fn open(typed: &str) -> Result<Source> {
        let is_url = ["http://", "https://"].iter().any(|s| typed.to_lowercase().starts_with(s));
        let (place, files) = if is_url {
            let url = typed.trim().trim_end_matches('/');
            (Place::Url(url.to_owned()), vec![first_file_at(url)])
        } else {
            let path = std::path::absolute(typed).map_err(|e| Error::reading(&typed, e))?;
            let files = first_files_in(&path)?.into_iter().map(Place::Path).collect();
            (Place::Path(path.components().collect()), files)
        };
        let (name, mut digest, mut records) = (place.to_string(), String::new(), Vec::new());
        let can_refresh = is_url || is_lasting(Path::new(&name));
        for file in files {
            let fetched = file.fetch()?;
            digest += &fetched.sha256;
            match fetched.json()? {
                Value::Array(several) => records.extend(several),
                manifest if manifest.get("files").is_some() => {
                    check_version(&file, &manifest)?;
                    let start = Start::Dataset { data: file.parent(), manifest: fetched.json()? };
                    return Ok(Source { name, digest, can_refresh, start });
                }
                one => records.push(one),
            }
        }
        Ok(Source { name, digest, can_refresh, start: Start::Records(records) })
    }

    pub(super) fn version(&self) -> Option<Timestamp> {
        let Start::Dataset { manifest, .. } = &self.start else { return None };
        manifest.dataset_version.parse().ok()
    }

    pub(super) fn fetch(&self, notes: &mut Vec<String>) -> Result<Content> {
        let (data, files) = match &self.start {
            Start::Records(records) => return Ok(Content::Records(records.clone())),
            Start::Dataset { data, manifest } => (data, &manifest.files),
        };
        let (index, repos) = (data.fetch_listed(&files.index)?, data.fetch_listed(&files.repos)?);
        match files.revisions.as_ref().map(|list| data.fetch_listed(list)).transpose() {
            Ok(Some(list)) => {
                let list: Vec<Listed> = list.json()?;
                let revisions = list.iter().map(|revision| data.fetch_listed(revision));
                return Ok(Content::Own(revisions.collect::<Result<_>>()?));
            }
            Err(Error::Missing(list)) => {
                notes.push(format!("{list} is missing, so facts and other revisions are left out"));
            }
            Err(error) => return Err(error),
            Ok(None) => {}
        }

        let mut indexed = ids_by_repo(&index)?;
        let repo = |entry: RepoEntry| {
            let records = data.in_dataset(&format!("/data/repos/{}.json", entry.repo))?.fetch()?;
            let indexed = indexed.remove(&entry.repo).unwrap_or_default();
            Ok(ForeignRepo { entry, records, indexed })
        };
        Ok(Content::Foreign(repos.json::<Vec<_>>()?.into_iter().map(repo).collect::<Result<_>>()?))
    }
}

fn is_lasting(path: &Path) -> bool {
    let is_stream = ["/dev/stdin", "/dev/fd", "/proc"].iter().any(|start| path.starts_with(start));
    !is_stream && (path.is_file() || path.is_dir())
}

fn first_file_at(url: &str) -> Place {
    let place = Place::Url(url.to_owned());
    if url.ends_with(".json") || url.contains("/api/errors/") {
        return place;
    }
    place.join(if url.ends_with("/data") { "manifest.json" } else { "data/manifest.json" })
}

/// The file itself, a folder's manifest, or else all its JSON files.
fn first_files_in(path: &Path) -> Result<Vec<PathBuf>> {
    let Ok(entries) = path.read_dir() else { return Ok(vec![path.to_owned()]) };
    let manifests = ["data/manifest.json", "manifest.json"].map(|name| path.join(name));
    if let Some(manifest) = manifests.into_iter().find(|manifest| manifest.is_file()) {
        return Ok(vec![manifest]);
    }
    let is_json = |path: &PathBuf| path.extension().is_some_and(|e| e.eq_ignore_ascii_case("json"));
    let mut files: Vec<_> = entries.flatten().map(|entry| entry.path()).filter(is_json).collect();
    files.sort();
    match files.is_empty() {
        true => Err(Error::reading(&path.display(), "it has no data/manifest.json and no records")),
        false => Ok(files),
    }
}

fn check_version(file: &Place, manifest: &Value) -> Result<()> {
    let found = &manifest["schemaVersion"];
    let why = format!("its schemaVersion is {found}, and this release reads {SCHEMA_VERSION}");
    if *found == SCHEMA_VERSION { Ok(()) } else { Err(Error::reading(file, why)) }
}

fn ids_by_repo(index: &Fetched) -> Result<HashMap<String, Vec<String>>> {
    #[derive(Deserialize)]
    struct Index {
        errors: Vec<Indexed>,
    }
    #[derive(Deserialize)]
    struct Indexed {
        id: String,
        repo: String,
    }
    let mut ids: HashMap<_, Vec<_>> = HashMap::new();
    for Indexed { id, repo } in index.json::<Index>()?.errors {
        ids.entry(repo).or_default().push(id);
    }
    Ok(ids)
}
