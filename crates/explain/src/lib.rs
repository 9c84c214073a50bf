//! Has a model write the prose of records. It is the only part that sends source anywhere.

mod plan;
mod prompt;
mod provider;
mod run;

pub use plan::{Plan, Redo};
pub use provider::{BadSpec, Limits, Provider, Usage};
pub use run::{Event, Models, Outcome};
