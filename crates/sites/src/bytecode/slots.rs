//! Local variables: their names, and the values of those that only the compiler made.

use std::borrow::Cow;

use rustc_hash::{FxHashMap, FxHashSet};

use super::class::{ClassFile, Member, STATIC};
use super::code::{Code, Local, Op};
use super::machine::Machine;
use super::spelling::{self, is_wide, member_name};
use super::term::{Id, Role, Term, Terms, Variable};

pub(super) struct Slots<'m, 'c> {
    code: &'m Code<'c>,
    parameters: FxHashMap<u16, (Cow<'c, str>, &'c str)>,
    /// What stands for a slot throughout: `this`, a captured value, or a temporary's only value.
    fixed: FxHashMap<u16, Id>,
    /// What stands for a slot until the end of the block.
    recent: FxHashMap<u16, Id>,
    /// The type of the last value in each slot without a name.
    types: FxHashMap<u16, &'c str>,
    /// How many instructions change each variable, counting a parameter's own value.
    changes: FxHashMap<Cow<'c, str>, u32>,
    /// The variables without a name that hold a caught exception.
    caught: FxHashSet<Cow<'c, str>>,
}

impl<'m, 'c> Slots<'m, 'c> {
    /// Also gives the parameters that are not captured values.
    pub(super) fn new(
        class: &'c ClassFile<'c>,
        method: &Member<'c>,
        code: &'m Code<'c>,
        captured: &[Id],
        terms: &mut Terms<'c>,
    ) -> (Slots<'m, 'c>, Vec<Id>) {
        let (parameters, fixed, recent, types, changes, caught) = <_>::default();
        let mut slots = Slots { code, parameters, fixed, recent, types, changes, caught };
        let (mut captured, mut slot, mut own) = (captured.iter().copied(), 0, Vec::new());
        if method.flags & STATIC == 0 {
            slots.fixed.insert(0, captured.next().unwrap_or_else(|| terms.compose(Term::This, "")));
            slot += 1;
        }
        let mut stated =
            class.attribute(&method.attributes, "MethodParameters").unwrap_or_default();
        stated.u8();
        for (at, descriptor) in spelling::parameters(class.text(method.descriptor)).enumerate() {
            let stated = stated.take(4).map(|row| class.text(u16::from_be_bytes([row[0], row[1]])));
            let name =
                code.local(slot, 0).map(|local| local.name).or(stated.filter(|it| !it.is_empty()));
            let name = name.map_or_else(|| format!("arg{at}").into(), variable_name);
            match captured.next() {
                Some(value) => drop(slots.fixed.insert(slot, value)),
                None => {
                    let variable = Variable { name: name.clone(), role: Role::Parameter };
                    own.push(terms.compose(Term::Local(variable), descriptor));
                    slots.changes.insert(name.clone(), 1);
                    slots.parameters.insert(slot, (name, descriptor));
                }
            }
            slot += 1 + u16::from(is_wide(descriptor));
        }
        for (at, (_, op)) in code.ops.iter().enumerate() {
            if let Op::Store(slot) | Op::Increment(slot, _) = *op {
                let (variable, _) = slots.variable(slot, code.stored(slot, at));
                *slots.changes.entry(variable.name).or_default() += 1;
            }
        }
        (slots, own)
    }

    fn variable(&self, slot: u16, local: Option<&Local<'c>>) -> (Variable<'c>, Option<&'c str>) {
        // Kotlin marks its inlined code with variables such as `$i$f$check`.
        let local =
            local.filter(|local| !local.name.starts_with("$i$") && !local.name.ends_with('$'));
        let (name, role, descriptor) = match (self.parameters.get(&slot), local) {
            (Some((name, descriptor)), local) if local.is_none_or(|local| local.start == 0) => {
                (name.clone(), Role::Parameter, Some(*descriptor))
            }
            (_, Some(local)) => (variable_name(local.name), Role::Named, Some(local.descriptor)),
            _ => (format!("var{slot}").into(), Role::Nameless, self.types.get(&slot).copied()),
        };
        (Variable { name, role }, descriptor)
    }

    pub(super) fn load(&self, slot: u16, at: usize, kind: &'c str, terms: &mut Terms<'c>) -> Id {
        let local = self.code.local(slot, self.code.ops[at].0);
        let known = self.recent.get(&slot).or(self.fixed.get(&slot));
        if let Some(&value) = known.filter(|_| local.is_none_or(|local| local.start == 0)) {
            return value;
        }
        let (variable, descriptor) = self.variable(slot, local);
        let descriptor = descriptor.filter(|it| is_wide(it) == is_wide(kind));
        terms.add(Term::Local(variable), descriptor.unwrap_or(kind))
    }

    pub(super) fn forget_recent(&mut self) {
        self.recent.clear();
    }

    /// Whether a parameter or a variable hides the field of this name.
    pub(super) fn hides(&self, name: &str) -> bool {
        self.changes.contains_key(name)
    }

    pub(super) fn holds_caught(&self, variable: &Variable<'c>) -> bool {
        self.caught.contains(&variable.name)
    }

    /// Whether a value reads the same wherever it is repeated, and could be no site.
    fn is_plain(&self, id: Id, terms: &Terms<'c>, levels: u8) -> bool {
        let inner = |id: &Id| levels > 0 && self.is_plain(*id, terms, levels - 1);
        let is_prose = |id: &Id| matches!(&terms[*id].term, Term::Text(text) if text.contains(' '));
        match &terms[id].term {
            Term::Null | Term::Bool(_) | Term::Int(_) | Term::Real(_) | Term::Text(_) => true,
            Term::This | Term::Class(_) => true,
            Term::Local(variable) => self.changes.get(&variable.name).is_none_or(|&it| it == 1),
            Term::Prefix("", value) => inner(value),
            Term::Field(object, _) => object.iter().all(inner),
            Term::Call(_, name, _) if name == "iterator" => false,
            Term::Call(object, _, args) => {
                args.len() <= 3
                    && !args.iter().any(is_prose)
                    && object.iter().chain(args).all(inner)
            }
            _ => false,
        }
    }
}

/// Scala numbers the variables that it makes, and those must stay apart.
fn variable_name(name: &str) -> Cow<'_, str> {
    if name.starts_with("x$") || spelling::is_made_up(name) {
        name.into()
    } else {
        member_name(name)
    }
}

impl Machine<'_, '_, '_> {
    /// Gives the variable, if it takes a handler's exception.
    pub(super) fn store(&mut self, slot: u16, at: usize) -> Option<Id> {
        let (variable, declared) = self.slots.variable(slot, self.slots.code.stored(slot, at));
        let declared = declared.filter(|_| variable.role != Role::Nameless);
        let value = self.pop_as(declared.unwrap_or_default());
        let (slots, terms) = (&mut self.slots, &mut self.lifting.terms);
        let descriptor = declared.unwrap_or(terms[value].descriptor);
        let is_caught = matches!(terms[value].term, Term::Caught);
        slots.recent.remove(&slot);
        slots.fixed.remove(&slot);
        if variable.role == Role::Nameless {
            slots.types.insert(slot, descriptor);
            slots.caught.extend(is_caught.then(|| variable.name.clone()));
            // Without any names, it may well be the author's variable, and more than a copy.
            let is_plain = slots.code.has_names() && slots.is_plain(value, terms, 3);
            if is_plain && slots.changes.get(&variable.name) == Some(&1) {
                slots.fixed.insert(slot, terms.without_lines(value));
                return None;
            } else if is_plain || matches!(terms[value].term, Term::Array(..)) {
                slots.recent.insert(slot, terms.without_lines(value));
            }
        }
        let target = terms.add(Term::Local(variable), descriptor);
        self.rename(value, target);
        if !is_caught {
            self.state(Term::Assign(target, value));
        }
        is_caught.then_some(target)
    }

    pub(super) fn increment(&mut self, slot: u16, by: i16, at: usize) {
        self.slots.recent.remove(&slot);
        let (variable, _) = self.slots.variable(slot, self.slots.code.stored(slot, at));
        let is_it = |id: &Id| matches!(self.term(*id), Term::Local(other) if *other == variable);
        // What was loaded just before is the old value.
        if let Some(old) = self.stack.last().copied().filter(is_it) {
            let before = self.add(Term::Postfix(old, if by < 0 { "--" } else { "++" }), "I");
            self.rename(old, before);
        }
        let (target, by) =
            (self.add(Term::Local(variable), "I"), self.add(Term::Int(by.into()), "I"));
        let sum = self.add(Term::Binary("+", target, by), "I");
        self.state(Term::Assign(target, sum));
    }
}
