//! What the code around a record says about it. Whatever is in doubt is left out.

mod class_path;
mod docs;
mod fields;
mod graph;
mod guard;
mod invariant;
mod lambda;
mod routes;
mod settings;
mod test_search;
mod text;
mod types;
mod usage;
mod visibility;

#[cfg(test)]
mod tests;

use rayon::prelude::*;
use throwsite_model::{CodeFacts, Record, Site};

use crate::form::Function;
use crate::symbols::{FileId, Symbols};
use class_path::ClassPaths;
use graph::{Func, Graph};
use guard::Surroundings;
pub use test_search::TestFile;

/// Gives each file's records their facts.
pub(crate) fn add(symbols: &Symbols<'_>, records: &mut [Vec<Record>], tests: &[TestFile<'_>]) {
    let (graph, paths) = (Graph::new(symbols), ClassPaths::default());
    records.par_iter_mut().enumerate().for_each(|(file, records)| {
        for at in 0..records.len() {
            if records[at].has_text() {
                let class_path = paths.of(&graph, file, records[at].lead());
                records[at].facts =
                    CodeFacts { class_path, ..facts(&graph, file, &records[at], records) };
            }
        }
    });
    test_search::add(records, tests);
}

fn facts(graph: &Graph<'_, '_>, file: FileId, record: &Record, all: &[Record]) -> CodeFacts {
    let (site, source) = (record.lead(), &graph.symbols.sources[file]);
    let function = function_of(graph, file, site);
    let around = Surroundings::of(graph, file, function, site);
    let class = site.error_class.as_deref().and_then(|name| graph.types.class_called(file, name));
    let class_doc = class.and_then(|(home, class)| docs::of_class(home, class));
    let doc = function.map(|function| docs::of_function(source, function)).unwrap_or_default();

    let mut reads = around.reads(site);
    let (locals, tested_parameters) = (reads.locals.clone(), reads.parameters.clone());
    let siblings = record.sites.iter().filter(|other| other.function_lines == site.function_lines);
    for other in siblings.filter(|other| other.start_line != site.start_line).take(2) {
        reads.members.extend(Surroundings::of(graph, file, function, other).reads(other).members);
    }
    let fields = fields::read(graph, file, function, &reads.members);
    let values = fields.iter().flat_map(|(_, values)| values);
    let settings = settings::read(graph, file, function, reads.values.iter().chain(values));

    let func = function.map(|function| Func { file, function });
    let is_public = func.is_some_and(|func| graph.is_public(func));
    let (routes, caller) = func.map(|func| graph.routes(func)).unwrap_or_default();
    let entry = if is_public { func } else { caller };
    CodeFacts {
        is_compiled: source.unit.is_compiled(),
        comment: around.comment(),
        function_doc: docs::summary(&doc),
        throws_doc: site.error_class.as_deref().and_then(|class| docs::throws(&doc, class)),
        class_doc,
        class_path: None,
        is_deferred: func.is_some_and(|func| lambda::is_deferred(graph, func, site)),
        is_public,
        entry_call: entry.and_then(|entry| usage::call(graph, entry)),
        tested_parameters,
        locals,
        settings,
        fields: fields.into_iter().map(|(field, _)| field).collect(),
        attempts: around.attempts(),
        handler: around.handler(site, all),
        routes,
        tests: Vec::new(),
        is_invariant: invariant::is_claimed(graph, file, site),
    }
}

fn function_of<'a>(graph: &Graph<'_, 'a>, file: FileId, site: &Site) -> Option<&'a Function> {
    let first = graph.lines(file).span(site.function_lines?.0);
    let functions = graph.functions_starting_in(file, first);
    let mut named =
        functions.filter(|function| function.name.as_deref() == site.function.as_deref());
    // Minified code can have namesakes on one line.
    named.next().filter(|_| named.next().is_none())
}
