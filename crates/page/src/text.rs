//! Numbers and other people's text, as every front prints them.

use std::fmt::Display;

use throwsite_model::code_span;

use crate::Inline;

/// A count as `12,345`.
pub fn thousands(count: impl Display) -> String {
    let mut digits = count.to_string();
    for at in (1..digits.len()).rev().skip(2).step_by(3) {
        digits.insert(at, ',');
    }
    digits
}

/// `1 file`, `2 files`, `3 libraries`
pub fn counted(count: impl Display, noun: &str) -> String {
    let count = thousands(count);
    match noun.strip_suffix('y').filter(|stem| !stem.ends_with(['a', 'e', 'o', 'u'])) {
        _ if count == "1" => format!("1 {noun}"),
        Some(stem) => format!("{count} {stem}ies"),
        None => format!("{count} {noun}s"),
    }
}

/// At most this many characters, and an ellipsis if there were more.
pub fn clipped(text: &str, chars: usize) -> String {
    match text.char_indices().nth(chars) {
        Some((end, _)) => format!("{}…", &text[..end]),
        None => text.to_owned(),
    }
}

/// A Markdown code span on one line, which the text cannot close.
pub fn inline_code(text: &str) -> String {
    code_span(&Inline(text).to_string())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn digits_are_grouped_in_threes() {
        assert_eq!([999, 1000, 1234567].map(thousands), ["999", "1,000", "1,234,567"]);
    }

    #[test]
    fn a_noun_agrees_with_its_count() {
        let all = [(1, "library"), (2, "library"), (2, "day"), (0, "file")];
        let all = all.map(|(count, noun)| counted(count, noun));
        assert_eq!(all, ["1 library", "2 libraries", "2 days", "0 files"]);
    }
}
