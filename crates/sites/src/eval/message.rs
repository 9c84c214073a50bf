//! Works out the texts that a value, or a call's arguments, stand for as an error's message.

use super::Walker;
use super::effort::Work;
use super::replies::sentence_in;
use super::rows::Style;
use super::value::{Argument, Data, Deferred, Text, Value};
use crate::names;

/// A message that is built from other texts is looked into this many levels deep.
const MAX_LEVELS: u8 = 4;

impl<'a> Walker<'a> {
    /// Each text that a message can be. None if it cannot be known.
    pub(super) fn texts(&mut self, message: &Value<'a>) -> Vec<Text<'a>> {
        let message = self.as_message(message);
        self.effort.pay(Work::Kept, message.text_weight());
        let known = message.alternatives().iter().filter_map(Value::as_text);
        known.map(|text| self.filled(text, MAX_LEVELS)).collect()
    }

    /// The value as text, where it is a key, an enum's constant or an error that stands for one.
    fn as_message(&mut self, value: &Value<'a>) -> Value<'a> {
        let forced = self.force(value);
        let each: Vec<_> = forced
            .alternatives()
            .iter()
            .map(|one| self.one_as_message(one).unwrap_or_else(|| one.clone()))
            .collect();
        Value::either(value.place, each).at(value.place)
    }

    fn one_as_message(&mut self, value: &Value<'a>) -> Option<Value<'a>> {
        if let Some(error) = value.error() {
            let texts = error.borrow().texts.clone();
            return Some(Value::either(
                value.place,
                texts.into_iter().map(|text| Value::text(value.place, text)),
            ));
        }
        match &value.data {
            Data::Text(_) => self.by_key(value),
            Data::List(_) | Data::Map(_) => sentence_in(value, 2),
            Data::Object(object) => {
                let mut fields = object.fields.iter().map(|(_, field)| self.settle(field));
                let text = fields
                    .by_ref()
                    .max_by_key(Value::word_count)
                    .filter(|text| text.word_count() > 0)?;
                Some(if value.is_given { text.given() } else { text })
            }
            Data::Function(file, function) if function.name.is_none() => {
                Some(self.peek_into(*file, function, None, &[])?.0).filter(Value::is_text)
            }
            // A function that we cannot see into most likely decorates the sentence that it is given.
            Data::Deferred(deferred) => match &**deferred {
                Deferred::Call(call) => {
                    let at = call.args.iter().position(|arg| arg.value.word_count() >= 2);
                    match (at, &call.receiver) {
                        (_, Some(receiver)) if receiver.word_count() >= 2 => Some(receiver.clone()),
                        (Some(at), _) => Some(self.message_from(call.args_from(at), Style::Guess)),
                        _ => None,
                    }
                }
                _ => None,
            },
            _ => None,
        }
    }

    /// Looks into the holes that may hold the message itself. Where a text says enough without
    /// them they stay holes, since a field or a method's result can be other than it looks.
    fn filled(&mut self, text: &Text<'a>, levels: u8) -> Text<'a> {
        let Some(levels) = levels.checked_sub(1) else { return text.clone() };
        let says_little = text.word_count() < 2;
        let mut filled = Text { pieces: Vec::new(), written: text.written.clone() };
        for piece in &text.pieces {
            let Some(hole) = piece
                .as_hole()
                .filter(|hole| says_little || hole.is_given || names_a_constant(hole))
            else {
                filled.push_piece(piece.clone());
                continue;
            };
            let forced = if says_little && hole.error().is_none() {
                self.as_message(hole)
            } else {
                self.force(hole)
            };
            let forced = forced.map_text(|inner| vec![self.filled(inner, levels)]).at(hole.place);
            // A format is the message, and what fills it is part of that.
            let is_format =
                text.given().first().is_some_and(|(_, written)| **written == text.written);
            let forced = if is_format && forced.is_given {
                forced.map_text(|inner| vec![inner.given_as(&text.written)]).at(hole.place)
            } else {
                forced
            };
            match forced.word_count() {
                0 => filled.push_piece(piece.clone()),
                _ if forced.is_given || hole.is_text() => filled.push(forced),
                _ if names_a_constant(hole) && forced.as_constant().is_some() => {
                    filled.push(forced)
                }
                _ if !says_little => filled.push_piece(piece.clone()),
                1 => filled.push_piece(piece.clone()),
                _ => filled.push(Value::either(hole.place, [Value::unknown(hole.place), forced])),
            }
        }
        filled
    }

    /// The message that is the first of these arguments.
    pub(super) fn message_from(&mut self, args: &[Argument<'a>], style: Style) -> Value<'a> {
        let [first, rest @ ..] = args else {
            return Value::unknown(self.place(Default::default()));
        };
        let place = first.value.place;
        let message = self.as_message(&first.value);
        let has_slots = message
            .alternatives()
            .iter()
            .filter_map(Value::as_text)
            .any(|text| text.forms().iter().any(|form| self.dialect_of(form).is_some()));
        let positional = || rest.iter().filter(|arg| arg.name.is_none()).map(|arg| &arg.value);
        let separator = match style {
            Style::Format(dialect) => return self.format(&message, Some(dialect), rest),
            // A text that is kept elsewhere has its placeholders filled on the way out.
            Style::Guess if has_slots && (!rest.is_empty() || !first.value.is_text()) => {
                return self.format(&message, None, rest);
            }
            Style::Joined(separator) => separator,
            Style::Guess | Style::Plain => return message,
        };
        if has_slots && !rest.is_empty() {
            return self.format(&message, None, rest);
        }
        self.joined(
            place,
            [&message].into_iter().chain(positional()),
            &Value::literal(place, separator),
        )
    }

    /// Where the message is among the arguments of a function that we know nothing about.
    pub(super) fn message_position(&mut self, args: &[Argument<'a>]) -> Option<usize> {
        let is_named = |arg: &Argument<'a>| {
            arg.name.is_some_and(names::is_message_field) && !matches!(arg.value.data, Data::Null)
        };
        if let Some(at) = args.iter().position(is_named) {
            return Some(at);
        }
        // Text in the call itself is a better sign than text that a name leads to.
        let written = args.iter().position(|arg| arg.value.word_count() >= 2);
        let before = args.iter().take(written.unwrap_or(4).min(4));
        let words: Vec<_> = before
            .map(|arg| match arg.value.error() {
                None if arg.value.is_text()
                    || arg.value.constant_name().is_some()
                    || written.is_none() =>
                {
                    self.texts(&arg.value).iter().map(Text::word_count).max().unwrap_or(0)
                }
                _ => 0,
            })
            .collect();
        let is_positional = |at: &usize| args[*at].name.is_none();
        words
            .iter()
            .position(|&count| count >= 2)
            .or(written)
            .or(words.iter().position(|&count| count > 0).filter(is_positional))
    }

    /// The likeliest message among a call's arguments: its first argument if none has text.
    pub(super) fn guess_message(&mut self, args: &[Argument<'a>]) -> Value<'a> {
        if let Some(message) = args.iter().find_map(|arg| {
            self.entry(&arg.value, "message").filter(|_| arg.value.error().is_none())
        }) {
            return message;
        }
        match self.message_position(args) {
            Some(at) => self.message_from(&args[at..], Style::Guess),
            None => Value::unknown(
                args.first().map_or(self.place(Default::default()), |arg| arg.value.place),
            ),
        }
    }
}

/// A call that is given nothing but an enum's constant, such as one that spells out a code.
fn names_a_constant(value: &Value<'_>) -> bool {
    let Some(Deferred::Call(call)) = value.as_deferred() else { return false };
    matches!(&call.args[..], [only] if only.value.constant_name().is_some())
}
