//! Quotes source text for messages, holes and guards.

use super::Walker;
use super::value::Place;
use crate::form::Span;
use crate::symbols::Source;

impl<'a> Walker<'a> {
    pub(super) fn raw(&self, place: Place) -> &'a str {
        place.span.of(self.symbols.sources[place.file].text)
    }

    pub(super) fn quote(&self, place: Place) -> String {
        quote(&self.symbols.sources[place.file], place.span)
    }
}

/// Source text on one line: without comments, and with one space for each run between tokens.
pub(crate) fn quote(source: &Source<'_>, span: Span) -> String {
    let comments = &source.unit.comments;
    let first = comments.partition_point(|comment| comment.start() < span.start());
    let mut code = String::new();
    let mut at = span.start();
    for comment in comments[first..].iter().take_while(|comment| span.contains(**comment)) {
        code.push_str(Span::new(at, comment.start()).of(source.text));
        code.push(' ');
        at = comment.end();
    }
    code.push_str(Span::new(at, span.end()).of(source.text));

    let mut quoted = String::with_capacity(code.len());
    for (stretch, is_string) in stretches(&code.replace("\\\n", " ")) {
        for c in stretch.chars() {
            match c {
                _ if is_string || !c.is_whitespace() => quoted.push(c),
                _ if quoted.ends_with(' ') => {}
                _ => quoted.push(' '),
            }
        }
    }
    quoted.trim().to_owned()
}

/// Splits code into stretches outside and inside quotes. A quote that is not closed on its line,
/// such as a lifetime's, is code.
pub(crate) fn stretches(code: &str) -> Vec<(&str, bool)> {
    let mut stretches = Vec::new();
    let (mut rest, mut from) = (code, 0);
    while let Some(open) = rest[from..].find(['"', '\'', '`']).map(|open| open + from) {
        let quote = rest.as_bytes()[open];
        let mut is_escaped = false;
        let ends = |byte: &u8| {
            let ends = !is_escaped && (*byte == quote || *byte == b'\n');
            is_escaped = !is_escaped && *byte == b'\\';
            ends
        };
        match rest.as_bytes()[open + 1..].iter().position(ends).map(|length| open + 1 + length) {
            Some(close) if rest.as_bytes()[close] == quote => {
                stretches.extend([(&rest[..open], false), (&rest[open..=close], true)]);
                (rest, from) = (&rest[close + 1..], 0);
            }
            _ => from = open + 1,
        }
    }
    stretches.push((rest, false));
    stretches
}
