//! The steps of a scan.

use std::sync::{Mutex, MutexGuard, PoisonError};

use throwsite_catalog::{Catalog, NewRevision, Revision, RevisionInfo};
use throwsite_model::{Language, Site};
use throwsite_sites::VERSION;
use throwsite_source::{Jars, Source, repo_name};

use crate::found::gather;
use crate::replacing::Held;
use crate::tree::{self, Tree};
use crate::{Error, Progress, Report, jars, with_deep_stacks};

const UNCHECKED: &str = "no digest was at hand for the download, so it was read unchecked";
const SOURCE_LOST: &str =
    "this replaced a scan that had source; put the sources JAR beside this one to have it again";

#[derive(Clone, Copy, Debug, Default)]
pub struct Request<'a> {
    pub target: &'a str,
    pub name: Option<&'a str>,
    pub rev: Option<&'a str>,
    /// `None` does as the last scan of this revision did.
    pub all_logs: Option<bool>,
}

/// Brings the catalog up to date with one target. Until it returns, readers see the old state.
pub fn scan(
    catalog: &mut Catalog,
    request: Request<'_>,
    progress: &(dyn Fn(Progress) + Sync),
) -> Result<Report, Error> {
    progress(Progress::Reading);
    let name = request.name.map(repo_name).transpose()?;
    let source = Source::open(request.target, request.rev)?;
    scan_source(&Mutex::new(catalog), source, name, request.all_logs, progress)
}

/// The catalog is held only to read or write it, so that other scans can run meanwhile.
pub(crate) fn scan_source(
    catalog: &Mutex<&mut Catalog>,
    source: Source,
    name: Option<String>,
    all_logs: Option<bool>,
    progress: &(dyn Fn(Progress) + Sync),
) -> Result<Report, Error> {
    let revisions = hold(catalog).revisions(name.as_ref().unwrap_or(&source.name))?;
    if let (None, Some(holder)) = (&name, revisions.first())
        && revisions.iter().all(|revision| revision.info.origin != source.origin)
    {
        return Err(Error::NameTaken { name: source.name, holder: holder.info.origin.clone() });
    }

    let last = revisions.iter().find(|revision| revision.info.name == source.revision);
    let all_logs = all_logs.unwrap_or(last.is_some_and(|last| last.info.has_all_logs()));
    let (release, logs) =
        (env!("CARGO_PKG_VERSION"), if all_logs { RevisionInfo::ALL_LOGS } else { "" });
    let scan = Scan {
        // A folder's name stands for whatever is in it, and a name that is given takes over.
        is_self_named: name.is_none() && source.origin.starts_with("pkg:"),
        repo: name.unwrap_or_else(|| source.name.clone()),
        method: format!(" {release} {VERSION} {}{logs}", source.origin),
        catalog,
        progress,
        last,
        all_logs,
    };
    let released =
        last.filter(|last| source.is_release && last.info.fingerprint.ends_with(&scan.method));
    let known_state = source.known_state().map(str::to_owned);
    if let Some(revision) = released.or_else(|| scan.current(known_state.as_deref()?)) {
        return scan.unchanged(revision);
    }
    let source = source.opened()?;
    let mut report = match source.jars() {
        Some(jars) => scan.of_jars(&source, jars, &known_state.unwrap_or_else(|| jars.state()))?,
        None => scan.of_tree(&source)?,
    };
    report.warnings.extend((source.is_unchecked() && !report.unchanged).then(|| UNCHECKED.into()));
    Ok(report)
}

/// The sites of each file that a scan of the target would read, with nothing stored.
pub fn sites_of(target: &str, all_logs: bool) -> Result<Vec<(String, Vec<Site>)>, Error> {
    with_deep_stacks(|| {
        let source = Source::open(target, None)?.opened()?;
        if let Some(jars) = source.jars() {
            return jars::sites(jars, all_logs);
        }
        Ok(tree::sites(source.read(throwsite_sites::reads)?, all_logs))
    })
}

/// A panic rolls its transaction back, which leaves the catalog sound.
fn hold<'a, 'c>(catalog: &'a Mutex<&'c mut Catalog>) -> MutexGuard<'a, &'c mut Catalog> {
    catalog.lock().unwrap_or_else(PoisonError::into_inner)
}

struct Scan<'a, 'c> {
    catalog: &'a Mutex<&'c mut Catalog>,
    progress: &'a (dyn Fn(Progress) + Sync),
    repo: String,
    is_self_named: bool,
    /// The revision that it replaces.
    last: Option<&'a Revision>,
    all_logs: bool,
    /// The end of a fingerprint: all that a result depends on, apart from the code.
    method: String,
}

impl Scan<'_, '_> {
    fn of_tree(&self, source: &Source) -> Result<Report, Error> {
        let tree: Tree = with_deep_stacks(|| source.read(throwsite_sites::reads))?;
        if let Some(revision) = self.current(&tree.state) {
            return self.unchanged(revision);
        }
        // A repo whose last source file was deleted is emptied; a wrong folder is not stored.
        let has_source = tree.files.iter().any(|file| Language::of_path(&file.path).is_some());
        if self.last.is_none() && !has_source {
            return Err(Error::NoSource { skipped: tree.skipped });
        }

        let permalink = tree.commit.as_ref().and_then(|commit| source.permalink(commit));
        let info = RevisionInfo { permalink, ..self.info(source, &tree.sha, &tree.state) };
        let cache = hold(self.catalog).unit_cache(&self.repo);
        let (revision, units, report) = with_deep_stacks(|| {
            tree::analyze(tree, info, cache.read(), self.all_logs, self.progress)
        });
        let report = self.store(revision, report)?;
        cache.keep(&units);
        Ok(report)
    }

    fn of_jars(&self, source: &Source, jars: &Jars, state: &str) -> Result<Report, Error> {
        if let Some(revision) = self.current(state) {
            return self.unchanged(revision);
        }
        let held = self.last.map(|last| Held::read(&hold(self.catalog), last)).transpose()?;
        let is_better = held.as_ref().is_some_and(|held| held.is_better_than(jars, self.all_logs));
        if let Some(revision) = self.last.filter(|_| is_better) {
            return self.unchanged(revision);
        }
        let (found, skipped) =
            with_deep_stacks(|| jars::records(jars, &self.repo, self.all_logs, self.progress))?;
        if skipped.is_empty() && found.iter().all(|file| Language::of_path(&file.path).is_none()) {
            return Err(Error::NoSource { skipped });
        }
        if self.is_self_named && held.as_ref().is_some_and(|held| held.is_other_code_than(&found)) {
            let (repo, revision) = (self.repo.clone(), source.revision.clone());
            return Err(Error::RevisionTaken { repo, revision });
        }
        let loses_source = held.is_some_and(|held| held.loses_source_to(&found));
        let info = self.info(source, &jars.digest(), state);
        let (revision, mut report) = with_deep_stacks(|| gather(info, found));
        report.warnings.extend(loses_source.then(|| SOURCE_LOST.to_owned()));
        self.store(revision, Report { parsed_files: report.source_files, skipped, ..report })
    }

    fn fingerprint(&self, state: &str) -> String {
        format!("{state}{}", self.method)
    }

    /// The last revision, if it was made in the same way from code in this state.
    fn current(&self, state: &str) -> Option<&Revision> {
        self.last.filter(|last| last.info.fingerprint == self.fingerprint(state))
    }

    fn info(&self, source: &Source, sha: &str, state: &str) -> RevisionInfo {
        RevisionInfo {
            repo: self.repo.clone(),
            name: source.revision.clone(),
            origin: source.origin.clone(),
            sha: sha.to_owned(),
            fingerprint: self.fingerprint(state),
            default_branch: source.default_branch.clone(),
            ..RevisionInfo::default()
        }
    }

    fn unchanged(&self, revision: &Revision) -> Result<Report, Error> {
        hold(self.catalog).mark_scanned(revision)?;
        let error_count = revision.error_count;
        Ok(Report { unchanged: true, error_count, ..Report::of(&revision.info) })
    }

    fn store(&self, revision: NewRevision, report: Report) -> Result<Report, Error> {
        (self.progress)(Progress::Storing);
        let changes = hold(self.catalog).write(revision)?;
        let (added, changed, removed) = (changes.added, changes.changed, changes.removed);
        Ok(Report { added, changed, removed, ..report })
    }
}
