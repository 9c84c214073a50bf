//! The catalog's index as matching sees it for one query.

use std::sync::Arc;

use throwsite_catalog::{Catalog, Error, Result, Snapshot};
use throwsite_matching::{CROWD, Filing, Filter, Index, Key, Standing, Tag, Wording};

use crate::cache::{Cache, Entry};
use crate::{Query, Scope};

pub(crate) struct View<'a> {
    reader: Reader<'a>,
    cache: &'a mut Cache,
    query: Query<'a>,
}

/// A catalog that is held in one state from its first read, which most lines of a log never need.
pub(crate) struct Reader<'a> {
    catalog: &'a Catalog,
    snapshot: Option<Snapshot<'a>>,
}

impl<'a> Reader<'a> {
    pub(crate) fn catalog(&mut self) -> Result<&'a Catalog> {
        if self.snapshot.is_none() {
            self.snapshot = Some(self.catalog.snapshot()?);
        }
        Ok(self.catalog)
    }
}

impl<'a> View<'a> {
    pub(crate) fn new(catalog: &'a Catalog, cache: &'a mut Cache, query: Query<'a>) -> View<'a> {
        cache.keep_to_budget();
        View { reader: Reader { catalog, snapshot: None }, cache, query }
    }

    /// The records of the repos that were asked for, which may not be among the first of a crowd.
    fn asked_for(&mut self, filing: Filing, is_wanted: impl Fn(Tag) -> bool) -> Result<Vec<Entry>> {
        let Query { repo, within, .. } = self.query;
        let mut entries = Vec::new();
        if matches!(filing, Filing::Place { .. }) || self.count(filing)? < CROWD {
            return Ok(entries);
        }
        for repo in repo.into_iter().chain(within.into_iter().flat_map(Scope::repos)) {
            if entries.len() >= CROWD {
                break;
            }
            let filed = self.reader.catalog()?.filed(filing, Some(repo))?;
            entries.extend(self.cache.entries(&mut self.reader, &filed, &is_wanted)?);
        }
        Ok(entries)
    }
}

impl Index for View<'_> {
    type Entry = Entry;
    type Error = Error;

    fn filter(&mut self, probes: usize) -> Result<&Filter> {
        self.cache.filter(&mut self.reader, probes)
    }

    fn wordings(
        &mut self,
        key: Key,
        is_wanted: impl Fn(Tag) -> bool,
        wordings: &mut Vec<Arc<Wording>>,
    ) -> Result<()> {
        for &(wording, tag) in self.cache.keyed(&mut self.reader, key)?.iter() {
            if is_wanted(tag) {
                wordings.extend(self.cache.wording(&mut self.reader, wording)?);
            }
        }
        Ok(())
    }

    fn keys_like(&mut self, mask: Key) -> Result<Arc<[Key]>> {
        self.cache.keys_like(&mut self.reader, mask)
    }

    fn similar(&mut self, terms: &[&str]) -> Result<Vec<Arc<Wording>>> {
        let keys = self.reader.catalog()?.similar_wordings(terms)?.into_iter();
        keys.filter_map(|key| self.cache.wording(&mut self.reader, key).transpose()).collect()
    }

    fn records(&mut self, filing: Filing) -> Result<Arc<[Entry]>> {
        let all = self.cache.records(&mut self.reader, filing)?;
        let own = self.asked_for(filing, |_| true)?;
        Ok(if own.is_empty() { all } else { all.iter().cloned().chain(own).collect() })
    }

    fn records_tagged(
        &mut self,
        filing: Filing,
        is_wanted: impl Fn(Tag) -> bool,
    ) -> Result<Vec<Entry>> {
        let filed = self.cache.filed(&mut self.reader, filing)?;
        let mut entries = self.cache.entries(&mut self.reader, &filed, &is_wanted)?;
        entries.extend(self.asked_for(filing, is_wanted)?);
        Ok(entries)
    }

    fn count(&mut self, filing: Filing) -> Result<usize> {
        Ok(self.cache.filed(&mut self.reader, filing)?.len())
    }

    fn standing(&self, Entry(state): &Entry) -> Option<Standing> {
        let revisions = &state.repo.revisions;
        let revision = &revisions[state.candidate.revision.rank()];
        let repo = &revision.info.repo;
        let is_wanted = self.query.repo.is_none_or(|wanted| wanted == repo);
        let (is_current, has_others) = (revision.is_default, revisions.len() > 1);
        let mut standing = Standing { is_wanted, is_current, has_others };
        // A repo that has a revision which was asked for has no others. Any other still competes.
        let mut narrow = |is_asked_for: bool, has_one: bool| {
            standing.is_current |= is_asked_for;
            standing.is_wanted &= is_asked_for;
            (is_asked_for || !has_one).then_some(())
        };
        if let Some(scope) = self.query.within {
            let names = scope.revisions_of(repo);
            narrow(
                names.is_some_and(|names| names.contains(&revision.info.name)),
                names.is_some(),
            )?;
        }
        if let Some(rev) = self.query.rev {
            narrow(revision.is_called(rev), revisions.iter().any(|other| other.is_called(rev)))?;
        }
        Some(standing)
    }
}
