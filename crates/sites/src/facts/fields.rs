//! The fields that a guard reads, and where its file changes them.

use throwsite_model::{Effect, Field, Language, Write};

use super::graph::{Change, Func, Graph};
use super::text::short_quote;
use super::usage::bare_call;
use crate::form::{Call, Expr, Function, Kind};
use crate::symbols::{FileId, Item};

const MAX_FIELDS: usize = 2;
const MAX_WRITES: usize = 3;
const MAX_CALLERS: usize = 4;

/// Each field among `members` that the file changes, with its value if it only ever gets one.
pub(super) fn read<'a>(
    graph: &Graph<'_, 'a>,
    file: FileId,
    function: Option<&'a Function>,
    members: &[(String, bool)],
) -> Vec<(Field, Option<&'a Expr>)> {
    let mut fields: Vec<(Field, _)> = Vec::new();
    for (name, is_own) in members {
        if fields.len() < MAX_FIELDS && fields.iter().all(|(field, _)| field.name != *name) {
            fields.extend(field(graph, file, function, name, *is_own));
        }
    }
    fields
}

fn field<'a>(
    graph: &Graph<'_, 'a>,
    file: FileId,
    function: Option<&'a Function>,
    name: &str,
    is_own: bool,
) -> Option<(Field, Option<&'a Expr>)> {
    let (source, changes) = (&graph.symbols.sources[file], graph.changes_of(file, name));
    let name = changes.first()?.name;
    let classes = function.map(|function| graph.types.around(file, function)).unwrap_or_default();
    let reach = if is_own {
        1
    } else if source.rules?.implicit_this {
        classes.len()
    } else {
        0
    };
    let declared = classes.iter().take(reach).find_map(|&class| graph.types.field(class, name));
    let (owner, variable) = match declared {
        Some((class, variable)) => {
            (Some(class.name), Some(variable).filter(|_| class.file == file))
        }
        None if is_own => (Some(classes.first()?.name), None),
        None => match graph.symbols.in_file(file, "", name).first()?.item {
            Item::Variable(variable) => (None, Some(variable)),
            _ => return None,
        },
    };
    // `this.name` is filed under the class that writes it, which may have inherited it.
    let own =
        classes.first().map(|class| class.name).filter(|_| owner.is_some() && variable.is_none());
    let is_this_field =
        |change: &&Change<'a>| change.owner == owner || own.is_some() && change.owner == own;
    let changes: Vec<_> = changes.iter().filter(is_this_field).collect();

    let write = |change: &&Change<'a>| {
        let func = Func { file, function: change.by };
        let entries = graph
            .entries(func)
            .into_iter()
            .filter(|entry| !entry.function.is_constructor)
            .take(MAX_CALLERS);
        Some(Write {
            code: short_quote(source, change.span)?,
            place: graph.place(func, change.span.start()),
            effect: change.effect,
            callers: entries
                .filter_map(|entry| bare_call(entry.function, Language::of_path(source.path)?))
                .collect(),
        })
    };
    let writes: Vec<_> = changes.iter().filter_map(write).take(MAX_WRITES).collect();
    // A text that a method assigns is listed as a variable too, but is no declaration.
    let is_declared =
        |value: &&Expr| changes.iter().all(|change| !change.span.contains(value.span));
    let initial = variable.and_then(|variable| variable.value.as_ref()).filter(is_declared);
    let value = if let [only] = changes[..] { only.value } else { None };
    let field = Field {
        name: name.to_owned(),
        type_name: variable.and_then(|variable| variable.type_name.as_deref()).map(str::to_owned),
        initial: initial.and_then(|value| short_quote(source, value.span)),
        more_writes: (changes.len() - writes.len()) as u32,
        writes,
    };
    (!field.writes.is_empty()).then_some((field, value))
}

pub(super) fn effect_of_value(value: &Expr) -> Effect {
    match value.kind {
        Kind::Bool(true) => Effect::SetsTrue,
        Kind::Bool(false) => Effect::SetsFalse,
        Kind::Null => Effect::SetsNull,
        _ => Effect::Sets,
    }
}

/// What a method of the standard collections and atomics does to its object.
pub(super) fn effect_of_call(call: &Call) -> Option<Effect> {
    Some(match (&*call.name, &call.args[..]) {
        ("set" | "lazySet" | "getAndSet" | "Store", [value])
        | ("compareAndSet" | "CompareAndSwap", [_, value])
        | ("store", [value, ..]) => effect_of_value(&value.value),
        ("incrementAndGet" | "decrementAndGet" | "getAndIncrement" | "getAndDecrement", [])
        | ("addAndGet" | "getAndAdd", [_]) => Effect::Sets,
        ("add" | "Add" | "addAll" | "append" | "extend" | "push" | "push_back" | "offer", [_])
        | (
            "put" | "putIfAbsent" | "computeIfAbsent" | "set" | "setdefault" | "Add" | "Store",
            [_, _],
        )
        | ("putAll" | "insert" | "emplace", _) => Effect::Adds,
        ("remove" | "Remove" | "clear" | "Clear" | "pop" | "poll" | "discard" | "erase", _) => {
            Effect::Removes
        }
        _ => return None,
    })
}
