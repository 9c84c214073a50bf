//! Indexes, verifies and ranks templates against an error's text.
