//! The conditions under which a site is reached.

use throwsite_model::{Condition, ConditionKind};

use super::Walker;
use super::quote::stretches;
use crate::form::{Expr, Kind, Span};

/// A condition as the walk holds it. It is spelled out only if a site is found under it.
#[derive(Clone, Copy)]
pub(super) enum Guard<'a> {
    If(&'a Expr),
    Else(&'a Expr),
    /// The head of a `switch`, and the labels that lead to one of its branches.
    Case(Span, &'a [Span]),
    Absent(Span),
    Catch(Span),
    Loop(Span),
}

/// A site keeps this many of its innermost conditions, so that a chain of thousands of
/// `else if` does not cost its square.
const MAX_CONDITIONS: usize = 64;

impl<'a> Walker<'a> {
    /// What holds at this point of the current function, in the terms of the site being followed.
    pub(super) fn conditions(&self) -> Vec<Condition> {
        let is_quotable = |guard: &&Guard<'a>| !matches!(guard, Guard::If(test) | Guard::Else(test) if test.span == Span::default());
        let guards = &self.frame.guards[self.frame.guards_from..];
        guards[guards.len().saturating_sub(MAX_CONDITIONS)..]
            .iter()
            .filter(is_quotable)
            .filter(|guard| !self.is_helpers_own(**guard))
            .map(|guard| self.spell(*guard))
            .collect()
    }

    /// Whether a helper tests a variable of its own and nothing that it was given. Where it is
    /// called, that name means nothing, or something else.
    fn is_helpers_own(&self, guard: Guard<'a>) -> bool {
        let (Guard::If(test) | Guard::Else(test)) = guard else { return false };
        let code = self.raw(self.place(test.span));
        let words = || code.split(|c: char| !c.is_alphanumeric() && c != '_' && c != '$');
        let is_given = |word| self.frame.arguments.iter().any(|(name, _)| *name == word);
        self.depth() > 0
            && words().any(|word| self.frame.locals.get(word).is_some())
            && !words().any(is_given)
    }

    fn spell(&self, guard: Guard<'a>) -> Condition {
        let header =
            |span| self.in_callers_terms(span).trim_end_matches([' ', ':', '{', ';']).to_owned();
        let (kind, text) = match guard {
            Guard::If(test) => (ConditionKind::If, self.test_text(test)),
            Guard::Else(test) => (ConditionKind::Else, self.negated(&self.test_text(test))),
            Guard::Case(head, labels) => {
                let label = |span: &Span| without_opener(&self.quote(self.place(*span))).to_owned();
                let mut pieces: Vec<_> = labels.iter().map(label).collect();
                pieces.insert(0, header(head));
                pieces.retain(|piece| !piece.is_empty());
                (ConditionKind::Case, pieces.join(Condition::GAP))
            }
            Guard::Absent(span) => (ConditionKind::If, self.absent(&self.in_callers_terms(span))),
            Guard::Catch(span) => (ConditionKind::Catch, header(span)),
            Guard::Loop(span) => (ConditionKind::Loop, header(span)),
        };
        Condition { kind, text }
    }

    /// `unless` has no operator of its own to quote, and `!ok` of a helper is its caller's test.
    fn test_text(&self, test: &Expr) -> String {
        match &test.kind {
            Kind::Not(operand) if operand.span == test.span || self.depth() > 0 => {
                self.negated(&self.test_text(operand))
            }
            _ => self.in_callers_terms(test.span),
        }
    }

    pub(super) fn absent(&self, subject: &str) -> String {
        let null = self.rules().null;
        if is_atom(subject) {
            format!("{subject} == {null}")
        } else {
            format!("({subject}) == {null}")
        }
    }

    pub(super) fn negated(&self, test: &str) -> String {
        let not = self.rules().not;
        match test.strip_prefix(not).map(str::trim_start) {
            Some(operand) if is_atom(operand) => without_brackets(operand).to_owned(),
            _ if is_atom(test) => format!("{not}{test}"),
            _ => format!("{not}({test})"),
        }
    }

    /// Quotes code, with the arguments of a followed call in place of its parameters.
    pub(super) fn in_callers_terms(&self, span: Span) -> String {
        let code = self.quote(self.place(span));
        let argument = |word: &str| {
            self.frame
                .arguments
                .iter()
                .find(|(name, _)| *name == word)
                .map(|(_, place)| self.quote(*place))
        };
        if let Some(whole) =
            argument(&code).or(self.frame.arguments.is_empty().then(|| code.clone()))
        {
            return whole;
        }
        let is_word = |c: char| c.is_alphanumeric() || c == '_' || c == '$';
        let mut replaced = String::new();
        for (stretch, is_string) in stretches(&code) {
            for chunk in stretch.split_inclusive(|c| !is_word(c)) {
                let word = chunk.trim_end_matches(|c| !is_word(c));
                let is_variable =
                    !is_string && !replaced.ends_with('.') && !replaced.ends_with("->");
                match argument(word).filter(|_| is_variable) {
                    Some(argument) if is_atom(&argument) => replaced.push_str(&argument),
                    Some(argument) => replaced.push_str(&format!("({argument})")),
                    None => replaced.push_str(word),
                }
                replaced.push_str(&chunk[word.len()..]);
            }
        }
        replaced
    }
}

/// A label without the sign that opens its body.
fn without_opener(label: &str) -> &str {
    let mut openers = ["=>", "->", ":", ";"].iter();
    openers.find_map(|opener| label.strip_suffix(opener)).unwrap_or(label).trim_end()
}

/// Whether code needs no brackets as an operand: it has no operator outside brackets and quotes.
fn is_atom(code: &str) -> bool {
    let mut depth = 0;
    let outside = stretches(code).into_iter().filter(|(_, is_string)| !is_string);
    outside.flat_map(|(stretch, _)| stretch.split("->")).flat_map(str::chars).all(|c| {
        depth += i32::from("([{".contains(c)) - i32::from(")]}".contains(c));
        depth > 0 || !" +-*/%<>=&|^".contains(c)
    })
}

fn without_brackets(atom: &str) -> &str {
    let inside = atom.strip_prefix('(').and_then(|rest| rest.strip_suffix(')'));
    let mut depth = 0;
    let stays_open = |c: char| {
        depth += i32::from(c == '(') - i32::from(c == ')');
        depth >= 0
    };
    inside.filter(|inside| inside.chars().all(stays_open)).unwrap_or(atom)
}
