//! Finds the site of one revision that a site of another became.

use std::hash::Hash;

use rustc_hash::{FxHashMap, FxHashSet};
use throwsite_model::{Action, Condition, ConditionKind, Record, Site, Template};

use crate::similarity::Words;

/// A message with fewer letters may be said again by chance somewhere else.
const DISTINCTIVE_LETTERS: usize = 20;
/// The sites of one file or function are not compared by their words beyond this many pairs.
const MOST_COMPARISONS: usize = 250_000;

/// A site with its record.
#[derive(Clone, Copy)]
pub(crate) struct Placed<'a> {
    pub(crate) record: &'a Record,
    pub(crate) site: &'a Site,
}

impl<'a> Placed<'a> {
    fn lead(record: &'a Record) -> Placed<'a> {
        Placed { record, site: record.lead() }
    }

    pub(crate) fn path(self) -> &'a str {
        &self.record.file_path
    }

    /// It stays when a folder is renamed, or the file is ported to a sister language.
    fn file_stem(self) -> &'a str {
        let name = self.path().rsplit('/').next().unwrap_or_default();
        name.split('.').next().unwrap_or_default()
    }

    pub(crate) fn function(self) -> (Option<&'a str>, Option<&'a str>) {
        (self.site.owner.as_deref(), self.site.function.as_deref())
    }

    fn text(self) -> String {
        if self.site.has_text() {
            printed(&self.site.templates[0])
        } else {
            self.site.message.clone()
        }
    }

    /// Whether its text is too long to be said again by chance.
    fn is_telling(self) -> bool {
        let is_letter = |byte: &u8| byte.is_ascii_alphabetic() || *byte > 127;
        self.site.has_text() && self.text().bytes().filter(is_letter).count() >= DISTINCTIVE_LETTERS
    }

    fn is_logged(self) -> bool {
        self.site.action == Action::Logs
    }

    /// The innermost condition, if it tells this site from others. Any site may be in a `catch`.
    fn test(self) -> Option<&'a str> {
        let is_test = |condition: &&Condition| {
            !matches!(condition.kind, ConditionKind::Catch | ConditionKind::Loop)
        };
        self.site.guard.last().filter(is_test).map(|condition| condition.text.as_str())
    }
}

/// What a template prints, whatever fills its holes. Space at an end cannot be seen.
pub(crate) fn printed(template: &Template) -> String {
    let mut wording = template.wording().trim().to_owned();
    while wording.contains("{}{}") {
        wording = wording.replace("{}{}", "{}");
    }
    wording
}

/// Whether records of two revisions print the same from the same place, though their ids differ
/// because a variable was renamed or the file was moved.
pub fn is_same_error(a: &Record, b: &Record) -> bool {
    let (a, b) = (Placed::lead(a), Placed::lead(b));
    let is_moved = || {
        let has_same_owner = a.site.owner.is_some() && a.site.owner == b.site.owner;
        a.site.function == b.site.function && (has_same_owner || a.file_stem() == b.file_stem())
    };
    (a.path() == b.path() || is_moved()) && a.site.has_text() && a.text() == b.text()
}

/// Whether records of two revisions print the same, with a sign by which `diff` would call that a
/// move. They are one error if neither has a closer match in the other's revision.
pub fn may_have_moved(a: &Record, b: &Record) -> bool {
    let (a, b) = (Placed::lead(a), Placed::lead(b));
    let has_same_function = a.site.function.is_some() && a.site.function == b.site.function;
    (a.site.has_text() && a.text() == b.text())
        && (has_same_function || a.file_stem() == b.file_stem() || a.is_telling())
}

/// For each record that is gone, the new record that took its place.
pub fn successors<'a>(gone: &[&Record], new: &[&'a Record]) -> Vec<Option<&'a Record>> {
    if gone.is_empty() {
        return Vec::new();
    }
    let old: Vec<_> = gone.iter().map(|record| Placed::lead(record)).collect();
    let leads: Vec<_> = new.iter().map(|record| Placed::lead(record)).collect();
    pair(&old, &leads).into_iter().map(|at| Some(new[at?])).collect()
}

/// For each old site, the index of the new one that it became. The surest signs are tried first.
pub(crate) fn pair<'a>(old: &[Placed<'a>], new: &[Placed<'a>]) -> Vec<Option<usize>> {
    let mut pairing =
        Pairing { old, new, successors: vec![None; old.len()], is_taken: vec![false; new.len()] };
    let kind = |at: Placed<'a>| (at.is_logged(), &at.site.error_class, at.site.severity as u8);

    // The same text.
    pairing.in_order(|at| Some((at.path(), at.function(), kind(at), at.text())));
    pairing.in_order(|at| Some((at.file_stem(), at.function(), kind(at), at.text())));
    pairing.in_order(|at| Some((at.file_stem(), at.function(), at.text())));
    pairing.in_order(|at| at.site.has_text().then(|| (at.path(), at.text())));
    // The same code.
    pairing.if_alone(|at| Some((at.path(), at.record.code.as_ref()?)));
    // The same text, in another file.
    pairing.if_alone(|at| Some((at.site.function.as_ref()?, at.text())));
    pairing.if_alone(|at| at.site.has_text().then(|| (at.file_stem(), at.text())));
    pairing.if_alone(|at| at.is_telling().then(|| at.text()));

    // Another text.
    let has_same_test = |a: Placed, b: Placed| a.test().is_some() && a.test() == b.test();
    pairing.by_words(
        |at| Some((at.file_stem(), at.function())),
        |a, b| match (has_same_test(a, b), a.site.guard == b.site.guard) {
            (true, _) => 0.2,
            (_, true) => 0.45,
            _ => 0.6,
        },
    );
    // One check, which still raises the same, is one error even if no word of it is left.
    pairing.if_alone(|at| {
        let is_check = at.test().is_some() || (at.site.guard.is_empty() && !at.is_logged());
        let guard: Vec<_> = at.site.guard.iter().map(|condition| &condition.text).collect();
        is_check.then(|| (at.path(), at.function(), kind(at), guard))
    });
    let elsewhere = |a: Placed, b: Placed| {
        // A function of the same name may have moved into a nested class.
        let is_near = a.file_stem() == b.file_stem() && a.site.function == b.site.function;
        if has_same_test(a, b) || is_near { 0.65 } else { 0.85 }
    };
    pairing.by_words(|at| Some(at.file_stem()), elsewhere);
    pairing.by_words(|at| at.site.function.as_ref(), elsewhere);
    pairing.successors
}

struct Pairing<'p, 'a> {
    old: &'p [Placed<'a>],
    new: &'p [Placed<'a>],
    successors: Vec<Option<usize>>,
    is_taken: Vec<bool>,
}

impl<'a> Pairing<'_, 'a> {
    /// The sites that are still single, old and new, in groups of one key.
    fn groups<K: Hash + Eq>(&self, key: impl Fn(Placed<'a>) -> Option<K>) -> Vec<[Vec<usize>; 2]> {
        let mut groups: FxHashMap<K, [Vec<usize>; 2]> = FxHashMap::default();
        for at in (0..self.old.len()).filter(|&at| self.successors[at].is_none()) {
            if let Some(key) = key(self.old[at]) {
                groups.entry(key).or_default()[0].push(at);
            }
        }
        for at in (0..self.new.len()).filter(|&at| !self.is_taken[at]) {
            if let Some(group) = key(self.new[at]).and_then(|key| groups.get_mut(&key)) {
                group[1].push(at);
            }
        }
        groups.into_values().filter(|[_, new]| !new.is_empty()).collect()
    }

    fn join(&mut self, old: usize, new: usize) {
        if self.successors[old].is_none() && !self.is_taken[new] {
            (self.successors[old], self.is_taken[new]) = (Some(new), true);
        }
    }

    fn in_order<K: Hash + Eq>(&mut self, key: impl Fn(Placed<'a>) -> Option<K>) {
        for [old, new] in self.groups(key) {
            old.into_iter().zip(new).for_each(|(old, new)| self.join(old, new));
        }
    }

    /// Pairs the sites of a key only where one record on each side has it.
    fn if_alone<K: Hash + Eq>(&mut self, key: impl Fn(Placed<'a>) -> Option<K>) {
        let is_alone = |all: &[Placed], group: &[usize]| {
            group.iter().map(|&at| &all[at].record.id).collect::<FxHashSet<_>>().len() == 1
        };
        for [old, new] in self.groups(key) {
            if is_alone(self.old, &old) && is_alone(self.new, &new) {
                old.into_iter().zip(new).for_each(|(old, new)| self.join(old, new));
            }
        }
    }

    /// Pairs those of a key that have the similarity that they need, the furthest above it first.
    fn by_words<K: Hash + Eq>(
        &mut self,
        key: impl Fn(Placed<'a>) -> Option<K>,
        needed: impl Fn(Placed, Placed) -> f32,
    ) {
        let words = |all: &[Placed], group: &[usize]| -> Vec<_> {
            group.iter().map(|&at| (at, Words::of(&all[at].site.templates[0]))).collect()
        };
        for [old, new] in self.groups(key) {
            if old.len() * new.len() > MOST_COMPARISONS {
                continue;
            }
            let (old, new) = (words(self.old, &old), words(self.new, &new));
            let mut fits = Vec::new();
            for ((old, before), (new, after)) in
                old.iter().flat_map(|a| new.iter().map(move |b| (a, b)))
            {
                let (a, b) = (self.old[*old], self.new[*new]);
                let for_action = if a.is_logged() == b.is_logged() { 0.0 } else { 0.15 };
                let is_moved = a.file_stem() != b.file_stem() || a.function() != b.function();
                if is_moved && (before.says_little() || after.says_little()) {
                    continue;
                }
                let margin = before.similarity(after) - needed(a, b) - for_action;
                fits.extend((margin >= 0.0).then_some((margin, *old, *new)));
            }
            fits.sort_by(|a, b| b.0.total_cmp(&a.0));
            fits.into_iter().for_each(|(_, old, new)| self.join(old, new));
        }
    }
}
