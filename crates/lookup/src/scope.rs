//! The revisions that a project has installed, as the only ones to answer from.

use std::collections::BTreeMap;

/// Pairs of a repo and the exact name of one of its revisions. A repo may be there with several.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Scope {
    revisions: BTreeMap<String, Vec<String>>,
}

impl Scope {
    /// Each pair, by the repo's name.
    pub fn iter(&self) -> impl Iterator<Item = (&str, &str)> {
        let repos = self.revisions.iter();
        repos.flat_map(|(repo, names)| names.iter().map(move |name| (&repo[..], &name[..])))
    }

    pub(crate) fn repos(&self) -> impl Iterator<Item = &str> {
        self.revisions.keys().map(String::as_str)
    }

    /// Nothing for a repo that is not in the scope.
    pub(crate) fn revisions_of(&self, repo: &str) -> Option<&[String]> {
        self.revisions.get(repo).map(Vec::as_slice)
    }
}

impl<R: Into<String>, N: Into<String>> FromIterator<(R, N)> for Scope {
    fn from_iter<I: IntoIterator<Item = (R, N)>>(pairs: I) -> Scope {
        let mut scope = Scope::default();
        for (repo, name) in pairs {
            let (names, name) = (scope.revisions.entry(repo.into()).or_default(), name.into());
            if !names.contains(&name) {
                names.push(name);
            }
        }
        scope
    }
}
