//! Errors that are sent to an HTTP client rather than thrown.

use throwsite_model::ErrorType;

use super::Walker;
use super::codes::{status_named, status_number};
use super::rows::Raise;
use super::value::{Data, Deferred, Invocation, Value};
use crate::names;

const SENDS: [&str; 12] = [
    "json", "jsonify", "send", "response", "render", "body", "entity", "reply", "string", "text",
    "end", "problem",
];

/// A reply's status and text are looked for this deep in its arguments and receivers.
const LEVELS: u8 = 3;

impl<'a> Walker<'a> {
    /// A call that is given a sentence, with a failing status or under the key `error`.
    pub(super) fn reply(&mut self, call: &Invocation<'a>) -> Option<Value<'a>> {
        if self.depth() > 0 {
            return None;
        }
        let named = status_named(call.name());
        if named.is_none() && !names::has_word(call.name(), &SENDS) {
            return None;
        }
        let text = call.args.iter().find_map(|arg| sentence_in(&arg.value, LEVELS))?;
        let by_symbol = || {
            call.args
                .iter()
                .filter(|arg| arg.name == Some("status"))
                .find_map(|arg| status_named(arg.value.as_name()?))
        };
        let status = named
            .or_else(by_symbol)
            .or_else(|| call.operands().find_map(|operand| status_in(operand, LEVELS)));
        if status.is_none()
            && !call
                .args
                .iter()
                .any(|arg| self.entry(&arg.value, "error").is_some_and(|error| error.is_text()))
        {
            return None;
        }
        let mut raised =
            self.raised(&text, Raise { error_type: ErrorType::Http, ..Raise::builds() });
        raised.codes = self.codes_of_call(call);
        raised.codes.http_status = status;
        Some(self.note(call.place, raised, None))
    }
}

/// The first sentence in a value: in it, or in a small list or map that it is.
pub(super) fn sentence_in<'a>(value: &Value<'a>, levels: u8) -> Option<Value<'a>> {
    let inner = |value| sentence_in(value, levels.checked_sub(1)?);
    match &value.data {
        Data::List(items) if items.len() <= 4 => items.iter().find_map(inner),
        Data::Map(entries) if entries.len() <= 8 => {
            entries.iter().map(|(_, value)| value).find_map(inner)
        }
        Data::Deferred(deferred) => match &**deferred {
            Deferred::Call(call) if call.call.is_new => {
                call.args.iter().map(|arg| &arg.value).find_map(inner)
            }
            _ => None,
        },
        _ => (value.word_count() > 1).then(|| value.clone()),
    }
}

pub(super) fn status_in(value: &Value<'_>, levels: u8) -> Option<u16> {
    let inner = |value| status_in(value, levels.checked_sub(1)?);
    match &value.data {
        Data::List(items) if items.len() <= 4 => items.iter().find_map(inner),
        Data::Map(entries) => entries
            .iter()
            .take(8)
            .filter(|(key, _)| key.as_name() == Some("status"))
            .map(|(_, value)| value)
            .find_map(inner),
        Data::Deferred(deferred) => match &**deferred {
            Deferred::Call(call) => {
                status_named(call.name()).or_else(|| call.operands().find_map(inner))
            }
            _ => status_named(value.constant_name()?),
        },
        _ => status_number(value),
    }
}
