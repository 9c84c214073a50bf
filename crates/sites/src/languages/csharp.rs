use throwsite_model::Language;

use super::{Lazy, Reach, Rules};
use crate::eval::{Dialect, NamedPlaceholders, Op, Raise, Row, Test};
use crate::form::{Arg, Expr, Kind, Param, ParamKind};
use crate::lower::escapes::Escapes;
use crate::lower::{Lowering, Quoting, Signature, call, dedent, method, new_of_type, type_name};
use crate::syntax::Node;

pub(super) static RULES: Lazy = Lazy::new(|| Rules {
    lower,
    arg,
    reach: Reach::Repo,
    implicit_this: true,
    open_classes: true,
    overloads: true,
    named_placeholders: NamedPlaceholders::InOrder,
    dialects: &[Dialect::Braces],
    describers: &["Message"],
    standard_classes: STANDARD_CLASSES,
    standard_messages: &[
        ("ArgumentNullException", "Value cannot be null. (Parameter '{0}')"),
        (
            "ArgumentOutOfRangeException",
            "Specified argument was out of the range of valid values. (Parameter '{0}')",
        ),
        ("ObjectDisposedException", "Cannot access a disposed object.\nObject name: '{0}'."),
    ],
    rows: &[ROWS],
    ..Rules::new(Language::CSharp, || tree_sitter_c_sharp::LANGUAGE.into())
});

const ROWS: &[Row] = &[
    Row::op("Format", Op::Format(Some(Dialect::Braces))).on("string String"),
    Row::op("Concat", Op::Concat("")).on("string String"),
    Row::raise(
        "ThrowIfNull",
        Raise::throws("ArgumentNullException").unless(Test::Present).or("Value cannot be null."),
    ),
    Row::op("Invariant", Op::Same),
    Row::op("StringBuilder", Op::Builder),
    Row::op("AppendLine", Op::Append("\n")),
    Row::op("AppendFormat", Op::AppendFormat(Dialect::Braces)),
    Row::raise("Assert Requires", Raise::throws("").unless(Test::True).needs_text())
        .on("Debug Trace Contract"),
];

const STANDARD_CLASSES: &str = "
    : Exception
    Exception: SystemException ApplicationException AggregateException HttpRequestException
    SystemException: ArgumentException InvalidOperationException NotSupportedException IOException
    SystemException: NotImplementedException FormatException InvalidCastException TimeoutException
    SystemException: NullReferenceException IndexOutOfRangeException ArithmeticException
    SystemException: KeyNotFoundException UnauthorizedAccessException OperationCanceledException
    SystemException: InvalidDataException SerializationException SecurityException XmlException
    ArgumentException: ArgumentNullException ArgumentOutOfRangeException
    InvalidOperationException: ObjectDisposedException
    NotSupportedException: PlatformNotSupportedException
    ArithmeticException: OverflowException DivideByZeroException
    IOException: FileNotFoundException DirectoryNotFoundException EndOfStreamException
";

fn lower(cx: &mut Lowering<'_>, node: Node<'_>) -> Option<Kind> {
    Some(match node.kind() {
        "string_literal"
        | "character_literal"
        | "verbatim_string_literal"
        | "raw_string_literal"
        | "interpolated_string_expression" => string(cx, node),
        "base" => Kind::Super,
        "predefined_type" | "generic_name" => Kind::Name(type_name(node.text())?),
        "member_access_expression" if node.text() == "Environment.NewLine" => {
            Kind::Literal("\n".into())
        }
        "member_access_expression" => {
            cx.member(node.field("expression"), &type_name(node.text_of("name"))?)
        }
        "conditional_access_expression" => {
            cx.member(node.first(), &type_name(node.last()?.text_of("name"))?)
        }
        "element_access_expression" => {
            cx.index(node.field("expression"), node.field("subscript")?.first()?.last())
        }
        "invocation_expression" if node.text_of("function") == "nameof" => {
            Kind::Literal(type_name(node.field("arguments")?.first()?.text())?)
        }
        "invocation_expression" => {
            call(cx.field(node, "function"), cx.args(node.field("arguments")))
        }
        "object_creation_expression" => {
            let mut args = cx.args(node.field("arguments"));
            args.extend(cx.args(node.field("initializer")));
            new_of_type(node.field("type"), args)
        }
        "initializer_expression" | "collection_expression" => Kind::List(cx.each(node.children())),
        "array_creation_expression" | "implicit_array_creation_expression" => {
            cx.same_as(node.child("initializer_expression"))
        }
        "arrow_expression_clause" => Kind::Return(Box::new(cx.maybe(node.first()))),
        "constant_pattern" => cx.same_as(node.first()),
        "local_declaration_statement" | "field_declaration" => {
            let declaration = node.child("variable_declaration")?;
            let is_final = node
                .children_of("modifier")
                .any(|modifier| matches!(modifier.text(), "const" | "readonly"));
            let declare = |declarator: Node<'_>| {
                let value = declarator.after("=").map(|value| cx.lower(value));
                Expr::new(
                    declarator.span(),
                    cx.declare(
                        declarator.text_of("name"),
                        declaration.field("type"),
                        value,
                        is_final,
                    ),
                )
            };
            Kind::Block(declaration.children_of("variable_declarator").map(declare).collect())
        }
        "foreach_statement" => {
            cx.looping(node, node.field("body"), node.field("left"), node.field("right"))
        }
        "switch_statement" => {
            let case = |section: Node<'_>| {
                let colon = section.child(":").map_or(0, |colon| colon.span().start());
                let is_label = move |part: &Node<'_>| part.span().start() < colon;
                cx.case(
                    section,
                    section.children().filter(is_label),
                    section.children().filter(|part| !is_label(part)),
                )
            };
            let cases = node.field("body")?.children().map(case).collect();
            cx.falling_switch(node, node.field("value"), cases)
        }
        "switch_expression" => {
            let case = |arm: Node<'_>| {
                cx.case(
                    arm,
                    arm.children().take(arm.children().count() - 1),
                    arm.last().into_iter(),
                )
            };
            let cases = node.children_of("switch_expression_arm").map(case).collect();
            cx.switch(node, node.first(), cases)
        }
        "try_statement" => {
            cx.try_statement(node, |clause| clause.child("catch_declaration")?.field("name"))
        }
        "preproc_if" | "preproc_else" | "preproc_elif" => {
            let body = Expr::new(
                node.span(),
                Kind::Block(cx.each(node.children().filter(|part| part.role().is_empty()))),
            );
            cx.either_of(body, node.field("alternative"))
        }
        "method_declaration"
        | "constructor_declaration"
        | "local_function_statement"
        | "operator_declaration"
        | "conversion_operator_declaration"
        | "lambda_expression"
        | "anonymous_method_expression" => function(cx, node),
        "property_declaration" | "indexer_declaration" => property(cx, node),
        "class_declaration"
        | "struct_declaration"
        | "interface_declaration"
        | "record_declaration"
        | "enum_declaration" => {
            let parents = node
                .child("base_list")
                .into_iter()
                .flat_map(Node::children)
                .filter(|part| part.kind() != "argument_list");
            cx.class(node, node.text_of("name"), parents, |cx| {
                let base = node.child("base_list").and_then(|list| {
                    list.descendants().find(|part| part.kind() == "argument_list")
                });
                let params = node.child("parameter_list").map(|list| cx.params(Some(list), param));
                let constructor = params
                    .map(|params| cx.primary_constructor(node, params, base))
                    .unwrap_or_default();
                Expr::new(node.span(), Kind::Block([constructor, cx.field(node, "body")].into()))
            })
        }
        "enum_member_declaration" => cx.enum_constant(node, node.text_of("name"), None),
        "attribute_list" | "using_directive" => Kind::Unknown,
        _ => return None,
    })
}

fn string(cx: &mut Lowering<'_>, node: Node<'_>) -> Kind {
    let prefix = node.text().split(['"', '\'']).next().unwrap_or_default();
    let quoting = match (prefix.contains('@'), prefix.contains('$')) {
        (false, _) if node.text()[prefix.len()..].starts_with("\"\"\"") => {
            Quoting { reshape: Some(|raw| dedent(raw).trim().to_owned()), ..Escapes::Raw.into() }
        }
        (true, is_interpolated) => {
            Quoting { doubled: if is_interpolated { "\"{}" } else { "\"" }, ..Escapes::Raw.into() }
        }
        (false, is_interpolated) => {
            Quoting { doubled: if is_interpolated { "{}" } else { "" }, ..Escapes::Chars.into() }
        }
    };
    let placeholder = |hole: Node<'_>| {
        cx.placeholder(hole.span(), hole.children().nth(1), hole.children().count() == 3)
    };
    let holes = node.children_of("interpolation").map(placeholder).collect();
    cx.string(node, quoting, holes)
}

fn function(cx: &mut Lowering<'_>, node: Node<'_>) -> Kind {
    let list = node.field("parameters");
    let mut params = list
        .filter(|list| list.kind() == "implicit_parameter")
        .map_or(Vec::new(), |only| vec![cx.param(Some(only), None, None, ParamKind::Plain)]);
    params.extend(cx.params(list, param));
    // An extension method is called on its first parameter.
    let is_extension =
        list.and_then(Node::first).is_some_and(|first| first.text().starts_with("this "));
    let signature = Signature {
        receiver: (is_extension && !params.is_empty()).then(|| params.remove(0).name),
        ..Signature::new(node.field("name"), params)
    };
    let signature = signature
        .returning(node.field("returns"))
        .constructor_if(node.kind() == "constructor_declaration");
    cx.function_with(node.span(), signature, |cx| {
        let Some(initializer) = node.child("constructor_initializer") else {
            return node.field("body").or(node.child("block")).map(|body| cx.lower(body));
        };
        let receiver = Expr::new(
            initializer.span(),
            if initializer.has("base") { Kind::Super } else { Kind::This },
        );
        let delegation =
            Expr::new(initializer.span(), method(Some(receiver), "", cx.args(initializer.last())));
        Some(Expr::new(node.span(), Kind::Block([delegation, cx.field(node, "body")].into())))
    })
}

/// A property's accessors are functions of its name; without any code it is a field.
fn property(cx: &mut Lowering<'_>, node: Node<'_>) -> Kind {
    let accessors = node.field("accessors").into_iter().flat_map(Node::children);
    let bodies: Vec<_> = accessors
        .filter_map(|accessor| accessor.field("body"))
        .chain(node.child("arrow_expression_clause"))
        .collect();
    if bodies.is_empty() {
        let value = node.field("value").map(|value| cx.lower(value));
        return cx.declare(node.text_of("name"), node.field("type"), value, false);
    }
    let accessor = |body: Node<'_>| {
        let signature =
            Signature::new(node.field("name"), Vec::new()).returning(node.field("type"));
        Expr::new(body.span(), cx.function(node, signature, Some(body)))
    };
    Kind::Block(bodies.into_iter().map(accessor).collect())
}

fn param(cx: &mut Lowering<'_>, node: Node<'_>) -> Option<Param> {
    match node.kind() {
        "parameter" => Some(cx.param(
            node.field("name"),
            node.field("type"),
            node.after("="),
            ParamKind::Plain,
        )),
        // `params object[] args` stands in the list itself.
        _ => (node.role() == "name").then(|| cx.param(Some(node), None, None, ParamKind::Rest)),
    }
}

fn arg(cx: &mut Lowering<'_>, node: Node<'_>) -> Option<Arg> {
    match (node.kind(), node.any_field(&["name", "left"])) {
        ("argument" | "assignment_expression", Some(name)) => {
            Some(cx.named_arg(name.text(), node.last()))
        }
        ("argument", None) => Some(cx.maybe(node.last()).into()),
        _ => None,
    }
}
