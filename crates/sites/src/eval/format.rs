//! Fills a format's placeholders with a call's arguments.

use super::Walker;
use super::dialect::{Dialect, Key, Token};
use super::value::{Argument, Data, Piece, Text, Value, Written};

impl<'a> Walker<'a> {
    /// With no dialect, each text is read in the first of the language's that fits it.
    pub(super) fn format(
        &mut self,
        format: &Value<'a>,
        dialect: Option<Dialect>,
        args: &[Argument<'a>],
    ) -> Value<'a> {
        let args = self.spread(args);
        format.map_text(|text| {
            let fill = |form: Text<'a>| match dialect.or_else(|| self.dialect_of(&form)) {
                Some(dialect) => self.fill(&form, dialect, &args),
                None => form,
            };
            text.forms().into_iter().map(fill).collect()
        })
    }

    pub(super) fn dialect_of(&self, text: &Text<'a>) -> Option<Dialect> {
        let mut dialects = [&Dialect::Mustache].into_iter().chain(self.rules().dialects).copied();
        // Beside a placeholder of a language that has no other dialect, `{{a}}` prints as `{a}`.
        let is_own = |literal: &str| {
            self.rules().dialects == [Dialect::Braces] && Dialect::Braces.fits(literal)
        };
        let is_escaped_brace = |literal: &str| {
            literal.contains("{{{")
                || literal.contains("{{}}")
                || (literal.contains("{{") && is_own(literal))
        };
        dialects.find(|&dialect| {
            let mut literals = text.literals();
            literals.any(|literal| {
                dialect.fits(literal)
                    && !(dialect == Dialect::Mustache && is_escaped_brace(literal))
            })
        })
    }

    /// Variable arguments reach a format as one list, and named ones as one map.
    fn spread(&mut self, args: &[Argument<'a>]) -> Vec<Argument<'a>> {
        let mut spread = Vec::new();
        for arg in args {
            let value = self.settle(&arg.value);
            match &value.data {
                Data::List(items) if args.len() == 1 => {
                    spread.extend(items.iter().cloned().map(Argument::from))
                }
                _ => spread.push(Argument { name: arg.name, value }),
            }
        }
        spread
    }

    fn fill(&mut self, format: &Text<'a>, dialect: Dialect, args: &[Argument<'a>]) -> Text<'a> {
        let mut text = Text { pieces: Vec::new(), written: format.written.clone() };
        if let ([only], Some("{}")) = (args, format.constant().as_deref())
            && let Some(whole) = only.value.as_text()
        {
            return whole.clone();
        }
        let mut next = 0_usize;
        for piece in &format.pieces {
            let Piece::Literal(literal, given) = piece else {
                text.push_piece(piece.clone());
                continue;
            };
            for token in dialect.tokens(literal) {
                match token {
                    Token::Keep(range) => text.push_piece(Piece::Literal(
                        literal[range].to_owned().into(),
                        given.clone(),
                    )),
                    Token::Print(printed) => {
                        text.push_piece(Piece::Literal(printed.into(), given.clone()))
                    }
                    Token::Skip => next = next.saturating_add(1),
                    Token::Jump(at) => next = at,
                    Token::Slot { key, verbatim, written } => {
                        let value = self.argument_for(key, args, &mut next);
                        text.fill_slot(value, verbatim, given.as_ref(), key, written);
                    }
                }
            }
        }
        text
    }

    fn argument_for(
        &mut self,
        key: Key<'_>,
        args: &[Argument<'a>],
        next: &mut usize,
    ) -> Option<Value<'a>> {
        let mut positional = args.iter().filter(|arg| arg.name.is_none()).map(|arg| &arg.value);
        match key {
            Key::Next | Key::At(_)
                if args.iter().all(|arg| matches!(arg.value.data, Data::Map(_)))
                    && !args.is_empty() =>
            {
                None
            }
            Key::Next => positional.nth(std::mem::replace(next, next.saturating_add(1))).cloned(),
            Key::At(at)
                if args.is_empty()
                    && self.rules().named_placeholders == NamedPlaceholders::Variables =>
            {
                self.variable_text(&at.to_string())
            }
            Key::At(at) => positional.nth(at).cloned(),
            Key::Named(name) => {
                let named =
                    args.iter().find(|arg| arg.name == Some(name)).map(|arg| arg.value.clone());
                let found =
                    named.or_else(|| args.iter().find_map(|arg| self.entry(&arg.value, name)));
                match self.rules().named_placeholders {
                    NamedPlaceholders::Arguments => found,
                    NamedPlaceholders::Variables => found.or_else(|| self.variable_text(name)),
                    NamedPlaceholders::InOrder => self.argument_for(Key::Next, args, next),
                }
            }
            Key::Other => None,
        }
    }

    /// Without text it is of no more use than the placeholder's own name.
    fn variable_text(&mut self, name: &str) -> Option<Value<'a>> {
        let field = || self.frame.locals.get(super::locals::THIS)?.as_object()?.field(name);
        let value = self.frame.locals.get(name).or_else(field)?.clone();
        Some(self.settle(&value)).filter(|value| value.is_text() || value.is_given)
    }
}

/// What fills `{name}`.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum NamedPlaceholders {
    /// The named argument, or the entry of a map.
    Arguments,
    /// Failing that, the variable of that name, as in Rust.
    Variables,
    /// The next argument, as in .NET's logging.
    InOrder,
}

impl<'a> Text<'a> {
    fn fill_slot(
        &mut self,
        value: Option<Value<'a>>,
        verbatim: bool,
        given: Option<&Written<'a>>,
        key: Key<'_>,
        written: &str,
    ) {
        match (value, given) {
            (None, _) => self.push_piece(Piece::Blank(
                if let Key::Named(name) = key { name } else { written }.to_owned(),
            )),
            (Some(value), _) if !verbatim => self.push(Value::unknown(value.place)),
            // The format is the message, and what fills it is part of that.
            (Some(value), Some(format)) if value.is_text() => {
                self.push(value.map_text(|text| vec![text.given_as(format)]))
            }
            (Some(value), _) => self.push(value),
        }
    }
}
