//! Finds the sites in source text.
//!
//! [`parse`] maps one file's syntax to the shared form; [`extract`] evaluates the forms of a whole
//! code base together, so that constants and helpers work across files.

mod bundles;
mod bytecode;
mod eval;
mod facts;
mod form;
mod helper;
mod languages;
mod lower;
mod names;
mod outline;
mod symbols;
mod syntax;
mod walk;

use rayon::prelude::*;
use throwsite_model::{Language, Record, Site};

pub use bytecode::{Classes, Lifted};
pub use facts::TestFile;
pub use form::Unit;
pub use helper::Helper;
pub use outline::{Mention, is_standard_class, snippet_parses};

/// Changes whenever the same text could give another unit or other sites.
pub const VERSION: u32 = 3;

/// The stack that a thread needs for anything in this crate, dropping a [`Unit`] included.
pub const STACK_SIZE: usize = 256 << 20;

/// Why a file gave no unit. Syntax errors are not among the reasons: the rest is still read.
#[derive(Debug, thiserror::Error)]
pub enum ParseError {
    #[error("not a kind of file that throwsite reads")]
    Unsupported,
    #[error("nested too deep")]
    TooDeep,
    #[error("too tangled to parse")]
    TooTangled,
    #[error("not a valid message catalog: {0}")]
    BadCatalog(String),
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
    Language::of_path(path).is_some() || bundles::is_bundle(path)
}

pub fn parse(path: &str, text: &str) -> Result<Unit, ParseError> {
    match languages::rules_for(path) {
        Some(rules) => lower::unit(rules, path, text),
        None => Ok(Unit { messages: bundles::read(path, text)?, ..Unit::default() }),
    }
}

/// Runs tree-sitter and nothing else: the floor that a scan's cost is measured against.
pub fn parse_only(path: &str, text: &str) {
    if let Some(rules) = languages::rules_for(path) {
        drop(rules.grammar().parse(text.as_bytes()));
    }
}

/// A file's syntax tree as the language's module sees it, for debugging.
pub fn syntax_tree(path: &str, text: &str) -> String {
    let syntax =
        languages::rules_for(path).ok_or(ParseError::Unsupported).and_then(|r| r.parse(text));
    syntax.map_or_else(|error| format!("{error}\n"), |syntax| syntax.outline())
}

/// The sites of each file, in the order of their lines. A file that is too costly has none.
pub fn extract(files: &[File<'_>], options: &Options) -> Vec<Vec<Site>> {
    let symbols = symbols::Symbols::new(files);
    let sites = |file: usize| {
        let mut sites = eval::sites(&symbols, file, options).unwrap_or_default();
        bytecode::relocate_sites(&files[file].unit.lines, &mut sites);
        sites
    };
    (0..files.len()).into_par_iter().map(sites).collect()
}

/// What [`records`] finds.
pub struct Records {
    /// Those of each file, with their facts.
    pub by_file: Vec<Vec<Record>>,
    /// The positions of the files that have none because they would take too much work.
    pub too_costly: Vec<usize>,
}

pub fn records(
    repo: &str,
    files: &[File<'_>],
    tests: &[TestFile<'_>],
    options: &Options,
) -> Records {
    let symbols = symbols::Symbols::new(files);
    let group = |file: usize| {
        Some(Record::group(repo, files[file].path, eval::sites(&symbols, file, options)?))
    };
    let found: Vec<_> = (0..files.len()).into_par_iter().map(group).collect();
    let too_costly = (0..files.len()).filter(|&file| found[file].is_none()).collect();
    let mut by_file: Vec<_> = found.into_iter().map(Option::unwrap_or_default).collect();
    facts::add(&symbols, &mut by_file, tests);
    bytecode::relocate_records(&symbols, &mut by_file);
    Records { by_file, too_costly }
}
