//! The catalog's index as matching sees it, with what was decoded kept for the next lookup.

use std::hash::Hash;
use std::sync::Arc;

use rustc_hash::FxHashMap;
use throwsite_catalog::{Catalog, Error, RecordKey, Result, Revision, Snapshot, StoredRecord};
use throwsite_matching::{CROWD, Candidate, Filing, Filter, Index, Key, Standing, Wording};

use crate::{Query, Scope};

/// The cache starts over when it holds about this many bytes.
const BUDGET: usize = 24 << 20;
const SLOT_BYTES: usize = 80;
const WORDING_BYTES: usize = 900;
const SITE_BYTES: usize = 1200;

/// A record as one revision has it.
pub(crate) struct State {
    pub(crate) candidate: Candidate,
    pub(crate) page: Option<String>,
    /// The names of all revisions that have the record.
    pub(crate) revisions: Vec<String>,
    revision: Revision,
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
    filed: FxHashMap<Filing, Arc<[Entry]>>,
    states: FxHashMap<RecordKey, Vec<Entry>>,
    bytes: usize,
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
    /// Whether each repo met so far has the revision that was asked for.
    has_rev: FxHashMap<String, bool>,
    /// Taken at the first read, which most lines of a log never need.
    snapshot: Option<Snapshot<'a>>,
}

impl<'a> View<'a> {
    pub(crate) fn new(catalog: &'a Catalog, cache: &'a mut Cache, query: Query<'a>) -> View<'a> {
        if cache.decoded.bytes > BUDGET {
            cache.decoded = Decoded::default();
        }
        View { catalog, cache, query, has_rev: FxHashMap::default(), snapshot: None }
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
            if !self.cache.decoded.states.contains_key(&key) {
                let states = decode(self.catalog.states(key)?);
                let sites = states.iter().map(|state| state.as_ref().record.sites.len() + 1);
                self.cache.decoded.bytes += SITE_BYTES * sites.sum::<usize>();
                self.cache.decoded.states.insert(key, states);
            }
            entries.extend_from_slice(&self.cache.decoded.states[&key]);
        }
        entries.sort_by(|a, b| a.as_ref().order(b.as_ref()));
        Ok(entries)
    }
}

fn decode(states: Vec<StoredRecord>) -> Vec<Entry> {
    let revisions: Vec<_> = states.iter().map(|state| state.revision.info.name.clone()).collect();
    let entry = |stored: StoredRecord| {
        let (page, revision) = (stored.page(), stored.revision);
        let candidate =
            Candidate::new(stored.record, revision.info.repo.clone(), revision.info.name.clone());
        Entry(Arc::new(State { candidate, page, revisions: revisions.clone(), revision }))
    };
    states.into_iter().map(entry).collect()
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

    fn standing(&mut self, Entry(state): &Entry) -> Result<Option<Standing>> {
        let repo = &state.candidate.repo;
        let mut is_wanted = self.query.repo.is_none_or(|wanted| wanted == repo);
        let mut is_current = state.revision.is_default;
        match self.query.within.map(|scope| scope.revisions_of(repo)) {
            Some(Some(names)) if names.contains(&state.revision.info.name) => is_current = true,
            Some(Some(_)) => return Ok(None),
            Some(None) => is_wanted = false,
            None => {}
        }
        let Some(rev) = self.query.rev else { return Ok(Some(Standing { is_wanted, is_current })) };
        if state.revision.is_called(rev) {
            return Ok(Some(Standing { is_wanted, is_current: true }));
        }
        if !self.has_rev.contains_key(repo) {
            let has_rev = self.catalog()?.revision(repo, Some(rev))?.is_some();
            self.has_rev.insert(repo.clone(), has_rev);
        }
        Ok((!self.has_rev[repo]).then_some(Standing { is_wanted: false, is_current }))
    }
}
