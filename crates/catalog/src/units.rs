//! The cache of parsed files that makes a rescan quick.

use std::collections::HashMap;

use rusqlite::{Transaction, params};

use crate::{Blob, Catalog, Result};

/// Parsed files, each under a hash of all that its parse depends on.
pub type Units = HashMap<[u8; 16], Blob>;

impl Catalog {
    /// The parsed files of the repo's last scan.
    pub fn units(&self, repo: &str) -> Result<Units> {
        let mut query = self.db.prepare(
            "SELECT hash, unit FROM units WHERE repo = (SELECT key FROM repos WHERE name = ?)",
        )?;
        query.query_and_then([repo], |row| Ok((row.get(0)?, Blob(row.get(1)?))))?.collect()
    }
}

/// Makes the repo's cache hold just these units.
pub(crate) fn replace(tx: &Transaction, repo: i64, mut units: Units) -> Result<()> {
    let mut held = tx.prepare("SELECT hash FROM units WHERE repo = ?")?;
    let held: Vec<[u8; 16]> =
        held.query_map([repo], |row| row.get(0))?.collect::<rusqlite::Result<_>>()?;
    let mut delete = tx.prepare("DELETE FROM units WHERE repo = ? AND hash = ?")?;
    for hash in held {
        if units.remove(&hash).is_none() {
            delete.execute(params![repo, hash])?;
        }
    }
    let mut insert = tx.prepare("INSERT INTO units VALUES (?, ?, ?)")?;
    for (hash, unit) in units {
        insert.execute(params![repo, hash, unit.0])?;
    }
    Ok(())
}
