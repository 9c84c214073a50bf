//! Makes objects, and finds the message of one that is an error.

use throwsite_model::{ErrorType, Language, Role, Severity};

use super::locals::THIS;
use super::raise::Raised;
use super::rows::Raise;
use super::value::{Argument, Data, Deferred, Invocation, Object, Place, Text, Value};
use super::{Dialect, Walker};
use crate::form::Function;
use crate::names;
use crate::symbols::{CONSTRUCTOR, FileId, Item, Symbol, Type};

/// The field for what a constructor passes to a parent outside the code base.
pub(super) const PASSED_UP: &str = "<passed up>";

/// The field for the likeliest message among the arguments of the innermost constructor.
const GUESSED: &str = "<guessed>";

const VERBS: [&str; 15] = [
    "set", "add", "get", "on", "is", "has", "throw", "raise", "report", "log", "handle", "print",
    "new", "make", "create",
];

impl<'a> Walker<'a> {
    pub(super) fn is_error_class(&self, class: Type<'a>) -> bool {
        if !names::is_error_class(class.name) && !self.symbols.traits(class.name).is_error_class {
            return self.symbols.is_standard(class);
        }
        let is_error = |class: &Type<'a>| {
            self.symbols.is_standard(*class)
                || (names::is_error_class(class.name)
                    && !self.rules_of(class.file).is_error_by_method)
                || (self.rules_of(class.file).is_error_by_method
                    && (class.class.is_none() && names::is_error_class(class.name)
                        || !self.symbols.own_members(*class, "Error").is_empty()))
        };
        is_error(&class)
            || (class.class.is_some() && self.symbols.lineage(class).iter().skip(1).any(is_error))
    }

    pub(super) fn may_construct(&self, call: &Invocation<'a>) -> bool {
        let (name, rules) = (call.name(), self.rules_of(call.scope.file));
        let is_class_name = || {
            (names::is_capitalized(name) && !names::is_constant_case(name))
                || rules.standard_parent(name).is_some()
        };
        // C++ gives methods capitals too.
        let is_method = || rules.family == Language::C && names::starts_with_word(name, &VERBS);
        call.call.is_new || (rules.constructs_by_call && is_class_name() && !is_method())
    }

    pub(super) fn construct(&mut self, call: &Invocation<'a>, class: Type<'a>) -> Value<'a> {
        self.initialize(empty(call, class), &self.symbols.lineage(class), call)
    }

    /// The object that makes a call, if its class can only be constructed in one way.
    pub(super) fn own_object(&mut self, call: &Invocation<'a>) -> Option<Value<'a>> {
        let class =
            self.owner_type(call.scope).filter(|_| self.rules_of(call.scope.file).implicit_this)?;
        let [Symbol { item: Item::Function(only), .. }] =
            self.symbols.own_members(class, CONSTRUCTOR)[..]
        else {
            return None;
        };
        let nothing = Invocation { receiver: None, args: Vec::new(), ..call.clone() };
        (only.params.is_empty() && self.depth() == 0).then(|| self.construct(&nothing, class))
    }

    fn initialize(
        &mut self,
        object: Value<'a>,
        lineage: &[Type<'a>],
        call: &Invocation<'a>,
    ) -> Value<'a> {
        let is_error = lineage.first().is_some_and(|class| self.is_error_class(*class));
        let guess = is_error.then(|| self.guess_message(&call.args));
        self.run_constructor(object, lineage, call, guess)
    }

    /// Runs the first constructor that one of these classes has for the call.
    fn run_constructor(
        &mut self,
        object: Value<'a>,
        lineage: &[Type<'a>],
        call: &Invocation<'a>,
        guess: Option<Value<'a>>,
    ) -> Value<'a> {
        let guess = guess.filter(Value::is_text);
        let mut object =
            guess.as_ref().and_then(|guess| object.with_field(GUESSED, guess)).unwrap_or(object);
        if let Some((file, constructor)) = self.constructor(lineage, call) {
            let made = self.peek_into(file, constructor, Some(object.clone()), &call.args);
            return made
                .and_then(|(_, made)| made)
                .filter(|made| made.as_object().is_some())
                .unwrap_or(object);
        }
        // With no constructor, the arguments are the fields, by name or in order.
        let declared = lineage.first().into_iter().flat_map(|class| {
            let variables = self.symbols.sources[class.file].unit.variables.iter();
            variables.filter(|variable| {
                class.class.is_some() && variable.owner.as_deref() == Some(class.name)
            })
        });
        let mut declared =
            declared.filter(|variable| variable.value.is_none()).map(|variable| &*variable.name);
        for (at, arg) in call.args.iter().enumerate() {
            let name =
                arg.name.or_else(|| declared.next()).unwrap_or(["0", "1", "2", "3"][at.min(3)]);
            object = object.with_field(name, &arg.value).unwrap_or(object);
        }
        guess.and_then(|guess| object.with_field(PASSED_UP, &guess)).unwrap_or(object)
    }

    fn constructor(
        &self,
        lineage: &[Type<'a>],
        call: &Invocation<'a>,
    ) -> Option<(FileId, &'a Function)> {
        let is_function = |symbol: &Symbol<'a>| matches!(symbol.item, Item::Function(_));
        // A plain function that is called with `new` is its class's constructor.
        let own = |class: &Type<'a>| match self.symbols.own_members(*class, CONSTRUCTOR) {
            found if found.is_empty() && class.class.is_none() => self
                .symbols
                .in_file(class.file, "", class.name)
                .iter()
                .copied()
                .filter(is_function)
                .collect(),
            found => found,
        };
        self.best_overload(&lineage.iter().map(own).find(|found| !found.is_empty())?, call)
    }

    /// `super(…)` or `this(…)`.
    pub(super) fn delegate_construction(&mut self, call: &Invocation<'a>) -> Option<Value<'a>> {
        let class = self.owner_type(call.scope)?;
        let lineage = self.symbols.lineage(class);
        let object = self.frame.locals.get(THIS).filter(|this| this.as_object().is_some()).cloned();
        let parents =
            lineage.get(usize::from(call.is_on_super())..).filter(|parents| !parents.is_empty());
        // A function that stands for a class calls its parent, which it declares elsewhere.
        let outside = [Type { name: "Error", file: class.file, class: None }];
        match object {
            Some(object) if self.depth() > 0 => {
                let made = self.initialize(object, parents.unwrap_or(&outside), call);
                self.frame.locals.set(THIS, made);
            }
            _ if self.depth() == 0 && self.is_error_class(class) => {
                let message = self.guess_message(&call.args);
                self.note_text(call.place, &message, Role::Description, 1);
            }
            _ => {}
        }
        Some(Value::unknown(call.place))
    }

    pub(super) fn construct_error(&mut self, call: &Invocation<'a>, class: Type<'a>) -> Value<'a> {
        let guess = self.guess_message(&call.args);
        let lineage = self.symbols.lineage(class);
        let own_guess = self.is_error_class(class).then(|| guess.clone());
        let object = self.run_constructor(empty(call, class), &lineage, call, own_guess);
        let standard = self.standard_message(call, class, &guess);
        let (object, guess) =
            standard.map_or((object, guess), |standard| (Value::unknown(call.place), standard));
        let mut raised = self.error_of(&object, class, &guess);
        // A class can keep a format and its values apart until it is printed.
        if call.args.len() > 1 {
            let tables: Vec<_> = call
                .args
                .iter()
                .filter(|arg| matches!(arg.value.data, Data::Map(_)))
                .cloned()
                .collect();
            raised.texts = self.format_each(call.place, raised.texts, &tables);
        }
        raised.codes.add(self.codes_of_call(call));
        self.note_object(call.place, &object, raised)
    }

    fn standard_message(
        &mut self,
        call: &Invocation<'a>,
        class: Type<'a>,
        guess: &Value<'a>,
    ) -> Option<Value<'a>> {
        let (_, format) =
            self.rules().standard_messages.iter().find(|(name, _)| *name == class.name)?;
        let [only] = &call.args[..] else { return None };
        // The JVM's classes do this for a number only.
        let is_message = self.rules().family == Language::Java
            && (guess.is_text()
                || matches!(only.value.as_deferred(), Some(Deferred::Call(_)))
                || self.type_of(&only.value).is_some_and(|of| of.name == "String"));
        let format = Value::literal(call.place, format);
        (class.class.is_none() && !is_message && guess.word_count() < 2)
            .then(|| self.format(&format, Some(Dialect::Braces), &call.args))
    }

    /// A class that is thrown by its name alone.
    pub(super) fn construct_bare_error(&mut self, place: Place, class: Type<'a>) -> Value<'a> {
        static NO_CALL: std::sync::LazyLock<crate::form::Call> =
            std::sync::LazyLock::new(Default::default);
        let scope = self.frame.scope;
        let call = Invocation {
            call: &NO_CALL,
            place,
            scope,
            receiver: None,
            this: None,
            held: None,
            args: Vec::new(),
        };
        self.construct_error(&call, class)
    }

    fn note_object(&mut self, place: Place, object: &Value<'a>, raised: Raised<'a>) -> Value<'a> {
        let noted = self.note(place, raised, None);
        let fields = object.as_object().map(|object| object.fields.clone()).unwrap_or_default();
        let whole = noted.as_object().map(|error| Object { fields, ..error.clone() });
        whole.map_or(noted.clone(), |whole| Value::object(place, whole).marked(noted.is_given))
    }

    fn error_of(&mut self, object: &Value<'a>, class: Type<'a>, guess: &Value<'a>) -> Raised<'a> {
        let mut raised = self.raised(guess, Raise::builds());
        raised.class = Some(class);
        // A sentence that the site wrote is in the message, even where we lose track of it.
        let must_be_given = raised.given_words() >= 2;
        for candidate in self.message_candidates(object, class) {
            let texts = self.texts(&candidate);
            let least = texts.iter().map(Text::word_count).max().unwrap_or(0).clamp(1, 2);
            let says_enough =
                |text: &Text<'a>| text.word_count() >= least && (text.is_given() || !must_be_given);
            if texts.iter().any(says_enough) {
                raised.texts = texts.into_iter().filter(says_enough).collect();
                break;
            }
        }
        let lineage = self.symbols.lineage(class);
        if lineage.iter().any(|class| class.name.contains("Validation")) {
            raised.error_type = ErrorType::Validation;
        }
        if lineage.iter().any(|class| class.name == "Warning") {
            raised.severity = Severity::Warning;
        }
        if class.class.is_some() {
            let has_attributes = self.has_attributes(class);
            let field = |name| Argument {
                name: Some(name),
                value: Value::deferred(object.place, Deferred::Member(object.clone(), name)),
            };
            let mut fields = super::codes::FIELDS.map(field);
            for field in &mut fields {
                field.value =
                    self.entry(object, field.name.unwrap_or_default()).unwrap_or_else(|| {
                        if has_attributes {
                            self.force_without_calls(&field.value)
                        } else {
                            Value::unknown(object.place)
                        }
                    });
            }
            raised.codes = self.codes_in(&fields);
        }
        raised
    }

    /// Whether a class or an ancestor gives a value to any lower-case field, as most don't.
    fn has_attributes(&self, class: Type<'a>) -> bool {
        self.symbols.lineage(class).iter().filter(|class| class.class.is_some()).any(|class| {
            self.symbols.sources[class.file].unit.variables.iter().any(|variable| {
                variable.value.is_some()
                    && variable.owner.as_deref() == Some(class.name)
                    && !names::is_capitalized(&variable.name)
                    && &*variable.name != "serialVersionUID"
            })
        })
    }

    /// What the object's message may be, the most exact first.
    fn message_candidates(&mut self, object: &Value<'a>, class: Type<'a>) -> Vec<Value<'a>> {
        let mut candidates = Vec::new();
        if class.class.is_some() {
            let describers = self
                .rules_of(class.file)
                .describers
                .iter()
                .flat_map(|name| self.symbols.members(class, name));
            let describer = describers.into_iter().find_map(|symbol| match symbol.item {
                Item::Function(function) if function.body.is_some() => {
                    Some((symbol.file, function))
                }
                _ => None,
            });
            let described = describer.and_then(|(file, function)| {
                self.peek_into(file, function, Some(object.clone()), &[])
            });
            // Text that follows something we could not work out only adds to the real message.
            let is_whole = |text: &Text<'a>| {
                text.is_given()
                    || text.forms().iter().any(|form| {
                        form.pieces.first().is_some_and(|first| first.as_literal().is_some())
                    })
            };
            let has_other = self.entry(object, PASSED_UP).is_some();
            let described = described.map(|(text, _)| text);
            candidates.extend(
                described.filter(|text| !has_other || self.texts(text).iter().any(is_whole)),
            );
        }
        let own = |name| self.entry(object, name);
        candidates.extend(["message", PASSED_UP, "msg", GUESSED].into_iter().filter_map(own));
        if self.has_attributes(class) {
            for name in [
                "message",
                "msg",
                "default_message",
                "default_detail",
                "detail",
                "description",
                "msg_template",
            ] {
                let attribute = self.force_without_calls(&Value::deferred(
                    object.place,
                    Deferred::Member(object.clone(), name),
                ));
                candidates.extend(attribute.is_text().then(|| self.format(&attribute, None, &[])));
            }
        }
        candidates
    }
}

fn empty<'a>(call: &Invocation<'a>, class: Type<'a>) -> Value<'a> {
    Value::object(call.place, Object { class: Some(class), fields: Vec::new(), error: None })
}
