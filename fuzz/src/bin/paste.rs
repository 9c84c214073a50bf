//! A paste, looked up in a small catalog.
#![no_main]

use throwsite_catalog::Catalog;
use throwsite_lookup::{Query, lookup};

const KILN: &str = r#"class Kiln {
    void fire() { throw new IllegalStateException("Cannot fire " + pot + " at " + heat + " °C"); }
    void load() { throw new IOException(shelf + ": " + reason + " is full"); }
    void cool() { LOG.warn("窑已经满了 {}{} [{}]", a, b, c); throw cause; }
}"#;

thread_local!(static CATALOG: Catalog = throwsite_fuzz::catalog_of("Kiln.java", KILN));

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    let text = String::from_utf8_lossy(bytes);
    CATALOG.with(|catalog| lookup(catalog, &Query::new(&text)).unwrap());
});
