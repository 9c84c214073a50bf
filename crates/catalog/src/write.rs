//! Storing and removing revisions. Each change is one transaction that touches only its own repo.

use std::cmp::Reverse;

use rusqlite::{OptionalExtension, Transaction, params};
use throwsite_model::{Record, Version};
use xxhash_rust::xxh3::{xxh3_64, xxh3_64_with_seed, xxh3_128};

use crate::body::{Body, encode};
use crate::replace::{Changes, Writer};
use crate::{Blob, Catalog, Result, Revision, RevisionInfo, Units, Window};

/// All that one scan found.
#[derive(Default)]
pub struct NewRevision {
    pub info: RevisionInfo,
    pub files: Vec<NewFile>,
}

/// A file's records and source, ready to store. Making one needs no catalog, so that a scan can
/// do it on all cores.
pub struct NewFile {
    pub(crate) source: Option<([u8; 16], Blob)>,
    pub(crate) committed: bool,
    pub(crate) states: Vec<NewState>,
}

pub(crate) struct NewState {
    pub(crate) record: Record,
    pub(crate) body: Body,
    pub(crate) digest: i64,
}

impl NewFile {
    /// `committed` says whether the revision's permalink shows this very text.
    pub fn new(records: Vec<Record>, text: Option<&str>, committed: bool) -> NewFile {
        let lines: Vec<_> = text.unwrap_or_default().lines().collect();
        let state = |mut record: Record| {
            let body = Body::of(&mut record);
            let window = Window::around(record.lead().start_line, &lines);
            // Facts are left out: a caller that moves down a line is no change of this record.
            let own = encode(&(&record.code, &record.sites));
            let digest = xxh3_64_with_seed(&own, xxh3_64(window.text.as_bytes())) as i64;
            NewState { record, body, digest }
        };
        let bytes = text.filter(|_| !records.is_empty()).map(str::as_bytes);
        let source = bytes.map(|bytes| (xxh3_128(bytes).to_le_bytes(), Blob::pack(bytes)));
        NewFile { source, committed, states: records.into_iter().map(state).collect() }
    }

    pub fn records(&self) -> impl Iterator<Item = &Record> {
        self.states.iter().map(|state| &state.record)
    }
}

impl Catalog {
    /// Stores a revision in place of any of the same name. Readers see all of it or none.
    pub fn write(&mut self, new: NewRevision) -> Result<Changes> {
        let (tx, now) = self.begin_write()?;
        let changes = store(&tx, new, now)?;
        tx.commit()?;
        Ok(changes)
    }

    /// Counts an unchanged revision as the last scanned, where that makes it the default.
    pub fn mark_scanned(&mut self, revision: &Revision) -> Result<()> {
        let default = self.revision(&revision.info.repo, None)?;
        if revision.is_default || default.is_some_and(|d| Version::parse(&d.info.name).is_some()) {
            return Ok(());
        }
        let (tx, now) = self.begin_write()?;
        let mark = "UPDATE revisions SET analyzed_at = ? WHERE key = ? RETURNING repo";
        if let Some(repo) = tx.query_row(mark, [now, revision.key], |row| row.get(0)).optional()? {
            rank_revisions(&tx, repo)?;
        }
        Ok(tx.commit()?)
    }

    /// Removes a repo with all its revisions, and says whether it was there.
    pub fn remove(&mut self, name: &str) -> Result<bool> {
        let (tx, now) = self.begin_write()?;
        let delete = "DELETE FROM repos WHERE name = ? RETURNING key";
        let Some(repo) = tx.query_row(delete, [name], |row| row.get(0)).optional()? else {
            return Ok(false);
        };
        let revisions: Vec<i64> = tx
            .prepare("DELETE FROM revisions WHERE repo = ? RETURNING key")?
            .query_map([repo], |row| row.get(0))?
            .collect::<rusqlite::Result<_>>()?;
        for revision in revisions {
            Writer { tx: &tx, repo, revision, now }.replace_records(&[])?;
        }
        tx.execute("DELETE FROM targets WHERE repo = ?", [name])?;
        // Each step of this statement gives one free page back to the file system.
        tx.prepare("PRAGMA incremental_vacuum")?.query_map([], |_| Ok(()))?.try_for_each(|r| r)?;
        tx.commit()?;
        self.unit_cache(name).keep(&Units::new());
        Ok(true)
    }
}

pub(crate) fn store(tx: &Transaction, new: NewRevision, now: i64) -> Result<Changes> {
    let add = "INSERT INTO repos (name) VALUES (?) ON CONFLICT DO UPDATE SET name = name
                   RETURNING key";
    let repo = tx.query_row(add, [&new.info.repo], |row| row.get(0))?;
    let revision = put_revision(tx, repo, &new, now)?;
    let changes = Writer { tx, repo, revision, now }.replace_records(&new.files)?;
    rank_revisions(tx, repo)?;
    Ok(changes)
}

fn put_revision(tx: &Transaction, repo: i64, new: &NewRevision, now: i64) -> Result<i64> {
    let info = &new.info;
    let errors = new.files.iter().flat_map(NewFile::records).filter(|r| r.has_text()).count();
    tx.execute(
        "REPLACE INTO revisions VALUES ((SELECT key FROM revisions WHERE repo = ?1 AND name = ?2),
                                        ?1, ?2, 0, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?)",
        params![
            repo,
            info.name,
            info.origin,
            info.sha,
            info.fingerprint,
            info.permalink,
            info.default_branch,
            info.description,
            info.language,
            info.source_files,
            errors as i64,
            now
        ],
    )?;
    Ok(tx.last_insert_rowid())
}

fn rank_revisions(tx: &Transaction, repo: i64) -> Result<()> {
    let mut revisions: Vec<(i64, String, i64)> = tx
        .prepare("SELECT key, name, analyzed_at FROM revisions WHERE repo = ?")?
        .query_map([repo], |row| row.try_into())?
        .collect::<rusqlite::Result<_>>()?;
    revisions.sort_by_cached_key(|(_, name, time)| {
        (name.starts_with(Revision::PARTIAL), Reverse((Version::parse(name), *time)))
    });
    for (rank, (key, ..)) in (0..).zip(revisions) {
        tx.execute("UPDATE revisions SET rank = ? WHERE key = ?", [rank, key])?;
    }
    Ok(())
}
