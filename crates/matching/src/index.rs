//! What matching needs from a catalog.

use std::sync::Arc;

use crate::{Candidate, Filing, Filter, Key, Tag, Wording};

/// An index need give no more records than this for one filing. Twins beyond it are still found
/// by their frames, and count as a tie without.
pub const CROWD: usize = 400;

pub trait Index {
    /// A record as one revision has it, cheap to clone.
    type Entry: AsRef<Candidate> + Clone;
    type Error;

    /// A filter that holds all keys in use, for about this many probes.
    fn filter(&mut self, probes: usize) -> Result<&Filter, Self::Error>;

    /// Adds the wordings under a key. It may leave out those whose tag is not wanted.
    fn wordings(
        &mut self,
        key: Key,
        is_wanted: impl Fn(Tag) -> bool,
        wordings: &mut Vec<Arc<Wording>>,
    ) -> Result<(), Self::Error>;

    /// The keys in use that `mask_key` turns into this.
    fn keys_like(&mut self, mask: Key) -> Result<Arc<[Key]>, Self::Error>;

    /// A few wordings that share the rarest of these search terms.
    fn similar(&mut self, terms: &[&str]) -> Result<Vec<Arc<Wording>>, Self::Error>;

    /// Sorted by `Candidate::order`.
    fn records(&mut self, filing: Filing) -> Result<Arc<[Self::Entry]>, Self::Error>;

    /// Like `records`, but it need not read those whose tag is not wanted.
    fn records_tagged(
        &mut self,
        filing: Filing,
        is_wanted: impl Fn(Tag) -> bool,
    ) -> Result<Vec<Self::Entry>, Self::Error>;

    /// How many records there are, up to `CROWD`, without reading them.
    fn count(&mut self, filing: Filing) -> Result<usize, Self::Error>;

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
    /// Whether its repo has other revisions.
    pub has_others: bool,
}
