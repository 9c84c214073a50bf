//! A file of records, as `show --json` prints them.
#![no_main]

use throwsite_catalog::Catalog;

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    let folder = tempfile::tempdir().unwrap();
    let file = folder.path().join("records.json");
    std::fs::write(&file, bytes).unwrap();
    let catalog = Catalog::in_memory().unwrap();
    if throwsite_dataset::import(&catalog, file.to_str().unwrap()).is_ok() {
        throwsite_fuzz::read_back(&catalog);
    }
});
