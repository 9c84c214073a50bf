//! Calls that raise or log by the look of their names, for when their source cannot tell.

use throwsite_model::{Action, Condition, ConditionKind, ErrorType, Severity};

use super::Walker;
use super::logging::{is_log_word, level_in, logs};
use super::rows::{Raise, Style, Test};
use super::value::{Invocation, Text, Value};
use crate::form::{Expr, Kind};
use crate::names;

const EXITS: [&str; 9] =
    ["die", "fatal", "fatalf", "panic", "panicf", "abort", "bug", "croak", "errx"];
const FAILS: [&str; 18] = [
    "error",
    "errorf",
    "err",
    "errf",
    "perror",
    "errmsg",
    "ereport",
    "exception",
    "fail",
    "failf",
    "failure",
    "raise",
    "throw",
    "reject",
    "usage",
    "complain",
    "bail",
    "invalid",
];
const WARNS: [&str; 6] = ["warn", "warning", "warnf", "warningf", "warnx", "deprecate"];
const CHECKS: [&str; 9] = [
    "assert",
    "check",
    "ensure",
    "require",
    "verify",
    "invariant",
    "enforce",
    "expects",
    "precondition",
];
/// A name that starts with one of these asks about errors rather than raising one.
const ASKS: [&str; 12] = [
    "is", "has", "on", "should", "to", "contains", "match", "matches", "expect", "ignore", "find",
    "test",
];

pub(super) fn exits(name: &str) -> bool {
    names::has_word(name, &EXITS)
}

pub(super) fn raises(name: &str) -> bool {
    names::words(name).any(|word| {
        [&EXITS[..], &FAILS, &WARNS, &CHECKS].iter().any(|list| names::is_any(word, list))
    })
}

impl<'a> Walker<'a> {
    pub(super) fn is_error_list(&self, expr: &Expr) -> bool {
        expr.last_name().is_some_and(|name| {
            names::ends_with_word(name, &["errors", "errs", "problems", "violations", "warnings"])
        })
    }

    /// A call that is given a sentence and is named for trouble. If its source was followed and
    /// led nowhere, only the plainest names count.
    pub(super) fn raise_by_name(
        &mut self,
        call: &Invocation<'a>,
        has_source: bool,
    ) -> Option<Raise> {
        let name = call.name();
        let is_listed = call.call.receiver.as_ref().is_some_and(|r| self.is_error_list(r))
            && names::is_any(name, &["add", "append", "push"]);
        let is_factory = || {
            call.call.receiver.as_ref().and_then(Expr::last_name).is_some_and(|holder| {
                names::ends_with_word(
                    holder,
                    &["errors", "exception", "error", "exceptions", "status"],
                )
            })
        };
        if !call.operands().any(|operand| operand.is_given) || names::starts_with_word(name, &ASKS)
        {
            return None;
        }
        let first = call.call.args.first().and_then(|first| first.value.last_name());
        let fills_error = || {
            first.is_some_and(|first| names::is_any(first, &["err", "errbuf", "errmsg", "err_buf"]))
                && !logs(name)
        };
        let level = self.level_named_by(call).filter(|_| logs(name));
        let raise = match level {
            _ if is_listed => Raise { error_type: ErrorType::Validation, ..Raise::builds() },
            _ if names::has_word(name, &CHECKS) && !exits(name) => Raise::throws("")
                .unless(if names::words(name).count() == 1 { Test::True } else { Test::Other }),
            _ if exits(name) => Raise::panics(),
            Some(level) if level != Severity::Error || names::words(name).any(is_log_word) => {
                Raise::logs(level)
            }
            _ if names::has_word(name, &WARNS) => Raise::logs(Severity::Warning),
            _ if name == "throw" && call.receiver.is_none() => return None,
            _ if names::has_word(name, &["throw", "raise"]) => Raise::throws(""),
            _ if names::has_word(name, &FAILS) || is_factory() || fills_error() => Raise::builds(),
            _ if names::words(name).any(is_log_word) && !has_source => Raise::logs(Severity::Info),
            _ => return None,
        };
        if raise.severity == Severity::Info && !self.options.all_logs {
            return None;
        }
        let at = raise.message_at + self.message_position(call.args_from(raise.message_at))?;
        let words = self.texts(call.arg(at)?).iter().map(Text::word_count).max()?;
        let is_plain = names::words(name).count() == 1 && call.arg(at)?.is_text();
        if (words < 2 && !is_plain)
            || (raise.test.is_some()
                && has_source
                && !names::starts_with_word(name, &["assert", "invariant"]))
        {
            return None;
        }
        let joins = raise.test.is_some() && self.rules().joins_arguments;
        let at = if joins { raise.message_at } else { at };
        // C has no errors to return, only codes, so a text that is reported is printed.
        let is_printed =
            raise.action == Action::Builds && self.rules().family == throwsite_model::Language::C;
        let error_type = if is_printed { ErrorType::Console } else { raise.error_type };
        Some(Raise {
            style: if joins { Style::Joined(" ") } else { Style::Guess },
            error_type,
            ..raise.at(at)
        })
    }

    /// What the start of a `<<` chain does with the text that follows.
    pub(super) fn stream_named(&mut self, start: &'a Expr) -> Option<(Raise, Option<Condition>)> {
        if self.is_error_stream(start) {
            return Some((Raise::logs(Severity::Error), None));
        }
        if self.is_error_list(start) {
            return Some((Raise { error_type: ErrorType::Validation, ..Raise::builds() }, None));
        }
        let Kind::Call(call) = &start.kind else { return None };
        if names::has_word(&call.name, &CHECKS) || call.name.starts_with("DCHECK") {
            let test = if call.args.len() == 1 { call.args[0].value.span } else { start.span };
            let text = self.negated(&self.in_callers_terms(test));
            return Some((Raise::panics(), Some(Condition { kind: ConditionKind::Else, text })));
        }
        let level = level_in(self.ending(start)).filter(|_| logs(&call.name));
        level.map(|level| (Raise::logs(level), None))
    }

    /// A call that the scanned code's configuration declares a helper.
    pub(super) fn raise_by_declared_helper(&mut self, call: &Invocation<'a>) -> Option<Value<'a>> {
        let receiver = call.call.receiver.as_ref().and_then(Expr::last_name);
        let helper = self.options.helpers.iter().find(|helper| {
            match helper.name.rsplit_once(['.', ':']) {
                Some((holder, name)) => {
                    name == call.name() && receiver == Some(holder.trim_end_matches(':'))
                }
                None => helper.name == call.name(),
            }
        })?;
        let message = self.message_from(call.args_from(helper.message), Style::Guess);
        let message = message.map_text(|text| {
            let mut decorated = Text { pieces: Vec::new(), written: text.written.clone() };
            decorated.push_str(&helper.prefix);
            text.pieces.iter().for_each(|piece| decorated.push_piece(piece.clone()));
            decorated.push_str(&helper.suffix);
            vec![decorated]
        });
        let raise = if helper.severity > Severity::Error {
            Raise::logs(helper.severity)
        } else {
            Raise { severity: helper.severity, ..Raise::throws("") }
        };
        let mut raised = self.raised(&message, raise);
        raised.class =
            helper.class.as_deref().map(|name| self.symbols.type_named(call.scope.file, name));
        raised.codes = self.codes_of_call(call);
        Some(self.note(call.place, raised, None))
    }
}
