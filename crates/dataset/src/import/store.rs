//! Checks records, whatever they came as, and stores them as a revision.

use std::collections::HashSet;

use jiff::Timestamp;
use throwsite_catalog::{
    Catalog, History, Import, NewFile, NewRevision, RevisionInfo, StoredExplanation, StoredRecord,
};
use throwsite_model::{Origin, Record, Site, Template};

use super::Imported;
use crate::Result;
use crate::format::{Carried, SourceFile};

/// No file that a scan reads has more lines than bytes.
const MAX_LINE: u32 = 20 << 20;

pub(super) struct Store<'a> {
    pub(super) catalog: &'a Catalog,
    pub(super) import: Import<'a>,
    pub(super) report: Imported,
}

/// A revision that is being gathered.
#[derive(Default)]
pub(super) struct Gathered {
    pub(super) new: NewRevision,
    pub(super) ids: HashSet<String>,
    histories: Vec<History>,
    pub(super) explanations: Vec<(String, StoredExplanation)>,
}

impl Gathered {
    pub(super) fn new(mut info: RevisionInfo) -> Gathered {
        info.permalink.take_if(|url| !url.starts_with("https://") && !url.starts_with("http://"));
        // No scan may take this revision for its own last result.
        info.fingerprint.clear();
        Gathered { new: NewRevision { info, ..NewRevision::default() }, ..Gathered::default() }
    }
}

impl Store<'_> {
    pub(super) fn reject(&mut self, repo: &str, id: &str, why: impl std::fmt::Display) {
        self.report.rejected.push(format!("record {id:.40} of {repo:.200}: {why}"));
    }

    /// Adds those of a file's records that pass, and gives how many of them have text.
    pub(super) fn gather(&mut self, gathered: &mut Gathered, file: SourceFile) -> Result<usize> {
        let repo = &gathered.new.info.repo;
        let mut records = Vec::new();
        for Carried { record, slug, changed_at, explanation } in file.records {
            let is_taken = self.catalog.holder_of(&record.id)?.is_some_and(|held| held != *repo);
            let checked = check(&record, slug.as_deref()).and_then(|()| match changed_at.parse() {
                Err(_) => Err("its time of change is not an ISO time"),
                Ok(_) if is_taken => Err("a record of another repo has its id"),
                Ok(_) if !gathered.ids.insert(record.id.clone()) => Err("its id comes twice"),
                Ok(time) => Ok(time),
            });
            match checked {
                Ok(changed_at) => {
                    let (id, slug) = (record.id.clone(), slug.filter(|_| record.has_text()));
                    gathered.explanations.extend(explanation.map(|prose| (id.clone(), prose)));
                    gathered.histories.push(History { id, slug, changed_at });
                    records.push(record);
                }
                Err(why) => self.reject(repo, &record.id, why),
            }
        }
        let with_text = records.iter().filter(|record| record.has_text()).count();
        gathered.new.files.push(NewFile::new(records, file.source.as_deref(), file.committed));
        Ok(with_text)
    }

    pub(super) fn write(&mut self, gathered: Gathered, analyzed_at: Timestamp) -> Result<()> {
        let (info, new) = (gathered.new.info.clone(), gathered.new);
        self.import.write(new, analyzed_at, &gathered.histories)?;
        self.report.revisions += 1;
        for (id, prose) in gathered.explanations {
            if let Some(stored) = self.state(&id, &info)? {
                self.import.explain(&stored, &prose)?;
            }
        }
        Ok(())
    }

    /// Gives prose to a record of this catalog's own, unless a model's is there and current.
    pub(super) fn lend(&self, stored: &StoredRecord, prose: &StoredExplanation) -> Result<bool> {
        let is_better = |held: StoredExplanation| {
            !held.stale && matches!(held.explanation.origin, Origin::Model(_))
        };
        let is_wanted = !self.catalog.explanation(stored)?.is_some_and(is_better);
        if is_wanted {
            self.import.explain(stored, prose)?;
        }
        Ok(is_wanted)
    }

    /// The record in each revision of this repo that has it.
    pub(super) fn states(&self, id: &str, repo: &str) -> Result<Vec<StoredRecord>> {
        let states = self.catalog.states_of_id(id)?.into_iter();
        Ok(states.filter(|state| state.revision.info.repo == repo).collect())
    }

    pub(super) fn state(&self, id: &str, of: &RevisionInfo) -> Result<Option<StoredRecord>> {
        Ok(self.states(id, &of.repo)?.into_iter().find(|state| state.revision.info.name == of.name))
    }
}

/// Ids and slugs become file names, and the rest of the program relies on a record's shape.
fn check(record: &Record, slug: Option<&str>) -> std::result::Result<(), &'static str> {
    let is_slug = |slug: &str| {
        (1..=200).contains(&slug.len())
            && slug.bytes().all(|byte| matches!(byte, b'a'..=b'z' | b'0'..=b'9' | b'-'))
    };
    let has_lines =
        |site: &Site| (1..=site.end_line).contains(&site.start_line) && site.end_line <= MAX_LINE;
    let is_tidy = |template: &Template| *template == template.parts().iter().cloned().collect();
    let sites = || record.sites.iter();
    let rules = [
        (is_hex(&record.id, 16), "its id is not 16 hex digits"),
        (slug.is_none_or(is_slug), "its slug is not made of a-z, 0-9 and -"),
        (record.family.as_deref().is_none_or(is_slug), "its family is not a slug"),
        (!record.file_path.is_empty(), "it has no file"),
        (!record.sites.is_empty(), "it has no site"),
        (sites().all(has_lines), "a line number is out of range"),
        (sites().all(|site| !site.templates.is_empty()), "a site has no template"),
        (sites().flat_map(|site| &site.templates).all(is_tidy), "a template is malformed"),
    ];
    rules.into_iter().find(|(holds, _)| !holds).map_or(Ok(()), |(_, why)| Err(why))
}

pub(super) fn is_hex(text: &str, digits: usize) -> bool {
    text.len() == digits && text.bytes().all(|byte| matches!(byte, b'0'..=b'9' | b'a'..=b'f'))
}
