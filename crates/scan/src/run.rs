//! The steps of a scan.

use std::borrow::Cow;
use std::sync::{Mutex, PoisonError};

use rayon::prelude::*;
use throwsite_catalog::{Catalog, NewFile, NewRevision, Revision, RevisionInfo, Units};
use throwsite_model::{Language, Record, Site};
use throwsite_sites::{File, Helper, Options, Records, TestFile, VERSION};
use throwsite_source::{Reason, Skipped, Source, repo_name};

use crate::replacing::Held;
use crate::units::{self, Parsed};
use crate::{Error, Progress, Report, jars, with_deep_stacks};

type Tree = throwsite_source::Tree<Helper>;

const UNCHECKED: &str = "no digest was at hand for the download, so it was read unchecked";
const TOO_COSTLY: &str = "its messages, conditions or chains of helpers are too many and too long";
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
    let known_state = source.known_state().map(str::to_owned);
    if let Some(revision) = known_state.as_deref().and_then(current) {
        return unchanged(&mut catalog(), revision);
    }
    let source = source.opened()?;
    let mut warnings = Vec::from_iter(source.is_unchecked().then(|| UNCHECKED.to_owned()));
    // A folder's name stands for whatever is in it, and a name that is given takes over.
    let is_self_named = name.is_none() && source.origin.starts_with("pkg:");
    let repo = name.unwrap_or_else(|| source.name.clone());
    let info = |sha: &str, state: &str| RevisionInfo {
        repo: repo.clone(),
        name: source.revision.clone(),
        origin: source.origin.clone(),
        sha: sha.to_owned(),
        fingerprint: fingerprint(state),
        default_branch: source.default_branch.clone(),
        ..RevisionInfo::default()
    };
    let store = |revision, report| {
        progress(Progress::Storing);
        let changes = catalog().write(revision)?;
        let (added, changed, removed) = (changes.added, changes.changed, changes.removed);
        Ok::<_, Error>(Report { added, changed, removed, ..report })
    };
    if let Some(jars) = source.jars() {
        let state = known_state.unwrap_or_else(|| jars.state());
        if let Some(revision) = current(&state) {
            return unchanged(&mut catalog(), revision);
        }
        let held = last.map(|last| Held::read(&catalog(), last)).transpose()?;
        let is_better = held.as_ref().is_some_and(|held| held.is_better_than(jars, all_logs));
        if let Some(revision) = last.filter(|_| is_better) {
            return unchanged(&mut catalog(), revision);
        }
        let (found, skipped) = with_deep_stacks(|| jars::records(jars, &repo, all_logs, progress))?;
        if skipped.is_empty() && found.iter().all(|file| Language::of_path(&file.path).is_none()) {
            return Err(Error::NoSource { skipped });
        }
        if let Some(held) = held {
            if is_self_named && held.is_other_code_than(&found) {
                return Err(Error::RevisionTaken { repo, revision: source.revision });
            }
            warnings.extend(held.loses_source_to(&found).then(|| SOURCE_LOST.to_owned()));
        }
        let (revision, mut report) =
            with_deep_stacks(|| gather(info(&jars.digest(), &state), found));
        report.warnings.append(&mut warnings);
        let parsed_files = report.source_files;
        return store(revision, Report { parsed_files, skipped, ..report });
    }

    let tree: Tree = with_deep_stacks(|| source.read(throwsite_sites::reads))?;
    if let Some(revision) = current(&tree.state) {
        return unchanged(&mut catalog(), revision);
    }
    // A repo whose last source file was deleted is emptied; a wrong folder is not stored.
    if last.is_none() && tree.files.iter().all(|file| Language::of_path(&file.path).is_none()) {
        return Err(Error::NoSource { skipped: tree.skipped });
    }

    let permalink = tree.commit.as_ref().and_then(|commit| source.permalink(commit));
    let info = RevisionInfo { permalink, ..info(&tree.sha, &tree.state) };
    let known = catalog().units(&info.repo);
    let (revision, units, mut report) =
        with_deep_stacks(|| analyze(tree, info, known, all_logs, progress));
    report.warnings.append(&mut warnings);
    let report = store(revision, report)?;
    catalog().keep_units(&report.repo, &units);
    Ok(report)
}

/// The sites of each file that a scan of the target would read, with nothing stored.
pub fn sites_of(target: &str, all_logs: bool) -> Result<Vec<(String, Vec<Site>)>, Error> {
    with_deep_stacks(|| {
        let source = Source::open(target, None)?.opened()?;
        if let Some(jars) = source.jars() {
            return jars::sites(jars, all_logs);
        }
        let tree: Tree = source.read(throwsite_sites::reads)?;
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
    info: RevisionInfo,
    known: Units,
    all_logs: bool,
    progress: &(dyn Fn(Progress) + Sync),
) -> (NewRevision, Units, Report) {
    let parsed = units::parse(&tree.files, known, progress);
    progress(Progress::Extracting);
    let options = Options { all_logs, helpers: tree.helpers };
    let tests: Vec<_> =
        tree.tests.iter().map(|f| TestFile { path: &f.path, text: &f.text }).collect();
    let (records, too_costly) = records_of(&info.repo, &files_of(&parsed), &tests, &options);
    drop(tree.tests);

    let found = parsed.files.into_par_iter().zip(records).map(|((file, _), records)| {
        let (path, text) = (file.path.clone(), Some(file.text.as_str().into()));
        Found { path, text, committed: file.committed, records }
    });
    let (revision, report) = gather(info, found.collect());
    let skipped = [tree.skipped, parsed.skipped, too_costly].concat();
    (revision, parsed.cache, Report { parsed_files: parsed.fresh, skipped, ..report })
}

/// The records of each file, and the files that were given up on.
pub(crate) fn records_of(
    repo: &str,
    files: &[File<'_>],
    tests: &[TestFile<'_>],
    options: &Options,
) -> (Vec<Vec<Record>>, Vec<Skipped>) {
    let Records { by_file, too_costly } = throwsite_sites::records(repo, files, tests, options);
    let skip = |at: usize| Skipped::new(files[at].path, Reason::TooCostly).because(TOO_COSTLY);
    (by_file, too_costly.into_iter().map(skip).collect())
}

/// One file's records.
pub(crate) struct Found<'a> {
    pub(crate) path: String,
    /// Compiled code has none.
    pub(crate) text: Option<Cow<'a, str>>,
    pub(crate) committed: bool,
    pub(crate) records: Vec<Record>,
}

/// Makes a revision of all that was found, and counts it.
fn gather(mut info: RevisionInfo, mut found: Vec<Found<'_>>) -> (NewRevision, Report) {
    add_kin(&mut found);
    let mut report = report_of(&info);
    for language in found.iter().filter_map(|file| Language::of_path(&file.path)) {
        *report.languages.entry(language.name()).or_default() += 1;
        report.source_files += 1;
    }
    for site in found.iter().flat_map(|file| &file.records).flat_map(|record| &record.sites) {
        report.sites += 1;
        report.sites_without_text += u32::from(!site.has_text());
    }
    report.warnings.extend(garbled(&found));
    let main_language = report.languages.iter().max_by_key(|(_, files)| **files);
    info.language = main_language.map(|(name, _)| name.to_string());
    info.source_files = report.source_files;

    let files = found.into_par_iter().filter(|file| !file.records.is_empty());
    let files = files.map(|file| NewFile::new(file.records, file.text.as_deref(), file.committed));
    let files: Vec<_> = files.collect();
    let records = files.iter().flat_map(NewFile::records);
    report.error_count = records.filter(|record| record.has_text()).count() as u32;
    (NewRevision { info, files }, report)
}

/// Says which messages lost characters in decoding, since no paste will match those.
fn garbled(found: &[Found<'_>]) -> Option<String> {
    let is_garbled =
        |record: &&Record| record.template().literals().any(|it| it.contains('\u{fffd}'));
    let mut records = found.iter().flat_map(|file| &file.records).filter(is_garbled);
    let first = records.next()?;
    let (path, line) = (&first.file_path, first.lead().start_line);
    let more = match records.count() {
        0 => String::new(),
        more => format!(" and {more} more"),
    };
    Some(format!(
        "bytes that are not UTF-8 spoil the message at {path}:{line}{more}; \
         save the file that holds the text as UTF-8"
    ))
}

/// Gives each record with text its family and its related records.
fn add_kin(found: &mut [Found<'_>]) {
    let records = found.iter_mut().flat_map(|file| &mut file.records);
    let mut records: Vec<_> = records.filter(|r| r.has_text()).collect();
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
