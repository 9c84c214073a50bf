//! Turns logs into a short list of what failed.
//!
//! `input` reads bytes, `batch` cuts them into events, `worker` looks those up on every core, and
//! `summary` counts the outcomes in the order of the log. Only the lookups run in parallel, so no
//! result depends on the number of cores.

mod alike;
mod batch;
mod follow;
mod input;
mod lead;
mod pipeline;
mod report;
mod shapes;
mod stencil;
mod summary;
mod time;
mod timeline;
mod values;
mod worker;

pub use input::Input;
pub use pipeline::{Options, Progress, run};
pub use report::{Axis, Bounds, Group, Hole, Occurrences, Report, Seen, Unmatched, ValueCount};
pub use summary::Summary;
