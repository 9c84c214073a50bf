//! From the lines of the written text back to those that the class files state.

use throwsite_model::{Language, Place, Record, Site};

use crate::symbols::Symbols;

/// A line this far from the start of its statement is of code that was inlined from elsewhere.
const LONGEST_STATEMENT: u32 = 50;

/// The first and last real line of each written one, or 0.
#[derive(Default)]
pub(super) struct Lines {
    done: Vec<(u32, u32)>,
    current: (u32, u32),
}

impl Lines {
    pub(super) fn mark(&mut self, lines: [u32; 2]) {
        for line in lines.into_iter().filter(|&line| line > 0) {
            match self.current {
                (0, _) => self.current = (line, line),
                (first, _) if first.abs_diff(line) > LONGEST_STATEMENT => {}
                (first, last) => self.current = (first.min(line), last.max(line)),
            }
        }
    }

    pub(super) fn is_later(&self, line: u32) -> bool {
        line > self.current.0
    }

    pub(super) fn end(&mut self) {
        self.done.push(std::mem::take(&mut self.current));
    }

    pub(super) fn into_table(mut self) -> Vec<(u32, u32)> {
        self.end();
        self.done
    }
}

fn real(
    table: &[(u32, u32)],
    (first, last): (u32, u32),
) -> impl Iterator<Item = (u32, u32)> + Clone {
    let rows = table.get((first as usize).saturating_sub(1)..last as usize).unwrap_or_default();
    rows.iter().copied().filter(|(first, _)| *first > 0)
}

fn real_line(table: &[(u32, u32)], line: u32) -> u32 {
    real(table, (line, line)).next().map_or(0, |(first, _)| first)
}

/// Gives sites their real lines. A compiler repeats a `finally` on each way out of its `try`, and
/// a field's value in each constructor, so some then turn out to be one.
pub(crate) fn relocate_sites(table: &[(u32, u32)], sites: &mut Vec<Site>) {
    if table.is_empty() {
        return;
    }
    for site in sites.iter_mut() {
        let rows = real(table, (site.start_line, site.end_line));
        site.start_line = rows.clone().next().map_or(0, |(first, _)| first);
        let is_near = |last: &u32| *last <= site.start_line + LONGEST_STATEMENT;
        site.end_line = rows.map(|(_, last)| last).filter(is_near).fold(site.start_line, u32::max);
        let rows = site.function_lines.map(|lines| real(table, lines)).into_iter().flatten();
        site.function_lines = rows.reduce(|a, b| (a.0.min(b.0), a.1.max(b.1)));
    }
    sites.sort_by(|a, b| (a.start_line, &a.message).cmp(&(b.start_line, &b.message)));
    sites.dedup_by(|later, first| {
        let is_same = (later.start_line, &later.message, later.action)
            == (first.start_line, &first.message, first.action)
            && (later.start_line > 0
                || (&later.owner, &later.function) == (&first.owner, &first.function));
        if is_same {
            first.guard.retain(|condition| later.guard.contains(condition));
        }
        is_same
    });
}

/// Does the same for the records of every compiled file, and for the places in all facts.
pub(crate) fn relocate_records(symbols: &Symbols<'_>, records: &mut [Vec<Record>]) {
    let compiled = symbols.sources.iter().filter(|source| source.unit.is_compiled());
    let tables: rustc_hash::FxHashMap<_, _> =
        compiled.map(|it| (it.path, &it.unit.lines[..])).collect();
    if tables.is_empty() {
        return;
    }
    let relocate = |place: &mut Place| {
        place.line =
            tables.get(&*place.file_path).map_or(place.line, |it| real_line(it, place.line));
    };
    for records in records {
        for record in records.iter_mut() {
            let facts = &mut record.facts;
            facts.routes.iter_mut().flat_map(|route| &mut route.calls).for_each(relocate);
            facts
                .fields
                .iter_mut()
                .flat_map(|it| &mut it.writes)
                .for_each(|it| relocate(&mut it.place));
            if let Some(table) = tables.get(&*record.file_path) {
                relocate_record(table, record);
            }
        }
        // Where there are lines, code without any is the compiler's.
        if records.iter().any(|record| record.lead().start_line > 0) {
            records.retain(|record| record.has_text() || record.lead().start_line > 0);
        }
        records.sort_by_key(|record| record.sites[0].start_line);
    }
}

fn relocate_record(table: &[(u32, u32)], record: &mut Record) {
    let lead = real_line(table, record.lead().start_line);
    relocate_sites(table, &mut record.sites);
    // Facts are about the first site, and a nested class can stand above its outer one's methods.
    if record.lead().start_line != lead {
        record.facts = Default::default();
    }
    let facts = &mut record.facts;
    facts.is_compiled = true;
    if let Some(handler) = &mut facts.handler {
        handler.line = real_line(table, handler.line);
    }
    // Only Java is called the way that its class files declare it.
    if Language::of_path(&record.file_path) != Some(Language::Java) {
        facts.entry_call = None;
    }
}
