//! Finds the sites in source text.
//!
//! [`parse`] maps one file's syntax to the shared form; [`extract`] evaluates the forms of a whole
//! code base together, so that constants and helpers work across files.

#[allow(dead_code)]
mod form;
mod helper;

use throwsite_model::{Language, Site};

pub use form::Unit;
pub use helper::Helper;

/// Changes whenever the same text could give another unit or other sites.
pub const VERSION: u32 = 1;

/// The stack that a thread needs for anything in this crate, dropping a [`Unit`] included.
pub const STACK_SIZE: usize = 256 << 20;

/// Why a file gave no unit. Syntax errors are not among the reasons: the rest is still read.
#[derive(Debug, thiserror::Error)]
pub enum ParseError {
    #[error("not a kind of file that throwsite reads")]
    Unsupported,
    #[error("nested more than {} levels deep", 10_000)]
    TooDeep,
    #[error("too tangled to parse")]
    TooTangled,
    #[error("not a valid message catalog")]
    BadCatalog,
}

/// One file of a code base.
#[derive(Clone, Copy)]
pub struct File<'a> {
    /// Relative to the root, with `/`.
    pub path: &'a str,
    pub text: &'a str,
    pub unit: &'a Unit,
}

#[derive(Clone, Debug, Default)]
pub struct Options {
    /// Also keep info and debug statements.
    pub all_logs: bool,
    pub helpers: Vec<Helper>,
}

/// Whether a file is source or a message catalog.
pub fn reads(path: &str) -> bool {
    Language::of_path(path).is_some()
}

pub fn parse(_path: &str, _text: &str) -> Result<Unit, ParseError> {
    Ok(Unit::default())
}

pub fn parse_only(_path: &str, _text: &str) {}

pub fn syntax_tree(_path: &str, _text: &str) -> String {
    String::new()
}

pub fn extract(files: &[File<'_>], _options: &Options) -> Vec<Vec<Site>> {
    vec![Vec::new(); files.len()]
}
