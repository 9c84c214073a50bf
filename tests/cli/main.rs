//! Runs the binary as a user would.

mod catalog;
mod explain;
mod git;
mod lookup;
mod pages;
mod programs;
mod sandbox;
mod scan;
mod triage;
