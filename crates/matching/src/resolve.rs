//! From one pasted error to the records that may have raised it.

use std::rc::Rc;
use std::sync::Arc;

use throwsite_paste::PastedError;

use crate::chain::Chain;
use crate::evidence::{Clues, Pointing};
use crate::fit::{Window, fit};
use crate::fold::Folded;
use crate::hit::Hit;
use crate::near::{likeliest_stretch, near_fit};
use crate::place::last_segment;
use crate::rank::{Ranker, Suspect, sort};
use crate::tag::Samples;
use crate::{Doubt, Index, MatchType, Near, Value, Wording, keys, words};

/// No more of one error's message is searched.
const LONGEST_MESSAGE: usize = 64 << 10;
/// How many wordings are aligned with a text that they do not fit exactly.
const NEAR_TRIES: usize = 24;
const SEARCH_TERMS: usize = 12;
/// What sharing all words is worth: less than any fit of those words.
const ALL_WORDS: f32 = 14.0;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Effort {
    /// Exact fits, frames and codes, for logs that a program wrote.
    Exact,
    /// Near matches and word search as well, for what a person pasted.
    Thorough,
}

/// One message of an error: the whole of it, or one that it wraps.
pub struct Link<E> {
    /// 0 for the error's own message.
    pub depth: u32,
    /// The best first. Never empty.
    pub findings: Vec<Finding<E>>,
}

pub struct Finding<E> {
    pub entry: E,
    pub kind: MatchType,
    /// The likeliest of the record's sites, and which of its templates matched.
    pub site: usize,
    pub template: usize,
    /// From 0 to 1.
    pub score: f64,
    /// For each time that the message occurs. Never empty.
    pub values: Vec<Vec<Value>>,
    pub near: Option<Near>,
    pub doubt: Option<Doubt>,
    pub ties: usize,
    /// Whether its text says so little that it may fit by chance.
    pub is_slight: bool,
    /// The wording that fits, which twins share.
    pub wording: Option<u64>,
    /// The library and version that the paste names for it, if its revision is another.
    pub other_release: Option<(String, String)>,
}

/// Finds the links of an error, outermost first, each with up to `limit` findings.
pub fn resolve<I: Index>(
    index: &mut I,
    error: &PastedError,
    cause: Option<&PastedError>,
    effort: Effort,
    limit: usize,
) -> Result<Vec<Link<I::Entry>>, I::Error> {
    let mut ranker = Ranker::new(index, Clues::new(error, cause))?;
    let line = if error.line.ends_with(&error.message) { &error.line } else { &error.message };
    let header = &line[..line.len() - error.message.len()];
    let mut best = (f32::MIN, Vec::new());
    for reading in [line].into_iter().chain(&error.other_readings) {
        let message = if reading.starts_with(header) { header.len() } else { 0 };
        let start = reading.floor_char_boundary(message.saturating_sub(LONGEST_MESSAGE));
        let end = reading.floor_char_boundary(message + LONGEST_MESSAGE);
        let text = Folded::new(&reading[start..end]);
        let message = text.position(message - start);
        let window = Window { text: &text, start: 0, message, end: text.len() };

        let (hits, suspects) = gather(&mut ranker, window, effort)?;
        if let Some(points) = suspects.first().map(|s| s.points).filter(|&points| points > best.0) {
            best = (points, Chain::new(&mut ranker, limit).follow(window, &hits, suspects)?);
        }
    }
    Ok(best.1)
}

type Gathered<E> = (Vec<Rc<Hit>>, Vec<Suspect<E>>);

/// Tries the cheap ways first, and goes on only while the message is not explained.
fn gather<I: Index>(
    ranker: &mut Ranker<I>,
    window: Window,
    effort: Effort,
) -> Result<Gathered<I::Entry>, I::Error> {
    let text = (&window.text.bytes[..], window.message);
    let samples = Samples::of(text.0);
    let likely = keys::keyed(ranker.index, text, |tag| samples.admit(tag))?;
    let (mut hits, mut suspects) = exact(ranker, likely.clone(), window)?;
    if ranker.has_outer_frames()
        && !(Best::of(&suspects).settles() && ranker.is_innermost(&suspects[0]))
    {
        ranker.read_frames(|_| true)?;
        (hits, suspects) = exact(ranker, likely, window)?;
    }

    let best = Best::of(&suspects);
    if effort == Effort::Thorough && !best.settles() {
        let is_explained = best.is_framed || best.says_most || best.is_rare;
        let terms = words::terms(window.text.slice(&(window.message..window.end)));
        let similar = if is_explained { Vec::new() } else { similar(ranker.index, &terms)? };
        let mut wordings = keys::keyed(ranker.index, text, |_| true)?;
        wordings.extend(ranker.framed_wordings().cloned());
        wordings.extend(similar.iter().cloned());
        drop_repeats(&mut wordings);
        wordings.retain(|wording| hits.iter().all(|hit| hit.wording.id != wording.id));

        // Part of a wording is worth finding only if it is more than the whole of another.
        let near = near_hits(&wordings, window, best.matched);
        suspects.extend(ranker.by_text(&near, false)?);
        hits.extend(near);

        if !suspects.iter().any(|suspect| suspect.is_wanted) {
            for wording in similar {
                if let Some(likeness) = words::likeness(&terms, &wording.terms()) {
                    suspects.extend(ranker.by_words(wording.id, ALL_WORDS * likeness)?);
                }
            }
        }
    }

    let message = window.text.slice(&(window.message..window.end));
    // A wrapper whose message was all its cause has no words of its own either.
    let is_told = !message.is_empty() || (ranker.clues.has_cause && ranker.clues.class.is_some());
    suspects.extend(ranker.by_frame(is_told)?);
    suspects.extend(ranker.by_code()?);
    if effort == Effort::Thorough && suspects.is_empty() && ranker.clues.places.is_empty() {
        suspects = ranker.by_wrapping()?;
    }
    // A class is a lead only if no message came with it, as when Rust prints a variant's fields.
    let class = ranker.clues.class.unwrap_or(last_segment(message));
    let is_bare = ranker.clues.class.is_none() || message.is_empty() || message.starts_with(class);
    if effort == Effort::Thorough && suspects.is_empty() && is_bare {
        suspects = ranker.by_class(class)?;
    }
    sort(&mut suspects);
    Ok((hits, suspects))
}

/// The exact fits of these wordings and of the frames', and their sorted suspects.
fn exact<I: Index>(
    ranker: &mut Ranker<I>,
    mut wordings: Vec<Arc<Wording>>,
    window: Window,
) -> Result<Gathered<I::Entry>, I::Error> {
    wordings.extend(ranker.framed_wordings().cloned());
    drop_repeats(&mut wordings);
    let hits = exact_hits(&wordings, window);
    let mut suspects = ranker.by_text(&hits, false)?;
    sort(&mut suspects);
    Ok((hits, suspects))
}

fn drop_repeats(wordings: &mut Vec<Arc<Wording>>) {
    wordings.sort_unstable_by_key(|wording| wording.id);
    wordings.dedup_by_key(|wording| wording.id);
}

/// How well the best suspect explains a message, if it fits from end to end.
#[derive(Default)]
struct Best {
    is_framed: bool,
    says_most: bool,
    is_rare: bool,
    matched: usize,
}

impl Best {
    fn of<E>(suspects: &[Suspect<E>]) -> Best {
        let Some(Suspect { hit: Some(hit), evidence, .. }) = suspects.first() else {
            return Best::default();
        };
        let whole = || Best {
            is_framed: evidence.pointing == Pointing::AtFunction,
            says_most: hit.coverage > 0.7,
            is_rare: hit.is_rare(),
            matched: hit.fit.matched,
        };
        hit.is_whole().then(whole).unwrap_or_default()
    }

    fn settles(&self) -> bool {
        self.is_framed && self.says_most
    }
}

fn similar<I: Index>(
    index: &mut I,
    terms: &[(String, f32)],
) -> Result<Vec<Arc<Wording>>, I::Error> {
    let mut rarest: Vec<_> = terms.iter().collect();
    rarest.sort_by(|a, b| b.1.total_cmp(&a.1));
    let rarest: Vec<_> = rarest.iter().take(SEARCH_TERMS).map(|term| term.0.as_str()).collect();
    index.similar(&rarest)
}

pub(crate) fn exact_hits(wordings: &[Arc<Wording>], window: Window) -> Vec<Rc<Hit>> {
    let hit = |wording: &Arc<Wording>| {
        Some(Rc::new(Hit::new(wording.clone(), fit(wording, window)?, window)))
    };
    wordings.iter().filter_map(hit).collect()
}

pub(crate) fn near_hits(wordings: &[Arc<Wording>], window: Window, to_beat: usize) -> Vec<Rc<Hit>> {
    let longer = wordings.iter().filter(|wording| wording.len > to_beat);
    let mut tries: Vec<_> = longer.map(|w| (w, likeliest_stretch(w, window))).collect();
    tries.retain(|(_, (_, shared))| *shared > to_beat.max(5));
    tries.sort_by_key(|(wording, (_, shared))| (std::cmp::Reverse(*shared), wording.len));
    let hit = |(wording, (stretch, _)): (&Arc<Wording>, _)| {
        let fit = near_fit(wording, window, stretch).filter(|fit| fit.matched > to_beat)?;
        Some(Rc::new(Hit::new(wording.clone(), fit, window)))
    };
    tries.into_iter().take(NEAR_TRIES).filter_map(hit).collect()
}
