//! Decides tests and cases, where a followed call's arguments tell.

use super::Walker;
use super::value::{Data, Deferred, Value};
use crate::form::{Case, Kind};
use crate::names;

impl<'a> Walker<'a> {
    /// Whether a value is true, where a followed call's arguments tell.
    pub(super) fn truth(&self, value: &Value<'a>) -> Option<bool> {
        match &value.data {
            _ if self.depth() == 0 => None,
            Data::Bool(truth) => Some(*truth),
            Data::Null => Some(false),
            Data::Text(text) if text.literals().any(|literal| !literal.is_empty()) => Some(true),
            Data::Object(_) | Data::Class(_) | Data::Function(..) => Some(true),
            Data::List(items) if !items.is_empty() => Some(true),
            Data::Either(all) => {
                all.iter().all(|one| self.truth(one) == Some(true)).then_some(true)
            }
            _ => None,
        }
    }

    pub(super) fn equal(&mut self, a: &Value<'a>, b: &Value<'a>) -> Option<bool> {
        let names = (self.identity(a), self.identity(b));
        if names.0.is_some() && names.0 == names.1 {
            return Some(true);
        }
        let (a, b) = (self.settle(a), self.settle(b));
        match (&a.data, &b.data) {
            (Data::Null, Data::Null) => Some(true),
            (Data::Null, _) => self.truth(&b).map(|_| false).or(names.1.map(|_| false)),
            (_, Data::Null) => self.truth(&a).map(|_| false).or(names.0.map(|_| false)),
            (Data::Bool(a), Data::Bool(b)) => Some(a == b),
            (Data::Number(a), Data::Number(b)) => {
                Some(a.parse::<i64>().ok()? == b.parse::<i64>().ok()?)
            }
            (Data::Text(a), Data::Text(b)) => Some(a.constant()? == b.constant()?),
            _ => names.0.and(names.1).map(|_| false),
        }
    }

    /// The name of the enum constant or variant that a value is.
    pub(super) fn identity(&mut self, value: &Value<'a>) -> Option<&'a str> {
        match &value.data {
            Data::Object(object) => object.class.map(|class| class.name),
            Data::Class(class) => Some(class.name),
            Data::Deferred(deferred) => match &**deferred {
                Deferred::Call(call) => Some(call.name()).filter(|name| {
                    names::is_capitalized(name)
                        && call.receiver.as_ref().is_some_and(|r| r.constant_name().is_some())
                        && self.rules().implicit_return
                }),
                Deferred::Name(..) | Deferred::Member(..)
                    if value
                        .name()
                        .is_some_and(|name| value.is_given || names::is_capitalized(name)) =>
                {
                    value.name()
                }
                Deferred::Typed(_, _, value) => self.identity(value),
                _ => None,
            },
            _ => None,
        }
    }

    /// The case that a known subject takes, if each pattern before it can be ruled out.
    pub(super) fn chosen_case(
        &mut self,
        subject: &Value<'a>,
        cases: &'a [Case],
    ) -> Option<Option<&'a Case>> {
        if self.depth() == 0 {
            return None;
        }
        for case in cases {
            for pattern in &case.patterns {
                let place = self.place(pattern.span);
                let pattern = match &pattern.kind {
                    Kind::Call(call) => {
                        Value::deferred(place, Deferred::Member(Value::unknown(place), &call.name))
                    }
                    // A table of thousands of cases must not use up the call's steps.
                    _ => {
                        self.steps_left += 2;
                        self.peek(pattern)?
                    }
                };
                if self.equal(subject, &pattern)? {
                    return Some(Some(case));
                }
            }
        }
        Some(cases.iter().find(|case| case.patterns.is_empty()))
    }
}
