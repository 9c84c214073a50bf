//! Reads and writes variables and fields.

use super::Walker;
use super::locals::THIS;
use super::value::Written;
use super::value::{Data, Deferred, Place, Value};
use crate::form::{Assign, AssignMode, Call, Expr, Kind};
use throwsite_model::Language;

impl<'a> Walker<'a> {
    /// A hole is named as the site writes it. Inside a helper, that is as the caller wrote it.
    pub(super) fn named(&self, value: Value<'a>, place: Place) -> Value<'a> {
        if self.depth() == 0 { value.at(place) } else { value }
    }

    pub(super) fn read(&mut self, place: Place, name: &'a str) -> Value<'a> {
        if self.is_receiver(name) {
            return self.this(place);
        }
        let field = || {
            self.frame
                .locals
                .get(THIS)?
                .as_object()?
                .field(name)
                .filter(|_| self.rules().implicit_this)
        };
        match self.frame.locals.get(name).or_else(field) {
            Some(value) => self.named(value.clone(), place),
            None => Value::deferred(place, Deferred::Name(self.frame.scope, name)),
        }
    }

    pub(super) fn is_receiver(&self, name: &str) -> bool {
        self.frame.function.is_some_and(|function| function.receiver.as_deref() == Some(name))
    }

    pub(super) fn this(&self, place: Place) -> Value<'a> {
        match (self.frame.locals.get(THIS), self.frame.scope.owner) {
            (Some(this), _) => this.clone(),
            (None, Some(owner)) => {
                Value::deferred(place, Deferred::Typed(place.file, owner, Value::unknown(place)))
            }
            (None, None) => Value::unknown(place),
        }
    }

    pub(super) fn assign(
        &mut self,
        place: Place,
        Assign { target, mode, value }: &'a Assign,
    ) -> Value<'a> {
        let mut value = self.eval(value);
        match (mode, &target.kind) {
            (AssignMode::Declare(declared), Kind::Name(name)) => {
                let outer = self.frame.locals.get(name).map(|outer| (&**name, outer.clone()));
                self.frame.hidden.extend(outer);
                // What is later appended in a loop or a branch goes by the variable's name.
                let is_open = value.is_text()
                    || (matches!(value.data, Data::Null) && value.place.span != Default::default());
                let named =
                    if is_open { value.clone().at(self.place(target.span)) } else { value.clone() };
                self.frame.locals.set(name, self.typed(named, declared.as_deref()));
                return value;
            }
            (AssignMode::Append, _) => {
                let before = self.eval(target);
                let (before, more) = (self.settle(&before), self.settle(&value));
                value = if before.is_text() || more.is_text() {
                    before.appended(more)
                } else {
                    Value::unknown(place)
                };
            }
            _ => self.assign_to_error(place, target, &value),
        }
        self.store(target, value.clone());
        value
    }

    pub(super) fn typed(&self, value: Value<'a>, declared: Option<&'a str>) -> Value<'a> {
        match (&value.data, declared) {
            (Data::Unknown | Data::Deferred(_), Some(name)) => {
                Value::deferred(value.place, Deferred::Typed(self.frame.scope.file, name, value))
            }
            _ => value,
        }
    }

    /// Writes to a variable, or to a field of an object that the walk has seen made.
    pub(super) fn store(&mut self, target: &'a Expr, value: Value<'a>) {
        match &target.kind {
            Kind::Name(name) if self.is_receiver(name) => self.frame.locals.set(THIS, value),
            Kind::Name(name) => {
                // A parameter that was changed no longer stands for its argument.
                self.frame.arguments.retain(|(param, _)| *param != &**name);
                let is_field = self.rules().implicit_this && self.frame.locals.get(name).is_none();
                match self
                    .frame
                    .locals
                    .get(THIS)
                    .filter(|_| is_field)
                    .and_then(|this| this.with_field(name, &value))
                {
                    Some(this) => self.frame.locals.set(THIS, this),
                    None => self.frame.locals.set(name, value),
                }
            }
            Kind::This => self.frame.locals.set(THIS, value),
            Kind::Index(parts) if matches!(parts[0].kind, Kind::Name(_)) => {
                let [table, key] = parts.each_ref().map(|part| self.peek(part));
                let changed = match (
                    table.map(|table| table.data),
                    key.filter(|key| key.as_name().is_some()),
                ) {
                    (Some(Data::Map(entries)), Some(key)) if entries.len() < 64 => Data::Map(
                        [(key, value.clone())].into_iter().chain(entries.iter().cloned()).collect(),
                    ),
                    (Some(Data::Map(_) | Data::List(_)), _) => Data::Unknown,
                    _ => return,
                };
                self.store(&parts[0], Value::new(value.place, changed));
            }
            Kind::Member(object, name) => {
                if let Some(changed) =
                    self.peek(object).and_then(|object| object.with_field(name, &value))
                {
                    self.store(object, changed);
                }
            }
            _ => {}
        }
    }

    /// A buffer or a builder that is passed to an unknown function may come back changed.
    pub(super) fn lend(&mut self, call: &'a Call) {
        for arg in &call.args {
            let Kind::Name(name) = &arg.value.kind else { continue };
            let Some(held) = self.frame.locals.get(name) else { continue };
            let Some(text) = held.as_text() else { continue };
            let place = self.place(arg.value.span);
            let changed = if text.written == Written::Built && self.rules().overloads {
                held.appended(
                    Value::either(place, [Value::unknown(place), Value::literal(place, "")])
                        .at(place),
                )
            } else if self.raw(place).starts_with('&')
                || self.rules().family == Language::C
                || text.word_count() == 0
            {
                Value::either(place, [Value::unknown(place), held.clone()])
            } else {
                continue;
            };
            self.frame.locals.set(name, changed);
        }
    }

    /// Evaluates what is only a name or a path, and so has no effects to repeat.
    pub(super) fn peek(&mut self, expr: &'a Expr) -> Option<Value<'a>> {
        expr.is_inert().then(|| self.eval(expr))
    }
}

impl<'a> Value<'a> {
    pub(super) fn with_field(&self, name: &'a str, value: &Value<'a>) -> Option<Value<'a>> {
        let changed = |one: &Value<'a>| {
            let mut object = one.as_object()?.clone();
            object.set(name, value.clone());
            Some(Value::object(one.place, object))
        };
        Some(Value::either(
            self.place,
            self.alternatives().iter().map(changed).collect::<Option<Vec<_>>>()?,
        ))
    }

    /// One object for what several paths made of it, with each field holding any of their values.
    pub(super) fn merged_objects(place: Place, values: Vec<Value<'a>>) -> Value<'a> {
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
