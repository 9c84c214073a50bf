//! What the checks on written prose need to know of code: whether it parses, and what it names.

use throwsite_model::Language;

use crate::form::{Expr, Kind, Unit};
use crate::languages::rules_for;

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
            push_operands(expr, &mut pending);
        }
    }
}

fn push_operands<'a>(expr: &'a Expr, pending: &mut Vec<&'a Expr>) {
    match &expr.kind {
        Kind::Opaque(all) | Kind::Interpolation(all) | Kind::List(all) | Kind::Block(all) => {
            pending.extend(all);
        }
        Kind::Concat(all) => pending.extend(all),
        Kind::Index(pair) | Kind::Binary(_, pair) => pending.extend(&**pair),
        Kind::If(parts) => pending.extend(&**parts),
        Kind::Map(pairs) => pending.extend(pairs.iter().flat_map(|(key, value)| [key, value])),
        Kind::Member(one, _) | Kind::Not(one) | Kind::Throw(one) | Kind::Return(one) => {
            pending.push(one);
        }
        Kind::Call(call) => {
            pending.extend(call.receiver.iter().chain(call.args.iter().map(|arg| &arg.value)));
        }
        Kind::Assign(assign) => pending.extend([&assign.target, &assign.value]),
        Kind::Switch(switch) => {
            pending.push(&switch.subject);
            pending.extend(switch.cases.iter().map(|case| &case.body));
        }
        Kind::Loop(it) => pending.extend([&it.subject, &it.body]),
        Kind::Try(it) => {
            pending.extend([&it.body, &it.finally]);
            pending.extend(it.catches.iter().map(|catch| &catch.body));
        }
        _ => {}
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
        let tree = rules.grammar().parse(format!("{before}\n{snippet}\n{after}\n").as_bytes());
        tree.is_ok_and(|tree| !tree.root_node().has_error())
    })
}

/// Whether the language of `path` itself has an error class of this name.
pub fn is_standard_class(path: &str, class: &str) -> bool {
    rules_for(path).is_some_and(|rules| rules.standard_parent(class).is_some())
}
