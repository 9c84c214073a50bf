//! What an error means, and when it happens.

use throwsite_model::{
    Action, ConditionKind, Effect, ErrorType, Handler, Language, Role, Setting, SettingKind, Site,
    Write, code_span,
};

use crate::condition::Test;
use crate::state::{State, Story, constructs};
use crate::subject::{Subject, capitalized, check_of, listed, listed_code};

/// More sites than this are counted, not described.
const MAX_SITES: usize = 6;

pub(crate) fn documentation(subject: &Subject<'_>, state: Option<&State<'_>>) -> String {
    let paragraphs = [
        vec![
            Some(headline(subject)),
            precondition(subject),
            deferral(subject),
            other_sites(subject),
        ],
        vec![sources(subject), settings(subject), state.map(|state| story(subject, state))],
        vec![swallowed(subject)],
        quotations(subject),
    ];
    let paragraphs = paragraphs.map(|all| all.into_iter().flatten().collect::<Vec<_>>().join(" "));
    paragraphs.into_iter().filter(|text| !text.is_empty()).collect::<Vec<_>>().join("\n\n")
}

fn headline(subject: &Subject<'_>) -> String {
    let Subject { site, language, .. } = *subject;
    let who = match (subject.function(), subject.class(), &site.function) {
        (who, Some(class), Some(name)) if who.starts_with('`') => {
            code_span(&format!("{class}.{name}"))
        }
        (who, ..) => who,
    };
    let who = match subject.facts.is_deferred {
        true => format!("A {} in {who}", subject.lambda()),
        false => capitalized(&who),
    };
    let what = match (&site.error_class, &site.standard_ancestor) {
        (Some(class), Some(base)) if base != class => {
            format!("this {} (a kind of {})", code_span(class), code_span(base))
        }
        (Some(class), _) => format!("this {}", code_span(class)),
        (None, _) => "this error".to_owned(),
    };
    let does = match (site.role, site.action, site.error_type) {
        (Role::Description, ..) => {
            return format!("{who} only words this error, which is raised elsewhere.");
        }
        (_, Action::Logs, _) => "logs this message".to_owned(),
        (_, Action::Builds, _) => format!("creates {what}"),
        (_, _, ErrorType::Panic) => "stops with this message".to_owned(),
        _ if matches!(language, Some(Language::Python | Language::Ruby)) => {
            format!("raises {what}")
        }
        _ if language == Some(Language::Rust) => format!("fails with {what}"),
        _ => format!("throws {what}"),
    };
    let found = subject.check.as_ref().and_then(|check| check.in_words(language));
    let handler = subject.catch.map(|catch| format!(" in the handler {}", code_span(&catch.text)));
    let reason = match (subject.failed_call(), found, site.guard.last()) {
        (Some(call), ..) => format!(" after {} returned an error", code_span(call)),
        (_, Some(found), _) => format!(" after finding that {found}"),
        _ if let Some(value) = subject.unmatched_value() => {
            format!(" when no other branch has handled the value of {}", code_span(value))
        }
        (.., Some(last)) if last.kind == ConditionKind::Case => {
            format!(" in the branch {}", code_span(&last.text))
        }
        _ => String::new(),
    };
    let block =
        if language == Some(Language::Ruby) { "the rescued code" } else { "the `try` block" };
    let cause = match (&handler, &subject.facts.attempts[..]) {
        (None, _) => String::new(),
        (_, []) => format!(" So it reports an earlier failure, inside {block}."),
        (_, calls) => format!(
            " So it reports a failure inside {block}, which calls {}.",
            listed_code(calls, "and")
        ),
    };
    format!("{who} {does}{}{reason}.{cause}", handler.unwrap_or_default())
}

/// The `if` around the one that failed, which says in which mode the check applies at all.
fn precondition(subject: &Subject<'_>) -> Option<String> {
    let [.., outer, inner] = &subject.site.guard[..] else { return None };
    let is_nested = outer.kind == ConditionKind::If && inner.kind == ConditionKind::If;
    // "That check" is the one that the headline put into words.
    subject.check.as_ref()?.in_words(subject.language)?;
    let words = Test::parse(&outer.text).in_words(subject.language).filter(|_| is_nested)?;
    Some(format!("That check is made only when {words}."))
}

fn deferral(subject: &Subject<'_>) -> Option<String> {
    let (lambda, function) = (subject.lambda(), subject.function());
    subject.facts.is_deferred.then(|| {
        format!("That happens when the {lambda} runs, which may be after {function} has returned.")
    })
}

fn other_sites(subject: &Subject<'_>) -> Option<String> {
    let sites = subject.record.sites.iter();
    let others: Vec<_> = sites
        .filter(|site| {
            site.end_line < subject.site.start_line || site.start_line > subject.site.end_line
        })
        .collect();
    let describe = |site: &&Site| {
        let found = check_of(site).and_then(|check| check.in_words(subject.language));
        let found = found
            .filter(|found| found.len() <= 80 && site.guard.last() != subject.site.guard.last());
        format!(
            "line {}{}",
            site.start_line,
            found.map(|found| format!(" ({found})")).unwrap_or_default()
        )
    };
    let places = match others.len() {
        0 => return None,
        1..=3 => listed(&others.iter().map(describe).collect::<Vec<_>>(), "and"),
        count => format!("{count} other lines of the file"),
    };
    Some(format!("Besides line {}, the same message comes from {places}.", subject.site.start_line))
}

/// Where the tested values come from.
fn sources(subject: &Subject<'_>) -> Option<String> {
    let innermost = &subject.site.guard.last().filter(|_| subject.check.is_some())?.text;
    let is_tested = |name: &str| {
        innermost
            .split(|c: char| !c.is_alphanumeric() && !"_$".contains(c))
            .any(|word| word == name)
    };
    let locals = subject
        .facts
        .locals
        .iter()
        .filter(|local| is_tested(&local.name) && Some(&*local.value) != subject.failed_call());
    let mut clauses: Vec<_> = locals
        .map(|local| format!("{} comes from {}", code_span(&local.name), code_span(&local.value)))
        .collect();
    let parameters: Vec<_> =
        subject.facts.tested_parameters.iter().filter(|name| is_tested(name)).collect();
    if !parameters.is_empty() {
        let verb = if parameters.len() == 1 { "is" } else { "are" };
        clauses.push(format!("{} {verb} passed in by the caller", listed_code(parameters, "and")));
    }
    (!clauses.is_empty()).then(|| clauses.join("; ") + ".")
}

fn settings(subject: &Subject<'_>) -> Option<String> {
    Some(format!("The conditions around it depend on {}.", named_settings(subject)?))
}

pub(crate) fn named_settings(subject: &Subject<'_>) -> Option<String> {
    let name = |Setting { kind, key }: &Setting| {
        let kind = match kind {
            SettingKind::Configuration => "configuration key",
            SettingKind::Environment => "environment variable",
            SettingKind::SystemProperty => "system property",
        };
        format!("the {kind} {}", code_span(key))
    };
    let names: Vec<_> = subject.facts.settings.iter().map(name).collect();
    (!names.is_empty()).then(|| listed(&names, "and"))
}

fn story(subject: &Subject<'_>, state: &State<'_>) -> String {
    let (field, writer) = (code_span(&state.field.name), code_span(state.writer()));
    let (code, line) = (code_span(&state.write.code), state.write.place.line);
    let mut story = match state.story {
        Story::Repeated(Some(key)) => format!(
            "{writer} itself adds to {field} (line {line}), which points to an earlier call with the same {}.",
            code_span(key)
        ),
        Story::Repeated(None) => {
            format!(
                "{writer} itself changes {field} (line {line}), which points to an earlier call."
            )
        }
        Story::TooLate => format!(
            "{writer} does {code} (line {line}), which points to a call of {} after it.",
            subject.function()
        ),
        Story::TooEarly if state.write.effect == Effect::Adds => {
            format!("It is {writer} that adds to {field} (line {line}).")
        }
        Story::TooEarly => format!("It is {writer} that sets {field} (line {line})."),
    };
    let undoes = |write: &&Write| {
        matches!(write.effect, Effect::Removes | Effect::SetsFalse | Effect::SetsNull)
            && !constructs(write)
    };
    if let Some(write) =
        state.field.writes.iter().find(undoes).filter(|_| state.story != Story::TooLate)
    {
        let (function, code) = (code_span(&write.place.function), code_span(&write.code));
        story += &format!(" {function} does {code} (line {}).", write.place.line);
    }
    if state.is_thread_local() {
        story += " The field is a `ThreadLocal`, so each thread has a value of its own.";
    }
    story
}

fn swallowed(subject: &Subject<'_>) -> Option<String> {
    let Handler { line, logs } = subject.facts.handler.as_ref()?;
    let instead = logs
        .as_deref()
        .map(|logs| format!(" It logs {}, so search the log for that.", code_span(logs)));
    Some(format!(
        "The handler on line {line} of the same function catches it and throws nothing.{}",
        instead.unwrap_or_default()
    ))
}

/// What the authors wrote, in their words.
fn quotations(subject: &Subject<'_>) -> Vec<Option<String>> {
    let (facts, function) = (subject.facts, subject.function());
    let class = subject.site.error_class.as_deref().map(code_span).unwrap_or_default();
    let quote =
        |source: String, text: &Option<String>| Some(format!("{source}: “{}”", text.as_ref()?));
    vec![
        quote("The comment above it".to_owned(), &facts.comment),
        quote(format!("The docs of {function}"), &facts.function_doc),
        quote(format!("On when it throws {class}"), &facts.throws_doc),
        quote(format!("The docs of {class}"), &facts.class_doc),
    ]
}

/// The guard of each site that has one, quoted exactly.
pub(crate) fn trigger(subject: &Subject<'_>) -> String {
    let others =
        subject.record.sites.iter().filter(|site| site.start_line != subject.site.start_line);
    let sites = [subject.site].into_iter().chain(others);
    let guarded = sites.filter(|site| site.role != Role::Description && !site.guard.is_empty());
    let mut paragraphs: Vec<_> =
        guarded.take(MAX_SITES).map(|site| guard_of(subject, site)).collect();
    let more = subject.record.sites.len() - paragraphs.len();
    if paragraphs.len() == MAX_SITES && more > 0 {
        paragraphs.push(format!("The file has the message in {more} more of its statements."));
    }
    paragraphs.join("\n\n")
}

fn guard_of(subject: &Subject<'_>, site: &Site) -> String {
    let is_deferred = subject.facts.is_deferred && site.start_line == subject.site.start_line;
    let lambda = if is_deferred { format!("a {} in ", subject.lambda()) } else { String::new() };
    let function =
        site.function.as_deref().map(|name| format!(", in {lambda}{},", code_span(name)));
    let place = format!("Line {}{}", site.start_line, function.unwrap_or_default());
    let mut clauses = Vec::new();
    for condition in &site.guard {
        let code = code_span(&condition.text);
        clauses.push(match condition.kind {
            ConditionKind::If | ConditionKind::Else => format!("when {code}"),
            ConditionKind::Case | ConditionKind::Catch | ConditionKind::Loop => {
                format!("inside {code}")
            }
        });
    }
    format!("{place} is reached only {}.", clauses.join(", and then "))
}
