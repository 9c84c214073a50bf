//! The catalog's index as matching sees it, with what was decoded kept for the next lookup.

use std::hash::Hash;
use std::sync::{Arc, OnceLock};

use rustc_hash::FxHashMap;
use throwsite_catalog::{
    Catalog, Error, Outline, RecordKey, Result, Revision, RevisionKey, Snapshot,
};
use throwsite_matching::{
    CROWD, Candidate, Filing, Filter, Index, Key, RevisionName, Standing, Wording,
};

use crate::lineage::Lineage;
use crate::{Query, Scope};

/// The cache starts over when it holds about this many bytes.
const BUDGET: usize = 24 << 20;
const SLOT_BYTES: usize = 80;
const WORDING_BYTES: usize = 900;
const SITE_BYTES: usize = 700;
const REVISION_BYTES: usize = 900;

/// A record as one revision has it.
pub(crate) struct State {
    pub(crate) candidate: Candidate,
    pub(crate) slug: Option<String>,
    pub(crate) repo: Arc<Repo>,
    key: RecordKey,
    lineage: OnceLock<(Vec<String>, Option<String>)>,
}

impl State {
    /// The revisions that have the error, as a list and in few words.
    pub(crate) fn revisions(&self, catalog: &Catalog) -> Result<(Vec<String>, Option<String>)> {
        if let Some(known) = self.lineage.get() {
            return Ok(known.clone());
        }
        let lineage =
            Lineage::read(catalog, (self.key, &self.candidate.record), &self.repo.revisions)?;
        Ok(self.lineage.get_or_init(|| (lineage.names(), lineage.summary())).clone())
    }
}

/// A repo's revisions by rank, which all its states share.
pub(crate) struct Repo {
    revisions: Vec<Revision>,
    pub(crate) names: Vec<Arc<RevisionName>>,
}

#[derive(Clone)]
pub(crate) struct Entry(pub(crate) Arc<State>);

impl AsRef<Candidate> for Entry {
    fn as_ref(&self) -> &Candidate {
        &self.0.candidate
    }
}

/// What has been read of one version of a catalog.
pub(crate) struct Cache {
    pub(crate) version: String,
    filter: Filter,
    decoded: Decoded,
}

#[derive(Default)]
struct Decoded {
    wordings: FxHashMap<Key, Arc<[Arc<Wording>]>>,
    keys: FxHashMap<Key, Arc<[Key]>>,
    filed: FxHashMap<Filing, Arc<[Entry]>>,
    states: FxHashMap<RecordKey, Vec<Entry>>,
    /// Each revision's repo, and its rank there.
    revisions: FxHashMap<RevisionKey, (Arc<Repo>, usize)>,
    bytes: usize,
}

impl Decoded {
    fn states(&mut self, catalog: &Catalog, key: RecordKey) -> Result<&[Entry]> {
        if !self.states.contains_key(&key) {
            let mut states = Vec::new();
            for Outline { record, revision, slug } in catalog.outlines(key)? {
                let (repo, rank) = self.revision(catalog, revision)?;
                self.bytes += SITE_BYTES * (record.sites.len() + 1);
                let candidate = Candidate::new(record, repo.names[rank].clone());
                let state = State { candidate, slug, repo, key, lineage: OnceLock::new() };
                states.push(Entry(Arc::new(state)));
            }
            self.states.insert(key, states);
        }
        Ok(&self.states[&key])
    }

    fn revision(&mut self, catalog: &Catalog, key: RevisionKey) -> Result<(Arc<Repo>, usize)> {
        if !self.revisions.contains_key(&key) {
            let revisions = catalog.revisions_with(key)?;
            let name = |(rank, Revision { info, .. }): (_, &Revision)| {
                Arc::new(RevisionName::new(info.repo.clone(), info.name.clone(), rank))
            };
            let repo = Arc::new(Repo {
                names: revisions.iter().enumerate().map(name).collect(),
                revisions,
            });
            for (rank, revision) in repo.revisions.iter().enumerate() {
                self.revisions.insert(revision.key, (repo.clone(), rank));
                self.bytes += REVISION_BYTES;
            }
        }
        let known = self.revisions.get(&key).cloned();
        known.ok_or_else(|| Error::Damaged("a record has lost its revision".to_owned()))
    }
}

impl Cache {
    pub(crate) fn new(catalog: &Catalog) -> Result<Cache> {
        let _snapshot = catalog.snapshot()?;
        let (version, filter) = (catalog.dataset_version()?, catalog.filter()?);
        Ok(Cache { version, filter, decoded: Decoded::default() })
    }
}

/// The index for one query.
pub(crate) struct View<'a> {
    catalog: &'a Catalog,
    cache: &'a mut Cache,
    query: Query<'a>,
    /// Taken at the first read, which most lines of a log never need.
    snapshot: Option<Snapshot<'a>>,
}

impl<'a> View<'a> {
    pub(crate) fn new(catalog: &'a Catalog, cache: &'a mut Cache, query: Query<'a>) -> View<'a> {
        if cache.decoded.bytes > BUDGET {
            cache.decoded = Decoded::default();
        }
        View { catalog, cache, query, snapshot: None }
    }

    fn catalog(&mut self) -> Result<&'a Catalog> {
        if self.snapshot.is_none() {
            self.snapshot = Some(self.catalog.snapshot()?);
        }
        Ok(self.catalog)
    }

    fn entries(&mut self, filing: Filing, repo: Option<&str>) -> Result<Vec<Entry>> {
        let mut entries = Vec::new();
        for key in self.catalog()?.filed(filing, repo)? {
            entries.extend_from_slice(self.cache.decoded.states(self.catalog, key)?);
        }
        entries.sort_by(|a, b| a.as_ref().order(b.as_ref()));
        Ok(entries)
    }
}

fn wordings<C: FromIterator<Arc<Wording>>>(spellings: Vec<String>) -> C {
    spellings.into_iter().map(|spelling| Arc::new(Wording::new(spelling))).collect()
}

fn remember<K: Hash + Eq, T>(
    (map, bytes): (&mut FxHashMap<K, Arc<[T]>>, &mut usize),
    key: K,
    items: Arc<[T]>,
    item_bytes: usize,
) -> Arc<[T]> {
    *bytes += SLOT_BYTES + items.len() * item_bytes;
    map.insert(key, items.clone());
    items
}

impl Index for View<'_> {
    type Entry = Entry;
    type Error = Error;

    fn filter(&self) -> &Filter {
        &self.cache.filter
    }

    fn wordings(&mut self, key: Key) -> Result<Arc<[Arc<Wording>]>> {
        if let Some(known) = self.cache.decoded.wordings.get(&key) {
            return Ok(known.clone());
        }
        let found = wordings(self.catalog()?.spellings(key)?);
        let Decoded { wordings, bytes, .. } = &mut self.cache.decoded;
        Ok(remember((wordings, bytes), key, found, WORDING_BYTES))
    }

    fn keys_like(&mut self, mask: Key) -> Result<Arc<[Key]>> {
        if let Some(known) = self.cache.decoded.keys.get(&mask) {
            return Ok(known.clone());
        }
        let found = self.catalog()?.pieces_like(mask)?.into();
        let Decoded { keys, bytes, .. } = &mut self.cache.decoded;
        Ok(remember((keys, bytes), mask, found, size_of::<Key>()))
    }

    fn similar(&mut self, terms: &[&str]) -> Result<Vec<Arc<Wording>>> {
        Ok(wordings(self.catalog()?.similar_spellings(terms)?))
    }

    fn records(&mut self, filing: Filing) -> Result<Arc<[Entry]>> {
        let entries = match self.cache.decoded.filed.get(&filing) {
            Some(known) => known.clone(),
            None => {
                let found = self.entries(filing, None)?.into();
                let Decoded { filed, bytes, .. } = &mut self.cache.decoded;
                remember((filed, bytes), filing, found, size_of::<Entry>())
            }
        };
        let Query { repo, within, .. } = self.query;
        let is_place = matches!(filing, Filing::Place { .. });
        if entries.len() < CROWD || is_place || (repo.is_none() && within.is_none()) {
            return Ok(entries);
        }
        // The repos that were asked for may not be among the first of a crowd.
        let mut own = Vec::new();
        for repo in repo.into_iter().chain(within.into_iter().flat_map(Scope::repos)) {
            if own.len() < CROWD {
                own.extend(self.entries(filing, Some(repo))?);
            }
        }
        Ok(entries.iter().cloned().chain(own).collect())
    }

    fn standing(&self, Entry(state): &Entry) -> Option<Standing> {
        let revisions = &state.repo.revisions;
        let revision = &revisions[state.candidate.revision.rank()];
        let repo = &revision.info.repo;
        let is_wanted = self.query.repo.is_none_or(|wanted| wanted == repo);
        let mut standing = Standing { is_wanted, is_current: revision.is_default };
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
