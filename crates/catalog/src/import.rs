//! Storing what another catalog found, with the names and times that it had there.

use jiff::Timestamp;
use rusqlite::{OptionalExtension, Transaction, params};
use serde::{Deserialize, Serialize};

use crate::{Catalog, NewRevision, Result, StoredExplanation, StoredRecord, write};

/// What a record brings from its first catalog.
pub struct History {
    pub id: String,
    pub slug: Option<String>,
    pub changed_at: Timestamp,
}

/// A former id and slug of a record.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Alias {
    pub id: String,
    pub slug: Option<String>,
    /// The id that the record has now.
    pub record: String,
}

/// One change, however much it stores. Its catalog's own reads see it before it is committed.
pub struct Import<'a> {
    catalog: &'a Catalog,
    tx: Transaction<'a>,
    now: i64,
    is_first: bool,
}

impl Catalog {
    pub fn begin_import(&self) -> Result<Import<'_>> {
        let version: i64 = self.db.query_row("SELECT version FROM dataset", [], |r| r.get(0))?;
        let (tx, now) = self.begin_write()?;
        Ok(Import { catalog: self, tx, now, is_first: version == 0 && self.repos()?.is_empty() })
    }

    /// Each source that was imported, with its digest at that time.
    pub fn imports(&self) -> Result<Vec<(String, String)>> {
        let mut query = self.db.prepare("SELECT source, digest FROM imports ORDER BY source")?;
        query.query_and_then([], |row| Ok(row.try_into()?))?.collect()
    }

    pub fn aliases(&self, repo: &str) -> Result<Vec<Alias>> {
        let mut query = self.db.prepare(
            "SELECT a.id, a.slug, r.id FROM aliases a JOIN records r ON r.key = a.record
             JOIN repos p ON p.key = r.repo WHERE p.name = ? ORDER BY a.id",
        )?;
        let alias = |row: &rusqlite::Row| {
            Ok(Alias { id: row.get(0)?, slug: row.get(1)?, record: row.get(2)? })
        };
        query.query_and_then([repo], alias)?.collect()
    }

    /// The repo that has a record with this id.
    pub fn holder_of(&self, id: &str) -> Result<Option<String>> {
        let query = "SELECT p.name FROM records r JOIN repos p ON p.key = r.repo WHERE r.id = ?";
        Ok(self.db.prepare_cached(query)?.query_row([id], |row| row.get(0)).optional()?)
    }
}

impl Import<'_> {
    /// Stores a revision in place of any of the same name. Each record of it has its history. A
    /// record keeps the slug that it has here, and gets its old one only if that is free.
    pub fn write(&self, new: NewRevision, analyzed_at: Timestamp, all: &[History]) -> Result<()> {
        let (repo, name) = (new.info.repo.clone(), new.info.name.clone());
        self.tx.execute("INSERT OR IGNORE INTO repos (name) VALUES (?)", [&repo])?;
        let mut reserve = self.tx.prepare(
            "INSERT OR IGNORE INTO records SELECT NULL, key, ?, ? FROM repos WHERE name = ?",
        )?;
        for history in all.iter().filter(|history| history.slug.is_some()) {
            reserve.execute(params![history.id, history.slug, repo])?;
        }
        write::store(&self.tx, new, self.time(analyzed_at))?;

        let revision = "SELECT v.key FROM revisions v JOIN repos p ON p.key = v.repo
                        WHERE p.name = ? AND v.name = ?";
        let revision: i64 = self.tx.query_row(revision, [repo, name], |row| row.get(0))?;
        let mut date = self.tx.prepare(
            "UPDATE states SET changed_at = ?
             WHERE record = (SELECT key FROM records WHERE id = ?) AND revision = ?",
        )?;
        for history in all {
            date.execute(params![self.time(history.changed_at), history.id, revision])?;
        }
        Ok(())
    }

    pub fn explain(&self, stored: &StoredRecord, prose: &StoredExplanation) -> Result<()> {
        self.catalog.put_explanation(stored, prose, self.now)
    }

    pub fn add_alias(&self, repo: &str, alias: &Alias) -> Result<()> {
        let add = "INSERT OR IGNORE INTO aliases SELECT ?, ?, r.key
                   FROM records r JOIN repos p ON p.key = r.repo WHERE r.id = ? AND p.name = ?";
        self.tx.prepare_cached(add)?.execute(params![alias.id, alias.slug, alias.record, repo])?;
        Ok(())
    }

    pub fn remember(&self, source: &str, digest: &str) -> Result<()> {
        self.tx.execute("REPLACE INTO imports VALUES (?, ?)", [source, digest])?;
        Ok(())
    }

    /// A new catalog takes the dataset version of the one that it is a copy of.
    pub fn commit(self, copied_version: Option<Timestamp>) -> Result<()> {
        if let Some(version) = copied_version.filter(|_| self.is_first) {
            self.tx.execute("UPDATE dataset SET version = ?", [self.time(version).max(1)])?;
        }
        Ok(self.tx.commit()?)
    }

    /// A clock that runs ahead elsewhere must not outrank later scans here.
    fn time(&self, time: Timestamp) -> i64 {
        time.as_millisecond().clamp(0, self.now)
    }
}
