//! Writes the classes of one source file, nested as they were, with their fields and methods.

use rustc_hash::FxHashMap;

use super::class::{BRIDGE, ClassFile, FINAL, Member, PRIVATE, PUBLIC, STATIC, SYNTHETIC};
use super::family::Family;
use super::machine::{Lifting, constant};
use super::spelling::{self, class_name, is_anonymous, is_lambda, member_name};
use super::term::{Body, Id, Term, Terms};
use super::writer::Writer;
use crate::form::{Class, Expr, Function, Import, Kind, Name, ParamKind, Unit, Variable};
use crate::names;

/// Classes that lie deeper than this are declared side by side.
const MAX_NESTING: usize = 32;

/// The file's text and unit, and the classes with a method that could not be read.
pub(super) fn file<'c>(family: &Family<'c>) -> (String, Unit, Vec<&'c str>) {
    let mut inner: FxHashMap<_, Vec<_>> = FxHashMap::default();
    for &class in &family.classes {
        let name = class.name();
        let outers = name.rmatch_indices('$').flat_map(|(at, _)| [&name[..=at], &name[..at]]);
        // A Scala object stands beside the class of its name.
        let is_outer = |it: &&str| it.len() + 1 < name.len() && family.class(it).is_some();
        let outer = outers.take(2 * MAX_NESTING).find(is_outer);
        inner
            .entry(outer.filter(|_| name.matches('$').count() < MAX_NESTING))
            .or_default()
            .push(class);
    }
    let (terms, taken, writer, malformed) = <_>::default();
    let lifting = Lifting { family, terms, taken, depth: 0 };
    let mut file = File { lifting, writer, inner, has_code: family.may_matter(), malformed };
    let classes = file.classes_in(None, None);
    let Writer { text, mut unit, lines, classes: used, .. } = file.writer;
    unit.body = Expr::new(crate::form::Span::new(0, text.len()), Kind::Block(classes.into()));
    unit.lines = lines.into_table();
    unit.imports.extend(used.into_iter().map(|(name, class)| {
        // Java's nested class is in the file of the class around it.
        let outermost = class.split_once('$').filter(|_| family.is_java).map(|(outer, _)| outer);
        let module = outermost.unwrap_or(spelling::package(class));
        Import { name: name.into(), module: module.into(), member: Some(name.into()) }
    }));
    (text, unit, file.malformed)
}

struct File<'f, 'c> {
    lifting: Lifting<'f, 'c>,
    writer: Writer<'c>,
    /// The classes directly inside each.
    inner: FxHashMap<Option<&'c str>, Vec<&'c ClassFile<'c>>>,
    /// If not, only signatures are written.
    has_code: bool,
    malformed: Vec<&'c str>,
}

impl<'c> File<'_, 'c> {
    fn classes_in(&mut self, outer: Option<&'c str>, owner: Option<&'c str>) -> Vec<Expr> {
        let classes = self.inner.remove(&outer).unwrap_or_default();
        classes.into_iter().map(|class| self.class(class, owner)).collect()
    }

    fn class(&mut self, class: &'c ClassFile<'c>, outer: Option<&'c str>) -> Expr {
        let (start, name) = (self.writer.text.len(), class_name(class.name()));
        let owner = Some(name).filter(|_| outer.is_none() || !is_anonymous(class.name()));
        let hidden = if class.flags & PUBLIC == 0 { "internal " } else { "" };
        self.writer.word(&format!("{hidden}class {name}"));
        self.writer.end_line(" {");

        let mut members = self.fields(class, owner);
        // Lambdas come last, so that only those are left that no method has taken in.
        let mut methods: Vec<_> =
            class.methods.iter().filter(|it| !self.is_compilers(class, it)).collect();
        methods.sort_by_key(|method| is_lambda(class.text(method.name)));
        for method in methods {
            if !self.lifting.taken.contains(&std::ptr::from_ref(method)) {
                members.extend(self.method(class, method, owner));
            }
        }
        members.extend(self.classes_in(Some(class.name()), owner.or(outer)));

        let writer = &mut self.writer;
        writer.end_line("}");
        let span = writer.since(start);
        let body = Expr::new(span, Kind::Block(members.into()));
        let Some(name) = owner else { return body };
        let parents = class.parents().map(|parent| writer.import(parent).into()).collect();
        writer.unit.classes.push(Class {
            span,
            name: name.into(),
            parents,
            outer: outer.map(Name::from),
            body,
        });
        Expr::new(span, Kind::Class(writer.unit.classes.len() as u32 - 1))
    }

    /// Whether a method only passes a call on, or says what no author wrote.
    fn is_compilers(&self, class: &ClassFile<'c>, method: &Member<'c>) -> bool {
        let name = class.text(method.name);
        let is_mirror = || {
            let object = self.lifting.family.class(&format!("{}$", class.name()));
            method.flags & STATIC != 0 && object.is_some() && !is_lambda(name)
        };
        (method.flags & BRIDGE != 0 && !is_lambda(name))
            || name.starts_with("access$")
            || name.ends_with('$') && name != "$init$"
            || name.ends_with("$adapted")
            || (name == "<init>" && method.flags & SYNTHETIC != 0 && self.lifting.family.is_java)
            || !self.lifting.family.is_java && (name.starts_with("productElement") || is_mirror())
    }

    /// Declares the fields, with the values that are constants or that an initializer gives them.
    fn fields(&mut self, class: &'c ClassFile<'c>, owner: Option<&'c str>) -> Vec<Expr> {
        self.lifting.terms = Terms::default();
        let is_object = class.name().ends_with('$');
        let is_initializer = |method: &&Member<'c>| match class.text(method.name) {
            "<clinit>" => true,
            "<init>" => is_object,
            _ => false,
        };
        let mut values = FxHashMap::default();
        let mut rest = Vec::new();
        for method in class.methods.iter().filter(is_initializer) {
            self.lifting.taken.insert(method);
            for statement in self.lift(class, method).statements {
                let terms = &self.lifting.terms;
                match initialized(statement, terms) {
                    Some((name, value)) if !values.contains_key(name) => {
                        values.insert(name.to_owned(), value);
                    }
                    _ if matches!(terms[statement].term, Term::Return(_)) => {}
                    _ => rest.push(statement),
                }
            }
        }
        self.lifting.terms.line = 0;
        self.writer.terms_left = 8 * (self.lifting.terms.len() + class.fields.len());

        let mut members = Vec::new();
        for field in class.fields.iter().filter(|it| it.flags & SYNTHETIC == 0) {
            let (name, descriptor) =
                (member_name(class.text(field.name)), class.text(field.descriptor));
            let stated =
                class.attribute(&field.attributes, "ConstantValue").and_then(|mut it| it.u16());
            let terms = &mut self.lifting.terms;
            let stated = stated.map(|index| constant(class, index, terms));
            let value = values.remove(&*name).or(stated).map(|it| terms.coerce(it, descriptor));

            let (start, writer) = (self.writer.text.len(), &mut self.writer);
            writer.word(&name);
            writer.text.push_str(" = ");
            let value = value.map(|value| writer.expr(terms, value));
            let (type_name, is_constant) = (writer.type_name(descriptor), field.flags & FINAL != 0);
            let owner = owner.map(Name::from);
            writer.unit.variables.push(Variable {
                name: (&*name).into(),
                owner,
                type_name,
                value,
                is_constant,
            });
            members.push(Expr::new(
                writer.since(start),
                Kind::Variable(writer.unit.variables.len() as u32 - 1),
            ));
            writer.end_line(";");
        }
        if !rest.is_empty() {
            members.push(self.initializer(&rest));
        }
        members
    }

    /// Statements of a class that belong to no method.
    fn initializer(&mut self, statements: &[Id]) -> Expr {
        let start = self.writer.text.len();
        let body = Body { statements: statements.to_vec(), ..Body::default() };
        let kind = self.writer.lambda(&self.lifting.terms, &body);
        let initializer = Expr::new(self.writer.since(start), kind);
        self.writer.end_line("");
        initializer
    }

    fn lift(&mut self, class: &'c ClassFile<'c>, method: &Member<'c>) -> Body {
        let body = match self.has_code {
            true => self.lifting.method(class, method, &[]),
            false => Some(self.lifting.signature(class, method)),
        };
        body.unwrap_or_else(|| {
            self.malformed.push(class.name());
            Body::default()
        })
    }

    fn method(
        &mut self,
        class: &'c ClassFile<'c>,
        method: &Member<'c>,
        owner: Option<&'c str>,
    ) -> Option<Expr> {
        let (own_name, descriptor) = (class.text(method.name), class.text(method.descriptor));
        let family = self.lifting.family;
        if !family.is_java && is_forwarder(class, method) {
            return None;
        }
        self.lifting.terms = Terms::default();
        let Body { parameters, statements } = self.lift(class, method);
        let is_constructor = own_name == "<init>";
        let name = match owner {
            None if is_constructor => {
                self.writer.terms_left = 8 * self.lifting.terms.len();
                return Some(self.initializer(&statements));
            }
            Some(owner) if is_constructor => owner.into(),
            _ => member_name(own_name),
        };

        let (start, writer, terms) =
            (self.writer.text.len(), &mut self.writer, &self.lifting.terms);
        writer.terms_left = 8 * terms.len();
        writer.assigned.clear();
        writer.text.push_str(match method.flags {
            flags if flags & PUBLIC != 0 && flags & SYNTHETIC == 0 => "public ",
            flags if flags & PRIVATE != 0 => "private ",
            _ => "protected ",
        });
        writer.text.push_str(if method.flags & STATIC != 0 { "static " } else { "" });
        writer.word(&name);
        let added = family.added_parameters(class.name(), own_name).min(parameters.len());
        let mut params = writer.parameters(terms, &parameters[added..]);
        if let Some(last) = params.last_mut().filter(|_| spelling::is_variadic(descriptor)) {
            (last.kind, last.type_name) = (ParamKind::Rest, None);
        }
        let has_body = class.attribute(&method.attributes, "Code").is_some();
        let body = has_body.then(|| writer.block(terms, &statements));
        let code = body.as_ref().map_or("", |body| body.span.of(&writer.text));
        let function = Function {
            mentions_trouble: names::mentions_trouble(code),
            has_quotes: code.contains('"'),
            name: Some((&*name).into()),
            owner: owner.map(Name::from),
            params,
            returns: writer.type_name(spelling::result(descriptor)).filter(|_| !is_constructor),
            is_constructor,
            is_private: owner.is_none(),
            body,
            ..Function::default()
        };
        let kind = writer.function(start, function);
        let method = Expr::new(writer.since(start), kind);
        writer.end_line("");
        Some(method)
    }
}

/// The field of its own class that a statement gives a value, and that value.
fn initialized<'t>(statement: Id, terms: &'t Terms<'_>) -> Option<(&'t str, Id)> {
    let Term::Assign(target, value) = terms[statement].term else { return None };
    let Term::Field(object, name) = &terms[target].term else { return None };
    object.is_none_or(|object| matches!(terms[object].term, Term::This)).then_some((name, value))
}

/// Scala gives a class a method for each that it takes from a trait, which only calls that one.
fn is_forwarder<'c>(class: &'c ClassFile<'c>, method: &Member<'c>) -> bool {
    use super::code::{Code, Op};
    let is_short = class.attribute(&method.attributes, "Code").is_some_and(|it| it.0.len() < 256);
    let ops = is_short.then(|| Code::read(class, method)).flatten().unwrap_or_default().ops;
    match ops.iter().find(|(_, op)| !matches!(op, Op::Load(..))).zip(ops.iter().nth_back(1)) {
        Some(((first, Op::Invoke { method: callee, is_static: true, .. }), (last, _))) => {
            first == last
                && class.reference(*callee).name.strip_suffix('$') == Some(class.text(method.name))
        }
        _ => false,
    }
}
