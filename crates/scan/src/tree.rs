//! Finds the records in a tree of source files.

use rayon::prelude::*;
use throwsite_catalog::{NewRevision, RevisionInfo, Units};
use throwsite_model::Site;
use throwsite_sites::{File, Helper, Options, TestFile};

use crate::found::{Found, gather, records_of};
use crate::units::{self, Parsed};
use crate::{Progress, Report};

pub(crate) type Tree = throwsite_source::Tree<Helper>;

/// Turns a tree into records. Every file is evaluated anew, because a message can be made of
/// constants and helpers in any other.
pub(crate) fn analyze(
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

pub(crate) fn sites(tree: Tree, all_logs: bool) -> Vec<(String, Vec<Site>)> {
    let parsed = units::parse(&tree.files, Units::new(), &|_| {});
    let options = Options { all_logs, helpers: tree.helpers };
    let sites = throwsite_sites::extract(&files_of(&parsed), &options);
    parsed.files.iter().map(|(file, _)| file.path.clone()).zip(sites).collect()
}

fn files_of<'a>(parsed: &'a Parsed<'_>) -> Vec<File<'a>> {
    parsed
        .files
        .iter()
        .map(|(file, unit)| File { path: &file.path, text: &file.text, unit })
        .collect()
}
