//! Undoes what terminals, syslog, string escaping and web pages do to a text.

use std::borrow::Cow;

use memchr::{memchr, memchr3, memchr3_iter};

use crate::text::{span, start, strip_any};

const TAGS: [&str; 30] = [
    "a", "b", "i", "u", "p", "br", "em", "hr", "li", "ul", "ol", "td", "th", "tr", "tt", "h1",
    "h2", "h3", "div", "pre", "code", "span", "font", "body", "html", "table", "title", "strong",
    "details", "summary",
];
const LINE_TAGS: [&str; 11] =
    ["br", "p", "div", "pre", "li", "tr", "hr", "h1", "h2", "h3", "title"];

/// Undoes the encodings that no message holds by itself: colours, syslog's octal, Docker's records.
pub(crate) fn undo_certain(text: &str) -> Cow<'_, str> {
    let text = text.trim_start_matches('\u{feff}').trim_end();
    if text.starts_with(DOCKER_RECORD) {
        let lines = text.lines().map(|line| docker_line(line).unwrap_or_else(|| line.to_owned()));
        return Cow::Owned(undo_marks(&lines.collect::<Vec<_>>().join("\n")).into_owned());
    }
    // A container's strings are undone when they are read.
    let text = if crate::fields::is_container(text) { text.into() } else { undo_marks(text) };
    // Mail programs and issue trackers keep a trace's spaces by making them no-break ones.
    if text.contains('\u{a0}') { text.replace('\u{a0}', " ").into() } else { text }
}

const DOCKER_RECORD: &str = "{\"log\":\"";

/// Docker stores each line of a trace as a JSON record of its own.
pub(crate) fn docker_line(line: &str) -> Option<String> {
    let (value, _) = quoted(line.strip_prefix(DOCKER_RECORD)?, b'"');
    Some(unescape(value).trim_end().to_owned())
}

pub(crate) fn without_colours(line: &str) -> Cow<'_, str> {
    if memchr(0x1b, line.as_bytes()).is_some() { undo_marks(line) } else { Cow::Borrowed(line) }
}

fn undo_marks(text: &str) -> Cow<'_, str> {
    let mut out = String::new();
    let mut copied = 0;
    for at in memchr3_iter(b'[', b'#', b'\r', text.as_bytes()) {
        if at < copied {
            continue;
        }
        let (before, rest) = (&text[copied..at], &text[at + 1..]);
        let (before, replacement, rest) = match text.as_bytes()[at] {
            b'[' => match colour(before, rest) {
                Some((before, rest)) => (before, "", rest),
                None => continue,
            },
            b'\r' => (before, if rest.starts_with(['\n', '\r']) { "" } else { "\n" }, rest),
            _ => match rest.get(..3) {
                _ if before.ends_with(' ')
                    && rest.as_bytes().get(3).is_some_and(u8::is_ascii_digit) =>
                {
                    continue;
                }
                Some("012") => (before, "\n", &rest[3..]),
                Some("011") => (before, "\t", &rest[3..]),
                Some("015") => (before, "", &rest[3..]),
                _ => continue,
            },
        };
        out.push_str(before);
        out.push_str(replacement);
        copied = text.len() - rest.len();
    }
    if copied == 0 { Cow::Borrowed(text) } else { Cow::Owned(out + &text[copied..]) }
}

/// The text around a terminal code whose `[` stood between `before` and `after`.
fn colour<'a>(before: &'a str, after: &'a str) -> Option<(&'a str, &'a str)> {
    let (numbers, rest) = span(after, |byte| byte.is_ascii_digit() || byte == b';' || byte == b'?');
    let command = *rest.as_bytes().first().filter(|byte| byte.is_ascii_alphabetic())?;
    if let Some(before) = before.strip_suffix('\u{1b}') {
        return Some((before, &rest[1..]));
    }
    if command != b'm' && command != b'K' {
        return None;
    }
    let rest = &rest[1..];
    let spellings =
        ["\\u001b", "\\u001B", "\\x1b", "\\033", "\\e", "#033", "^[", "ESC", "␛", "←", "\u{fffd}"];
    if let Some(before) = spellings.iter().find_map(|escape| before.strip_suffix(escape)) {
        return Some((before, rest));
    }
    // With the escape byte lost, `[5m]` and `[30ms]` are still durations.
    let is_duration = rest.starts_with(']') || rest.starts_with("s]") || rest.starts_with("in]");
    let is_code = !numbers.is_empty() && numbers.split(';').all(|number| number.len() <= 3);
    (command == b'm' && is_code && !is_duration).then_some((before, rest))
}

pub(crate) struct Decoded {
    pub(crate) text: String,
    /// The marks are more likely the transport's than the message's own.
    pub(crate) is_likely: bool,
}

/// Undoes backslash escapes and HTML, which a message may also hold by itself.
pub(crate) fn undo_doubtful(text: &str) -> Option<Decoded> {
    memchr3(b'\\', b'<', b'&', text.as_bytes())?;
    let mut decoded = Cow::Borrowed(text);
    let mut is_likely = false;
    // A container undoes the escapes of its own strings.
    let has_escapes = ["\\n", "\\t", "\\\"", "\\\\", "\\u00"].iter().any(|e| text.contains(e));
    if has_escapes && !crate::fields::is_container(text) {
        decoded = Cow::Owned(unescape(text).into_owned());
        is_likely = text.contains("\\n\\t") || text.contains("\\n  ");
    }
    if let Some(untagged) = drop_tags(&decoded) {
        is_likely |= text.starts_with('<') || text.contains("<br");
        decoded = Cow::Owned(untagged);
    }
    for _ in 0..2 {
        if let Cow::Owned(plain) = html_escape::decode_html_entities(&decoded) {
            is_likely |= plain != decoded;
            decoded = Cow::Owned(plain.replace('\u{a0}', " "));
        }
    }
    (decoded != text).then(|| Decoded { text: decoded.into_owned(), is_likely })
}

/// Drops HTML's tags, and any XML tag that is also closed. `<init>` and `List<Pot>` stay.
fn drop_tags(text: &str) -> Option<String> {
    let name_of = |tag| span(tag, |b| b.is_ascii_alphanumeric() || b == b':' || b == b'-');
    let closed: std::collections::HashSet<_> =
        text.split("</").skip(1).map(|tag| name_of(tag).0).collect();
    let mut pieces = text.split('<');
    let mut out = pieces.next()?.to_owned();
    let mut dropped = false;
    for piece in pieces {
        let (name, rest) = name_of(piece.strip_prefix('/').unwrap_or(piece));
        let is_html = TAGS.contains(&name);
        let is_tag = (is_html || closed.contains(name)) && rest.starts_with(['>', ' ', '/']);
        match rest.split_once('>').filter(|_| is_tag && !name.is_empty()) {
            Some((_, after)) => {
                if (LINE_TAGS.contains(&name) || !is_html) && !out.ends_with('\n') {
                    out.push('\n');
                }
                let has_break = out.ends_with('\n');
                out.push_str(after.strip_prefix('\n').filter(|_| has_break).unwrap_or(after));
                dropped = true;
            }
            None => out.extend(["<", piece]),
        }
    }
    dropped.then(|| out.replace("<![CDATA[", "").replace("]]>", ""))
}

/// Splits after a string's closing quote. A string that was cut runs to the end.
pub(crate) fn quoted(text: &str, quote: u8) -> (&str, &str) {
    let mut at = 0;
    while let Some(found) =
        text.as_bytes().get(at..).and_then(|rest| memchr::memchr2(quote, b'\\', rest))
    {
        at += found;
        if text.as_bytes()[at] == quote {
            return (&text[..at], &text[at + 1..]);
        }
        at += 2;
    }
    (text, "")
}

/// Undoes the escapes of JSON and its relatives. Unlike a parser, it keeps those it does not know.
pub(crate) fn unescape(text: &str) -> Cow<'_, str> {
    if memchr(b'\\', text.as_bytes()).is_none() {
        return Cow::Borrowed(text);
    }
    let mut out = String::with_capacity(text.len());
    let mut rest = text;
    while let Some((before, escape)) = rest.split_once('\\') {
        out.push_str(before);
        let (character, length) = match escape.as_bytes().first() {
            Some(b'n') => ('\n', 1),
            Some(b't') => ('\t', 1),
            Some(b'r') => ('\r', 1),
            Some(&byte @ (b'"' | b'\'' | b'\\' | b'/')) => (char::from(byte), 1),
            Some(b'u') => unicode_escape(escape).unwrap_or(('\\', 0)),
            _ => ('\\', 0),
        };
        out.push(character);
        rest = &escape[length..];
    }
    Cow::Owned(out + rest)
}

/// The character that `uXXXX`, or a pair of them, stands for, and the length of its spelling.
fn unicode_escape(escape: &str) -> Option<(char, usize)> {
    let unit = |text: &str| u16::from_str_radix(text.get(..4)?, 16).ok();
    let first = unit(&escape[1..])?;
    let second = strip_any(start(&escape[5..], 6), &["\\u"]).and_then(unit);
    let character = char::decode_utf16([first].into_iter().chain(second)).next()?.ok()?;
    Some((character, if character.len_utf16() == 2 { 11 } else { 5 }))
}
