//! Keeps other people's text from steering the terminal.

use std::fmt::{self, Write as _};

/// Text on one line, with control characters spelled out as `\n` or `\u{1b}`.
pub struct Inline<'a>(pub &'a str);

/// The same, but line breaks and tabs are kept.
pub struct Block<'a>(pub &'a str);

/// C0 and C1 controls, and the marks that reorder text or break its lines.
pub fn is_unsafe(c: char) -> bool {
    c.is_control()
        || matches!(c, '\u{61c}' | '\u{200e}' | '\u{200f}')
        || matches!(c, '\u{2028}'..='\u{202e}' | '\u{2066}'..='\u{2069}')
}

fn spell(f: &mut fmt::Formatter<'_>, text: &str, kept: &[char]) -> fmt::Result {
    text.chars().try_for_each(|c| match is_unsafe(c) && !kept.contains(&c) {
        true => write!(f, "{}", c.escape_default()),
        false => f.write_char(c),
    })
}

impl fmt::Display for Inline<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        spell(f, self.0, &[])
    }
}

impl fmt::Display for Block<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        spell(f, self.0, &['\n', '\t'])
    }
}
