//! Lines, quotations and the names in a piece of code.

use crate::eval::{quote, stretches};
use crate::form::Span;
use crate::symbols::Source;

/// Longer code is not quoted as a fact.
const LONGEST_QUOTE: usize = 140;

/// Where a text's lines break.
pub(super) struct Lines {
    breaks: Vec<u32>,
    len: usize,
}

impl Lines {
    pub(super) fn new(text: &str) -> Lines {
        let breaks = memchr::memchr_iter(b'\n', text.as_bytes()).map(|at| at as u32).collect();
        Lines { breaks, len: text.len() }
    }

    /// From 1.
    pub(super) fn number(&self, at: usize) -> u32 {
        self.breaks.partition_point(|&end| (end as usize) < at) as u32 + 1
    }

    pub(super) fn span(&self, line: u32) -> Span {
        let end_of = |line: u32| self.breaks.get(line as usize - 1).map_or(self.len, |&at| at as _);
        Span::new(if line > 1 { end_of(line - 1) + 1 } else { 0 }, end_of(line))
    }
}

/// Code on one line, unless it is too long to read at a glance.
pub(super) fn short_quote(source: &Source<'_>, span: Span) -> Option<String> {
    let code = (span.end() - span.start() <= 4 * LONGEST_QUOTE).then(|| quote(source, span))?;
    let code = code.trim_end_matches(';');
    (!code.is_empty() && code.len() <= LONGEST_QUOTE).then(|| code.to_owned())
}

pub(super) fn is_word(c: char) -> bool {
    c.is_alphanumeric() || matches!(c, '_' | '$' | '@' | '#')
}

pub(super) fn has_word(code: &str, word: &str) -> bool {
    let is_whole = |(at, _): (usize, &str)| {
        !code[..at].ends_with(is_word) && !code[at + word.len()..].starts_with(is_word)
    };
    code.match_indices(word).any(is_whole)
}

/// A name as the shared form has it, without the sigil that PHP or Ruby writes.
pub(super) fn bare(name: &str) -> &str {
    name.trim_start_matches(['$', '@'])
}

/// A name that a path such as `a.b.c` starts with.
pub(super) struct Root<'c> {
    pub name: &'c str,
    /// Whether it is written as a member of the function's own object.
    pub is_own: bool,
    pub is_called: bool,
}

/// `receiver` is what the function calls its own object, if not `this` or `self`.
pub(super) fn roots<'c>(code: &'c str, receiver: Option<&str>) -> Vec<Root<'c>> {
    let is_this = |word: &str| matches!(bare(word), "this" | "self") || Some(word) == receiver;
    let mut roots = Vec::new();
    for (mut rest, _) in stretches(code).into_iter().filter(|(_, is_string)| !is_string) {
        let mut previous = "";
        while let Some(start) = rest.find(is_word) {
            let end = rest[start..].find(|c| !is_word(c)).map_or(rest.len(), |len| start + len);
            let (gap, name) = (&rest[..start], &rest[start..end]);
            rest = &rest[end..];
            let is_member = [".", "->", "::"].iter().any(|dot| gap.ends_with(dot));
            let is_own = name.starts_with('@') || matches!(gap, "." | "->") && is_this(previous);
            if (is_own || !is_member) && !is_this(name) && !name.starts_with(char::is_numeric) {
                roots.push(Root { name, is_own, is_called: rest.starts_with('(') });
            }
            previous = name;
        }
    }
    roots
}

/// A file's name up to its first dot.
pub(super) fn stem(path: &str) -> &str {
    path.rsplit('/').next().and_then(|name| name.split('.').next()).unwrap_or(path)
}
