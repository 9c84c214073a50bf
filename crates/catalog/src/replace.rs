//! Replaces the records of one revision, writing only those that differ.

use std::borrow::Cow;
use std::collections::{BTreeSet, HashMap};

use rusqlite::{OptionalExtension, Transaction, params};
use throwsite_model::{Record, slug};
use throwsite_versions::successors;

use crate::body::{Body, decode};
use crate::write::{NewFile, NewState};
use crate::{Blob, RecordKey, Result, explanations, index};

/// How the records with text differ from those of the revision that was replaced.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Changes {
    pub added: u32,
    pub changed: u32,
    pub removed: u32,
}

/// A record that the index must look at again, as each revision of its repo had it and now has it.
/// `before` is empty for a new record, and `after` for one that is gone.
pub(crate) struct Reindex<'a> {
    pub(crate) key: RecordKey,
    pub(crate) before: Vec<Record>,
    pub(crate) after: Vec<Cow<'a, Record>>,
}

/// A record as the revision being replaced has it.
struct OldState {
    key: RecordKey,
    record: Record,
    source: Option<i64>,
    committed: bool,
    digest: i64,
}

/// Writes the records of one revision.
pub(crate) struct Writer<'a> {
    pub(crate) tx: &'a Transaction<'a>,
    pub(crate) repo: i64,
    pub(crate) revision: i64,
    pub(crate) now: i64,
}

impl Writer<'_> {
    pub(crate) fn replace_records(&self, files: &[NewFile]) -> Result<Changes> {
        let mut old = self.old_states()?;
        let old_sources: BTreeSet<_> = old.values().filter_map(|old| old.source).collect();
        let mut states = Vec::new();
        for file in files {
            let source = file.source.as_ref().map(|source| self.put_source(source)).transpose()?;
            for new in &file.states {
                states.push((new, old.remove(&new.record.id), source, file.committed));
            }
        }
        // Among new records that want one slug, the first by path and line gets it.
        states.sort_by_key(|(new, ..)| (&new.record.file_path, new.record.lead().start_line));

        let mut changes = Changes::default();
        let mut reindex = Vec::new();
        let mut gone: Vec<_> = old.into_values().collect();
        gone.sort_by_key(|old| old.key);
        let added = states.iter().filter(|state| state.1.is_none()).map(|state| &state.0.record);
        let gone_records: Vec<_> = gone.iter().map(|old| &old.record).collect();
        let successors = successors(&gone_records, &added.collect::<Vec<_>>());
        // These go first, so that a record whose file moved can have its slug back.
        let mut retired = Vec::new();
        for (old, successor) in gone.into_iter().zip(successors) {
            changes.removed += u32::from(old.record.has_text());
            let others = self.other_states(old.key)?;
            let delete = "DELETE FROM states WHERE record = ? AND revision = ?";
            self.tx.prepare_cached(delete)?.execute([old.key, self.revision])?;
            if others.is_empty() {
                let delete = "DELETE FROM records WHERE key = ? RETURNING slug";
                let slug =
                    self.tx.prepare_cached(delete)?.query_row([old.key], |row| row.get(0))?;
                retired.push((old.key, old.record.id.clone(), slug, successor));
            }
            reindex.push(Reindex::new(old.key, others, Some(old.record), None));
        }

        for (new, old, source, committed) in states {
            let has_text = u32::from(new.record.has_text());
            let (key, others) = match &old {
                Some(old) if old.digest == new.digest => {
                    if (old.source, old.committed, &old.record) != (source, committed, &new.record)
                    {
                        self.put_state(old.key, new, source, committed)?;
                    }
                    continue;
                }
                Some(old) => {
                    changes.changed += has_text;
                    (old.key, self.other_states(old.key)?)
                }
                None => {
                    changes.added += has_text;
                    self.put_record(&new.record)?
                }
            };
            self.put_state(key, new, source, committed)?;
            let old = old.map(|old| old.record);
            if old.as_ref() != Some(&new.record) {
                reindex.push(Reindex::new(key, others, old, Some(&new.record)));
            }
        }

        for (key, id, slug, successor) in retired {
            self.pass_on_names(key, &id, slug, successor)?;
            explanations::pass_on(self.tx, key, successor.map(|record| record.id.as_str()))?;
        }
        let mut delete_unused = self.tx.prepare(
            "DELETE FROM sources WHERE key = ?1
             AND NOT EXISTS (SELECT 1 FROM states WHERE source = ?1)",
        )?;
        for source in old_sources {
            delete_unused.execute([source])?;
        }
        index::update(self.tx, self.repo, &reindex)?;
        Ok(changes)
    }

    /// The records that the revision has now, by id.
    fn old_states(&self) -> Result<HashMap<String, OldState>> {
        let query = "SELECT record, outline, facts, source, committed, digest FROM states WHERE revision = ?";
        let mut query = self.tx.prepare(query)?;
        let states = query.query_and_then([self.revision], |row| {
            let (key, outline, facts, source, committed, digest) = row.try_into()?;
            let record = Body { outline, facts: Blob(facts) }.record()?;
            Ok((record.id.clone(), OldState { key, record, source, committed, digest }))
        })?;
        states.collect()
    }

    /// The record as the repo's other revisions have it, without its facts.
    fn other_states(&self, key: RecordKey) -> Result<Vec<Record>> {
        let query = "SELECT outline FROM states WHERE record = ? AND revision <> ?";
        let mut query = self.tx.prepare_cached(query)?;
        let records =
            query.query_and_then([key, self.revision], |row| decode(&row.get::<_, Vec<u8>>(0)?))?;
        records.collect()
    }

    fn put_source(&self, (hash, text): &([u8; 16], Blob)) -> Result<i64> {
        let mut find = self.tx.prepare_cached("SELECT key FROM sources WHERE hash = ?")?;
        if let Some(key) = find.query_row([hash], |row| row.get(0)).optional()? {
            return Ok(key);
        }
        let mut insert = self.tx.prepare_cached("INSERT INTO sources VALUES (NULL, ?, ?)")?;
        Ok(insert.insert(params![hash, text.0])?)
    }

    /// Finds or adds a record, and gives its key with its states in other revisions.
    fn put_record(&self, record: &Record) -> Result<(RecordKey, Vec<Record>)> {
        let mut find = self.tx.prepare_cached("SELECT key FROM records WHERE id = ?")?;
        if let Some(key) = find.query_row([&record.id], |row| row.get(0)).optional()? {
            return Ok((key, self.other_states(key)?));
        }
        let slug = record.has_text().then(|| self.free_slug(record)).transpose()?;
        let mut insert = self.tx.prepare_cached("INSERT INTO records VALUES (NULL, ?, ?, ?)")?;
        Ok((insert.insert(params![self.repo, record.id, slug])?, Vec::new()))
    }

    fn free_slug(&self, record: &Record) -> Result<String> {
        let bare = slug(record.code.as_deref().unwrap_or(record.message()), &record.id);
        let mut held =
            self.tx.prepare_cached("SELECT 1 FROM records WHERE repo = ? AND slug = ?")?;
        for slug in [bare.clone(), format!("{bare}-{:.6}", record.id)] {
            if !held.exists(params![self.repo, slug])? {
                return Ok(slug);
            }
        }
        Ok(format!("{bare}-{}", record.id))
    }

    fn put_state(
        &self,
        key: RecordKey,
        new: &NewState,
        source: Option<i64>,
        committed: bool,
    ) -> Result<()> {
        // The same content keeps its time, in whichever revision it was first seen.
        let query = "SELECT min(changed_at) FROM states WHERE record = ? AND digest = ?";
        let seen: Option<i64> =
            self.tx.prepare_cached(query)?.query_row([key, new.digest], |row| row.get(0))?;
        let time = seen.unwrap_or(self.now);
        let mut put =
            self.tx.prepare_cached("REPLACE INTO states VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?)")?;
        let NewState { record, body, digest } = new;
        put.execute(params![
            key,
            self.revision,
            source,
            committed,
            digest,
            time,
            record.family,
            body.outline,
            body.facts.0
        ])?;
        Ok(())
    }

    /// Lets every name of a deleted record lead to its successor, or else to nothing.
    fn pass_on_names(
        &self,
        key: RecordKey,
        id: &str,
        slug: Option<String>,
        successor: Option<&Record>,
    ) -> Result<()> {
        let Some(successor) = successor else {
            self.tx.prepare_cached("DELETE FROM aliases WHERE record = ?")?.execute([key])?;
            return Ok(());
        };
        let mut add = self.tx.prepare_cached("REPLACE INTO aliases VALUES (?, ?, ?)")?;
        add.execute(params![id, slug, key])?;
        let redirect =
            "UPDATE aliases SET record = (SELECT key FROM records WHERE id = ?) WHERE record = ?";
        self.tx.prepare_cached(redirect)?.execute(params![successor.id, key])?;
        Ok(())
    }
}

impl<'a> Reindex<'a> {
    fn new(
        key: RecordKey,
        others: Vec<Record>,
        old: Option<Record>,
        new: Option<&'a Record>,
    ) -> Reindex<'a> {
        let after = others.iter().cloned().map(Cow::Owned).chain(new.map(Cow::Borrowed)).collect();
        Reindex { key, before: others.into_iter().chain(old).collect(), after }
    }
}
