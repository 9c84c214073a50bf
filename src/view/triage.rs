//! A triage as a table.

use std::io::{self, Write};

use throwsite_page::clipped;
use throwsite_triage::{Group, Hole, Occurrences, Report, Seen, Unmatched};

use super::style::{BOLD, DIM, ERROR, GUTTER, HOLE, PLAIN, WARNING};
use super::{Inline, counted, thousands};

const BARS: [char; 8] = ['▁', '▂', '▃', '▄', '▅', '▆', '▇', '█'];
const TIMELINE_WIDTH: usize = 16;
const TEXT_WIDTH: usize = 100;
const VALUE_WIDTH: usize = 28;
const VALUES_SHOWN: usize = 3;

pub(crate) fn table(out: &mut dyn Write, report: &Report, top: usize) -> io::Result<()> {
    writeln!(out, "{BOLD}{}{BOLD:#}", Inline(&headline(report)))?;
    let table = Table { report, top, count_width: thousands(report.events).len().max(5) };
    let (routine, failures): (Vec<_>, Vec<_>) =
        report.groups.iter().partition(|group| group.occurrences.is_routine());
    let (idle, unknown): (Vec<_>, Vec<_>) =
        report.unmatched.iter().partition(|shape| shape.occurrences.is_routine());
    table.part(out, "Matched", &failures, Table::group)?;
    table.part(
        out,
        "Not in the catalog; scan the code that they come from",
        &unknown,
        Table::shape,
    )?;
    table.part(out, "Matched info and debug lines", &routine, Table::group)?;
    if !idle.is_empty() {
        let lines = counted(idle.iter().map(|shape| shape.occurrences.count).sum::<u64>(), "line");
        writeln!(
            out,
            "\n{DIM}Unmatched info and debug: {lines}, which `scan --all-logs` would catalog.{DIM:#}"
        )?;
    }
    Ok(())
}

/// `2,000 events, 1,990 matched, from … to …`
pub(super) fn headline(report: &Report) -> String {
    let matched: u64 = report.groups.iter().map(|group| group.occurrences.count).sum();
    let totals = format!("{}, {} matched", counted(report.events, "event"), thousands(matched));
    match &report.span {
        Some([first, last]) => format!("{totals}, from {} to {}", readable(first), readable(last)),
        None => totals,
    }
}

/// What the bounds on memory have cost, as sentences.
pub(crate) fn bounds(report: &Report) -> Vec<String> {
    let (cut, unlisted) = (report.bounds.cut_events, report.bounds.unlisted_events);
    let cut = (cut > 0).then(|| format!("Too long to read in full: {}.", counted(cut, "event")));
    let unlisted = (unlisted > 0).then(|| {
        format!(
            "Too many shapes to remember: the unmatched counts leave out {}.",
            counted(unlisted, "rare event")
        )
    });
    cut.into_iter().chain(unlisted).collect()
}

/// A time without the marks of ISO 8601.
pub(super) fn readable(time: &str) -> String {
    time.trim_start_matches('-').replace('T', " ")
}

/// When the events were seen, or on which lines if the log has no times.
pub(super) fn period(occurrences: &Occurrences, report: &Report) -> String {
    let place = |seen: &Seen| match &seen.time {
        Some(time) => readable(time),
        None if report.files.len() > 1 => format!("{}:{}", seen.file, seen.line),
        None => format!("line {}", seen.line),
    };
    let (first, last) = (place(&occurrences.first_seen), place(&occurrences.last_seen));
    let same_day = first.split_once(' ').filter(|_| occurrences.first_seen.time.is_some());
    match same_day.and_then(|(day, _)| last.strip_prefix(day)) {
        _ if first == last => first,
        Some(clock) => format!("{first} to{clock}"),
        None => format!("{first} to {last}"),
    }
}

/// Why a group should not be taken at its word, if that is so.
pub(super) fn doubt(group: &Group) -> Option<String> {
    let unsure = group.occurrences.count - group.confident;
    match group.matched.doubt {
        Some(doubt) => Some(format!("unsure: {}", doubt.describe())),
        None => (unsure > 0).then(|| format!("unsure of {}", counted(unsure, "event"))),
    }
}

/// `12 values`
pub(super) fn variety(hole: &Hole) -> String {
    hole.distinct.map_or("many values".to_owned(), |distinct| counted(distinct, "value"))
}

struct Table<'a> {
    report: &'a Report,
    top: usize,
    count_width: usize,
}

impl Table<'_> {
    fn part<T>(
        &self,
        out: &mut dyn Write,
        title: &str,
        rows: &[&T],
        row: fn(&Self, &mut dyn Write, &T) -> io::Result<()>,
    ) -> io::Result<()> {
        if !rows.is_empty() {
            writeln!(out, "\n{BOLD}{title}{BOLD:#}")?;
        }
        rows.iter().take(self.top).try_for_each(|item| row(self, out, item))?;
        if rows.len() > self.top {
            writeln!(out, "{DIM}and {} more; see --top{DIM:#}", thousands(rows.len() - self.top))?;
        }
        Ok(())
    }

    fn group(&self, out: &mut dyn Write, group: &Group) -> io::Result<()> {
        let found = &group.matched;
        let class = found.error_class.as_ref().map_or(String::new(), |class| format!("{class}: "));
        self.first_line(out, &group.occurrences, &format!("{class}{}", found.template))?;
        let indent = self.indent();
        let (repo, path) = (Inline(&found.repo), Inline(&found.file_path));
        writeln!(out, "{indent}{path}:{} {DIM}in {repo}{DIM:#}", found.line_number)?;
        let period = period(&group.occurrences, self.report);
        writeln!(out, "{indent}{DIM}{}, id {}{DIM:#}", Inline(&period), Inline(&found.id))?;
        for hole in &group.values {
            let name = abridged(&hole.expression, VALUE_WIDTH);
            writeln!(
                out,
                "{indent}{HOLE}{}{HOLE:#} = {}",
                Inline(&name),
                Inline(&commonest(hole))
            )?;
        }
        doubt(group).map_or(Ok(()), |doubt| writeln!(out, "{indent}{WARNING}{doubt}{WARNING:#}"))
    }

    fn shape(&self, out: &mut dyn Write, shape: &Unmatched) -> io::Result<()> {
        self.first_line(out, &shape.occurrences, &shape.shape)?;
        let origin =
            shape.origin.as_ref().map(|origin| format!(", from {}", clipped(origin, TEXT_WIDTH)));
        let details = period(&shape.occurrences, self.report) + &origin.unwrap_or_default();
        writeln!(out, "{}{DIM}{}{DIM:#}", self.indent(), Inline(&details))
    }

    fn first_line(
        &self,
        out: &mut dyn Write,
        occurrences: &Occurrences,
        text: &str,
    ) -> io::Result<()> {
        let style = match occurrences.level {
            Some("warning") => WARNING,
            Some("info" | "debug") => PLAIN,
            _ => ERROR,
        };
        let (count, width) = (thousands(occurrences.count), self.count_width);
        let (bars, text) = (sparkline(&occurrences.timeline), clipped(text, TEXT_WIDTH));
        writeln!(
            out,
            "{style}{count:>width$}{style:#}  {GUTTER}{bars}{GUTTER:#}  {BOLD}{}{BOLD:#}",
            Inline(&text)
        )
    }

    fn indent(&self) -> String {
        " ".repeat(self.count_width + TIMELINE_WIDTH + 4)
    }
}

fn commonest(hole: &Hole) -> String {
    let shown = hole.top.iter().take(VALUES_SHOWN).map(|top| match top.count {
        1 => abridged(&top.value, VALUE_WIDTH),
        count => format!("{} ×{}", abridged(&top.value, VALUE_WIDTH), thousands(count)),
    });
    let shown = shown.collect::<Vec<_>>().join(", ");
    let has_more = hole.distinct.is_none_or(|distinct| distinct > VALUES_SHOWN);
    if has_more { format!("{shown}, … ({})", variety(hole)) } else { shown }
}

/// Each column has the same number of buckets, so that a steady rate is drawn flat.
fn sparkline(counts: &[u64]) -> String {
    let columns = counts.chunks(counts.len().div_ceil(TIMELINE_WIDTH).max(1));
    let columns: Vec<u64> = columns.map(|column| column.iter().sum()).collect();
    let most = columns.iter().copied().max().unwrap_or(0);
    let bar = |&count: &u64| match count {
        0 => '·',
        _ => BARS[(count * BARS.len() as u64).div_ceil(most) as usize - 1],
    };
    format!("{:TIMELINE_WIDTH$}", columns.iter().map(bar).collect::<String>())
}

/// Ids and paths mostly differ at their ends, so this leaves out the middle.
fn abridged(text: &str, most: usize) -> String {
    let end = text.char_indices().nth_back(most / 2).map_or(0, |(at, _)| at);
    match text.chars().nth(most + 2) {
        Some(_) => clipped(text, most / 2) + &text[end..],
        None => text.to_owned(),
    }
}
