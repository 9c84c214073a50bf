//! Quotes source text for messages, holes and guards.

use super::Walker;
use super::effort::Work;
use super::value::Place;
use crate::form::Span;
use crate::symbols::Source;

const QUOTES: [char; 3] = ['"', '\'', '`'];

impl<'a> Walker<'a> {
    pub(super) fn raw(&self, place: Place) -> &'a str {
        place.span.of(self.symbols.sources[place.file].text)
    }

    pub(super) fn quote(&self, place: Place) -> String {
        self.effort.pay(Work::QuotedByte, self.raw(place).len());
        if self.effort.is_spent() {
            return String::new();
        }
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
    let (mut done, mut from) = (0, 0);
    // For each kind of quote, the end of the line on which one was last left open. No later one
    // closes there either, and to look again each time would cost the line's square.
    let mut unclosed_until = [0; QUOTES.len()];
    while let Some(open) = code[from..].find(QUOTES).map(|open| open + from) {
        let quote = code.as_bytes()[open];
        let kind = QUOTES.iter().position(|&it| it == char::from(quote)).unwrap_or_default();
        from = open + 1;
        if open < unclosed_until[kind] {
            continue;
        }
        let mut is_escaped = false;
        let ends = |byte: &u8| {
            let ends = !is_escaped && (*byte == quote || *byte == b'\n');
            is_escaped = !is_escaped && *byte == b'\\';
            ends
        };
        let end = code.as_bytes()[from..].iter().position(ends).map_or(code.len(), |at| from + at);
        if code.as_bytes().get(end) == Some(&quote) {
            stretches.extend([(&code[done..open], false), (&code[open..=end], true)]);
            (done, from) = (end + 1, end + 1);
        } else {
            unclosed_until[kind] = end;
        }
    }
    stretches.push((&code[done..], false));
    stretches
}

#[cfg(test)]
mod tests {
    use super::stretches;

    #[test]
    fn a_quote_that_its_line_leaves_open_is_code() {
        let expected =
            [("&'a \\' ", false), ("\"b\"", true), ("\n", false), ("'c'", true), ("", false)];
        assert_eq!(stretches("&'a \\' \"b\"\n'c'"), expected);
        let escaped = "\\\"".repeat(500_000);
        assert!(stretches(&escaped) == [(&*escaped, false)]);
    }
}
