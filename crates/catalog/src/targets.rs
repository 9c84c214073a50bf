//! How the last try of each listed target ended. It is no part of the dataset.

use rusqlite::params;

use crate::open::iso_time;
use crate::{Catalog, Result};

/// A listed target whose last scan failed.
#[derive(Clone, Debug, PartialEq, Eq, serde::Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Failure {
    pub target: String,
    /// The repo that an earlier scan of it gave.
    pub repo: Option<String>,
    pub error: String,
    pub failed_at: String,
}

impl Catalog {
    /// Makes these the list's targets, so that a line that was corrected is no failure any more.
    pub fn set_list(&mut self, list: &str, targets: &[&str]) -> Result<()> {
        let tx = self.db.transaction_with_behavior(rusqlite::TransactionBehavior::Immediate)?;
        tx.execute("UPDATE targets SET list = NULL WHERE list = ?", [list])?;
        let add = "INSERT INTO targets (target, list) VALUES (?1, ?2)
                   ON CONFLICT DO UPDATE SET list = ?2";
        for target in targets {
            tx.prepare_cached(add)?.execute([target, list])?;
        }
        tx.execute("DELETE FROM targets WHERE list IS NULL", [])?;
        Ok(tx.commit()?)
    }

    /// Does nothing, and needs no right to write, for a target that is on no list.
    pub fn note_try(
        &mut self,
        target: &str,
        repo: Option<&str>,
        error: Option<&str>,
    ) -> Result<()> {
        if self.db.prepare("SELECT 1 FROM targets WHERE target = ?")?.exists([target])? {
            self.db.execute(
                "UPDATE targets SET repo = coalesce(?, repo), error = ?, tried_at = ?
                 WHERE target = ?",
                params![repo, error, jiff::Timestamp::now().as_millisecond(), target],
            )?;
        }
        Ok(())
    }

    /// In the order of their targets.
    pub fn failures(&self) -> Result<Vec<Failure>> {
        let mut query = self.db.prepare(
            "SELECT target, repo, error, tried_at FROM targets WHERE error NOT NULL ORDER BY target",
        )?;
        let failures = query.query_map([], |row| {
            let (target, repo, error, time) = row.try_into()?;
            Ok(Failure { target, repo, error, failed_at: iso_time(time) })
        })?;
        Ok(failures.collect::<rusqlite::Result<_>>()?)
    }
}
