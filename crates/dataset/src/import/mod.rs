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
    store(catalog, &Source::open(source)?)
}

/// Imports again each source that has changed. One that fails does not hold up the others.
pub fn refresh(catalog: &Catalog) -> Result<Vec<Result<Imported>>> {
    let again = |(source, digest): (String, String)| match Source::open(&source) {
        Ok(source) if source.digest == digest => None,
        opened => Some(opened.and_then(|source| store(catalog, &source))),
    };
    Ok(catalog.imports()?.into_iter().filter_map(again).collect())
}

fn store(catalog: &Catalog, source: &Source) -> Result<Imported> {
    let mut report = Imported::default();
    let content = source.fetch(&mut report.notes)?;
    let mut store = Store { catalog, import: catalog.begin_import()?, report };
    match content {
        Content::Own(revisions) => revisions.iter().try_for_each(|file| store.own(file))?,
        Content::Foreign(repos) => {
            repos.into_iter().try_for_each(|repo| store.foreign_repo(repo))?
        }
        Content::Records(records) => store.single_records(records)?,
    }
    let Store { import, report, .. } = store;
    if report.errors + report.revisions > 0 || report.rejected.is_empty() {
        if source.can_refresh {
            import.remember(&source.name, &source.digest)?;
        }
        import.commit(source.version())?;
    }
    Ok(report)
}
