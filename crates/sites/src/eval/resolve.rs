//! Finds the declarations that a name, a member or a call refers to.

use super::Walker;
use super::value::{Data, Deferred, Invocation, Scope, Value};
use crate::form::{Function, Kind, ParamKind};
use crate::languages::Reach;
use crate::names;
use crate::symbols::{FileId, Item, Symbol, Type};

pub(super) enum Callee<'a> {
    Function(FileId, &'a Function),
    Class(Type<'a>),
}

/// A chain of calls or fields is followed this far back for its type.
const MAX_CHAIN: u8 = 8;

impl<'a> Walker<'a> {
    pub(super) fn owner_type(&self, scope: Scope<'a>) -> Option<Type<'a>> {
        Some(self.symbols.type_named(scope.file, scope.owner?))
    }

    pub(super) fn symbols_named(&self, scope: Scope<'a>, name: &'a str) -> Vec<Symbol<'a>> {
        if self.rules_of(scope.file).implicit_this || !scope.in_function {
            let outer = |inner: &Type<'a>| {
                let outer = inner.class?.outer.as_deref().filter(|outer| *outer != inner.name)?;
                Some(self.symbols.type_named(inner.file, outer))
            };
            let classes =
                std::iter::successors(self.owner_type(scope), outer).take(MAX_CHAIN.into());
            if let Some(found) = classes
                .map(|class| self.symbols.members(class, name))
                .find(|found| !found.is_empty())
            {
                return found;
            }
        }
        self.symbols.global(scope.file, name)
    }

    /// The members of this name in a class, an object, a module or a namespace.
    pub(super) fn symbols_in(
        &self,
        holder: &Value<'a>,
        name: &'a str,
        chain: u8,
    ) -> Vec<Symbol<'a>> {
        if let Some(class) = self.type_within(holder, chain) {
            let found = self.symbols.members(class, name);
            let is_nested = |symbol: &&Symbol<'a>| matches!(symbol.item, Item::Class(inner) if inner.outer.as_deref() == Some(class.name));
            let nested = || {
                self.symbols
                    .in_file(class.file, "", name)
                    .iter()
                    .filter(is_nested)
                    .copied()
                    .collect()
            };
            let found = if found.is_empty() { nested() } else { found };
            if !found.is_empty() || !names::is_capitalized(name) {
                return found;
            }
        }
        let mut root = holder;
        while let Some(Deferred::Member(outer, _)) = root.as_deferred() {
            root = outer;
        }
        let (Some(Deferred::Name(scope, root)), Some(last)) = (root.as_deferred(), holder.name())
        else {
            return Vec::new();
        };
        let own = self.symbols.in_file(scope.file, last, name);
        if !own.is_empty() {
            return own.to_vec();
        }
        match self.symbols.import(scope.file, root) {
            Some(import) => self.symbols.in_imported(scope.file, import, name),
            None if matches!(*root, "exports" | "module") => {
                self.symbols.in_file(scope.file, "", name).to_vec()
            }
            // A namespace, which has no declaration of its own.
            None if self.rules_of(scope.file).reach == Reach::Repo
                && self.symbols_named(*scope, root).iter().all(|s| s.as_type().is_some()) =>
            {
                self.symbols.nearest(scope.file, "", name, |other| {
                    names::is_capitalized(name) || other.text.contains(last)
                })
            }
            None => Vec::new(),
        }
    }

    pub(super) fn type_of(&self, value: &Value<'a>) -> Option<Type<'a>> {
        self.type_within(value, MAX_CHAIN)
    }

    /// The class of a value, or the class that it is.
    fn type_within(&self, value: &Value<'a>, chain: u8) -> Option<Type<'a>> {
        let chain = chain.checked_sub(1)?;
        let symbols = match &value.data {
            Data::Object(object) => return object.class,
            Data::Class(class) => return Some(*class),
            Data::Deferred(deferred) => match &**deferred {
                Deferred::Typed(file, name, value) => {
                    let declared = Some(self.symbols.type_named(*file, name));
                    return declared
                        .filter(|declared| declared.class.is_some())
                        .or_else(|| self.type_within(value, chain))
                        .or(declared);
                }
                Deferred::Name(scope, name) => self.symbols_named(*scope, name),
                Deferred::Member(holder, name) => self.symbols_in(holder, name, chain),
                Deferred::Index(..) => return None,
                Deferred::Call(call) => {
                    return match self.callee_within(call, chain)? {
                        Callee::Class(class) => Some(class),
                        Callee::Function(file, function) => match function.returns.as_deref()? {
                            "Self" | "self" | "static" | "this" => {
                                Some(self.symbols.type_named(file, function.owner.as_deref()?))
                            }
                            name => Some(self.symbols.type_named(file, name)),
                        },
                    };
                }
            },
            _ => return None,
        };
        symbols.into_iter().find_map(|symbol| match symbol.item {
            Item::Variable(variable) => {
                let made = variable.value.as_ref().and_then(|value| match &value.kind {
                    Kind::Call(call) if names::is_capitalized(&call.name) => Some(&*call.name),
                    Kind::Name(name) if names::is_capitalized(name) => Some(&**name),
                    _ => None,
                });
                Some(self.symbols.type_named(symbol.file, variable.type_name.as_deref().or(made)?))
            }
            _ => symbol.as_type(),
        })
    }

    pub(super) fn callee(&mut self, call: &Invocation<'a>) -> Option<Callee<'a>> {
        if let Some(callee) =
            call.held.is_none().then(|| self.callee_within(call, MAX_CHAIN)).flatten()
        {
            return Some(callee);
        }
        // The object's own member of that name is the very one that `super` passes over.
        if call.is_on_super() {
            return None;
        }
        // A variable that holds a function or a class, or a table that has one.
        let held = match &call.receiver {
            Some(receiver) if call.name().is_empty() => receiver.clone(),
            Some(receiver) => {
                Value::deferred(call.place, Deferred::Member(receiver.clone(), call.name()))
            }
            None => call.held.clone().unwrap_or_else(|| {
                Value::deferred(call.place, Deferred::Name(call.scope, call.name()))
            }),
        };
        self.force_without_calls(&held).alternatives().iter().find_map(|one| match one.data {
            Data::Function(file, function) => Some(Callee::Function(file, function)),
            Data::Class(class) => Some(Callee::Class(class)),
            _ => None,
        })
    }

    fn callee_within(&self, call: &Invocation<'a>, chain: u8) -> Option<Callee<'a>> {
        let name = call.name();
        let this_class = call.this.as_ref().and_then(|this| this.as_object()?.class);
        let mut found = match (&call.receiver, this_class) {
            _ if call.is_on_super() => {
                let lineage = self.symbols.lineage(self.owner_type(call.scope)?);
                lineage
                    .iter()
                    .skip(1)
                    .flat_map(|&parent| self.symbols.own_members(parent, name))
                    .collect()
            }
            (Some(receiver), _) => self.symbols_in(receiver, name, chain),
            (None, Some(class)) if self.rules_of(call.scope.file).implicit_this => {
                self.symbols.members(class, name)
            }
            (None, _) => Vec::new(),
        };
        if found.is_empty() && call.receiver.is_none() {
            found = self.symbols_named(call.scope, name);
        }
        let class = found.iter().find_map(|symbol| symbol.as_type());
        match self.best_overload(&found, call).filter(|_| !(call.call.is_new && class.is_some())) {
            Some((file, function))
                if call.call.is_new || (function.is_constructor && function.owner.is_none()) =>
            {
                Some(Callee::Class(Type {
                    name: function.name.as_deref().unwrap_or(name),
                    file,
                    class: None,
                }))
            }
            Some((file, function)) => Some(Callee::Function(file, function)),
            None if class.is_some() => class.map(Callee::Class),
            None => self.only_method(call, chain),
        }
    }

    /// Where the receiver's class is unknown or abstract, a distinctive name is enough.
    fn only_method(&self, call: &Invocation<'a>, chain: u8) -> Option<Callee<'a>> {
        let methods = self.symbols.only_methods(call.scope.file, call.name());
        let is_distinctive =
            names::words(call.name()).count() > 1 || super::conventions::raises(call.name());
        if methods.is_empty() || call.call.is_new || !is_distinctive {
            return None;
        }
        // Methods can be added to an object's prototype under any name for it.
        let is_this =
            call.call.receiver.as_ref().is_some_and(|receiver| matches!(receiver.kind, Kind::This));
        let is_foreign = |receiver: &Value<'a>| match self.type_within(receiver, chain) {
            _ if is_this => false,
            Some(class) => class.class.is_none(),
            None => {
                receiver.constant_name().is_some()
                    || matches!(receiver.as_deferred(), Some(Deferred::Name(scope, name)) if self.symbols.import(scope.file, name).is_some())
            }
        };
        let allowed = call
            .receiver
            .as_ref()
            .map_or(self.rules().open_classes && self.rules().implicit_this, |r| !is_foreign(r));
        let (file, function) = self.best_overload(methods, call).filter(|_| allowed)?;
        let is_own = file == call.scope.file && function.owner.as_deref() == call.scope.owner;
        (!(is_own && call.is_on_super())).then_some(Callee::Function(file, function))
    }

    /// The function whose parameters suit the arguments best, and of those the nearest.
    pub(super) fn best_overload(
        &self,
        symbols: &[Symbol<'a>],
        call: &Invocation<'a>,
    ) -> Option<(FileId, &'a Function)> {
        let functions = symbols.iter().rev().filter_map(|symbol| match symbol.item {
            Item::Function(function) if function.body.is_some() => Some((symbol.file, function)),
            _ => None,
        });
        let is_running = |file, function: &Function| {
            self.entered.iter().any(|place| place.file == file && place.span == function.span)
                || self.frame.function.is_some_and(|current| std::ptr::eq(current, function))
        };
        let scored = functions.filter(|(file, function)| !is_running(*file, function));
        let scored = scored.filter_map(|(file, function)| {
            Some((self.fitness(file, function, call)?, file, function))
        });
        scored.max_by_key(|(fitness, ..)| *fitness).map(|(_, file, function)| (file, function))
    }

    fn fitness(&self, file: FileId, function: &'a Function, call: &Invocation<'a>) -> Option<i32> {
        let is_fixed = |kind| matches!(kind, ParamKind::Plain | ParamKind::Field);
        let fixed = function.params.iter().filter(|param| is_fixed(param.kind));
        let fixed_count = fixed.clone().count();
        let is_variadic = fixed_count < function.params.len();
        let required = fixed.clone().filter(|param| param.default.is_none()).count();
        let count_fits =
            call.args.len() >= required && (is_variadic || call.args.len() <= fixed_count);
        if !count_fits && self.rules_of(file).overloads {
            return None;
        }
        let suits = |(param, arg): (&'a crate::form::Param, &super::value::Argument<'a>)| {
            param.type_name.as_deref().map_or(0, |wanted| self.suitability(&arg.value, wanted))
        };
        Some(
            i32::from(count_fits) * 8 - i32::from(is_variadic)
                + fixed.zip(&call.args).map(suits).sum::<i32>(),
        )
    }

    fn suitability(&self, value: &Value<'a>, wanted: &str) -> i32 {
        let is = |among: &[&str]| if names::is_any(wanted, among) { 4 } else { -8 };
        match &value.alternatives()[0].data {
            _ if matches!(wanted, "Object" | "object" | "Any") || wanted.len() == 1 => 1,
            Data::Text(_) => is(&["string", "CharSequence", "str", "char", "string_view"]),
            Data::Number(_) => is(&[
                "int", "long", "short", "byte", "double", "float", "Integer", "Number", "size_t",
            ]),
            Data::Bool(_) => is(&["boolean", "bool"]),
            _ => match self.type_within(value, 3) {
                Some(class) if class.name.eq_ignore_ascii_case(wanted) => 4,
                Some(class)
                    if self
                        .symbols
                        .lineage(class)
                        .iter()
                        .any(|ancestor| ancestor.name == wanted) =>
                {
                    3
                }
                Some(class)
                    if names::is_error_class(class.name) == names::is_error_class(wanted)
                        && class.name != "String"
                        && wanted != "String" =>
                {
                    -1
                }
                Some(_) => -8,
                None => 0,
            },
        }
    }
}
