//! Runs a method's instructions once, in order, with terms in place of values.

use rustc_hash::FxHashSet;

use super::blocks::Blocks;
use super::class::{ClassFile, Constant, Member};
use super::code::{Against, Code, Op};
use super::family::Family;
use super::slots::Slots;
use super::spelling::{self, is_wide};
use super::term::{Body, Id, Role, STRING, Term, Terms, Variable};

/// No compiler needs a deeper operand stack.
const MAX_STACK: usize = 1024;

/// What a method shares with the lambdas in it.
pub(super) struct Lifting<'f, 'c> {
    pub family: &'f Family<'c>,
    pub terms: Terms<'c>,
    /// The methods that have become part of something else, as a lambda does.
    pub taken: FxHashSet<*const Member<'c>>,
    /// How many lambdas lie around the code being lifted.
    pub depth: usize,
}

impl<'c> Lifting<'_, 'c> {
    /// A method without its statements.
    pub(super) fn signature(&mut self, class: &'c ClassFile<'c>, method: &Member<'c>) -> Body {
        let (_, parameters) = Slots::new(class, method, &Code::default(), &[], &mut self.terms);
        Body { parameters, statements: Vec::new() }
    }

    /// `captured` are the values of its first parameters. `None` if its code is malformed.
    pub(super) fn method(
        &mut self,
        class: &'c ClassFile<'c>,
        method: &Member<'c>,
        captured: &[Id],
    ) -> Option<Body> {
        let code = Code::read(class, method)?;
        let (slots, parameters) = Slots::new(class, method, &code, captured, &mut self.terms);
        let result = spelling::result(class.text(method.descriptor));
        let (stack, statements) = <_>::default();
        let blocks =
            Machine { lifting: self, class, code: &code, slots, result, stack, statements }
                .run()?;
        Some(Body { parameters, statements: super::nesting::statements(blocks.0, &mut self.terms) })
    }
}

pub(super) struct Machine<'m, 'f, 'c> {
    pub lifting: &'m mut Lifting<'f, 'c>,
    pub class: &'c ClassFile<'c>,
    code: &'m Code<'c>,
    pub slots: Slots<'m, 'c>,
    result: &'c str,
    pub stack: Vec<Id>,
    /// Those of the current block.
    pub statements: Vec<Id>,
}

impl<'c> Machine<'_, '_, 'c> {
    fn run(mut self) -> Option<Blocks<'c>> {
        let mut blocks = Blocks::of(self.code)?;
        for at in 0..blocks.0.len() {
            if !blocks.0[at].is_live {
                continue;
            }
            blocks.fold_choices(at, &mut self.lifting.terms);
            self.enter(&mut blocks, at);
            let (ops, into) = (blocks.0[at].ops.clone(), blocks.continued(at));
            let block = &mut blocks.0[into];
            self.statements = std::mem::take(&mut block.statements);
            for at in ops {
                let (pc, op) = &self.code.ops[at];
                self.lifting.terms.line = self.code.line(*pc);
                match *op {
                    Op::If(operator, against, _) => block.test = Some(self.test(operator, against)),
                    Op::Subroutine(_) => block.test = Some(self.add(Term::Unknown, "Z")),
                    Op::Switch(ref cases) => (block.test, block.labels) = self.switch(cases),
                    Op::Store(slot) => {
                        let caught = self.store(slot, at);
                        if let (Some(handler), Some(_)) = (&mut block.handler, caught) {
                            handler.variable = caught;
                        }
                    }
                    _ => self.step(op, at),
                }
                if self.stack.len() > MAX_STACK {
                    return None;
                }
            }
            block.statements = std::mem::take(&mut self.statements);
            block.stack = std::mem::take(&mut self.stack);
            blocks.fold_tests(into, &mut self.lifting.terms);
        }
        Some(blocks)
    }

    /// Takes over the stack of the blocks before, with a variable wherever they differ.
    fn enter(&mut self, blocks: &mut Blocks<'c>, at: usize) {
        self.slots.forget_recent();
        if blocks.0[at].handler.is_some() {
            return self.push(Term::Caught, "");
        }
        let before: Vec<_> = blocks.0[at].entries.iter().copied().filter(|&it| it < at).collect();
        let depth = before.iter().map(|&from| blocks.0[from].stack.len()).min().unwrap_or(0);
        for level in 0..depth {
            let first = blocks.0[before[0]].stack[level];
            if before.iter().all(|&from| blocks.0[from].stack[level] == first) {
                self.stack.push(first);
                continue;
            }
            let terms = &mut self.lifting.terms;
            let variable =
                Variable { name: format!("value{at}_{level}").into(), role: Role::Nameless };
            let variable = terms.compose(Term::Local(variable), terms[first].descriptor);
            for &from in &before {
                let block = &mut blocks.0[from];
                block
                    .statements
                    .push(terms.compose(Term::Assign(variable, block.stack[level]), ""));
            }
            self.stack.push(variable);
        }
    }

    pub(super) fn add(&mut self, term: Term<'c>, descriptor: &'c str) -> Id {
        self.lifting.terms.add(term, descriptor)
    }

    pub(super) fn push(&mut self, term: Term<'c>, descriptor: &'c str) {
        let id = self.add(term, descriptor);
        self.stack.push(id);
    }

    pub(super) fn pop(&mut self) -> Id {
        self.stack.pop().unwrap_or_else(|| self.add(Term::Unknown, ""))
    }

    pub(super) fn pop_as(&mut self, descriptor: &'c str) -> Id {
        let value = self.pop();
        self.lifting.terms.coerce(value, descriptor)
    }

    pub(super) fn term(&self, id: Id) -> &Term<'c> {
        &self.lifting.terms[id].term
    }

    pub(super) fn state(&mut self, statement: Term<'c>) {
        let id = self.add(statement, "");
        self.statements.push(id);
    }

    /// Copies of a value that are still on the stack go by another term from here on.
    pub(super) fn rename(&mut self, value: Id, other: Id) {
        self.stack.iter_mut().filter(|id| **id == value).for_each(|id| *id = other);
    }

    /// Where the values in so many slots below this position start.
    fn below(&self, mut position: usize, slots: u8) -> usize {
        let mut left = i32::from(slots);
        while left > 0 && position > 0 {
            position -= 1;
            left -= 1 + i32::from(is_wide(self.lifting.terms[self.stack[position]].descriptor));
        }
        position
    }

    pub(super) fn step(&mut self, op: &Op, at: usize) {
        match *op {
            Op::Null => self.push(Term::Null, ""),
            Op::Number(value, kind @ ("F" | "D")) => self.push(Term::Real(value.into()), kind),
            Op::Number(value, kind) => self.push(Term::Int(value.into()), kind),
            Op::Constant(index) => {
                let value = constant(self.class, index, &mut self.lifting.terms);
                self.stack.push(value);
            }
            Op::Load(slot, kind) => {
                let value = self.slots.load(slot, at, kind, &mut self.lifting.terms);
                self.stack.push(value);
            }
            Op::Increment(slot, by) => self.increment(slot, by, at),
            Op::LoadElement(kind) => {
                let (index, array) = (self.pop(), self.pop());
                let declared = self.lifting.terms[array].descriptor.strip_prefix('[');
                self.push(Term::Element(array, index), declared.unwrap_or(kind));
            }
            Op::StoreElement => self.store_element(),
            Op::Pop(slots) => {
                for value in self.stack.split_off(self.below(self.stack.len(), slots)) {
                    let acts = matches!(
                        self.term(value),
                        Term::Call(..) | Term::New(..) | Term::Choice(..)
                    );
                    self.statements.extend((acts && !self.stack.contains(&value)).then_some(value));
                }
            }
            Op::Copy(slots, under) => {
                let from = self.below(self.stack.len(), slots);
                let (to, copies) = (self.below(from, under), self.stack[from..].to_vec());
                self.stack.splice(to..to, copies);
            }
            Op::Swap => {
                let values = [self.pop(), self.pop()];
                self.stack.extend(values);
            }
            Op::Binary(operator, kind) => {
                let (b, a) = (self.pop(), self.pop());
                let is_logic = [a, b].iter().all(|&it| self.lifting.terms[it].descriptor == "Z");
                self.push(Term::Binary(operator, a, b), if is_logic { "Z" } else { kind });
            }
            Op::Negate => {
                let value = self.pop();
                self.push(Term::Prefix("-", value), self.lifting.terms[value].descriptor);
            }
            Op::Convert(kind) => self.convert(kind),
            Op::Compare(nan) => {
                let (b, a) = (self.pop(), self.pop());
                self.push(Term::Sign(a, b, nan), "I");
            }
            Op::Return { has_value } => {
                let value = has_value.then(|| self.pop_as(self.result));
                self.state(Term::Return(value));
            }
            Op::Get { field, is_static } => self.get(self.class.reference(field), is_static),
            Op::Put { field, is_static } => self.put(self.class.reference(field), is_static),
            Op::Invoke { method, is_static, is_special } => {
                self.invoke(self.class.reference(method), is_static, is_special);
            }
            Op::InvokeDynamic(site) => self.invoke_dynamic(site),
            Op::New(class) => self.push(Term::New(self.class.class(class), Vec::new()), ""),
            Op::NewArray(sizes) => {
                let size = (1..sizes).fold(self.pop(), |_, _| self.pop());
                self.push(Term::Array(size, Vec::new()), "");
            }
            Op::Length => {
                let array = self.pop();
                self.push(Term::Field(Some(array), "length".into()), "I");
            }
            Op::Throw => self.throw(),
            Op::InstanceOf(class) => {
                let (value, class) =
                    (self.pop(), self.add(Term::Class(self.class.class(class)), ""));
                self.push(Term::Binary("instanceof", value, class), "Z");
            }
            Op::Nothing | Op::Goto(_) => {}
            // These need their block.
            Op::If(..) | Op::Subroutine(_) | Op::Switch(_) | Op::Store(_) => {}
        }
    }

    fn convert(&mut self, kind: &'static str) {
        let value = self.pop();
        let cast = match (self.lifting.terms[value].descriptor, kind) {
            (_, "J" | "F" | "D") if matches!(self.term(value), Term::Int(_)) => "",
            ("F", "D") | ("I" | "S" | "B" | "C", "J") => "",
            (_, "I") => "(int) ",
            (_, "J") => "(long) ",
            (_, "F") => "(float) ",
            (_, "D") => "(double) ",
            (_, "B") => "(byte) ",
            (_, "C") => "(char) ",
            _ => "(short) ",
        };
        self.push(Term::Prefix(cast, value), kind);
    }

    fn store_element(&mut self) {
        let (value, index, array) = (self.pop(), self.pop(), self.pop());
        let position =
            if let Term::Int(at) = *self.term(index) { usize::try_from(at).ok() } else { None };
        let is_number = matches!(self.term(value), Term::Int(_) | Term::Real(_));
        match &mut self.lifting.terms[array].term {
            // A table of numbers can have thousands, and no message.
            Term::Array(_, items) if is_number && items.len() >= 16 => {}
            Term::Array(_, items) if position == Some(items.len()) => items.push(value),
            _ => {
                let element = self.add(Term::Element(array, index), "");
                self.state(Term::Assign(element, value));
            }
        }
    }

    fn test(&mut self, operator: &'static str, against: Against) -> Id {
        let last = self.pop();
        let (a, b) = match against {
            Against::Zero => return self.lifting.terms.against_zero(operator, last),
            Against::Null => (last, self.add(Term::Null, "")),
            Against::Operand => (self.pop(), last),
        };
        let (a, b) = (self.lifting.terms.like(a, b), self.lifting.terms.like(b, a));
        self.add(Term::Binary(operator, a, b), "Z")
    }
}

pub(super) fn constant<'c>(class: &'c ClassFile<'c>, index: u16, terms: &mut Terms<'c>) -> Id {
    let (term, descriptor) = match *class.constant(index) {
        Constant::Int(value) => (Term::Int(value.into()), "I"),
        Constant::Long(value) => (Term::Int(value), "J"),
        // Through its shortest digits, so that 0.1 does not become 0.10000000149.
        Constant::Float(value) => {
            (value.to_string().parse().map_or(Term::Unknown, Term::Real), "F")
        }
        Constant::Double(value) => (Term::Real(value), "D"),
        Constant::String(text) => (Term::Text(class.text(text).into()), STRING),
        Constant::Class(name) => {
            let class = terms.add(Term::Class(class.text(name)), "");
            (Term::Field(Some(class), "class".into()), "Ljava/lang/Class;")
        }
        _ => (Term::Unknown, ""),
    };
    terms.add(term, descriptor)
}
