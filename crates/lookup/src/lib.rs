//! The one lookup that every front calls.

mod answer;
mod cache;
mod searcher;

pub use answer::{Answer, Match, MatchedSite, Query};
pub use searcher::{Searcher, lookup};
pub use throwsite_matching::{Doubt, Effort, MatchType, Near, Value};
