//! The project that is searched, and what the ecosystems have found in it.

use std::fmt::Display;
use std::path::{Path, PathBuf};

use ignore::{DirEntry, WalkBuilder};
use serde::de::DeserializeOwned;

use crate::{Code, Dependency, Ecosystem, Machine, files};

/// How many folders below the project a part of it may start, as in `services/shop/api`.
const MAX_DEPTH: usize = 3;

/// A manifest in one of these is not the project's own.
const FOREIGN: &str = "node_modules vendor target site-packages third_party test tests testdata \
                       fixtures example examples samples docs";

#[derive(Debug, Default)]
pub struct Found {
    /// Each version once, by name.
    pub dependencies: Vec<Dependency>,
    /// What could not be found out, and what would help.
    pub warnings: Vec<String>,
}

pub(crate) struct Search<'a> {
    pub(crate) project: &'a Path,
    pub(crate) machine: &'a Machine,
    /// The project's folders, each before those inside it.
    pub(crate) folders: Vec<PathBuf>,
    /// Whether some ecosystem has found a manifest.
    pub(crate) has_manifest: bool,
    found: Found,
}

impl<'a> Search<'a> {
    pub(crate) fn new(project: &'a Path, machine: &'a Machine) -> Search<'a> {
        let is_own = |entry: &DirEntry| {
            entry.file_type().is_some_and(|kind| kind.is_dir())
                && !FOREIGN.split(' ').any(|name| entry.file_name() == name)
                && !crate::python::is_environment(entry.path())
                && !entry.path().join(".cargo-checksum.json").exists()
        };
        let mut walk = WalkBuilder::new(project);
        walk.max_depth(Some(MAX_DEPTH)).parents(false).git_global(false).require_git(false);
        let walk = walk.filter_entry(is_own).sort_by_file_name(Ord::cmp).build();
        let folders = walk.flatten().map(DirEntry::into_path).collect();
        Search { project, machine, folders, has_manifest: false, found: Found::default() }
    }

    /// The project's folders that hold one of these files.
    pub(crate) fn folders_with(&mut self, manifests: &[&str]) -> Vec<PathBuf> {
        let has = |folder: &&PathBuf| manifests.iter().any(|name| folder.join(name).is_file());
        let folders: Vec<_> = self.folders.iter().filter(has).cloned().collect();
        self.has_manifest |= !folders.is_empty();
        folders
    }

    /// Whether the project has no manifest so far, and files of this kind at its top.
    pub(crate) fn is_only_scripts(&self, extension: &str) -> bool {
        let is_script = |path: &PathBuf| path.extension().is_some_and(|own| own == extension);
        !self.has_manifest && files::children(self.project).iter().any(is_script)
    }

    /// Whether the folder is in a dependency that was found, wherever that is installed.
    pub(crate) fn is_installed(&self, folder: &Path) -> bool {
        let holds = |found: &Dependency| matches!(&found.code, Code::Folder(root) if folder.starts_with(root));
        self.found.dependencies.iter().any(holds)
    }

    pub(crate) fn add(&mut self, dependency: Dependency) {
        self.found.dependencies.push(dependency);
    }

    /// Adds a folder that someone works in, unless the scan of the project covers it.
    pub(crate) fn add_working(&mut self, kind: Ecosystem, name: &str, folder: &Path) {
        match folder.canonicalize() {
            Ok(real) if real.starts_with(self.project) => {}
            Ok(real) => {
                self.add(Dependency::new(kind, name, "working", Code::Working(real)));
            }
            Err(error) => self.warn(folder, format!("cannot read the folder of {name}: {error}")),
        }
    }

    pub(crate) fn warn(&mut self, about: &Path, problem: impl Display) {
        let short = about.strip_prefix(self.project).ok().filter(|rest| *rest != Path::new(""));
        let warning = format!("{}: {problem}", short.unwrap_or(about).display());
        if !self.found.warnings.contains(&warning) {
            self.found.warnings.push(warning);
        }
    }

    /// A file that is there but cannot be read is worth a warning.
    pub(crate) fn text(&mut self, path: &Path) -> Option<String> {
        let text = files::text(path);
        if text.is_none() && path.exists() {
            let limit = files::MAX_BYTES >> 20;
            self.warn(path, format!("it is no readable file of up to {limit} MiB"));
        }
        text
    }

    pub(crate) fn json<T: DeserializeOwned>(&mut self, path: &Path) -> Option<T> {
        let parsed = serde_json::from_str(&self.text(path)?);
        parsed.map_err(|error| self.warn(path, error)).ok()
    }

    pub(crate) fn toml<T: DeserializeOwned>(&mut self, path: &Path) -> Option<T> {
        let text = self.text(path)?;
        let complain = |error: toml::de::Error| {
            let before = error.span().and_then(|span| text.get(..span.start)).unwrap_or_default();
            let line = before.matches('\n').count() + 1;
            self.warn(path, format!("{} at line {line}", error.message()));
        };
        toml::from_str(&text).map_err(complain).ok()
    }

    pub(crate) fn finish(self) -> Found {
        let Found { mut dependencies, mut warnings } = self.found;
        if !self.has_manifest && dependencies.is_empty() {
            warnings.push(format!(
                "{} has no manifest of Cargo, Python, Node, Go, Maven, Gradle, Bundler or Composer",
                self.project.display()
            ));
        }
        // What is missing sorts last, and so gives way to a copy that is installed.
        dependencies.sort();
        dependencies.dedup_by(|a, b| {
            let is_other_folder = matches!(a.code, Code::Working(_)) && a.code != b.code;
            a.identity == b.identity && !is_other_folder
        });
        Found { dependencies, warnings }
    }
}
