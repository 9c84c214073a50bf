//! Whether code outside a library can call a function.

use throwsite_model::Language;

use super::graph::{Func, Graph};
use super::text::{has_word, is_word};
use crate::form::Span;
use crate::symbols::Source;

pub(super) fn is_public(graph: &Graph<'_, '_>, func: Func<'_>) -> bool {
    let (source, function) = (&graph.symbols.sources[func.file], func.function);
    let (Some(name), Some(language)) = (function.name.as_deref(), Language::of_path(source.path))
    else {
        return false;
    };
    let head = head_of(source, function.span, name);
    let is_hidden =
        |head: &str| ["private", "protected", "internal"].iter().any(|w| has_word(head, w));
    let mut classes = source.unit.classes.iter().filter(|class| class.span.contains(function.span));
    // The nearest label above it in its class, such as `private:`.
    let label = |class: Option<Span>| {
        let above = Span::new(class?.start(), function.span.start()).of(source.text);
        let labels = above.lines().rev().map(|line| line.trim().trim_end_matches(':'));
        labels.into_iter().find(|line| matches!(*line, "public" | "private" | "protected"))
    };
    let is_open = match language {
        Language::Java | Language::CSharp => has_word(head, "public") || has_word(head, "default"),
        Language::Go => name.starts_with(char::is_uppercase),
        Language::Rust => head.contains("pub "),
        Language::Python => !name.starts_with('_') || name.ends_with("__"),
        Language::Ruby => label(classes.clone().next().map(|class| class.span))
            .is_none_or(|label| label == "public"),
        Language::Cpp if function.owner.is_some() => {
            let all = declarations(graph, func);
            !all.is_empty() && all.iter().all(|declaration| declaration.is_public)
        }
        _ => !name.starts_with(['#', '_']) && !is_hidden(head),
    };
    (is_open || name == "main")
        && !function.is_private
        && !classes.any(|class| is_hidden(head_of(source, class.span, &class.name)))
}

/// What a C++ class says of a method, which the method's definition does not repeat.
pub(super) struct Declaration {
    is_public: bool,
    pub is_static: bool,
}

/// One for each overload. A method whose class was not scanned has none.
pub(super) fn declarations(graph: &Graph<'_, '_>, func: Func<'_>) -> Vec<Declaration> {
    let (Some(owner), Some(name)) = (&func.function.owner, func.function.name.as_deref()) else {
        return Vec::new();
    };
    let Some((home, class)) = graph.types.class_called(func.file, owner) else { return Vec::new() };
    let text = class.span.of(home.text);
    let mut is_public = !text.starts_with("class");
    let (mut found, mut depth) = (Vec::new(), 0);
    for line in text.lines().filter_map(|line| line.split("//").next()) {
        if depth == 1 {
            if let Some((label @ ("public" | "private" | "protected"), _)) =
                line.trim().split_once(':')
            {
                is_public = label == "public";
            }
            let head = line.split_once('(').and_then(|(head, _)| head.strip_suffix(name));
            if let Some(head) = head.filter(|head| !head.ends_with(is_word)) {
                found.push(Declaration { is_public, is_static: has_word(head, "static") });
            }
        }
        depth = (depth + line.matches('{').count()).saturating_sub(line.matches('}').count());
    }
    found
}

/// The modifiers of a declaration: what it has before its name.
pub(super) fn head_of<'t>(source: &Source<'t>, span: Span, name: &str) -> &'t str {
    let text = span.of(source.text);
    let text = &text[..text.floor_char_boundary(1000)];
    // Kotlin writes `fun Pot.glaze()`.
    let has_receivers = Language::of_path(source.path) == Some(Language::Kotlin);
    let mut places = text.match_indices(name).map(|(at, _)| at);
    let at = places.find(|&at| {
        text[..at].ends_with(|c: char| c.is_whitespace() || has_receivers && c == '.')
            && !text[at + name.len()..].starts_with(is_word)
    });
    &text[..at.unwrap_or(0)]
}
