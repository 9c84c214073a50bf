//! Reads the index. Every query here reads a bounded number of rows of a large catalog.

use std::collections::HashMap;

use rusqlite::{Params, params};
use throwsite_matching::{CROWD, Filing, Filter, Key};

use super::{filter, row};
use crate::{Catalog, RecordKey, Result};

/// A term that more wordings have than this only counts together with the others.
const COMMON_TERM: usize = 1500;
const SIMILAR_WORDINGS: usize = 60;

impl Catalog {
    /// The filter over all pieces that `spellings` knows.
    pub fn filter(&self) -> Result<Filter> {
        filter::read(&self.db)
    }

    /// The wordings that are filed under a piece.
    pub fn spellings(&self, piece: Key) -> Result<Vec<String>> {
        let query = "SELECT spelling FROM pieces JOIN wordings ON key = wording WHERE piece = ?";
        self.select_column(query, [piece as i64])
    }

    /// The wordings that share most with these search terms, a rarer term counting for more.
    pub fn similar_spellings(&self, terms: &[&str]) -> Result<Vec<String>> {
        let search = |query: &str| -> Result<Vec<i64>> {
            let sql = "SELECT rowid FROM terms WHERE terms MATCH ? LIMIT ?";
            self.select_column(sql, params![query, COMMON_TERM as i64])
        };
        let mut scores: HashMap<i64, f64> = HashMap::new();
        let mut credit = |keys: Vec<i64>| {
            let rarity = (20.0 * COMMON_TERM as f64 / keys.len() as f64).ln();
            keys.into_iter().for_each(|key| *scores.entry(key).or_default() += rarity);
        };
        let mut common = Vec::new();
        for term in terms {
            let quoted = format!("\"{}\"", term.replace('"', "\"\""));
            match search(&quoted)? {
                keys if keys.len() < COMMON_TERM => credit(keys),
                _ => common.push(quoted),
            }
        }
        if !common.is_empty() {
            credit(search(&common.join(" "))?);
        }
        // Within one scan, the shorter wording has the lower key.
        let mut scores: Vec<_> = scores.into_iter().collect();
        scores.sort_unstable_by(|a, b| b.1.total_cmp(&a.1).then(a.0.cmp(&b.0)));
        let mut spellings = Vec::new();
        for (key, _) in scores.into_iter().take(SIMILAR_WORDINGS) {
            spellings
                .extend(self.select_column("SELECT spelling FROM wordings WHERE key = ?", [key])?);
        }
        Ok(spellings)
    }

    /// Up to `CROWD` records that are filed under a name. `repo` narrows any but a place.
    pub fn filed(&self, filing: Filing, repo: Option<&str>) -> Result<Vec<RecordKey>> {
        let (kind, name, folder) = row(filing, 0);
        let crowd = CROWD as i64;
        match (filing, repo) {
            (Filing::Place { function: None, folder: wanted, .. }, _) => self.select_column(
                "SELECT DISTINCT record FROM filings WHERE kind = ?1
                 AND name BETWEEN ?2 AND ?2 + 0xffffffff AND (?3 IS NULL OR within = ?3) LIMIT ?4",
                params![kind, name, wanted.map(|_| folder), crowd],
            ),
            (Filing::Place { folder: Some(_), .. }, _) => self.select_column(
                "SELECT record FROM filings WHERE kind = ? AND name = ? AND within = ? LIMIT ?",
                [kind, name, folder, crowd],
            ),
            (Filing::Wording(_) | Filing::Name(_), Some(repo)) => self.select_column(
                "SELECT record FROM filings WHERE kind = ? AND name = ?
                 AND within = (SELECT key FROM repos WHERE name = ?) LIMIT ?",
                params![kind, name, repo, crowd],
            ),
            _ => self.select_column(
                "SELECT record FROM filings WHERE kind = ? AND name = ? LIMIT ?",
                [kind, name, crowd],
            ),
        }
    }

    fn select_column<T: rusqlite::types::FromSql>(
        &self,
        query: &str,
        params: impl Params,
    ) -> Result<Vec<T>> {
        let mut query = self.db.prepare_cached(query)?;
        Ok(query.query_map(params, |row| row.get(0))?.collect::<rusqlite::Result<_>>()?)
    }
}
