//! What has been read of a catalog's index, kept for the next lookup.

use std::hash::Hash;
use std::sync::{Arc, OnceLock};

use rustc_hash::FxHashMap;
use throwsite_catalog::{
    Catalog, Error, Outline, RecordKey, Result, Revision, RevisionKey, WordingKey,
};
use throwsite_matching::{Candidate, Filing, Filter, Key, RevisionName, Tag, Wording};

use crate::lineage::Lineage;
use crate::view::Reader;

/// The cache starts over when it holds about this many bytes.
const BUDGET: usize = 24 << 20;
const SLOT_BYTES: usize = 80;
const WORDING_BYTES: usize = 900;
const SITE_BYTES: usize = 700;
const REVISION_BYTES: usize = 900;

/// A record as one revision has it.
pub(crate) struct State {
    pub(crate) candidate: Candidate,
    pub(crate) repo: Arc<Repo>,
    key: RecordKey,
    details: OnceLock<Details>,
}

/// What is read only for a record that is shown.
#[derive(Clone)]
pub(crate) struct Details {
    pub(crate) slug: Option<String>,
    /// The revisions that have the error, as a list and in few words.
    pub(crate) revisions: Vec<String>,
    pub(crate) revision_summary: Option<String>,
}

impl State {
    pub(crate) fn details(&self, catalog: &Catalog) -> Result<&Details> {
        if let Some(known) = self.details.get() {
            return Ok(known);
        }
        let lineage =
            Lineage::read(catalog, (self.key, &self.candidate.record), &self.repo.revisions)?;
        let (revisions, revision_summary) = (lineage.names(), lineage.summary());
        let details = Details { slug: catalog.slug(self.key)?, revisions, revision_summary };
        Ok(self.details.get_or_init(|| details))
    }
}

/// A repo's revisions by rank, which all its states share.
pub(crate) struct Repo {
    pub(crate) revisions: Vec<Revision>,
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
    /// How many more probes go straight to the catalog before the filter repays its reading.
    /// Nothing once it is read.
    unfiltered: Option<usize>,
    decoded: Decoded,
}

#[derive(Default)]
struct Decoded {
    keyed: Lists<Key, (WordingKey, Tag)>,
    keys_like: Lists<Key, Key>,
    filed: Lists<Filing, (RecordKey, Tag)>,
    records: Lists<Filing, Entry>,
    wordings: FxHashMap<WordingKey, Arc<Wording>>,
    states: FxHashMap<RecordKey, Vec<Entry>>,
    /// Each revision's repo, and its rank there.
    revisions: FxHashMap<RevisionKey, (Arc<Repo>, usize)>,
    bytes: usize,
}

type Lists<K, T> = FxHashMap<K, Arc<[T]>>;

fn remembered<K: Hash + Eq, T>(
    (lists, bytes): (&mut Lists<K, T>, &mut usize),
    key: K,
    read: impl FnOnce() -> Result<Vec<T>>,
) -> Result<Arc<[T]>> {
    if let Some(known) = lists.get(&key) {
        return Ok(known.clone());
    }
    let list: Arc<[T]> = read()?.into();
    *bytes += SLOT_BYTES + size_of_val(&*list);
    lists.insert(key, list.clone());
    Ok(list)
}

impl Cache {
    pub(crate) fn new(catalog: &Catalog) -> Result<Cache> {
        let _snapshot = catalog.snapshot()?;
        let (version, unfiltered) = (catalog.dataset_version()?, Some(catalog.filter_cost()?));
        Ok(Cache { version, filter: Filter::open(), unfiltered, decoded: Decoded::default() })
    }

    pub(crate) fn keep_to_budget(&mut self) {
        if self.decoded.bytes > BUDGET {
            self.decoded = Decoded::default();
        }
    }

    pub(crate) fn filter(&mut self, reader: &mut Reader, probes: usize) -> Result<&Filter> {
        if let Some(left) = self.unfiltered {
            if left < probes {
                self.filter = reader.catalog()?.filter()?;
            }
            self.unfiltered = left.checked_sub(probes);
        }
        Ok(&self.filter)
    }

    pub(crate) fn keyed(
        &mut self,
        reader: &mut Reader,
        key: Key,
    ) -> Result<Arc<[(WordingKey, Tag)]>> {
        let Decoded { keyed, bytes, .. } = &mut self.decoded;
        remembered((keyed, bytes), key, || reader.catalog()?.wordings(key))
    }

    pub(crate) fn keys_like(&mut self, reader: &mut Reader, mask: Key) -> Result<Arc<[Key]>> {
        let Decoded { keys_like, bytes, .. } = &mut self.decoded;
        remembered((keys_like, bytes), mask, || reader.catalog()?.pieces_like(mask))
    }

    pub(crate) fn filed(
        &mut self,
        reader: &mut Reader,
        filing: Filing,
    ) -> Result<Arc<[(RecordKey, Tag)]>> {
        let Decoded { filed, bytes, .. } = &mut self.decoded;
        remembered((filed, bytes), filing, || reader.catalog()?.filed(filing, None))
    }

    pub(crate) fn wording(
        &mut self,
        reader: &mut Reader,
        key: WordingKey,
    ) -> Result<Option<Arc<Wording>>> {
        let Decoded { wordings, bytes, .. } = &mut self.decoded;
        if let Some(known) = wordings.get(&key) {
            return Ok(Some(known.clone()));
        }
        let Some(spelling) = reader.catalog()?.spelling(key)? else { return Ok(None) };
        *bytes += WORDING_BYTES;
        Ok(Some(wordings.entry(key).or_insert(Arc::new(Wording::new(spelling))).clone()))
    }

    /// All entries under a filing, in order.
    pub(crate) fn records(&mut self, reader: &mut Reader, filing: Filing) -> Result<Arc<[Entry]>> {
        if let Some(known) = self.decoded.records.get(&filing) {
            return Ok(known.clone());
        }
        let filed = self.filed(reader, filing)?;
        let entries = self.entries(reader, &filed, |_| true);
        remembered((&mut self.decoded.records, &mut self.decoded.bytes), filing, || entries)
    }

    /// The entries of those records that have a wanted tag, in order.
    pub(crate) fn entries(
        &mut self,
        reader: &mut Reader,
        filed: &[(RecordKey, Tag)],
        is_wanted: impl Fn(Tag) -> bool,
    ) -> Result<Vec<Entry>> {
        let mut entries = Vec::new();
        for &(key, _) in filed.iter().filter(|(_, tag)| is_wanted(*tag)) {
            entries.extend_from_slice(self.decoded.states(reader, key)?);
        }
        entries.sort_by(|a, b| a.as_ref().order(b.as_ref()));
        Ok(entries)
    }
}

impl Decoded {
    fn states(&mut self, reader: &mut Reader, key: RecordKey) -> Result<&[Entry]> {
        if !self.states.contains_key(&key) {
            let (catalog, mut states) = (reader.catalog()?, Vec::new());
            for Outline { record, revision } in catalog.outlines(key)? {
                let (repo, rank) = self.revision(catalog, revision)?;
                self.bytes += SITE_BYTES * (record.sites.len() + 1);
                let candidate = Candidate::new(record, repo.names[rank].clone());
                let state = State { candidate, repo, key, details: OnceLock::new() };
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
