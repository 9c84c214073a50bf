//! Reads stack frames by their form, whatever the language of the words around them.

mod managed;
mod native;
mod release;
mod scripted;

pub(crate) use native::function as native_function;
pub(crate) use scripted::ruby;

use crate::Frame;
use crate::text::{span, word};

/// No frame is longer, which bounds the work that one position in a line can cause.
const MAX_LENGTH: usize = 1000;

/// The ways in which a format's frames relate to the lines around them.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Style {
    /// After the message, innermost first.
    Plain,
    /// Before the message, innermost last.
    Python,
    /// Like `Plain`, but it names the function that it calls, not the one that it is in.
    Php,
    /// Like `Plain`, but an error that follows is the cause.
    Ruby,
    /// Like `Plain`, but a message that follows wraps this one.
    GoErrors,
    /// It says nothing of the source: minified code, or the machinery of throwing.
    Useless,
}

/// The frame that is this whole line, which has no indentation.
pub(crate) fn parse(line: &str) -> Option<(Frame, Style)> {
    if line.len() > MAX_LENGTH {
        return None;
    }
    let (first, rest) = word(line);
    let rest = rest.trim_ascii_start();
    if first.starts_with('#') {
        return scripted::php(line).or_else(|| Some((native::numbered(line)?, Style::Plain)));
    }
    if first == "File" || first == "Cell" || first.contains(".py") || first.starts_with("<ipython")
    {
        return Some((scripted::python(line)?, Style::Python));
    }
    if first == "from" || first.ends_with(":in") {
        return Some((ruby(if first == "from" { rest } else { line })?, Style::Ruby));
    }
    if rest.is_empty() {
        let jvm = || Some((managed::jvm(first)?, Style::Plain));
        return jvm().or_else(|| scripted::firefox(first));
    }
    // The word for "at" is short in every language.
    if first.len() > 6 || first.ends_with(':') || first.starts_with(|c: char| c.is_ascii_digit()) {
        return managed::jvm(line).map(|frame| (frame, Style::Plain));
    }
    let found = managed::jvm(rest).map(|frame| (frame, Style::Plain));
    let found = found.or_else(|| scripted::node(rest).filter(|_| first == "at"));
    found.or_else(|| managed::dotnet(first, rest))
}

/// The frame that takes these two lines: Go's, Rust's, or one that was wrapped.
pub(crate) fn parse_pair(line: &str, next: &str) -> Option<(Frame, Style)> {
    if line.len() + next.len() > MAX_LENGTH || next.is_empty() {
        return None;
    }
    native::go(line, next).or_else(|| Some((native::rust(line, next)?, Style::Plain))).or_else(
        || {
            let is_wrapped =
                line.starts_with("at ") && !line.ends_with(')') && !next.starts_with("at ");
            is_wrapped.then(|| parse(&[line, next].concat()))?
        },
    )
}

/// Where the first whole frame begins that is not at the line's start.
pub(crate) fn find(line: &str) -> Option<usize> {
    // Every such frame has a bracket or a quote, and few plain messages do.
    memchr::memchr2(b'(', b'"', line.as_bytes())?;
    let bytes = line.as_bytes();
    memchr::memchr2_iter(b' ', b'\t', bytes)
        .map(|at| at + 1)
        .find(|&at| matches!(bytes.get(at), Some(b'a' | b'F')) && length_at(&line[at..]).is_some())
}

/// The length of the frame that starts a flattened text.
pub(crate) fn length_at(text: &str) -> Option<usize> {
    let text = crate::text::start(text, MAX_LENGTH);
    let end = if text.starts_with("File \"") {
        let after_line = span(text.split_once("\", line ")?.1, |byte| byte.is_ascii_digit()).1;
        text.len() - after_line.strip_prefix(", in ").map_or(after_line, |name| word(name).1).len()
    } else {
        let call = text.strip_prefix("at ")?;
        let (name, _) = call.split_once('(')?;
        if name.bytes().filter(|&byte| byte == b' ').count() > 2 || name.contains(" at ") {
            return None;
        }
        let mut end = text.find(')')? + 1;
        let rest = &text[end..];
        if rest.starts_with(" ~[") || rest.starts_with(" [") {
            end += rest.find(']').map_or(0, |at| at + 1);
        } else if let Some((path, line)) =
            rest.strip_prefix(" in ").and_then(|r| r.split_once(":line "))
        {
            end += " in :line ".len() + path.len() + span(line, |b| b.is_ascii_digit()).0.len();
        }
        end
    };
    parse(&text[..end]).map(|_| end)
}

/// A frame in this file, with the release that its path names.
pub(crate) fn in_file(path: &str) -> Frame {
    let path = path.strip_prefix("file://").unwrap_or(path).replace('\\', "/");
    Frame { release: release::in_path(&path), path: Some(path), ..Frame::default() }
}

fn non_empty(text: &str) -> Option<String> {
    (!text.is_empty()).then(|| text.to_owned())
}
