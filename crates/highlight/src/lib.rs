//! Finds the comments, strings, numbers and keywords in source text.
//!
//! It only looks at characters, so it costs microseconds and needs no grammar. A mistake, such as
//! a quote in a regex literal, ends with its line.

mod syntax;

use std::ops::RangeInclusive;

use throwsite_model::Language;

use syntax::Syntax;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Kind {
    Plain,
    Comment,
    String,
    Number,
    Keyword,
}

/// One line as pieces that, joined, give it back.
pub type Line<'a> = Vec<(Kind, &'a str)>;

/// The wanted lines, counted from 1, of a whole file, whose start says if they lie in a comment.
pub fn lines(text: &str, language: Option<Language>, wanted: RangeInclusive<u32>) -> Vec<Line<'_>> {
    let syntax = language.map(Syntax::of);
    let (mut lines, mut line, mut number) = (Vec::new(), Line::new(), 1);
    let mut rest = text;
    while !rest.is_empty() && number <= *wanted.end() {
        let (mut kind, length) =
            syntax.as_ref().map_or((Kind::Plain, rest.len()), |s| s.next(rest));
        let (token, after) = rest.split_at(length);
        rest = after;
        for piece in token.split_inclusive('\n') {
            let (body, ends_line) = piece.strip_suffix('\n').map_or((piece, false), |b| (b, true));
            if wanted.contains(&number) {
                if kind == Kind::Keyword && !syntax.as_ref().is_some_and(|s| s.is_keyword(body)) {
                    kind = Kind::Plain;
                }
                line.extend(Some((kind, body)).filter(|_| !body.is_empty()));
                lines.extend(ends_line.then(|| std::mem::take(&mut line)));
            }
            number += u32::from(ends_line);
        }
    }
    lines.extend(Some(line).filter(|line| !line.is_empty()));
    lines
}

impl Syntax {
    /// The kind and length of the token that starts the text. Every word is given as a keyword,
    /// and is looked up only if it is shown.
    fn next(&self, text: &str) -> (Kind, usize) {
        let bytes = text.as_bytes();
        let is_word = |byte: u8| byte.is_ascii_alphanumeric() || byte == b'_' || !byte.is_ascii();
        let run = |fits: &dyn Fn(u8) -> bool| bytes.iter().take_while(|&&byte| fits(byte)).count();
        match bytes[0] {
            b'0'..=b'9' => (Kind::Number, run(&|byte| is_word(byte) || byte == b'.')),
            byte if is_word(byte) => (Kind::Keyword, run(&is_word)),
            b' ' | b'\n' | b'\t' => (Kind::Plain, run(&|byte| byte.is_ascii_whitespace())),
            b'/' | b'#' if self.line_comments.iter().any(|mark| text.starts_with(mark)) => {
                (Kind::Comment, text.find('\n').unwrap_or(text.len()))
            }
            b'/' if self.line_comments.contains(&"//") && text.starts_with("/*") => {
                (Kind::Comment, text[2..].find("*/").map_or(text.len(), |at| at + 4))
            }
            b'"' | b'\'' | b'`' => {
                self.string(text).map_or((Kind::Plain, 1), |n| (Kind::String, n))
            }
            _ => (Kind::Plain, 1),
        }
    }

    /// The length of the string that starts the text, if it is closed where it must be.
    fn string(&self, text: &str) -> Option<usize> {
        let long = self.long_quotes.iter().find(|quote| text.starts_with(**quote));
        let quote = long.map_or(&text[..1], |quote| quote);
        let mut chars = text.char_indices().skip(quote.len());
        while let Some((at, c)) = chars.next() {
            match c {
                _ if text[at..].starts_with(quote) => return Some(at + quote.len()),
                '\\' if !(quote == "`" && self.has_raw_backticks) => _ = chars.next(),
                '\n' if long.is_none() => return None,
                // A lifetime or a symbol, and no character.
                _ if quote == "'"
                    && self.has_lone_quotes
                    && at > 1
                    && !text[1..].starts_with('\\') =>
                {
                    return None;
                }
                _ => {}
            }
        }
        long.map(|_| text.len())
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// Writes each token that is not plain as `K<text>`, with its kind's first letter.
    fn marked(language: Language, text: &str, wanted: RangeInclusive<u32>) -> String {
        let mark = |&(kind, text): &(Kind, &str)| match kind {
            Kind::Plain => text.to_owned(),
            _ => format!("{}<{text}>", &format!("{kind:?}")[..1]),
        };
        let lines = lines(text, Some(language), wanted);
        lines.iter().map(|line| line.iter().map(mark).collect::<String>() + "\n").collect()
    }

    #[test]
    fn a_window_knows_that_it_starts_inside_a_comment() {
        let text = "/* if\n \"窑\" */ if (n > 1.5)\n\n  throw e(\"a \\\" // b\"); // c\nlater";
        let expected =
            "C< \"窑\" */> K<if> (n > N<1.5>)\n\n  K<throw> e(S<\"a \\\" // b\">); C<// c>\n";
        assert_eq!(marked(Language::Java, text, 2..=4), expected);
    }

    #[test]
    fn each_language_has_its_own_quotes_and_comments() {
        let python = marked(Language::Python, "'''a\nb''' // 2 # c", 1..=9);
        assert_eq!(python, "S<'''a>\nS<b'''> // N<2> C<# c>\n");
        let rust = marked(Language::Rust, "fn f<'a>(x: &'a u8) { '\\n'; 'é' }", 1..=1);
        assert_eq!(rust, "K<fn> f<'a>(x: &'a u8) { S<'\\n'>; S<'é'> }\n");
        assert_eq!(marked(Language::Go, "`a\\` nil", 1..=1), "S<`a\\`> K<nil>\n");
    }

    #[test]
    fn a_stray_quote_ends_with_its_line() {
        assert_eq!(marked(Language::JavaScript, "/'/\nthrow 'x'", 2..=2), "K<throw> S<'x'>\n");
    }
}
