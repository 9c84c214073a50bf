//! Runs one scan: source to sites to catalog.
