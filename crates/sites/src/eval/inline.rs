//! Steps into a function with the arguments of one call.

use super::locals::THIS;
use super::value::{Argument, Data, Invocation, Place, Scope, Value};
use super::{Frame, Walker};
use crate::form::{Function, ParamKind};
use crate::symbols::FileId;

/// Calls are followed this many levels deep.
pub(super) const MAX_DEPTH: usize = 10;

/// All that is looked into for one expression of a file's own code may take this many steps, so
/// that the cost of a scan grows only with the size of the code.
pub(super) const MAX_STEPS: u32 = 5000;

impl<'a> Walker<'a> {
    /// Gives the function's result and its object afterwards. The sites in it stay in `found`.
    pub(super) fn step_into(
        &mut self,
        file: FileId,
        function: &'a Function,
        this: Option<Value<'a>>,
        args: &[Argument<'a>],
    ) -> Option<(Value<'a>, Option<Value<'a>>)> {
        if self.depth() >= MAX_DEPTH || self.steps_left == 0 {
            return None;
        }
        let place = Place { file, span: function.span };
        let mut frame =
            Frame::new(Scope { file, owner: function.owner.as_deref(), in_function: true });
        frame.function = Some(function);
        frame.is_expanded = self.frame.is_expanded && function.is_macro;
        if let Some(this) =
            this.filter(|this| function.owner.is_some() || this.as_object().is_some())
        {
            frame.locals.set(THIS, this);
        }
        self.entered.push(place);
        let outcome = self.in_frame(frame, |walker| {
            walker.bind(place, function, args);
            walker.run(function)
        });
        self.entered.pop();
        Some(outcome)
    }

    /// Steps into a function only for its value.
    pub(super) fn peek_into(
        &mut self,
        file: FileId,
        function: &'a Function,
        this: Option<Value<'a>>,
        args: &[Argument<'a>],
    ) -> Option<(Value<'a>, Option<Value<'a>>)> {
        self.quietly(|walker| walker.step_into(file, function, this, args))
    }

    /// Does something without keeping the sites that it meets.
    pub(super) fn quietly<T>(&mut self, work: impl FnOnce(&mut Self) -> T) -> T {
        let found = self.found.len();
        let result = work(self);
        self.found.truncate(found);
        result
    }

    fn bind(&mut self, place: Place, function: &'a Function, args: &[Argument<'a>]) {
        let mut positional =
            args.iter().filter(|arg| arg.name.is_none()).map(|arg| arg.value.clone());
        let is_param = |name: &str| function.params.iter().any(|param| &*param.name == name);
        let mut extra = args.iter().filter_map(|arg| {
            let name = arg.name.filter(|name| !is_param(name))?;
            Some((Value::literal(arg.value.place, name), arg.value.clone()))
        });
        for param in &function.params {
            let value = match param.kind {
                ParamKind::Rest => {
                    let rest: Vec<_> = positional.by_ref().collect();
                    match &rest[..] {
                        // The JVM passes an array of arguments on without spreading it.
                        [list @ Value { data: Data::List(_), .. }] if self.rules().overloads => {
                            list.clone()
                        }
                        _ => Value::new(
                            rest.first().map_or(place, |first| first.place),
                            Data::List(rest.into()),
                        ),
                    }
                }
                ParamKind::Keywords => Value::new(place, Data::Map(extra.by_ref().collect())),
                ParamKind::Plain | ParamKind::Field => {
                    let named = args
                        .iter()
                        .find(|arg| arg.name == Some(&param.name))
                        .map(|arg| arg.value.clone());
                    match (named.or_else(|| positional.next()), &param.default) {
                        (Some(value), _) => {
                            self.frame.arguments.push((&param.name, value.place));
                            self.typed(value, param.type_name.as_deref())
                        }
                        (None, Some(default)) => self.eval(default),
                        (None, None) => Value::new(self.place(param.span), Data::Null),
                    }
                }
            };
            if let (ParamKind::Field, Some(this)) = (param.kind, self.frame.locals.get(THIS)) {
                let this = this
                    .with_field(param.name.trim_start_matches('$'), &value)
                    .unwrap_or_else(|| this.clone());
                self.frame.locals.set(THIS, this);
            }
            for field in &param.fields {
                let entry =
                    self.entry(&value, field).unwrap_or_else(|| Value::unknown(value.place));
                self.frame.locals.set(field, entry);
            }
            self.frame.locals.set(&param.name, value);
        }
    }
}

impl<'a> Invocation<'a> {
    /// The object that the callee runs on.
    pub(super) fn object(&self) -> Option<Value<'a>> {
        self.receiver.clone().or_else(|| self.this.clone())
    }
}
