//! Drops what stands beside every line: stream names, syslog and CI stamps, quote marks, boxes.

use std::collections::HashMap;

use crate::text::{bracketed, is_digits, span, start, strip_any, word};
use crate::{frame, header};

/// One line of a paste.
#[derive(Clone, Copy)]
pub(crate) struct Line<'a> {
    /// Without its gutter, and with its indentation.
    pub(crate) text: &'a str,
    /// With any gutter that could as well be the first words of a message. It ends with `text`.
    pub(crate) full: &'a str,
}

impl<'a> Line<'a> {
    pub(crate) fn new(text: &'a str) -> Line<'a> {
        Line { text, full: text }
    }
}

/// The lines of each stream that the text interleaves, in the order of their first lines.
pub(crate) fn streams(text: &str) -> Vec<Vec<Line<'_>>> {
    let mut streams: Vec<Vec<Line>> = vec![Vec::new()];
    let mut places = HashMap::new();
    let mut current = 0;
    for line in text.lines() {
        let (name, line) = strip(line);
        // Lines before the first name belong to it: a selection often starts after the gutter.
        if !name.is_empty() {
            let next = places.len();
            current = *places.entry(name).or_insert(next);
            streams.resize_with(places.len(), Vec::new);
        }
        streams[current].push(line);
    }
    streams.iter_mut().for_each(|lines| strip_repeated(lines));
    streams
}

/// The name of the line's stream, if it has one, and the line without the gutters of known forms.
pub(crate) fn strip(line: &str) -> (&str, Line<'_>) {
    let mut full = strip_marks(line.trim_end());
    let mut text = full;
    let mut stream = "";
    for _ in 0..6 {
        if let Some((name, rest)) = stamped(text) {
            stream = if stream.is_empty() { name } else { stream };
            (full, text) = (rest, rest);
        } else if let Some((name, rest)) = column(text) {
            let names_stream = stream.is_empty() && header::level(name).is_none();
            stream = if names_stream && !name.contains([':', ' ']) { name } else { stream };
            text = rest;
        } else {
            break;
        }
    }
    (stream, Line { text, full })
}

/// Drops the marks of Markdown, e-mail, boxes, exception groups and pytest.
fn strip_marks(mut line: &str) -> &str {
    if line.as_bytes().first().is_some_and(u8::is_ascii_digit) {
        return line;
    }
    loop {
        let trimmed = line.trim_start();
        if let Some(rest) = strip_any(trimmed, &["│", "┃", "║", "| ", "╷", "╵"]) {
            let rest = rest.trim_end_matches(['│', '┃', '║', '|']).trim_end();
            line = rest.strip_prefix(' ').filter(|_| !trimmed.starts_with('|')).unwrap_or(rest);
        } else if let Some(rest) = line.strip_prefix('>') {
            line = rest.strip_prefix(' ').unwrap_or(rest);
        } else if let Some(rest) = line.strip_prefix("E   ") {
            line = rest.trim_start();
        } else if trimmed == "|" {
            return "";
        } else if let Some(rest) = strip_any(trimmed, &["```", "~~~"]) {
            let is_language = rest.bytes().all(|byte| byte.is_ascii_alphanumeric());
            line = if is_language { return "```" } else { rest.trim_end_matches('`') };
        } else if let Some(rest) = trimmed.strip_prefix("**").filter(|r| !r.starts_with('*')) {
            line = rest.strip_suffix("**").unwrap_or(rest);
        } else if let Some(rest) = trimmed.strip_prefix('`').filter(|rest| is_code_span(rest)) {
            line = rest.strip_suffix('`').unwrap_or(rest);
        } else {
            return line.strip_suffix("```").unwrap_or(line);
        }
    }
}

/// A backtick that closes before the end of the line quotes a word of the message.
fn is_code_span(after_backtick: &str) -> bool {
    after_backtick.find(['`']).is_none_or(|at| at + 1 == after_backtick.len())
}

pub(crate) fn is_stamped(line: &str) -> bool {
    stamped(line).is_some()
}

/// A gutter that no message starts with: its stream's name, and the rest.
fn stamped(line: &str) -> Option<(&str, &str)> {
    let after_space = |rest| str::strip_prefix(rest, ' ').unwrap_or(rest);
    match line.as_bytes().first()? {
        b'[' if line.starts_with("[pod/") => {
            bracketed(line).map(|(name, rest)| (name, after_space(rest)))
        }
        b'#' if line.starts_with("##[") => Some(("", bracketed(&line[2..])?.1)),
        // BuildKit: `#7 1.20 `.
        b'#' => {
            let (step, rest) = word(line);
            let (seconds, rest) = word(rest.strip_prefix(' ')?);
            let (whole, fraction) = seconds.split_once('.')?;
            [&step[1..], whole, fraction]
                .into_iter()
                .all(is_digits)
                .then(|| (step, after_space(rest)))
        }
        b'0'..=b'9' if line.as_bytes().get(10) == Some(&b'T') => {
            let (stamp, rest) = word(line);
            let rest = after_space(rest);
            if let Some(found) = syslog_sender(rest).filter(|(name, _)| name.ends_with("]:")) {
                return Some(found);
            }
            // Before a level, the stamp is the log's own header, and tells that an event starts.
            let is_header = header::parse(rest).is_some_and(|header| !header.has_time);
            let rest = strip_any(rest, &["stdout F ", "stderr F "]).unwrap_or(rest);
            (stamp.ends_with('Z') && !is_header).then_some(("", rest))
        }
        b'0'..=b'9' => None,
        _ => syslog_sender(header::after_month_and_time(line)?.trim_start()),
    }
}

/// `host program[pid]: `.
fn syslog_sender(text: &str) -> Option<(&str, &str)> {
    let (host, rest) = word(text);
    let (program, rest) = word(rest.strip_prefix(' ')?);
    let is_sender = program.ends_with(':')
        && host.starts_with(|c: char| c.is_ascii_alphanumeric())
        && header::level(host).is_none()
        && !host.ends_with(':');
    let name = &text[..text.len() - rest.len()];
    is_sender.then(|| (name, rest.strip_prefix(' ').unwrap_or(rest)))
}

/// A short column that a bar ends, as Compose and service wrappers print them.
fn column(line: &str) -> Option<(&str, &str)> {
    let bar = memchr::memchr(b'|', start(line, 48).as_bytes())?;
    let (name, rest) = (line[..bar].strip_suffix(' ')?.trim_end(), &line[bar + 1..]);
    let is_plain = |byte: u8| byte.is_ascii_alphanumeric() || b"_-.,:/ ".contains(&byte);
    let is_label = name.split_once(' ').is_none_or(|(_, second)| {
        second.starts_with(|c: char| c.is_ascii_digit()) && !second.contains(' ')
    });
    if name.is_empty() || is_digits(name) || !name.bytes().all(is_plain) || !is_label {
        return None;
    }
    Some((name, if rest.is_empty() { rest } else { rest.strip_prefix([' ', '\t'])? }))
}

/// Learns a gutter of any other form from what stands before a frame, if other lines repeat it.
fn strip_repeated(lines: &mut [Line]) {
    let before_frame =
        |line: &Line<'_>| frame::find(line.text).map(|at| line.text[..at].trim_end().to_owned());
    let Some(gutter) = lines.iter().rev().filter_map(before_frame).find(|g| !g.is_empty()) else {
        return;
    };
    if lines.iter().filter(|line| after_alike(line.text, &gutter).is_some()).count() < 2 {
        return;
    }
    for line in lines {
        if let Some(rest) = after_alike(line.text, &gutter) {
            line.text = rest.strip_prefix(' ').unwrap_or(rest);
        }
    }
}

/// What follows the gutter, if the line starts with it. Numbers and padding may differ.
fn after_alike<'a>(mut line: &'a str, mut gutter: &str) -> Option<&'a str> {
    while let Some(first) = gutter.chars().next() {
        let run: fn(u8) -> bool = match first {
            '0'..='9' => |byte| byte.is_ascii_digit(),
            ' ' => |byte| byte == b' ',
            _ => {
                (line, gutter) = (line.strip_prefix(first)?, &gutter[first.len_utf8()..]);
                continue;
            }
        };
        let (same, rest) = span(line, run);
        if same.is_empty() {
            return None;
        }
        (line, gutter) = (rest, span(gutter, run).1);
    }
    Some(line)
}
