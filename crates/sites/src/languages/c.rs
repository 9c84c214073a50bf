//! C and C++, whose grammar only adds to C's.

use std::sync::LazyLock;

use regex::Regex;
use throwsite_model::{Language, Severity};

use super::{Lazy, Reach, Rules};
use crate::eval::{Dialect, Op, Raise, Row};
use crate::form::{Arg, Expr, Kind, Param, ParamKind, Span};
use crate::lower::escapes::Escapes;
use crate::lower::{Lowering, Signature, method, name, new_of_type, type_name};
use crate::syntax::Node;

pub(super) static C: Lazy = Lazy::new(|| rules(|| tree_sitter_c::LANGUAGE.into()));
pub(super) static CPP: Lazy = Lazy::new(|| Rules {
    mask: Some(without_export_macros),
    implicit_this: true,
    overloads: true,
    constructs_by_call: true,
    describers: &["what"],
    standard_classes: STANDARD_CLASSES,
    ..rules(|| tree_sitter_cpp::LANGUAGE.into())
});

fn rules(grammar: fn() -> tree_sitter::Language) -> Rules {
    Rules {
        lower,
        arg,
        null: "NULL",
        reach: Reach::Repo,
        open_classes: true,
        exits: EXITS,
        rows: &[ROWS],
        ..Rules::new(Language::C, grammar)
    }
}

const EXITS: &[&str] = &[
    "BUG",
    "_Exit",
    "_exit",
    "__builtin_unreachable",
    "abort",
    "die",
    "die_errno",
    "errx",
    "exit",
    "fatal",
    "longjmp",
    "panic",
    "unreachable",
];
const VARIADIC: &str = "__VA_ARGS__";
const PRINTS: Raise = Raise::logs(Severity::Error).format(Dialect::Printf);

const fn prints_into(at: usize) -> Op {
    Op::FormatInto { dialect: Dialect::Printf, at, appends: false }
}

const ROWS: &[Row] = &[
    Row::op("sprintf vsprintf asprintf vasprintf", prints_into(1)),
    Row::op("snprintf vsnprintf", prints_into(2)),
    Row::op("strcpy strncpy strlcpy", Op::CopyInto { appends: false }),
    Row::op("strcat strncat strlcat", Op::CopyInto { appends: true }),
    Row::op("va_start", Op::VariableArguments),
    Row::op("string string_view strdup move forward data", Op::Same),
    Row::op("StrCat", Op::Concat("")),
    Row::raise("assert", Raise::panics().plain().needs_text()).on("-"),
    Row::raise("perror", Raise::logs(Severity::Error).plain()),
    Row::raise("syslog vsyslog", PRINTS.at(1)),
];

const STANDARD_CLASSES: &str = "
    : exception
    exception: logic_error runtime_error bad_alloc bad_cast bad_function_call bad_optional_access
    logic_error: invalid_argument domain_error length_error out_of_range future_error
    runtime_error: range_error overflow_error underflow_error system_error format_error regex_error
    system_error: filesystem_error
";

/// In `class KILN_EXPORT Shelf`, the grammar would take the macro for the class's name.
fn without_export_macros(text: &str) -> Vec<u8> {
    static EXPORT: LazyLock<Regex> = LazyLock::new(|| {
        Regex::new(
            r"(?-u)\b(?:class|struct) +([A-Z][A-Z0-9]*_[A-Z0-9_]+) +[A-Za-z_]\w*\s*(?:final|[:{])",
        )
        .expect("the pattern is fixed")
    });
    let mut masked = text.as_bytes().to_vec();
    for found in EXPORT.captures_iter(text).filter_map(|found| found.get(1)) {
        masked[found.range()].fill(b' ');
    }
    masked
}

fn lower(cx: &mut Lowering<'_>, node: Node<'_>) -> Option<Kind> {
    Some(match node.kind() {
        "string_literal" | "char_literal" => cx.string(node, Escapes::Bytes, vec![]),
        "raw_string_literal" => Kind::Literal(node.child("raw_string_content")?.text().into()),
        // The width of an integer changes nothing in how it prints.
        "identifier"
            if node.text().starts_with("PRI")
                && node.text()[3..].starts_with(char::is_lowercase) =>
        {
            Kind::Literal(node.text().get(3..4)?.into())
        }
        "concatenated_string" => {
            let parts = cx.each(node.children());
            cx.adjacent(parts)
        }
        "namespace_identifier" => name(node),
        "qualified_identifier" if node.text().contains('~') => Kind::Unknown,
        "field_expression" => cx.member(node.field("argument"), node.text_of("field")),
        "qualified_identifier" => {
            let inner = std::iter::successors(Some(node), |outer| {
                outer.field("name").filter(|name| name.kind() == "qualified_identifier")
            })
            .last()?;
            let name = type_name(inner.text_of("name"))?;
            inner
                .field("scope")
                .map_or(Kind::Name(name.clone()), |scope| cx.member(Some(scope), &name))
        }
        "subscript_expression" => cx.index(
            node.field("argument"),
            node.field("index").or(node.field("indices").and_then(Node::first)),
        ),
        "pointer_expression" => cx.same_as(node.field("argument")),
        "template_function" | "template_type" | "user_defined_literal" => cx.same_as(node.first()),
        "initializer_list" if node.has("initializer_pair") => {
            let entry = |pair: Node<'_>| {
                let key = pair.field("designator").and_then(Node::first);
                let field = key
                    .filter(|key| key.kind() == "field_identifier")
                    .map(|key| Expr::new(key.span(), Kind::Literal(key.text().into())));
                (field.unwrap_or_else(|| cx.maybe(key)), cx.field(pair, "value"))
            };
            Kind::Map(node.children().map(entry).collect())
        }
        "initializer_list" => Kind::List(cx.each(node.children())),
        "new_expression" | "compound_literal_expression" => {
            new_of_type(node.field("type"), cx.args(node.any_field(&["arguments", "value"])))
        }
        "declaration" | "field_declaration" => {
            let mut parts = vec![cx.field(node, "type")];
            parts.extend(node.fields("declarator").filter_map(|declarator| {
                Some(Expr::new(node.span(), declare(cx, node, declarator)?))
            }));
            Kind::Block(parts.into())
        }
        "enumerator" => {
            let value = node.field("value").map(|value| cx.lower(value));
            cx.declare(node.text_of("name"), None, value, true)
        }
        "switch_statement" => switch(cx, node)?,
        "for_range_loop" => cx.looping(
            node,
            node.field("body"),
            node.field("declarator").and_then(declared_name),
            node.field("right"),
        ),
        "try_statement" => {
            cx.try_statement(node, |clause| declared_name(clause.field("parameters")?.first()?))
        }
        "function_definition" | "lambda_expression" => function(cx, node)?,
        "class_specifier" | "struct_specifier"
            if node.field("body").is_some() && node.field("name").is_some() =>
        {
            let parents = node.child("base_class_clause").into_iter().flat_map(Node::children);
            let parents = parents.filter(|parent| parent.kind() != "access_specifier");
            cx.class(node, node.text_of("name"), parents, |cx| cx.field(node, "body"))
        }
        "struct_specifier" | "union_specifier" | "type_definition"
            if !node.descendants().any(|inner| inner.kind() == "enumerator") =>
        {
            Kind::Unknown
        }
        "preproc_def" | "preproc_function_def" => define(cx, node).unwrap_or_default(),
        "preproc_if" if node.text_of("condition") == "0" => cx.same_as(node.field("alternative")),
        "preproc_if" | "preproc_ifdef" | "preproc_else" | "preproc_elif" => {
            // Either side may be compiled, so neither ends the function for the other.
            let body = Expr::new(
                node.span(),
                Kind::Block(cx.each(node.children().filter(|part| part.role().is_empty()))),
            );
            cx.either_of(body, node.field("alternative"))
        }
        _ => return None,
    })
}

fn declared_name(declarator: Node<'_>) -> Option<Node<'_>> {
    let is_name =
        |node: &Node<'_>| node.kind().ends_with("identifier") || node.kind().ends_with("_name");
    std::iter::successors(Some(declarator), |outer| outer.field("declarator").or(outer.last()))
        .find(is_name)
}

fn declare(cx: &mut Lowering<'_>, declaration: Node<'_>, declarator: Node<'_>) -> Option<Kind> {
    let value = declarator.field("value").or(declaration.field("default_value"));
    if value.is_none()
        && (declarator.kind() == "function_declarator"
            || declarator.has("function_declarator")
            || declaration.text().starts_with("extern"))
    {
        return None;
    }
    let written = declaration.field("type");
    let is_string = written.is_some_and(|written| written.text().ends_with("string"));
    let value = value.map(|value| match value.kind() {
        "argument_list" | "initializer_list" if is_string => cx.maybe(value.first()),
        "argument_list" => {
            Expr::new(declaration.span(), new_of_type(written, cx.args(Some(value))))
        }
        _ => cx.lower(value),
    });
    // `const char *name` can point elsewhere later; `const char name[]` cannot.
    let is_final = declaration.has("type_qualifier")
        && (!declarator.has("pointer_declarator") || declarator.text().contains("const"));
    Some(cx.declare(declared_name(declarator)?.text(), written, value, is_final))
}

fn function(cx: &mut Lowering<'_>, node: Node<'_>) -> Option<Kind> {
    let mut declarators = std::iter::successors(node.field("declarator"), |outer| {
        outer.field("declarator").or(outer.last())
    });
    let declarator = declarators.find(|declarator| declarator.field("parameters").is_some());
    let list = declarator.and_then(|declarator| declarator.field("parameters"));
    let mut params = cx.params(list, param);
    if list.is_some_and(|list| list.has("...")) {
        params.push(Param { name: VARIADIC.into(), kind: ParamKind::Rest, ..Param::default() });
    }
    let path = declarator
        .and_then(|declarator| declared_name(declarator.field("declarator")?))
        .map_or("", Node::text);
    let (owner, name) =
        path.rsplit_once("::").map_or((None, path), |(owner, name)| (type_name(owner), name));
    let signature = Signature {
        name: Some(name.into()).filter(|_| !name.is_empty()),
        is_constructor: owner.as_deref().or(cx.owner.as_deref()) == Some(name),
        is_private: node.text().starts_with("static")
            && cx.owner.is_none()
            && !cx.path.ends_with(".h"),
        owner,
        params,
        ..Signature::default()
    };
    Some(cx.function_with(node.span(), signature.returning(node.field("type")), |cx| {
        let initializers =
            node.child("field_initializer_list").into_iter().flat_map(Node::children);
        let mut body: Vec<_> =
            initializers.filter_map(|initializer| initialize(cx, initializer)).collect();
        body.push(cx.lower(node.field("body")?));
        Some(Expr::new(node.span(), Kind::Block(body.into())))
    }))
}

/// `: runtime_error(text), code_(code)` sets a field or runs a parent's constructor.
fn initialize(cx: &mut Lowering<'_>, node: Node<'_>) -> Option<Expr> {
    let (name, mut args) = (type_name(node.first()?.text())?, cx.args(node.last()));
    let is_class = crate::names::is_capitalized(&name)
        || crate::names::is_error_class(&name)
        || node.first()?.kind() != "field_identifier";
    let kind = if is_class {
        let receiver = if cx.owner.as_ref() == Some(&name) { Kind::This } else { Kind::Super };
        method(Some(Expr::new(node.span(), receiver)), "", args)
    } else {
        let target = Expr::new(
            node.first()?.span(),
            Kind::Member(Box::new(Expr::new(node.span(), Kind::This)), name),
        );
        cx.operator_assignment(target, "=", args.pop()?.value)
    };
    Some(Expr::new(node.span(), kind))
}

fn param(cx: &mut Lowering<'_>, node: Node<'_>) -> Option<Param> {
    let kind = if node.kind().starts_with("variadic") { ParamKind::Rest } else { ParamKind::Plain };
    let mut param = cx.param(
        node.field("declarator").and_then(declared_name),
        node.field("type"),
        node.field("default_value"),
        kind,
    );
    if node.kind() == "variadic_parameter" {
        param.name = VARIADIC.into();
    }
    (node.text() != "void").then_some(param)
}

fn arg(cx: &mut Lowering<'_>, node: Node<'_>) -> Option<Arg> {
    match node.kind() {
        "parameter_pack_expansion" => Some(cx.spread_arg(node.first())),
        _ => (node.text() == VARIADIC).then(|| cx.spread_arg(Some(node))),
    }
}

/// Statements can stand between the cases, under a label or `#if`.
fn switch(cx: &mut Lowering<'_>, node: Node<'_>) -> Option<Kind> {
    let body = node.field("body")?;
    let case = |case: Node<'_>| {
        cx.case(case, case.fields("value"), case.children().filter(|part| part.role().is_empty()))
    };
    let cases = body.children_of("case_statement").map(case).collect();
    let switch = Expr::new(node.span(), cx.falling_switch(node, node.field("condition"), cases));
    let rest = cx.opaque(body.children().filter(|part| part.kind() != "case_statement"));
    Some(Kind::Block([Expr::new(body.span(), rest), switch].into()))
}

/// A macro is a function of its parameters or, without any, a constant.
fn define(cx: &mut Lowering<'_>, node: Node<'_>) -> Option<Kind> {
    let value = node.field("value")?;
    let list = node.field("parameters");
    let is_name = || value.text().trim().chars().all(|c| c.is_ascii_alphanumeric() || c == '_');
    if !(value.text().contains(if list.is_some() { '(' } else { '"' }) || is_name()) {
        return None;
    }
    let code = value.text().replace("\\\n", " \n").replace("\\\r\n", " \r\n").replace('#', " ");
    let body = |cx: &mut Lowering<'_>| match cx.fragment(
        value.span(),
        code.as_bytes(),
        ("void f() {", "\n;}"),
    )? {
        Expr { kind: Kind::Block(mut statements), .. } if statements.len() == 1 => {
            Some(Expr { span: value.span(), ..std::mem::take(&mut statements[0]) })
        }
        body => Some(body),
    };
    let Some(list) = list else {
        let value = if value.text().starts_with(|c: char| c.is_ascii_digit()) {
            Expr::new(trimmed(value), Kind::Number)
        } else {
            body(cx)?
        };
        return Some(cx.declare(node.text_of("name"), None, Some(value), true));
    };
    let mut params: Vec<_> = list
        .children_of("identifier")
        .map(|name| cx.param(Some(name), None, None, ParamKind::Plain))
        .collect();
    match params.last_mut() {
        Some(last) if list.text().contains(&format!("{}...", last.name)) => {
            last.kind = ParamKind::Rest
        }
        _ if list.has("...") => {
            params.push(Param { name: VARIADIC.into(), kind: ParamKind::Rest, ..Param::default() })
        }
        _ => {}
    }
    Some(cx.function_with(
        node.span(),
        Signature { is_macro: true, ..Signature::new(node.field("name"), params) },
        body,
    ))
}

fn trimmed(node: Node<'_>) -> Span {
    Span::new(node.span().start(), node.span().start() + node.text().trim_end().len())
}
