//! Runs one scan: source to sites to catalog.

mod deps;
mod found;
mod jars;
mod many;
mod replacing;
mod report;
mod run;
mod tree;
mod units;

use std::path::{Path, PathBuf};
use std::sync::OnceLock;

use rayon::{ThreadPool, ThreadPoolBuilder};

pub use deps::{Missing, Survey, dependencies};
pub use many::{Done, scan_all};
pub use report::{Error, Progress, Report};
pub use run::{Request, scan, sites_of};

/// Runs work on the threads that have the stack for parsing and extraction.
pub fn with_deep_stacks<T: Send>(work: impl FnOnce() -> T + Send) -> T {
    static POOL: OnceLock<ThreadPool> = OnceLock::new();
    let build = || ThreadPoolBuilder::new().stack_size(throwsite_sites::STACK_SIZE).build();
    POOL.get_or_init(|| build().expect("the system refused to start threads")).install(work)
}

/// Expands a leading `~`, for a path that no shell has read.
pub fn at_home(path: impl AsRef<Path>) -> PathBuf {
    let path = path.as_ref();
    let expanded = path.strip_prefix("~").ok().zip(std::env::home_dir());
    expanded.map_or_else(|| path.to_owned(), |(rest, home)| home.join(rest))
}
