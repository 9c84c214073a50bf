//! A record as a Markdown page, and the wording that every front shares.
//!
//! A "line of prose" is plain text with code in backticks: split it with `throwsite_model::spans`.

mod markdown;
mod safe;
mod sections;
mod text;
mod wording;

pub use markdown::markdown;
pub use safe::{Block, Inline, is_unsafe};
pub use sections::{Piece, Section, sections};
pub use text::{clipped, counted, inline_code, thousands};
pub use wording::{
    NO_SOURCE, class_with_ancestor, family_size, guards, host_of, place, provenance, qualified,
    raised_at, routes, writes,
};
