//! Bounds the work on one file.
//!
//! Each expression is bounded by itself, but a small file can have thousands that each reach that
//! bound, or repeat one huge text or condition at every site. Counting work rather than time gives
//! the same result on every machine.

use std::cell::Cell;

/// What any file may take, and what each of its bytes adds.
const ALLOWANCE: u64 = 1_000_000_000;
const PER_BYTE: u64 = 2000;

/// A kind of work, with a price that goes by the time it takes.
#[derive(Clone, Copy)]
pub(super) enum Work {
    /// One expression of a followed call.
    Step = 300,
    /// A unit of a text's weight, since whatever is done with a text copies it.
    Weight = 4,
    QuotedByte = 6,
    /// A piece of a template that is spelled out, or a value that is compared with others.
    Piece = 200,
    /// A byte or a piece of text that is held on to. It is dear so that memory is bounded too.
    Kept = 50,
}

pub(super) struct Effort {
    left: Cell<u64>,
}

impl Effort {
    pub(super) fn for_file(text: &str) -> Effort {
        Effort { left: Cell::new(ALLOWANCE + PER_BYTE * text.len() as u64) }
    }

    /// Once it is, the walk only unwinds, and what it has found is dropped.
    pub(super) fn is_spent(&self) -> bool {
        self.left.get() == 0
    }

    pub(super) fn give_up(&self) {
        self.left.set(0);
    }

    pub(super) fn pay(&self, work: Work, amount: usize) {
        self.left.update(|left| left.saturating_sub(work as u64 * amount as u64));
    }
}
