//! Weighs a record's signals for each family, and names one only if it stands out.

use std::cmp::Reverse;
use std::sync::LazyLock;

use rustc_hash::FxHashMap;
use throwsite_model::{ConditionKind, Record, Site};

use crate::phrase::{BREAK, Phrase, name_words, words};
use crate::setting::{is_bare, is_warning, reads_input};
use crate::{FAMILIES, Family, Shape, Signals};

/// The least weight that names a family.
const ENOUGH: u8 = 4;

const DECISIVE: u8 = 12;
const WORDING: u8 = 8;
const FALLBACK: u8 = 4;
/// Not enough without a guard or a class that agrees.
const HINT: u8 = 3;
const CODE: u8 = 12;
/// Below plain wording: code often throws the nearest class to hand.
const CLASS: u8 = 6;
const CAUGHT: u8 = 5;
const STATUS: u8 = 5;
const AGREEMENT: u8 = 1;

/// So few words, with no value among them, do not show in which sense they are meant.
const TERSE: usize = 3;
/// Past this many words a message is giving advice, and its plain wording is only a hint.
const STATEMENT: usize = 14;
/// After one of these, the rest of a clause tells what might be, not what went wrong.
const SUPPOSING: [&str; 6] = ["if", "unless", "whether", "maybe", "perhaps", "might"];

/// The record's family, or `None` when the signals are too weak or point two ways.
pub fn classify(record: &Record) -> Option<&'static Family> {
    if record.facts.is_invariant {
        return crate::get("internal-invariant");
    }
    let site = record.lead();
    let mut evidence = vec![Evidence::default(); FAMILIES.len()];
    let words = words(&site.templates[0]);
    INDEX.weigh_wording(&words, &mut evidence);
    INDEX.weigh_names(site, &mut evidence);

    let shape = site.guard.last().and_then(Shape::of);
    let ranks = FAMILIES.iter().zip(&evidence).filter_map(|(family, evidence)| {
        Some((evidence.rank(&family.signals, site, shape)?, family, evidence))
    });
    let mut ranks: Vec<_> = ranks.collect();
    ranks.sort_by_key(|&(rank, ..)| Reverse(rank));
    let &(best, family, own) = ranks.first()?;
    let is_tied = ranks.get(1).is_some_and(|&(second, ..)| second == best);

    // Doubt leaves no family at all: the runner-up has still less to show.
    let is_lone = best.weight == own.phrase.weight && best.weight < DECISIVE;
    let has_hole = site.templates[0].holes().next().is_some();
    let is_terse = words.iter().filter(|word| *word != BREAK).count() <= TERSE && !has_hole;
    let is_disputed = evidence.iter().any(|other| other.name >= CAUGHT);
    let needs_more =
        is_warning(site) || family.signals.broad && (is_bare(site) || is_terse || is_disputed);
    // What a reader finds invalid or absent is damaged input, unless it tells its caller a rule.
    let is_for_caller = own.name >= CLASS || words.iter().any(|word| word == "must");
    let is_input = family.signals.callers_value && !is_for_caller && reads_input(record);
    (!(is_tied || is_lone && needs_more || is_input)).then_some(family)
}

/// The best of what speaks for one family.
#[derive(Clone, Copy, Default)]
struct Evidence {
    phrase: Rank,
    name: u8,
    vetoed: bool,
}

/// Weight first; among equals the phrase in an earlier clause, then the longer one.
#[derive(Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord)]
struct Rank {
    weight: u8,
    clause: Reverse<usize>,
    length: usize,
}

impl Evidence {
    fn rank(self, signals: &Signals, site: &Site, shape: Option<Shape>) -> Option<Rank> {
        let has_status = site.http_status.is_some_and(|status| signals.statuses.contains(&status));
        let name = self.name.max(if has_status { STATUS } else { 0 });
        let strongest = self.phrase.weight.max(name);
        if strongest == 0 || self.vetoed {
            return None;
        }
        // "Invalid cone" under `cone > 14` is about the range, whatever class is thrown.
        let is_other_check =
            |shape| matches!(shape, Shape::Bound | Shape::Type) && !signals.guards.contains(&shape);
        if strongest == HINT && shape.is_some_and(is_other_check) {
            return None;
        }
        let is_hinted = |class: &str| signals.class_hints.contains(&class);
        let is_cause = |class: &str| is_hinted(class) || signals.causes.contains(&class);
        let caught = caught(site);
        let agreements = [
            self.phrase.weight > 0 && name > 0,
            shape.is_some_and(|shape| signals.guards.contains(&shape)),
            classes(site).any(is_hinted) || !caught.is_empty() && caught.into_iter().all(is_cause),
        ];
        let weight =
            strongest + agreements.map(|agrees| u8::from(agrees) * AGREEMENT).iter().sum::<u8>();
        (weight >= ENOUGH).then_some(Rank { weight, ..self.phrase })
    }
}

/// The class and its ancestors, nearest first.
fn classes(site: &Site) -> impl Iterator<Item = &str> {
    site.error_class.iter().chain(&site.class_ancestors).map(String::as_str)
}

/// The classes of the `catch` that the site stands directly in.
fn caught(site: &Site) -> Vec<&str> {
    let catch = site.guard.last().filter(|condition| condition.kind == ConditionKind::Catch);
    let names =
        catch.into_iter().flat_map(|catch| catch.text.split(|c: char| !c.is_alphanumeric()));
    names.filter(|name| name.starts_with(char::is_uppercase)).collect()
}

static INDEX: LazyLock<Index> = LazyLock::new(Index::new);

/// A family, one of its phrases, and the weight of that. A phrase without weight is a veto.
type Weighted = (usize, Phrase, Option<u8>);

/// The signals of all families, each with its family's place in `FAMILIES`.
#[derive(Default)]
struct Index {
    /// By the key of the first word.
    phrases: FxHashMap<&'static [u8], Vec<Weighted>>,
    classes: FxHashMap<&'static str, usize>,
    codes: FxHashMap<&'static str, usize>,
}

/// The start of a word, short enough to be shared with any `sta*` that matches it.
fn key(word: &str) -> &[u8] {
    &word.as_bytes()[..word.len().min(3)]
}

impl Index {
    fn new() -> Index {
        let mut index = Index::default();
        for (family, Family { signals, .. }) in FAMILIES.iter().enumerate() {
            let kinds = [
                (signals.decisive, Some(DECISIVE)),
                (signals.wording, Some(WORDING)),
                (signals.fallback, Some(FALLBACK)),
                (signals.hints, Some(HINT)),
                (signals.unless, None),
            ];
            for (phrases, weight) in kinds {
                for phrase in phrases.iter().copied().map(Phrase::new) {
                    for opening in phrase.openings() {
                        let entry = (family, phrase.clone(), weight);
                        index.phrases.entry(key(opening)).or_default().push(entry);
                    }
                }
            }
            index.classes.extend(signals.classes.iter().map(|&class| (class, family)));
            index.codes.extend(signals.codes.iter().map(|&code| (code, family)));
        }
        index
    }

    /// Each phrase in the words: its family, and its rank unless it is a veto.
    fn find<'a>(&'a self, words: &'a [String]) -> impl Iterator<Item = (usize, Option<Rank>)> {
        words.iter().enumerate().flat_map(move |(at, word)| {
            let candidates = self.phrases.get(key(word)).into_iter().flatten();
            let found = candidates.filter(move |(_, phrase, _)| phrase.matches_at(words, at));
            found.map(move |(family, phrase, weight)| {
                let clause = Reverse(words[..at].iter().filter(|word| *word == BREAK).count());
                let mut before = words[..at].iter().rev().take_while(|word| *word != BREAK);
                let is_supposed = before.any(|word| SUPPOSING.contains(&word.as_str()));
                let is_aside = |weight| is_supposed || at > STATEMENT && weight < DECISIVE;
                let weight = weight.map(|weight| if is_aside(weight) { HINT } else { weight });
                (*family, weight.map(|weight| Rank { weight, clause, length: phrase.length() }))
            })
        })
    }

    fn weigh_wording(&self, words: &[String], evidence: &mut [Evidence]) {
        for (family, rank) in self.find(words) {
            match rank {
                Some(rank) => evidence[family].phrase = evidence[family].phrase.max(rank),
                None => evidence[family].vetoed = true,
            }
        }
    }

    /// The family that a library's own class spells out, as `ShelfNotFoundError` does.
    /// Libraries throw such a class for much else, so only a decisive name is more than a hint.
    fn read_class(&self, class: &str) -> Option<(usize, u8)> {
        let words = name_words(class);
        let ranks = self.find(&words).filter_map(|(family, rank)| Some((rank?, family)));
        let (rank, family) = ranks.max().filter(|(rank, _)| rank.weight >= WORDING)?;
        Some((family, if rank.weight == DECISIVE { CLASS } else { HINT }))
    }

    fn of_thrown(&self, site: &Site) -> Option<(usize, u8)> {
        let standard = site.standard_ancestor.as_deref();
        let own = standard.and_then(|standard| classes(site).position(|class| class == standard));
        classes(site).enumerate().find_map(|(at, class)| {
            let is_own = at < own.unwrap_or(0);
            let listed = self.classes.get(class).map(|&family| (family, CLASS));
            listed.or_else(|| is_own.then(|| self.read_class(class))?)
        })
    }

    fn weigh_names(&self, site: &Site, evidence: &mut [Evidence]) {
        let of_class = |class: &str| self.classes.get(class).copied();
        // A catch of several classes speaks for a family only if all of them do.
        let caught: Vec<_> = caught(site).into_iter().map(of_class).collect();
        let of_caught = caught.first().filter(|first| caught.iter().all(|other| other == *first));
        let of_code = site.codes.iter().find_map(|code| self.codes.get(code.as_str()).copied());
        let of_thrown = self.of_thrown(site);
        let outranked = of_thrown.map_or(&[][..], |(family, _)| FAMILIES[family].signals.outranks);
        for (family, evidence) in FAMILIES.iter().zip(&mut *evidence) {
            evidence.vetoed |= outranked.contains(&family.slug);
        }
        let of_caught = of_caught.copied().flatten().zip(Some(CAUGHT));
        for (family, weight) in
            [of_code.zip(Some(CODE)), of_thrown, of_caught].into_iter().flatten()
        {
            evidence[family].name = evidence[family].name.max(weight);
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_family_outranks_only_families() {
        for slug in FAMILIES.iter().flat_map(|family| family.signals.outranks) {
            assert!(crate::get(slug).is_some(), "{slug}");
        }
    }

    #[test]
    fn no_class_or_code_is_claimed_by_two_families() {
        let count = |list: fn(&Family) -> usize| FAMILIES.iter().map(list).sum::<usize>();
        assert_eq!(INDEX.classes.len(), count(|family| family.signals.classes.len()));
        assert_eq!(INDEX.codes.len(), count(|family| family.signals.codes.len()));
    }
}
