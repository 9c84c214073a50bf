//! A list file: one target a line, each with the flags that are about one target.

use std::collections::HashSet;
use std::fs;
use std::io::{self, Read};
use std::path::Path;

use anyhow::{Context, Result, ensure};
use throwsite_scan::at_home;
use throwsite_source::{decode, without_credentials};

const MAX_LIST_BYTES: u64 = 16 << 20;
pub(super) const FLAGS: [&str; 4] = ["--name", "--rev", "--deps", "--all-logs"];

#[derive(Debug, PartialEq, Eq)]
pub(super) struct Entry {
    pub(super) target: String,
    /// They are checked when its turn comes, so that a slip fails only its own line.
    pub(super) flags: Vec<String>,
}

/// The entries of a file, or of stdin for `-`, without repeats.
pub(super) fn read(path: &Path) -> Result<Vec<Entry>> {
    let mut bytes = Vec::new();
    let mut fill = |from: &mut dyn Read| from.take(MAX_LIST_BYTES + 1).read_to_end(&mut bytes);
    match path == "-" {
        true => fill(&mut io::stdin()),
        false => fs::File::open(path).and_then(|mut file| fill(&mut file)),
    }
    .with_context(|| format!("cannot read {}", path.display()))?;
    let (text, path) = (decode(&bytes), path.display());
    ensure!(bytes.len() as u64 <= MAX_LIST_BYTES, "{path} is over {} MiB", MAX_LIST_BYTES >> 20);
    ensure!(
        !text.contains('\0'),
        "{path} is not text; if it is UTF-16, it needs a byte-order mark"
    );
    let mut seen = HashSet::new();
    let entries = text.lines().filter_map(Entry::parse);
    let entries: Vec<_> =
        entries.filter(|entry| seen.insert((entry.key(), entry.flags.clone()))).collect();
    ensure!(!entries.is_empty(), "{path} names no target; write one on each line");
    Ok(entries)
}

impl Entry {
    fn parse(line: &str) -> Option<Entry> {
        // Joined files have a byte-order mark at each seam, and web pages add zero-width spaces.
        let line = line.trim_matches(|c: char| c.is_whitespace() || "\u{feff}\u{200b}".contains(c));
        if line.is_empty() || line.starts_with('#') {
            return None;
        }
        let is_end = |at: usize| ["--", "#"].iter().any(|mark| line[at..].trim().starts_with(mark));
        let ends =
            line.match_indices(char::is_whitespace).map(|(at, _)| at).filter(|at| is_end(*at));
        let cuts = ends.chain([line.len()]).map(|at| (line[..at].trim_end(), &line[at..]));
        let quoted = |quote| line.strip_prefix(quote)?.split_once(quote);
        // A path that exists may itself hold what looks like a flag or a comment.
        let existing = || cuts.clone().rfind(|(target, _)| at_home(target).exists());
        let (target, rest) = quoted('"')
            .or_else(|| quoted('\''))
            .or_else(existing)
            .or_else(|| cuts.clone().next())?;
        let flags = rest.split_whitespace().take_while(|word| !word.starts_with('#'));
        let flags = flags.flat_map(|word| word.splitn(2, '=')).map(|w| w.trim_matches(['"', '\'']));
        let target = at_home(target).display().to_string();
        Some(Entry { target, flags: flags.map(str::to_owned).collect() })
    }

    /// A flag such as `--help` or `--catalog` would end well with nothing in this catalog.
    pub(super) fn stray_flag(&self) -> Option<&str> {
        let mut flags = self.flags.iter().map(String::as_str).filter(|word| word.starts_with('-'));
        flags.find(|flag| !FLAGS.contains(flag))
    }

    pub(super) fn key(&self) -> String {
        let value = |flag| self.flags.iter().skip_while(|word| *word != flag).nth(1);
        key(&self.target, value("--name").map(|v| &**v), value("--rev").map(|v| &**v))
    }
}

/// What the catalog files a try under: the same from any folder, and without credentials.
pub(super) fn key(target: &str, name: Option<&str>, rev: Option<&str>) -> String {
    let path = fs::canonicalize(target).map(|path| path.display().to_string());
    let flags = [("name", name), ("rev", rev)].into_iter();
    let flags = flags.filter_map(|(flag, value)| Some(format!(" --{flag} {}", value?)));
    path.unwrap_or_else(|_| without_credentials(target)) + &flags.collect::<String>()
}
