//! The words that every other part shares: templates, sites and records.

mod language;
mod record;
mod site;
mod template;
mod url;

pub use language::Language;
pub use record::{Record, record_id, slug};
pub use site::{Action, Condition, ConditionKind, ErrorType, Role, Severity, Site};
pub use template::{Part, Template};
pub use url::url_path;
