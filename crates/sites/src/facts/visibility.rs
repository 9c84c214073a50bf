//! Whether code outside a library can call a function.

use throwsite_model::Language;

use super::text::has_word;
use crate::form::{Function, Span};
use crate::symbols::Source;

pub(super) fn is_public(source: &Source<'_>, function: &Function) -> bool {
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
        Language::Ruby | Language::Cpp => label(classes.clone().next().map(|class| class.span))
            .is_none_or(|label| label == "public"),
        _ => !name.starts_with(['#', '_']) && !is_hidden(head),
    };
    (is_open || name == "main")
        && !function.is_private
        && !classes.any(|class| is_hidden(head_of(source, class.span, &class.name)))
}

/// The modifiers of a declaration: what it has before its name.
pub(super) fn head_of<'t>(source: &Source<'t>, span: Span, name: &str) -> &'t str {
    let text = span.of(source.text);
    let text = &text[..text.floor_char_boundary(1000)];
    let mut places = text.match_indices(name).map(|(at, _)| at);
    let at = places.find(|&at| {
        text[..at].ends_with(char::is_whitespace)
            && !text[at + name.len()..].starts_with(super::text::is_word)
    });
    &text[..at.unwrap_or(0)]
}
