//! The steps of a scan.

use std::sync::{Mutex, PoisonError};

use rayon::prelude::*;
use throwsite_catalog::{Catalog, NewFile, NewRevision, Revision, RevisionInfo, Units};
use throwsite_model::{Language, Record, Site};
use throwsite_sites::{File, Helper, Options, TestFile, VERSION};
use throwsite_source::{Source, repo_name};

use crate::units::{self, Parsed};
use crate::{Error, Progress, Report, with_deep_stacks};

type Tree = throwsite_source::Tree<Helper>;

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
    // A panic rolls its transaction back, which leaves the catalog sound.
    let catalog = || catalog.lock().unwrap_or_else(PoisonError::into_inner);
    let revisions = catalog().revisions(name.as_ref().unwrap_or(&source.name))?;
    if let (None, Some(holder)) = (&name, revisions.first())
        && revisions.iter().all(|revision| revision.info.origin != source.origin)
    {
        return Err(Error::NameTaken { name: source.name, holder: holder.info.origin.clone() });
    }

    let last = revisions.iter().find(|revision| revision.info.name == source.revision);
    let had_all_logs = last.is_some_and(|last| last.info.has_all_logs());
    let all_logs = all_logs.unwrap_or(had_all_logs);
    let (release, logs) =
        (env!("CARGO_PKG_VERSION"), if all_logs { RevisionInfo::ALL_LOGS } else { "" });
    let method = format!(" {release} {VERSION} {}{logs}", source.origin);
    let fingerprint = |state: &str| format!("{state}{method}");
    let current = |state: &str| last.filter(|last| last.info.fingerprint == fingerprint(state));
    let released =
        last.filter(|last| source.is_release && last.info.fingerprint.ends_with(&method));
    if let Some(revision) = released {
        return unchanged(&mut catalog(), revision);
    }
    let source = source.opened()?;
    if let Some(revision) = source.known_state().and_then(current) {
        return unchanged(&mut catalog(), revision);
    }
    let tree: Tree = with_deep_stacks(|| source.read(throwsite_sites::reads))?;
    if let Some(revision) = current(&tree.state) {
        return unchanged(&mut catalog(), revision);
    }
    // A repo whose last source file was deleted is emptied; a wrong folder is not stored.
    if last.is_none() && tree.files.iter().all(|file| Language::of_path(&file.path).is_none()) {
        return Err(Error::NoSource { skipped: tree.skipped });
    }

    let info = RevisionInfo {
        repo: name.unwrap_or_else(|| source.name.clone()),
        name: source.revision.clone(),
        origin: source.origin.clone(),
        sha: tree.sha.clone(),
        fingerprint: fingerprint(&tree.state),
        permalink: tree.commit.as_ref().and_then(|commit| source.permalink(commit)),
        default_branch: source.default_branch.clone(),
        ..RevisionInfo::default()
    };
    let known = catalog().units(&info.repo);
    let (revision, units, report) =
        with_deep_stacks(|| analyze(tree, info, known, all_logs, progress));
    progress(Progress::Storing);
    let changes = catalog().write(revision)?;
    catalog().keep_units(&report.repo, &units);
    let (added, changed, removed) = (changes.added, changes.changed, changes.removed);
    Ok(Report { added, changed, removed, ..report })
}

/// The sites of each file that a scan of the target would read, with nothing stored.
pub fn sites_of(target: &str, all_logs: bool) -> Result<Vec<(String, Vec<Site>)>, Error> {
    with_deep_stacks(|| {
        let tree: Tree = Source::open(target, None)?.read(throwsite_sites::reads)?;
        let parsed = units::parse(&tree.files, Units::new(), &|_| {});
        let options = Options { all_logs, helpers: tree.helpers };
        let sites = throwsite_sites::extract(&files_of(&parsed), &options);
        Ok(parsed.files.iter().map(|(file, _)| file.path.clone()).zip(sites).collect())
    })
}

fn unchanged(catalog: &mut Catalog, revision: &Revision) -> Result<Report, Error> {
    catalog.mark_scanned(revision)?;
    Ok(Report { unchanged: true, error_count: revision.error_count, ..report_of(&revision.info) })
}

fn report_of(info: &RevisionInfo) -> Report {
    Report {
        repo: info.repo.clone(),
        revision: info.name.clone(),
        analyzed_sha: info.sha.clone(),
        source_files: info.source_files,
        ..Report::default()
    }
}

/// Turns a tree into records. Every file is evaluated anew, because a message can be made of
/// constants and helpers in any other.
fn analyze(
    tree: Tree,
    mut info: RevisionInfo,
    known: Units,
    all_logs: bool,
    progress: &(dyn Fn(Progress) + Sync),
) -> (NewRevision, Units, Report) {
    let parsed = units::parse(&tree.files, known, progress);
    progress(Progress::Extracting);
    let options = Options { all_logs, helpers: tree.helpers };
    let tests: Vec<_> =
        tree.tests.iter().map(|f| TestFile { path: &f.path, text: &f.text }).collect();
    let mut records = throwsite_sites::records(&info.repo, &files_of(&parsed), &tests, &options);
    drop(tree.tests);
    add_kin(&mut records);

    let mut report = report_of(&info);
    for language in parsed.files.iter().filter_map(|(file, _)| Language::of_path(&file.path)) {
        *report.languages.entry(language.name()).or_default() += 1;
        report.source_files += 1;
    }
    for site in records.iter().flatten().flat_map(|record| &record.sites) {
        report.sites += 1;
        report.sites_without_text += u32::from(!site.has_text());
    }
    let main_language = report.languages.iter().max_by_key(|(_, files)| **files);
    info.language = main_language.map(|(name, _)| name.to_string());
    info.source_files = report.source_files;

    let files = parsed.files.into_par_iter().zip(records).filter(|(_, all)| !all.is_empty());
    let files = files.map(|((file, _), all)| NewFile::new(all, Some(&file.text), file.committed));
    let files: Vec<_> = files.collect();
    let records = files.iter().flat_map(NewFile::records);
    report.error_count = records.filter(|record| record.has_text()).count() as u32;
    report.parsed_files = parsed.fresh;
    report.skipped = [tree.skipped, parsed.skipped].concat();
    (NewRevision { info, files }, parsed.cache, report)
}

/// Gives each record with text its family and its related records.
fn add_kin(records: &mut [Vec<Record>]) {
    let mut records: Vec<_> = records.iter_mut().flatten().filter(|r| r.has_text()).collect();
    records.par_iter_mut().for_each(|record| {
        record.family = throwsite_families::classify(record).map(|family| family.slug.to_owned());
    });
    throwsite_prose::relate(&mut records);
}

fn files_of<'a>(parsed: &'a Parsed<'_>) -> Vec<File<'a>> {
    parsed
        .files
        .iter()
        .map(|(file, unit)| File { path: &file.path, text: &file.text, unit })
        .collect()
}
