//! One dependency, and where its code is.

use std::path::{Path, PathBuf};

use throwsite_source::{Ecosystem, Identity};

#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Dependency {
    pub identity: Identity,
    pub code: Code,
}

#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Code {
    /// A folder outside the project that someone works in, such as an editable install.
    Working(PathBuf),
    Folder(PathBuf),
    /// Some of a folder. Each part is a path from the root with `/`, and ends with one if it is a folder.
    Parts {
        root: PathBuf,
        parts: Vec<String>,
    },
    /// An archive of source, or a JAR.
    Archive(PathBuf),
    Missing(Fetch),
}

/// How to get what is missing.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Fetch {
    pub command: String,
    /// Where to run it.
    pub folder: PathBuf,
}

impl Dependency {
    pub(crate) fn new(ecosystem: Ecosystem, name: &str, version: &str, code: Code) -> Dependency {
        Dependency { identity: Identity::package(ecosystem, name, version), code }
    }

    /// A language's standard library.
    pub(crate) fn standard(language: &str, version: Option<&str>, code: Code) -> Dependency {
        let identity = Identity {
            repo: format!("std/{language}"),
            revision: version.unwrap_or("installed").to_owned(),
            origin: format!("the standard library of {language}"),
            is_release: version.is_some(),
        };
        Dependency { identity, code }
    }

    /// Built from a commit, which must not pass for the release of the same number.
    pub(crate) fn at_commit(self, commit: &str) -> Dependency {
        self.built_by(&format!("{commit:.7}"))
    }

    /// Not as the registry has it, but the same wherever this label is.
    pub(crate) fn built_by(mut self, label: &str) -> Dependency {
        self.identity.revision += &format!("+{label}");
        self
    }

    /// Patched, trimmed or built here, so that only its files say what it is.
    pub(crate) fn altered(mut self) -> Dependency {
        self.identity.revision += "+local";
        self.identity.is_release = false;
        self
    }
}

impl Code {
    /// The folder from which its files' paths start.
    pub fn folder(&self) -> Option<&Path> {
        match self {
            Code::Working(root) | Code::Folder(root) | Code::Parts { root, .. } => Some(root),
            Code::Archive(_) | Code::Missing(_) => None,
        }
    }

    pub(crate) fn missing(command: &str, folder: impl Into<PathBuf>) -> Code {
        Code::Missing(Fetch { command: command.to_owned(), folder: folder.into() })
    }
}
