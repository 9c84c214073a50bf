use std::fs;

use crate::sandbox::Sandbox;

#[test]
fn completions_and_man_pages_know_the_commands() {
    let sandbox = Sandbox::new();
    assert!(sandbox.ok("completions bash").contains("--all-logs"));
    sandbox.ok("manual man");
    let page = fs::read_to_string(sandbox.path("man/throwsite-lookup.1")).unwrap();
    assert!(page.contains(r"\-\-batch"), "{page}");
    assert!(!sandbox.path("catalog.db").exists());
}
