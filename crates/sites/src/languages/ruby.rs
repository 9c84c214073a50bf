use throwsite_model::{Language, Severity};

use super::{Lazy, Reach, Rules};
use crate::eval::{Dialect, Op, Raise, Row};
use crate::form::{Arg, Expr, Kind, Param, ParamKind, Span, Try};
use crate::lower::escapes::Escapes;
use crate::lower::{Lowering, Quoting, Signature, dedent, method, name, new};
use crate::syntax::Node;

pub(super) static RULES: Lazy = Lazy::new(|| Rules {
    lower,
    defuse: super::hazards::ruby,
    arg,
    null: "nil",
    reach: Reach::Repo,
    implicit_this: true,
    implicit_return: true,
    open_classes: true,
    constructs_by_call: true,
    dialects: &[Dialect::Printf],
    describers: &["message", "to_s"],
    standard_classes: STANDARD_CLASSES,
    rows: &[ROWS],
    ..Rules::new(Language::Ruby, || tree_sitter_ruby::LANGUAGE.into())
});

const ROWS: &[Row] = &[
    Row::op("format", Op::Format(Some(Dialect::Printf))).on("- Kernel"),
    Row::op("squish", Op::Rewrite(|text| text.split_whitespace().collect::<Vec<_>>().join(" "))),
    Row::op("strip_heredoc", Op::DEDENT),
    Row::op("gsub tr", Op::Receiver),
    Row::op("t", Op::Translate),
    Row::raise("warn", Raise::logs(Severity::Warning).plain()).on("- Kernel"),
];

const STANDARD_CLASSES: &str = "
    : Exception
    Exception: StandardError ScriptError SecurityError SystemExit NoMemoryError SystemStackError
    ScriptError: LoadError NotImplementedError SyntaxError
    StandardError: ArgumentError EncodingError FiberError IOError IndexError LocalJumpError NameError
    StandardError: RangeError RegexpError RuntimeError SystemCallError ThreadError TypeError
    StandardError: ZeroDivisionError
    IOError: EOFError
    IndexError: KeyError StopIteration
    NameError: NoMethodError
    RuntimeError: FrozenError
";

fn lower(cx: &mut Lowering<'_>, node: Node<'_>) -> Option<Kind> {
    Some(match node.kind() {
        "string" => {
            let inside =
                Span::new(node.tokens().next()?.span().end(), node.tokens().last()?.span().start());
            let is_single = node.text().starts_with('\'') || node.text().starts_with("%q");
            let holes = cx.placeholders(node, "interpolation");
            cx.text_with_holes(
                inside,
                if is_single { Escapes::Quotes } else { Escapes::Bytes }.into(),
                holes,
            )
        }
        "chained_string" => {
            let parts = cx.each(node.children());
            cx.adjacent(parts)
        }
        "heredoc_beginning" => heredoc(cx, node)?,
        "simple_symbol" | "hash_key_symbol" => {
            Kind::Literal(node.text().trim_start_matches(':').into())
        }
        "constant" | "global_variable" => name(node),
        "instance_variable" => {
            Kind::Member(Box::new(Expr::new(node.span(), Kind::This)), node.text()[1..].into())
        }
        "scope_resolution" if node.field("scope").is_none() => cx.same_as(node.field("name")),
        "scope_resolution" => cx.member(node.field("scope"), node.text_of("name")),
        "element_reference" => cx.index(node.field("object"), node.children().nth(1)),
        "array" => Kind::List(cx.each(node.children())),
        "hash" => cx.map(node.children()),
        "call" => ruby_call(cx, node)?,
        "binary" => {
            cx.binary(node, node.text_of("operator"), [node.field("left"), node.field("right")])
        }
        "unary" if matches!(node.text_of("operator"), "!" | "not") => cx.not(node.field("operand")),
        "unary" if matches!(node.text_of("operator"), "+" | "-") => {
            cx.same_as(node.field("operand"))
        }
        "assignment"
            if node.field("right")?.text().starts_with("Class.new")
                && node.field("left")?.kind() == "constant" =>
        {
            let right = node.field("right")?;
            cx.class(
                node,
                node.text_of("left"),
                right.field("arguments").and_then(Node::first).into_iter(),
                |cx| cx.maybe(right.field("block").and_then(|block| block.field("body"))),
            )
        }
        "assignment" if node.field("left")?.kind() == "left_assignment_list" => {
            cx.destructure(node.field("left")?, node.field("right"))
        }
        "assignment" | "operator_assignment" => {
            let (left, value) = (node.field("left")?, cx.field(node, "right"));
            match left.kind() {
                "constant" => cx.declare(left.text(), None, Some(value), true),
                "identifier" if cx.in_function && node.kind() == "assignment" => {
                    cx.declare(left.text(), None, Some(value), false)
                }
                _ => {
                    let target = if left.kind() == "call" {
                        cx.member(left.field("receiver"), left.text_of("method"))
                    } else {
                        cx.lower(left).kind
                    };
                    cx.operator_assignment(
                        Expr::new(left.span(), target),
                        node.field("operator").map_or("=", Node::text),
                        value,
                    )
                }
            }
        }
        "if" | "elsif" | "conditional" | "if_modifier" | "unless" | "unless_modifier" => {
            let mut test = cx.field(node, "condition");
            if node.kind().starts_with("unless") {
                test = Expr::new(test.span, Kind::Not(Box::new(test)));
            }
            Kind::If(Box::new([
                test,
                cx.maybe(node.any_field(&["consequence", "body"])),
                cx.field(node, "alternative"),
            ]))
        }
        "case" => {
            let case = |arm: Node<'_>| {
                cx.case(
                    arm,
                    arm.fields("pattern").filter_map(Node::first),
                    arm.children().filter(|part| part.role() != "pattern"),
                )
            };
            let cases = node.children().filter(|arm| arm.role().is_empty()).map(case).collect();
            cx.switch(node, node.field("value"), cases)
        }
        "while" | "until" | "while_modifier" | "until_modifier" | "for" => {
            cx.looping(node, node.field("body"), node.field("pattern"), None)
        }
        "return" => Kind::Return(Box::new(cx.maybe(node.first().and_then(Node::first)))),
        "break" | "next" | "retry" => Kind::Leave,
        "body_statement" | "begin" if node.has("rescue") || node.has("ensure") => {
            let body =
                cx.each(node.children().filter(|part| !matches!(part.kind(), "rescue" | "ensure")));
            let catch = |clause: Node<'_>| {
                cx.catch(
                    clause,
                    clause.field("variable").and_then(Node::first),
                    clause.field("body"),
                )
            };
            let catches = node.children_of("rescue").map(catch).collect();
            Kind::Try(Box::new(Try {
                body: Expr::new(node.span(), Kind::Block(body)),
                catches,
                finally: cx.maybe(node.child("ensure")),
            }))
        }
        "rescue_modifier" => {
            let body = cx.field(node, "body");
            cx.either_of(body, node.field("handler"))
        }
        "body_statement"
        | "begin"
        | "then"
        | "else"
        | "do"
        | "block_body"
        | "parenthesized_statements" => cx.block(node).kind,
        "method" | "singleton_method" | "block" | "do_block" => {
            let signature =
                Signature::new(node.field("name"), cx.params(node.field("parameters"), param));
            cx.function(
                node,
                signature.constructor_if(node.text_of("name") == "initialize"),
                node.field("body"),
            )
        }
        "class" | "module" => {
            let parent = node.field("superclass").and_then(Node::first);
            let calls = node.field("body").into_iter().flat_map(|body| body.children_of("call"));
            let mixins = calls
                .filter(|call| call.text_of("method") == "include")
                .filter_map(|call| call.field("arguments"));
            cx.class(node, node.text_of("name"), parent.into_iter().chain(mixins), |cx| {
                cx.field(node, "body")
            })
        }
        _ => return None,
    })
}

/// The text of a heredoc follows the statement that it begins in.
fn heredoc(cx: &mut Lowering<'_>, node: Node<'_>) -> Option<Kind> {
    let tag = node.text().trim_matches(|c: char| !c.is_alphanumeric() && c != '_');
    let body = node.following().find(|later| {
        later.kind() == "heredoc_body" && later.last().is_some_and(|end| end.text().trim() == tag)
    })?;
    let escapes = if node.text().ends_with('\'') { Escapes::Raw } else { Escapes::Bytes };
    let reshape: fn(&str) -> String = if node.text().starts_with("<<~") {
        |raw| dedent(raw).trim().to_owned()
    } else {
        |raw| raw.trim_matches('\n').trim_end().to_owned()
    };
    let holes = cx.placeholders(body, "interpolation");
    Some(cx.text_with_holes(
        body.before(body.last()),
        Quoting { reshape: Some(reshape), ..escapes.into() },
        holes,
    ))
}

fn ruby_call(cx: &mut Lowering<'_>, node: Node<'_>) -> Option<Kind> {
    let receiver = node.field("receiver").map(|receiver| cx.lower(receiver));
    let mut args = cx.args(node.field("arguments"));
    args.extend(node.field("block").map(|block| Arg::from(cx.lower(block))));
    let is_kernel = matches!(node.text_of("receiver"), "" | "Kernel" | "::Kernel");
    Some(match (node.text_of("method"), receiver) {
        ("raise" | "fail", _) if is_kernel && !args.is_empty() => {
            let first = args.remove(0).value;
            let is_text = matches!(
                first.kind,
                Kind::Literal(_) | Kind::Interpolation(_) | Kind::Concat(_) | Kind::Binary(..)
            );
            let error = match args.iter().any(|arg| arg.name.as_deref() != Some("cause")) {
                true => new(first, args),
                false if is_text => new(
                    Expr::new(first.span, Kind::Name("RuntimeError".into())),
                    vec![first.into()],
                ),
                false => return Some(Kind::Throw(Box::new(first))),
            };
            Kind::Throw(Box::new(Expr::new(node.span(), error)))
        }
        ("new", Some(class)) => new(class, args),
        ("new", None) => new(Expr::new(node.span(), Kind::Name(cx.owner.clone()?)), args),
        ("super", _) => method(Some(Expr::new(node.span(), Kind::Super)), "", args),
        (name, receiver) => method(receiver, name, args),
    })
}

fn param(cx: &mut Lowering<'_>, node: Node<'_>) -> Option<Param> {
    let kind = match node.kind() {
        "block_parameter" => return None,
        "splat_parameter" => ParamKind::Rest,
        "hash_splat_parameter" => ParamKind::Keywords,
        _ => ParamKind::Plain,
    };
    let param = cx.param(node.field("name").or(Some(node)), None, node.field("value"), kind);
    Some(Param { is_keyword_only: node.kind() == "keyword_parameter", ..param })
}

fn arg(cx: &mut Lowering<'_>, node: Node<'_>) -> Option<Arg> {
    match node.kind() {
        "pair" => {
            Some(cx.named_arg(node.text_of("key").trim_start_matches(':'), node.field("value")))
        }
        "splat_argument" | "hash_splat_argument" => Some(cx.spread_arg(node.first())),
        _ => None,
    }
}
