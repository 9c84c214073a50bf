//! Reads pasted text as errors and their frames.
//!
//! The layers, from the outside in: `encoding` undoes what transport did to the text, `gutter`
//! drops what repeats on every line, `split` cuts the lines into errors with the help of `header`,
//! `head`, `frame` and `fields`, and `nested` finds the errors inside one message.

mod chain;
mod encoding;
mod error;
mod event;
mod fields;
mod flattened;
mod frame;
mod gutter;
mod head;
mod header;
mod logger;
mod looks;
mod marker;
mod nested;
mod split;
mod text;

pub use error::{Frame, Level, PastedError};
pub use event::Events;

/// How many containers deep (JSON in JSON in logfmt) a paste is opened. It keeps the cost linear.
const MAX_CONTAINERS: u32 = 4;

/// Every error in the text, in order. Each chain of causes runs from the outermost to the root.
pub fn read(text: &str) -> Vec<PastedError> {
    read_within(text, 0)
}

fn read_within(text: &str, containers: u32) -> Vec<PastedError> {
    let text = encoding::undo_certain(text);
    let typed = split_streams(&text, containers);
    let Some(decoded) = encoding::undo_doubtful(&text) else { return typed };
    let as_decoded = split_streams(&encoding::undo_certain(&decoded.text), containers);

    // `\n` and `<b>` may be the message's own. The reading that shows more of a trace leads.
    let (typed_parts, decoded_parts) = (trace_parts(&typed), trace_parts(&as_decoded));
    let decoded_leads =
        decoded_parts > typed_parts || (decoded.is_likely && decoded_parts == typed_parts);
    let (mut errors, others) =
        if decoded_leads { (as_decoded, typed) } else { (typed, as_decoded) };
    if errors.len() == others.len() {
        for (error, other) in errors.iter_mut().zip(others) {
            if other.line != error.line {
                error.other_readings.push(other.line);
            }
        }
    } else if !decoded_leads {
        for error in &mut errors {
            error.other_readings.extend(encoding::undo_doubtful(&error.line).map(|d| d.text));
        }
    }
    errors
}

fn split_streams(text: &str, containers: u32) -> Vec<PastedError> {
    let mut errors = Vec::new();
    if memchr::memchr(b'\n', text.as_bytes()).is_none() {
        split::split(&[gutter::strip(text).1], containers, &mut errors);
    } else {
        for lines in gutter::streams(text) {
            split::split(&lines, containers, &mut errors);
        }
    }
    errors
}

fn trace_parts(errors: &[PastedError]) -> usize {
    errors.iter().map(|error| error.frames.len() + usize::from(error.class.is_some())).sum()
}
