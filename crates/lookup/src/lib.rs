//! The one lookup that every front calls.

mod answer;
mod cache;
mod entry;
mod lineage;
mod reading;
mod scope;
mod searcher;
mod view;

pub use answer::{Answer, Match, MatchedSite, PastedVersion, Query};
pub use entry::{
    Entry, ErrorRecord, Facts, FamilyFacts, Related, RepoEntry, Repos, SiteFacts, explanation,
};
pub use reading::trace_origin;
pub use scope::Scope;
pub use searcher::{Searcher, lookup};
pub use throwsite_matching::{Doubt, Effort, MatchType, Near, Numeral, Value, mask};
