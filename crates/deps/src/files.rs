//! Reads files that may well not be there.

use std::fs;
use std::path::{Path, PathBuf};

use crate::Code;

/// The largest lock files are a tenth of this.
pub(crate) const MAX_BYTES: u64 = 64 << 20;

/// A pipe or a device may never end, so it counts as absent.
pub(crate) fn text(path: &Path) -> Option<String> {
    path.metadata().ok().filter(|about| about.is_file() && about.len() <= MAX_BYTES)?;
    fs::read(path).ok().map(|bytes| throwsite_source::decode(&bytes))
}

/// For a tool's settings, whose faults that tool reports.
pub(crate) fn settings(path: &Path) -> Option<toml::Table> {
    text(path)?.parse().ok()
}

/// What a folder holds, by name.
pub(crate) fn children(folder: &Path) -> Vec<PathBuf> {
    let entries = fs::read_dir(folder).into_iter().flatten().flatten();
    let mut paths: Vec<_> = entries.map(|entry| entry.path()).collect();
    paths.sort();
    paths
}

pub(crate) fn name(path: &Path) -> &str {
    path.file_name().and_then(|name| name.to_str()).unwrap_or_default()
}

/// All of a folder but some paths in it.
pub(crate) fn all_but(root: PathBuf, left_out: &[&str]) -> Code {
    let (mut parts, mut opened) = (Vec::new(), vec![String::new()]);
    while let Some(folder) = opened.pop() {
        for path in children(&root.join(&folder)).iter().filter(|path| !name(path).is_empty()) {
            let part = format!("{folder}{}", name(path));
            let inside = format!("{part}/");
            match path.is_dir() {
                _ if left_out.contains(&&part[..]) => {}
                true if left_out.iter().any(|out| out.starts_with(&inside)) => opened.push(inside),
                true => parts.push(inside),
                false => parts.extend(path.is_file().then_some(part)),
            }
        }
    }
    Code::Parts { root, parts }
}

/// The files that the parts of a [`Code::Parts`] come to.
pub fn files_in(root: &Path, mut parts: Vec<String>) -> Vec<String> {
    let mut files = Vec::new();
    while let Some(part) = parts.pop() {
        if !part.ends_with('/') {
            files.push(part);
            continue;
        }
        for entry in fs::read_dir(root.join(&part)).into_iter().flatten().flatten() {
            match (entry.file_name().to_str(), entry.file_type()) {
                (Some("__pycache__"), _) => {}
                (Some(name), Ok(kind)) if kind.is_dir() => parts.push(format!("{part}{name}/")),
                (Some(name), Ok(kind)) if kind.is_file() => files.push(format!("{part}{name}")),
                _ => {}
            }
        }
    }
    files
}

/// The value on the first line of the form `key = value`, without quotes.
pub(crate) fn value<'a>(text: &'a str, key: &str, separator: char) -> Option<&'a str> {
    let mut pairs = text.lines().filter_map(|line| line.split_once(separator));
    let (_, value) = pairs.find(|(name, _)| name.trim() == key)?;
    Some(value.trim().trim_matches(['"', '\'']))
}

/// The value in nested TOML tables.
pub(crate) fn at<'a>(table: &'a toml::Table, keys: &[&str]) -> Option<&'a toml::Value> {
    let (first, rest) = keys.split_first()?;
    rest.iter().try_fold(table.get(*first)?, |value, key| value.get(key))
}

/// The numbers in a version, by which versions of one form sort.
pub(crate) fn numbers(version: &str) -> Vec<u64> {
    version.split(|c: char| !c.is_ascii_digit()).filter_map(|digits| digits.parse().ok()).collect()
}
