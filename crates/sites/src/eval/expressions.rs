//! Evaluates expressions, assignments and declarations.

use super::locals::THIS;
use super::value::{Data, Deferred, Piece, Place, Scope, Text, Value, Written};
use super::{Dialect, Frame, Walker};
use crate::form::{Assign, AssignMode, Expr, Function, Kind, Operator};

impl<'a> Walker<'a> {
    pub(super) fn eval(&mut self, expr: &'a Expr) -> Value<'a> {
        let place = self.place(expr.span);
        if self.depth() > 0 {
            return if self.take_step() {
                self.value_of_expr(place, expr)
            } else {
                Value::unknown(place)
            };
        }
        // What is looked into for one expression must not starve the one around it.
        self.steps_left = super::inline::MAX_STEPS;
        let value = self.value_of_expr(place, expr);
        self.steps_left = super::inline::MAX_STEPS;
        value
    }

    pub(super) fn take_step(&mut self) -> bool {
        self.steps_left = self.steps_left.saturating_sub(1);
        self.steps_left > 0
    }

    fn value_of_expr(&mut self, place: Place, expr: &'a Expr) -> Value<'a> {
        let unit = self.symbols.sources[place.file].unit;
        let data = match &expr.kind {
            Kind::Unknown | Kind::Leave => Data::Unknown,
            Kind::Opaque(operands) => {
                operands.iter().for_each(|operand| drop(self.eval(operand)));
                Data::Unknown
            }
            Kind::Literal(text) => return Value::literal(place, text),
            Kind::Number => Data::Number(self.raw(place)),
            Kind::Bool(value) => Data::Bool(*value),
            Kind::Null => Data::Null,
            Kind::Interpolation(parts) => return self.interpolation(place, parts),
            Kind::Placeholder { value, verbatim } => {
                let value = self.eval(value);
                return if *verbatim { value } else { Value::unknown(value.place) };
            }
            Kind::Concat(operands) => return self.concat(place, operands),
            Kind::List(items) => Data::List(items.iter().map(|item| self.eval(item)).collect()),
            Kind::Map(entries) => {
                Data::Map(entries.iter().map(|(key, value)| self.map_entry(key, value)).collect())
            }
            Kind::Name(name) => return self.read(place, name),
            Kind::This | Kind::Super => return self.this(place),
            Kind::Member(object, name) => {
                let object = self.eval(object);
                return match object.as_object().and_then(|object| object.field(name)) {
                    Some(field) => self.named(field.clone(), place),
                    None => Value::deferred(place, Deferred::Member(object, name)),
                };
            }
            Kind::Index(parts) => {
                return Value::deferred(
                    place,
                    Deferred::Index(self.eval(&parts[0]), self.eval(&parts[1])),
                );
            }
            Kind::Call(call) => return self.call(place, call),
            Kind::Not(operand) => {
                let operand = self.eval(operand);
                self.truth(&operand).map_or(Data::Unknown, |truth| Data::Bool(!truth))
            }
            Kind::Binary(operator, sides) => return self.binary(place, *operator, sides),
            Kind::Assign(assign) => return self.assign(place, assign),
            Kind::Block(body) => return self.block(place, body),
            Kind::If(parts) => return self.branch(place, parts),
            Kind::Switch(switch) => return self.switch(place, switch),
            Kind::Loop(repeat) => return self.repeat(place, repeat),
            Kind::Try(attempt) => return self.attempt(place, attempt),
            Kind::Throw(error) => {
                let error = self.eval(error);
                self.hand_on(place, &error, throwsite_model::Action::Throws);
                self.frame.has_left = true;
                Data::Unknown
            }
            Kind::Return(result) => {
                let result = self.eval(result);
                self.leave_with(place, result);
                Data::Unknown
            }
            Kind::Function(at) => return self.function(place, &unit.functions[*at as usize]),
            Kind::Class(at) if self.depth() == 0 => {
                let class = &unit.classes[*at as usize];
                self.classes.push(&class.name);
                let scope =
                    Scope { owner: Some(&class.name), in_function: false, ..self.frame.scope };
                self.in_frame(Frame::new(scope), |walker| walker.eval(&class.body));
                self.classes.pop();
                Data::Unknown
            }
            Kind::Variable(at) if self.depth() == 0 => {
                let variable = &unit.variables[*at as usize];
                if let Some(value) = &variable.value {
                    let value = self.eval(value);
                    self.frame.locals.set(&variable.name, value.clone());
                    self.describe_by_attribute(place, variable, &value);
                }
                Data::Unknown
            }
            Kind::Class(_) | Kind::Variable(_) => Data::Unknown,
        };
        Value::new(place, data)
    }

    pub(super) fn in_frame<T>(&mut self, frame: Frame<'a>, walk: impl FnOnce(&mut Self) -> T) -> T {
        let outer = std::mem::replace(&mut self.frame, frame);
        let result = walk(self);
        self.frame = outer;
        result
    }

    /// A hole is named as the site writes it. Inside a helper, that is as the caller wrote it.
    fn named(&self, value: Value<'a>, place: Place) -> Value<'a> {
        if self.depth() == 0 { value.at(place) } else { value }
    }

    fn map_entry(&mut self, key: &'a Expr, value: &'a Expr) -> (Value<'a>, Value<'a>) {
        let (key, value) = (self.eval(key), self.eval(value));
        if let Some(name) = key.as_name().filter(|_| self.depth() == 0) {
            self.describe_by_table(name, &value);
        }
        (key, value)
    }

    fn read(&mut self, place: Place, name: &'a str) -> Value<'a> {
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

    fn is_receiver(&self, name: &str) -> bool {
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

    fn interpolation(&mut self, place: Place, parts: &'a [Expr]) -> Value<'a> {
        let (mut text, mut written) = (Text::built(), String::new());
        for part in parts {
            let value = self.eval(part);
            let value = self.settle(&value);
            match (&part.kind, value.as_constant()) {
                (Kind::Placeholder { .. }, _) | (_, None) => {
                    written.push_str(self.raw(self.place(part.span)))
                }
                (_, Some(constant)) => written.push_str(&constant),
            }
            text.push(value);
        }
        Value::text(place, Text { written: Written::Joined(written.into()), ..text })
    }

    fn concat(&mut self, place: Place, operands: &'a [Expr]) -> Value<'a> {
        let mut text = Text::built();
        let mut is_text = false;
        for operand in operands {
            let value = self.eval(operand);
            let value = self.settle(&value);
            is_text |= value.is_text() || value.is_given;
            text.push(value);
        }
        // With no text among them, the operands are most likely numbers.
        if !is_text {
            return Value::unknown(place);
        }
        text.written =
            text.constant().map_or(Written::Source(place), |joined| Written::Joined(joined.into()));
        Value::text(place, text)
    }

    fn binary(
        &mut self,
        place: Place,
        operator: Operator,
        [left, right]: &'a [Expr; 2],
    ) -> Value<'a> {
        let first = self.eval(left);
        if matches!(operator, Operator::And | Operator::Or) {
            return self.short_circuit(place, operator == Operator::And, (left, first), right);
        }
        let second = self.eval(right);
        match operator {
            Operator::Percent => match self.force(&first) {
                format if format.is_text() => {
                    self.format(&format, Some(Dialect::Printf), &[second.into()]).at(place)
                }
                _ => Value::unknown(place),
            },
            Operator::Shift => self.shift(place, left, first, second),
            _ => {
                let equal = if self.depth() > 0 { self.equal(&first, &second) } else { None };
                Value::new(
                    place,
                    equal.map_or(Data::Unknown, |equal| {
                        Data::Bool(equal == (operator == Operator::Equal))
                    }),
                )
            }
        }
    }

    fn assign(&mut self, place: Place, Assign { target, mode, value }: &'a Assign) -> Value<'a> {
        let mut value = self.eval(value);
        match (mode, &target.kind) {
            (AssignMode::Declare(declared), Kind::Name(name)) => {
                // What is later appended in a loop or a branch goes by the variable's name.
                let named = if value.is_text() {
                    value.clone().at(self.place(target.span))
                } else {
                    value.clone()
                };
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

    /// Evaluates what is only a name or a path, and so has no effects to repeat.
    pub(super) fn peek(&mut self, expr: &'a Expr) -> Option<Value<'a>> {
        expr.is_inert().then(|| self.eval(expr))
    }

    /// Walks a function where it stands. One that only supplies a text counts as that text.
    fn function(&mut self, place: Place, function: &'a Function) -> Value<'a> {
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

    fn walk_function(&mut self, function: &'a Function) -> Value<'a> {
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

    /// The value followed by text that is not known.
    pub(super) fn with_more(&self, place: Place) -> Value<'a> {
        let mut more = Text::built();
        more.push_piece(Piece::Hole(Value::unknown(place)));
        self.appended(Value::text(place, more))
    }
}
