//! Tells tests, examples and other people's or machines' code from a project's own.
//!
//! Losing a real error is worse than keeping a test's, so a name alone decides only where a build
//! tool gives it that meaning. Elsewhere it takes a second sign, in the file's text.

mod layout;
mod text;

pub(crate) use layout::{Layout, by_folder_name};

#[cfg(test)]
mod tests;
