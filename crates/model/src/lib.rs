//! The words that every other part shares: templates, sites and records.

mod explanation;
mod facts;
mod language;
mod record;
mod site;
mod spans;
mod template;
mod url;
mod version;

pub use explanation::{Authorship, Explanation, Origin, Strategy};
pub use facts::{
    CodeFacts, Effect, Field, Handler, Local, Place, Route, Setting, SettingKind, Test, Write,
};
pub use language::Language;
pub use record::{Record, record_id, slug};
pub use site::{Action, Condition, ConditionKind, ErrorType, Role, Severity, Site};
pub use spans::{Span, code_span, spans};
pub use template::{Part, Template};
pub use url::url_path;
pub use version::Version;
