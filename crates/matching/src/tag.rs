//! The few bits beside each thing in the index, by which most are ruled out without being read.

use crate::Wording;

/// Tags are stored, so their rules are part of the catalog's format.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub struct Tag(pub u32);

const SLOT_BITS: u32 = 10;
const SAMPLES: u32 = 3;

/// Where three bytes of folded text fall.
fn slot(&[a, b, c]: &[u8; 3]) -> u32 {
    u32::from_le_bytes([a, b, c, 0]).wrapping_mul(0x9e37_79b1) >> (32 - SLOT_BITS)
}

impl Tag {
    /// For a wording under its key: three bytes each from its start, middle and end.
    pub fn sampling(wording: &Wording) -> Tag {
        let grams = wording.literals.iter().flat_map(|literal| literal.folded.array_windows());
        let slots: Vec<_> = grams.map(slot).collect();
        let samples = [slots.first(), slots.get(slots.len() / 2), slots.last()];
        Tag(samples.into_iter().flatten().fold(0, |tag, slot| tag << SLOT_BITS | slot))
    }

    /// For a record under its place: a Bloom filter of its wordings.
    pub(crate) fn holding(wordings: impl IntoIterator<Item = u64>) -> Tag {
        Tag(wordings.into_iter().fold(0, |tag, id| tag | 1 << (id & 31) | 1 << (id >> 5 & 31)))
    }

    pub(crate) fn may_hold(self, wording: u64) -> bool {
        self.with(Tag::holding([wording])) == self
    }

    /// The tag for a record that has these two in different revisions.
    pub fn with(self, other: Tag) -> Tag {
        Tag(self.0 | other.0)
    }
}

/// The samples that a text could have given.
pub(crate) struct Samples([bool; 1 << SLOT_BITS]);

impl Samples {
    pub(crate) fn of(folded: &[u8]) -> Samples {
        let mut slots = [false; 1 << SLOT_BITS];
        // A wording that is too short to sample has the tag 0.
        slots[0] = true;
        folded.array_windows().for_each(|gram| slots[slot(gram) as usize] = true);
        Samples(slots)
    }

    /// Whether the wording with this tag may fit the text exactly.
    pub(crate) fn admit(&self, Tag(tag): Tag) -> bool {
        (0..SAMPLES).all(|at| self.0[(tag >> (at * SLOT_BITS)) as usize % self.0.len()])
    }
}
