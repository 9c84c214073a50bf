//! Walks one file, with just enough of each variable's type to tell what its calls mean.

use rustc_hash::FxHashMap;
use throwsite_model::Language;

use super::{Change, Dispatch, Edge, Func};
use crate::facts::fields::{effect_of_call, effect_of_value};
use crate::facts::text::has_word;
use crate::facts::types::{Types, declared};
use crate::facts::walk::children;
use crate::form::{Assign, AssignMode, Call, Expr, Function, Kind, ParamKind, Variable};
use crate::languages::Rules;
use crate::names;
use crate::symbols::{CONSTRUCTOR, FileId, Item, Symbol, Symbols, Type};

/// A receiver's type is followed through this many calls and fields.
const MAX_CHAIN: u32 = 3;

/// A variable is looked for among this many of the latest, so that huge functions stay cheap.
const MAX_LOCALS: usize = 512;

/// The name of every function, with the function if there is only one.
pub(super) type Names<'a> = FxHashMap<&'a str, Option<Func<'a>>>;

pub(super) fn names<'a>(symbols: &Symbols<'a>) -> Names<'a> {
    let mut names = Names::default();
    for source in &symbols.sources {
        for function in &source.unit.functions {
            let owner = function.owner.as_deref().filter(|_| function.is_constructor);
            if let Some(name) = owner.or(function.name.as_deref()) {
                let func = Some(Func { file: source.id, function });
                names.entry(name).and_modify(|only| *only = None).or_insert(func);
            }
        }
    }
    names
}

/// The file's calls, each with its callee, and its changes of fields.
pub(super) fn run<'a>(
    symbols: &Symbols<'a>,
    types: &Types<'_, 'a>,
    names: &Names<'a>,
    file: FileId,
) -> (Vec<(Func<'a>, Edge<'a>)>, Vec<Change<'a>>) {
    let source = &symbols.sources[file];
    let Some(rules) = source.rules else { return <_>::default() };
    let (scope, known, calls, changes) = <_>::default();
    let mut survey = Survey { symbols, types, names, rules, file, scope, known, calls, changes };
    survey.walk(&source.unit.body);
    (survey.calls, survey.changes)
}

struct Survey<'s, 'a> {
    symbols: &'s Symbols<'a>,
    types: &'s Types<'s, 'a>,
    names: &'s Names<'a>,
    rules: &'static Rules,
    file: FileId,
    scope: Scope<'a>,
    /// What each name of a type means in each file.
    known: FxHashMap<(FileId, &'a str), Option<Type<'a>>>,
    calls: Vec<(Func<'a>, Edge<'a>)>,
    changes: Vec<Change<'a>>,
}

#[derive(Default)]
struct Scope<'a> {
    /// Outermost first.
    classes: Vec<Type<'a>>,
    function: Option<&'a Function>,
    /// Inside a JVM's anonymous class, whose parent may have any method.
    is_anonymous: bool,
    locals: Vec<(&'a str, Typed<'a>)>,
}

/// What is known of a value's type.
#[derive(Clone, Copy)]
enum Typed<'a> {
    Unknown,
    /// As a file writes it. It may be no class of this code base.
    Named(FileId, &'a str),
}

impl<'a> Survey<'_, 'a> {
    fn walk(&mut self, expr: &'a Expr) {
        let unit = self.symbols.sources[self.file].unit;
        match &expr.kind {
            Kind::Function(at) => self.enter(&unit.functions[*at as usize]),
            Kind::Class(at) => {
                let class = &unit.classes[*at as usize];
                self.scope.classes.push(declared(self.file, class));
                self.walk(&class.body);
                self.scope.classes.pop();
            }
            Kind::Variable(at) => {
                unit.variables[*at as usize].value.iter().for_each(|v| self.walk(v))
            }
            Kind::Loop(repeat) => {
                self.scope.locals.extend(repeat.item.as_deref().map(|item| (item, Typed::Unknown)));
                children(expr, |child| self.walk(child));
            }
            kind => {
                children(expr, |child| self.walk(child));
                match kind {
                    Kind::Call(call) => self.note_call(expr, call),
                    Kind::Assign(assign) => self.note_assignment(expr, assign),
                    _ => {}
                }
            }
        }
    }

    fn enter(&mut self, function: &'a Function) {
        let Scope { function: outer, is_anonymous, .. } = self.scope;
        let (classes, locals) = (self.scope.classes.len(), self.scope.locals.len());
        let owner = self.types.owner_apart(self.file, function, self.scope.classes.last());
        self.scope.classes.extend(owner);
        // What a lambda or an anonymous class does counts as done by the function around it.
        if function.name.is_some() {
            let is_loose = self.rules.family == Language::Java && function.owner.is_none();
            self.scope.is_anonymous = is_loose && !self.scope.classes.is_empty();
            self.scope.function = if self.scope.is_anonymous { outer } else { Some(function) };
        }
        for param in &function.params {
            let written = param.type_name.as_deref().map(|name| Typed::Named(self.file, name));
            self.scope.locals.push((&param.name, written.unwrap_or(Typed::Unknown)));
        }
        function.body.iter().for_each(|body| self.walk(body));
        (self.scope.function, self.scope.is_anonymous) = (outer, is_anonymous);
        self.scope.classes.truncate(classes);
        self.scope.locals.truncate(locals);
    }

    fn note_call(&mut self, expr: &'a Expr, call: &'a Call) {
        let Some(function) = self.scope.function else { return };
        if let Some((callee, dispatch)) = self.callee(call, MAX_CHAIN) {
            let at = call.receiver.as_ref().map_or(expr.span.start(), |object| object.span.end());
            let caller = Func { file: self.file, function };
            self.calls.push((callee, Edge { caller, at: at as u32, dispatch }));
        }
        if let (Some(object), Some(effect)) = (&call.receiver, effect_of_call(call)) {
            self.note_change(object, expr, effect, None);
        }
    }

    fn note_assignment(&mut self, expr: &'a Expr, Assign { target, mode, value }: &'a Assign) {
        match (&target.kind, mode) {
            (Kind::Name(name), AssignMode::Declare(written)) => {
                let typed = match written.as_deref() {
                    None | Some("var" | "auto" | "val") => self.type_of(value, MAX_CHAIN),
                    Some(written) => Typed::Named(self.file, written),
                };
                self.scope.locals.push((name, typed));
            }
            (Kind::Name(name), _) if !self.assigns_outward(name) => {
                // Where variables have no types, one that is set twice may hold anything.
                match self.local(name) {
                    Some(_) if self.rules.overloads => {}
                    Some(_) => self.scope.locals.push((name, Typed::Unknown)),
                    None => {
                        let typed = self.type_of(value, MAX_CHAIN);
                        self.scope.locals.push((name, typed));
                    }
                }
            }
            (Kind::Index(pair), _) => {
                self.note_change(&pair[0], expr, throwsite_model::Effect::Adds, None);
            }
            _ => self.note_change(target, expr, effect_of_value(value), Some(value)),
        }
    }

    /// Whether assigning to a bare name changes something outside the function.
    fn assigns_outward(&self, name: &'a str) -> bool {
        let declares_by_assigning =
            matches!(self.rules.family, Language::Python | Language::Ruby | Language::Php);
        let is_global = |function: &Function| {
            let text = function.span.of(self.symbols.sources[self.file].text);
            !self.symbols.in_file(self.file, "", name).is_empty()
                && text
                    .lines()
                    .any(|line| line.trim().starts_with("global ") && has_word(line, name))
        };
        self.local(name).is_none()
            && (!declares_by_assigning || self.scope.function.is_some_and(is_global))
    }

    fn note_change(
        &mut self,
        target: &'a Expr,
        statement: &Expr,
        effect: throwsite_model::Effect,
        value: Option<&'a Expr>,
    ) {
        let (owner, name) = match &target.kind {
            Kind::Member(object, name) if self.is_this(object) => {
                (self.scope.classes.last().map(|class| class.name), name)
            }
            Kind::Name(name) if self.local(name).is_none() => match self.variable(name) {
                Some((_, variable)) => (variable.owner.as_deref(), name),
                None => return,
            },
            _ => return,
        };
        if let Some(by) = self.scope.function {
            self.changes.push(Change { owner, name, by, span: statement.span, effect, value });
        }
    }

    fn local(&self, name: &str) -> Option<Typed<'a>> {
        let mut latest = self.scope.locals.iter().rev().take(MAX_LOCALS);
        latest.find(|local| local.0 == name).map(|local| local.1)
    }

    /// The field or global that a bare name means.
    fn variable(&self, name: &'a str) -> Option<(FileId, &'a Variable)> {
        let mut classes = self.scope.classes.iter().rev().filter(|_| self.rules.implicit_this);
        let field = classes.find_map(|&class| self.types.field(class, name));
        field.map(|(class, field)| (class.file, field)).or_else(|| {
            match self.symbols.in_file(self.file, "", name).first()?.item {
                Item::Variable(variable) => Some((self.file, variable)),
                _ => None,
            }
        })
    }

    fn is_this(&self, expr: &Expr) -> bool {
        match &expr.kind {
            Kind::This => !self.scope.is_anonymous,
            Kind::Name(name) => {
                self.scope.function.is_some_and(|f| f.receiver.as_ref() == Some(name))
            }
            _ => false,
        }
    }

    fn class(&mut self, file: FileId, name: &'a str) -> Option<Type<'a>> {
        *self.known.entry((file, name)).or_insert_with(|| self.types.named(file, name))
    }

    fn type_of(&mut self, expr: &'a Expr, reach: u32) -> Typed<'a> {
        let written = |(file, variable): (FileId, &'a Variable)| {
            variable.type_name.as_deref().map_or(Typed::Unknown, |name| Typed::Named(file, name))
        };
        let typed = match &expr.kind {
            _ if reach == 0 => None,
            Kind::Name(name) => {
                let class = names::is_capitalized(name).then_some(Typed::Named(self.file, name));
                self.local(name).or_else(|| self.variable(name).map(written)).or(class)
            }
            Kind::Member(object, name) => {
                let class = self.class_of(object, reach - 1);
                let field = class.and_then(|class| self.types.field(class, name));
                field.map(|(class, field)| written((class.file, field)))
            }
            Kind::Call(call) if self.constructs(call) => Some(Typed::Named(self.file, &call.name)),
            Kind::Call(call) => self.callee(call, reach - 1).and_then(|(callee, _)| {
                Some(Typed::Named(callee.file, callee.function.returns.as_deref()?))
            }),
            _ => None,
        };
        typed.unwrap_or(Typed::Unknown)
    }

    fn class_of(&mut self, expr: &'a Expr, reach: u32) -> Option<Type<'a>> {
        if self.is_this(expr) {
            return self.scope.classes.last().copied();
        }
        let Typed::Named(file, name) = self.type_of(expr, reach) else { return None };
        self.class(file, name)
    }

    fn constructs(&self, call: &Call) -> bool {
        let is_bare_class = call.receiver.is_none() && names::is_capitalized(&call.name);
        call.is_new || self.rules.constructs_by_call && is_bare_class
    }

    fn callee(&mut self, call: &'a Call, reach: u32) -> Option<(Func<'a>, Dispatch)> {
        let name = &*call.name;
        let only = *self.names.get(name)?;
        if self.constructs(call) {
            let class = self.class(self.file, name)?;
            let constructors = self.symbols.in_file(class.file, class.name, CONSTRUCTOR);
            return Some((self.choose(constructors, call)??, Dispatch::Static));
        }
        let Some(object) = &call.receiver else { return self.bare_callee(call, only) };
        if self.is_this(object) {
            return Some((self.method(*self.scope.classes.last()?, call)??.0, Dispatch::Own));
        }
        if let Kind::Name(module) = &object.kind
            && !names::is_capitalized(module)
            && self.local(module).is_none()
            && let Some(import) = self.symbols.import(self.file, module)
        {
            let found = self.symbols.in_imported(self.file, import, name);
            return Some((self.choose(&found, call)??, Dispatch::Static))
                .filter(|_| only.is_some());
        }
        match self.type_of(object, reach) {
            Typed::Named(file, class) => {
                let class = self.class(file, class)?;
                let (callee, is_own) = self.method(class, call)??;
                Some((callee, if is_own { Dispatch::Declared } else { Dispatch::Static }))
            }
            // A short name such as `get_item` may as well be another library's.
            Typed::Unknown => {
                let only = only.filter(|only| {
                    only.function.owner.is_some() && self.fits(only.function, call)
                })?;
                let is_kin = self.symbols.sources[only.file].rules?.family == self.rules.family;
                let words = names::words(name).count() + usize::from(name.starts_with('_'));
                (is_kin && words + usize::from(only.file == self.file) >= 4)
                    .then_some((only, Dispatch::Static))
            }
        }
    }

    fn bare_callee(&self, call: &'a Call, only: Option<Func<'a>>) -> Option<(Func<'a>, Dispatch)> {
        let name = &*call.name;
        let is_plain = || names::words(name).count() < 2;
        let is_hidden = match self.scope.is_anonymous {
            true => is_plain() || !self.symbols.in_file(self.file, "", name).is_empty(),
            false => self.rules.family != Language::Java && self.local(name).is_some(),
        };
        if is_hidden {
            return None;
        }
        for &class in self.scope.classes.iter().rev().filter(|_| self.rules.implicit_this) {
            if let Some(found) = self.method(class, call) {
                return Some((found?.0, Dispatch::Own));
            }
            // A parent from another library may have it.
            if is_plain() && self.types.lineage(class).any(|parent| parent.class.is_none()) {
                return None;
            }
        }
        let callee = self.choose(&self.symbols.global(self.file, name), call)??;
        let is_sure = callee.file == self.file
            || only.is_some()
            || self.symbols.import(self.file, name).is_some();
        is_sure.then_some((callee, Dispatch::Static))
    }

    /// As `choose`, among a class's methods, with whether the class itself declares it.
    fn method(&self, of: Type<'a>, call: &'a Call) -> Option<Option<(Func<'a>, bool)>> {
        self.types.lineage(of).enumerate().find_map(|(at, class)| {
            let found = self.choose(&self.symbols.own_members(class, &call.name), call)?;
            Some(found.map(|callee| (callee, at == 0)))
        })
    }

    /// None if no candidate takes these arguments, and `Some(None)` if several do.
    fn choose(&self, candidates: &[Symbol<'a>], call: &Call) -> Option<Option<Func<'a>>> {
        let mut fitting = candidates.iter().filter_map(|symbol| match symbol.item {
            Item::Function(function) if self.fits(function, call) => {
                Some(Func { file: symbol.file, function })
            }
            _ => None,
        });
        let first = fitting.next()?;
        Some(fitting.next().is_none().then_some(first))
    }

    fn fits(&self, function: &Function, call: &Call) -> bool {
        let (params, given) = (&function.params, call.args.len());
        let is_open = params.iter().any(|param| param.kind == ParamKind::Rest);
        let needed = params.iter().filter(|p| p.default.is_none() && p.kind != ParamKind::Rest);
        !self.rules.overloads || needed.count() <= given && (is_open || given <= params.len())
    }
}
