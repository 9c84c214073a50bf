//! What a failed check says about an object's past, given where its fields are changed.

use throwsite_model::{Action, Effect, Field, Write};

use crate::condition::{Claim, Sense};
use crate::subject::{Subject, is_constructor};

pub(crate) struct State<'r> {
    pub field: &'r Field,
    /// The statement that the story turns on.
    pub write: &'r Write,
    pub story: Story<'r>,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Story<'r> {
    /// The field lacks what another method gives it.
    TooEarly,
    /// It has what another method gives it.
    TooLate,
    /// It has what this very function gives it, for this key if it is a collection.
    Repeated(Option<&'r str>),
}

pub(crate) fn read<'r>(subject: &Subject<'r>) -> Option<State<'r>> {
    let claims = subject
        .check
        .as_ref()
        .filter(|_| subject.catch.is_none() && !subject.facts.is_deferred)?
        .claims();
    // A line that is only logged may describe a state that is quite in order.
    let is_about_order = matches!(
        subject.record.family.as_deref(),
        Some("invalid-state-transition" | "use-after-close" | "already-exists")
    );
    if subject.site.action == Action::Logs && !is_about_order {
        return None;
    }
    // Beside other tests, a null check or a flag mostly just enables them.
    let is_decisive = |claim: &&Claim<'r>| {
        claims.len() == 1 || claim.holds && matches!(claim.sense, Sense::Contains(_))
    };
    claims.iter().filter(is_decisive).find_map(|&claim| state(subject, claim))
}

fn state<'r>(subject: &Subject<'r>, claim: Claim<'r>) -> Option<State<'r>> {
    let local = subject.facts.locals.iter().find(|local| local.name == claim.value);
    let value = local.map_or(claim.value, |local| &local.value);
    let field = subject.facts.fields.iter().find(|field| is_just(value, &field.name))?;
    let starts_as = |expected: &str| match field.initial.as_deref() {
        Some(initial) if initial.ends_with("()") => matches!(expected, "false" | "null" | "0"),
        Some(initial) => initial.ends_with(&format!("({expected})")),
        None => false,
    };
    let (is_there, effects, key): (_, &[Effect], _) = match claim.sense {
        Sense::Null(_) => (!claim.holds, &[Effect::Sets], None),
        Sense::True => (claim.holds, &[Effect::SetsTrue], None),
        Sense::Contains(key) => (claim.holds, &[Effect::Adds], Some(key)),
        Sense::Swaps(expected) if !claim.holds && starts_as(expected) => {
            (true, &[Effect::Sets, Effect::SetsTrue], None)
        }
        _ => return None,
    };
    let writes: Vec<_> =
        field.writes.iter().filter(|write| effects.contains(&write.effect)).collect();
    let is_own = |write: &&&'r Write| {
        subject
            .site
            .function_lines
            .is_some_and(|(first, last)| (first..=last).contains(&write.place.line))
    };
    // What a constructor sets says nothing about the order of later calls.
    if writes.iter().any(|write| constructs(write)) {
        return None;
    }
    let is_later = |write: &&&Write| {
        write.place.line > subject.site.end_line || matches!(claim.sense, Sense::Swaps(_))
    };
    let (write, story) = match (is_there, writes.iter().find(is_own), &writes[..]) {
        (true, Some(own), _) if is_later(&own) => (*own, Story::Repeated(key)),
        (true, None, &[only]) if field.more_writes == 0 && key.is_none() => (only, Story::TooLate),
        (false, None, &[only]) if field.more_writes == 0 => (only, Story::TooEarly),
        _ => return None,
    };
    Some(State { field, write, story })
}

/// Whether code is a field, or what its atomic or thread-local holds.
fn is_just(code: &str, field: &str) -> bool {
    let code = code.strip_suffix(".get()").or(code.strip_suffix(".Load()")).unwrap_or(code);
    let object = code.strip_suffix(field);
    // Go has no word for `this`, and calls it by a letter or two.
    object.is_some_and(|object| {
        matches!(object, "" | "@" | "this." | "self." | "$this->" | "this->")
            || object.len() <= 3 && object.ends_with('.')
    })
}

impl State<'_> {
    pub(crate) fn writer(&self) -> &str {
        self.write.place.function.rsplit('.').next().unwrap_or_default()
    }

    /// The public calls that lead to the write. One that the message names comes first.
    pub(crate) fn entries(&self, subject: &Subject<'_>) -> (Vec<&str>, bool) {
        let name = |call: &str| call.split('(').next().unwrap_or_default().to_lowercase();
        let own = subject.site.function.as_deref().map(str::to_lowercase);
        let mut calls: Vec<_> = self
            .write
            .callers
            .iter()
            .map(String::as_str)
            .filter(|call| Some(name(call)) != own)
            .collect();
        let message = subject.record.template().wording().to_lowercase();
        let is_named = |call: &str| {
            message
                .split(|c: char| !c.is_alphanumeric() && c != '_')
                .any(|word| word.starts_with(&name(call)))
        };
        calls.sort_by_key(|call| !is_named(call));
        let is_clear = calls.len() == 1 || calls.first().is_some_and(|call| is_named(call));
        (calls, is_clear)
    }

    pub(crate) fn is_thread_local(&self) -> bool {
        self.field.type_name.as_deref() == Some("ThreadLocal")
    }
}

pub(crate) fn constructs(write: &Write) -> bool {
    write.place.function.split_once('.').is_some_and(|(class, name)| is_constructor(name, class))
}
