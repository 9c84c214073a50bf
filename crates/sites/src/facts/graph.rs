//! Who calls what, and who changes which field: one walk of every file.

mod callee;
mod survey;

use std::sync::OnceLock;

use rayon::prelude::*;
use rustc_hash::FxHashMap;
use throwsite_model::{Effect, Place};

use super::text::Lines;
use super::types::Types;
use super::visibility;
use crate::form::{Expr, Function, Span};
use crate::symbols::{FileId, Symbols};

/// A function, with the file that it is in.
#[derive(Clone, Copy)]
pub(super) struct Func<'a> {
    pub file: FileId,
    pub function: &'a Function,
}

impl Func<'_> {
    pub(super) fn key(self) -> (FileId, Span) {
        (self.file, self.function.span)
    }
}

/// A call whose callee is beyond doubt.
#[derive(Clone, Copy)]
pub(super) struct Edge<'a> {
    pub caller: Func<'a>,
    pub at: u32,
    pub dispatch: Dispatch,
}

/// Which overrides of its callee a call can reach.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Dispatch {
    Static,
    /// On the caller's own object.
    Own,
    /// On another object, known only as the type that declares the callee.
    Declared,
}

/// A statement that changes a field, or a variable outside any function.
pub(super) struct Change<'a> {
    pub owner: Option<&'a str>,
    pub name: &'a str,
    pub by: &'a Function,
    pub span: Span,
    pub effect: Effect,
    pub value: Option<&'a Expr>,
}

pub(super) struct Graph<'s, 'a> {
    pub symbols: &'s Symbols<'a>,
    pub types: Types<'s, 'a>,
    /// The calls of each function, in the order of the files and their text.
    callers: FxHashMap<(FileId, Span), Vec<Edge<'a>>>,
    names: survey::Names<'a>,
    files: Vec<FileIndex<'a>>,
}

struct FileIndex<'a> {
    /// By name, then in the order of the text.
    changes: Vec<Change<'a>>,
    lines: OnceLock<Lines>,
    functions: OnceLock<Vec<&'a Function>>,
}

impl<'s, 'a> Graph<'s, 'a> {
    pub(super) fn new(symbols: &'s Symbols<'a>) -> Graph<'s, 'a> {
        let (types, names) = (Types::new(symbols), survey::names(symbols));
        let survey = |file| survey::run(symbols, &types, &names, file);
        let surveys: Vec<_> = (0..symbols.sources.len()).into_par_iter().map(survey).collect();
        let mut graph = Graph { symbols, types, names, callers: <_>::default(), files: Vec::new() };
        for (calls, mut changes) in surveys {
            for (callee, edge) in calls {
                graph.callers.entry(callee.key()).or_default().push(edge);
            }
            changes.sort_by_key(|change| change.name);
            graph.files.push(FileIndex {
                changes,
                lines: <_>::default(),
                functions: <_>::default(),
            });
        }
        graph
    }

    pub(super) fn calls_of(&self, callee: Func<'a>) -> &[Edge<'a>] {
        self.callers.get(&callee.key()).map_or(&[], Vec::as_slice)
    }

    /// The same text, with the lifetime that the tables of `Symbols` ask for.
    pub(super) fn name_of_function(&self, name: &str) -> Option<&'a str> {
        self.names.get_key_value(name).map(|(name, _)| *name)
    }

    pub(super) fn changes_of(&self, file: FileId, name: &str) -> &[Change<'a>] {
        let all = &self.files[file].changes;
        let from = &all[all.partition_point(|change| change.name < name)..];
        &from[..from.partition_point(|change| change.name == name)]
    }

    pub(super) fn lines(&self, file: FileId) -> &Lines {
        self.files[file].lines.get_or_init(|| Lines::new(self.symbols.sources[file].text))
    }

    pub(super) fn functions_starting_in(
        &self,
        file: FileId,
        line: Span,
    ) -> impl Iterator<Item = &'a Function> {
        let all = self.files[file].functions.get_or_init(|| {
            let mut all: Vec<_> = self.symbols.sources[file].unit.functions.iter().collect();
            all.sort_by_key(|function| function.span.start());
            all
        });
        let from = &all[all.partition_point(|function| function.span.start() < line.start())..];
        from.iter().copied().take_while(move |function| function.span.start() <= line.end())
    }

    pub(super) fn is_public(&self, func: Func<'a>) -> bool {
        visibility::is_public(self, func)
    }

    pub(super) fn place(&self, Func { file, function }: Func<'a>, at: usize) -> Place {
        let owner =
            function.owner.as_deref().filter(|owner| owner.starts_with(super::text::is_word));
        let names: Vec<_> = [owner, function.name.as_deref()].into_iter().flatten().collect();
        Place {
            function: names.join("."),
            file_path: self.symbols.sources[file].path.to_owned(),
            line: self.lines(file).number(at),
        }
    }
}
