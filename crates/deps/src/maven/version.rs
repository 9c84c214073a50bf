//! Maven's version ranges.

use crate::files::numbers;

/// The highest of the versions that a range such as `[1.2,2)` or `(,1.0],[1.2,)` allows.
pub(super) fn highest_in<'a>(
    range: &str,
    versions: impl Iterator<Item = &'a str>,
) -> Option<&'a str> {
    let allowed = |version: &&str| {
        range
            .split_inclusive([']', ')'])
            .any(|part| allows(part.trim_start_matches([',', ' ']), version))
    };
    versions.filter(allowed).max_by_key(|version| order(version))
}

fn allows(interval: &str, version: &str) -> bool {
    let bounds = interval.trim_matches(['[', '(', ']', ')']);
    let (low, high) = bounds.split_once(',').unwrap_or((bounds, bounds));
    let (low, high, version) = (low.trim(), high.trim(), order(version));
    let is_above = order(low) < version || (order(low) == version && interval.starts_with('['));
    let is_below = version < order(high) || (order(high) == version && interval.ends_with(']'));
    (low.is_empty() || is_above) && (high.is_empty() || is_below)
}

/// The numbers, then the stage that a label gives, then the label's numbers.
fn order(version: &str) -> (Vec<u64>, usize, Vec<u64>) {
    let end = version.find(|c: char| !c.is_ascii_digit() && c != '.').unwrap_or(version.len());
    let (mut release, label) = (numbers(&version[..end]), version[end..].to_lowercase());
    while release.last() == Some(&0) {
        release.pop();
    }
    let stage = match label.split(|c: char| !c.is_alphabetic()).find(|word| !word.is_empty()) {
        Some("a" | "alpha") => 0,
        Some("b" | "beta") => 1,
        Some("m" | "milestone") => 2,
        Some("rc" | "cr") => 3,
        Some("snapshot") => 4,
        None | Some("ga" | "final" | "release") => 5,
        Some(_) => 6,
    };
    (release, stage, numbers(&label))
}
