use throwsite_catalog::Catalog;
use throwsite_lookup::{Doubt, Match, Query, Scope, lookup};

use crate::fixture::{site, store};

const SNAPPED: &str = "the warp thread snapped under tension 9";

fn snapped(line: u32) -> [crate::fixture::Placed; 1] {
    let place = format!("mill/Loom.java:{line} weave Snag");
    [site(&place, "the warp thread snapped under tension {load}")]
}

fn within(catalog: &Catalog, pairs: &[(&str, &str)], text: &str) -> Vec<Match> {
    let scope: Scope = pairs.iter().copied().collect();
    lookup(catalog, &Query { within: Some(&scope), ..Query::new(text) }).unwrap().matches
}

#[test]
fn a_scope_answers_from_its_own_revisions() {
    let mut catalog = Catalog::in_memory().unwrap();
    for (name, line) in [("1.0", 10), ("2.0", 20), ("3.0", 30)] {
        store(&mut catalog, "mill/loom", name, &snapped(line));
    }
    let place = |pairs: &[_], text: &str| {
        let found = within(&catalog, pairs, text);
        found.iter().map(|m| (m.revision.clone(), m.line_number, m.confident)).collect::<Vec<_>>()
    };
    assert_eq!(place(&[("mill/loom", "1.0")], SNAPPED), [("1.0".into(), 10, true)]);
    assert_eq!(place(&[], SNAPPED), []);

    let both = [("mill/loom", "1.0"), ("mill/loom", "2.0")];
    for (name, line) in [("1.0", 10), ("2.0", 20)] {
        let trace = format!("mill.Snag: {SNAPPED}\n\tat mill.Loom.weave(Loom.java:{line})");
        assert_eq!(place(&both, &trace), [(name.into(), line, true)]);
    }
}

#[test]
fn a_scope_finds_its_repos_in_a_crowd_and_leaves_them_tied() {
    let mut catalog = Catalog::in_memory().unwrap();
    for number in 0..420 {
        store(&mut catalog, &format!("mill/r{number}"), "1.0", &snapped(10));
    }
    let found = within(&catalog, &[("mill/r419", "1.0"), ("mill/absent", "1.0")], SNAPPED);
    let found: Vec<_> = found.iter().map(|found| (&found.repo[..], found.doubt)).collect();
    assert_eq!(found, [("mill/r419", Some(Doubt::Tie))]);
}
