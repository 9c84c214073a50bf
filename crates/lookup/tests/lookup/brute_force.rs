//! The stored index must answer as if every template had been tried.

use std::collections::BTreeSet;
use std::convert::Infallible;
use std::sync::Arc;

use proptest::collection::vec;
use proptest::prelude::*;
use proptest::sample::{self, select};
use proptest::test_runner::RngSeed;
use throwsite_catalog::Catalog;
use throwsite_lookup::{Effort, Query, Searcher};
use throwsite_matching::{
    Candidate, Filing, Filter, Index, Key, RevisionName, Standing, Tag, Wording, resolve,
};
use throwsite_paste::PastedError;

use crate::fixture::{Placed, records, site, store};

/// Has every key, and every wording under each, whatever its tag.
struct Everything {
    filter: Filter,
    wordings: Arc<[Arc<Wording>]>,
    candidates: Vec<Arc<Candidate>>,
}

impl Everything {
    fn of(repo: &str, sites: &[Placed]) -> Everything {
        let records = records(repo, sites).concat();
        let spellings: BTreeSet<_> = records.iter().flat_map(Filing::spellings).collect();
        let revision = Arc::new(RevisionName::new(repo.into(), "1".into(), 0));
        let candidate = |record| Arc::new(Candidate::new(record, revision.clone()));
        let mut candidates: Vec<_> = records.into_iter().map(candidate).collect();
        candidates.sort_by(|a, b| a.order(b));
        Everything {
            filter: Filter::open(),
            wordings: spellings.into_iter().map(Wording::new).map(Arc::new).collect(),
            candidates,
        }
    }
}

impl Index for Everything {
    type Entry = Arc<Candidate>;
    type Error = Infallible;

    fn filter(&mut self, _: usize) -> Result<&Filter, Infallible> {
        Ok(&self.filter)
    }

    fn wordings(
        &mut self,
        _: Key,
        _: impl Fn(Tag) -> bool,
        wordings: &mut Vec<Arc<Wording>>,
    ) -> Result<(), Infallible> {
        wordings.extend_from_slice(&self.wordings);
        Ok(())
    }

    fn keys_like(&mut self, _: Key) -> Result<Arc<[Key]>, Infallible> {
        unreachable!("only triage asks this")
    }

    fn similar(&mut self, _: &[&str]) -> Result<Vec<Arc<Wording>>, Infallible> {
        Ok(self.wordings.to_vec())
    }

    fn records(&mut self, filing: Filing) -> Result<Arc<[Arc<Candidate>]>, Infallible> {
        let is_it = |spelling: String| Filing::Wording(Wording::id_of(&spelling)) == filing;
        let has_it = |candidate: &&Arc<Candidate>| Filing::spellings(&candidate.record).any(is_it);
        Ok(self.candidates.iter().filter(has_it).cloned().collect())
    }

    fn records_tagged(
        &mut self,
        filing: Filing,
        _: impl Fn(Tag) -> bool,
    ) -> Result<Vec<Arc<Candidate>>, Infallible> {
        Ok(self.records(filing)?.to_vec())
    }

    fn count(&mut self, filing: Filing) -> Result<usize, Infallible> {
        Ok(self.records(filing)?.len())
    }

    fn standing(&self, _: &Arc<Candidate>) -> Option<Standing> {
        Some(Standing { is_wanted: true, is_current: true, has_others: false })
    }
}

/// Few words, so that templates share pieces, contain each other and tie.
const WORDS: [&str; 12] = [
    "warp",
    "weft ",
    " Shuttle ",
    "is ",
    "not ",
    "threaded",
    ": ",
    "'",
    "卷轴断了",
    "’s ",
    "{a}",
    "{b}",
];

fn template() -> impl Strategy<Value = String> {
    let around = || vec(select(&WORDS[..]), 0..4).prop_map(|words| words.concat());
    (around(), select(&WORDS[..3]), around()).prop_map(|(a, word, b)| [&a, word, &b].concat())
}

fn sites(templates: &[String]) -> Vec<Placed> {
    let place = |at: usize| format!("f{}.go:{}", at % 3, at + 1);
    templates.iter().enumerate().map(|(at, template)| site(&place(at), template)).collect()
}

proptest! {
    #![proptest_config(ProptestConfig {
        cases: 60,
        rng_seed: RngSeed::Fixed(7),
        failure_persistence: None,
        ..ProptestConfig::default()
    })]

    #[test]
    fn the_index_finds_what_brute_force_finds(
        earlier in vec(template(), 0..20),
        removed in vec(template(), 0..20),
        templates in vec(template(), 1..40),
        pastes in vec((any::<sample::Index>(), "[a-z0-9 ]{0,6}", "(|see: |x|\n)"), 10),
    ) {
        // Keys depend on what was stored before, so the catalog is given a past.
        let mut catalog = Catalog::in_memory().unwrap();
        store(&mut catalog, "a/gone", "1", &sites(&[removed, templates.clone()].concat()));
        store(&mut catalog, "a/kept", "1", &sites(&earlier));
        store(&mut catalog, "a/kept", "1", &sites(&templates));
        catalog.remove("a/gone").unwrap();
        let mut everything = Everything::of("a/kept", &sites(&templates));
        let mut searcher = Searcher::new(&catalog);

        for (which, value, around) in pastes {
            let printed = which.get(&templates).replace("{a}", &value).replace("{b}", "7");
            let message = format!("{around}{printed}{around}");
            let error = PastedError { line: message.clone(), message, ..Default::default() };
            let query = Query { limit: 100, ..Query::new("") };
            let Ok(links) = resolve(&mut everything, &error, None, Effort::Exact, query.limit);
            let ids = links.iter().flat_map(|link| &link.findings).map(|f| &f.entry.record.id);
            let matches = searcher.matches(std::slice::from_ref(&error), &query, Effort::Exact).unwrap();
            let found: BTreeSet<_> = matches.iter().map(|found| &found.id).collect();
            prop_assert_eq!(&found, &ids.collect(), "{:?}", error.message);
            let is_plain = around.is_empty() && !which.get(&templates).contains('{');
            prop_assert!(!is_plain || !found.is_empty(), "{:?}", error.message);
        }
    }
}

proptest! {
    #![proptest_config(ProptestConfig {
        cases: 150,
        rng_seed: RngSeed::Fixed(7),
        failure_persistence: None,
        ..ProptestConfig::default()
    })]

    #[test]
    fn every_value_is_a_piece_of_the_text_however_it_is_jumbled(
        templates in vec(template(), 1..30),
        pastes in vec((jumble(), jumble()), 20),
    ) {
        let catalog = crate::fixture::catalog(&sites(&templates));
        let mut searcher = Searcher::new(&catalog);
        for (header, message) in pastes {
            let error = PastedError { line: header + &message, message, ..Default::default() };
            let errors = std::slice::from_ref(&error);
            for found in searcher.matches(errors, &Query::new(""), Effort::Thorough).unwrap() {
                for value in found.values.iter().chain(found.repeats.iter().flatten()) {
                    prop_assert!(error.line.contains(&value.value), "{value:?} in {error:?}");
                }
            }
        }
    }
}

fn jumble() -> impl Strategy<Value = String> {
    let marks = ["…", "...", "\n", "\n\n", "\"", "“", "（", "\u{200b}", "é", "war", "Shut"];
    vec(select([&WORDS[..], &marks].concat()), 0..14).prop_map(|words| words.concat())
}
