use super::{Lazy, Rules, java};
use crate::eval::{Raise, Row, Test};
use crate::form::{Arg, Case, Catch, Expr, Kind, Param, ParamKind, Span, Try};
use crate::lower::escapes::Escapes;
use crate::lower::{Lowering, Quoting, Signature, curried, method, new_of_type};
use crate::syntax::Node;

pub(super) static RULES: Lazy = Lazy::new(|| Rules {
    lower,
    arg,
    patterns_bind: true,
    implicit_return: true,
    constructs_by_call: true,
    rows: &[ROWS, java::ROWS],
    ..java::jvm(|| tree_sitter_scala::LANGUAGE.into())
});

const ROWS: &[Row] = &[
    Row::raise("require", Raise::throws("IllegalArgumentException").unless(Test::True).plain())
        .on("-"),
    Row::raise("assume", Raise::throws("AssertionError").unless(Test::True).plain()).on("-"),
    Row::raise("error", Raise::throws("RuntimeException").plain()).on("sys"),
    Row::raise("Left", Raise::builds().plain().needs_text()).on("-"),
];

fn lower(cx: &mut Lowering<'_>, node: Node<'_>) -> Option<Kind> {
    Some(match node.kind() {
        "string" | "character_literal" => cx.string(node, escapes(node), vec![]),
        "interpolated_string_expression" => interpolated(cx, node)?,
        "identifier" if node.text() == "this" => Kind::This,
        "identifier" if node.text() == "super" => Kind::Super,
        // A method without parameters is called without brackets.
        "field_expression"
            if matches!(
                node.text_of("field"),
                "stripMargin" | "trim" | "toString" | "mkString"
            ) =>
        {
            method(Some(cx.field(node, "value")), node.text_of("field"), Vec::new())
        }
        "field_expression" => cx.member(node.field("value"), node.text_of("field")),
        "stable_identifier" => cx.member(node.first(), node.last()?.text()),
        "generic_function" | "ascription_expression" => cx.same_as(node.first()),
        "call_expression" => {
            let (callee, list) = (cx.field(node, "function"), node.field("arguments")?);
            curried(
                callee,
                if list.kind() == "arguments" {
                    cx.args(Some(list))
                } else {
                    vec![cx.lower(list).into()]
                },
            )
        }
        "instance_expression" => {
            // In `new Full("…") with Quiet`, the arguments are inside the type.
            let inside = || node.first()?.descendants().find(|part| part.kind() == "arguments");
            let object = Expr::new(
                node.span(),
                new_of_type(node.first(), cx.args(node.field("arguments").or_else(inside))),
            );
            let body = node
                .child("template_body")
                .map(|body| cx.anonymous_class(body))
                .unwrap_or_default();
            Kind::Block([body, object].into())
        }
        "infix_expression" => match node.text_of("operator") {
            "+=" | "++=" => {
                let (target, value) = (cx.field(node, "left"), cx.field(node, "right"));
                cx.operator_assignment(target, "+=", value)
            }
            "format" => {
                method(Some(cx.field(node, "left")), "format", vec![cx.field(node, "right").into()])
            }
            operator => cx.binary(node, operator, [node.field("left"), node.field("right")]),
        },
        "val_definition" | "var_definition" if node.field("pattern")?.kind() == "identifier" => {
            let value = cx.field(node, "value");
            cx.declare(node.text_of("pattern"), node.field("type"), Some(value), node.has("val"))
        }
        "indented_block" | "template_body" => cx.block(node).kind,
        "for_expression" | "do_while_expression" => {
            cx.looping(node, node.field("body"), None, None)
        }
        "match_expression" => {
            let cases = node
                .field("body")?
                .children_of("case_clause")
                .map(|clause| case(cx, clause))
                .collect();
            cx.switch(node, node.field("value"), cases)
        }
        "case_block" => {
            let cases = node.children_of("case_clause").map(|clause| case(cx, clause)).collect();
            let switch = crate::form::Switch::of(node, Expr::default(), cases);
            let signature = Signature::new(None, vec![Param::default()]);
            cx.function_with(node.span(), signature, |_| Some(Expr::new(node.span(), switch)))
        }
        "try_expression" => {
            let body = cx.field(node, "body");
            let handler = node.child("catch_clause");
            let clauses = handler
                .and_then(Node::first)
                .into_iter()
                .flat_map(|cases| cases.children_of("case_clause"));
            let catch = |clause: Node<'_>| Catch {
                header: clause.before(clause.child("=>")),
                variable: None,
                body: case(cx, clause).body,
            };
            let catches = clauses
                .chain(handler.filter(|handler| handler.field("pattern").is_some()))
                .map(catch)
                .collect();
            Kind::Try(Box::new(Try {
                body,
                catches,
                finally: cx.maybe(node.child("finally_clause")),
            }))
        }
        "function_definition" | "function_declaration" => {
            let params = node
                .children_of("parameters")
                .flat_map(|list| cx.params(Some(list), param))
                .collect();
            let mut signature =
                Signature::new(node.field("name"), params).returning(node.field("return_type"));
            if node.text_of("name") == "this" {
                signature = Signature { name: cx.owner.clone(), ..signature.constructor_if(true) };
            }
            cx.function(node, signature, node.field("body"))
        }
        "lambda_expression" => {
            let names = node
                .field("parameters")
                .into_iter()
                .flat_map(|list| [list].into_iter().chain(list.descendants()));
            let params = names
                .filter(|name| name.kind() == "identifier")
                .map(|name| cx.param(Some(name), None, None, ParamKind::Plain))
                .collect();
            cx.function(node, Signature::new(None, params), node.last())
        }
        "class_definition" | "object_definition" | "trait_definition" | "enum_definition" => {
            let extends = node.field("extend");
            let parents = extends
                .into_iter()
                .flat_map(Node::children)
                .filter(|part| part.kind() != "arguments");
            cx.class(node, node.text_of("name"), parents, |cx| {
                let params: Vec<_> = node
                    .fields("class_parameters")
                    .flat_map(|list| cx.params(Some(list), param))
                    .collect();
                let base = extends.and_then(|extends| extends.child("arguments"));
                let constructor = (base.is_some() || !params.is_empty())
                    .then(|| cx.primary_constructor(node, params, base));
                Expr::new(
                    node.span(),
                    Kind::Block([constructor.unwrap_or_default(), cx.field(node, "body")].into()),
                )
            })
        }
        "import_declaration" => {
            let path: Vec<_> = node.fields("path").map(Node::text).collect();
            let last = node.last()?;
            match last.kind() {
                "namespace_selectors" => last.children().for_each(|item| {
                    let name = item.field("name").unwrap_or(item).text();
                    cx.import(
                        item.field("alias").map_or(name, Node::text),
                        &path.join("/"),
                        Some(name),
                    );
                }),
                "namespace_wildcard" => cx.import("*", &path.join("/"), None),
                _ => cx.import_path(&path.join("."), ".", None),
            }
            Kind::Unknown
        }
        "annotation" => Kind::Unknown,
        _ => return None,
    })
}

fn escapes(string: Node<'_>) -> Escapes {
    if string.text().starts_with("\"\"\"") { Escapes::Raw } else { Escapes::Chars }
}

fn interpolated(cx: &mut Lowering<'_>, node: Node<'_>) -> Option<Kind> {
    let (string, interpolator) = (node.last()?, node.text_of("interpolator"));
    let placeholder = |hole: Node<'_>| {
        // In `f"$pots%3d"` the conversion belongs to the placeholder.
        let after = &cx.text[hole.span().end()..];
        let conversion = after
            .find(|c: char| c.is_ascii_alphabetic() || c == '"')
            .filter(|_| interpolator == "f" && after.starts_with('%'));
        let value = hole.first().map(|value| {
            if value.kind() == "block" { value.last().unwrap_or(value) } else { value }
        });
        let end = hole.span().end() + conversion.map_or(0, |letter| letter + 1);
        cx.placeholder(Span::new(hole.span().start(), end), value, conversion.is_none())
    };
    let holes = string.children_of("interpolation").map(placeholder).collect();
    let escapes = if interpolator == "raw" { Escapes::Raw } else { Escapes::Chars };
    Some(cx.string(string, Quoting { doubled: "$", ..escapes.into() }, holes))
}

fn case(cx: &mut Lowering<'_>, clause: Node<'_>) -> Case {
    cx.case(clause, clause.fields("pattern"), clause.fields("body"))
        .only_if(clause.field("pattern"), clause.child("guard"))
}

fn param(cx: &mut Lowering<'_>, node: Node<'_>) -> Option<Param> {
    let kind = if node.has("repeated_parameter_type") { ParamKind::Rest } else { ParamKind::Plain };
    Some(cx.param(Some(node.field("name")?), node.field("type"), node.field("default_value"), kind))
}

fn arg(cx: &mut Lowering<'_>, node: Node<'_>) -> Option<Arg> {
    match node.kind() {
        "assignment_expression" => Some(cx.named_arg(node.text_of("left"), node.field("right"))),
        "vararg" => Some(cx.spread_arg(node.first())),
        _ => None,
    }
}
