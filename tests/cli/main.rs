//! Runs the binary as a user would.

mod archives;
mod catalog;
mod deps;
mod diff;
mod docs;
mod explain;
#[cfg(target_os = "linux")]
mod faults;
mod formats;
mod git;
mod help_files;
mod jars;
mod lists;
mod lookup;
mod pages;
mod programs;
mod registries;
mod sandbox;
mod scan;
mod triage;
