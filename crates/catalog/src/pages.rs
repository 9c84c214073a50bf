//! What the website's lists and sitemaps ask of a catalog.

use crate::open::iso_time;
use crate::{Catalog, Result};

impl Catalog {
    /// The repos whose default revisions have the most errors of a family, with their counts.
    pub fn family_repos(&self, slug: &str, limit: u32) -> Result<Vec<(String, u32)>> {
        let mut query = self.db.prepare_cached(
            "SELECT p.name, count(*) AS errors
             FROM states s JOIN revisions v ON v.key = s.revision AND v.rank = 0
             JOIN repos p ON p.key = v.repo WHERE s.family = ?
             GROUP BY p.name ORDER BY errors DESC, p.name LIMIT ?",
        )?;
        query.query_and_then(rusqlite::params![slug, limit], |row| Ok(row.try_into()?))?.collect()
    }

    /// A stretch of the pages of all default revisions: each one's path and when it last changed.
    pub fn pages(&self, offset: usize, limit: usize) -> Result<Vec<(String, String)>> {
        let mut query = self.db.prepare(
            "SELECT '/' || p.name || '/' || r.slug || '/', s.changed_at
             FROM repos p CROSS JOIN revisions v ON v.repo = p.key AND v.rank = 0
             CROSS JOIN records r ON r.repo = p.key AND r.slug IS NOT NULL
             CROSS JOIN states s ON s.record = r.key AND s.revision = v.key
             ORDER BY p.name, r.slug LIMIT ? OFFSET ?",
        )?;
        let page = |row: &rusqlite::Row| Ok((row.get(0)?, iso_time(row.get(1)?)));
        query.query_and_then([limit as i64, offset as i64], page)?.collect()
    }
}
