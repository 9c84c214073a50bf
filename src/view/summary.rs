//! The closing summary of a scan.

use std::cmp::Reverse;
use std::collections::BTreeMap;
use std::fmt;
use std::io::{self, Write};
use std::time::Duration;

use throwsite_scan::{Done, Error, Report};
use throwsite_source::{Reason, Skipped};

use super::style::{BOLD, DIM, GOOD, WARNING};
use super::{Inline, counted, thousands};

/// The first line about a scan.
pub(crate) struct Headline<'a> {
    pub(crate) is_unchanged: bool,
    pub(crate) subject: &'a str,
    pub(crate) detail: Option<&'a str>,
    pub(crate) errors: u64,
    pub(crate) files: u64,
    pub(crate) took: Duration,
}

impl fmt::Display for Headline<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let verb = if self.is_unchanged { "Unchanged" } else { "Scanned" };
        write!(f, "{GOOD}{verb}{GOOD:#} {BOLD}{}{BOLD:#}", Inline(self.subject))?;
        if let Some(detail) = self.detail {
            write!(f, " ({})", Inline(detail))?;
        }
        let (errors, files) = (counted(self.errors, "error"), counted(self.files, "file"));
        write!(f, ": {errors} in {files}, {:.1} s", self.took.as_secs_f32())
    }
}

pub(crate) fn write(out: &mut dyn Write, report: &Report, took: Duration) -> io::Result<()> {
    write_headline(out, report, took)?;
    if report.unchanged {
        return Ok(());
    }
    let mut languages: Vec<_> = report.languages.iter().collect();
    languages.sort_by_key(|(_, files)| Reverse(**files));
    let languages = languages.iter().map(|(name, files)| format!("{} {name}", thousands(**files)));
    writeln!(out, "  {DIM}read{DIM:#}     {}", languages.collect::<Vec<_>>().join(", "))?;
    write!(out, "  {DIM}found{DIM:#}    {}", counted(report.sites, "site"))?;
    match report.sites_without_text {
        0 => writeln!(out)?,
        sites => writeln!(out, ", {} of them known only by a stack frame", thousands(sites))?,
    }
    if report.added != report.error_count || report.removed > 0 {
        let [added, changed, removed] =
            [report.added, report.changed, report.removed].map(thousands);
        let parsed = counted(report.parsed_files, "file");
        let changes = format!("{added} added, {changed} changed, {removed} removed");
        writeln!(out, "  {DIM}errors{DIM:#}   {changes} ({parsed} parsed)")?;
    }

    let mut reasons: BTreeMap<Reason, Vec<&Skipped>> = BTreeMap::new();
    for skipped in report.skipped.iter().filter(|skipped| !skipped.reason.is_trouble()) {
        reasons.entry(skipped.reason).or_default().push(skipped);
    }
    for (reason, paths) in reasons {
        let folders = paths.iter().filter(|skipped| skipped.path.ends_with('/')).count();
        let counts = [(paths.len() - folders, "file"), (folders, "folder")];
        let counts = counts.iter().filter(|(n, _)| *n > 0).map(|&(n, noun)| counted(n, noun));
        let (counts, why) = (counts.collect::<Vec<_>>().join(" and "), reason.describe());
        let (first, more) = (Inline(&paths[0].path), if paths.len() > 1 { ", …" } else { "" });
        writeln!(out, "  {DIM}skipped{DIM:#}  {counts} {why} {DIM}({first}{more}){DIM:#}")?;
    }
    write_trouble(out, report)
}

/// A few lines, however many scans there were. Failures are only counted.
pub(crate) fn write_many(out: &mut dyn Write, scans: &[Done], took: Duration) -> io::Result<()> {
    let reports: Vec<_> = scans.iter().filter_map(|scan| scan.result.as_ref().ok()).collect();
    let total = |of: fn(&Report) -> u32| reports.iter().map(|r| u64::from(of(r))).sum::<u64>();
    let headline = Headline {
        is_unchanged: reports.iter().all(|report| report.unchanged),
        subject: &counted(reports.len(), "package"),
        detail: None,
        errors: total(|report| report.error_count),
        files: total(|report| report.source_files),
        took,
    };
    writeln!(out, "{headline}")?;

    let (mut new, mut empty, mut failed, mut partial) =
        <(Vec<_>, Vec<_>, Vec<_>, Vec<_>)>::default();
    for Done { label, result, .. } in scans {
        match result {
            Ok(report) if report.unchanged => {}
            Ok(report) => {
                new.push(label);
                partial
                    .extend(report.skipped.iter().any(|s| s.reason.is_trouble()).then_some(label));
            }
            Err(Error::NoSource { .. }) => empty.push(label),
            Err(_) => failed.push(label),
        }
    }
    new.retain(|_| reports.iter().any(|report| report.unchanged));
    for (style, heading, labels, what) in [
        (DIM, "new    ", new, "not in the catalog before"),
        (DIM, "skipped", empty, "without source to read"),
        (WARNING, "partial", partial, "with files that could not be read, which --json names"),
        (WARNING, "failed ", failed, "that could not be scanned"),
    ] {
        if let Some(first) = labels.first() {
            let (count, more) = (labels.len(), if labels.len() > 1 { ", …" } else { "" });
            let first = Inline(first);
            writeln!(
                out,
                "  {style}{heading}{style:#}  {count} {what} {DIM}({first}{more}){DIM:#}"
            )?;
        }
    }
    for report in reports {
        write_warnings(out, &format!("{}: ", report.repo), &report.warnings)?;
    }
    Ok(())
}

/// For a scan that only precedes an answer.
pub(crate) fn write_brief(out: &mut dyn Write, report: &Report, took: Duration) -> io::Result<()> {
    write_headline(out, report, took)?;
    write_trouble(out, report)?;
    writeln!(out)
}

pub(crate) fn write_headline(
    out: &mut dyn Write,
    report: &Report,
    took: Duration,
) -> io::Result<()> {
    let headline = Headline {
        is_unchanged: report.unchanged,
        subject: &report.repo,
        detail: Some(&report.revision),
        errors: report.error_count.into(),
        files: report.source_files.into(),
        took,
    };
    writeln!(out, "{headline}")
}

pub(crate) fn write_trouble(out: &mut dyn Write, report: &Report) -> io::Result<()> {
    for skipped in report.skipped.iter().filter(|skipped| skipped.reason.is_trouble()) {
        let (path, why) = (Inline(&skipped.path), skipped.reason.describe());
        let detail = Inline(skipped.detail.as_deref().unwrap_or_default());
        writeln!(out, "  {WARNING}skipped{WARNING:#}  {path}, a file {why}: {detail}")?;
    }
    write_warnings(out, "", &report.warnings)
}

pub(crate) fn write_warnings(out: &mut dyn Write, prefix: &str, all: &[String]) -> io::Result<()> {
    all.iter().try_for_each(|it| writeln!(out, "  {WARNING}warning{WARNING:#}  {prefix}{it}"))
}
