//! The shapes of the files under `data/`.

use std::io::{self, Write};

use serde::{Deserialize, Serialize};
use sha2::{Digest, Sha256};
use throwsite_catalog::{Alias, RevisionInfo, StoredExplanation};
use throwsite_model::{ErrorType, Record, Severity};

pub(crate) const SCHEMA_VERSION: u32 = 2;

#[derive(Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub(crate) struct Manifest {
    pub(crate) schema_version: u32,
    pub(crate) dataset_version: String,
    #[serde(skip_deserializing)]
    pub(crate) counts: Counts,
    pub(crate) files: Files,
}

#[derive(Default, Serialize)]
#[serde(rename_all = "camelCase")]
pub(crate) struct Counts {
    pub(crate) repos: usize,
    pub(crate) errors: usize,
    pub(crate) info_pages: usize,
}

#[derive(Serialize, Deserialize)]
pub(crate) struct Files {
    pub(crate) index: Listed,
    pub(crate) repos: Listed,
    /// Only in our own datasets: an array of `Listed`, one for each revision.
    pub(crate) revisions: Option<Listed>,
}

/// A file, as another file names it.
#[derive(Serialize, Deserialize)]
pub(crate) struct Listed {
    /// From the site's root.
    pub(crate) path: String,
    pub(crate) bytes: u64,
    pub(crate) sha256: String,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub(crate) encoding: Option<String>,
}

#[derive(Serialize)]
pub(crate) struct IndexEntry<'a> {
    pub(crate) id: &'a str,
    pub(crate) repo: &'a str,
    pub(crate) slug: &'a str,
    pub(crate) code: &'a Option<String>,
    pub(crate) msg: &'a str,
    pub(crate) pattern: &'a str,
    pub(crate) r#type: ErrorType,
    pub(crate) cls: &'a Option<String>,
    pub(crate) tags: &'a [String],
    pub(crate) sev: Severity,
}

/// The first line of a revision's file.
#[derive(Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub(crate) struct RevisionHead {
    #[serde(flatten)]
    pub(crate) info: RevisionInfo,
    pub(crate) analyzed_at: String,
    /// Those of the whole repo travel with its default revision, which comes last.
    pub(crate) aliases: Vec<Alias>,
}

/// Each further line: one source file. A reader takes its records as plain JSON first, so that a
/// bad one costs only itself.
#[derive(Serialize, Deserialize)]
pub(crate) struct SourceFile<R = Carried> {
    pub(crate) source: Option<String>,
    pub(crate) committed: bool,
    pub(crate) records: Vec<R>,
}

/// A record with all that a catalog keeps of it.
#[derive(Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub(crate) struct Carried {
    pub(crate) record: Record,
    pub(crate) slug: Option<String>,
    pub(crate) changed_at: String,
    /// Derived prose does not travel, since it is derived again.
    pub(crate) explanation: Option<StoredExplanation>,
}

/// Passes bytes on, and measures them for a `Listed`.
pub(crate) struct Measured<W> {
    pub(crate) inner: W,
    pub(crate) bytes: u64,
    digest: Sha256,
}

impl<W> Measured<W> {
    pub(crate) fn new(inner: W) -> Measured<W> {
        Measured { inner, bytes: 0, digest: Sha256::new() }
    }

    pub(crate) fn sha256(&self) -> String {
        self.digest.clone().finalize().iter().map(|byte| format!("{byte:02x}")).collect()
    }
}

impl<W: Write> Write for Measured<W> {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        let written = self.inner.write(bytes)?;
        self.digest.update(&bytes[..written]);
        self.bytes += written as u64;
        Ok(written)
    }

    fn flush(&mut self) -> io::Result<()> {
        self.inner.flush()
    }
}
