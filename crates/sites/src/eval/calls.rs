//! Decides what a call is: an operation on text, an error, a helper that raises one, or none.

use throwsite_model::{Action, Language, Severity};

use super::locals::THIS;
use super::raise::Found;
use super::resolve::Callee;
use super::rows::{Effect, Raise, Row};
use super::value::{Argument, Data, Deferred, Invocation, Place, Value};
use super::{Walker, conventions};
use crate::form::{Call, Expr, Function, Kind, Param};
use crate::names;
use crate::symbols::FileId;

/// A function of at most this many bytes does little but what we found in it.
const SMALL_FUNCTION: usize = 600;

/// A parameter by one of these names says what a message is about. Any other holds mere data.
const LABELS: [&str; 18] = [
    "name",
    "label",
    "what",
    "description",
    "field",
    "param",
    "parameter",
    "arg",
    "argument",
    "role",
    "kind",
    "type",
    "verb",
    "operation",
    "op",
    "context",
    "msg",
    "message",
];

impl<'a> Walker<'a> {
    pub(super) fn call(&mut self, place: Place, call: &'a Call) -> Value<'a> {
        let plain = self.operands(place, call);
        self.invoke(plain)
    }

    /// What a `throw` throws. Nothing if a followed call makes it of nothing that it was given:
    /// that is the callee's own site.
    pub(super) fn thrown(&mut self, error: &'a Expr) -> Option<Value<'a>> {
        let (Kind::Call(call), false) = (&error.kind, self.frame.is_expanded) else {
            return Some(self.eval(error));
        };
        let plain = self.operands(self.place(error.span), call);
        plain.is_given().then(|| self.invoke(plain))
    }

    fn invoke(&mut self, plain: Invocation<'a>) -> Value<'a> {
        let Invocation { call, place, .. } = plain;
        let rows =
            self.rules().rows_named(&call.name).iter().filter(|row| self.has_receiver(row, &plain));
        let mut raise = None;
        for row in rows.collect::<Vec<_>>() {
            match row.effect {
                Effect::Op(op) => match self.apply(op, &plain) {
                    Some(value) => return value,
                    None => continue,
                },
                Effect::Raise(row) => raise = raise.or(Some(row)),
            }
        }
        if let Some(value) = self.format_by_name(&plain) {
            return value;
        }
        if raise.is_none() && self.depth() == 0 && !self.may_raise(&plain) {
            self.lend(call);
            return Value::deferred(place, Deferred::Call(plain));
        }
        let found = self.found.len();
        let call = if self.frame.is_expanded { plain.given() } else { plain.clone() };
        // A text that the file's own code gets back is worked out again if it turns out to matter.
        let value =
            self.raising_call(&call, raise).filter(|value| self.depth() > 0 || !value.is_text());
        if self.depth() == 0 && self.found.len() == found && !super::logging::logs(call.name()) {
            self.lend(call.call);
        }
        value.unwrap_or_else(|| Value::deferred(place, Deferred::Call(plain)))
    }

    /// Rules out most calls of the file's own code by their name and arguments alone.
    fn may_raise(&self, call: &Invocation<'a>) -> bool {
        let (name, traits) = (call.name(), self.symbols.traits(call.name()));
        let is_sentence = |value: &Value<'a>| match value.name() {
            Some(name) => {
                names::is_capitalized(name) && names::mentions_error(name)
                    || self.symbols.traits(name).is_text
            }
            None => value.has_sentence(3),
        };
        let is_key = |value: &Value<'a>| value.is_text() || value.constant_name().is_some();
        let mut args = call.args.iter().map(|arg| &arg.value);
        traits.is_macro
            || traits.is_error_class
            || name.is_empty()
            || call.held.is_some()
            || !self.options.helpers.is_empty()
            || call.operands().any(is_sentence)
            || (traits.may_raise && args.any(is_key))
            || names::mentions_trouble(name)
            || (self.options.all_logs && super::logging::logs(name))
            || self.rules().standard_parent(name).is_some()
    }

    fn operands(&mut self, place: Place, call: &'a Call) -> Invocation<'a> {
        // A local variable that is called is its own receiver.
        let held = self.frame.locals.get(&call.name).filter(|held| {
            matches!(held.data, Data::Function(..) | Data::Class(_))
                || held.constant_name().is_some()
        });
        let held = held.cloned().filter(|_| call.receiver.is_none());
        let receiver = call.receiver.as_ref().map(|receiver| self.eval(receiver));
        let mut args = Vec::with_capacity(call.args.len());
        for arg in &call.args {
            let mut value = self.eval(&arg.value);
            if value.name().is_some_and(|name| {
                !names::is_capitalized(name) && self.symbols.traits(name).is_text
            }) {
                value = Some(self.settle(&value)).filter(Value::is_text).unwrap_or(value);
            }
            match &value.data {
                Data::List(items) if arg.is_spread => {
                    args.extend(items.iter().cloned().map(Argument::from))
                }
                Data::Map(entries) if arg.is_spread => {
                    let named = |(key, value): &(Value<'a>, Value<'a>)| Argument {
                        name: key.as_name(),
                        value: value.clone(),
                    };
                    args.extend(entries.iter().map(named));
                }
                _ => args.push(Argument { name: arg.name.as_deref(), value }),
            }
        }
        let this = self
            .frame
            .locals
            .get(THIS)
            .filter(|_| receiver.is_none() && self.rules().implicit_this)
            .cloned();
        Invocation { call, place, scope: self.frame.scope, receiver, this, held, args }
    }

    fn has_receiver(&self, row: &Row, call: &Invocation<'a>) -> bool {
        let receiver =
            call.call.receiver.as_ref().map_or(Some("-"), |receiver| receiver.last_name());
        // A function that was imported by name is still its module's.
        let module = || {
            self.symbols
                .import(call.scope.file, call.name())
                .filter(|_| call.receiver.is_none())?
                .module
                .rsplit('/')
                .next()
        };
        row.receivers.is_empty()
            || row
                .receivers
                .split(' ')
                .any(|wanted| Some(wanted) == receiver || Some(wanted) == module())
    }

    /// Notes the sites that a call makes. Gives its value, if that was worked out on the way.
    fn raising_call(&mut self, call: &Invocation<'a>, row: Option<Raise>) -> Option<Value<'a>> {
        if let (Some(Kind::Super | Kind::This), "") =
            (call.call.receiver.as_ref().map(|r| &r.kind), call.name())
        {
            return self.delegate_construction(call);
        }
        if let Some(error) = self.raise_by_declared_helper(call) {
            return Some(error);
        }
        let is_given = call.is_given();
        // What a followed call logs or throws of its own is not its caller's.
        let is_own = self.depth() > 0 && !is_given;
        if is_own && row.is_some_and(|row| row.action != Action::Builds) {
            return None;
        }
        if row.is_none()
            && !is_own
            && let Some(log) = self.log_call(call)
        {
            return self.raise_by(call, log);
        }
        let may_construct = self.may_construct(call);
        // A constructor can leave the setting of its message to a method.
        let is_constructing =
            self.depth() > 0 && self.frame.function.is_some_and(|function| function.is_constructor);
        let is_given = is_given
            || (is_constructing
                && call.object().is_some_and(|object| object.as_object().is_some()));
        // A conversion to an error type makes an error, and a macro raises where it is used.
        let is_telling =
            names::is_error_class(call.name()) || self.symbols.traits(call.name()).is_macro;
        let callee = if is_given || may_construct || is_telling { self.callee(call) } else { None };
        let class = match callee {
            Some(Callee::Class(class)) => Some(class),
            None if may_construct => Some(self.symbols.type_named(call.scope.file, call.name())),
            _ => None,
        };
        if let Some(class) = class.filter(|class| self.is_error_class(*class) && row.is_none()) {
            return Some(self.construct_error(call, class));
        }
        // A capitalised name from outside may be a function, unless it is a member of a module.
        let makes_object = call.call.is_new
            || class.is_some_and(|class| {
                class.class.is_some()
                    || (call.receiver.is_some() && self.rules().family == Language::Python)
            });
        let mut result = None;
        if let Some(Callee::Function(file, function)) = &callee
            && (is_given || function.is_macro)
        {
            let found = self.found.len();
            result = self.follow(call, *file, function, row);
            // A function that returns the text, decorated, is a formatter whatever its name.
            if self.found.len() > found || result.as_ref().is_some_and(Value::is_text) {
                return result;
            }
        }
        let raise =
            row.or_else(|| self.raise_by_name(call, callee.is_some()).filter(|_| !makes_object));
        match raise {
            Some(raise) => self.raise_by(call, raise),
            None => self.reply(call),
        }
        .or(result)
    }

    /// Follows a call's text into the callee, and takes the sites that it reaches as the call's.
    fn follow(
        &mut self,
        call: &Invocation<'a>,
        file: FileId,
        function: &'a Function,
        row: Option<Raise>,
    ) -> Option<Value<'a>> {
        let level = self.level_named_by(call);
        if level == Some(Severity::Info)
            && !self.options.all_logs
            && super::logging::logs(call.name())
        {
            return None;
        }
        let mut object = call.object();
        if let Some(builder) =
            object.as_ref().filter(|object| matches!(object.as_deferred(), Some(Deferred::Call(_))))
        {
            object = Some(self.force(builder));
        }
        let first = self.found.len();
        let (result, object) = self.step_into(file, function, object, &call.args)?;
        let reached = self.found.split_off(first);
        let is_label = |param: &Param| names::ends_with_word(&param.name, &LABELS);
        let is_dedicated = result.error().is_some()
            || conventions::raises(call.name())
            || (function.span.end() - function.span.start() <= SMALL_FUNCTION
                && function.params.iter().any(is_label));
        for found in reached {
            if self.depth() > 0 || self.is_callers_message(&found, is_dedicated) {
                self.adopt(found, call, level, row);
            }
        }
        if self.depth() == 0 {
            let is_formatter = result.is_given && result.alternatives().iter().all(Value::is_text);
            return (is_formatter || result.error().is_some()).then(|| result.at(call.place));
        }
        match (&call.call.receiver, object.filter(|object| object.as_object().is_some())) {
            (Some(receiver), Some(object)) => self.store(receiver, object),
            (None, Some(object)) if function.owner.is_some() => self.frame.locals.set(THIS, object),
            _ => {}
        }
        (result.is_given || result.error().is_some()).then(|| result.at(call.place))
    }

    /// A key or a name that ends up in some distant message does not make its caller a site.
    fn is_callers_message(&self, found: &Found<'a>, is_dedicated: bool) -> bool {
        let raised = found.raised.borrow();
        let words = raised.given_words();
        words >= 2
            || (words == 1
                && raised
                    .texts
                    .iter()
                    .flat_map(|text| text.given())
                    .all(|(given, _)| !given.contains('/'))
                && is_dedicated
                && found.levels <= 2
                && raised.action != Action::Logs)
    }
}

impl<'a> Value<'a> {
    /// Whether it is a sentence, or has one this few levels inside it.
    fn has_sentence(&self, levels: u8) -> bool {
        let inner = |value: &Value<'a>| levels > 0 && value.has_sentence(levels - 1);
        match &self.data {
            Data::Text(text) => text.word_count() > 1 || text.pieces.len() > 1,
            Data::List(all) | Data::Either(all) => all.iter().take(16).any(inner),
            Data::Map(entries) => entries.iter().take(16).any(|(_, value)| inner(value)),
            Data::Deferred(deferred) => match &**deferred {
                Deferred::Call(call) => call.operands().any(inner),
                Deferred::Typed(_, _, value) => inner(value),
                _ => false,
            },
            _ => false,
        }
    }

    /// A literal that is used as a name.
    pub(super) fn as_name(&self) -> Option<&'a str> {
        match self.as_text()?.written {
            super::value::Written::Literal(name) => Some(name),
            _ => None,
        }
    }
}
