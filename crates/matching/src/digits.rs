//! Which digits of a message can change its answer.
//!
//! Two lines that differ only in their digits are matched alike, unless a key, a literal or a code
//! stands in one and not in the other. A log is mostly such lines, so triage asks this once for a
//! line and need not look up its like again.

use throwsite_paste::PastedError;

use crate::evidence::looks_like_code;
use crate::fold::Folded;
use crate::{Index, Key, keys};

/// Digits, each at its offset in a line, that would together spell something in the catalog.
pub type Numeral = Vec<(usize, u8)>;

/// A line with more numerals is not worth checking.
const MOST_NUMERALS: usize = 48;

/// The keys of an index that hold a digit, in the order of their masks.
pub struct DigitKeys(Vec<Key>);

impl DigitKeys {
    pub fn new(mut keys: Vec<Key>) -> DigitKeys {
        keys.retain(|key| key.to_le_bytes().iter().any(u8::is_ascii_digit));
        keys.sort_unstable_by_key(|&key| masked_key(key));
        keys.shrink_to_fit();
        DigitKeys(keys)
    }

    /// The keys that the piece would be with other digits.
    fn like(&self, piece: Key) -> impl Iterator<Item = Key> {
        let mask = masked_key(piece);
        let from = self.0.partition_point(|&key| masked_key(key) < mask);
        self.0[from..].iter().copied().take_while(move |&key| masked_key(key) == mask)
    }
}

fn masked(byte: u8) -> u8 {
    if byte.is_ascii_digit() { b'0' } else { byte }
}

fn masked_key(key: Key) -> Key {
    Key::from_le_bytes(key.to_le_bytes().map(masked))
}

/// The numerals of an error without frames. With other digits in its line it has the same exact
/// matches, but for their values, if it spells the same of these. None if that cannot be said.
pub fn numerals<I: Index>(
    index: &mut I,
    digit_keys: &DigitKeys,
    error: &PastedError,
) -> Result<Option<Vec<Numeral>>, I::Error> {
    let line = error.line.as_str();
    let has_wide_digits = line.contains(|c| ('０'..='９').contains(&c));
    if has_wide_digits || !error.frames.is_empty() || !error.other_readings.is_empty() {
        return Ok(None);
    }
    let text = Folded::new(line);
    let message = text.position(line.len() - error.message.len());
    let mut numerals = Vec::new();
    let mut watch = |at: usize, spelling: &[u8]| {
        let digits = (at..).zip(spelling).filter(|(_, byte)| byte.is_ascii_digit());
        numerals.push(digits.map(|(at, &digit)| (text.start_of(at), digit)).collect::<Numeral>());
        numerals.len() <= MOST_NUMERALS
    };

    for place in keys::places(text.len(), message) {
        let piece = &text.bytes[place.clone()];
        let has_digit = piece.iter().any(u8::is_ascii_digit);
        if has_digit
            && !digit_keys.like(keys::key(piece)).all(|key| watch(place.start, &key.to_le_bytes()))
        {
            return Ok(None);
        }
    }

    let mask: Vec<u8> = text.bytes.iter().copied().map(masked).collect();
    let places_of = |literal: &[u8]| -> Vec<usize> {
        let is_alike = |&at: &usize| {
            mask[at..].iter().copied().take(literal.len()).eq(literal.iter().copied().map(masked))
        };
        (0..mask.len()).filter(is_alike).collect()
    };
    for key in keys::probe(index.filter(), &text.bytes, message) {
        for wording in index.wordings(key)?.iter() {
            let literals = || wording.literals.iter().map(|literal| &literal.folded[..]);
            let numbered = literals().filter(|literal| literal.iter().any(u8::is_ascii_digit));
            for literal in numbered.take_while(|_| literals().all(|any| !places_of(any).is_empty()))
            {
                if !places_of(literal).into_iter().all(|at| watch(at, literal)) {
                    return Ok(None);
                }
            }
        }
    }

    let mut start = 0;
    for word in line.as_bytes().split(|&byte| !byte.is_ascii_alphanumeric() && byte != b'_') {
        if str::from_utf8(word).is_ok_and(looks_like_code) && !watch(text.position(start), word) {
            return Ok(None);
        }
        start += word.len() + 1;
    }
    Ok(Some(numerals))
}
