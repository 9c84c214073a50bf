//! What a fit is worth as evidence, before any record is known.

use std::sync::Arc;

use crate::fit::{Fit, Window};
use crate::{Near, Wording};

/// A wording and where it fits.
pub(crate) struct Hit {
    pub(crate) wording: Arc<Wording>,
    pub(crate) fit: Fit,
    pub(crate) head: Edge,
    pub(crate) tail: Edge,
    /// The share of the message that its literals explain.
    pub(crate) coverage: f32,
    pub(crate) points: f32,
    /// Whether it is one word that some other message happens to use.
    pub(crate) is_stray: bool,
}

/// What words need that fit only with their spaces waived, as any word does inside a long name.
const GLUED: f32 = 5.0;

/// Words of this rarity explain a message alone, however long its values are.
const RARE: f32 = 8.0;

/// With less of the message than this, a fit beside other text needs this rarity to be listed.
const FAIR_SHARE: f32 = 0.2;
const NOTABLE: f32 = 2.0;

/// Whether no exact fit of a wording in a message this long can be notable or a link.
pub(crate) fn is_negligible(wording: &Wording, message_len: usize) -> bool {
    wording.literals.len() == 1
        && (wording.len as f32) < FAIR_SHARE * message_len as f32
        && wording.rarity() < NOTABLE
}

/// What stands beside one end of a fit, from the most natural to the least.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Edge {
    /// The message ends there.
    Flush,
    /// A hole takes the rest.
    Hole,
    /// Punctuation or a line break sets it off from other text.
    Delimited,
    Prose,
    MidWord,
}

impl Edge {
    fn worth(self) -> f32 {
        match self {
            Edge::Flush => 1.0,
            Edge::Hole => 0.97,
            Edge::Delimited => 0.8,
            Edge::Prose => 0.55,
            Edge::MidWord => 0.35,
        }
    }
}

impl Hit {
    pub(crate) fn new(wording: Arc<Wording>, fit: Fit, window: Window) -> Hit {
        let (text, span) = (window.text, &fit.span);
        let (head, mut tail) = (head_of(&fit, window), tail_of(&fit, window));
        let runs_on = tail >= Edge::Delimited && !text.starts_line(span.end);
        // Only what encloses the message, or an escaped break, can follow the end of its line.
        if runs_on && wording.ends_line && !b"\"'`)]*\\".contains(&text.bytes[span.end]) {
            tail = tail.max(Edge::Prose);
        }
        let bytes = fit.matched as f32 * fit.fidelity * head.worth() * tail.worth();
        // Specificity is a ratio: 20 bytes beat 10 by as much as 200 beat 100.
        let points = 10.0 * bytes.ln_1p();
        let coverage = (fit.matched as f32 / window.message_len().max(1) as f32).min(1.0);
        let opens_clause = head <= Edge::Hole
            || text.starts_line(span.start)
            || text.bytes[span.start - 1] == b':';
        let is_stray = wording.is_one_word && coverage < 0.5 && (runs_on || !opens_clause);
        Hit { wording, fit, head, tail, coverage, points, is_stray }
    }

    /// The rarity of the words that matched.
    pub(crate) fn rarity(&self) -> f32 {
        if self.is_stray {
            return 0.0;
        }
        self.wording.rarity() * self.fit.matched as f32 / self.wording.len as f32
    }

    pub(crate) fn is_rare(&self) -> bool {
        self.rarity() >= RARE
    }

    pub(crate) fn worst_edge(&self) -> Edge {
        self.head.max(self.tail)
    }

    /// Whether the template accounts for the message from end to end, letter for letter.
    pub(crate) fn is_whole(&self) -> bool {
        self.fit.near.is_none() && self.worst_edge() <= Edge::Hole
    }

    /// Whether it is worth listing when no frame speaks for it.
    pub(crate) fn is_notable(&self) -> bool {
        let least = match (self.fit.near, self.worst_edge()) {
            _ if self.is_stray => return false,
            _ if self.fit.is_glued && self.coverage < 0.5 => GLUED,
            (None, Edge::Flush) => 0.0,
            (None, Edge::Hole) if self.coverage >= FAIR_SHARE => 0.0,
            (None, Edge::Hole | Edge::Delimited) => NOTABLE,
            (Some(Near::TailCut | Near::HeadCut), Edge::Flush | Edge::Hole)
                if self.coverage >= 0.6 =>
            {
                1.5
            }
            (_, Edge::MidWord) => 5.0,
            (None, _) if self.coverage >= 0.5 => 2.5,
            _ if self.coverage >= 0.7 => 2.5,
            (None, _) => 3.5,
            _ => 6.0,
        };
        self.rarity() >= least
    }

    /// Whether it says enough to be a link of a chain beside the best match of a message.
    pub(crate) fn is_link(&self) -> bool {
        let least = match (self.fit.near, self.worst_edge()) {
            (None, edge) if edge <= Edge::Delimited => 3.0,
            _ => 7.0,
        };
        self.rarity() >= least
    }
}

pub(crate) fn head_of(fit: &Fit, window: Window) -> Edge {
    let (text, at) = (window.text, fit.span.start);
    if fit.holes.iter().flatten().any(|hole| hole.end == at && hole.start < at) {
        return Edge::Hole;
    }
    if at <= window.start || at == window.message {
        return Edge::Flush;
    }
    if text.splits_word(at) {
        return Edge::MidWord;
    }
    if at < window.message {
        return Edge::Flush;
    }
    if text.joins_words(at - 1, b"_") {
        return Edge::MidWord;
    }
    edge_beside(text.bytes[at - 1], text.starts_line(at))
}

pub(crate) fn tail_of(fit: &Fit, window: Window) -> Edge {
    let (text, at) = (window.text, fit.span.end);
    if fit.holes.iter().flatten().any(|hole| hole.start == at && at < hole.end) {
        return Edge::Hole;
    }
    if at >= window.end || (fit.near.is_some() && text.bytes[at..].starts_with(b"...")) {
        return Edge::Flush;
    }
    if text.splits_word(at) {
        return Edge::MidWord;
    }
    if text.joins_words(at, b"_") {
        return Edge::MidWord;
    }
    if text.joins_words(at, b".:/-@=") {
        return Edge::Prose;
    }
    edge_beside(text.bytes[at], text.starts_line(at))
}

fn edge_beside(byte: u8, is_line_break: bool) -> Edge {
    if is_line_break || byte.is_ascii_punctuation() { Edge::Delimited } else { Edge::Prose }
}
