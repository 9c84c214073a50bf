//! What a project depends on but could not be scanned.

use std::collections::BTreeMap;
use std::io::{self, Write};
use std::path::Path;

use throwsite_scan::{Done, Error, Gaps};

use super::Inline;
use super::style::{BOLD, WARNING};

pub(crate) fn write_warnings(out: &mut dyn Write, gaps: &Gaps) -> io::Result<()> {
    gaps.warnings
        .iter()
        .try_for_each(|text| writeln!(out, "{WARNING}warning{WARNING:#}: {}", Inline(text)))
}

/// An answer goes ahead without a dependency that cannot be scanned.
pub(crate) fn write_failures(out: &mut dyn Write, scans: &[Done]) -> io::Result<()> {
    for Done { label, result, .. } in scans {
        match result {
            Ok(_) | Err(Error::NoSource { .. }) => {}
            Err(error) => {
                let text = format!("cannot scan {label}: {error}");
                writeln!(out, "{WARNING}warning{WARNING:#}: {}", Inline(&text))?;
            }
        }
    }
    Ok(())
}

/// For each command, the first `most` of the dependencies that it gets.
pub(crate) fn write_missing(out: &mut dyn Write, gaps: &Gaps, most: usize) -> io::Result<()> {
    let mut by_command: BTreeMap<_, Vec<_>> = BTreeMap::new();
    for missing in &gaps.missing {
        let label = format!("{} {}", missing.repo, missing.revision).trim_end().to_owned();
        by_command.entry((&missing.folder, &missing.command)).or_default().push(label);
    }
    let here = Path::new(".").canonicalize().unwrap_or_default();
    for ((folder, command), labels) in by_command {
        let place = match Path::new(folder).strip_prefix(&here).map(Path::to_string_lossy) {
            Ok(rest) if rest.is_empty() => String::new(),
            Ok(rest) => format!(" in {}", Inline(&rest)),
            Err(_) => format!(" in {}", Inline(folder)),
        };
        let mut names = labels[..labels.len().min(most)].join(", ");
        if labels.len() > most {
            names += &format!(" and {} more", labels.len() - most);
        }
        let (names, them) = (Inline(&names), if labels.len() == 1 { "it" } else { "them" });
        writeln!(out, "  {WARNING}missing{WARNING:#}  {names}")?;
        writeln!(out, "           to get {them}, run {BOLD}`{command}`{BOLD:#}{place}")?;
    }
    Ok(())
}
