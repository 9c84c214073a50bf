//! The SQLite file that holds repos, revisions, records and the index.

mod blob;
mod body;
mod error;
mod explanations;
mod families;
mod import;
mod index;
mod open;
mod pages;
mod records;
mod replace;
mod revisions;
mod targets;
mod unguarded;
mod units;
mod write;

pub use blob::Blob;
pub use error::{Error, Result};
pub use explanations::{Attempt, StoredExplanation};
pub use families::FamilySize;
pub use import::{Alias, History, Import};
pub use index::WordingKey;
pub use open::{Catalog, Snapshot};
pub use records::{Outline, RecordKey, StoredRecord, Window};
pub use replace::Changes;
pub use revisions::{Revision, RevisionInfo, RevisionKey};
pub use targets::Failure;
pub use units::{UnitCache, Units};
pub use write::{NewFile, NewRevision};
