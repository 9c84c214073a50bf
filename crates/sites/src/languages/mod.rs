//! One module for each language: its grammar, how its syntax maps to the shared form, and what its
//! standard library and well-known helpers do. `docs/adding-a-language.md` has the recipe.

mod c;
mod csharp;
mod go;
mod hazards;
mod java;
mod javascript;
mod kotlin;
mod php;
mod python;
mod ruby;
mod rust;
mod scala;

use std::sync::{LazyLock, OnceLock};

use rustc_hash::FxHashMap;
use throwsite_model::Language;

use crate::ParseError;
use crate::eval::{Dialect, NamedPlaceholders, Row};
use crate::form::{Arg, Kind};
use crate::lower::Lowering;
use crate::syntax::{Grammar, Node, Syntax};

pub(crate) fn rules_for(path: &str) -> Option<&'static Rules> {
    Some(match Language::of_path(path)? {
        Language::Java => &java::RULES,
        Language::Python => &python::RULES,
        Language::JavaScript => &javascript::JAVASCRIPT,
        Language::TypeScript if path.ends_with('x') => &javascript::TSX,
        Language::TypeScript => &javascript::TYPESCRIPT,
        Language::Go => &go::RULES,
        Language::Rust => &rust::RULES,
        Language::C => &c::C,
        Language::Cpp => &c::CPP,
        Language::CSharp => &csharp::RULES,
        Language::Ruby => &ruby::RULES,
        Language::Php => &php::RULES,
        Language::Kotlin => &kotlin::RULES,
        Language::Scala => &scala::RULES,
    })
}

/// How far a name reaches without an import.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Reach {
    File,
    Folder,
    Repo,
}

pub(crate) struct Rules {
    /// Languages of one family can name each other's declarations.
    pub family: Language,
    pub grammar: fn() -> tree_sitter::Language,
    /// Rewrites, byte for byte, what the grammar could not read.
    pub mask: Option<fn(&str) -> Vec<u8>>,
    /// Likewise for what the grammar would not survive.
    pub defuse: fn(&str) -> hazards::Defused<'_>,
    /// A quicker way to the syntax, which may decline a text.
    pub shortcut: Option<for<'t> fn(&'static Grammar, &'t str) -> Option<Syntax<'t>>>,
    /// Kinds of node that are only ever read as text. Not walking into them saves much of a scan.
    pub leaves: &'static [&'static str],
    /// Maps a node to the shared form, or leaves it to the mapping that most grammars share.
    pub lower: fn(&mut Lowering<'_>, Node<'_>) -> Option<Kind>,
    /// Reads a named or spread argument.
    pub arg: fn(&mut Lowering<'_>, Node<'_>) -> Option<Arg>,
    /// The operators that join text and negate, and the word for no value.
    pub concat: &'static str,
    pub not: &'static str,
    pub null: &'static str,
    /// Whether a case that is a name in lower case takes any value, under that name.
    pub patterns_bind: bool,
    pub reach: Reach,
    /// Whether a method can name a member without `this`.
    pub implicit_this: bool,
    /// Whether a function's last expression is its result.
    pub implicit_return: bool,
    /// Whether a class can gain members in another file.
    pub open_classes: bool,
    /// The functions that never return, by standard or by custom.
    pub exits: &'static [&'static str],
    /// Whether functions of one name are told apart by their parameters.
    pub overloads: bool,
    /// Whether an object is made by calling its class, with no `new`.
    pub constructs_by_call: bool,
    /// Whether it is an `Error` method, and not its name or parent, that makes a type an error.
    pub is_error_by_method: bool,
    /// Whether an error's text is written to a formatter rather than returned.
    pub writes_descriptions: bool,
    /// Whether an assertion joins the arguments after its test, as `console.assert` does.
    pub joins_arguments: bool,
    pub named_placeholders: NamedPlaceholders,
    /// The dialects that a format may be in when nothing says which, the likeliest first.
    pub dialects: &'static [Dialect],
    /// The methods in which an error spells out its text.
    pub describers: &'static [&'static str],
    /// Lines of `Parent: Child Child`.
    pub standard_classes: &'static str,
    /// The text that a standard class puts around its one argument, where that is no sentence.
    pub standard_messages: &'static [(&'static str, &'static str)],
    pub rows: &'static [&'static [Row]],
    pub built: Built,
}

/// What is built from a language's rules on first use.
pub(crate) struct Built {
    grammar: OnceLock<Grammar>,
    parents: OnceLock<FxHashMap<&'static str, &'static str>>,
    rows: OnceLock<FxHashMap<&'static str, Vec<&'static Row>>>,
}

impl Rules {
    /// What most languages do. Each module overrides the rest.
    const fn new(family: Language, grammar: fn() -> tree_sitter::Language) -> Rules {
        Rules {
            family,
            grammar,
            mask: None,
            defuse: hazards::none,
            shortcut: None,
            leaves: &[],
            lower: |_, _| None,
            arg: |_, _| None,
            concat: "+",
            not: "!",
            null: "null",
            patterns_bind: false,
            reach: Reach::File,
            implicit_this: false,
            implicit_return: false,
            open_classes: false,
            exits: &[],
            overloads: false,
            constructs_by_call: false,
            is_error_by_method: false,
            writes_descriptions: false,
            joins_arguments: false,
            named_placeholders: NamedPlaceholders::Arguments,
            dialects: &[Dialect::Printf, Dialect::Braces],
            describers: &[],
            standard_classes: "",
            standard_messages: &[],
            rows: &[],
            built: Built {
                grammar: OnceLock::new(),
                parents: OnceLock::new(),
                rows: OnceLock::new(),
            },
        }
    }

    pub(crate) fn grammar(&'static self) -> &'static Grammar {
        self.built.grammar.get_or_init(|| Grammar::new((self.grammar)(), self.leaves))
    }

    pub(crate) fn parse<'t>(&'static self, text: &'t str) -> Result<Syntax<'t>, ParseError> {
        if let Some(syntax) = self.shortcut.and_then(|shortcut| shortcut(self.grammar(), text)) {
            return Ok(syntax);
        }
        let code = self.mask.map_or_else(|| (self.defuse)(text), |mask| Ok(mask(text).into()))?;
        Syntax::new(self.grammar(), text, &code, 0)
    }

    /// The parent of one of the language's own error classes: empty for the root.
    pub(crate) fn standard_parent(&self, class: &str) -> Option<&'static str> {
        let parents = self.built.parents.get_or_init(|| {
            let lines = self.standard_classes.lines().filter_map(|line| line.split_once(':'));
            let pairs = |(parent, children): (&'static str, &'static str)| {
                children.split_whitespace().map(move |child| (child, parent.trim()))
            };
            lines.flat_map(pairs).collect()
        });
        parents.get(class).copied()
    }

    /// The rows for calls of this name, the language's own before those that all share.
    pub(crate) fn rows_named(&self, name: &str) -> &[&'static Row] {
        let rows = self.built.rows.get_or_init(|| {
            let mut rows: FxHashMap<_, Vec<_>> = FxHashMap::default();
            for row in self.rows.iter().copied().flatten().chain(crate::eval::SHARED_ROWS) {
                row.names
                    .split_whitespace()
                    .for_each(|name| rows.entry(name).or_default().push(row));
            }
            rows
        });
        rows.get(name).map_or(&[], Vec::as_slice)
    }
}

/// A language's rules, built when the first of its files is met.
type Lazy = LazyLock<Rules>;
