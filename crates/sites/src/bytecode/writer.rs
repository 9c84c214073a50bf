//! Writes terms as Java-like text and, with spans into that text, as the shared form. The engine
//! names holes and guards by quoting it. It is never stored, nor shown as source.

use std::fmt::Write;

use rustc_hash::FxHashMap;

use super::idioms;
use super::lines::Lines;
use super::spelling::{class_in, class_name, is_made_up, type_name};
use super::term::{Id, Role, Term, Terms};
use crate::form::{Arg, Call, Expr, Kind, Name, Operator, Span, Unit};

/// Deeper expressions are left out.
const MAX_DEPTH: usize = 1000;

/// The precedence of what never needs brackets, and of a prefix.
const ATOM: u8 = 13;
const PREFIX: u8 = 12;

#[derive(Default)]
pub(super) struct Writer<'c> {
    pub text: String,
    pub unit: Unit,
    pub lines: Lines,
    /// The class that each name means, with its package.
    pub classes: FxHashMap<&'c str, &'c str>,
    /// Counts what has been written that would tell a reader nothing.
    pub obscure: usize,
    /// The variables assigned so far in this method, for the loops around them.
    pub assigned: Vec<Name>,
    /// How many more terms this method may write. A copied value is written once for each copy,
    /// which could otherwise double without end.
    pub terms_left: usize,
    depth: usize,
}

impl<'c> Writer<'c> {
    /// A class file may have anything in a name, and the lines must stay as they are counted.
    pub(super) fn word(&mut self, name: &str) {
        self.text.extend(name.split(['\n', '\r']));
    }

    pub(super) fn end_line(&mut self, end: &str) {
        self.text.extend([end, "\n"]);
        self.lines.end();
    }

    pub(super) fn since(&self, start: usize) -> Span {
        Span::new(start, self.text.len())
    }

    /// The name of a class, which the file then imports.
    pub(super) fn import(&mut self, class: &'c str) -> &'c str {
        let name = class_name(class);
        self.classes.entry(name).or_insert(class);
        name
    }

    pub(super) fn type_name(&mut self, descriptor: &'c str) -> Option<Name> {
        let name = class_in(descriptor).map_or_else(|| type_name(descriptor), |it| self.import(it));
        (!descriptor.is_empty()).then(|| name.into())
    }

    pub(super) fn expr(&mut self, terms: &Terms<'c>, id: Id) -> Expr {
        let start = self.text.len();
        self.terms_left = self.terms_left.saturating_sub(1);
        self.lines.mark(terms[id].lines);
        self.depth += 1;
        let has_room = self.terms_left > 0 && self.depth < MAX_DEPTH;
        let kind = if has_room { self.kind(terms, id) } else { self.unknown() };
        self.depth -= 1;
        Expr::new(self.since(start), kind)
    }

    /// In brackets, if it binds less tightly than this.
    fn operand(&mut self, terms: &Terms<'c>, id: Id, least: u8) -> Expr {
        let mut inner = id;
        while let Term::Prefix("", value) = terms[inner].term {
            inner = value;
        }
        let own = match terms[inner].term {
            Term::Choice(..) | Term::Lambda(_) => 0,
            Term::Concat(_) => precedence("+"),
            Term::Binary(operator, ..) => precedence(operator),
            Term::Prefix(..) => PREFIX,
            _ => ATOM,
        };
        self.text.extend((own < least).then_some('('));
        let operand = self.expr(terms, id);
        self.text.extend((own < least).then_some(')'));
        operand
    }

    pub(super) fn unknown(&mut self) -> Kind {
        self.obscure += 1;
        self.spelled("…", Kind::Unknown)
    }

    fn spelled(&mut self, text: impl std::fmt::Display, kind: Kind) -> Kind {
        write!(self.text, "{text}").expect("a string takes any text");
        kind
    }

    fn name(&mut self, name: &str) -> Kind {
        self.word(name);
        Kind::Name(name.into())
    }

    fn kind(&mut self, terms: &Terms<'c>, id: Id) -> Kind {
        match &terms[id].term {
            Term::Null => self.spelled("null", Kind::Null),
            Term::Bool(value) => self.spelled(value, Kind::Bool(*value)),
            Term::Int(value) => self.spelled(value, Kind::Number),
            Term::Real(value) => self.spelled(format_args!("{value:?}"), Kind::Number),
            Term::Text(text) => {
                let kind = Kind::Literal((&**text).into());
                match text.parse::<char>().ok().filter(|_| terms[id].descriptor == "C") {
                    Some(c) => self.spelled(format_args!("{c:?}"), kind),
                    None => self.spelled(format_args!("{text:?}"), kind),
                }
            }
            Term::This => self.spelled("this", Kind::This),
            Term::Super => self.spelled("super", Kind::Super),
            Term::Local(variable) => {
                self.obscure +=
                    usize::from(variable.role == Role::Nameless || is_made_up(&variable.name));
                self.name(&variable.name)
            }
            Term::Class(array) if array.starts_with('[') => {
                self.name(&format!("{}[]", type_name(array)))
            }
            Term::Class(class) => {
                let name = self.import(class);
                self.name(name)
            }
            Term::Field(None, name) => self.name(name),
            Term::Field(Some(object), name) => {
                let object = self.operand(terms, *object, ATOM);
                self.text.push('.');
                self.word(name);
                Kind::Member(Box::new(object), (&**name).into())
            }
            Term::Element(array, index) => {
                let array = self.operand(terms, *array, ATOM);
                let index = self.list(terms, ["[", "]"], &[*index]).remove(0);
                Kind::Index(Box::new([array, index]))
            }
            Term::Call(object, name, args) => {
                let receiver = object.map(|object| self.operand(terms, object, ATOM));
                self.text.extend((receiver.is_some() && !name.is_empty()).then_some('.'));
                self.call(terms, receiver, name, args, false)
            }
            Term::New(class, args) => {
                self.text.push_str("new ");
                let name = self.import(class);
                self.call(terms, None, name, args, true)
            }
            Term::Array(_, items) => match idioms::items(id, terms) {
                Some(all) => Kind::List(self.list(terms, ["{", "}"], all).into()),
                None => opaque(self.list(terms, ["{", " …}"], items)),
            },
            Term::Concat(parts) => {
                let part = |(at, part): (usize, &Id)| {
                    self.text.push_str(if at > 0 { " + " } else { "" });
                    self.operand(terms, *part, precedence("+") + 1)
                };
                Kind::Concat(parts.iter().enumerate().map(part).collect())
            }
            Term::Binary(operator, a, b) => self.binary(terms, operator, *a, *b),
            Term::Sign(a, b, _) => opaque(self.list(terms, ["compare(", ")"], &[*a, *b])),
            Term::Prefix("", value) => self.expr(terms, *value).kind,
            Term::Prefix(prefix, value) => {
                self.text.push_str(prefix);
                let value = self.operand(terms, *value, PREFIX);
                if *prefix == "!" { Kind::Not(Box::new(value)) } else { opaque([value]) }
            }
            Term::Postfix(value, postfix) => {
                self.operand(terms, *value, ATOM);
                self.spelled(postfix, Kind::Unknown)
            }
            Term::Choice(test, yes, no) => {
                let test = self.test(|writer| writer.operand(terms, *test, 1));
                self.text.push_str(" ? ");
                let yes = self.operand(terms, *yes, 1);
                self.text.push_str(" : ");
                Kind::If(Box::new([test, yes, self.expr(terms, *no)]))
            }
            Term::Lambda(body) => self.lambda(terms, body),
            _ => self.statement(terms, id),
        }
    }

    /// A test without a span is no part of any guard.
    pub(super) fn test(&mut self, write: impl FnOnce(&mut Self) -> Expr) -> Expr {
        let obscure = self.obscure;
        let test = write(self);
        let is_telling = self.obscure == obscure && !matches!(test.kind, Kind::Bool(_));
        if is_telling { test } else { Expr::new(Span::default(), test.kind) }
    }

    fn binary(&mut self, terms: &Terms<'c>, operator: &str, a: Id, b: Id) -> Kind {
        let own = precedence(operator);
        let a = match operator {
            "&&" | "||" => self.test(|writer| writer.operand(terms, a, own)),
            _ => self.operand(terms, a, own),
        };
        self.text.extend([" ", operator, " "]);
        let b = self.operand(terms, b, own + u8::from(!matches!(operator, "&&" | "||")));
        let operator = match operator {
            "&&" => Operator::And,
            "||" => Operator::Or,
            "==" => Operator::Equal,
            "!=" => Operator::NotEqual,
            _ => return opaque([a, b]),
        };
        Kind::Binary(operator, Box::new([a, b]))
    }

    fn call(
        &mut self,
        terms: &Terms<'c>,
        receiver: Option<Expr>,
        name: &str,
        args: &[Id],
        is_new: bool,
    ) -> Kind {
        self.word(name);
        let args = self.list(terms, ["(", ")"], args).into_iter().map(Arg::from).collect();
        Kind::Call(Box::new(Call { receiver, name: name.into(), args, is_new }))
    }

    fn list(&mut self, terms: &Terms<'c>, [open, close]: [&str; 2], items: &[Id]) -> Vec<Expr> {
        self.text.push_str(open);
        let item = |(at, item): (usize, &Id)| {
            match at {
                0 => {}
                // An argument that is a site itself then has its own lines.
                _ if self.lines.is_later(terms[*item].lines[0]) => self.end_line(","),
                _ => self.text.push_str(", "),
            }
            self.expr(terms, *item)
        };
        let items = items.iter().enumerate().map(item).collect();
        self.text.push_str(close);
        items
    }
}

/// A value that the form does not model, with whatever in it could be a site.
fn opaque(operands: impl IntoIterator<Item = Expr>) -> Kind {
    let operands: Box<[_]> = operands.into_iter().filter(|it| !it.is_inert()).collect();
    if operands.is_empty() { Kind::Unknown } else { Kind::Opaque(operands) }
}

fn precedence(operator: &str) -> u8 {
    match operator {
        "||" => 1,
        "&&" => 2,
        "|" => 3,
        "^" => 4,
        "&" => 5,
        "==" | "!=" => 6,
        "<<" | ">>" | ">>>" => 8,
        "+" | "-" => 9,
        "*" | "/" | "%" => 10,
        _ => 7,
    }
}
