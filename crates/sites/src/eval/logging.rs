//! Loggers, log levels and the standard error stream, known by their names.

use super::Walker;
use super::conventions::exits;
use super::rows::Raise;
use super::value::{Invocation, Text, Value};
use crate::form::Expr;
use crate::names;
use throwsite_model::Language;
use throwsite_model::Severity;

pub(super) fn logs(name: &str) -> bool {
    names::words(name).any(|word| is_log_word(word) || level_of(word).is_some())
}

pub(super) fn is_log_word(word: &str) -> bool {
    const OTHERS: [&str; 8] =
        ["catalog", "dialog", "backlog", "prolog", "epilog", "changelog", "binlog", "blog"];
    const LOGGERS: [&str; 9] =
        ["logging", "logf", "logit", "logrus", "console", "tracing", "zap", "timber", "printk"];
    let ends_with = |end: &str| {
        word.len() >= end.len() && word[word.len() - end.len()..].eq_ignore_ascii_case(end)
    };
    (ends_with("log") && !names::is_any(word, &OTHERS))
        || ends_with("logger")
        || names::is_any(word, &LOGGERS)
}

pub(super) fn level_of(word: &str) -> Option<Severity> {
    const LEVELS: [(Severity, &[&str]); 4] = [
        (Severity::Critical, &["fatal", "critical", "crit", "emerg", "emergency", "panic", "wtf"]),
        (Severity::Error, &["error", "err", "severe", "exception", "alert"]),
        (Severity::Warning, &["warn", "warning"]),
        (
            Severity::Info,
            &[
                "info",
                "information",
                "notice",
                "debug",
                "trace",
                "verbose",
                "fine",
                "finer",
                "finest",
            ],
        ),
    ];
    let level = |word: &str| {
        LEVELS.iter().find(|(_, words)| names::is_any(word, words)).map(|(level, _)| *level)
    };
    // Go's loggers spell the style of the arguments after the level.
    level(word)
        .or_else(|| ["f", "ln", "w"].iter().find_map(|style| level(word.strip_suffix(style)?)))
}

pub(super) fn level_in(name: &str) -> Option<Severity> {
    names::words(name).find_map(level_of)
}

/// Whether the text of a log call without a level tells of trouble.
pub(super) fn sounds_bad(text: &Value<'_>) -> bool {
    const TROUBLE: [&str; 11] = [
        "couldn",
        "error",
        "failed",
        "failure",
        "cannot",
        "unable",
        "invalid",
        "warning",
        "could",
        "fatal",
        "unexpected",
    ];
    text.alternatives()
        .iter()
        .filter_map(Value::as_text)
        .flat_map(Text::literals)
        .any(|literal| names::has_word(literal, &TROUBLE))
}

impl<'a> Walker<'a> {
    /// The end of an expression's source, which is all that names what it is.
    pub(super) fn ending(&self, expr: &Expr) -> &'a str {
        let text = self.raw(self.place(expr.span));
        &text[text.ceil_char_boundary(text.len().saturating_sub(120))..]
    }

    pub(super) fn is_error_stream(&self, expr: &Expr) -> bool {
        let text = self.ending(expr);
        expr.is_inert()
            && (names::ends_with_word(text, &["stderr", "cerr", "clog"])
                || matches!(text, "System.err" | "Console.Error" | "Console.err"))
    }

    /// The level that a call's name or its first arguments state.
    pub(super) fn level_named_by(&self, call: &Invocation<'a>) -> Option<Severity> {
        let stated = || {
            call.args
                .iter()
                .take(3)
                .find_map(|arg| names::words(arg.value.constant_name()?).last().and_then(level_of))
        };
        level_in(call.name()).or_else(stated).or(exits(call.name()).then_some(Severity::Critical))
    }

    /// A call on a logger, or one that prints to standard error.
    pub(super) fn log_call(&mut self, call: &Invocation<'a>) -> Option<Raise> {
        let name = call.name();
        let receiver = call.call.receiver.as_ref();
        let prints = ["rint", "put", "rite"].iter().any(|verb| name.contains(verb));
        if prints
            && receiver
                .into_iter()
                .chain(call.call.args.iter().map(|arg| &arg.value))
                .any(|operand| self.is_error_stream(operand))
        {
            let at = call
                .call
                .args
                .first()
                .filter(|first| self.is_error_stream(&first.value))
                .map_or(0, |_| 1);
            let raise = Raise::logs(Severity::Error).at(at).needs_text();
            if name.contains("put") {
                return Some(raise.plain());
            }
            return Some(if name.ends_with('f') {
                raise.format(super::Dialect::Printf)
            } else {
                raise
            });
        }
        let is_leveled = names::words(name).all(|word| {
            level_of(word).is_some()
                || names::is_any(word, &["log", "context", "format", "once", "make"])
        });
        let is_plain = names::is_any(name, &["log", "msg", "msgf", "print", "printf", "println"]);
        if call.args.is_empty() || call.call.is_new || name.is_empty() || !(is_leveled || is_plain)
        {
            return None;
        }
        let receiver_text = self.ending(receiver?);
        let has_logger_type = || {
            call.receiver
                .as_ref()
                .and_then(|r| self.type_of(r))
                .is_some_and(|class| names::words(class.name).any(is_log_word))
        };
        if matches!(receiver_text, "Math" | "math" | "np")
            || !(names::words(receiver_text).any(is_log_word) || has_logger_type())
        {
            return None;
        }
        let level = self.level_named_by(call).or_else(|| level_in(receiver_text));
        if level == Some(Severity::Info) && !self.options.all_logs && self.depth() == 0 {
            return Some(Raise::logs(Severity::Info));
        }
        let at = self.message_position(&call.args).unwrap_or(0);
        let level = level.unwrap_or(if call.arg(at).is_some_and(sounds_bad) {
            Severity::Warning
        } else {
            Severity::Info
        });
        let is_joined = receiver_text == "console" || name.ends_with("ln");
        let raise = Raise::logs(level).at(at);
        // A text that breaks off is followed by the other arguments.
        let last = call.arg(at).and_then(|text| text.as_text()?.pieces.last()?.as_literal());
        let breaks_off = last.is_some_and(|last| last.ends_with([' ', '=']))
            && self.rules().family == Language::Go;
        Some(match name {
            "Err" => raise.needs_text(),
            _ if is_joined => raise.joined(" "),
            _ if breaks_off => raise.joined(""),
            _ => raise,
        })
    }
}
