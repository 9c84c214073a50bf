//! Control flow. The file's own code takes every branch; a followed call takes only those that
//! its arguments allow.

use super::Walker;
use super::guard::Guard;
use super::locals::{Changes, THIS};
use super::value::{Data, Deferred, Piece, Place, Value};
use crate::form::{Case, Expr, Function, Kind, Loop, Switch, Try};
use crate::names;

/// A followed call's loop over a known list of at most this many items is run item by item.
const MAX_ROUNDS: usize = 16;

/// How one branch ended, if it did not return or throw.
type Outcome<'a> = Option<(Value<'a>, Changes<'a>)>;

impl<'a> Walker<'a> {
    /// Runs a function's body in the current frame. Gives its result and its object afterwards.
    pub(super) fn run(&mut self, function: &'a Function) -> (Value<'a>, Option<Value<'a>>) {
        let place = self.place(function.span);
        let Some(body) = &function.body else { return (Value::unknown(place), None) };
        let last = self.eval(body);
        if !self.frame.has_left {
            let is_result = self.rules().implicit_return || !matches!(body.kind, Kind::Block(_));
            self.leave_with(last.place, if is_result { last } else { Value::unknown(place) });
        }
        let (results, objects): (Vec<_>, Vec<_>) = self.frame.exits.drain(..).unzip();
        let objects: Option<Vec<_>> = objects.into_iter().collect();
        (
            Value::either(place, results),
            objects.map(|objects| Value::merged_objects(place, objects)),
        )
    }

    pub(super) fn leave_with(&mut self, place: Place, result: Value<'a>) {
        if self.depth() == 0 {
            self.note_result(place, &result);
        }
        // What a formatter was given is the result of the function that wrote to it.
        let formatter = self.frame.function.filter(|function| {
            self.rules().writes_descriptions && function.name.as_deref() == Some("fmt")
        });
        let written = formatter
            .and_then(|function| self.frame.locals.get(&function.params.first()?.name))
            .filter(|text| text.is_text());
        let result = written.cloned().unwrap_or(result);
        self.frame.exits.push((result, self.frame.locals.get(THIS).cloned()));
        self.frame.has_left = true;
    }

    pub(super) fn block(&mut self, place: Place, body: &'a [Expr]) -> Value<'a> {
        let mut last = Value::unknown(place);
        for statement in body {
            if self.frame.has_left && self.depth() > 0 {
                break;
            }
            // Code after a jump is reached through a label or is a hoisted function.
            let had_left = std::mem::take(&mut self.frame.has_left);
            last = self.eval(statement);
            self.frame.has_left |= had_left;
        }
        last
    }

    /// Walks one branch and undoes what it changed.
    fn try_branch(
        &mut self,
        guard: Option<Guard<'a>>,
        walk: impl FnOnce(&mut Self) -> Value<'a>,
    ) -> Outcome<'a> {
        let (mark, guards) = (self.frame.locals.mark(), self.frame.guards.len());
        self.frame.guards.extend(guard);
        let value = walk(self);
        self.frame.guards.truncate(guards);
        let changes = self.frame.locals.undo(mark);
        (!std::mem::take(&mut self.frame.has_left)).then_some((value, changes))
    }

    fn join(&mut self, place: Place, outcomes: impl IntoIterator<Item = Outcome<'a>>) -> Value<'a> {
        let (values, changes): (Vec<_>, Vec<_>) = outcomes.into_iter().flatten().unzip();
        self.frame.has_left = values.is_empty();
        self.frame.locals.merge(changes);
        if let Some(this) = self.frame.locals.get(THIS).filter(|this| this.alternatives().len() > 1)
        {
            self.frame
                .locals
                .set(THIS, Value::merged_objects(this.place, this.alternatives().to_vec()));
        }
        Value::either(place, values)
    }

    pub(super) fn branch(
        &mut self,
        place: Place,
        [test, then, otherwise]: &'a [Expr; 3],
    ) -> Value<'a> {
        let value = self.eval(test);
        match self.truth(&value) {
            Some(truth) => self.eval(if truth { then } else { otherwise }),
            None => {
                let then = self.try_branch(Some(Guard::If(test)), |walker| walker.eval(then));
                let otherwise =
                    self.try_branch(Some(Guard::Else(test)), |walker| walker.eval(otherwise));
                self.join(place, [then, otherwise])
            }
        }
    }

    pub(super) fn short_circuit(
        &mut self,
        place: Place,
        is_and: bool,
        (left, first): (&'a Expr, Value<'a>),
        right: &'a Expr,
    ) -> Value<'a> {
        match self.truth(&first) {
            Some(truth) if truth == is_and => self.eval(right),
            Some(_) => first,
            None => {
                let guard = if is_and { Guard::If(left) } else { Guard::Else(left) };
                let second = self.try_branch(Some(guard), |walker| walker.eval(right));
                let decides =
                    second.as_ref().and_then(|(second, _)| self.truth(second)) == Some(!is_and);
                let first = if is_and { Value::unknown(first.place) } else { first };
                let value = self.join(place, [Some((first, Vec::new())), second]);
                if decides && !value.is_text() {
                    Value::new(place, Data::Bool(!is_and))
                } else {
                    value
                }
            }
        }
    }

    pub(super) fn switch(
        &mut self,
        place: Place,
        Switch { subject, cases }: &'a Switch,
    ) -> Value<'a> {
        let value = self.eval(subject);
        if let Some(case) = self.chosen_case(&value, cases) {
            let Some(case) = case else { return Value::unknown(place) };
            self.bind_patterns(&value, &case.patterns);
            return self.eval(&case.body);
        }
        let mut outcomes = Vec::new();
        for case in cases {
            outcomes.push(self.try_branch(Some(Guard::Case(subject, &case.patterns)), |walker| {
                walker.bind_patterns(&Value::unknown(place), &case.patterns);
                walker.eval(&case.body)
            }));
        }
        if !cases.iter().any(|case| case.patterns.is_empty()) {
            outcomes.push(Some((Value::unknown(place), Vec::new())));
        }
        self.join(place, outcomes)
    }

    /// The case that a known subject takes, if each pattern before it can be ruled out.
    fn chosen_case(&mut self, subject: &Value<'a>, cases: &'a [Case]) -> Option<Option<&'a Case>> {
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

    /// `Full { shelf, .. }` and `Full(shelf)` name the fields of their subject.
    fn bind_patterns(&mut self, subject: &Value<'a>, patterns: &'a [Expr]) {
        let subject = if self.depth() > 0 { self.force(subject) } else { subject.clone() };
        for pattern in patterns {
            let Kind::Call(call) = &pattern.kind else { continue };
            for (at, arg) in call.args.iter().enumerate() {
                let Kind::Name(name) = &arg.value.kind else { continue };
                let field = subject.as_object().and_then(|object| match &arg.name {
                    Some(field) => object.field(field),
                    None => object.fields.get(at).map(|(_, value)| value),
                });
                let unknown = Value::unknown(self.place(arg.value.span));
                self.frame.locals.set(name, field.cloned().unwrap_or(unknown));
            }
        }
    }

    pub(super) fn repeat(&mut self, place: Place, repeat: &'a Loop) -> Value<'a> {
        let subject = self.eval(&repeat.subject);
        if let (Data::List(items), Some(item), 1..) = (&subject.data, &repeat.item, self.depth())
            && items.len() <= MAX_ROUNDS
        {
            for value in items.iter() {
                self.frame.locals.set(item, value.clone());
                self.eval(&repeat.body);
            }
            return Value::unknown(place);
        }
        let outcome = self.try_branch(Some(Guard::Loop(repeat.header)), |walker| {
            for name in repeat.assigned.iter().chain(&repeat.item) {
                let Some(before) = walker.frame.locals.get(name).filter(|before| before.is_text())
                else {
                    continue;
                };
                let widened =
                    Value::either(before.place, [Value::unknown(before.place), before.clone()]);
                walker.frame.locals.set(name, widened);
            }
            if let Some(item) = &repeat.item {
                walker.frame.locals.set(item, Value::unknown(subject.place));
            }
            walker.eval(&repeat.body)
        });
        self.go_on_after_rounds(outcome.map(|(_, changes)| changes).unwrap_or_default());
        Value::unknown(place)
    }

    /// Goes on after code that made these changes once, and may have run any number of times.
    pub(super) fn go_on_after_rounds(&mut self, changes: Changes<'a>) {
        for (name, after) in changes {
            let before = self.frame.locals.get(name).filter(|before| !before.is_same(&after));
            let place = before.unwrap_or(&after).place;
            let has_grown = |before: &Value<'a>| {
                let begins_with_it = |text: &super::value::Text<'a>| {
                    text.pieces
                        .first()
                        .and_then(Piece::as_hole)
                        .is_some_and(|first| first.place == place)
                };
                let extends = |one: &Value<'a>| {
                    before.as_text().and_then(|start| one.after(start)).is_some()
                        || one.as_text().is_some_and(begins_with_it)
                };
                before.is_text() && after.alternatives().iter().any(extends)
            };
            let value = match before {
                Some(before) if has_grown(before) => before.with_more(place),
                Some(before) if matches!(before.data, Data::List(_)) => Value::unknown(place),
                Some(before) if name == THIS => {
                    Value::merged_objects(place, vec![before.clone(), after])
                }
                Some(before) => Value::either(place, [before.clone(), after]),
                None => after,
            };
            self.frame.locals.set(name, value);
        }
    }

    pub(super) fn attempt(
        &mut self,
        place: Place,
        Try { body, catches, finally }: &'a Try,
    ) -> Value<'a> {
        let mut outcomes = vec![self.try_branch(None, |walker| walker.eval(body))];
        let tried = outcomes[0].as_ref().map(|(_, changes)| changes.clone()).unwrap_or_default();
        for catch in catches {
            outcomes.push(self.try_branch(Some(Guard::Catch(catch.header)), |walker| {
                walker.frame.locals.merge(vec![Vec::new(), tried.clone()]);
                if let Some(variable) = &catch.variable {
                    walker.frame.locals.set(variable, Value::unknown(walker.place(catch.header)));
                }
                walker.eval(&catch.body)
            }));
        }
        let value = self.join(place, outcomes);
        let has_left = std::mem::take(&mut self.frame.has_left);
        self.eval(finally);
        self.frame.has_left |= has_left;
        value
    }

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
    fn identity(&mut self, value: &Value<'a>) -> Option<&'a str> {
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
}

impl<'a> Value<'a> {
    /// One object for what several paths made of it, with each field holding any of their values.
    fn merged_objects(place: Place, values: Vec<Value<'a>>) -> Value<'a> {
        let objects: Option<Vec<_>> = values.iter().map(Value::as_object).collect();
        let Some([first, rest @ ..]) = objects.as_deref() else {
            return Value::either(place, values);
        };
        let mut merged = (*first).clone();
        for (name, value) in rest.iter().flat_map(|object| &object.fields) {
            let values = merged.field(name).into_iter().chain([value]).cloned().collect::<Vec<_>>();
            merged.set(name, Value::either(value.place, values));
        }
        Value::object(place, merged)
    }
}
