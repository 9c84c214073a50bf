//! Indexes, verifies and ranks templates against an error's text.
//!
//! `resolve` is the way in. It asks an `Index` for the few wordings and records that could fit,
//! verifies them (`fit`, `near`), weighs them (`hit`, `evidence`, `rank`) and follows the messages
//! inside a message (`chain`).

mod candidate;
mod chain;
mod doubt;
mod evidence;
mod fit;
mod fold;
mod frames;
mod hit;
mod index;
mod keys;
mod near;
mod numerals;
mod place;
mod rank;
mod resolve;
mod revision;
mod runtime;
mod tag;
mod values;
mod verdict;
mod wording;
mod words;

pub use candidate::{Candidate, Filing};
pub use index::{CROWD, Index, Standing};
pub use keys::{Filter, Key, choose_keys};
pub use numerals::{Numeral, mask, mask_key, numerals};
pub use resolve::{Effort, Finding, Link, resolve};
pub use revision::RevisionName;
pub use tag::Tag;
pub use verdict::{Doubt, MatchType, Near, Value};
pub use wording::Wording;
