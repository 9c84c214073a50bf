//! How a caller writes a call of a function.

use throwsite_model::Language;

use super::graph::{Func, Graph};
use super::text::{has_word, is_word};
use super::visibility::{declarations, head_of};
use crate::form::{Function, Param, ParamKind};
use crate::names;
use crate::symbols::Source;

/// A call with more arguments is no example.
const MAX_ARGUMENTS: usize = 6;

/// `add(pot, count)`, with the parameters' own names.
pub(super) fn bare_call(function: &Function, language: Language) -> Option<String> {
    let name = function.name.as_deref().filter(|name| name.starts_with(is_word))?;
    Some(format!("{name}({})", arguments(function, language)?))
}

/// `shelf.add(pot, count)`, `Shelf.of(pots)` or `new Shelf(size)`.
pub(super) fn call(graph: &Graph<'_, '_>, func: Func<'_>) -> Option<String> {
    let (source, function) = (&graph.symbols.sources[func.file], func.function);
    let (language, name) = (Language::of_path(source.path)?, function.name.as_deref()?);
    let (head, text) = (head_of(source, function.span, name), source.text);
    let above =
        text[..function.span.start()].trim_end().rsplit('\n').next().unwrap_or_default().trim();
    // A property or an operator is not called by its name.
    let is_accessor = ["get", "set", "operator"].iter().any(|word| has_word(head, word))
        || above.ends_with("property")
        || above.ends_with(".setter");
    // In JavaScript it may be a constructor that needs `new`, or a component.
    let is_unclear = source.rules?.family == Language::JavaScript
        && function.owner.is_none()
        && names::is_capitalized(name);
    if is_unclear
        || is_accessor
        || !is_called_plainly(source, language, function, head)
        || name == "main"
        || name.starts_with("__") && !function.is_constructor
        || name.ends_with('=')
    {
        return None;
    }
    let awaits = if has_word(head, "async") && language != Language::Rust { "await " } else { "" };
    let Some(class) = function.owner.as_deref() else {
        return Some(format!("{awaits}{}", bare_call(function, language)?));
    };
    if function.is_constructor {
        let (before, after) = match language {
            Language::Ruby => ("", ".new"),
            Language::Python | Language::Kotlin | Language::Cpp => ("", ""),
            _ => ("new ", ""),
        };
        return Some(format!("{before}{class}{after}({})", arguments(function, language)?));
    }
    let opening = function.span.of(text).lines().next().unwrap_or_default();
    let is_static = has_word(head, "static")
        || matches!(above, "@staticmethod" | "@classmethod")
        || language == Language::Cpp && declarations(graph, func).iter().any(|d| d.is_static)
        || matches!(language, Language::Kotlin | Language::Scala) && is_in_object(text, function)
        || language == Language::Ruby && opening.contains(" self.")
        || language == Language::Rust
            && !function.span.of(text).split('{').next().is_some_and(|head| has_word(head, "self"));
    // A Ruby module's methods end up on whatever includes or extends it.
    let holder = || {
        source
            .unit
            .classes
            .iter()
            .filter(|class| class.span.contains(function.span))
            .max_by_key(|class| class.span.start())
    };
    if language == Language::Ruby && !is_static && holder()?.span.of(text).starts_with("module") {
        return None;
    }
    let noun = names::words(class).last()?.to_lowercase();
    let is_taken =
        function.params.iter().any(|param| *param.name == noun) || KEYWORDS.contains(&&*noun);
    let object = if is_taken { "instance" } else { &noun };
    let object = match (is_static, language) {
        (true, Language::Php | Language::Rust | Language::Cpp) => format!("{class}::"),
        (true, _) => format!("{class}."),
        (false, Language::Php) => format!("${object}->"),
        (false, _) => format!("{object}."),
    };
    Some(format!("{awaits}{object}{}", bare_call(function, language)?))
}

/// Whether a call is just the name and one list of arguments. That is not so of a property, an
/// `init` block, an extension, or a function with `out` parameters or several lists of them.
fn is_called_plainly(
    source: &Source<'_>,
    language: Language,
    function: &Function,
    head: &str,
) -> bool {
    use Language::{CSharp, Java, Kotlin, Scala};
    if !matches!(language, CSharp | Java | Kotlin | Scala) {
        return true;
    }
    let end = function.body.as_ref().map_or(function.span.end(), |body| body.span.start());
    let signature = source.text.get(function.span.start()..end).unwrap_or_default();
    let name = function.name.as_deref().unwrap_or_default();
    let rest = signature.get(head.len()..).unwrap_or_default();
    // Kotlin and Scala call their constructors `constructor` and `this`.
    let has_list = match rest.strip_prefix(name) {
        Some(rest) => rest.trim_start().starts_with('('),
        None => function.is_constructor && signature.contains('('),
    };
    has_list
        && match language {
            Kotlin => !head.ends_with('.'),
            Scala => !rest.split_whitespace().collect::<String>().contains(")("),
            CSharp => !has_word(rest, "out") && !has_word(rest, "ref"),
            _ => true,
        }
}

/// Whether the nearest line above that is indented less opens a named or a companion `object`.
fn is_in_object(text: &str, function: &Function) -> bool {
    let indent = |line: &str| line.len() - line.trim_start().len();
    let mut lines = text[..function.span.start()].rsplit('\n');
    let own = lines.next().unwrap_or_default();
    let opens = |line: &&str| {
        indent(line) < indent(own) && line.trim_start().starts_with(char::is_alphabetic)
    };
    let opening = if own.trim().is_empty() { lines.find(opens) } else { Some(own) };
    opening.is_some_and(|line| {
        !line.contains("object :") && line.split_whitespace().take(3).any(|word| word == "object")
    })
}

/// Words that end the name of a class but cannot name a variable.
const KEYWORDS: &[&str] = &[
    "class",
    "type",
    "interface",
    "function",
    "object",
    "module",
    "package",
    "import",
    "enum",
    "int",
    "long",
    "double",
    "float",
    "boolean",
    "byte",
    "char",
    "string",
    "map",
    "switch",
    "case",
    "default",
    "impl",
    "in",
    "base",
    "range",
    "select",
    "lambda",
    "operator",
    "event",
    "lock",
];

fn arguments(function: &Function, language: Language) -> Option<String> {
    let given = function.params.iter().filter(|param| param.kind != ParamKind::Keywords);
    let argument = |Param { name, kind, is_keyword_only, .. }: &Param| {
        let (before, after) = if *kind == ParamKind::Rest { spread(language) } else { ("", "") };
        let sign = if language == Language::Ruby { ": " } else { "=" };
        let key = if *is_keyword_only { format!("{name}{sign}") } else { String::new() };
        (!name.is_empty() && name.chars().all(is_word))
            .then(|| format!("{key}{before}{name}{after}"))
    };
    let all: Vec<_> = given.take(MAX_ARGUMENTS + 1).map(argument).collect::<Option<_>>()?;
    (all.len() <= MAX_ARGUMENTS).then(|| all.join(", "))
}

/// What stands before and after a list, to pass its items as arguments.
fn spread(language: Language) -> (&'static str, &'static str) {
    match language {
        Language::Python | Language::Ruby | Language::Kotlin => ("*", ""),
        Language::JavaScript | Language::TypeScript | Language::Php => ("...", ""),
        Language::Go => ("", "..."),
        Language::Scala => ("", ": _*"),
        _ => ("", ""),
    }
}
