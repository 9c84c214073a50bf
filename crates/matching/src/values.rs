//! Reads the values of a template's holes out of the text that it fits.

use std::ops::Range;

use throwsite_model::{Part, Template};

use crate::Value;
use crate::fit::{Fit, Window};
use crate::fold::Folded;
use crate::hit::{Edge, head_of, tail_of};

/// The fit, with its outer holes cut down to what can be a value.
pub(crate) fn trimmed(mut fit: Fit, window: Window) -> Fit {
    let (head, tail) = (head_of(&fit, window), tail_of(&fit, window));
    let (text, last) = (window.text, fit.holes.len() - 1);
    let quote = enclosing_quote(&fit, window);
    if let Some(hole) = &mut fit.holes[0] {
        hole.start = match &quote {
            Some(quote) => quote.start,
            None if tail == Edge::Prose => word_before(text, hole),
            None => clause_before(text, hole),
        };
    }
    if let Some(hole) = &mut fit.holes[last] {
        hole.end = match &quote {
            Some(quote) => quote.end,
            None if head == Edge::Prose => word_after(text, hole),
            None => paragraph_after(text, hole),
        };
    }
    fit
}

/// The inside of quotes that a sentence put around the whole message.
fn enclosing_quote(fit: &Fit, window: Window) -> Option<Range<usize>> {
    let (bytes, span) = (&window.text.bytes, &fit.span);
    let before = &bytes[window.message.min(span.start)..span.start];
    let quote_of = |mark: u8| {
        let open = span.start - before.len() + memchr::memrchr(mark, before)?;
        let count = |part: &[u8]| memchr::memchr_iter(mark, part).count();
        let is_open = count(before) % 2 == 1 && !window.text.splits_word(open + 1);
        let opens_word = open == window.message || !bytes[open - 1].is_ascii_alphanumeric();
        let is_adjacent = open + 1 == span.start || fit.holes[0].is_some();
        let closes_word = |&at: &usize| {
            let next = bytes[..window.end].get(at + 1);
            !next.is_some_and(u8::is_ascii_alphanumeric) || window.text.is_spaced(at + 1)
        };
        let marks = memchr::memchr_iter(mark, &bytes[span.end..window.end]);
        let close = marks.map(|at| span.end + at).find(closes_word)?;
        let is_quote = is_open && is_adjacent && (opens_word || window.text.is_spaced(open));
        (is_quote && count(&bytes[span.clone()]) % 2 == 0).then_some(open + 1..close)
    };
    [b'"', b'`', b'\''].into_iter().find_map(quote_of)
}

/// Whether a word starts here, after a space or in another script.
fn parts_words(text: &Folded, at: usize) -> bool {
    text.is_spaced(at) || text.bytes[at - 1].is_ascii() != text.bytes[at].is_ascii()
}

fn word_before(text: &Folded, hole: &Range<usize>) -> usize {
    (hole.start + 1..hole.end).rfind(|&at| parts_words(text, at)).unwrap_or(hole.start)
}

fn word_after(text: &Folded, hole: &Range<usize>) -> usize {
    (hole.start + 1..hole.end).find(|&at| parts_words(text, at)).unwrap_or(hole.end)
}

/// A leading value starts after the last line break or `: ` that is outside its brackets.
fn clause_before(text: &Folded, hole: &Range<usize>) -> usize {
    let mut open = 0;
    for at in (hole.start + 1..hole.end).rev() {
        match text.bytes[at] {
            b')' | b']' | b'}' | b'>' => open += 1,
            b'(' | b'[' | b'{' | b'<' => open -= 1,
            _ => {}
        }
        let follows_colon = text.bytes[at - 1] == b':' && text.is_spaced(at);
        if open <= 0 && (follows_colon || text.starts_line(at)) {
            return at;
        }
    }
    hole.start
}

/// A trailing value may span lines, but not a blank one.
fn paragraph_after(text: &Folded, hole: &Range<usize>) -> usize {
    if !text.spans_lines(hole) {
        return hole.end;
    }
    let follows_blank_line = |&at: &usize| text.space_before(at).matches('\n').count() > 1;
    (hole.start + 1..hole.end).find(follows_blank_line).unwrap_or(hole.end)
}

/// The value of each hole that the fit reached.
pub(crate) fn read(template: &Template, fit: &Fit, text: &Folded) -> Vec<Value> {
    let mut values = Vec::new();
    for (index, (expressions, hole)) in gaps(template).into_iter().zip(&fit.holes).enumerate() {
        let Some(hole) = hole else { continue };
        let mut rest = text.slice(hole);
        let is_last = index + 1 == fit.holes.len();
        let uncut = rest.strip_suffix("...").or(rest.strip_suffix('…'));
        let uncut = uncut.filter(|uncut| is_last && !uncut.is_empty());
        rest = uncut.map_or(rest, str::trim_end);
        let is_cut = uncut.is_some() || fit.cut_hole == Some(index);

        let count = expressions.len();
        for (at, expression) in expressions.into_iter().enumerate() {
            let is_final = at + 1 == count;
            let split = rest.split_once(char::is_whitespace).filter(|_| !is_final);
            let (value, after) = split.unwrap_or((rest, ""));
            rest = after.trim_start();
            let (partial, hidden) = (is_cut && rest.is_empty(), is_mask(value));
            values.push(Value { expression, value: value.to_owned(), partial, hidden });
            if partial {
                break;
            }
        }
    }
    values
}

/// The expressions before, between and after the literals that hold more than white space.
fn gaps(template: &Template) -> Vec<Vec<String>> {
    let mut gaps: Vec<Vec<String>> = Vec::new();
    let mut gap: Vec<String> = Vec::new();
    let mut follows_hole = false;
    for part in template.parts() {
        match (part, gap.last_mut()) {
            (Part::Hole(next), Some(joined)) if follows_hole => joined.extend([" + ", next]),
            (Part::Hole(expression), _) => gap.push(expression.clone()),
            (Part::Literal(text), _) if Folded::is_blank(text) => {}
            (Part::Literal(_), _) => gaps.push(std::mem::take(&mut gap)),
        }
        follows_hole = matches!(part, Part::Hole(_));
    }
    gaps.push(gap);
    gaps
}

fn is_mask(value: &str) -> bool {
    let inside = value.trim_matches(['<', '>', '[', ']', '{', '}', '(', ')', '"', '\'']);
    let words = ["redacted", "hidden", "masked", "removed", "snip", "filtered", "omitted"];
    let is_filler = |c| matches!(c, '*' | 'x' | 'X' | '█' | '•');
    let is_run = inside.chars().all(|c| is_filler(c) || ".:-/".contains(c))
        && inside.chars().filter(|&c| is_filler(c)).count() >= 3;
    let is_marked = inside.len() < value.len() || inside == "REDACTED";
    is_run || (is_marked && words.iter().any(|word| inside.eq_ignore_ascii_case(word)))
}

/// Whether the format was printed as it stands. A lone `{}` is more often an empty map.
pub(crate) fn are_placeholders(values: &[Value]) -> bool {
    let is_name = |text: &str| text.chars().all(|c| c.is_ascii_alphanumeric() || "_.".contains(c));
    let is_placeholder = |value: &Value| {
        let text = value.value.as_str();
        if let Some(spec) = text.strip_prefix('%') {
            let is_spec = |c: char| c.is_ascii_digit() || "#+-.$*lhz".contains(c);
            let named = spec.strip_prefix('(').and_then(|rest| rest.split_once(')'));
            let verb = named.map_or(spec, |named| named.1).trim_start_matches(is_spec);
            return verb.len() == 1 && verb.starts_with(|c: char| c.is_ascii_alphabetic());
        }
        let braced = text.trim_start_matches(['$', '#']).strip_prefix('{');
        braced.and_then(|rest| rest.strip_suffix('}')).is_some_and(|inside| match inside {
            "" => values.len() > 1,
            _ => inside == value.expression || (values.len() > 1 && is_name(inside)),
        })
    };
    !values.is_empty() && values.iter().all(is_placeholder)
}
