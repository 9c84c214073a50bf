//! Reads one revision of our own dataset.

use jiff::Timestamp;
use serde::Deserialize;
use serde_json::Value;
use throwsite_catalog::Revision;
use throwsite_source::repo_name;

use super::fetch::Fetched;
use super::store::{Gathered, Store};
use crate::format::{Carried, RevisionHead, SourceFile};
use crate::{Error, Result};

impl Store<'_> {
    pub(super) fn own(&mut self, file: &Fetched) -> Result<()> {
        let unreadable = |why: &dyn std::fmt::Display| Error::reading(&file.place, why);
        let mut lines = serde_json::Deserializer::from_reader(file.read()?);
        let head = RevisionHead::deserialize(&mut lines).map_err(|error| unreadable(&error))?;
        let analyzed_at = head.analyzed_at.parse().map_err(|error| unreadable(&error))?;
        let repo = &head.info.repo;
        if !repo_name(repo).is_ok_and(|name| name == *repo) || head.info.name.is_empty() {
            return Err(unreadable(&format!("{repo:?} is not the name of a repo and a revision")));
        }

        let (mut gathered, mut errors) = (Gathered::new(head.info.clone()), 0);
        let rejected_before = self.report.rejected.len();
        for line in lines.into_iter::<SourceFile<Value>>() {
            let SourceFile { source, committed, records } = line.map_err(|e| unreadable(&e))?;
            let read = |value: &Value| {
                let id = value["record"]["id"].as_str().unwrap_or("without an id");
                Carried::deserialize(value).map_err(|why| self.reject(repo, id, why)).ok()
            };
            let records = records.iter().filter_map(read).collect();
            errors += self.gather(&mut gathered, SourceFile { source, committed, records })?;
        }

        if gathered.ids.is_empty() && self.report.rejected.len() > rejected_before {
            return Ok(());
        }
        let mut held = self.catalog.revisions(repo)?.into_iter();
        let held = held.find(|held| held.info.name == head.info.name);
        match held.as_ref().and_then(|held| reason_to_keep(held, &head, analyzed_at)) {
            Some(reason) => {
                let name = &head.info.name;
                self.report.notes.push(format!("kept this catalog's {repo} ({name}): {reason}"));
                if held.is_some_and(|held| held.info.sha == head.info.sha) {
                    for (id, prose) in &gathered.explanations {
                        let Some(stored) = self.state(id, &head.info)? else { continue };
                        self.report.errors += usize::from(self.lend(&stored, prose)?);
                    }
                }
            }
            None => {
                self.write(gathered, analyzed_at)?;
                self.report.errors += errors;
            }
        }
        Ok(head.aliases.iter().try_for_each(|alias| self.import.add_alias(repo, alias))?)
    }
}

fn reason_to_keep(held: &Revision, head: &RevisionHead, time: Timestamp) -> Option<&'static str> {
    let was_scanned_here = !held.info.fingerprint.is_empty();
    if was_scanned_here && held.info.sha == head.info.sha {
        return Some("it is a scan of the same code");
    }
    if was_scanned_here && held.info.origin != head.info.origin {
        return Some("it was scanned here from another origin; remove it to take the imported one");
    }
    held.analyzed_at.parse().is_ok_and(|held: Timestamp| held > time).then_some("it is newer")
}
