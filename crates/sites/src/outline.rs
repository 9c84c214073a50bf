//! What the checks on written prose need to know of code: whether it parses, and what it names.

use throwsite_model::Language;

use crate::form::{Kind, Unit};
use crate::languages::rules_for;
use crate::walk::children;

/// One name in a file.
#[derive(Clone, Copy, Debug)]
pub enum Mention<'a> {
    Class {
        name: &'a str,
        parents: &'a [Box<str>],
    },
    /// A method or a field, with the type that a field is declared with.
    Member {
        owner: &'a str,
        name: &'a str,
        type_name: Option<&'a str>,
    },
    /// Any other name that the file declares or uses, or a string literal.
    Text(&'a str),
}

impl Unit {
    pub fn mentions<'a>(&'a self, mut visit: impl FnMut(Mention<'a>)) {
        let member = |owner: &'a Option<Box<str>>, name, type_name| match owner {
            Some(owner) => Mention::Member { owner, name, type_name },
            None => Mention::Text(name),
        };
        let mut pending = vec![&self.body];
        for class in &self.classes {
            visit(Mention::Class { name: &class.name, parents: &class.parents });
            pending.push(&class.body);
        }
        for function in &self.functions {
            function.name.iter().for_each(|name| visit(member(&function.owner, name, None)));
            function.params.iter().for_each(|param| visit(Mention::Text(&param.name)));
            pending.extend(&function.body);
        }
        for variable in &self.variables {
            visit(member(&variable.owner, &variable.name, variable.type_name.as_deref()));
            pending.extend(&variable.value);
        }
        self.imports.iter().for_each(|import| visit(Mention::Text(&import.name)));
        self.messages.iter().for_each(|(key, _)| visit(Mention::Text(key)));
        while let Some(expr) = pending.pop() {
            match &expr.kind {
                Kind::Literal(text) | Kind::Name(text) | Kind::Member(_, text) => {
                    visit(Mention::Text(text));
                }
                Kind::Call(call) => visit(Mention::Text(&call.name)),
                _ => {}
            }
            children(expr, |operand| pending.push(operand));
        }
    }
}

/// Whether a snippet in the language of `path` is a file, some statements or some members.
pub fn snippet_parses(path: &str, snippet: &str) -> bool {
    let (Some(language), Some(rules)) = (Language::of_path(path), rules_for(path)) else {
        return false;
    };
    let frames: &[(&str, &str)] = match language {
        Language::Python | Language::Ruby => &[("", "")],
        Language::Php if snippet.trim_start().starts_with("<?") => &[("", "")],
        Language::Php => &[("<?php", ""), ("<?php class C {", "}")],
        Language::Rust => &[("", ""), ("fn f() {", "}")],
        Language::Go => &[("", ""), ("func f() {", "}")],
        Language::C | Language::Cpp | Language::CSharp => &[("", ""), ("void f() {", "}")],
        _ => &[("", ""), ("class C {", "}")],
    };
    frames.iter().any(|(before, after)| {
        let text = format!("{before}\n{snippet}\n{after}\n");
        let tree = (rules.defuse)(&text).and_then(|code| rules.grammar().parse(&code));
        tree.is_ok_and(|tree| !tree.root_node().has_error())
    })
}

/// Whether the language of `path` itself has an error class of this name.
pub fn is_standard_class(path: &str, class: &str) -> bool {
    rules_for(path).is_some_and(|rules| rules.standard_parent(class).is_some())
}
