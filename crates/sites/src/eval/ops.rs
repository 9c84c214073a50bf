//! The operations on text that table rows name.

use throwsite_model::Action;

use super::Walker;
use super::dialect::Dialect;
use super::rows::Op;
use super::value::{Argument, Data, Deferred, Invocation, Piece, Place, Text, Value};
use crate::form::{Expr, Kind, Operator, ParamKind};
use crate::names;

impl<'a> Walker<'a> {
    /// None if the operands show that the call is something else by the same name.
    pub(super) fn apply(&mut self, op: Op, call: &Invocation<'a>) -> Option<Value<'a>> {
        let place = call.place;
        let value = match op {
            Op::Format(dialect) => self.format_call(call, dialect)?,
            Op::FormatInto { dialect, at, appends } => {
                return self.write_into(call, Some(dialect), at, appends);
            }
            Op::CopyInto { appends } => return self.write_into(call, None, 1, appends),
            Op::Same => self.passed_on(call.arg(0).or(call.receiver.as_ref())?)?,
            Op::Extend => {
                let error = call.arg(0)?.error()?;
                let codes = self.codes_in(call.args_from(1));
                error.borrow_mut().codes.add(codes);
                return call.arg(0).cloned();
            }
            Op::Receiver => self.passed_on(call.receiver.as_ref()?)?,
            Op::Last => self.passed_on(&call.args.last()?.value)?,
            Op::Translate => self.looked_up(call).or_else(|| {
                let text = self.passed_on(call.arg(0)?)?;
                Some(if call.args.len() > 1 {
                    self.format(&text, None, call.args_from(1))
                } else {
                    text
                })
            })?,
            Op::Plural => {
                let texts: Vec<_> =
                    call.operands().filter(|operand| operand.word_count() > 0).collect();
                Value::either(
                    place,
                    texts.get(texts.len().checked_sub(2)?..)?.iter().copied().cloned(),
                )
            }
            Op::Rewrite(rewrite) => self.rewrite(call, rewrite)?,
            Op::EndsWith => {
                let last = call.receiver.as_ref()?.as_text()?.pieces.last()?.as_literal()?;
                let end = self
                    .settle(call.arg(0)?)
                    .as_constant()
                    .filter(|end| end.len() <= last.len())?;
                Value::new(place, Data::Bool(last.ends_with(&end)))
            }
            Op::Replace => self.replace(call)?,
            Op::Join => self.join_list(call)?,
            Op::Concat(separator) => self.joined(
                place,
                call.args.iter().map(|arg| &arg.value),
                &Value::literal(place, separator),
            ),
            Op::Items => call
                .operands()
                .find(|operand| matches!(operand.data, Data::List(_)) && operand.is_given)?
                .clone(),
            Op::List => Value::new(
                place,
                Data::List(call.args.iter().map(|arg| arg.value.clone()).collect()),
            ),
            Op::Map => map_of(call),
            Op::Get
                if call
                    .receiver
                    .as_ref()?
                    .name()
                    .is_some_and(|name| !self.symbols.traits(name).is_table) =>
            {
                return None;
            }
            Op::Get => match (self.force_without_calls(call.receiver.as_ref()?), call.arg(0)) {
                (table @ Value { data: Data::Map(_), .. }, Some(key)) => {
                    Value::deferred(place, Deferred::Index(table, key.clone()))
                }
                (supplied, None) if supplied.is_text() => supplied,
                _ => return None,
            },
            Op::Builder => match call.arg(0).map(|start| self.settle(start)) {
                Some(start) if start.word_count() > 0 || start.as_constant().is_some() => {
                    Value::text(place, Text::built()).appended(start)
                }
                Some(start) if self.type_of(&start).is_some_and(|class| class.name == "String") => {
                    Value::text(place, Text::built()).appended(start)
                }
                _ => Value::text(place, Text::built()),
            },
            Op::Append(end) => {
                let more =
                    call.arg(0).map(|more| self.settle(more)).filter(|_| call.args.len() == 1);
                self.append(call, more.unwrap_or_else(|| Value::unknown(place)), end)?
            }
            Op::AppendFormat(dialect) => {
                let more = self.force(call.arg(0)?);
                let more = self.format(&more, Some(dialect), call.args_from(1));
                self.append(call, more, "")?
            }
            Op::Shorten | Op::Insert => {
                let before = call.receiver.as_ref().filter(|before| before.is_text())?;
                let after = match (op, call.arg(0).map(|at| &at.data)) {
                    (Op::Shorten, _) => before.map_text(|text| vec![text.shortened(before.place)]),
                    (_, Some(Data::Number("0"))) => call.arg(1)?.appended(before.clone()),
                    _ => Value::unknown(place),
                };
                self.store(root_variable(call.call.receiver.as_ref()?)?, after.clone());
                after
            }
            Op::VariableArguments => {
                let rest = self
                    .frame
                    .function?
                    .params
                    .iter()
                    .find(|param| param.kind == ParamKind::Rest)?;
                let rest = self.frame.locals.get(&rest.name)?.clone();
                self.store(&call.call.args.first()?.value, rest.clone());
                rest
            }
            Op::Constant(text) => Value::literal(place, text),
            Op::Fail => {
                let error = call.arg(0)?;
                return Some(self.hand_on(
                    if call.receiver.is_some() { error.place } else { place },
                    error,
                    Action::Builds,
                ));
            }
        };
        Some(value.at(place))
    }

    /// What a conversion to text makes of a value, where that says more than the call's own source.
    fn passed_on(&mut self, value: &Value<'a>) -> Option<Value<'a>> {
        let is_pending =
            matches!(value.as_deferred(), Some(Deferred::Call(_) | Deferred::Index(..)));
        // A type that is text with another name holds it as its only field.
        let value = self
            .entry(value, "0")
            .filter(|_| self.rules().is_error_by_method)
            .unwrap_or_else(|| self.settle(value));
        let is_known = value.is_text()
            || value.error().is_some()
            || matches!(value.data, Data::Map(_) | Data::List(_));
        (is_known || value.is_given || is_pending).then_some(value)
    }

    /// Projects wrap their formatter under many names, all of which say so.
    pub(super) fn format_by_name(&mut self, call: &Invocation<'a>) -> Option<Value<'a>> {
        let name = call.name();
        let says_so = name.contains("ormat")
            || name.ends_with("fmt")
            || name.ends_with("Fmt")
            || name.ends_with("sprintf")
            || name.ends_with("Printf") && name != "Printf";
        if !says_so
            || call.call.is_new
            || super::conventions::raises(name)
            || super::logging::logs(name)
            || names::starts_with_word(name, &["set", "check", "get", "is", "with"])
        {
            return None;
        }
        Some(self.format_call(call, None)?.at(call.place))
    }

    fn format_call(
        &mut self,
        call: &Invocation<'a>,
        dialect: Option<Dialect>,
    ) -> Option<Value<'a>> {
        let first_arg = usize::from(call.receiver.is_some());
        for (at, operand) in call.operands().enumerate().take(first_arg + 2) {
            let format = self.force(operand);
            let format = self.by_key(&format).unwrap_or(format);
            let has_slots = format
                .alternatives()
                .iter()
                .filter_map(Value::as_text)
                .any(|text| self.dialect_of(text).is_some());
            // An earlier argument may be a locale, but it may also be the format that we don't know.
            let is_sure = dialect.is_some()
                && (at == 0
                    || (at == first_arg
                        && call.receiver.as_ref().is_some_and(|r| r.name().is_some())));
            if has_slots
                || (format.is_text()
                    && (is_sure
                        || (at <= first_arg
                            && format.word_count() > 1
                            && call.name().ends_with("ormat"))))
            {
                let is_locale = |arg: &&Argument<'a>| {
                    names::has_word(self.raw(arg.value.place), &["culture", "provider"])
                        && dialect.is_none()
                        && at < first_arg
                };
                let args = call.args_from(at + 1 - first_arg);
                let locales = usize::from(args.first().filter(is_locale).is_some());
                return Some(self.format(&format, dialect, &args[locales..]));
            }
        }
        None
    }

    /// With no dialect, the text at this position is no format.
    fn write_into(
        &mut self,
        call: &Invocation<'a>,
        dialect: Option<Dialect>,
        at: usize,
        appends: bool,
    ) -> Option<Value<'a>> {
        let target = &call.call.args.first()?.value;
        if self.is_error_stream(target) {
            return None;
        }
        let mut more = self.force(call.arg(at)?);
        if dialect.is_some() {
            more = self.format(&more, dialect, call.args_from(at + 1));
        }
        self.note_written(call.place, target, &more);
        let text = match call.arg(0).filter(|before| appends && before.is_text()) {
            Some(before) => before.appended(more),
            None => more,
        };
        // `buffer + length` and `&buffer[length]` write on after what is there.
        let variable = root_variable(target).unwrap_or(target);
        self.store(variable, text.clone());
        Some(text.at(call.place))
    }

    fn rewrite(&mut self, call: &Invocation<'a>, rewrite: fn(&str) -> String) -> Option<Value<'a>> {
        let only = call
            .arg(0)
            .filter(|_| call.receiver.as_ref().is_none_or(|module| module.name().is_some()));
        let operand = only.or(call.receiver.as_ref().filter(|_| call.args.is_empty()))?;
        let text = Some(self.settle(operand)).filter(Value::is_text)?;
        Some(text.map_text(|text| vec![text.rewritten(rewrite)]))
    }

    /// Fills a placeholder of the project's own making.
    fn replace(&mut self, call: &Invocation<'a>) -> Option<Value<'a>> {
        let text =
            Some(self.force_without_calls(call.receiver.as_ref()?)).filter(Value::is_text)?;
        let Some(mark) = self.settle(call.arg(0)?).as_constant().filter(|mark| !mark.is_empty())
        else {
            return Some(self.format(&text, None, &[]));
        };
        let with = self.settle(call.arg(1)?);
        Some(text.map_text(|text| {
            let mut replaced = Text { pieces: Vec::new(), written: text.written.clone() };
            for piece in &text.pieces {
                let Piece::Literal(literal, given) = piece else {
                    replaced.push_piece(piece.clone());
                    continue;
                };
                for (at, between) in literal.split(&mark).enumerate() {
                    if at > 0 {
                        replaced.push(with.clone());
                    }
                    replaced.push_piece(Piece::Literal(between.to_owned().into(), given.clone()));
                }
            }
            vec![replaced]
        }))
    }

    fn join_list(&mut self, call: &Invocation<'a>) -> Option<Value<'a>> {
        let items = call.operands().find_map(|operand| match &operand.data {
            Data::List(items) if items.iter().any(Value::is_text) => Some(items.clone()),
            _ => None,
        })?;
        let separator = call.operands().find(|operand| operand.is_text()).cloned();
        Some(self.joined(
            call.place,
            items.iter(),
            &separator.unwrap_or_else(|| Value::unknown(call.place)),
        ))
    }

    pub(super) fn joined<'v>(
        &mut self,
        place: Place,
        items: impl Iterator<Item = &'v Value<'a>>,
        separator: &Value<'a>,
    ) -> Value<'a>
    where
        'a: 'v,
    {
        let items: Vec<_> = items.map(|item| self.settle(item)).collect();
        if let [only] = &items[..] {
            return only.clone();
        }
        let mut text = Text::built();
        for (at, item) in items.into_iter().enumerate() {
            if at > 0 {
                text.push(separator.clone());
            }
            text.push(item);
        }
        Value::text(place, text)
    }

    fn append(
        &mut self,
        call: &Invocation<'a>,
        more: Value<'a>,
        end: &'a str,
    ) -> Option<Value<'a>> {
        let (before, receiver) = (call.receiver.as_ref()?, call.call.receiver.as_ref()?);
        if !before.is_text() && self.is_error_list(receiver) {
            // The call is a site of its own, and the list is no longer what it was.
            self.store(receiver, Value::unknown(before.place));
            return None;
        }
        let grown = grown(before, more)?;
        let grown =
            if end.is_empty() { grown } else { grown.appended(Value::literal(call.place, end)) };
        if let Some(variable) = root_variable(receiver).filter(|_| call.name() != "concat") {
            self.store(variable, grown.clone());
        }
        Some(grown)
    }

    pub(super) fn shift(
        &mut self,
        place: Place,
        left: &'a Expr,
        before: Value<'a>,
        more: Value<'a>,
    ) -> Value<'a> {
        let more = if more.name() == Some("endl") {
            Value::literal(more.place, "\n")
        } else {
            self.settle(&more)
        };
        if let Some(error) = self.stream_into_error(place, left, &before, &more) {
            return error;
        }
        let Some(grown) = grown(&before, more) else { return Value::unknown(place) };
        if let Some(variable) = root_variable(left) {
            self.store(variable, grown.clone());
        }
        grown.at(place)
    }
}

/// A builder or a list with one more item. A list that is one of several is no longer known.
fn grown<'a>(before: &Value<'a>, more: Value<'a>) -> Option<Value<'a>> {
    match &before.data {
        Data::List(items) if items.len() < 64 => Some(Value::new(
            before.place,
            Data::List(items.iter().cloned().chain([more]).collect()),
        )),
        Data::Null => Some(before.appended(more)),
        _ if before.is_text() => Some(before.appended(more)),
        Data::List(_) | Data::Either(_) => Some(Value::unknown(before.place)),
        _ => None,
    }
}

/// The variable that a chain of appends starts from.
fn root_variable(expr: &Expr) -> Option<&Expr> {
    match &expr.kind {
        Kind::Name(_) | Kind::Member(..) => Some(expr),
        Kind::Call(call)
            if call.name.get(..6).is_some_and(|start| start.eq_ignore_ascii_case("append")) =>
        {
            root_variable(call.receiver.as_ref()?)
        }
        Kind::Binary(Operator::Shift, sides) | Kind::Index(sides) => root_variable(&sides[0]),
        Kind::Concat(operands) => root_variable(operands.first()?),
        _ => None,
    }
}

fn map_of<'a>(call: &Invocation<'a>) -> Value<'a> {
    let named =
        |arg: &Argument<'a>| Some((Value::literal(call.place, arg.name?), arg.value.clone()));
    let in_turn = || {
        call.args
            .chunks_exact(2)
            .map(|pair| (pair[0].value.clone(), pair[1].value.clone()))
            .collect()
    };
    Value::new(
        call.place,
        Data::Map(call.args.iter().map(named).collect::<Option<_>>().unwrap_or_else(in_turn)),
    )
}
