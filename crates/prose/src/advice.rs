//! What to do, as far as the record's own code says.

use throwsite_model::{Language, code_span};

use crate::condition::Sense;
use crate::meaning::named_settings;
use crate::state::{State, Story};
use crate::subject::{Subject, listed_code};

/// The most telling first.
pub(crate) fn solutions(subject: &Subject<'_>, state: Option<&State<'_>>) -> Vec<String> {
    let settings = named_settings(subject).map(|settings| format!("Check {settings}."));
    let order = state.map(|state| order(subject, state));
    let cause = cause(subject);
    let requirement = requirement(subject).filter(|_| cause.is_none());
    [order, cause, settings, requirement, printed_values(subject)].into_iter().flatten().collect()
}

pub(crate) fn prevention(subject: &Subject<'_>) -> Vec<String> {
    let tip = |settings| format!("Validate {settings} when you deploy, before this code runs.");
    named_settings(subject).map(tip).into_iter().collect()
}

fn order(subject: &Subject<'_>, state: &State<'_>) -> String {
    let (function, writer) = (subject.function(), code_span(state.writer()));
    let callers = subject.facts.routes.iter().filter_map(|route| route.calls.first());
    let mut callers: Vec<_> = callers.map(|call| &call.function).collect();
    callers.dedup();
    let via = match callers.is_empty() {
        true => String::new(),
        false => format!(" In the repo, calls come from {}.", listed_code(callers, "and")),
    };
    let (entries, is_clear) = state.entries(subject);
    match state.story {
        Story::Repeated(Some(key)) => {
            format!(
                "Look for a repeated {}: pass each to {function} only once.{via}",
                code_span(key)
            )
        }
        Story::Repeated(None) => {
            format!(
                "Find the earlier call of {function}. If this one only repeats it, remove or skip it.{via}"
            )
        }
        Story::TooLate => {
            format!("Find what called {writer}: {function} must come before it, not after.")
        }
        Story::TooEarly => {
            let thread = if state.is_thread_local() { ", on the same thread," } else { "" };
            let entries = match (&entries[..], is_clear) {
                ([], _) => String::new(),
                ([only], _) if only.split('(').next() == Some(state.writer()) => String::new(),
                ([only], _) => format!(" {} leads to it.", code_span(only)),
                ([named, rest @ ..], true) => format!(
                    " {} leads to it, as can {}.",
                    code_span(named),
                    listed_code(rest, "and")
                ),
                (all, false) => format!(" {} lead to it.", listed_code(all, "and")),
            };
            format!(
                "Make sure that {writer} has run without error{thread} before {function} needs {}.{entries}",
                code_span(&state.field.name)
            )
        }
    }
}

/// Where the site only reports another failure, that one is what to fix.
fn cause(subject: &Subject<'_>) -> Option<String> {
    if let Some(name) = subject.tested_error() {
        let source =
            subject.failed_call().map(|call| format!(", which {} returned", code_span(call)));
        return Some(format!(
            "Fix the error in {}{}: this message only reports it.",
            code_span(name),
            source.unwrap_or_default()
        ));
    }
    let handler = code_span(&subject.catch?.text);
    let suspects = match &subject.facts.attempts[..] {
        [] => String::new(),
        calls => format!(" Start with {}.", listed_code(calls, "and")),
    };
    Some(format!(
        "Find the error that {handler} caught, and fix that: this message only reports it.{suspects}"
    ))
}

/// What must hold for the site not to be reached.
fn requirement(subject: &Subject<'_>) -> Option<String> {
    let last = subject.site.guard.last()?;
    if let Some(value) = subject.unmatched_value() {
        return Some(format!(
            "Find which value {} had and where it came from: no other branch handles it.",
            code_span(value)
        ));
    }
    // A test of which error occurred only picks the message.
    if last.text.contains(" instanceof ")
        && (last.text.contains("Exception") || last.text.contains("Error"))
    {
        return None;
    }
    if subject.is_invariant() || !is_settable(subject, &last.text) {
        return None;
    }
    let needed = subject.check.as_ref()?.negated().in_words(subject.language)?;
    Some(format!("To avoid line {}, make sure that {needed}.", subject.site.start_line))
}

/// Whether a test reads what a caller has a say in: an argument, a setting or the object's state.
/// That leaves out the function's own bookkeeping, and the status that a call returns.
fn is_settable(subject: &Subject<'_>, test: &str) -> bool {
    let facts = subject.facts;
    let names = |code: &str, name: &str| {
        code.split(|c: char| !c.is_alphanumeric() && c != '_')
            .any(|word| word == name.trim_start_matches(['$', '@']))
    };
    let reads_input = |code: &str| {
        let fields = facts.fields.iter().map(|field| field.name.as_str());
        let parameters = facts.tested_parameters.iter().map(String::as_str);
        parameters.chain(fields).chain(["this", "self"]).any(|name| names(code, name))
            || facts.settings.iter().any(|setting| code.contains(&setting.key))
    };
    let is_status = matches!(subject.language, Some(Language::C | Language::Cpp))
        && [") < 0", ") != 0", ") == -1"].iter().any(|end| test.ends_with(end));
    let mut locals = facts.locals.iter().filter(|local| names(test, &local.name));
    !is_status && (reads_input(test) || locals.any(|local| reads_input(&local.value)))
}

/// A message that prints both sides of a comparison shows which is wrong.
fn printed_values(subject: &Subject<'_>) -> Option<String> {
    let claims = subject.check.as_ref().filter(|_| subject.catch.is_none())?.claims();
    let printed = |side: &str| {
        let is_start = |hole: &&str| {
            side.strip_prefix(*hole).is_some_and(|rest| rest.is_empty() || rest.starts_with('.'))
        };
        subject.record.template().holes().find(is_start)
    };
    let sides = claims.iter().find_map(|claim| {
        let Sense::Other(_, _, Some(other)) = claim.sense else { return None };
        Some([printed(claim.value)?, printed(other)?]).filter(|[left, right]| left != right)
    })?;
    Some(format!(
        "The message prints {}: compare them to see which is wrong.",
        listed_code(sides, "and")
    ))
}
