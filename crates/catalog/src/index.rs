//! The index that finds records by their templates.

use rusqlite::Transaction;

use crate::Result;
use crate::write::Reindex;

/// Brings the index up to date, inside the transaction that changed these records of one repo.
pub(crate) fn update(_tx: &Transaction, _repo: i64, records: &[Reindex]) -> Result<()> {
    for Reindex { key: _key, before: _before, after: _after } in records {}
    Ok(())
}
