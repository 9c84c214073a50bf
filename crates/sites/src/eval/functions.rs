//! Walks a function's body, where it stands or for a call.

use super::locals::THIS;
use super::value::{Data, Place, Scope, Value};
use super::{Frame, Walker};
use crate::form::{Function, Kind};

impl<'a> Walker<'a> {
    pub(super) fn in_frame<T>(&mut self, frame: Frame<'a>, walk: impl FnOnce(&mut Self) -> T) -> T {
        let outer = std::mem::replace(&mut self.frame, frame);
        let result = walk(self);
        self.frame = outer;
        result
    }

    /// Walks a function where it stands. One that only supplies a text counts as that text.
    pub(super) fn function(&mut self, place: Place, function: &'a Function) -> Value<'a> {
        let is_supplier = function.name.is_none() && function.params.is_empty();
        let may_hold_sites = function.mentions_trouble
            || function.has_quotes
            || function.is_macro
            || !self.options.helpers.is_empty();
        let result = ((self.depth() == 0 && may_hold_sites) || is_supplier)
            .then(|| self.walk_function(function));
        let supplied = result.filter(|result| is_supplier && result.is_text());
        supplied.unwrap_or_else(|| Value::new(place, Data::Function(place.file, function)))
    }

    pub(super) fn walk_function(&mut self, function: &'a Function) -> Value<'a> {
        let outer = &mut self.frame;
        let owner = function.owner.as_deref().or(outer.scope.owner);
        let mut frame = Frame::new(Scope { owner, in_function: true, ..outer.scope });
        frame.function =
            Some(function).filter(|function| function.name.is_some()).or(outer.function);
        frame.is_expanded = outer.is_expanded;
        frame.guards = std::mem::take(&mut outer.guards);
        frame.guards_from =
            if function.name.is_some() { frame.guards.len() } else { outer.guards_from };
        let is_closure = outer.scope.in_function;
        if is_closure {
            frame.locals = std::mem::take(&mut outer.locals);
        }
        let (result, changes, locals, guards) = self.in_frame(frame, |walker| {
            let mark = walker.frame.locals.mark();
            for param in &function.params {
                let unknown = Value::unknown(walker.place(param.span));
                let value = match param.default.as_ref().map(|default| walker.eval(default)) {
                    Some(default) if default.word_count() > 1 => {
                        Value::either(unknown.place, [unknown, default])
                    }
                    _ => walker.typed(unknown, param.type_name.as_deref()),
                };
                walker.frame.locals.set(&param.name, value);
            }
            let (result, _) = walker.run(function);
            let frame = &mut walker.frame;
            (
                result,
                frame.locals.undo(mark),
                std::mem::take(&mut frame.locals),
                std::mem::take(&mut frame.guards),
            )
        });
        self.frame.guards = guards;
        if is_closure {
            self.frame.locals = locals;
            let is_captured = |name: &str| {
                self.frame.locals.get(name).is_some()
                    && !function.params.iter().any(|p| &*p.name == name)
            };
            let captured = changes.into_iter().filter(|(name, _)| is_captured(name)).collect();
            self.go_on_after_rounds(captured);
        }
        result
    }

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
}
