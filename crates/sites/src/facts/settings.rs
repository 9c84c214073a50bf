//! The configuration keys and environment variables that expressions read.

use throwsite_model::{Setting, SettingKind};

use super::graph::Graph;
use crate::form::{Expr, Function, Kind, Variable};
use crate::names;
use crate::symbols::{FileId, Item, Type};
use crate::walk::descend;

const MAX_SETTINGS: usize = 4;

/// The last word in the name of an object that holds configuration.
const STORES: &[&str] =
    &["conf", "config", "configuration", "cfg", "props", "properties", "settings", "viper"];

pub(super) fn read<'e, 'a: 'e>(
    graph: &Graph<'_, 'a>,
    file: FileId,
    function: Option<&'a Function>,
    values: impl Iterator<Item = &'e &'a Expr>,
) -> Vec<Setting> {
    let mut settings = Vec::new();
    let text = |key: &'a Expr| {
        let classes = function.map(|function| graph.types.around(file, function));
        text_of(graph, file, &classes.unwrap_or_default(), key, 4)
    };
    for value in values {
        descend(value, &mut |expr| {
            let found = setting(expr, text).filter(|setting| is_key(&setting.key));
            if let Some(found) = found.filter(|found| !settings.contains(found)) {
                settings.push(found);
            }
            true
        });
    }
    settings.truncate(MAX_SETTINGS);
    settings
}

fn setting<'a>(expr: &'a Expr, text: impl Fn(&'a Expr) -> Option<String>) -> Option<Setting> {
    let (kind, key) = match &expr.kind {
        Kind::Member(object, name) if names::is_constant_case(name) => {
            // `process.env.HOME`, or a settings module's `settings.DEBUG`.
            let is_store = matches!(object.last_name(), Some("env" | "settings"));
            (store(object).filter(|_| is_store)?, name.to_string())
        }
        Kind::Index(pair) => (store(&pair[0])?, text(&pair[1])?),
        Kind::Call(call) => {
            let object = call.receiver.as_ref();
            let kind = match (object.and_then(Expr::last_name), &*call.name) {
                (_, "getenv" | "Getenv" | "LookupEnv" | "GetEnvironmentVariable") => {
                    SettingKind::Environment
                }
                (Some("env"), "var" | "var_os") => SettingKind::Environment,
                (Some("System"), "getProperty") | (Some("Boolean"), "getBoolean") => {
                    SettingKind::SystemProperty
                }
                (_, name) if takes_key(name) => store(object?)?,
                _ => return None,
            };
            (kind, text(&call.args.first()?.value)?)
        }
        _ => return None,
    };
    Some(Setting { kind, key })
}

/// `getInt` takes a key, but `getPort` may take a default.
fn takes_key(method: &str) -> bool {
    const KINDS: &[&str] = &[
        "key", "property", "value", "raw", "trimmed", "string", "strings", "int", "integer",
        "long", "float", "double", "bool", "boolean", "enum", "class", "classes", "time",
        "duration", "password",
    ];
    names::starts_with_word(method, &["get", "fetch", "contains", "has", "getint", "getboolean"])
        && names::words(method).nth(1).is_none_or(|kind| names::is_any(kind, KINDS))
}

fn store(object: &Expr) -> Option<SettingKind> {
    let name = match &object.kind {
        Kind::Call(call) => &call.name,
        Kind::Member(outer, name)
            if &**name == "env" && outer.last_name() == Some("process")
                || &**name == "environ" && outer.last_name() == Some("os") =>
        {
            return Some(SettingKind::Environment);
        }
        _ => object.last_name()?,
    };
    match name {
        "ENV" | "_ENV" | "$_ENV" | "getenv" => Some(SettingKind::Environment),
        _ => names::ends_with_word(name, STORES).then_some(SettingKind::Configuration),
    }
}

fn is_key(key: &str) -> bool {
    key.contains(char::is_alphabetic) && key.len() <= 120 && !key.contains(char::is_whitespace)
}

/// The text of a literal, a constant, or a concatenation of those.
fn text_of<'a>(
    graph: &Graph<'_, 'a>,
    file: FileId,
    classes: &[Type<'a>],
    expr: &'a Expr,
    reach: u32,
) -> Option<String> {
    let reach = reach.checked_sub(1)?;
    let field = |class, name| {
        graph.types.field(class, name).map(|(class, field)| (class.file, Some(class), field))
    };
    let (home, class, variable): (_, _, &Variable) = match &expr.kind {
        Kind::Literal(text) => return Some(text.to_string()),
        Kind::Concat(parts) => {
            let parts = Some(parts).filter(|parts| parts.len() <= 6)?;
            return parts.iter().map(|part| text_of(graph, file, classes, part, reach)).collect();
        }
        Kind::Member(object, name) => field(graph.types.named(file, object.last_name()?)?, name)?,
        Kind::Name(name) => classes.iter().find_map(|&class| field(class, name)).or_else(|| {
            let symbol = *graph.symbols.global(file, name).first()?;
            let Item::Variable(variable) = symbol.item else { return None };
            let class =
                variable.owner.as_deref().and_then(|owner| graph.types.named(symbol.file, owner));
            Some((symbol.file, class, variable))
        })?,
        _ => return None,
    };
    let value = variable.value.as_ref().filter(|_| variable.is_constant)?;
    text_of(graph, home, class.as_slice(), value, reach)
}
