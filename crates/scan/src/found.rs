//! Turns what was found in files into a revision.

use std::borrow::Cow;

use rayon::prelude::*;
use throwsite_catalog::{NewFile, NewRevision, RevisionInfo};
use throwsite_model::{Language, Record};
use throwsite_sites::{File, Options, Records, TestFile};
use throwsite_source::{Reason, Skipped};

use crate::Report;

const TOO_COSTLY: &str = "its messages, conditions or chains of helpers are too many and too long";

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
pub(crate) fn gather(mut info: RevisionInfo, mut found: Vec<Found<'_>>) -> (NewRevision, Report) {
    add_kin(&mut found);
    let mut report = Report::of(&info);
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
