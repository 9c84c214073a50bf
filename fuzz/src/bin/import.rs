//! A file of records, as `show --json` prints them, or a revision's file of a dataset, unpacked.
#![no_main]

use std::path::Path;

use serde_json::{Value, json};
use sha2::{Digest, Sha256};
use throwsite_catalog::Catalog;

/// Writes a file, and gives its entry in a dataset's lists.
fn list(folder: &Path, name: &str, bytes: &[u8]) -> Value {
    std::fs::write(folder.join(name), bytes).unwrap();
    let sha256: String = Sha256::digest(bytes).iter().map(|byte| format!("{byte:02x}")).collect();
    json!({"path": format!("/data/{name}"), "bytes": bytes.len(), "sha256": sha256})
}

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    let folder = tempfile::tempdir().unwrap();
    let (folder, catalog) = (folder.path(), Catalog::in_memory().unwrap());
    let import = |name| throwsite_dataset::import(&catalog, folder.join(name).to_str().unwrap());

    let input = list(folder, "input.json", bytes);
    let revisions = list(folder, "revisions.json", format!("[{input}]").as_bytes());
    let files = json!({"index": revisions, "repos": revisions, "revisions": revisions});
    let manifest = json!({"schemaVersion": 2, "datasetVersion": "", "files": files});
    list(folder, "manifest.json", manifest.to_string().as_bytes());

    match import("input.json").or_else(|_| import("manifest.json")) {
        Ok(_) => throwsite_fuzz::read_back(&catalog),
        Err(_) => assert!(catalog.repos().unwrap().is_empty()),
    }
});
