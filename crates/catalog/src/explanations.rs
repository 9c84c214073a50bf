//! Stored explanations, and the attempts at them.

use rusqlite::{Connection, OptionalExtension, Transaction, params};
use serde::{Deserialize, Serialize};
use throwsite_model::{Explanation, Origin};
use xxhash_rust::xxh3::xxh3_64;

use crate::body::{decode, encode};
use crate::{Catalog, RecordKey, Result, StoredRecord};

/// The basis of prose about code that this catalog has not seen.
const UNSEEN: i64 = 0;

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct StoredExplanation {
    pub explanation: Explanation,
    /// Whether the record's function differs from the one that the prose was written for.
    pub stale: bool,
}

/// How far an earlier run of `explain` got with a record that it did not explain.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Attempt {
    /// The reply failed some checks, and has not been sent back yet.
    AwaitsRepair {
        model: String,
        reply: String,
    },
    Failed,
}

impl Catalog {
    /// The prose written for the record as this revision has it, or else its newest, as stale.
    pub fn explanation(&self, stored: &StoredRecord) -> Result<Option<StoredExplanation>> {
        let mut any = self.db.prepare_cached("SELECT 1 FROM explanations WHERE record = ?")?;
        if !any.exists([stored.key])? {
            return Ok(None);
        }
        let query = "SELECT body, basis <> ?2 AS stale FROM explanations WHERE record = ?1
                     ORDER BY stale, saved_at DESC LIMIT 1";
        let (mut query, basis) = (self.db.prepare_cached(query)?, self.basis(stored)?);
        let (body, stale): (Vec<u8>, _) = query.query_row([stored.key, basis], |r| r.try_into())?;
        let mut explanation: Explanation = decode(&body)?;
        if let Origin::Model(author) = &mut explanation.origin {
            author.stale = stale;
        }
        Ok(Some(StoredExplanation { explanation, stale }))
    }

    /// Stores prose for these records in one transaction. It is not checked here.
    pub fn save_explanations(&mut self, all: &[(&StoredRecord, StoredExplanation)]) -> Result<()> {
        let (tx, now) = self.begin_write()?;
        for (stored, prose) in all {
            self.put_explanation(stored, prose, now)?;
        }
        Ok(tx.commit()?)
    }

    /// Within a change that has begun.
    pub(crate) fn put_explanation(
        &self,
        stored: &StoredRecord,
        prose: &StoredExplanation,
        now: i64,
    ) -> Result<()> {
        let basis = if prose.stale { UNSEEN } else { self.basis(stored)? };
        let body = encode(&prose.explanation);
        // A scan may have removed the record while its prose was being written.
        let put = "REPLACE INTO explanations SELECT key, ?, ?, ? FROM records WHERE key = ?";
        self.db.prepare_cached(put)?.execute(params![basis, now, body, stored.key])?;
        forget_attempt(&self.db, stored.key)
    }

    /// What came of asking for this very code with this `setup`.
    pub fn attempt(&self, stored: &StoredRecord, setup: &str) -> Result<Option<Attempt>> {
        let query = "SELECT basis, model, reply FROM attempts WHERE record = ? AND setup = ?";
        let mut query = self.db.prepare_cached(query)?;
        let row: Option<(i64, Option<String>, Option<String>)> =
            query.query_row(params![stored.key, setup], |row| row.try_into()).optional()?;
        let Some((basis, model, reply)) = row else { return Ok(None) };
        let pending = model.zip(reply).map(|(model, reply)| Attempt::AwaitsRepair { model, reply });
        Ok((basis == self.basis(stored)?).then(|| pending.unwrap_or(Attempt::Failed)))
    }

    pub fn save_attempt(
        &self,
        stored: &StoredRecord,
        setup: &str,
        attempt: &Attempt,
    ) -> Result<()> {
        let (model, reply) = match attempt {
            Attempt::AwaitsRepair { model, reply } => (Some(model), Some(reply)),
            Attempt::Failed => (None, None),
        };
        let put = "REPLACE INTO attempts SELECT key, ?, ?, ?, ? FROM records WHERE key = ?";
        self.db.execute(put, params![self.basis(stored)?, setup, model, reply, stored.key])?;
        Ok(())
    }

    /// A hash of what prose about the record describes. Moved or re-indented code keeps it.
    fn basis(&self, stored: &StoredRecord) -> Result<i64> {
        let site = stored.record.lead();
        let (first, last) = site.function_lines.unwrap_or((site.start_line, site.end_line));
        let source = self.source(stored)?.unwrap_or_default();
        let lines = source.lines().take(last as usize).skip(first.saturating_sub(1) as usize);
        let guard = site.guard.iter().map(|condition| condition.text.as_str());
        let texts = lines.chain(guard).chain([site.message.as_str()]);
        let code: String = texts.flat_map(str::split_whitespace).collect();
        Ok(xxh3_64(code.as_bytes()) as i64 | 1)
    }
}

fn forget_attempt(db: &Connection, key: RecordKey) -> Result<()> {
    db.prepare_cached("DELETE FROM attempts WHERE record = ?")?.execute([key])?;
    Ok(())
}

/// Hands a deleted record's prose to the record with this id, or else deletes it too.
pub(crate) fn pass_on(tx: &Transaction, key: RecordKey, successor: Option<&str>) -> Result<()> {
    if let Some(id) = successor {
        let pass =
            "UPDATE OR IGNORE explanations SET record = (SELECT key FROM records WHERE id = ?)
                    WHERE record = ?";
        tx.prepare_cached(pass)?.execute(params![id, key])?;
    }
    tx.prepare_cached("DELETE FROM explanations WHERE record = ?")?.execute([key])?;
    forget_attempt(tx, key)
}
