//! Follows one error through the revisions of its repo.

use throwsite_catalog::{Catalog, RecordKey, Result, Revision};
use throwsite_matching::{Filing, Wording};
use throwsite_model::Record;
use throwsite_versions::{describe_revisions, is_same_error, may_have_moved};

/// Each revision of a repo, the default first, with the record that is the error there.
pub(crate) struct Lineage<'a>(Vec<(&'a Revision, Option<RecordKey>)>);

impl<'a> Lineage<'a> {
    /// Where a revision lacks the record, another may print the same: from the same place, or
    /// else from one that it may have moved to.
    pub(crate) fn read(
        catalog: &Catalog,
        (key, record): (RecordKey, &Record),
        revisions: &'a [Revision],
    ) -> Result<Lineage<'a>> {
        if let [only] = revisions {
            return Ok(Lineage(vec![(only, Some(key))]));
        }
        let mut lineage = Lineage(revisions.iter().map(|revision| (revision, None)).collect());
        lineage.add(catalog, key, |_| true)?;
        if let (Some((lacking, _)), Some(spelling)) =
            (lineage.0.iter().find(|(_, key)| key.is_none()), Filing::spellings(record).next())
        {
            let filing = Filing::Wording(Wording::id_of(&spelling));
            let others = catalog.filed(filing, Some(&lacking.info.repo))?;
            for is_akin in [is_same_error, may_have_moved] {
                for &(other, _) in &others {
                    if lineage.0.iter().any(|(_, key)| key.is_none()) {
                        lineage.add(catalog, other, |other| is_akin(record, other))?;
                    }
                }
            }
        }
        Ok(lineage)
    }

    /// A record that stands beside the error in any revision is a twin of it, and is not added.
    fn add(
        &mut self,
        catalog: &Catalog,
        key: RecordKey,
        fits: impl Fn(&Record) -> bool,
    ) -> Result<()> {
        let outlines = catalog.outlines(key)?;
        let has_it = |revision: &Revision| outlines.iter().any(|one| one.revision == revision.key);
        let is_twin = self.0.iter().any(|(revision, key)| key.is_some() && has_it(revision));
        if !is_twin && outlines.iter().any(|outline| fits(&outline.record)) {
            self.0.iter_mut().filter(|one| has_it(one.0)).for_each(|one| one.1 = Some(key));
        }
        Ok(())
    }

    pub(crate) fn key_in(&self, rev: &str) -> Option<RecordKey> {
        self.0.iter().filter(|(revision, _)| revision.is_called(rev)).find_map(|(_, key)| *key)
    }

    /// The revisions that have the error.
    pub(crate) fn names(&self) -> Vec<String> {
        let having = self.0.iter().filter(|(_, key)| key.is_some());
        having.map(|(revision, _)| revision.info.name.clone()).collect()
    }

    /// Nothing for a repo with one revision.
    pub(crate) fn summary(&self) -> Option<String> {
        let all = self.0.iter().map(|(revision, key)| (&revision.info.name[..], key.is_some()));
        (self.0.len() > 1).then(|| describe_revisions(&all.collect::<Vec<_>>()))
    }
}
