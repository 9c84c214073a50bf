//! Error text that is not an argument of anything: assigned, returned, streamed or kept in a table.

use std::rc::Rc;

use throwsite_model::{Action, Role};

use super::Walker;
use super::rows::Raise;
use super::value::{Data, Deferred, Place, Text, Value};
use crate::form::{Expr, Kind, Variable};
use crate::names;

impl<'a> Walker<'a> {
    pub(super) fn is_in_error_class(&self) -> bool {
        self.owner_type(self.frame.scope).is_some_and(|class| self.is_error_class(class))
    }

    /// Notes a text that is an error's message, if it is one that could be matched.
    pub(super) fn note_text(
        &mut self,
        place: Place,
        text: &Value<'a>,
        role: Role,
        least_words: usize,
    ) -> Option<Value<'a>> {
        let text = if self.depth() == 0 { text.given() } else { text.clone() };
        let mut raised = self.raised(&text, Raise::builds());
        raised.texts.retain(|text| text.word_count() >= least_words);
        raised.role = role;
        raised.class = self
            .owner_type(self.frame.scope)
            .filter(|class| role == Role::Description && self.is_error_class(*class));
        (!raised.texts.is_empty()).then(|| self.note(place, raised, None))
    }

    fn is_describing(&self) -> bool {
        let name = self.frame.function.and_then(|function| function.name.as_deref());
        name.is_some_and(|name| self.rules().describers.contains(&name)) && self.is_in_error_class()
    }

    /// What a function of the file's own code returns.
    pub(super) fn note_result(&mut self, place: Place, result: &Value<'a>) {
        let last = match &result.data {
            Data::List(results) => results.last().unwrap_or(result),
            _ => result,
        };
        if last.name().is_some_and(|name| {
            names::starts_with_word(name, &["err"]) && names::words(name).count() > 1
                || name == "EOF"
        }) {
            self.hand_on(place, last, Action::Builds);
        }
        let name =
            self.frame.function.and_then(|function| function.name.as_deref()).unwrap_or_default();
        let spells_errors = result.is_text()
            && (name.contains("strerr")
                || (names::mentions_error(name)
                    && names::ends_with_word(
                        name,
                        &["message", "msg", "string", "str", "text", "description"],
                    )));
        let is_written_out = self.rules().writes_descriptions;
        if spells_errors || (!is_written_out && self.is_describing()) {
            for one in result.alternatives() {
                // The cases of a `switch` that is an expression each stand at their own lines.
                let is_case =
                    result.alternatives().len() > 1 && place.span.contains(one.place.span);
                self.note_text(
                    if is_case { one.place } else { place },
                    one,
                    Role::Description,
                    1 + usize::from(spells_errors),
                );
            }
        }
    }

    /// Text that is formatted into a buffer.
    pub(super) fn note_written(&mut self, place: Place, target: &Expr, text: &Value<'a>) {
        if self.depth() == 0 && self.rules().writes_descriptions && self.is_describing() {
            self.note_text(place, text, Role::Description, 1);
        } else if names::mentions_error(self.raw(self.place(target.span))) && text.is_text() {
            self.note_text(place, text, Role::Origin, 1);
        }
    }

    pub(super) fn assign_to_error(&mut self, place: Place, target: &'a Expr, value: &Value<'a>) {
        let (object, field) = match &target.kind {
            Kind::Member(object, field) => (Some(&**object), &**field),
            Kind::Name(field)
                if self.rules().implicit_this && self.frame.locals.get(field).is_none() =>
            {
                (None, &**field)
            }
            // An error that is passed out through a pointer.
            Kind::Name(name) if names::mentions_error(name) && self.raw(place).starts_with('*') => {
                self.note_text(place, value, Role::Origin, 2);
                return;
            }
            _ => return,
        };
        let held = object.and_then(|object| self.peek(object));
        if let Some(error) = held.as_ref().and_then(Value::error).cloned() {
            let codes = self
                .codes_in(&[super::value::Argument { name: Some(field), value: value.clone() }]);
            error.borrow_mut().codes.add(codes);
        }
        if !names::is_message_field(field) && !names::mentions_error(field)
            || value.error().is_some()
        {
            return;
        }
        let is_this = object.is_none_or(|object| matches!(object.kind, Kind::This));
        let is_errors_own = is_this && self.is_in_error_class();
        let is_error = names::mentions_error(self.raw(self.place(target.span)))
            || held.is_some_and(|held| {
                held.error().is_some()
                    || self.type_of(&held).is_some_and(|class| names::mentions_error(class.name))
            });
        if is_errors_own && self.depth() == 0 {
            self.note_text(place, value, Role::Description, 1);
        } else if !is_errors_own
            && (is_error || (field == "msg" && self.rules().family == throwsite_model::Language::C))
        {
            self.note_text(place, value, Role::Origin, 2);
        }
    }

    /// An error class's own message, or a table of messages.
    pub(super) fn describe_by_attribute(
        &mut self,
        place: Place,
        variable: &'a Variable,
        value: &Value<'a>,
    ) {
        if value.is_text() && names::is_message_field(&variable.name) && self.is_in_error_class() {
            let message = self.format(value, None, &[]);
            self.note_text(place, &message, Role::Description, 2);
        }
        self.describe_by_table(&variable.name, value);
        // A constant of an enum of errors.
        if let Some(Deferred::Call(call)) = value.as_deferred()
            && variable.owner.as_deref() == Some(call.name())
            && names::mentions_error(call.name())
            && let Some(text) = call.operands().find(|operand| operand.word_count() > 1)
        {
            let message = self.format(text, None, &[]);
            if let Some(error) = self
                .note_text(place, &message, Role::Description, 2)
                .as_ref()
                .and_then(Value::error)
            {
                let is_code = variable.name.contains('_');
                error.borrow_mut().codes.codes.extend(is_code.then(|| variable.name.to_string()));
            }
        }
    }

    pub(super) fn describe_by_table(&mut self, name: &str, table: &Value<'a>) {
        let entries: Vec<_> = match &table.data {
            _ if !names::ends_with_word(
                name,
                &["messages", "errors", "errmsg", "errmsgs", "errlist", "errstr"],
            ) =>
            {
                return;
            }
            Data::Map(entries) => entries.iter().map(|(key, value)| (Some(key), value)).collect(),
            Data::List(items) => items.iter().map(|item| (None, item)).collect(),
            _ => return,
        };
        for (key, text) in entries.into_iter().filter(|(_, text)| text.is_text()) {
            let message = self.format(text, None, &[]);
            let noted = self.note_text(text.place, &message, Role::Description, 2);
            if let (Some(error), Some(key)) = (noted.as_ref().and_then(Value::error), key) {
                error.borrow_mut().codes = self.codes_in(&[key.clone().into()]);
            }
        }
    }

    /// `LOG(ERROR) << …`, `std::cerr << …`, or more text for an error that is being made.
    pub(super) fn stream_into_error(
        &mut self,
        place: Place,
        left: &'a Expr,
        before: &Value<'a>,
        more: &Value<'a>,
    ) -> Option<Value<'a>> {
        let error = match before.error() {
            Some(_) => before.clone(),
            None => {
                let (raise, test) = self.stream_named(left)?;
                let raised = self.raised(&Value::unknown(more.place), raise);
                self.note(place, raised, test)
            }
        };
        let shared = error.error()?.clone();
        let mut raised = shared.borrow_mut();
        if raised.texts.is_empty() {
            raised.texts.push(Text::built());
        }
        for text in &mut raised.texts {
            text.push(more.clone());
            text.written = super::value::Written::Built;
            if self.depth() == 0 {
                *text = text.given_as(&super::value::Written::Built);
            }
        }
        let is_given = raised.texts.iter().any(Text::is_given);
        drop(raised);
        match self.found.iter_mut().rev().take(8).find(|found| Rc::ptr_eq(&found.raised, &shared)) {
            Some(found) => found.place = place,
            None if is_given => self.note_shared(place, shared, Vec::new(), 0),
            None => {}
        }
        Some(error)
    }
}
