//! Holds written prose against the scanned code, and stores the parts that pass.
//!
//! ```text
//! let library = Library::read(&catalog, &stored.revision)?;
//! let checked = Subject::read(&catalog, &library, &stored)?.check(&draft);
//! let is_stored = checked.save(&mut catalog, &stored, "the model's name")?;
//! ```
//!
//! Only [`Checked`] can be saved, so no writer gets around the checks.

mod checked;
mod conditions;
mod draft;
mod library;
mod names;
mod plain;
mod prose;
mod subject;
mod tokens;
mod wording;

pub use checked::{Checked, Finding};
pub use draft::Draft;
pub use library::Library;
pub use subject::Subject;
