//! Reads and orders versions, as semver, PEP 440, Maven and RubyGems spell them.

/// A version, in the order of releases. Two spellings of one release are equal.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Version {
    epoch: u64,
    /// Without the zeros at the end.
    numbers: Vec<u64>,
    /// Ends with `Token::End`.
    label: Vec<Token>,
    /// The numbers after a `+`.
    build: Vec<u64>,
}

/// A piece of a label. Those before `End` make a version earlier than it is without them.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
enum Token {
    /// Semver's `1.0.0-0.3`, which is also how Go names a commit.
    EarlyNumber(u64),
    Dev,
    EarlyWord(String),
    Alpha,
    Beta,
    Milestone,
    Candidate,
    Snapshot,
    End,
    Number(u64),
    Word(String),
}

impl Version {
    /// Reads `1.2`, `v2`, `release-3.4.5`, `V_6_6` or `5.0rc1`, but not a commit or `fix-12`.
    pub fn parse(name: &str) -> Option<Version> {
        let (folders, name) = name.split_at(name.rfind('/').map_or(0, |at| at + 1));
        let epoch =
            name.split_once('!').and_then(|(epoch, rest)| Some((epoch.parse().ok()?, rest)));
        let (epoch, name) = epoch.unwrap_or((0, name));
        let (name, build) = name.split_once('+').unwrap_or((name, ""));
        let starts = name.match_indices(|c: char| c.is_ascii_digit()).map(|(at, _)| at);
        // In `kiln_2.13-3.9.0` and `log4j-2.1`, the digits that come first belong to the name.
        let is_in_name = |at: usize| {
            let suffix = name[at..].split_once('-').filter(|_| name[..at].ends_with('_'));
            name[..at].ends_with(|c: char| c.is_ascii_digit() || c == '.')
                || suffix.is_some_and(|(_, rest)| leading_numbers(rest).0.len() > 1)
        };
        starts.into_iter().filter(|&at| !is_in_name(at)).find_map(|at| {
            let (mut numbers, label) = leading_numbers(&name[at..]);
            let is_alone = folders.is_empty() && ["", "v", "V"].contains(&&name[..at]);
            let is_bare = is_alone && label.is_empty() && name.len() - at < 7;
            if numbers.len() < 2 && !is_bare {
                return None;
            }
            let label = tokens(&label.to_lowercase(), numbers.len() == 3);
            while numbers.last() == Some(&0) {
                numbers.pop();
            }
            let build = pieces(build).filter_map(|piece| piece.parse().ok()).collect();
            Some(Version { epoch, numbers, label, build })
        })
    }

    /// Whether no label marks it as unfinished. An unknown one, such as `-jre`, does not.
    pub fn is_release(&self) -> bool {
        use Token::{Alpha, Beta, Candidate, Dev, Milestone, Snapshot};
        !self
            .label
            .iter()
            .any(|token| [Dev, Alpha, Beta, Milestone, Candidate, Snapshot].contains(token))
    }

    /// Whether this version, as a trace gives it, is that one. `3.11.x` stands for a whole series.
    pub fn covers(&self, other: &Version) -> bool {
        if matches!(&self.label[0], Token::Word(word) if word == "x") {
            let number = |version: &Version, at| version.numbers.get(at).copied().unwrap_or(0);
            return (0..2).all(|at| number(self, at) == number(other, at));
        }
        (self.epoch, &self.numbers, &self.label) == (other.epoch, &other.numbers, &other.label)
    }
}

/// The numbers that start a text, joined by `.` or `_`, and what follows them.
fn leading_numbers(text: &str) -> (Vec<u64>, &str) {
    let (mut numbers, mut rest, mut next) = (Vec::new(), text, Some(text));
    while let Some(text) = next {
        let after = text.trim_start_matches(|c: char| c.is_ascii_digit());
        let Ok(number) = text[..text.len() - after.len()].parse() else { break };
        numbers.push(number);
        (rest, next) = (after, after.strip_prefix(['.', '_']));
    }
    (numbers, rest)
}

/// The runs of digits and of letters.
fn pieces(text: &str) -> impl Iterator<Item = &str> {
    let words = text.split(|c: char| !c.is_ascii_alphanumeric());
    let runs = words
        .flat_map(|word| word.as_bytes().chunk_by(|a, b| a.is_ascii_digit() == b.is_ascii_digit()));
    runs.filter_map(|run| str::from_utf8(run).ok())
}

fn tokens(label: &str, has_three_numbers: bool) -> Vec<Token> {
    // The schemes disagree on a label that they do not know. Only semver has it before the release.
    let is_semver = has_three_numbers && label.starts_with('-');
    let mut pieces = pieces(label).peekable();
    let mut tokens = Vec::new();
    while let Some(piece) = pieces.next() {
        let is_counted = pieces.peek().is_some_and(|next| next.parse::<u64>().is_ok());
        tokens.push(match (piece, piece.parse(), tokens.is_empty()) {
            (_, Ok(number), true) if is_semver => Token::EarlyNumber(number),
            (_, Ok(number), _) => Token::Number(number),
            ("final" | "ga" | "release", ..) => continue,
            ("dev" | "nightly" | "canary" | "next", ..) => Token::Dev,
            ("snapshot", ..) => Token::Snapshot,
            ("sp" | "post", ..) | (.., false) => Token::Word(piece.to_owned()),
            ("alpha", ..) => Token::Alpha,
            ("beta", ..) => Token::Beta,
            ("milestone", ..) => Token::Milestone,
            ("rc" | "cr" | "pre" | "preview", ..) => Token::Candidate,
            // A letter without a number counts patches, as in `1.1.1b`.
            ("a", ..) if is_counted => Token::Alpha,
            ("b", ..) if is_counted => Token::Beta,
            ("m", ..) if is_counted => Token::Milestone,
            ("c", ..) if is_counted => Token::Candidate,
            _ if is_semver => Token::EarlyWord(piece.to_owned()),
            _ => Token::Word(piece.to_owned()),
        });
    }
    tokens.push(Token::End);
    tokens
}

#[cfg(test)]
mod tests {
    use super::*;

    fn version(name: &str) -> Version {
        Version::parse(name).unwrap_or_else(|| panic!("{name} is not a version"))
    }

    #[test]
    fn versions_sort_as_they_were_released() {
        for names in [
            "v1 1.9 rel/kiln2-1.10.0 kiln_2.13-1.11 go1.22 V_6_6 V_6_6_P1 release-6.10",
            "4.2.0-0.20290304-3fa9c0 4.2.0-alpha 4.2.0-alpha.3 4.2.0-alpha.glaze 4.2.0-beta.9 \
             4.2.0-beta.10 4.2.0-rc.1 4.2.0 4.2.0+7 4.2.1-next.4 4.2.1",
            "2.0.dev3 2.0a1.dev2 2.0a1 2.0a1.post1 2.0b2 2.0c1 2.0rc2 2.0 2.0+cpu.1 \
             2.0.post1.dev1 2.0.post1 2.0.1 2029.3 1!0.4",
            "3.1-alpha-2-SNAPSHOT 3.1-alpha-2 3.1-M1 3.1.0.CR1 3.1-RC2 3.1-SNAPSHOT 3.1.0.Final \
             3.1-1 3.1-sp1 3.1.1",
            "1.1.1 1.1.1a 1.1.1w 1.8.0_92 1.8.0_392 7.0.0.beta1 7.0.0.rc1 7.0.0 7.0.0.1",
        ] {
            let names: Vec<_> = names.split_whitespace().collect();
            for pair in names.windows(2) {
                assert!(version(pair[0]) < version(pair[1]), "{pair:?}");
            }
        }
    }

    #[test]
    fn a_trace_names_a_release_in_any_spelling() {
        for (pasted, revision, is_named) in [
            ("3.4.5", "release-3.4.5", true),
            ("v1.2.0", "1.2", true),
            ("5.3.9.RELEASE", "v5.3.9", true),
            ("2.0.0-rc.1", "2.0rc1", true),
            ("3.11.x", "v3.11.4", true),
            ("3.0.x", "3.0.2", true),
            ("3.0.x", "3.1.0", false),
            ("3.1.x", "3.11.0", false),
            ("4.5", "release-3.4.5", false),
            ("3.4.5-SNAPSHOT", "3.4.5", false),
        ] {
            assert_eq!(version(pasted).covers(&version(revision)), is_named, "{pasted} {revision}");
        }
    }

    #[test]
    fn commits_and_branches_are_not_versions() {
        for name in ["main", "working", "fix-12", "issue/7", "1234567", "3fa9c01", "é1"] {
            assert_eq!(Version::parse(name), None, "{name}");
        }
    }
}
