//! What matching needs from a catalog.

use std::sync::Arc;

use crate::{Candidate, Filing, Filter, Key, Wording};

/// An index need give no more records than this for one filing. Twins beyond it are still found
/// by their frames, and count as a tie without.
pub const CROWD: usize = 400;

pub trait Index {
    /// A record as one revision has it, cheap to clone.
    type Entry: AsRef<Candidate> + Clone;
    type Error;

    fn filter(&self) -> &Filter;

    fn wordings(&mut self, key: Key) -> Result<Arc<[Arc<Wording>]>, Self::Error>;

    /// The keys in use that `mask_key` turns into this.
    fn keys_like(&mut self, mask: Key) -> Result<Arc<[Key]>, Self::Error>;

    /// A few wordings that share the rarest of these search terms.
    fn similar(&mut self, terms: &[&str]) -> Result<Vec<Arc<Wording>>, Self::Error>;

    /// Sorted by `Candidate::order`.
    fn records(&mut self, filing: Filing) -> Result<Arc<[Self::Entry]>, Self::Error>;

    /// Nothing for an entry that is to be ignored.
    fn standing(&self, entry: &Self::Entry) -> Option<Standing>;
}

/// How an entry stands to the query's repo and revision.
#[derive(Clone, Copy, Debug)]
pub struct Standing {
    /// An entry that is not wanted is left out of the answer, but still competes.
    pub is_wanted: bool,
    /// Whether it is of the revision that was asked for, or else of the default one.
    pub is_current: bool,
}
