//! The form in which templates and pasted text are compared.

use std::ops::Range;

/// Text without white space, in lower case and with plain punctuation, and the way back.
///
/// White space is dropped rather than collapsed because a hard wrap may add a break inside a word
/// or lose the one between two.
pub(crate) struct Folded<'a> {
    pub(crate) original: &'a str,
    pub(crate) bytes: Vec<u8>,
    /// Where each byte stands in the original.
    offsets: Vec<u32>,
}

impl<'a> Folded<'a> {
    pub(crate) fn new(original: &'a str) -> Folded<'a> {
        // No character grows when folded.
        let mut bytes = vec![0; original.len()];
        let mut offsets = vec![0; original.len()];
        let mut len = 0;
        if original.is_ascii() {
            for (at, byte) in original.bytes().enumerate() {
                (bytes[len], offsets[len]) = (byte.to_ascii_lowercase(), at as u32);
                len += usize::from(byte > b' ');
            }
        } else {
            for (at, c) in original.char_indices() {
                for byte in plain(c, &mut [0; 4]).bytes() {
                    (bytes[len], offsets[len]) = (byte.to_ascii_lowercase(), at as u32);
                    len += 1;
                }
            }
        }
        bytes.truncate(len);
        offsets.truncate(len);
        Folded { original, bytes, offsets }
    }

    /// Whether folding leaves nothing of a text.
    pub(crate) fn is_blank(text: &str) -> bool {
        text.chars().all(|c| plain(c, &mut [0; 4]).is_empty())
    }

    pub(crate) fn len(&self) -> usize {
        self.bytes.len()
    }

    /// The first folded position at or after an offset of the original.
    pub(crate) fn position(&self, offset: usize) -> usize {
        self.offsets.partition_point(|&at| (at as usize) < offset)
    }

    /// Where the byte at this position starts in the original.
    pub(crate) fn start_of(&self, at: usize) -> usize {
        self.offsets.get(at).map_or(self.original.len(), |&offset| offset as usize)
    }

    /// Where the byte before this position ends in the original.
    fn end_before(&self, at: usize) -> usize {
        let last = at.checked_sub(1).map(|last| self.offsets[last] as usize);
        last.map_or(0, |offset| self.original.ceil_char_boundary(offset + 1))
    }

    /// The original text of a range, without white space around it.
    pub(crate) fn slice(&self, range: &Range<usize>) -> &'a str {
        let start = self.start_of(range.start);
        &self.original[start..self.end_before(range.end).max(start)]
    }

    /// The white space that was dropped before this position.
    pub(crate) fn space_before(&self, at: usize) -> &'a str {
        let end = self.start_of(at);
        &self.original[self.end_before(at).min(end)..end]
    }

    pub(crate) fn is_spaced(&self, at: usize) -> bool {
        !self.space_before(at).is_empty()
    }

    pub(crate) fn starts_line(&self, at: usize) -> bool {
        self.space_before(at).contains('\n')
    }

    pub(crate) fn spans_lines(&self, range: &Range<usize>) -> bool {
        self.slice(range).contains('\n')
    }

    /// Whether this position is in the middle of a word, in a script that has spaces.
    pub(crate) fn splits_word(&self, at: usize) -> bool {
        let is_word = |at: usize| self.bytes.get(at).is_some_and(u8::is_ascii_alphanumeric);
        at > 0 && is_word(at - 1) && is_word(at) && !self.is_spaced(at)
    }

    /// Whether the byte at this position is one of these marks and makes one name of the words on
    /// its two sides, as in `reed_width` or `warp.txt`.
    pub(crate) fn joins_words(&self, at: usize, marks: &[u8]) -> bool {
        let is_word = |at: usize| self.bytes.get(at).is_some_and(u8::is_ascii_alphanumeric);
        let is_between = at > 0 && is_word(at - 1) && is_word(at + 1);
        is_between
            && marks.contains(&self.bytes[at])
            && !self.is_spaced(at)
            && !self.is_spaced(at + 1)
    }

    /// Whether the byte at this position was a capital letter.
    pub(crate) fn is_capital(&self, at: usize) -> bool {
        self.original.as_bytes()[self.offsets[at] as usize].is_ascii_uppercase()
    }
}

/// What stands for a character: nothing for space, and ASCII for its typographic variants.
fn plain(c: char, buffer: &mut [u8; 4]) -> &str {
    match c {
        '‘' | '’' | '‚' | '′' => "'",
        '“' | '”' | '„' | '″' => "\"",
        '‐'..='―' | '−' => "-",
        '…' => "...",
        '。' => ".",
        '\0'..=' ' | '\u{ad}' | '\u{200b}'..='\u{200f}' | '\u{2060}' | '\u{feff}' => "",
        '！'..='～' => char::from((c as u32 - 0xfee0) as u8).encode_utf8(buffer),
        _ if c.is_whitespace() => "",
        _ => c.encode_utf8(buffer),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_folded_range_leads_back_to_the_text_as_it_was_typed() {
        let text = Folded::new("Tray：\u{a0}‘Top  row’\n满…");
        assert_eq!(text.bytes, "tray:'toprow'满...".as_bytes());
        assert_eq!(text.slice(&(5..13)), "‘Top  row’");
        assert!(text.is_spaced(5) && text.starts_line(13) && text.splits_word(2));
    }
}
