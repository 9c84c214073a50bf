//! Control flow. The file's own code takes every branch; a followed call takes only those that
//! its arguments allow.

use super::Walker;
use super::effort::Work;
use super::guard::Guard;
use super::locals::{Changes, THIS};
use super::value::{Data, Piece, Place, Value};
use crate::form::{Expr, Kind, Loop, Operator, Switch, Try};

/// A followed call's loop over a known list of at most this many items is run item by item.
const MAX_ROUNDS: usize = 16;

/// How one branch ended, if it did not return or throw.
type Outcome<'a> = Option<(Value<'a>, Changes<'a>)>;

impl<'a> Walker<'a> {
    pub(super) fn block(&mut self, place: Place, body: &'a [Expr]) -> Value<'a> {
        let (mut last, hidden) = (Value::unknown(place), self.frame.hidden.len());
        for statement in body {
            if self.frame.has_left && self.depth() > 0 {
                break;
            }
            // Code after a jump is reached through a label or is a hoisted function.
            let had_left = std::mem::take(&mut self.frame.has_left);
            last = self.eval(statement);
            self.frame.has_left |= had_left;
        }
        if self.frame.hidden.len() > hidden && self.raw(place).starts_with('{') {
            for (name, outer) in self.frame.hidden.split_off(hidden).into_iter().rev() {
                self.frame.locals.set(name, outer);
            }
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
        self.effort.pay(Work::Piece, self.frame.locals.merge(changes));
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
        operator: Operator,
        (left, first): (&'a Expr, Value<'a>),
        right: &'a Expr,
    ) -> Value<'a> {
        let is_and = operator == Operator::And;
        match self.truth(&first) {
            Some(truth) if truth == is_and => self.eval(right),
            Some(_) => first,
            None => {
                let guard = match operator {
                    Operator::And => Guard::If(left),
                    Operator::Coalesce => Guard::Absent(left.span),
                    _ => Guard::Else(left),
                };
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
        Switch { header, subject, cases }: &'a Switch,
    ) -> Value<'a> {
        let value = self.eval(subject);
        if let Some(case) = self.chosen_case(&value, cases) {
            let Some(case) = case else { return Value::unknown(place) };
            self.bind_patterns(&value, &case.patterns);
            return self.eval(&case.body);
        }
        let mut outcomes = Vec::new();
        for case in cases {
            outcomes.push(self.try_branch(Some(Guard::Case(*header, &case.labels)), |walker| {
                walker.bind_patterns(&Value::unknown(place), &case.patterns);
                walker.eval(&case.body)
            }));
        }
        if !cases.iter().any(|case| case.patterns.is_empty()) {
            outcomes.push(Some((Value::unknown(place), Vec::new())));
        }
        self.join(place, outcomes)
    }

    /// `Full { shelf, .. }` and `Full(shelf)` name the fields of their subject.
    fn bind_patterns(&mut self, subject: &Value<'a>, patterns: &'a [Expr]) {
        let subject = if self.depth() > 0 { self.force(subject) } else { subject.clone() };
        for pattern in patterns {
            if let Kind::Name(name) = &pattern.kind
                && self.rules().patterns_bind
                && !crate::names::is_capitalized(name)
            {
                self.frame.locals.set(name, subject.clone());
            }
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
        let outcome = self.try_branch(
            Some(Guard::Loop(repeat.header)).filter(|_| repeat.header != Default::default()),
            |walker| {
                for name in repeat.assigned.iter().chain(&repeat.item) {
                    let Some(before) =
                        walker.frame.locals.get(name).filter(|before| before.is_text())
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
            },
        );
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
        let mut tried = Changes::new();
        let mut outcomes = vec![self.try_branch(None, |walker| {
            let mark = walker.frame.locals.mark();
            let value = walker.eval(body);
            tried = walker.frame.locals.history(mark);
            value
        })];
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
}
