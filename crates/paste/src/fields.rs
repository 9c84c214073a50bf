//! Reads the errors in a JSON or logfmt record, which may be cut short or invalid.

use crate::encoding::{quoted, unescape};
use crate::text::{is_name_byte, span, word};
use crate::{PastedError, head, header, logger};

/// What a field holds, with the texts in order from the outermost to the root.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Role {
    Message,
    Error,
    Trace,
    Unknown,
    Class,
    Code,
    Level,
    Logger,
    Ignored,
}

fn role(key: &str) -> Role {
    let mut letters = [0; 20];
    let last = key.rsplit('.').next().unwrap_or(key);
    let kept = last.bytes().filter(u8::is_ascii_alphabetic).map(|byte| byte.to_ascii_lowercase());
    let length = letters.iter_mut().zip(kept).map(|(slot, letter)| *slot = letter).count();
    match &letters[..length] {
        b"msg" | b"message" | b"log" | b"text" | b"title" | b"event" | b"body" => Role::Message,
        b"err" | b"error" | b"errormessage" | b"errmsg" | b"errormsg" | b"detail" | b"details"
        | b"reason" | b"cause" | b"description" | b"exceptionmessage" => Role::Error,
        b"stack" | b"stacktrace" | b"trace" | b"traceback" | b"exception" | b"excinfo"
        | b"throwable" | b"errorverbose" => Role::Trace,
        b"type" | b"class" | b"errorclass" | b"errortype" | b"exceptionclass" | b"kind"
        | b"name" => Role::Class,
        b"code" | b"errorcode" | b"errno" => Role::Code,
        b"level" | b"lvl" | b"severity" | b"levelname" | b"loglevel" => Role::Level,
        b"logger" | b"loggername" | b"caller" | b"source" => Role::Logger,
        b"time" | b"timestamp" | b"ts" | b"date" | b"asctime" | b"thread" | b"threadname"
        | b"useragent" => Role::Ignored,
        _ => Role::Unknown,
    }
}

pub(crate) fn is_container(text: &str) -> bool {
    is_json(text) || is_logfmt(text)
}

pub(crate) fn is_json(text: &str) -> bool {
    let text = text.strip_prefix('[').map_or(text, str::trim_start);
    text.strip_prefix('{').is_some_and(|rest| rest.trim_start().starts_with(['"', '\'']))
}

fn is_logfmt(text: &str) -> bool {
    span(text, is_key_byte).1.starts_with('=')
        && logfmt_fields(text).any(|(key, _)| role(key) <= Role::Error)
}

fn is_key_byte(byte: u8) -> bool {
    is_name_byte(byte) || b".-@".contains(&byte)
}

/// Each string and number at any depth, with the key before it.
fn json_fields(mut text: &str) -> impl Iterator<Item = (&str, &str)> {
    let mut key = "";
    std::iter::from_fn(move || {
        loop {
            let at = text.bytes().position(|byte| byte == b'"' || byte == b'\'')?;
            let (string, rest) = quoted(&text[at + 1..], text.as_bytes()[at]);
            text = rest;
            let Some(value) = rest.trim_ascii_start().strip_prefix(':') else {
                return Some((key, string));
            };
            key = string;
            let (digits, _) = span(value.trim_ascii_start(), |byte| byte.is_ascii_digit());
            if !digits.is_empty() {
                return Some((key, digits));
            }
        }
    })
}

fn logfmt_fields(mut text: &str) -> impl Iterator<Item = (&str, &str)> {
    std::iter::from_fn(move || {
        while !text.is_empty() {
            let (key, rest) = span(text.trim_ascii_start(), is_key_byte);
            let value;
            (value, text) = match rest.strip_prefix("=\"") {
                Some(string) => quoted(string, b'"'),
                None => word(rest.strip_prefix('=').unwrap_or(rest)),
            };
            if rest.starts_with('=') {
                return Some((key, value));
            }
        }
        None
    })
}

/// The chain of errors in a record, or none if the text is no record or says nothing.
pub(crate) fn read(text: &str, containers: u32) -> Vec<PastedError> {
    read_fields(text, containers, true)
}

/// Like `read`, for a record that may be mere data: only fields with an error's names count.
pub(crate) fn read_named(text: &str, containers: u32) -> Vec<PastedError> {
    read_fields(text, containers, false)
}

fn read_fields(text: &str, containers: u32, with_unknown: bool) -> Vec<PastedError> {
    if containers >= crate::MAX_CONTAINERS {
        return Vec::new();
    }
    let with_role = |(key, value)| (role(key), value);
    let mut fields: Vec<(Role, &str)> = if is_json(text) {
        json_fields(text).map(with_role).collect()
    } else if is_logfmt(text) {
        logfmt_fields(text).map(with_role).collect()
    } else {
        return Vec::new();
    };
    let is_class = |value: &str| {
        value.bytes().all(|b| head::is_class_byte(b) || b == b':') && head::is_class(value)
    };
    for (role, value) in &mut fields {
        *role = match *role {
            Role::Error | Role::Trace | Role::Class if is_class(value) => Role::Class,
            Role::Unknown if with_unknown && value.matches(' ').nth(1).is_some() => Role::Unknown,
            Role::Unknown | Role::Class => Role::Ignored,
            role => role,
        };
    }
    fields.sort_by_key(|&(role, _)| role);

    let mut chain: Vec<PastedError> = Vec::new();
    for (role, value) in fields.into_iter().take_while(|&(role, _)| role != Role::Ignored) {
        let value = unescape(value);
        if role <= Role::Unknown {
            crate::read_within(&value, containers + 1)
                .into_iter()
                .for_each(|error| link(&mut chain, error));
        } else if let Some(first) = chain.first_mut() {
            match role {
                Role::Level => first.level = header::level_in_any_case(&value).or(first.level),
                Role::Logger => first.logger = Some(logger::logger_frame(&value)),
                Role::Code => first.codes.push(value.into_owned()),
                _ => name_class(&mut chain, &value),
            }
        }
    }
    chain
}

/// Adds a cause, unless it only tells more of an error that another field began.
fn link(chain: &mut Vec<PastedError>, mut error: PastedError) {
    let is_bare_trace = error.message.is_empty() && error.class.is_none();
    let is_same = |known: &&mut PastedError| {
        known.frames.is_empty() && (is_bare_trace || known.message == error.message)
    };
    match chain.iter_mut().take(8).find(is_same) {
        Some(known) => {
            known.frames = error.frames;
            known.class = error.class.or(known.class.take());
        }
        None => {
            error.depth = chain.len() as u32;
            chain.push(error);
        }
    }
}

fn name_class(chain: &mut [PastedError], class: &str) {
    if chain.iter().take(8).all(|error| error.class.as_deref() != Some(class))
        && let Some(error) = chain.iter_mut().take(8).rfind(|error| error.class.is_none())
    {
        error.class = Some(class.to_owned());
    }
}
