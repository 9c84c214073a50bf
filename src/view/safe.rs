//! Keeps other people's text from steering the terminal.

use std::fmt::{self, Write as _};
use std::io::{self, Write};

use serde::Serialize;

/// Text on one line, with control characters spelled out as `\n` or `\u{1b}`.
pub(crate) struct Inline<'a>(pub(crate) &'a str);

/// The same, but line breaks and tabs are kept.
pub(crate) struct Block<'a>(pub(crate) &'a str);

/// C0 and C1 controls, and the marks that reorder text or break its lines.
fn is_unsafe(c: char) -> bool {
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

pub(crate) fn json(out: &mut dyn Write, value: &impl Serialize) -> io::Result<()> {
    write_json(out, &serde_json::to_string_pretty(value)?)
}

pub(crate) fn json_line(out: &mut dyn Write, value: &impl Serialize) -> io::Result<()> {
    write_json(out, &serde_json::to_string(value)?)
}

/// JSON must escape only C0. The others can only stand in strings, where an escape means the same.
pub(crate) fn write_json(out: &mut dyn Write, json: &str) -> io::Result<()> {
    let mut written = 0;
    for (at, c) in json.char_indices().filter(|&(_, c)| c > '~' && is_unsafe(c)) {
        write!(out, "{}\\u{:04x}", &json[written..at], u32::from(c))?;
        written = at + c.len_utf8();
    }
    writeln!(out, "{}", &json[written..])
}
