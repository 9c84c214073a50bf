//! Reads the index. Every query here reads a bounded number of rows of a large catalog.

use std::collections::HashMap;

use rusqlite::types::FromSql;
use rusqlite::{Params, params};
use throwsite_matching::{CROWD, Filing, Filter, Key};

use super::{filter, piece_row, row};
use crate::{Catalog, RecordKey, Result};

/// A term that more wordings have than this only counts together with the others.
const COMMON_TERM: usize = 1500;
const SIMILAR_WORDINGS: usize = 60;

impl Catalog {
    /// The filter over all pieces that `spellings` knows.
    pub fn filter(&self) -> Result<Filter> {
        filter::read(&self.db)
    }

    /// The pieces that `mask_key` turns into this.
    pub fn pieces_like(&self, mask: Key) -> Result<Vec<Key>> {
        let query = "SELECT DISTINCT piece FROM pieces WHERE mask = ?";
        let pieces = self.select_some(query, [mask as i64], usize::MAX)?;
        Ok(pieces.into_iter().map(i64::cast_unsigned).collect())
    }

    /// The wordings that are filed under a piece.
    pub fn spellings(&self, piece: Key) -> Result<Vec<String>> {
        let query = "SELECT spelling FROM pieces JOIN wordings ON key = wording
                     WHERE mask = ? AND piece = ?";
        self.select_some(query, piece_row(piece), usize::MAX)
    }

    /// The wordings that share most with these search terms, a rarer term counting for more.
    pub fn similar_spellings(&self, terms: &[&str]) -> Result<Vec<String>> {
        let search = |query: &str| -> Result<Vec<i64>> {
            let sql = "SELECT rowid FROM terms WHERE terms MATCH ?";
            self.select_some(sql, [query], COMMON_TERM)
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
            spellings.extend(self.select_some::<String>(
                "SELECT spelling FROM wordings WHERE key = ?",
                [key],
                1,
            )?);
        }
        Ok(spellings)
    }

    /// Up to `CROWD` records that are filed under a name. `repo` narrows any but a place.
    pub fn filed(&self, filing: Filing, repo: Option<&str>) -> Result<Vec<RecordKey>> {
        let (kind, name, folder) = row(filing, 0);
        match (filing, repo) {
            (Filing::Place { function: None, folder: wanted, .. }, _) => self.select_crowd(
                "SELECT DISTINCT record FROM filings WHERE kind = ?1
                 AND name BETWEEN ?2 AND ?2 + 0xffffffff AND (?3 IS NULL OR within = ?3)",
                params![kind, name, wanted.map(|_| folder)],
            ),
            (Filing::Place { folder: Some(_), .. }, _) => self.select_crowd(
                "SELECT record FROM filings WHERE kind = ? AND name = ? AND within = ?",
                [kind, name, folder],
            ),
            (Filing::Wording(_) | Filing::Name(_), Some(repo)) => self.select_crowd(
                "SELECT record FROM filings WHERE kind = ? AND name = ?
                 AND within = (SELECT key FROM repos WHERE name = ?)",
                params![kind, name, repo],
            ),
            _ => self.select_crowd(
                "SELECT record FROM filings WHERE kind = ? AND name = ?",
                [kind, name],
            ),
        }
    }

    fn select_crowd(&self, query: &str, params: impl Params) -> Result<Vec<RecordKey>> {
        self.select_some(query, params, CROWD)
    }

    /// The limit is not in the SQL, since binding a `LIMIT` makes SQLite plan the query anew.
    fn select_some<T: FromSql>(
        &self,
        query: &str,
        params: impl Params,
        limit: usize,
    ) -> Result<Vec<T>> {
        let mut query = self.db.prepare_cached(query)?;
        let rows = query.query_map(params, |row| row.get(0))?;
        Ok(rows.take(limit).collect::<rusqlite::Result<_>>()?)
    }
}
