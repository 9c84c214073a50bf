//! The expressions and statements that a method's instructions stand for.

use std::borrow::Cow;
use std::ops::{Index, IndexMut};

pub(super) const STRING: &str = "Ljava/lang/String;";

/// Two values on the operand stack are the same object if they have the same id.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) struct Id(u32);

#[derive(Clone)]
pub(super) enum Term<'c> {
    Unknown,
    Null,
    Bool(bool),
    Int(i64),
    Real(f64),
    Text(Cow<'c, str>),
    This,
    Super,
    Local(Variable<'c>),
    /// A class, with its package, where it holds a static member or is tested for.
    Class(&'c str),
    /// With no object if it is the method's own.
    Field(Option<Id>, Cow<'c, str>),
    Element(Id, Id),
    Call(Option<Id>, Cow<'c, str>, Vec<Id>),
    New(&'c str, Vec<Id>),
    /// An array of this size, with the elements stored in it so far.
    Array(Id, Vec<Id>),
    Concat(Vec<Id>),
    Binary(&'static str, Id, Id),
    /// What [`super::code::Op::Compare`] gives.
    Sign(Id, Id, i8),
    /// `!`, `-` or a cast, which is empty where source needs none.
    Prefix(&'static str, Id),
    Postfix(Id, &'static str),
    Choice(Id, Id, Id),
    Lambda(Box<Body>),
    /// The exception that a handler starts with.
    Caught,

    Assign(Id, Id),
    Return(Option<Id>),
    Throw(Id),
    /// A `throw` that only the compiler wrote.
    Abort,
    /// With no test, nothing is known of when the first branch runs.
    If(Option<Id>, Vec<Id>, Vec<Id>),
    /// Each case with its labels: none for the default.
    Switch(Id, Vec<(Vec<Id>, Vec<Id>)>),
    Loop(Option<Id>, Vec<Id>),
    Try(Vec<Id>, Vec<Catch<'c>>),
}

#[derive(Clone, PartialEq, Eq)]
pub(super) struct Variable<'c> {
    pub name: Cow<'c, str>,
    pub role: Role,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Role {
    Parameter,
    Named,
    /// Its name is ours, and would tell a reader nothing.
    Nameless,
}

#[derive(Clone)]
pub(super) struct Catch<'c> {
    pub classes: Vec<&'c str>,
    pub variable: Option<Id>,
    pub body: Vec<Id>,
}

/// A method or a lambda.
#[derive(Clone, Default)]
pub(super) struct Body {
    pub parameters: Vec<Id>,
    pub statements: Vec<Id>,
}

#[derive(Clone)]
pub(super) struct Node<'c> {
    pub term: Term<'c>,
    /// The type, where it is known, or else empty.
    pub descriptor: &'c str,
    /// The lines of its own first and last instruction, or 0.
    pub lines: [u32; 2],
}

/// The terms of one method and its lambdas.
#[derive(Default)]
pub(super) struct Terms<'c> {
    nodes: Vec<Node<'c>>,
    /// The line that new terms are on.
    pub line: u32,
}

impl<'c> Index<Id> for Terms<'c> {
    type Output = Node<'c>;

    fn index(&self, id: Id) -> &Node<'c> {
        &self.nodes[id.0 as usize]
    }
}

impl IndexMut<Id> for Terms<'_> {
    fn index_mut(&mut self, id: Id) -> &mut Self::Output {
        &mut self.nodes[id.0 as usize]
    }
}

impl<'c> Terms<'c> {
    pub(super) fn len(&self) -> usize {
        self.nodes.len()
    }

    pub(super) fn add(&mut self, term: Term<'c>, descriptor: &'c str) -> Id {
        self.nodes.push(Node { term, descriptor, lines: [self.line; 2] });
        Id(self.nodes.len() as u32 - 1)
    }

    /// A term that no one instruction stands for.
    pub(super) fn compose(&mut self, term: Term<'c>, descriptor: &'c str) -> Id {
        let id = self.add(term, descriptor);
        self[id].lines = [0; 2];
        id
    }

    /// A path or a call that is repeated elsewhere, and must not stretch a site back to its lines.
    pub(super) fn without_lines(&mut self, id: Id) -> Id {
        let mut pending = vec![id];
        while let Some(next) = pending.pop() {
            if std::mem::take(&mut self[next].lines) != [0; 2] {
                match &self[next].term {
                    Term::Prefix(_, value) => pending.push(*value),
                    Term::Field(object, _) => pending.extend(object),
                    Term::Call(object, _, args) => pending.extend(object.iter().chain(args)),
                    _ => {}
                }
            }
        }
        id
    }

    /// The JVM has only numbers for `true` and `'c'`. Where a value goes tells which is meant.
    pub(super) fn coerce(&mut self, id: Id, descriptor: &'c str) -> Id {
        self.coerce_within(id, descriptor, 4)
    }

    /// An operand as it is written beside this one: `'/'` where that is a character.
    pub(super) fn like(&mut self, id: Id, other: Id) -> Id {
        match (self[other].descriptor, &self[id].term) {
            ("Z", _) => self.coerce(id, "Z"),
            // Others are mostly written as numbers.
            ("C", Term::Int(9 | 10 | 13 | 32..=126)) => self.coerce(id, "C"),
            _ => id,
        }
    }

    fn coerce_within(&mut self, id: Id, descriptor: &'c str, levels: u8) -> Id {
        let term = match (&self[id].term, descriptor) {
            (&Term::Int(value @ (0 | 1)), "Z") => Term::Bool(value == 1),
            (&Term::Int(value), "C") => match char::from_u32(value as u32) {
                Some(c) => Term::Text(c.to_string().into()),
                None => return id,
            },
            (&Term::Choice(test, yes, no), "Z" | "C") if levels > 0 => {
                let [yes, no] =
                    [yes, no].map(|one| self.coerce_within(one, descriptor, levels - 1));
                return self.choice(test, yes, no);
            }
            _ => return id,
        };
        self.compose(term, descriptor)
    }

    /// `test ? yes : no`, or the test that this spells out.
    pub(super) fn choice(&mut self, test: Id, yes: Id, no: Id) -> Id {
        match (&self[yes].term, &self[no].term) {
            (Term::Bool(true), Term::Bool(false)) => test,
            (Term::Bool(false), Term::Bool(true)) => self.not(test),
            (_, Term::Bool(false)) => self.both("&&", test, yes),
            (Term::Bool(true), _) => self.both("||", test, no),
            _ => self.compose(Term::Choice(test, yes, no), self[yes].descriptor),
        }
    }

    /// `a && b` or `a || b`, without an `a` that makes no difference.
    pub(super) fn both(&mut self, operator: &'static str, a: Id, b: Id) -> Id {
        match self[a].term {
            Term::Bool(value) if value == (operator == "&&") => b,
            _ => self.compose(Term::Binary(operator, a, b), "Z"),
        }
    }

    pub(super) fn not(&mut self, id: Id) -> Id {
        self.not_within(id, 32)
    }

    /// `budget` is how many operators it may still look into.
    fn not_within(&mut self, id: Id, budget: u8) -> Id {
        let term = match self[id].term {
            Term::Prefix("!", operand) => return operand,
            Term::Bool(value) => Term::Bool(!value),
            Term::Binary(operator @ ("&&" | "||"), a, b) if budget > 0 => {
                let (a, b) = (self.not_within(a, budget - 1), self.not_within(b, budget / 4));
                Term::Binary(if operator == "&&" { "||" } else { "&&" }, a, b)
            }
            Term::Binary("==", a, b) => Term::Binary("!=", a, b),
            Term::Binary("!=", a, b) => Term::Binary("==", a, b),
            // NaN is neither less than a number nor at least as great.
            Term::Binary(operator, a, b) => match opposite(operator) {
                Some(opposite) if !matches!(self[a].descriptor, "F" | "D") => {
                    Term::Binary(opposite, a, b)
                }
                _ => Term::Prefix("!", id),
            },
            _ => Term::Prefix("!", id),
        };
        self.compose(term, "Z")
    }

    /// How a value compares with 0, which is how the JVM tests a boolean and a long too.
    pub(super) fn against_zero(&mut self, operator: &'static str, id: Id) -> Id {
        if let Term::Sign(a, b, nan) = self[id].term {
            let takes_nan = operator.starts_with(if nan < 0 { '<' } else { '>' }) && nan != 0;
            return match opposite(operator).filter(|_| takes_nan) {
                Some(opposite) => {
                    let test = self.add(Term::Binary(opposite, a, b), "Z");
                    self.add(Term::Prefix("!", test), "Z")
                }
                None => self.add(Term::Binary(operator, a, b), "Z"),
            };
        }
        let is_bit =
            |one: Id| matches!(self[one].term, Term::Int(0 | 1)) || self[one].descriptor == "Z";
        let id = match self[id].term {
            Term::Choice(_, yes, no) if is_bit(yes) && is_bit(no) => self.coerce(id, "Z"),
            _ => id,
        };
        match (self[id].descriptor, operator) {
            ("Z", "!=") => id,
            ("Z", "==") => self.not(id),
            _ => {
                let zero = self.add(Term::Int(0), "I");
                self.add(Term::Binary(operator, id, zero), "Z")
            }
        }
    }
}

fn opposite(comparison: &str) -> Option<&'static str> {
    let pairs = [("<", ">="), (">=", "<"), (">", "<="), ("<=", ">")];
    pairs.into_iter().find(|(one, _)| *one == comparison).map(|(_, other)| other)
}
