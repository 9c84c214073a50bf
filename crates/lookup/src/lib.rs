//! The one lookup that every front calls.

mod answer;

pub use answer::{Answer, Doubt, Match, MatchType, MatchedSite, Near, Query, Value};
