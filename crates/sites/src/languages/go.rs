use throwsite_model::Language;

use super::{Lazy, Reach, Rules};
use crate::eval::{Dialect, Op, Raise, Row};
use crate::form::{Arg, AssignMode, Expr, Kind, Param, ParamKind, Switch};
use crate::lower::escapes::Escapes;
use crate::lower::{Lowering, Signature, new, type_name};
use crate::syntax::Node;

pub(super) static RULES: Lazy = Lazy::new(|| Rules {
    lower,
    arg,
    null: "nil",
    reach: Reach::Folder,
    open_classes: true,
    is_error_by_method: true,
    dialects: &[Dialect::Printf],
    describers: &["Error"],
    rows: &[ROWS],
    ..Rules::new(Language::Go, || tree_sitter_go::LANGUAGE.into())
});

const ERRORF: Raise = Raise::builds().format(Dialect::Printf);

const ROWS: &[Row] = &[
    Row::op("Sprintf", Op::Format(Some(Dialect::Printf))),
    Row::op("Fprintf", Op::FormatInto { dialect: Dialect::Printf, at: 1, appends: true }),
    Row::op("Sprint", Op::Concat("")),
    Row::op("Sprintln", Op::Concat(" ")),
    Row::op("string", Op::Same),
    Row::op("TrimSpace", Op::TRIM),
    Row::op("WriteString", Op::Append("")),
    Row::raise("New", Raise::builds().plain()).on("errors xerrors pkgerrors stderrors"),
    Row::raise("Errorf Newf", ERRORF).on("fmt errors xerrors pkgerrors"),
    Row::raise("Wrap WithMessage", Raise::builds().plain().wraps().needs_text()),
    Row::raise("Wrapf WithMessagef", ERRORF.wraps().needs_text()),
    Row::raise("Error", Raise::builds().plain().at(1)).on("status http"),
    Row::raise("Errorf", ERRORF.at(1)).on("status"),
    Row::raise("panic", Raise::panics().plain()).on("-"),
];

fn lower(cx: &mut Lowering<'_>, node: Node<'_>) -> Option<Kind> {
    Some(match node.kind() {
        "interpreted_string_literal" | "rune_literal" => cx.string(node, Escapes::Bytes, vec![]),
        "raw_string_literal" => cx.string(node, Escapes::Raw, vec![]),
        "package_identifier" => crate::lower::name(node),
        "selector_expression" => cx.member(node.field("operand"), node.text_of("field")),
        "qualified_type" => cx.member(node.field("package"), node.text_of("name")),
        "index_expression" => cx.index(node.field("operand"), node.field("index")),
        "generic_type" | "literal_element" => cx.same_as(node.first()),
        "expression_list" if node.children().count() == 1 => cx.same_as(node.first()),
        "literal_value" if node.has("keyed_element") => cx.map(node.children()),
        "expression_list" | "literal_value" => Kind::List(cx.each(node.children())),
        "composite_literal" => match node.field("type")?.kind() {
            "type_identifier" | "qualified_type" | "generic_type" => {
                new(cx.field(node, "type"), cx.args(node.field("body")))
            }
            _ => cx.same_as(node.field("body")),
        },
        "assignment_statement" if node.text_of("operator") != "=" => {
            let (target, value) = (cx.field(node, "left"), cx.field(node, "right"));
            cx.operator_assignment(target, node.text_of("operator"), value)
        }
        "assignment_statement" | "short_var_declaration" => {
            let (targets, values) =
                (cx.each(node.field("left")?.children()), cx.each(node.field("right")?.children()));
            cx.assign_each(
                targets,
                if node.has(":=") { AssignMode::Declare(None) } else { AssignMode::Set },
                values,
            )
        }
        "var_spec" | "const_spec" | "field_declaration" => {
            let mut values = node.field("value").into_iter().flat_map(Node::children);
            let declare = |name: Node<'_>| {
                let value = values.next().map(|value| cx.lower(value));
                Expr::new(
                    node.span(),
                    cx.declare(name.text(), node.field("type"), value, node.kind() == "const_spec"),
                )
            };
            Kind::Block(node.fields("name").map(declare).collect())
        }
        "if_statement" => {
            // What the initializer does is part of the condition for a reader: `err := f(); err != nil`.
            let test = cx.each(node.fields("initializer").chain(node.fields("condition")));
            let test = Expr::new(test.first()?.span.to(test.last()?.span), Kind::Block(test));
            Kind::If(Box::new([test, cx.field(node, "consequence"), cx.field(node, "alternative")]))
        }
        "for_statement" => {
            let range = node.child("range_clause");
            let item = range.and_then(|range| range.field("left")?.children().nth(1));
            cx.looping(node, node.field("body"), item, range.and_then(|range| range.field("right")))
        }
        "expression_switch_statement" | "type_switch_statement" => {
            let setup = cx.field(node, "initializer");
            let case = |case: Node<'_>| {
                let patterns = case
                    .field("value")
                    .into_iter()
                    .flat_map(Node::children)
                    .chain(case.fields("type"));
                cx.case(case, patterns, case.children().filter(|child| child.role().is_empty()))
            };
            let cases =
                node.children().filter(|child| child.kind().ends_with("_case")).map(case).collect();
            let falls = node.descendants().any(|inner| inner.kind() == "fallthrough_statement");
            let switch = if falls {
                falling(cx, node, cases)
            } else {
                cx.switch(node, node.field("value"), cases)
            };
            Kind::Block([setup, Expr::new(node.span(), switch)].into())
        }
        "select_statement" => {
            let case = |case: Node<'_>| {
                cx.case(
                    case,
                    case.fields("communication"),
                    case.children().filter(|part| part.role().is_empty()),
                )
            };
            Switch::of(node, Expr::default(), node.children().map(case).collect())
        }
        "function_declaration" | "method_declaration" | "func_literal" => {
            let receiver = node.field("receiver").and_then(Node::first);
            let params =
                node.field("parameters")?.children().flat_map(|list| params(cx, list)).collect();
            let signature = Signature {
                owner: receiver.and_then(|receiver| type_name(receiver.text_of("type"))),
                receiver: receiver
                    .and_then(|receiver| receiver.field("name"))
                    .map(|name| name.text().into()),
                ..Signature::new(node.field("name"), params)
            };
            cx.function(node, signature.returning(node.field("result")), node.field("body"))
        }
        "type_spec" => {
            let fields = node.field("type")?.child("field_declaration_list");
            let embedded = fields
                .into_iter()
                .flat_map(Node::children)
                .filter(|field| field.field("name").is_none());
            cx.class(node, node.text_of("name"), embedded, |cx| cx.maybe(fields))
        }
        "import_spec" => {
            let path = node.text_of("path").trim_matches('"');
            cx.import(node.field("name").map(Node::text).or(path.rsplit('/').next())?, path, None);
            Kind::Unknown
        }
        _ => return None,
    })
}

/// A case ends unless its last statement is `fallthrough`.
fn falling(cx: &mut Lowering<'_>, node: Node<'_>, mut cases: Vec<crate::form::Case>) -> Kind {
    let written = node.children().filter(|child| child.kind().ends_with("_case"));
    for (case, _) in cases
        .iter_mut()
        .zip(written)
        .filter(|(_, written)| !written.text().trim_end().ends_with("fallthrough"))
    {
        case.body.kind =
            Kind::Block([case.body.clone(), Expr::new(node.span(), Kind::Leave)].into());
    }
    cx.falling_switch(node, node.field("value"), cases)
}

fn params(cx: &mut Lowering<'_>, list: Node<'_>) -> Vec<Param> {
    let kind = if list.has("...") { ParamKind::Rest } else { ParamKind::Plain };
    let names = list.fields("name").map(Some).chain(list.field("name").is_none().then_some(None));
    names.map(|name| cx.param(name, list.field("type"), None, kind)).collect()
}

fn arg(cx: &mut Lowering<'_>, node: Node<'_>) -> Option<Arg> {
    match node.kind() {
        "keyed_element" => Some(cx.named_arg(node.text_of("key"), node.field("value"))),
        "variadic_argument" => Some(cx.spread_arg(node.first())),
        _ => None,
    }
}
