//! Lines that are known by their looks, or by those of their neighbours.

use crate::gutter::Line;
use crate::text::{is_name, strip_any, word};
use crate::{frame, head};

pub(crate) fn is_property(text: &str) -> bool {
    text.split_once(": ").is_some_and(|(key, _)| is_name(key) && !head::is_class(key))
}

/// Node opens with the place, its source, and a caret under it.
pub(crate) fn is_node_echo(lines: &[Line]) -> bool {
    let [place, _, caret, ..] = lines else { return false };
    is_underline(caret.text.trim()) && crate::text::location(place.text).is_some()
}

/// The carets under a line of echoed source.
pub(crate) fn is_underline(text: &str) -> bool {
    text.starts_with('^') && text.bytes().all(|byte| b"^~-".contains(&byte))
}

pub(crate) fn is_before_go_frame(lines: &[Line]) -> bool {
    let [_, call, place, ..] = lines else { return false };
    frame::parse_pair(call.text.trim_start(), place.text.trim_start()).is_some()
}

/// Whether the line is the message again, with other values.
pub(crate) fn is_repeat(message: &str, line: &str) -> bool {
    let (mut same, mut all) = (0, 0);
    let (mut first, mut second) = (crate::text::start(message, 400), line);
    while !first.is_empty() && !second.is_empty() {
        let ((one, first_rest), (other, second_rest)) = (word(first), word(second));
        same += usize::from(one == other);
        all += 1;
        first = strip_any(first_rest, &[" ", "\t"]).unwrap_or_default();
        second = strip_any(second_rest, &[" ", "\t"]).unwrap_or_default();
    }
    first.is_empty() && second.is_empty() && same >= 2 && same * 2 >= all
}
