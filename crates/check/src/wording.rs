//! Tells advice from an echo of the message.

use rustc_hash::FxHashSet;

/// Words that would fit any error.
const FILLER: &str = "\
    about after again already also always and any are avoid because been before being but can \
    cannot case cause check code condition correct correctly could does ensure error exception fail \
    failure fix for from function handle happen has have indicate into issue its make mean message \
    method must need not occur only please prevent problem proper properly raise resolve should \
    says state sure than that the then there this throw thrown trigger try use using valid value \
    verify was were when where which will with you your";

/// The fewest words of its own that a sentence must add to the message.
const ENOUGH: usize = 2;

/// Whether a text has next to nothing but filler and the words of `known`.
pub(crate) fn only_repeats(text: &str, known: &str) -> bool {
    let known: FxHashSet<_> = stems(known).chain(stems(FILLER)).collect();
    stems(text).filter(|stem| !known.contains(stem)).collect::<FxHashSet<_>>().len() < ENOUGH
}

/// Whether a text opens with a subject, as "The pool is…" and "`load()` returns…" do.
pub(crate) fn is_statement(text: &str) -> bool {
    let mut words = text.split_whitespace().map(str::to_lowercase);
    let mut next_is = |choices: &[&str]| words.next().is_some_and(|word| choices.contains(&&*word));
    next_is(&["the", "this", "these", "it", "there"])
        || next_is(&["is", "are", "was", "has", "returns", "throws", "raises", "means"])
}

fn stems(text: &str) -> impl Iterator<Item = String> {
    let words = text.split(|c: char| !c.is_alphanumeric()).filter(|word| word.len() > 2);
    words.map(|word| {
        let word = word.to_lowercase();
        let stem = ["ing", "ed", "s"].iter().find_map(|end| word.strip_suffix(end));
        stem.unwrap_or(&word).trim_end_matches('e').chars().take(6).collect()
    })
}
