//! Finds the errors that a message quotes: a wrapper often prints its cause on its own line.

use crate::encoding::{quoted, unescape};
use crate::text::{is_capitalized, is_name_byte, span, strip_any};
use crate::{PastedError, fields, head};

/// Each level repeats the rest of the message, so the number of levels bounds the cost.
const MAX_LEVELS: usize = 8;

/// Words with which frameworks append a cause. They are no part of the wrapper's own message.
const JOINTS: [&str; 5] =
    ["; nested exception is", "; nested exception is:", "Caused by:", "--->", "(Caused by"];

/// Appends the error, and after it those inside its message.
pub(crate) fn unfold(mut error: PastedError, containers: u32, chain: &mut Vec<PastedError>) {
    for _ in 0..MAX_LEVELS {
        let Some(inner) = take_inner(&mut error) else { break };
        chain.push(std::mem::replace(&mut error, inner));
    }
    let record = error.message.find('{').map(|at| &error.message[at..]);
    let quoted = record
        .filter(|text| fields::is_json(text))
        .map(|text| fields::read_named(text, containers));
    chain.push(error);
    chain.extend(quoted.into_iter().flatten());
}

fn take_inner(outer: &mut PastedError) -> Option<PastedError> {
    let message = outer.message.as_str();
    let (at, inner) =
        memchr::memchr3_iter(b':', b'(', b'=', message.as_bytes()).find_map(|at| match message
            .as_bytes()[at]
        {
            b':' => after_class(message, at).or_else(|| unwrapped(message, at)),
            b'(' => after_class(message, at).or_else(|| in_repr(message, at)),
            _ => in_field(message, at),
        })?;
    let before = message[..at].trim_end();
    // Otherwise the wrapper keeps its whole message, since its template has a hole for the cause.
    if let Some(own) = JOINTS.iter().find_map(|joint| before.strip_suffix(joint)) {
        outer.truncate(own.len());
    } else if before.is_empty() || message[at..].starts_with("err") {
        outer.truncate(before.len());
    }
    Some(inner)
}

/// Where the name that ends at `end` starts.
fn name_start(message: &str, end: usize) -> usize {
    let bytes = &message.as_bytes()[..end];
    let mut start = end;
    // The bound keeps a long run of `a::b::c` from being walked once for each colon.
    while start > 0 && end - start < 200 {
        match bytes[..start] {
            [.., byte] if head::is_class_byte(byte) => start -= 1,
            [.., b':', b':'] => start -= 2,
            _ => break,
        }
    }
    start
}

/// `… io.kiln.Full: message`.
fn after_class(message: &str, end: usize) -> Option<(usize, PastedError)> {
    if !message[..end].ends_with(|c: char| c.is_ascii_alphabetic()) {
        return None;
    }
    let start = name_start(message, end);
    let name = &message[start..end];
    // Messages name many classes, and few of those are errors.
    let is_error = head::has_error_suffix(name) && !["Error", "Warning", "Failure"].contains(&name);
    let is_joined =
        || start == 0 || JOINTS.iter().any(|joint| message[..start].trim_end().ends_with(joint));
    if !is_error && name.matches(['.', '\\']).count() < 2 && !is_joined() {
        return None;
    }
    let text = enclosed(&message[..start], &message[start..]);
    let head = head::classed(text, false).filter(|head| !head.message.is_empty())?;
    Some((start, head.into_error(text)))
}

/// The text up to the mark that closes the quote or bracket before it, if there is one.
fn enclosed<'a>(before: &str, text: &'a str) -> &'a str {
    let pairs = [('"', '"'), ('“', '”'), ('`', '`'), ('[', ']'), ('(', ')')];
    let pair = pairs.into_iter().find(|(open, _)| before.ends_with(*open));
    pair.and_then(|(_, close)| text.rsplit_once(close)).map_or(text, |(inside, _)| inside)
}

/// Python's `Full('message')`.
fn in_repr(message: &str, open: usize) -> Option<(usize, PastedError)> {
    let rest = &message[open + 1..];
    let quote = *rest.as_bytes().first().filter(|byte| b"'\"".contains(byte))?;
    let start = name_start(message, open);
    let class = &message[start..open];
    if !is_capitalized(class.rsplit(['.', ':']).next()?) {
        return None;
    }
    let (text, _) = quoted(&rest[1..], quote);
    // One word in quotes is a value, as in `Decimal('9')`.
    text.contains(' ').then(|| {
        (
            start,
            PastedError { class: Some(class.to_owned()), ..PastedError::plain(&unescape(text)) },
        )
    })
}

/// A structured logger's ` err="message"` after a plain message.
fn in_field(message: &str, equals: usize) -> Option<(usize, PastedError)> {
    let before = [" err", " error"].iter().find_map(|key| message[..equals].strip_suffix(key))?;
    let (text, _) = quoted(message[equals..].strip_prefix("=\"")?, b'"');
    Some((before.len() + 1, PastedError::plain(&unescape(text))))
}

/// The `Debug` form of the error that a Rust `unwrap` met, which starts with its variant.
fn unwrapped(message: &str, colon: usize) -> Option<(usize, PastedError)> {
    message[..colon].strip_suffix("`Err` value")?;
    let value = strip_any(&message[colon..], &[": "])?;
    let (variant, rest) = span(value, is_name_byte);
    let class = is_capitalized(variant).then(|| variant.to_owned());
    let text = strip_any(rest, &["(\"", "\""]).map(|text| unescape(quoted(text, b'"').0));
    Some((colon + 2, PastedError { class, ..PastedError::plain(text.as_deref().unwrap_or(value)) }))
}
