//! Reads a dataset or single records into a catalog.
//!
//! All files are fetched and verified first. Then one transaction stores them, so that a failure
//! changes nothing and a slow host holds up no other writer.

mod fetch;
mod foreign;
mod own;
mod repair;
mod source;
mod store;

use serde::Serialize;
use throwsite_catalog::Catalog;

use crate::Result;
use source::{Content, Source};
use store::Store;

#[derive(Debug, Default, Serialize)]
pub struct Imported {
    /// The revisions that were stored.
    pub revisions: usize,
    /// The records with text that were stored, or that were given prose.
    pub errors: usize,
    /// Each record that was left out, and why.
    pub rejected: Vec<String>,
    /// What was done otherwise than one might expect.
    pub notes: Vec<String>,
}

/// Imports a file, a folder or a URL.
pub fn import(catalog: &Catalog, source: &str) -> Result<Imported> {
    store(catalog, vec![Source::open(source)?])
}

/// Imports again each source that has changed, all of them or none. `None` means that none has.
pub fn refresh(catalog: &Catalog) -> Result<Option<Imported>> {
    let mut changed = Vec::new();
    for (source, digest) in catalog.imports()? {
        changed.extend(Some(Source::open(&source)?).filter(|source| source.digest != digest));
    }
    (!changed.is_empty()).then(|| store(catalog, changed)).transpose()
}

fn store(catalog: &Catalog, sources: Vec<Source>) -> Result<Imported> {
    let mut report = Imported::default();
    let contents = sources.iter().map(|source| source.fetch(&mut report.notes));
    let contents = contents.collect::<Result<Vec<_>>>()?;
    let mut store = Store { catalog, import: catalog.begin_import()?, report };
    for (source, content) in sources.iter().zip(contents) {
        match content {
            Content::Own(revisions) => revisions.iter().try_for_each(|file| store.own(file))?,
            Content::Foreign(repos) => repos.into_iter().try_for_each(|r| store.foreign_repo(r))?,
            Content::Records(records) => store.single_records(records)?,
        }
        store.import.remember(&source.name, &source.digest)?;
    }
    let Store { import, report, .. } = store;
    if report.errors + report.revisions > 0 || report.rejected.is_empty() {
        import.commit(sources[0].version())?;
    }
    Ok(report)
}
