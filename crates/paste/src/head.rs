//! Reads the line that opens an error: its class, its codes and the start of its message.

use crate::text::{bracketed, is_capitalized, is_digits, is_name_byte, is_source_path};
use crate::text::{location, span, strip_any, word};
use crate::{Frame, PastedError, frame};

/// What runtimes and test runners print before an error that nobody caught.
const OPENERS: [&str; 14] = [
    "PHP Fatal error:",
    "Fatal error:",
    "PHP Warning:",
    "PHP Notice:",
    "PHP Deprecated:",
    "Uncaught (in promise) ",
    "Uncaught ",
    "Unhandled exception.",
    "Unhandled Exception:",
    "Unhandled rejection ",
    "panic: ",
    "libc++abi: ",
    "terminating due to uncaught exception of type ",
    "terminating with uncaught exception of type ",
];

pub(crate) struct Head<'a> {
    pub(crate) message: &'a str,
    /// How much of the line's end is not message: a class or a bracket.
    pub(crate) suffix: usize,
    pub(crate) class: Option<&'a str>,
    pub(crate) code: Option<&'a str>,
    pub(crate) frame: Option<Frame>,
    /// The line has the form of an error's first line, so it is no part of an earlier message.
    pub(crate) opens: bool,
}

impl<'a> Head<'a> {
    fn of(message: &'a str) -> Head<'a> {
        Head { message, suffix: 0, class: None, code: None, frame: None, opens: false }
    }

    /// The error, given a line that ends with the text that this head was read from.
    pub(crate) fn into_error(self, line: &str) -> PastedError {
        PastedError {
            message: self.message.to_owned(),
            line: line[..line.len() - self.suffix].to_owned(),
            class: self.class.map(str::to_owned),
            codes: self.code.into_iter().map(str::to_owned).collect(),
            frames: self.frame.into_iter().collect(),
            ..PastedError::default()
        }
    }
}

/// Reads a line. Where a trace says that an error starts here, any capitalized name is a class.
pub(crate) fn parse(line: &str, is_expected: bool) -> Head<'_> {
    let mut text = line;
    while let Some(rest) = after_opener(text) {
        text = rest.trim_start();
    }
    let has_opener = text.len() < line.len();
    let found = classed(text, is_expected || has_opener).or_else(|| located(text));
    let mut head = found.or_else(|| coded(text)).unwrap_or_else(|| Head::of(text));
    head.opens |= has_opener;
    head
}

fn after_opener(text: &str) -> Option<&str> {
    if let Some(rest) = text.strip_prefix("Exception in thread \"") {
        return Some(rest.split_once("\" ")?.1);
    }
    if let Some(rest) = text.strip_prefix("FAILED ") {
        return word(rest).1.strip_prefix(" - ");
    }
    strip_any(text, &OPENERS)
}

pub(crate) fn is_class_byte(byte: u8) -> bool {
    is_name_byte(byte) || byte == b'.' || byte == b'\\'
}

/// The leading name with its qualifiers, and what follows.
fn qualified_name(text: &str) -> (&str, &str) {
    let mut rest = span(text, is_class_byte).1;
    while let Some(more) = strip_any(rest, &["::", "<locals>"]) {
        rest = span(more, is_class_byte).1;
    }
    (&text[..text.len() - rest.len()], rest)
}

pub(crate) fn has_error_suffix(name: &str) -> bool {
    let suffixes = ["Exception", "Error", "Warning", "Throwable", "Failure", "Fault", "_error"];
    suffixes.iter().any(|suffix| name.ends_with(suffix))
}

/// Whether the name is an error's class by its form alone.
pub(crate) fn is_class(name: &str) -> bool {
    let last = name.rsplit(['.', '\\', ':']).next().unwrap_or(name);
    let is_qualified =
        last.len() < name.len() && name.starts_with(|c: char| c.is_alphabetic() || c == '_');
    // A name in capitals is a constant, unless it is short and has a whole package before it.
    let is_acronym = || last.len() <= 4 && !is_capitalized(name) && name.matches('.').count() >= 3;
    let is_type = is_capitalized(last)
        && (last.bytes().any(|byte| byte.is_ascii_lowercase()) || is_acronym());
    (is_type && (is_qualified || has_error_suffix(last)))
        || (name.contains("::") && has_error_suffix(last))
}

/// `ShelfFull`: a name of several words, which no sentence starts with.
pub(crate) fn starts_with_type(text: &str) -> bool {
    let (name, rest) = span(text, is_name_byte);
    let has_hump = |three: &[u8]| three[1].is_ascii_uppercase() && three[2].is_ascii_lowercase();
    rest.starts_with([':', '：']) && name.as_bytes().windows(3).any(has_hump)
}

/// `Class: message`, with what some runtimes put between the two.
pub(crate) fn classed(text: &str, is_expected: bool) -> Option<Head<'_>> {
    let (mut class, mut rest) = qualified_name(text);
    if !rest.is_empty()
        && !rest.starts_with([':', '(', '：'])
        && !rest.starts_with(" (")
        && !rest.starts_with(" [")
    {
        return None;
    }
    let is_known = is_class(class);
    let could_be = is_expected && (is_capitalized(class) || class.contains(['.', ':']));
    if !is_known && !could_be {
        return None;
    }
    let mut code = None;
    if let Some((inside, after)) = bracketed(rest.trim_start()) {
        if is_class(inside) && qualified_name(inside).1.is_empty() {
            class = inside;
        } else if !inside.contains(' ') {
            code = Some(inside);
        } else if class.contains("::") && rest.starts_with(" (") && matches!(after, "" | ":") {
            let suffix = after.len() + 1;
            return Some(Head { class: Some(class), suffix, opens: true, ..Head::of(inside) });
        } else if !inside.starts_with("code: ") {
            return None;
        }
        rest = after;
    }
    let message = match strip_any(rest, &[": ", "：", ":\t"]) {
        Some(message) => message,
        None if rest == ":" => "",
        None if rest.is_empty() && (is_expected || has_error_suffix(class)) => "",
        None => rest.strip_prefix(':').filter(|_| has_error_suffix(class))?,
    };
    Some(Head { class: Some(class), code, opens: true, ..Head::of(message.trim_start()) })
}

/// The first lines that name their own place: Ruby's, a Rust panic, a C assertion.
fn located(text: &str) -> Option<Head<'_>> {
    if let Some(rest) = text.strip_prefix("thread '") {
        return rust_panic(rest.split_once(" panicked at ")?.1);
    }
    let (first, rest) = word(text);
    if first.ends_with(":in") {
        let end = text.find("': ")? + 1;
        let frame = frame::ruby(&text[..end]);
        return frame.is_some().then(|| Head {
            frame,
            opens: true,
            ..ruby_message(&text[end + 2..])
        });
    }
    if first.ends_with(':') && text.ends_with("' failed.") {
        let (place, rest) = rest.trim_start().split_once(": ")?;
        let (path, line, _) = location(place).filter(|(path, ..)| is_source_path(path))?;
        let (function, _) = rest.split_once(": Assertion ")?;
        let frame = Frame { line: Some(line), ..frame::native_function(function, Some(path)) };
        return Some(Head {
            frame: Some(frame),
            opens: true,
            ..Head::of(&rest[function.len() + 2..])
        });
    }
    let head = ruby_message(text);
    head.class.is_some_and(|class| class.contains("::")).then_some(head)
}

fn rust_panic(text: &str) -> Option<Head<'_>> {
    let (message, place, suffix) = match text.strip_prefix('\'').and_then(|t| t.rsplit_once("', "))
    {
        Some((message, place)) => (message, place, place.len() + 3),
        None => match text.split_once(": ") {
            Some((place, message)) => (message, place, 0),
            None => ("", text.trim_end_matches(':'), 0),
        },
    };
    let (path, line, _) = location(place)?;
    let frame = Some(Frame { line: Some(line), ..frame::in_file(path) });
    Some(Head { frame, suffix, opens: true, ..Head::of(message) })
}

/// `message (Class)`.
fn ruby_message(text: &str) -> Head<'_> {
    match text.strip_suffix(')').and_then(|text| text.rsplit_once(" (")) {
        Some((message, class)) if is_capitalized(class) && qualified_name(class).1.is_empty() => {
            Head { class: Some(class), suffix: class.len() + 3, ..Head::of(message) }
        }
        _ => Head::of(text),
    }
}

/// What a client prints before a server's message: `4410 (KL000): ` or `4410 - `.
fn coded(text: &str) -> Option<Head<'_>> {
    let (code, rest) = word(text);
    if !is_digits(code) || !(3..=6).contains(&code.len()) {
        return None;
    }
    let message = match bracketed(rest.trim_start()) {
        Some((_, after)) => after.split_once(": ")?.1,
        None => rest.strip_prefix(" - ")?,
    };
    Some(Head { code: Some(code), ..Head::of(message) })
}

/// Moves a place that ends the message into the frames: PHP's ` in FILE:40` or ` on line 40`.
pub(crate) fn take_trailing_place(error: &mut PastedError) {
    let message = &error.message;
    if !message.ends_with(|c: char| c.is_ascii_digit()) || !message.contains(".php") {
        return;
    }
    let Some((before, place)) = message.rsplit_once(" in ").or_else(|| message.rsplit_once(" at "))
    else {
        return;
    };
    let Some((path, line)) = place.rsplit_once(" on line ").or_else(|| place.rsplit_once(':'))
    else {
        return;
    };
    if path.ends_with(".php") && is_digits(line) {
        error.frames.insert(0, Frame { line: line.parse().ok(), ..frame::in_file(path) });
        error.truncate(before.len());
    }
}
