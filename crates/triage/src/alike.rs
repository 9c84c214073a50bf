//! Remembers the verdicts of lines, for later lines that differ only in digits that do not matter.
//!
//! Most of a log is such lines, and this spares them the whole lookup. A remembered verdict is
//! always the one that a lookup would give, so what is remembered changes nothing but the speed.

use std::ops::Range;
use std::sync::Arc;

use rustc_hash::FxHashMap;
use throwsite_catalog::Result;
use throwsite_lookup::{Match, Near, Numeral, Searcher};
use throwsite_model::{Part, Template};
use throwsite_paste::PastedError;

use crate::stencil::Stencil;
use crate::worker::Verdict;

/// It starts over when it holds about this many bytes.
const BUDGET: usize = 24 << 20;
const MATCH_BYTES: usize = 2000;
const MAX_LINE_BYTES: usize = 2000;
/// Learning a line costs many lookups, which a short log would not repay.
const FIRST_LINE: usize = 1000;
/// How many lines of one mask are kept that differ in digits that do matter.
const MAX_VARIANTS: usize = 16;

#[derive(Default)]
pub(crate) struct Alike {
    /// By the line's mask. None for one that cannot be remembered.
    known: FxHashMap<Box<[u8]>, Option<Vec<Variant>>>,
    bytes: usize,
    lines: usize,
    mask: Vec<u8>,
    /// Whether every match is printed with its values, and not just the lead counted.
    prints_matches: bool,
}

struct Variant {
    /// Each with whether the remembered line spells it.
    numerals: Vec<(Numeral, bool)>,
    verdict: Arc<Verdict>,
}

pub(crate) enum Recall {
    Known(Arc<Verdict>),
    /// Its like was met before, so more may come.
    WorthLearning,
    Unknown,
}

fn spells(text: &str, numeral: &Numeral) -> bool {
    numeral.iter().all(|&(at, digit)| text.as_bytes()[at] == digit)
}

impl Alike {
    pub(crate) fn new(prints_matches: bool) -> Alike {
        Alike { prints_matches, ..Alike::default() }
    }

    pub(crate) fn recall(&mut self, text: &str) -> Recall {
        self.lines += 1;
        if text.len() > MAX_LINE_BYTES || self.lines < FIRST_LINE {
            return Recall::Unknown;
        }
        throwsite_lookup::mask(text, &mut self.mask);
        match self.known.get(&self.mask[..]) {
            Some(Some(variants)) => {
                let is_alike = |variant: &&Variant| {
                    variant.numerals.iter().all(|(numeral, was)| spells(text, numeral) == *was)
                };
                match variants.iter().find(is_alike) {
                    Some(variant) => Recall::Known(variant.verdict.clone()),
                    None if variants.len() < MAX_VARIANTS => Recall::WorthLearning,
                    None => Recall::Unknown,
                }
            }
            Some(None) => Recall::Unknown,
            None => {
                if self.bytes > BUDGET {
                    self.known.clear();
                    self.bytes = 0;
                }
                self.bytes += text.len() + size_of::<(Box<[u8]>, Vec<Variant>)>();
                self.known.insert(self.mask[..].into(), Some(Vec::new()));
                Recall::Unknown
            }
        }
    }

    /// Remembers the verdict of the text last recalled, which holds these errors.
    pub(crate) fn learn(
        &mut self,
        searcher: &mut Searcher,
        text: &str,
        errors: &[PastedError],
        verdict: &Verdict,
    ) -> Result<()> {
        let learned = match reusable(verdict, text, self.prints_matches) {
            Some(verdict) => variant(searcher, (text, &self.mask), errors, verdict)?,
            None => None,
        };
        let numerals = learned.iter().flat_map(|variant| &variant.numerals);
        self.bytes += numerals.map(|(numeral, _)| 32 + size_of_val(&numeral[..])).sum::<usize>();
        self.bytes +=
            if learned.is_some() { MATCH_BYTES * verdict.matches.len().max(1) } else { 0 };
        match (learned, self.known.get_mut(&self.mask[..])) {
            (Some(variant), Some(Some(variants))) => variants.push(variant),
            (_, Some(slot)) => *slot = None,
            (_, None) => {}
        }
        Ok(())
    }
}

fn variant(
    searcher: &mut Searcher,
    (text, mask): (&str, &[u8]),
    errors: &[PastedError],
    verdict: Verdict,
) -> Result<Option<Variant>> {
    if !is_plain(text, errors) {
        return Ok(None);
    }
    let mut numerals = Vec::new();
    for error in errors {
        let start = text.find(&error.line).filter(|&at| text.rfind(&error.line) == Some(at));
        let Some(start) = start else { return Ok(None) };
        let Some(mut own) = searcher.numerals(error, &mask[start..])? else { return Ok(None) };
        own.iter_mut().flatten().for_each(|(at, _)| *at += start);
        let end = start + error.line.len();
        let Some(named) = named_digits(text, error, end - error.message.len()..end) else {
            return Ok(None);
        };
        numerals.extend(own.into_iter().chain([named]));
    }
    let judged = |numeral| {
        let is_spelled = spells(text, &numeral);
        (numeral, is_spelled)
    };
    Ok(Some(Variant {
        numerals: numerals.into_iter().map(judged).collect(),
        verdict: Arc::new(verdict),
    }))
}

/// The verdict with the places of its values, from which another line's can be read.
fn reusable(verdict: &Verdict, text: &str, prints_matches: bool) -> Option<Verdict> {
    // `{arg1}` is a format that was never filled in only where the expression is `arg1`.
    let could_be_unfilled = |found: &Match| {
        found.near == Some(Near::Unfilled)
            || found.values.iter().any(|value| value.value.starts_with('%'))
            || matches!(&found.values[..], [only] if only.value.ends_with('}') && only.value.len() <= only.expression.len() + 3)
    };
    if verdict.matches.iter().any(could_be_unfilled) {
        return None;
    }
    let mut verdict = verdict.clone();
    if let Some(lead) = verdict.lead() {
        verdict.value_places = Some(places_of_values(lead, text)?);
    }
    if prints_matches {
        let places = verdict.matches.iter().map(|found| places_of_values(found, text));
        let places = places.collect::<Option<Vec<_>>>()?.concat();
        verdict.stencil = Some(Stencil::new(&verdict.matches, places)?);
    }
    Some(verdict)
}

/// Whether the text is read the same way whatever its digits are. Those of an escape say which
/// character it is, and lines and messages are compared to find repeats.
fn is_plain(text: &str, errors: &[PastedError]) -> bool {
    let is_octal = |(at, _): (usize, _)| {
        text.get(at + 1..at + 4).is_some_and(|three| three.bytes().all(|b| b.is_ascii_digit()))
    };
    let has_escapes = text.contains(['\n', '\r', '\\'])
        || text.contains("&#")
        || text.match_indices('#').any(is_octal);
    let could_repeat = |at: usize| {
        errors[..at].iter().any(|earlier| earlier.message.len() == errors[at].message.len())
    };
    !has_escapes
        && errors.iter().all(|error| error.codes.is_empty())
        && !(0..errors.len()).any(could_repeat)
}

/// The digits in the names of the class and the logger, and the logger's line, which are evidence.
fn named_digits(text: &str, error: &PastedError, message: Range<usize>) -> Option<Numeral> {
    let logger = error.logger.iter().flat_map(|logger| {
        [logger.owner.clone(), logger.path.clone(), logger.line.map(|line| line.to_string())]
    });
    let names: Vec<_> = logger.chain([error.class.clone()]).flatten().collect();
    if names.iter().any(|name| has_id(name)) {
        return None;
    }
    let value = |name: &str, run: Range<usize>| name[run].trim_start_matches('0').to_owned();
    let named: Vec<_> =
        names.iter().flat_map(|name| runs(name).map(|run| value(name, run))).collect();
    let evidence = runs(text)
        .filter(|run| !message.contains(&run.start) && named.contains(&value(text, run.clone())));
    Some(evidence.flatten().map(|at| (at, text.as_bytes()[at])).collect())
}

fn has_id(name: &str) -> bool {
    let mut mask = Vec::new();
    throwsite_lookup::mask(name, &mut mask);
    str::from_utf8(&mask).is_err()
}

/// Where each run of digits stands.
fn runs(text: &str) -> impl Iterator<Item = Range<usize>> {
    let mut at = 0;
    let all = text.as_bytes().chunk_by(|a, b| a.is_ascii_digit() == b.is_ascii_digit());
    all.filter_map(move |run| {
        at += run.len();
        run[0].is_ascii_digit().then_some(at - run.len()..at)
    })
}

/// Where the values stand, if the filled template stands in the line in just one place.
fn places_of_values(found: &Match, line: &str) -> Option<Vec<Range<usize>>> {
    if found.values.is_empty() {
        return Some(Vec::new());
    }
    let template = Template::parse(&found.template);
    let mut values = found.values.iter();
    let mut pieces = Vec::new();
    // Holes with nothing between them share one value.
    for parts in template.parts().chunk_by(|a, b| matches!((a, b), (Part::Hole(_), Part::Hole(_))))
    {
        pieces.push(match &parts[0] {
            Part::Literal(literal) => (literal.trim(), false),
            Part::Hole(_) => (values.next()?.value.as_str(), true),
        });
    }
    let from = |mut at: usize| {
        let mut places = Vec::new();
        for &(piece, is_value) in &pieces {
            let rest = line.get(at..)?.trim_start();
            at = line.len() - rest.strip_prefix(piece)?.len();
            places.extend(is_value.then_some(at - piece.len()..at));
        }
        Some(places)
    };
    let mut fills = line.match_indices(|c: char| !c.is_whitespace()).filter_map(|(at, _)| from(at));
    fills
        .next()
        .filter(|first| first.len() == found.values.len() && fills.all(|other| other == *first))
}
