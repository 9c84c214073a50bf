//! Finds the sites in source text.
