//! The pieces of literal text under which wordings are filed, and their search in a text.
//!
//! A wording that fits a text has each of its literals in it, and so each piece of them. Probing
//! every position of the text therefore finds it under whichever piece it was filed.

use std::ops::Range;
use std::sync::Arc;

use crate::{Index, Tag, Wording};

/// Up to eight bytes of folded text, the first lowest. Folded text has no zero byte.
pub type Key = u64;

const LONG: usize = 8;
const SHORT: usize = 4;

/// From this length on a wording has a key in each half, so that either half finds it.
const TWO_KEYS: usize = 24;

/// Picks the keys of a wording: the rarest pieces that are free, else the least used. `load` tells
/// how many wordings a key has.
pub fn choose_keys<E>(
    wording: &Wording,
    is_taken: impl Fn(Key) -> bool,
    mut load: impl FnMut(Key) -> Result<u32, E>,
) -> Result<Vec<Key>, E> {
    let literals = || wording.literals.iter().map(|literal| &literal.folded);
    let longest = literals().map(Vec::len).max().unwrap_or(1);
    let width = [LONG, SHORT].into_iter().find(|&width| width <= longest).unwrap_or(longest);
    let pieces: Vec<Key> = literals().flat_map(|text| text.windows(width)).map(key).collect();
    let halves = if wording.len >= TWO_KEYS { 2 } else { 1 };

    let mut keys = Vec::new();
    for half in pieces.chunks(pieces.len().div_ceil(halves).max(1)) {
        let free = half.iter().filter(|&&piece| !is_taken(piece));
        if let Some(&piece) = free.min_by_key(|&&piece| commonness(piece)) {
            keys.push(piece);
            continue;
        }
        let loaded = half.iter().map(|&piece| Ok((load(piece)?, commonness(piece), piece)));
        keys.extend(loaded.collect::<Result<Vec<_>, E>>()?.into_iter().min().map(|least| least.2));
    }
    keys.dedup();
    Ok(keys)
}

pub(crate) fn key(piece: &[u8]) -> Key {
    let mut bytes = [0; LONG];
    bytes[..piece.len()].copy_from_slice(piece);
    Key::from_le_bytes(bytes)
}

/// A guess at how often a piece occurs in logs, from the frequency of its letters.
fn commonness(piece: Key) -> u32 {
    let of_byte = |byte: u8| match byte {
        b'e' | b't' | b'a' | b'o' | b'i' | b'n' | b'r' | b's' | b'0'..=b'9' => 3,
        b'c' | b'd' | b'l' | b'u' | b'p' | b'm' | b'.' | b':' | b'-' | b'=' => 2,
        b'f' | b'g' | b'h' | b'b' => 1,
        _ => 0,
    };
    piece.to_le_bytes().into_iter().map(of_byte).sum()
}

/// The wordings that have a key in a folded text and a wanted tag, with repeats.
pub(crate) fn keyed<I: Index>(
    index: &mut I,
    (text, message): (&[u8], usize),
    is_wanted: impl Fn(Tag) -> bool,
) -> Result<Vec<Arc<Wording>>, I::Error> {
    let mut wordings = Vec::new();
    for key in probe(index.filter(2 * text.len())?, text, message) {
        index.wordings(key, &is_wanted, &mut wordings)?;
    }
    Ok(wordings)
}

/// The keys in a folded text that may be filed, without repeats. A literal of under four bytes
/// says so little that it counts only at an end of the message, which starts at `message`.
fn probe(filter: &Filter, text: &[u8], message: usize) -> Vec<Key> {
    let mut keys = Vec::new();
    let mut try_key = |key| {
        if filter.may_hold(key) {
            keys.push(key);
        }
    };
    let (long, _) = text.split_at(text.len().saturating_sub(LONG - 1));
    for piece in text.array_windows::<LONG>() {
        let piece = Key::from_le_bytes(*piece);
        try_key(piece);
        try_key(piece & Key::from(u32::MAX));
    }
    text[long.len()..].windows(SHORT).for_each(|piece| try_key(key(piece)));
    let message = &text[message..];
    for width in 1..SHORT.min(message.len() + 1) {
        try_key(key(&message[..width]));
        try_key(key(&message[message.len() - width..]));
    }
    keys.sort_unstable();
    keys.dedup();
    keys
}

/// The pieces that `probe` tries in a text of this length.
pub(crate) fn places(len: usize, message: usize) -> impl Iterator<Item = Range<usize>> {
    let anywhere = (0..len).flat_map(|at| [at..at + SHORT, at..at + LONG]);
    let widths = 1..SHORT.min(len - message + 1);
    let at_ends = widths.flat_map(move |width| [message..message + width, len - width..len]);
    anywhere.filter(move |place| place.end <= len).chain(at_ends)
}

/// A Bloom filter over the keys in use. A key's bits share one word, so a probe is one load.
pub struct Filter {
    words: Vec<u64>,
}

impl Filter {
    /// At this load, one probe in 200 is a false alarm.
    const KEYS_PER_WORD: usize = 4;
    const FEWEST_WORDS: usize = 4096;

    /// An empty filter with room for this many keys.
    pub fn with_room(keys: usize) -> Filter {
        let words = (keys / Filter::KEYS_PER_WORD + 1).next_power_of_two();
        Filter { words: vec![0; words.max(Filter::FEWEST_WORDS)] }
    }

    /// A filter that may hold any key.
    pub fn open() -> Filter {
        Filter { words: vec![u64::MAX] }
    }

    /// Takes what `words` gave, or nothing if that cannot have been it.
    pub fn from_words(words: Vec<u64>) -> Option<Filter> {
        words.len().is_power_of_two().then_some(Filter { words })
    }

    pub fn words(&self) -> &[u64] {
        &self.words
    }

    pub fn room(&self) -> usize {
        self.words.len() * Filter::KEYS_PER_WORD
    }

    /// Adds a key, and gives the index of the word that holds it.
    pub fn insert(&mut self, key: Key) -> usize {
        let (word, bits) = self.locate(key);
        self.words[word] |= bits;
        word
    }

    #[inline]
    pub fn may_hold(&self, key: Key) -> bool {
        let (word, bits) = self.locate(key);
        self.words[word] & bits == bits
    }

    #[inline]
    fn locate(&self, key: Key) -> (usize, u64) {
        let product = u128::from(key ^ 0x243f_6a88_85a3_08d3) * 0x9e37_79b9_7f4a_7c15;
        let hash = (product >> 64) as u64 ^ product as u64;
        let bit = |shift: u32| 1 << (hash >> shift & 63);
        ((hash >> 32) as usize & (self.words.len() - 1), bit(0) | bit(6) | bit(12) | bit(18))
    }
}
