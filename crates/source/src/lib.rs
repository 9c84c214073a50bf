//! Turns a target into the files worth reading.

mod archive;
mod config;
mod conventions;
mod error;
mod git;
mod jar;
mod listing;
mod name;
mod package;
mod packed;
mod registry;
mod remote;
mod skip;
mod target;
mod text;
mod tree;

pub use archive::{Entry, Visitor, read_archive, read_archive_from};
pub use error::{Error, Result};
pub use jar::{Jar, JarFiles, Jars};
pub use name::repo_name;
pub use package::{Ecosystem, Identity, go_escaped};
pub use remote::without_credentials;
pub use skip::{Reason, Skipped};
pub use target::{Source, Target};
pub use text::{decode, decoded};
pub use tree::{SourceFile, Tree};

/// A folder that is deleted with the value.
fn scratch() -> Result<tempfile::TempDir> {
    tempfile::Builder::new().prefix("throwsite-").tempdir().map_err(Error::io(std::env::temp_dir()))
}
