//! Evaluates expressions, assignments and declarations.

use super::effort::Work;
use super::value::{Data, Deferred, Place, Scope, Text, Value, Written};
use super::{Dialect, Frame, Walker};
use crate::form::{Expr, Kind, Operator};

impl<'a> Walker<'a> {
    pub(super) fn eval(&mut self, expr: &'a Expr) -> Value<'a> {
        let place = self.place(expr.span);
        if self.frame.locals.is_too_heavy() {
            self.effort.give_up();
        }
        if self.effort.is_spent() {
            return Value::unknown(place);
        }
        let value = self.within_steps(place, expr);
        self.effort.pay(Work::Weight, value.text_weight());
        // A text lives on in the variables and calls that it is given to.
        self.effort.pay(Work::Kept, value.as_text().map_or(0, |text| text.pieces.len()));
        value
    }

    fn within_steps(&mut self, place: Place, expr: &'a Expr) -> Value<'a> {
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
        self.effort.pay(Work::Step, 1);
        self.steps_left = self.steps_left.saturating_sub(1);
        self.steps_left > 0
    }

    fn value_of_expr(&mut self, place: Place, expr: &'a Expr) -> Value<'a> {
        let unit = self.symbols.sources[place.file].unit;
        let data = match &expr.kind {
            Kind::Unknown | Kind::Leave => Data::Unknown,
            Kind::Label => {
                for (name, held) in self.frame.locals.history(0) {
                    self.frame.locals.set(name, held);
                }
                Data::Unknown
            }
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
                if let Some(error) = self.thrown(error) {
                    self.hand_on(place, &error, throwsite_model::Action::Throws);
                }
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

    fn map_entry(&mut self, key: &'a Expr, value: &'a Expr) -> (Value<'a>, Value<'a>) {
        let (key, value) = (self.eval(key), self.eval(value));
        if let Some(name) = key.as_name().filter(|_| self.depth() == 0) {
            self.describe_by_table(name, &value);
        }
        (key, value)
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
        if matches!(operator, Operator::And | Operator::Or | Operator::Coalesce) {
            return self.short_circuit(place, operator, (left, first), right).at(place);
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
}
