//! Orders revisions that are named like versions.

/// A version, in the order of releases.
#[derive(Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Version {
    numbers: Vec<u64>,
    /// The place of its label in `PRERELEASES`; a release comes after them all.
    stage: usize,
    label_numbers: Vec<u64>,
}

const PRERELEASES: [&[&str]; 5] = [
    &["dev", "snapshot", "nightly", "canary", "next"],
    &["a", "alpha"],
    &["b", "beta"],
    &["m", "milestone", "pre", "preview"],
    &["rc", "cr"],
];

impl Version {
    /// Reads `1.2`, `v2`, `release-3.4.5` or `5.0rc1`, but not a commit or a branch like `fix-12`.
    pub fn parse(name: &str) -> Option<Version> {
        let (prefix, rest) = name.split_at(name.rfind('/').map_or(0, |at| at + 1));
        let starts = rest.match_indices(|c: char| c.is_ascii_digit()).map(|(at, _)| at);
        starts.into_iter().find_map(|at| {
            let (before, rest) = rest.split_at(at);
            let before = before.strip_suffix(['v', 'V']).unwrap_or(before);
            let end = rest.find(|c: char| !c.is_ascii_digit() && c != '.').unwrap_or(rest.len());
            let (mut numbers, label) = (numbers_in(&rest[..end]), rest[end..].to_lowercase());
            let is_dotted = numbers.len() > 1 && !before.ends_with(|c: char| c.is_ascii_digit());
            let is_bare = prefix.is_empty() && before.is_empty() && label.is_empty() && end < 7;
            if !is_dotted && !is_bare {
                return None;
            }
            while numbers.last() == Some(&0) {
                numbers.pop();
            }
            let word = label.split(|c: char| !c.is_ascii_alphabetic()).find(|w| !w.is_empty());
            let stage = PRERELEASES.iter().position(|words| words.contains(&word.unwrap_or("")));
            let stage = stage.unwrap_or(PRERELEASES.len());
            Some(Version { numbers, stage, label_numbers: numbers_in(&label) })
        })
    }

    pub fn is_release(&self) -> bool {
        self.stage == PRERELEASES.len()
    }
}

fn numbers_in(text: &str) -> Vec<u64> {
    text.split(|c: char| !c.is_ascii_digit()).filter_map(|digits| digits.parse().ok()).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn versions_sort_as_they_were_released() {
        let names = "v1 1.9 rel/kiln2-1.10.0 2.0.dev3 2.0a1 2.0.0-rc.2 2.0.0-rc.10 2.0 2.0.post1";
        let versions: Vec<_> = names.split(' ').map(|name| Version::parse(name).unwrap()).collect();
        assert!(versions.is_sorted_by(|a, b| a < b), "{versions:?}");
    }

    #[test]
    fn commits_and_branches_are_not_versions() {
        for name in ["main", "working", "fix-12", "issue/7", "1234567", "3fa9c01"] {
            assert_eq!(Version::parse(name), None, "{name}");
        }
    }
}
