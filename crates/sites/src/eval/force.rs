//! Looks into a deferred value, once it matters.

use super::resolve::Callee;
use super::value::{Data, Deferred, Invocation, Place, Scope, Value};
use super::{Frame, Walker};
use crate::form::Variable;
use crate::names;
use crate::symbols::{FileId, Item, Symbol, Type};

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Effort {
    /// Only what cannot be otherwise at run time.
    Constants,
    /// Also the values that fields and globals start with.
    Defaults,
    /// Also what functions return.
    Calls,
}

/// Constants may be defined through each other this deep.
const MAX_DEFINITIONS: usize = 48;

/// A variable's value is looked for in this many assignments, or descendants of its class.
const MAX_DESCENDANTS: usize = 64;

impl<'a> Walker<'a> {
    /// The value with constants put in. A constant that is not text or a table keeps its name.
    pub(super) fn settle(&mut self, value: &Value<'a>) -> Value<'a> {
        self.resolved(value, Effort::Constants)
    }

    pub(super) fn force_without_calls(&mut self, value: &Value<'a>) -> Value<'a> {
        self.resolved(value, Effort::Defaults)
    }

    /// Whatever the code says the value can be, which other code may have changed.
    pub(super) fn force(&mut self, value: &Value<'a>) -> Value<'a> {
        self.resolved(value, Effort::Calls)
    }

    fn resolved(&mut self, value: &Value<'a>, effort: Effort) -> Value<'a> {
        let found = match &value.data {
            Data::Either(all) if all.iter().any(|one| one.as_deferred().is_some()) => {
                let all: Vec<_> = all.iter().map(|one| self.resolved(one, effort)).collect();
                return Value::either(value.place, all).at(value.place);
            }
            Data::Deferred(deferred) if self.take_step() => {
                self.look_into(value.place, deferred, effort)
            }
            _ => None,
        };
        match found.filter(|found| {
            found
                .alternatives()
                .iter()
                .any(|one| !matches!(one.data, Data::Unknown | Data::Deferred(_)))
        }) {
            // What a given constant or key selects is given too.
            Some(found) if !found.is_given && value.selects() => {
                found.given().marked(true).at(value.place)
            }
            Some(found) => found.at(value.place),
            None => value.clone(),
        }
    }

    fn look_into(
        &mut self,
        place: Place,
        deferred: &Deferred<'a>,
        effort: Effort,
    ) -> Option<Value<'a>> {
        match deferred {
            Deferred::Typed(_, _, value) => Some(self.resolved(value, effort)),
            Deferred::Name(scope, name)
                if effort == Effort::Constants && !self.may_be_constant(scope.file, name) =>
            {
                None
            }
            Deferred::Name(scope, name) => {
                let symbols = self.symbols_named(*scope, name);
                self.read_symbols(place, name, &symbols, None, effort)
            }
            Deferred::Member(holder, name) => self.member(place, holder, name, effort),
            Deferred::Index(table, key) => self.index(place, table, key, effort),
            Deferred::Call(call) if effort == Effort::Calls => self.result_of(call),
            Deferred::Call(_) => None,
        }
    }

    fn may_be_constant(&self, file: FileId, name: &str) -> bool {
        self.symbols.traits(name).is_constant
            || self.symbols.import(file, name).is_some_and(|import| {
                import
                    .member
                    .as_deref()
                    .is_some_and(|member| self.symbols.traits(member).is_constant)
            })
    }

    fn member(
        &mut self,
        place: Place,
        holder: &Value<'a>,
        name: &'a str,
        effort: Effort,
    ) -> Option<Value<'a>> {
        let known = self.resolved(holder, effort);
        if let Some(entry) = self.entry(&known, name) {
            return Some(self.resolved(&entry, effort));
        }
        if effort == Effort::Constants && !self.symbols.traits(name).is_constant {
            return None;
        }
        let holder = if known.as_object().is_some() { &known } else { holder };
        let mut symbols = self.symbols_in(holder, name, 4);
        if let (Some(class), Some(Deferred::Typed(..)), Effort::Calls) =
            (self.type_of(holder), holder.as_deferred(), effort)
        {
            symbols.extend(
                self.descendants(class)
                    .into_iter()
                    .flat_map(|child| self.symbols.own_members(child, name)),
            );
        }
        self.read_symbols(place, name, &symbols, Some(holder), effort)
    }

    fn read_symbols(
        &mut self,
        place: Place,
        name: &str,
        symbols: &[Symbol<'a>],
        holder: Option<&Value<'a>>,
        effort: Effort,
    ) -> Option<Value<'a>> {
        // A property is a function that is called by its name.
        let value = match symbols.first() {
            Some(&Symbol { file, item: Item::Function(getter) })
                if effort == Effort::Calls && getter.params.is_empty() =>
            {
                let result = self.peek_into(file, getter, holder.cloned(), &[]);
                result.and_then(|(result, _)| self.force_result(place, &result))
            }
            _ => self.value_of(place, symbols, effort),
        };
        value
            .filter(|value| value.as_deferred().is_none())
            .or_else(|| self.catalog_text(place, name, effort))
    }

    /// Counted as a level of calls, so that functions that return each other's results end.
    fn force_result(&mut self, place: Place, result: &Value<'a>) -> Option<Value<'a>> {
        self.entered.push(place);
        let result = (self.depth() < super::inline::MAX_DEPTH).then(|| self.force(result));
        self.entered.pop();
        result
    }

    /// A class that is generated from a catalog has a member for each key.
    fn catalog_text(&self, place: Place, key: &str, effort: Effort) -> Option<Value<'a>> {
        let is_generated_name = names::is_capitalized(key) || key.contains('_');
        let text =
            self.symbols.message(key).filter(|_| effort == Effort::Calls && is_generated_name)?;
        Some(Value::literal(place, text))
    }

    fn descendants(&self, class: Type<'a>) -> Vec<Type<'a>> {
        let mut all = vec![class];
        let mut next = 0;
        while let Some(&parent) = all.get(next) {
            let room = MAX_DESCENDANTS.saturating_sub(all.len());
            all.extend(self.symbols.subclasses(parent).take(room));
            next += 1;
        }
        all.split_off(1)
    }

    /// A field of an object or an entry of a map.
    pub(super) fn entry(&mut self, holder: &Value<'a>, name: &str) -> Option<Value<'a>> {
        let entry = |one: &Value<'a>| match &one.data {
            Data::Object(object) => object.field(name).cloned(),
            Data::Map(entries) => {
                let is_key =
                    |key: &Value<'a>| key.as_text().is_some_and(|key| key.literals().eq([name]));
                entries.iter().find(|(key, _)| is_key(key)).map(|(_, value)| value.clone())
            }
            _ => None,
        };
        let found: Vec<_> = holder.alternatives().iter().filter_map(entry).collect();
        (!found.is_empty()).then(|| Value::either(holder.place, found))
    }

    fn index(
        &mut self,
        place: Place,
        table: &Value<'a>,
        key: &Value<'a>,
        effort: Effort,
    ) -> Option<Value<'a>> {
        let known = self.resolved(table, effort);
        let key =
            if key.constant_name().is_some() { key.clone() } else { self.resolved(key, effort) };
        let mut found = Vec::new();
        for table in known.alternatives() {
            let entries: Vec<(Option<bool>, &Value<'a>)> =
                match (&table.data, self.settle(&key).data) {
                    (Data::Map(entries), _) => {
                        entries.iter().map(|(own, value)| (self.equal(own, &key), value)).collect()
                    }
                    (Data::List(items), Data::Number(at)) => items
                        .get(at.parse::<usize>().ok()?)
                        .map(|item| (Some(true), item))
                        .into_iter()
                        .collect(),
                    (Data::List(items), _) => items.iter().map(|item| (None, item)).collect(),
                    _ => Vec::new(),
                };
            match entries.iter().find(|(is_key, _)| *is_key == Some(true)) {
                Some((_, value)) => found.push((*value).clone()),
                // A given key that we cannot tell apart must not claim the whole table.
                None if effort == Effort::Calls && !key.is_given => {
                    found.extend(
                        entries
                            .iter()
                            .filter(|(is_key, _)| is_key.is_none())
                            .map(|(_, value)| (*value).clone()),
                    );
                }
                None => {}
            }
        }
        if found.is_empty() && effort == Effort::Calls {
            found = self.inherited_messages(table, &key);
        }
        let found = Value::either(place, found);
        Some(self.resolved(&found, effort))
    }

    /// An object's table of messages is often merged at run time from its classes' own tables.
    fn inherited_messages(&mut self, table: &Value<'a>, key: &Value<'a>) -> Vec<Value<'a>> {
        let is_messages = |name: &str| names::has_word(name, &["messages", "errors"]);
        let (Some(Deferred::Member(object, name)), Some(key)) =
            (table.as_deferred(), key.as_constant())
        else {
            return Vec::new();
        };
        let Some(class) = self.type_of(object).filter(|_| is_messages(name)) else {
            return Vec::new();
        };
        let symbols = self.symbols;
        let mut declared_in = |class: Type<'a>| {
            let variables = &self.symbols.sources[class.file].unit.variables;
            let mut tables = variables
                .iter()
                .filter(|v| v.owner.as_deref() == Some(class.name) && is_messages(&v.name));
            tables.find_map(|variable| {
                let table = self.variable(class.file, variable)?;
                self.entry(&table, &key)
            })
        };
        let mut found: Vec<_> =
            symbols.lineage(class).iter().copied().find_map(&mut declared_in).into_iter().collect();
        found.extend(symbols.subclasses(class).take(MAX_DESCENDANTS).filter_map(declared_in));
        found
    }

    fn value_of(
        &mut self,
        place: Place,
        symbols: &[Symbol<'a>],
        effort: Effort,
    ) -> Option<Value<'a>> {
        let mut values = Vec::new();
        for symbol in symbols.iter().take(MAX_DESCENDANTS) {
            match symbol.item {
                Item::Variable(variable) if variable.is_constant || effort > Effort::Constants => {
                    let Some(value) = self.variable(symbol.file, variable) else { continue };
                    self.entered.push(value.place);
                    values.extend(
                        (self.depth() < MAX_DEFINITIONS).then(|| self.resolved(&value, effort)),
                    );
                    self.entered.pop();
                    // A macro can be defined one way or another.
                    if variable.is_constant
                        && self.rules_of(symbol.file).family != throwsite_model::Language::C
                    {
                        break;
                    }
                }
                _ if effort == Effort::Constants || !values.is_empty() => {}
                Item::Function(function) => {
                    return Some(Value::new(place, Data::Function(symbol.file, function)));
                }
                _ => return symbol.as_type().map(|class| Value::new(place, Data::Class(class))),
            }
        }
        (!values.is_empty()).then(|| Value::either(place, values))
    }

    /// What a field or global starts as.
    pub(super) fn variable(&mut self, file: FileId, variable: &'a Variable) -> Option<Value<'a>> {
        let expr = variable.value.as_ref()?;
        if let Some(value) = self.variables.get(&std::ptr::from_ref(variable)) {
            return Some(value.clone());
        }
        let place = Place { file, span: expr.span };
        if self.depth() >= MAX_DEFINITIONS {
            return None;
        }
        // A variable that is defined through itself finds this.
        self.variables.insert(variable, Value::unknown(place));
        let scope = Scope { file, owner: variable.owner.as_deref(), in_function: false };
        // It is evaluated once, so it may take as many steps as its size calls for.
        let steps =
            super::inline::MAX_STEPS.saturating_add((expr.span.end() - expr.span.start()) as u32);
        let (steps_left, found) =
            (std::mem::replace(&mut self.steps_left, steps), self.found.len());
        self.entered.push(place);
        let frame = Frame { is_expanded: false, ..Frame::new(scope) };
        let value = self.in_frame(frame, |walker| walker.eval(expr));
        self.entered.pop();
        self.steps_left = steps_left;
        self.found.truncate(found);
        self.variables.insert(variable, value.clone());
        Some(value)
    }

    fn result_of(&mut self, call: &Invocation<'a>) -> Option<Value<'a>> {
        if let Some(text) = self.looked_up(call) {
            return Some(text);
        }
        let mut call = call.clone();
        // The receiver of a fluent call holds what the calls before it were given.
        let is_object = |receiver: &&Value<'a>| {
            receiver.is_given || receiver.constant_name().is_some() || receiver.name().is_none()
        };
        if let Some(receiver) = call.receiver.as_ref().filter(is_object) {
            let receiver = self.force(receiver);
            if receiver.as_object().is_some() || receiver.is_text() {
                call.receiver = Some(receiver);
            }
        }
        if call.receiver.is_none() && call.this.is_none() {
            call.this = self.own_object(&call);
        }
        let result = match self.callee(&call) {
            Some(Callee::Function(file, function)) => {
                self.peek_into(file, function, call.object(), &call.args)?.0
            }
            Some(Callee::Class(class)) => self.quietly(|walker| walker.construct(&call, class)),
            None if call.call.is_new => self.quietly(|walker| {
                walker.construct(&call, walker.symbols.type_named(call.scope.file, call.name()))
            }),
            // An outside method that is given an error, or called on one, mostly returns it.
            None => match call.receiver.as_ref().and_then(|object| {
                // A parent outside the code base gives back the message that it was passed.
                let is_describer = self.rules().describers.contains(&call.name());
                object.as_object()?.field(if is_describer {
                    super::construct::PASSED_UP
                } else {
                    call.name()
                })
            }) {
                Some(field) => field.clone(),
                None => return call.operands().find(|operand| operand.error().is_some()).cloned(),
            },
        };
        self.force_result(call.place, &result)
    }

    /// A call that is given a catalog's key gives its text, filled with the arguments after it.
    pub(super) fn looked_up(&mut self, call: &Invocation<'a>) -> Option<Value<'a>> {
        let (at, text) = call
            .args
            .iter()
            .enumerate()
            .take(3)
            .find_map(|(at, arg)| Some((at, self.by_key(&arg.value)?)))?;
        Some(match call.args_from(at + 1) {
            [] => text,
            rest => self.format(&text, None, rest),
        })
    }

    pub(super) fn by_key(&mut self, key: &Value<'a>) -> Option<Value<'a>> {
        if !self.symbols.has_messages() {
            return None;
        }
        let text =
            Value::literal(key.place, self.symbols.message(&self.settle(key).as_constant()?)?);
        Some(if key.is_given { text.given() } else { text })
    }
}
