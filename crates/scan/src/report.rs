//! What a scan says while it runs and when it ends.

use std::collections::BTreeMap;

use serde::Serialize;
use throwsite_catalog::RevisionInfo;
use throwsite_source::Skipped;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Progress {
    /// Fetching, listing and reading.
    Reading,
    /// This many files are about to be parsed.
    Parsing(usize),
    ParsedOne,
    Extracting,
    Storing,
}

/// The outcome of one scan, as `scan --json` prints it.
#[derive(Debug, Default, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Report {
    pub repo: String,
    pub revision: String,
    pub analyzed_sha: String,
    pub source_files: u32,
    /// The number of records with text.
    pub error_count: u32,
    /// The catalog was current, so nothing was parsed and all that follows is empty.
    pub unchanged: bool,
    /// The number of source files in each language.
    pub languages: BTreeMap<&'static str, u32>,
    /// The files that had to be parsed. The others were known from the last scan.
    pub parsed_files: u32,
    pub sites: u32,
    /// The sites among them whose text cannot be known.
    pub sites_without_text: u32,
    pub added: u32,
    pub changed: u32,
    pub removed: u32,
    pub skipped: Vec<Skipped>,
    /// What the user should know of a scan that succeeded.
    pub warnings: Vec<String>,
}

#[derive(Debug, thiserror::Error)]
pub enum Error {
    #[error(transparent)]
    Source(#[from] throwsite_source::Error),
    #[error(transparent)]
    Catalog(#[from] throwsite_catalog::Error),
    #[error("throwsite crashed on it, which is a bug: {0}")]
    Crashed(String),
    #[error("only a folder on this machine has installed dependencies, and this is none")]
    NoProject,
    #[error("the name {name} is already held by {holder}; choose one with --name OWNER/NAME")]
    NameTaken { name: String, holder: String },
    #[error(
        "{repo} ({revision}) is already held by other code; choose a name with --name OWNER/NAME"
    )]
    RevisionTaken { repo: String, revision: String },
    #[error("it has no source file in a language that throwsite reads{}", left_out(.skipped))]
    NoSource { skipped: Vec<Skipped> },
}

fn left_out(skipped: &[Skipped]) -> String {
    skipped.first().map_or_else(String::new, |first| {
        format!(
            ", apart from what was left out, such as {} (a path {}); `include` in throwsite.toml \
             brings paths back",
            first.path,
            first.reason.describe()
        )
    })
}

impl Report {
    pub(crate) fn of(info: &RevisionInfo) -> Report {
        Report {
            repo: info.repo.clone(),
            revision: info.name.clone(),
            analyzed_sha: info.sha.clone(),
            source_files: info.source_files,
            ..Report::default()
        }
    }
}
