//! What the fuzz targets share. `docs/testing.md` says how to run them.

use throwsite_catalog::{Catalog, NewFile, NewRevision, RevisionInfo};
use throwsite_lookup::{Entry, Query, lookup};
use throwsite_model::{Record, Template};
use throwsite_sites::{File, Options};

/// A file's records. Each template must read back as it was written.
pub fn records(file: File<'_>) -> Vec<Record> {
    let options = Options { all_logs: true, ..Options::default() };
    let records = throwsite_sites::records("local/kiln", &[file], &[], &options).by_file.concat();
    for site in records.iter().flat_map(|record| &record.sites) {
        assert!(site.start_line <= site.end_line);
        for template in &site.templates {
            let written = template.to_string();
            assert_eq!(Template::parse(&written).to_string(), written);
        }
    }
    records
}

pub fn scan(path: &str, text: &str) -> Vec<Record> {
    let unit = throwsite_sites::parse(path, text);
    unit.map(|unit| records(File { path, text, unit: &unit })).unwrap_or_default()
}

pub fn catalog_of(path: &str, text: &str) -> Catalog {
    let info = RevisionInfo { repo: "local/kiln".into(), name: "1.0".into(), ..<_>::default() };
    let files = vec![NewFile::new(scan(path, text), Some(text), false)];
    let mut catalog = Catalog::in_memory().unwrap();
    catalog.write(NewRevision { info, files }).unwrap();
    catalog
}

/// Whatever a catalog has taken in, it must be able to show and to search for.
pub fn read_back(catalog: &Catalog) {
    for revision in catalog.repos().unwrap() {
        for stored in catalog.records(&revision).unwrap() {
            let entry = Entry::read(catalog, stored.key, None).unwrap().unwrap();
            throwsite_page::markdown(&entry);
            lookup(catalog, &Query::new(stored.record.message())).unwrap();
        }
    }
}
