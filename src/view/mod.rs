//! What the terminal shows. Text that we did not write goes through [`Inline`], [`Block`] or JSON.

pub(crate) mod answer;
mod diagnostic;
pub(crate) mod diff;
pub(crate) mod explain;
pub(crate) mod no_match;
mod prose;
pub(crate) mod record;
mod safe;
pub(crate) mod style;
pub(crate) mod summary;
pub(crate) mod survey;
pub(crate) mod triage;
pub(crate) mod triage_page;

use std::io::Write;

pub(crate) use safe::{json, json_line, write_json};
pub(crate) use throwsite_page::{
    Block, Inline, class_with_ancestor, counted, qualified, thousands,
};

/// Says on stderr what went wrong.
pub(crate) fn complain(error: &anyhow::Error) {
    let (red, text) = (style::ERROR, format!("{error:#}"));
    let _ = writeln!(anstream::stderr(), "{red}error{red:#}: {}", Block(&text));
}

/// Says something on stderr that is no result.
pub(crate) fn note(text: &str) {
    let _ = writeln!(anstream::stderr(), "{}", Block(text));
}
