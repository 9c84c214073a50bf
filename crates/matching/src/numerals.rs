//! Which digits of a message can change its answer.
//!
//! Two lines that differ only in numbers and hexadecimal ids are matched alike, unless a key, a
//! literal or a code stands in one and not in the other. A log is mostly such lines, so triage asks
//! this once for a line and need not look up its like again.

use std::sync::Arc;

use throwsite_paste::PastedError;

use crate::evidence::looks_like_code;
use crate::fold::Folded;
use crate::hit::is_negligible;
use crate::{Index, Key, Wording, keys};

/// Digits, each at its offset in a line, that would together spell something in the catalog.
pub type Numeral = Vec<(usize, u8)>;

/// A line with more numerals, or that could spell more keys, is not worth checking.
const MOST_NUMERALS: usize = 256;
const MOST_KEYS: usize = 4096;
const SHORTEST_ID: usize = 8;
/// What a mask has for a digit, and for a place in an id. No text holds the second.
const DIGIT: u8 = b'0';
const HEX: u8 = 0xff;

fn is_hex(byte: u8) -> bool {
    matches!(byte, b'0'..=b'9' | b'a'..=b'f')
}

/// Writes what the line has in common with all that differ from it only in numbers and ids.
pub fn mask(line: &str, mask: &mut Vec<u8>) {
    mask.clear();
    mask.extend(line.bytes().map(|byte| if byte.is_ascii_digit() { DIGIT } else { byte }));
    let is_id_byte = |byte: &&u8| is_hex(**byte) || **byte == b'-';
    // Every id covers one of the places that are tried.
    let mut at = 0;
    while at < mask.len() {
        let end = at + mask[at..].iter().take_while(is_id_byte).count();
        if end > at {
            let start = at - mask[..at].iter().rev().take_while(is_id_byte).count();
            mask_id(&mut mask[start..end]);
        }
        at = end + SHORTEST_ID;
    }
}

/// An id keeps its first place, by which a header tells a number from a name.
fn mask_id(run: &mut [u8]) {
    if run.len() >= SHORTEST_ID && run.contains(&DIGIT) && run.iter().any(u8::is_ascii_lowercase) {
        run[1..].iter_mut().filter(|byte| **byte != b'-').for_each(|byte| *byte = HEX);
    }
}

/// What a key has in common with all that differ from it only in hexadecimal digits.
pub fn mask_key(key: Key) -> Key {
    Key::from_le_bytes(key.to_le_bytes().map(|byte| if is_hex(byte) { DIGIT } else { byte }))
}

/// A folded line, and what may vary in it.
struct Varying<'a> {
    text: Folded<'a>,
    mask: Vec<u8>,
}

impl Varying<'_> {
    fn varies(&self, at: usize) -> bool {
        matches!(self.mask[at], DIGIT | HEX)
    }

    /// What it would take for the spelling to stand here, if it can.
    fn numeral(&self, at: usize, spelling: &[u8]) -> Option<Numeral> {
        let can_be = |(at, &byte): (usize, &u8)| match self.mask.get(at) {
            Some(&DIGIT) => byte.is_ascii_digit(),
            Some(&HEX) => is_hex(byte),
            _ => self.text.bytes.get(at) == Some(&byte),
        };
        let open = (at..).zip(spelling).filter(|&(at, _)| self.varies(at));
        let numeral = || open.map(|(at, &byte)| (self.text.start_of(at), byte)).collect();
        (at..).zip(spelling).all(can_be).then(numeral)
    }

    fn anywhere(&self, spelling: &[u8]) -> Vec<Numeral> {
        (0..self.mask.len()).filter_map(|at| self.numeral(at, spelling)).collect()
    }
}

/// The numerals of an error without frames, given its line's mask. Another line of that mask has
/// the same exact matches, but for their values, if it spells the same numerals.
pub fn numerals<I: Index>(
    index: &mut I,
    error: &PastedError,
    mask: &[u8],
) -> Result<Option<Vec<Numeral>>, I::Error> {
    let has_wide_forms =
        error.line.contains(|c: char| ('０'..='ｚ').contains(&c) && c.is_alphanumeric());
    if has_wide_forms || !error.frames.is_empty() || !error.other_readings.is_empty() {
        return Ok(None);
    }
    let text = Folded::new(&error.line);
    let message = text.position(error.line.len() - error.message.len());
    let line = Varying { mask: (0..text.len()).map(|at| mask[text.start_of(at)]).collect(), text };
    let mut numerals = Vec::new();

    // A wording matters only if some line of this mask has all its literals.
    let mut add_wordings = |wordings: &[Arc<Wording>]| {
        let mut matters = false;
        for wording in wordings.iter().filter(|w| !is_negligible(w, line.text.len() - message)) {
            let places = wording.literals.iter().map(|literal| line.anywhere(&literal.folded));
            let places: Option<Vec<_>> =
                places.map(|all| (!all.is_empty()).then_some(all)).collect();
            matters |= places.is_some();
            numerals.extend(places.into_iter().flatten().flatten());
        }
        matters
    };
    add_wordings(&keys::keyed(index, (&line.text.bytes, message), |_| true)?);

    let mut keys = Vec::new();
    for place in keys::places(line.text.len(), message)
        .filter(|place| place.clone().any(|at| line.varies(at)))
    {
        for &key in index.keys_like(mask_key(keys::key(&line.text.bytes[place.clone()])))?.iter() {
            let numeral = line.numeral(place.start, &key.to_le_bytes()[..place.len()]);
            keys.extend(numeral.map(|numeral| (key, numeral)));
        }
        if keys.len() > MOST_KEYS {
            return Ok(None);
        }
    }
    keys.sort_unstable();
    let mut spelled = Vec::new();
    for same in keys.chunk_by(|a, b| a.0 == b.0) {
        let mut wordings = Vec::new();
        index.wordings(same[0].0, |_| true, &mut wordings)?;
        if add_wordings(&wordings) {
            spelled.extend(same.iter().map(|(_, numeral)| numeral.clone()));
        }
    }
    numerals.extend(spelled);

    let mut start = 0;
    for word in error.line.as_bytes().split(|&byte| !byte.is_ascii_alphanumeric() && byte != b'_') {
        if str::from_utf8(word).is_ok_and(looks_like_code) {
            numerals.extend(line.numeral(line.text.position(start), &word.to_ascii_lowercase()));
        }
        start += word.len() + 1;
    }
    numerals.retain(|numeral| !numeral.is_empty());
    numerals.sort_unstable();
    numerals.dedup();
    Ok((numerals.len() <= MOST_NUMERALS).then_some(numerals))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_mask_hides_numbers_and_ids_but_no_word() {
        let masked = |line| {
            let mut bytes = Vec::new();
            mask(line, &mut bytes);
            bytes
                .iter()
                .map(|&byte| if byte == HEX { '#' } else { char::from(byte) })
                .collect::<String>()
        };
        assert_eq!(
            masked("faded 2029-03-04 at 0x3fa9c0de1, bad-decade"),
            "faded 0000-00-00 at 0x0########, bad-decade"
        );
        assert_eq!(masked("job 7c9e6679-7425"), "job 0#######-####");
    }
}
