//! Reading records and their source.

use rusqlite::{OptionalExtension, Params, Row};
use throwsite_model::Record;

use crate::body::{Body, decode};
use crate::open::iso_time;
use crate::{Blob, Catalog, Error, Result, Revision, RevisionKey};

/// A record's number in this catalog. It is the same in all revisions, and is never reused.
pub type RecordKey = i64;

/// A record as one revision has it.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct StoredRecord {
    pub key: RecordKey,
    pub record: Record,
    pub revision: Revision,
    /// A record without text has no page, and so no slug.
    pub slug: Option<String>,
    pub content_changed_at: String,
    source: Option<i64>,
    committed: bool,
}

/// What matching needs of a record in one revision: all but its facts and related records.
pub struct Outline {
    pub record: Record,
    pub revision: RevisionKey,
}

/// The lines of source that a record shows.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Window {
    pub start: u32,
    pub end: u32,
    pub text: String,
}

impl Window {
    const REACH: u32 = 18;

    /// The window around a line, counted from 1, of a file with these lines.
    pub fn around(line: u32, lines: &[&str]) -> Window {
        let end = (line + Window::REACH).min(lines.len() as u32);
        let start = line.saturating_sub(Window::REACH).min(end).max(1);
        Window { start, end, text: lines[start as usize - 1..end as usize].join("\n") }
    }
}

impl StoredRecord {
    /// The path of its page: `/owner/name/slug/`.
    pub fn page(&self) -> Option<String> {
        Some(format!("/{}/{}/", self.revision.info.repo, self.slug.as_ref()?))
    }

    /// A link to these lines on the repo's host, if the file was scanned as it is committed.
    pub fn permalink(&self, start: u32, end: u32) -> Option<String> {
        let pattern = self.revision.info.permalink.as_ref().filter(|_| self.committed)?;
        let lines = pattern.replace("{start}", &start.to_string());
        let lines = lines.replace("{end}", &end.to_string());
        Some(lines.replace("{path}", &throwsite_model::url_path(&self.record.file_path)))
    }

    /// Whether the revision's permalink shows its file as it was scanned.
    pub fn is_committed(&self) -> bool {
        self.committed
    }

    /// Whether the two stand in the same text. Imported records of one file each have their own.
    pub fn shares_source(&self, other: &StoredRecord) -> bool {
        (self.source, self.committed) == (other.source, other.committed)
    }

    fn from_row(row: &Row) -> Result<StoredRecord> {
        let at = Revision::WIDTH;
        Ok(StoredRecord {
            revision: Revision::from_row(row)?,
            key: row.get(at)?,
            slug: row.get(at + 1)?,
            source: row.get(at + 2)?,
            committed: row.get(at + 3)?,
            content_changed_at: iso_time(row.get(at + 4)?),
            record: Body { outline: row.get(at + 5)?, facts: Blob(row.get(at + 6)?) }.record()?,
        })
    }
}

impl Catalog {
    /// A record in each revision that has it, in the order of `revisions`: the default first.
    pub fn states(&self, key: RecordKey) -> Result<Vec<StoredRecord>> {
        self.select_records("s.record = ? ORDER BY v.rank", key)
    }

    /// Like `states`, for the record that has or had this id. None if there is no such record.
    pub fn states_of_id(&self, id: &str) -> Result<Vec<StoredRecord>> {
        self.key_of_id(id)?.map_or(Ok(Vec::new()), |key| self.states(key))
    }

    /// The record with this id, as the revision of exactly this name has it.
    pub fn state_in(&self, id: &str, revision: &str) -> Result<Option<StoredRecord>> {
        Ok(self.states_of_id(id)?.into_iter().find(|state| state.revision.info.name == revision))
    }

    /// Like `states` in no order, and several times quicker.
    pub fn outlines(&self, key: RecordKey) -> Result<Vec<Outline>> {
        let mut query =
            self.db.prepare_cached("SELECT outline, revision FROM states WHERE record = ?")?;
        let outline = |row: &Row| {
            let record = decode(row.get_ref(0)?.as_blob().unwrap_or_default())?;
            Ok(Outline { record, revision: row.get(1)? })
        };
        query.query_and_then([key], outline)?.collect()
    }

    pub fn slug(&self, key: RecordKey) -> Result<Option<String>> {
        let mut query = self.db.prepare_cached("SELECT slug FROM records WHERE key = ?")?;
        Ok(query.query_row([key], |row| row.get(0)).optional()?.flatten())
    }

    /// All records of a revision, with or without text, by path and line.
    pub fn records(&self, revision: &Revision) -> Result<Vec<StoredRecord>> {
        let mut records = self.select_records("s.revision = ?", revision.key)?;
        records.sort_by_cached_key(|StoredRecord { record, .. }| {
            (record.file_path.clone(), record.lead().start_line, record.id.clone())
        });
        Ok(records)
    }

    /// The record that has this id, or once had it. The id may be as a person typed it.
    pub fn key_of_id(&self, id: &str) -> Result<Option<RecordKey>> {
        let query = "SELECT key FROM records WHERE id = ?1
                     UNION ALL SELECT record FROM aliases WHERE id = ?1";
        self.select_key(query, [id.trim().to_ascii_lowercase()])
    }

    /// The record that has this slug, or once had it.
    pub fn key_of_slug(&self, repo: &str, slug: &str) -> Result<Option<RecordKey>> {
        let query = "
            SELECT r.key FROM records r JOIN repos p ON p.key = r.repo
            WHERE p.name = ?1 AND r.slug = ?2
            UNION ALL
            SELECT r.key FROM aliases a CROSS JOIN records r ON r.key = a.record
            JOIN repos p ON p.key = r.repo WHERE p.name = ?1 AND a.slug = ?2";
        self.select_key(query, [repo, slug])
    }

    /// The whole text of the record's file, unless it was scanned without source.
    pub fn source(&self, stored: &StoredRecord) -> Result<Option<String>> {
        let Some(key) = stored.source else { return Ok(None) };
        let mut query = self.db.prepare_cached("SELECT text FROM sources WHERE key = ?")?;
        let bytes = Blob(query.query_row([key], |row| row.get(0))?).unpack()?;
        String::from_utf8(bytes).map(Some).map_err(|error| Error::Damaged(error.to_string()))
    }

    fn select_key(&self, query: &str, params: impl Params) -> Result<Option<RecordKey>> {
        Ok(self.db.prepare_cached(query)?.query_row(params, |row| row.get(0)).optional()?)
    }

    fn select_records(&self, filter: &str, key: i64) -> Result<Vec<StoredRecord>> {
        let columns = Revision::COLUMNS;
        let mut query = self.db.prepare_cached(&format!(
            "SELECT {columns}, r.key, r.slug, s.source, s.committed, s.changed_at, s.outline,
             s.facts
             FROM states s JOIN records r ON r.key = s.record
             JOIN revisions v ON v.key = s.revision JOIN repos p ON p.key = v.repo
             WHERE {filter}"
        ))?;
        query.query_and_then([key], StoredRecord::from_row)?.collect()
    }
}
