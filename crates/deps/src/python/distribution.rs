//! One installed distribution, by its `.dist-info` or `.egg-info` folder.

use std::path::{Path, PathBuf};

use percent_encoding::percent_decode_str;
use serde_json::Value;

use super::declared::Requirement;
use super::{KIND, text_in};
use crate::files::{self, children};
use crate::{Code, Dependency, Search};

pub(super) struct Distribution {
    pub(super) name: String,
    pub(super) requirements: Vec<Requirement>,
    version: String,
    /// The folder of its metadata.
    about: PathBuf,
    /// The project that `setup.py develop` linked to.
    linked: Option<PathBuf>,
}

impl Distribution {
    pub(super) fn all_in(site: &Path) -> Vec<Distribution> {
        let read = |entry: PathBuf| match entry.extension()?.to_str()? {
            "dist-info" | "egg-info" => Distribution::read(entry),
            "egg-link" => {
                let link = files::text(&entry)?;
                let mut lines = link.lines();
                let code = site.join(lines.next()?);
                let about =
                    children(&code).into_iter().find(|p| files::name(p).ends_with(".egg-info"))?;
                let linked = Some(code.join(lines.next().unwrap_or(".")));
                Some(Distribution { linked, ..Distribution::read(about)? })
            }
            _ => None,
        };
        children(site).into_iter().filter_map(read).collect()
    }

    fn read(about: PathBuf) -> Option<Distribution> {
        let text =
            ["METADATA", "PKG-INFO"].iter().find_map(|name| files::text(&about.join(name)))?;
        let headers = text.split("\n\n").next()?;
        let required = headers.lines().filter_map(|line| line.strip_prefix("Requires-Dist:"));
        let of_egg = text_in(&about, "requires.txt");
        let of_egg = of_egg.lines().take_while(|line| !line.starts_with('['));
        Some(Distribution {
            name: KIND.canonical(files::value(headers, "Name", ':')?),
            version: files::value(headers, "Version", ':')?.to_owned(),
            requirements: required.chain(of_egg).filter_map(Requirement::parse).collect(),
            about,
            linked: None,
        })
    }

    pub(super) fn add_to(&self, search: &mut Search) {
        // It is there only for what did not come from an index.
        let origin: Option<Value> = search.json(&self.about.join("direct_url.json"));
        let origin = origin.unwrap_or_default();
        let built_from = origin.get("dir_info").and_then(|_| folder_of(origin["url"].as_str()?));
        let is_working = |folder: &PathBuf| {
            origin["dir_info"]["editable"] == true || folder.starts_with(search.project)
        };
        if let Some(folder) = self.linked.clone().or(built_from.clone().filter(is_working)) {
            return search.add_working(KIND, &self.name, &folder);
        }
        let Some(site) = self.about.parent() else { return };
        let code = Code::Parts { root: site.to_owned(), parts: self.parts(site) };
        let dependency = Dependency::new(KIND, &self.name, &self.version, code);
        search.add(match origin["vcs_info"]["commit_id"].as_str() {
            Some(commit) => dependency.at_commit(commit),
            // It names the folder in which it was built, on the machine of a channel that may patch it.
            None if text_in(&self.about, "INSTALLER").trim() == "conda" => {
                dependency.built_by("conda")
            }
            // A distribution of Linux patches what it packages, and removes `RECORD` to say so.
            None if built_from.is_some() || !self.about.join("RECORD").is_file() => {
                dependency.altered()
            }
            None => dependency,
        });
    }

    /// Its files, or where no list of them was kept, its top packages and modules.
    fn parts(&self, site: &Path) -> Vec<String> {
        if let Some(record) = files::text(&self.about.join("RECORD")) {
            // Each row is a path, a digest and a size. Only the path can need quotes.
            let paths = record.lines().filter_map(|row| row.rsplitn(3, ',').nth(2));
            let paths =
                paths.map(|path| path.trim_matches('"').replace("\"\"", "\"").replace('\\', "/"));
            let is_own = |path: &String| !path.starts_with(['.', '/']) && !path.ends_with(".pyc");
            return paths.filter(is_own).collect();
        }
        let listed = files::text(&self.about.join("top_level.txt"));
        let tops = listed.unwrap_or_else(|| self.name.replace('-', "_"));
        let parts =
            tops.split_whitespace().flat_map(|top| [format!("{top}/"), format!("{top}.py")]);
        parts.filter(|part| site.join(part).exists()).collect()
    }
}

fn folder_of(url: &str) -> Option<PathBuf> {
    let path = percent_decode_str(url.strip_prefix("file://")?).decode_utf8().ok()?;
    let path = PathBuf::from(if cfg!(windows) { path.trim_start_matches('/') } else { &path });
    Some(path.canonicalize().unwrap_or(path))
}
