//! The kinds of failure that recur across libraries, and which one a record is.
//!
//! Each family is one file in `data/`. `docs/families.md` describes the format.

mod classify;
mod phrase;
mod setting;
mod shape;

pub use classify::classify;

use shape::Shape;
use throwsite_model::Strategy;

/// A kind of failure. All its advice is general: none of it knows the record.
#[derive(Debug)]
pub struct Family {
    pub slug: &'static str,
    pub title: &'static str,
    /// One sentence.
    pub summary: &'static str,
    /// Markdown with headings from level 2: the mechanism, and how to tell the causes apart.
    pub article: &'static str,
    pub strategy: Option<Strategy>,
    pub tags: &'static [&'static str],
    /// In the order to try them. The article does not repeat these three lists.
    pub fixes: &'static [&'static str],
    pub prevention: &'static [&'static str],
    /// Each a sentence.
    pub situations: &'static [&'static str],
    signals: Signals,
}

/// What selects a family. `classify` gives each kind its weight.
#[derive(Debug)]
struct Signals {
    /// Its wording has other senses, so it often needs a second signal.
    broad: bool,
    /// It blames a value that the caller gave.
    callers_value: bool,
    decisive: &'static [&'static str],
    wording: &'static [&'static str],
    fallback: &'static [&'static str],
    hints: &'static [&'static str],
    unless: &'static [&'static str],
    classes: &'static [&'static str],
    outranks: &'static [&'static str],
    class_hints: &'static [&'static str],
    causes: &'static [&'static str],
    guards: &'static [Shape],
    codes: &'static [&'static str],
    statuses: &'static [u16],
}

static FAMILIES: &[Family] = include!(concat!(env!("OUT_DIR"), "/families.rs"));

/// Every family, in the order of their slugs.
pub fn all() -> &'static [Family] {
    FAMILIES
}

/// The family with this slug.
pub fn get(slug: &str) -> Option<&'static Family> {
    FAMILIES.binary_search_by_key(&slug, |family| family.slug).ok().map(|at| &FAMILIES[at])
}
