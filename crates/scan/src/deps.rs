//! Turns what a project has installed into targets.

use std::collections::HashMap;
use std::path::{Path, PathBuf};

use serde::Serialize;
use throwsite_catalog::Catalog;
use throwsite_deps::{Code, Dependency, Fetch, Machine};
use throwsite_source::{Identity, Source, Target};

use crate::{Done, Error};

/// What is known of a project's dependencies, beyond what their scans report.
#[derive(Default)]
pub struct Survey {
    /// Neither on this machine nor in the catalog.
    pub missing: Vec<Missing>,
    /// What could not be found out, and what would help.
    pub warnings: Vec<String>,
    /// The repo and revision of each that only the catalog has.
    cataloged: Vec<(String, String)>,
    /// The folder of each that is not in an archive, by its repo and revision.
    folders: HashMap<(String, String), PathBuf>,
}

#[derive(Serialize)]
pub struct Missing {
    #[serde(rename = "missing")]
    pub repo: String,
    /// Where no lock file says more, the range that the project asks for, or nothing.
    pub revision: String,
    /// What gets it, when it is run in `folder`.
    pub command: String,
    pub folder: String,
}

/// A target for each version that the project in this folder has installed.
pub fn dependencies(catalog: &Catalog, project: &Path) -> Result<(Vec<Target>, Survey), Error> {
    let project = project.canonicalize().ok().filter(|path| path.is_dir());
    let found = throwsite_deps::find(&project.ok_or(Error::NoProject)?, &Machine::this());
    let mut survey = Survey { warnings: found.warnings, ..Survey::default() };
    let (mut targets, mut holders) = (Vec::new(), HashMap::new());
    for Dependency { identity, code } in found.dependencies {
        let label = format!("{} {}", identity.repo, identity.revision);
        let folder = code.folder().map(Path::to_owned);
        let source = match code {
            Code::Folder(root) => Ok(Source::installed(identity, root, None)),
            Code::Parts { root, parts } => {
                let files = throwsite_deps::files_in(&root, parts);
                Ok(Source::installed(identity, root, Some(files)))
            }
            Code::Archive(path) => Ok(Source::packed(identity, path)),
            Code::Working(folder) => match Source::open(&folder.to_string_lossy(), None) {
                Ok(source) => Ok(under_a_free_name(catalog, source, identity, &mut holders)?),
                Err(error) => Err(error),
            },
            Code::Missing(fetch) => {
                survey.add(catalog, identity, fetch)?;
                continue;
            }
        };
        if let (Ok(source), Some(folder)) = (&source, folder) {
            survey.folders.insert((source.name.clone(), source.revision.clone()), folder);
        }
        targets
            .push(source.map_or_else(|error| Target { label, source: Err(error) }, Target::from));
    }
    Ok((targets, survey))
}

/// A folder keeps the name that a scan of it alone gives. Nobody can be asked for another if that
/// is taken, so it then gets its package's. `holders` has the origin of each name given so far.
fn under_a_free_name(
    catalog: &Catalog,
    mut source: Source,
    package: Identity,
    holders: &mut HashMap<String, String>,
) -> Result<Source, Error> {
    let stored = catalog.revision(&source.name, None)?.map(|revision| revision.info.origin);
    let holder =
        holders.entry(source.name.clone()).or_insert(stored.unwrap_or(source.origin.clone()));
    if *holder != source.origin {
        (source.name, source.origin) = (package.repo, package.origin);
    }
    Ok(source)
}

impl Survey {
    fn add(&mut self, catalog: &Catalog, identity: Identity, fetch: Fetch) -> Result<(), Error> {
        let Identity { repo, revision, .. } = identity;
        if catalog.revisions(&repo)?.iter().any(|held| held.info.name == revision) {
            self.cataloged.push((repo, revision));
        } else {
            let (command, folder) = (fetch.command, fetch.folder.to_string_lossy().into_owned());
            self.missing.push(Missing { repo, revision, command, folder });
        }
        Ok(())
    }

    /// Where a dependency's file is on this machine.
    pub fn file(&self, repo: &str, revision: &str, path: &str) -> Option<PathBuf> {
        let folder = self.folders.get(&(repo.to_owned(), revision.to_owned()))?;
        Some(folder.join(path)).filter(|file| file.is_file())
    }

    /// The repo and revision of each dependency that the catalog has after these scans.
    pub fn revisions<'a>(&'a self, scans: &'a [Done]) -> impl Iterator<Item = (&'a str, &'a str)> {
        let reports = scans.iter().filter_map(|scan| scan.result.as_ref().ok());
        let cataloged = self.cataloged.iter().map(|(repo, name)| (&repo[..], &name[..]));
        reports.map(|report| (&report.repo[..], &report.revision[..])).chain(cataloged)
    }
}

impl Done {
    /// Why a dependency could not be scanned. Many rightly have no source, which is no failure.
    pub fn complaint(&self) -> Option<String> {
        let error = self.result.as_ref().err().filter(|e| !matches!(e, Error::NoSource { .. }))?;
        Some(format!("cannot scan {}: {error}", self.label))
    }
}
