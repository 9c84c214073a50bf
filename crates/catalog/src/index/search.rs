//! Reads the index. Every query here reads a bounded number of rows of a large catalog.

use std::collections::HashMap;

use rusqlite::types::FromSql;
use rusqlite::{Params, Row, params};
use throwsite_matching::{CROWD, Filing, Filter, Key, Tag};

use super::{filter, piece_row, row};
use crate::{Catalog, RecordKey, Result};

/// A term that more wordings have than this only counts together with the others.
const COMMON_TERM: usize = 1500;
const SIMILAR_WORDINGS: usize = 60;

/// A wording's number in this catalog.
pub type WordingKey = i64;

impl Catalog {
    /// The filter over all pieces that `wordings` knows.
    pub fn filter(&self) -> Result<Filter> {
        filter::read(&self.db)
    }

    /// About how many calls of `wordings` cost as much as reading the filter.
    pub fn filter_cost(&self) -> Result<usize> {
        Ok(filter::parts(&self.db)? / 2)
    }

    /// The pieces that `mask_key` turns into this.
    pub fn pieces_like(&self, mask: Key) -> Result<Vec<Key>> {
        let query = "SELECT DISTINCT piece FROM pieces WHERE mask = ?";
        let pieces = self.select_some(query, [mask as i64], usize::MAX)?;
        Ok(pieces.into_iter().map(i64::cast_unsigned).collect())
    }

    /// The wordings that are filed under a piece.
    pub fn wordings(&self, piece: Key) -> Result<Vec<(WordingKey, Tag)>> {
        let query = "SELECT wording, tag FROM pieces WHERE mask = ? AND piece = ?";
        self.select_tagged(query, piece_row(piece), usize::MAX)
    }

    pub fn spelling(&self, key: WordingKey) -> Result<Option<String>> {
        Ok(self.select_some("SELECT spelling FROM wordings WHERE key = ?", [key], 1)?.pop())
    }

    /// The wordings that share most with these search terms, a rarer term counting for more.
    pub fn similar_wordings(&self, terms: &[&str]) -> Result<Vec<WordingKey>> {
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
        Ok(scores.into_iter().take(SIMILAR_WORDINGS).map(|(key, _)| key).collect())
    }

    /// Up to `CROWD` records that are filed under a name. `repo` narrows any but a place.
    pub fn filed(&self, filing: Filing, repo: Option<&str>) -> Result<Vec<(RecordKey, Tag)>> {
        let (kind, name, folder) = row(filing, 0);
        match (filing, repo) {
            (Filing::Place { function: None, folder: wanted, .. }, _) => self.select_crowd(
                "SELECT DISTINCT record, tag FROM filings WHERE kind = ?1
                 AND name BETWEEN ?2 AND ?2 + 0xffffffff AND (?3 IS NULL OR within = ?3)",
                params![kind, name, wanted.map(|_| folder)],
            ),
            (Filing::Place { folder: Some(_), .. }, _) => self.select_crowd(
                "SELECT record, tag FROM filings WHERE kind = ? AND name = ? AND within = ?",
                [kind, name, folder],
            ),
            (Filing::Wording(_) | Filing::Name(_), Some(repo)) => self.select_crowd(
                "SELECT record, tag FROM filings WHERE kind = ? AND name = ?
                 AND within = (SELECT key FROM repos WHERE name = ?)",
                params![kind, name, repo],
            ),
            _ => self.select_crowd(
                "SELECT record, tag FROM filings WHERE kind = ? AND name = ?",
                [kind, name],
            ),
        }
    }

    fn select_crowd(&self, query: &str, params: impl Params) -> Result<Vec<(RecordKey, Tag)>> {
        self.select_tagged(query, params, CROWD)
    }

    fn select_tagged(
        &self,
        query: &str,
        params: impl Params,
        limit: usize,
    ) -> Result<Vec<(i64, Tag)>> {
        let read = |row: &Row| Ok((row.get(0)?, Tag(row.get::<_, i32>(1)?.cast_unsigned())));
        self.select_rows(query, params, limit, read)
    }

    fn select_some<T: FromSql>(
        &self,
        query: &str,
        params: impl Params,
        limit: usize,
    ) -> Result<Vec<T>> {
        self.select_rows(query, params, limit, |row| row.get(0))
    }

    /// The limit is not in the SQL, since binding a `LIMIT` makes SQLite plan the query anew.
    fn select_rows<T>(
        &self,
        query: &str,
        params: impl Params,
        limit: usize,
        read: impl FnMut(&Row) -> rusqlite::Result<T>,
    ) -> Result<Vec<T>> {
        let mut query = self.db.prepare_cached(query)?;
        let rows = query.query_map(params, read)?;
        Ok(rows.take(limit).collect::<rusqlite::Result<_>>()?)
    }
}
