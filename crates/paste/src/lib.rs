//! Reads pasted text as errors and their frames.

mod error;

pub use error::{Frame, PastedError};
