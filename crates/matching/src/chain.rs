//! Splits a message into the messages that it holds, by their templates.

use std::ops::Range;
use std::rc::Rc;
use std::sync::Arc;

use throwsite_model::Role;

use crate::doubt::{doubt, is_level, is_slight};
use crate::evidence::{Clues, Pointing};
use crate::fit::{Fit, Window, contains, fit};
use crate::hit::{Edge, Hit};
use crate::rank::{Ranker, Suspect, sort};
use crate::resolve::{exact_hits, near_hits};
use crate::{Candidate, Doubt, Finding, Index, Link, MatchType, Near, Value, Wording, values};

/// The most links that one message is split into.
const MOST_LINKS: usize = 32;
/// Text shorter than this is a value, not a message.
const SHORTEST_LINK: usize = 8;

pub(crate) struct Chain<'r, 'a, I: Index> {
    ranker: &'r mut Ranker<'a, I>,
    limit: usize,
    links_left: usize,
}

type Links<I> = Vec<Link<<I as Index>::Entry>>;

impl<'r, 'a, I: Index> Chain<'r, 'a, I> {
    pub(crate) fn new(ranker: &'r mut Ranker<'a, I>, limit: usize) -> Self {
        Chain { ranker, limit, links_left: MOST_LINKS }
    }

    /// The links of a whole message, given its hits and its sorted suspects.
    pub(crate) fn follow(
        &mut self,
        window: Window,
        hits: &[Rc<Hit>],
        suspects: Vec<Suspect<I::Entry>>,
    ) -> Result<Links<I>, I::Error> {
        self.split(window, hits, suspects, 0, false)
    }

    fn split(
        &mut self,
        window: Window,
        hits: &[Rc<Hit>],
        mut suspects: Vec<Suspect<I::Entry>>,
        mut depth: u32,
        is_inner: bool,
    ) -> Result<Links<I>, I::Error> {
        self.links_left -= 1;
        lead_with_text(&mut suspects);
        lead_with_outermost(&mut suspects);
        let (mut before, mut after) = (Vec::new(), Vec::new());
        let mut explained = Vec::new();
        let mut search = |chain: &mut Self, range: Range<usize>, depth| {
            let links = chain.within(window.narrowed(&range), hits, depth)?;
            explained.extend((!links.is_empty()).then_some(range));
            Ok(links)
        };

        let fits = suspects[0].hit.as_ref().map_or(Vec::new(), |hit| occurrences(hit, window));
        if let Some(first) = fits.first() {
            let start = extent(first).start.max(window.message);
            if suspects[0].evidence.pointing != Pointing::AtFunction {
                before = search(self, window.message..start, depth)?;
            }
            if !window.text.starts_line(start) {
                depth = before.last().map_or(depth, |outer| outer.depth + 1);
            }
        } else if hits.iter().any(|hit| is_inside(hit)) {
            // Only a frame knows the outer error, but its message ends in one that is known.
            after = search(self, window.message..window.end, depth + 1)?;
        }
        let is_frill = is_frill(&suspects[0]);
        let mut gives_way = false;
        for (at, fit) in fits.iter().enumerate() {
            for hole in fit.holes.iter().flatten() {
                let inner = search(self, hole.clone(), depth + u32::from(!is_frill))?;
                gives_way |= is_frill && !inner.is_empty();
                after.extend(inner);
            }
            let end = extent(fit).end;
            let next = fits.get(at + 1).map_or(window.end, |next| extent(next).start);
            let is_cause =
                window.text.bytes[end.saturating_sub(1)..].iter().take(2).any(|&b| b == b':');
            after.extend(search(self, end..next.max(end), depth + u32::from(is_cause))?);
        }

        let best = suspects.remove(0);
        let is_elsewhere = |hit: &Rc<Hit>| explained.iter().any(|r| contains(r, &hit.fit.span));
        suspects.retain(|other| !other.hit.as_ref().is_some_and(is_elsewhere));
        let is_inner = is_inner || !before.is_empty();
        let findings = self.findings(window, &best, &fits, &suspects, is_inner);
        before.extend((!findings.is_empty() && !gives_way).then_some(Link { depth, findings }));
        before.extend(after);
        Ok(before)
    }

    /// The links in one part of a message. Only what fits the whole can fit a part.
    fn within(
        &mut self,
        window: Window,
        outer: &[Rc<Hit>],
        depth: u32,
    ) -> Result<Links<I>, I::Error> {
        if self.links_left == 0 || window.message_len() < SHORTEST_LINK {
            return Ok(Vec::new());
        }
        let wordings = |keep: &dyn Fn(&Hit) -> bool| -> Vec<Arc<Wording>> {
            outer.iter().filter(|hit| keep(hit)).map(|hit| hit.wording.clone()).collect()
        };
        let mut hits =
            exact_hits(&wordings(&|hit| hit.wording.len <= window.message_len()), window);
        if !hits.iter().any(|hit| hit.is_whole() && hit.is_link()) {
            let range = window.start..window.end;
            let is_near = |hit: &Hit| hit.fit.near.is_some() && contains(&range, &hit.fit.span);
            hits.extend(near_hits(&wordings(&is_near), window, 0));
        }
        hits.retain(|hit| hit.is_link());
        let mut suspects = self.ranker.by_text(&hits, true)?;
        if suspects.is_empty() {
            return Ok(Vec::new());
        }
        sort(&mut suspects);
        self.split(window, &hits, suspects, depth, true)
    }

    /// Judges the best against all others, and only then leaves out those that are not wanted.
    fn findings(
        &self,
        window: Window,
        best: &Suspect<I::Entry>,
        fits: &[Fit],
        others: &[Suspect<I::Entry>],
        is_inner: bool,
    ) -> Vec<Finding<I::Entry>> {
        let ties = others.iter().filter(|other| is_level(best, other)).count();
        let mut findings = Vec::new();
        if best.is_wanted {
            let doubt = doubt((best, others), ties, (&self.ranker.clues, window), is_inner);
            findings.push(finding(best, fits, window, (doubt, ties), &self.ranker.clues));
        }
        let room = self.limit.saturating_sub(findings.len());
        for other in others.iter().filter(|other| other.is_wanted).take(room) {
            let (doubt, ties) = match is_level(best, other) {
                true => (Doubt::Tie, ties),
                false => (Doubt::Outranked, 0),
            };
            let is_twin = |hit: &&Rc<Hit>| best.hit.as_ref().is_some_and(|b| Rc::ptr_eq(b, hit));
            let own = other.hit.iter().filter(|hit| !is_twin(hit));
            let own: Vec<_> = own.map(|hit| values::trimmed(hit.fit.clone(), window)).collect();
            let fits = if other.hit.iter().any(|hit| is_twin(&hit)) { fits } else { &own };
            findings.push(finding(other, fits, window, (Some(doubt), ties), &self.ranker.clues));
        }
        findings
    }
}

/// Whether a hit stands after other text. A leading hole takes any, so then its words must be rare.
fn is_inside(hit: &Hit) -> bool {
    hit.is_link() && (hit.head > Edge::Hole || (hit.head == Edge::Hole && hit.is_rare()))
}

/// Whether a match only decorates another message that it holds, as `fatal: {err}` does.
fn is_frill<E: AsRef<Candidate>>(suspect: &Suspect<E>) -> bool {
    let says_little = suspect.hit.as_ref().is_some_and(|hit| !hit.is_link());
    let describes = suspect.site().role == Role::Description;
    (says_little || describes) && suspect.evidence.pointing != Pointing::AtFunction
}

/// A frame at a site that only passes its message on gives way to the site in the same file that
/// words it.
fn lead_with_text<E: AsRef<Candidate>>(suspects: &mut Vec<Suspect<E>>) {
    let words_it = |suspect: &Suspect<E>| {
        let opens_message = |hit: &Rc<Hit>| {
            let is_set_off = hit.head <= Edge::Hole && hit.tail <= Edge::Delimited;
            is_set_off && hit.is_link() && hit.fit.near.is_none()
        };
        let [ours, framed] = [suspect, &suspects[0]].map(|s| s.entry.as_ref());
        let is_same_file = ours.revision.repo == framed.revision.repo
            && ours.record.file_path == framed.record.file_path;
        is_same_file && suspect.hit.as_ref().is_some_and(opens_message)
    };
    if suspects[0].kind == MatchType::Frame
        && let Some(at) = suspects.iter().position(words_it)
    {
        suspects[..=at].rotate_right(1);
        suspects.retain(|suspect| suspect.kind != MatchType::Frame);
    }
}

/// Puts first the error that wraps the best one, if it says enough to be an error of its own.
fn lead_with_outermost<E: AsRef<Candidate>>(suspects: &mut [Suspect<E>]) {
    for _ in 0..MOST_LINKS {
        let Some(inner) = &suspects[0].hit else { return };
        let wraps = |outer: &Suspect<E>| {
            let is_as_placed = outer.evidence.pointing >= suspects[0].evidence.pointing;
            let hit = outer.hit.as_ref().filter(|hit| hit.is_link() && hit.fit.near.is_none());
            is_as_placed && !is_frill(outer) && hit.is_some_and(|hit| is_around(hit, inner))
        };
        let Some(outer) = suspects.iter().position(wraps) else { return };
        suspects[..=outer].rotate_right(1);
    }
}

/// Two templates can each lie in the other's outer hole; then the first is the wrapper.
fn is_around(outer: &Hit, inner: &Hit) -> bool {
    let is_first = outer.fit.span.start < inner.fit.span.start;
    inner.is_link() && outer.fit.wraps(&inner.fit) && (is_first || !inner.fit.wraps(&outer.fit))
}

/// All the text that a fit accounts for.
fn extent(fit: &Fit) -> Range<usize> {
    let widen =
        |all: Range<usize>, hole: &Range<usize>| all.start.min(hole.start)..all.end.max(hole.end);
    fit.holes.iter().flatten().fold(fit.span.clone(), widen)
}

/// The hit's fit and each repeat of it, with their values trimmed.
fn occurrences(hit: &Hit, mut window: Window) -> Vec<Fit> {
    let (wording, text) = (&hit.wording, window.text);
    let mut fits = Vec::new();
    let mut current = hit.fit.clone();
    while current.near.is_none() && current.span.end < window.end && hit.is_link() {
        // A value that ends a message runs at least to the end of its line.
        let mut from = current.span.end;
        if wording.ends_with_hole {
            from = (from + 1..window.end).find(|&at| text.starts_line(at)).unwrap_or(window.end);
        }
        let rest = window.narrowed(&(from..window.end));
        let Some(next) = fit(wording, rest) else { break };
        let end = (from..=next.span.start).rfind(|&at| text.starts_line(at)).unwrap_or(from);
        if let Some(Some(hole)) = current.holes.last_mut() {
            hole.end = end;
        }
        fits.push(values::trimmed(current, Window { end, ..window }));
        (current, window) = (next, rest);
    }
    fits.push(values::trimmed(current, window));
    fits
}

fn finding<E: AsRef<Candidate> + Clone>(
    suspect: &Suspect<E>,
    fits: &[Fit],
    window: Window,
    (doubt, ties): (Option<Doubt>, usize),
    clues: &Clues,
) -> Finding<E> {
    let template = suspect.entry.as_ref().template(suspect.site, suspect.template);
    let mut near = fits.first().and_then(|fit| fit.near);
    let mut values: Vec<Vec<Value>> =
        fits.iter().map(|fit| values::read(template, fit, window.text)).collect();
    match values.first_mut() {
        None => values.push(Vec::new()),
        Some(first) if values::are_placeholders(first) => {
            first.clear();
            near = Some(Near::Unfilled);
        }
        Some(_) => {}
    }
    let score = 1.0 - (-f64::from(suspect.points.max(1.0) / 22.0).powi(2)).exp();
    Finding {
        entry: suspect.entry.clone(),
        kind: suspect.kind,
        site: suspect.site,
        template: suspect.template,
        score: (score * 1000.0).round() / 1000.0,
        values,
        near,
        doubt,
        ties,
        is_slight: is_slight(suspect),
        wording: suspect.hit.as_ref().map(|hit| hit.wording.id),
        other_release: clues.other_release(suspect.entry.as_ref(), suspect.site()),
    }
}
