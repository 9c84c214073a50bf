//! A lookup's answer, for people.

use std::io::{self, Write};

use anyhow::Result;
use throwsite_catalog::Catalog;
use throwsite_lookup::{Answer, Match, Value};
use throwsite_model::Template;
use throwsite_scan::Survey;

use super::diagnostic::{Diagnostic, in_brief, write_field};
use super::prose::write_steps;
use super::style::{BOLD, DIM, HOLE, WARNING};
use super::survey::from_here;
use super::{Inline, counted};

pub(crate) fn write(
    out: &mut dyn Write,
    catalog: &Catalog,
    answer: &Answer,
    installed: Option<&Survey>,
) -> Result<()> {
    for (number, chain) in answer.chains().iter().enumerate() {
        for (at, found) in chain.iter().enumerate() {
            if number + at > 0 {
                writeln!(out)?;
            }
            // A deeper cause may have had no match, so this is not always the root.
            match (at, found.depth) {
                (0, 0) => {}
                (0, _) => writeln!(out, "{BOLD}Deepest known cause{BOLD:#}")?,
                _ => writeln!(out, "{BOLD}Which led to{BOLD:#}")?,
            }
            let rivals = answer.rivals(found);
            write_match(out, catalog, found, &rivals.collect::<Vec<_>>(), installed)?;
        }
    }
    Ok(())
}

fn write_match(
    out: &mut dyn Write,
    catalog: &Catalog,
    found: &Match,
    rivals: &[&Match],
    installed: Option<&Survey>,
) -> Result<()> {
    let site = (found.line_number, &found.error_class);
    let diagnostic = Diagnostic::read(catalog, &found.id, &found.revision, site)?;
    write_verdict(out, found)?;
    diagnostic.write_header(out, &Template::parse(&found.template))?;
    diagnostic.write_source(out, (4, 2))?;
    write_field(out, "values", found.values.iter().map(value))?;
    diagnostic.write_context(out, found.revision_summary.as_deref())?;
    let lines: Vec<_> = found.sites.iter().skip(1).map(|s| s.start_line.to_string()).collect();
    let noun = if lines.len() == 1 { "line" } else { "lines" };
    let others = format!("the same message on {noun} {}", lines.join(", "));
    write_field(out, "also", (!lines.is_empty()).then_some(others))?;
    write_field(out, "seen", (found.count > 1).then(|| format!("{} times", found.count)))?;
    if found.confident {
        write_steps(out, "try", found.first_fixes(catalog, &diagnostic.stored, 2)?)?;
    }
    let file = installed.and_then(|it| it.file(&found.repo, &found.revision, &found.file_path));
    write_field(
        out,
        "file",
        file.map(|file| format!("{}:{}", from_here(&file), found.line_number)),
    )?;
    diagnostic.write_link(out)?;
    let rev = match diagnostic.stored.revision.is_default {
        true => String::new(),
        false => format!(" --rev {}", Inline(&found.revision)),
    };
    write_field(out, "more", [format!("throwsite show {}{rev}", found.id)])?;
    if !found.confident {
        write_rivals(out, found, rivals)?;
    }
    Ok(())
}

/// Says before anything else when a match is less than sure or exact.
fn write_verdict(out: &mut dyn Write, found: &Match) -> io::Result<()> {
    let version = found.version_warning().map(|reason| ("Another version", reason));
    for (verdict, reason) in found.verdict().into_iter().chain(version) {
        writeln!(out, "{WARNING}{verdict}{WARNING:#}: {}", Inline(&reason))?;
    }
    Ok(())
}

fn value(value: &Value) -> String {
    let note = match (value.hidden, value.partial, value.value.is_empty()) {
        (true, ..) => " (masked)",
        (_, true, _) => " (cut short)",
        (.., true) => "(empty)",
        _ => "",
    };
    let (name, text) = (in_brief(&value.expression), in_brief(&value.value));
    format!("{HOLE}{name}{HOLE:#} = {text}{DIM}{note}{DIM:#}")
}

fn write_rivals(out: &mut dyn Write, found: &Match, rivals: &[&Match]) -> io::Result<()> {
    if !rivals.is_empty() {
        writeln!(out, "\n{BOLD}Other candidates{BOLD:#}")?;
    }
    for rival in rivals {
        let (id, path, line) = (&rival.id, Inline(&rival.file_path), rival.line_number);
        let repo =
            if rival.repo == found.repo { String::new() } else { format!("{} ", rival.repo) };
        writeln!(out, "  {DIM}{id}{DIM:#}  {repo}{path}:{line}")?;
        if rival.template != found.template {
            writeln!(out, "  {:16}  {}", "", in_brief(&rival.template))?;
        }
    }
    match found.ties.saturating_sub(rivals.len()) {
        0 => Ok(()),
        more => writeln!(out, "  and {} as likely; raise --limit", counted(more, "other")),
    }
}
