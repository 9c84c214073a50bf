//! Notes errors as the walk meets them: made, thrown, logged, described or added to.

use std::cell::RefCell;
use std::rc::Rc;

use throwsite_model::{Action, Condition, ConditionKind, ErrorType, Role, Severity};

use super::Walker;
use super::codes::Codes;
use super::effort::Work;
use super::resolve::Callee;
use super::rows::{Raise, Test};
use super::value::{Argument, Data, Deferred, Invocation, Object, Place, Text, Value};
use crate::form::{Function, Span};
use crate::names;
use crate::symbols::Type;

/// An error, apart from where it is raised.
#[derive(Clone)]
pub(super) struct Raised<'a> {
    pub class: Option<Type<'a>>,
    /// Each text that its message can be.
    pub texts: Vec<Text<'a>>,
    /// The expression for the message, which names it when it has no text.
    pub message: Place,
    pub action: Action,
    pub severity: Severity,
    pub error_type: ErrorType,
    pub role: Role,
    pub codes: Codes,
}

pub(super) type Shared<'a> = Rc<RefCell<Raised<'a>>>;

/// An error and where it is raised.
pub(super) struct Found<'a> {
    pub place: Place,
    pub raised: Shared<'a>,
    pub guard: Vec<Condition>,
    pub function: Option<&'a Function>,
    pub owners: Vec<&'a str>,
    /// How many calls lie between here and the statement that raises it.
    pub levels: usize,
    /// How deep the walk was when it noted this.
    depth: usize,
}

impl Raised<'_> {
    /// The most words that the followed call gives to one of its texts.
    pub(super) fn given_words(&self) -> usize {
        let words = |text: &Text<'_>| {
            let given = text.given();
            let words: usize = given.iter().map(|(given, _)| names::word_count(given)).sum();
            // A name that is printed twice is still no sentence.
            let is_prose =
                given.iter().any(|(given, _)| given.contains(' ') || names::is_sentence(given));
            if is_prose { words } else { words.min(1) }
        };
        self.texts.iter().map(words).max().unwrap_or(0)
    }
}

impl<'a> Value<'a> {
    pub(super) fn error(&self) -> Option<&Shared<'a>> {
        self.alternatives().iter().find_map(|one| one.as_object()?.error.as_ref())
    }
}

impl<'a> Walker<'a> {
    pub(super) fn raised(&mut self, message: &Value<'a>, raise: Raise) -> Raised<'a> {
        let Raise { action, severity, error_type, .. } = raise;
        let file = self.frame.scope.file;
        let class = Some(raise.class).filter(|name| !name.is_empty()).map(|name| Type {
            name,
            file,
            class: None,
        });
        let texts = self.texts(message);
        Raised {
            class,
            texts,
            message: message.place,
            action,
            severity,
            error_type,
            role: Role::Origin,
            codes: Codes::default(),
        }
    }

    /// Notes a site here, and gives the error as a value.
    pub(super) fn note(
        &mut self,
        place: Place,
        raised: Raised<'a>,
        test: Option<Condition>,
    ) -> Value<'a> {
        let (class, is_given) = (raised.class, raised.texts.iter().any(Text::is_given));
        let raised = Rc::new(RefCell::new(raised));
        // In a followed call, the other sites are the callee's own.
        if is_given || self.depth() == 0 {
            self.note_shared(place, raised.clone(), test.into_iter().collect(), 0);
        }
        Value::object(place, Object { class, fields: Vec::new(), error: Some(raised) })
            .marked(is_given)
    }

    pub(super) fn note_shared(
        &mut self,
        place: Place,
        raised: Shared<'a>,
        inner: Vec<Condition>,
        levels: usize,
    ) {
        let mut owners = self.classes.clone();
        owners.extend(self.frame.scope.owner.filter(|owner| owners.last() != Some(owner)));
        owners.retain(|owner| *owner != crate::lower::NO_NAME);
        let guard: Vec<_> = self.conditions().into_iter().chain(inner).collect();
        if self.depth() == 0 {
            self.effort.pay(Work::Kept, guard.iter().map(|it| it.text.len()).sum());
        }
        let function = self.frame.function;
        if self.depth() == 0 && function.is_some_and(|function| function.is_macro) {
            raised.borrow_mut().role = Role::Description;
        }
        self.found.push(Found {
            place,
            raised,
            guard,
            function,
            owners,
            levels,
            depth: self.depth(),
        });
    }

    /// Takes a site that a call reaches as the call's own.
    pub(super) fn adopt(
        &mut self,
        found: Found<'a>,
        call: &Invocation<'a>,
        level: Option<Severity>,
        row: Option<Raise>,
    ) {
        let codes = self.codes_in(&call.args);
        if self.depth() == 0 {
            self.fill_leftovers(&found.raised, call);
        }
        let mut raised = found.raised.borrow_mut();
        raised.role = Role::Origin;
        raised.codes.add(codes);
        if let Some(level) = level.filter(|_| raised.action == Action::Logs) {
            raised.severity = level;
        }
        if raised.action == Action::Logs && super::conventions::exits(call.name()) {
            (raised.action, raised.error_type) = (Action::Throws, ErrorType::Panic);
        }
        if let Some(row) = row.filter(|row| row.test.is_some()) {
            raised.error_type = row.error_type;
        }
        drop(raised);
        self.note_shared(call.place, found.raised, found.guard, found.levels + 1);
    }

    /// A format that reaches the message unfilled was filled by code that we could not follow.
    fn fill_leftovers(&mut self, raised: &Shared<'a>, call: &Invocation<'a>) {
        let has_slots =
            |text: &Text<'a>| text.forms().iter().any(|form| self.dialect_of(form).is_some());
        let format = call.args.iter().position(|arg| arg.value.as_text().is_some_and(has_slots));
        let Some(args) = format.map(|at| call.args_from(at + 1)).filter(|args| !args.is_empty())
        else {
            return;
        };
        let texts = raised.borrow().texts.clone();
        let is_unfilled = |text: &Text<'a>| {
            text.given()
                .iter()
                .any(|(given, _)| self.rules().dialects.iter().any(|dialect| dialect.fits(given)))
        };
        if texts.iter().any(is_unfilled) {
            let filled = self.format_each(call.place, texts, args);
            raised.borrow_mut().texts = filled;
        }
    }

    pub(super) fn format_each(
        &mut self,
        place: Place,
        texts: Vec<Text<'a>>,
        args: &[Argument<'a>],
    ) -> Vec<Text<'a>> {
        let texts = Value::either(place, texts.into_iter().map(|text| Value::text(place, text)));
        let filled = self.format(&texts, None, args);
        filled.alternatives().iter().filter_map(Value::as_text).cloned().collect()
    }

    /// Notes a call that a row or a naming habit says raises an error.
    pub(super) fn raise_by(&mut self, call: &Invocation<'a>, raise: Raise) -> Option<Value<'a>> {
        if raise.severity == Severity::Info && !self.options.all_logs && self.depth() == 0 {
            return None;
        }
        let is_message = |arg: &Argument<'a>| arg.name.is_none() && arg.value.word_count() > 1;
        let anywhere = call.args.iter().position(is_message).filter(|_| raise.is_anywhere);
        let args = call.args_from(anywhere.unwrap_or(raise.message_at));
        if raise.is_postfix && args.first().is_some_and(|arg| arg.value.error().is_some()) {
            return None;
        }
        if let (Some(error), Action::Throws) =
            (args.first().filter(|arg| arg.value.error().is_some()), raise.action)
            && raise.test.is_none()
        {
            return Some(self.hand_on(call.place, &error.value, Action::Throws));
        }
        let mut message = match args {
            [] if !raise.default.is_empty() => Value::literal(call.place, raise.default),
            _ => self.message_from(args, raise.style),
        };
        if let Some(cause) = call.arg(0).filter(|_| raise.wraps && message.is_text()) {
            message = message.map_text(|text| {
                let mut wrapped = text.clone();
                wrapped.push_str(": ");
                wrapped.push(Value::unknown(cause.place));
                vec![wrapped]
            });
        }
        let mut raised = self.raised(&message, raise);
        if raise.needs_text && raised.texts.iter().all(|text| text.word_count() == 0) {
            return None;
        }
        if args.first().is_some_and(|arg| arg.value.error().is_some()) {
            raised.role = Role::Relay;
        }
        let is_category = |name: &&str| raise.action == Action::Logs && name.ends_with("Warning");
        let category = args.iter().filter_map(|arg| arg.value.constant_name()).find(is_category);
        let factory = call.call.receiver.as_ref().and_then(|receiver| receiver.last_name());
        let factory = factory.filter(|name| {
            raise.action == Action::Builds
                && names::is_capitalized(name)
                && names::is_error_class(name)
        });
        raised.class = category
            .or(factory)
            .map(|name| self.symbols.type_named(call.scope.file, name))
            .or(raised.class);
        raised.codes = self.codes_of_call(call);
        // What a precondition tests, or a log line lists, is not the error's code.
        if raise.test.is_some() || matches!(raise.style, super::rows::Style::Joined(_)) {
            raised.codes = Codes::default();
        }
        if raised.codes.http_status.is_some() {
            raised.severity = raised.severity.max(Severity::Error);
        }
        let test = raise.test.and_then(|test| self.failed_test(call, test));
        let error = self.note(self.place_of(call, raise), raised, test);
        Some(if raise.action == Action::Builds { error } else { Value::unknown(call.place) })
    }

    fn place_of(&self, call: &Invocation<'a>, raise: Raise) -> Place {
        match call.call.receiver.as_ref().filter(|_| raise.is_postfix) {
            Some(receiver) => {
                let after = self.place(Span::new(receiver.span.end(), call.place.span.end()));
                self.place(Span::new(
                    after.span.end() - self.raw(after).trim_start().len(),
                    after.span.end(),
                ))
            }
            None => call.place,
        }
    }

    fn failed_test(&self, call: &Invocation<'a>, test: Test) -> Option<Condition> {
        let subject = self.in_callers_terms(call.call.args.first()?.value.span);
        let (kind, text) = match test {
            Test::True => (ConditionKind::Else, self.negated(&subject)),
            Test::Present => (ConditionKind::If, self.absent(&subject)),
            Test::Other => {
                (ConditionKind::Else, self.negated(&format!("{}({subject})", call.name())))
            }
        };
        Some(Condition { kind, text })
    }

    /// Notes that an error is thrown or returned here, wherever it was made.
    pub(super) fn hand_on(&mut self, place: Place, error: &Value<'a>, action: Action) -> Value<'a> {
        let noted = self.found.len();
        let errors: Vec<_> =
            error.alternatives().iter().map(|one| self.as_error(one, action)).collect();
        let errors = Value::either(place, errors);
        let mut is_known = false;
        for shared in errors.alternatives().iter().filter_map(Value::error) {
            is_known = true;
            let made_at = self.found.iter().rposition(|found| Rc::ptr_eq(&found.raised, shared));
            let depth = self.depth();
            match made_at.map(|at| (at, &mut self.found[at])) {
                // The caller made it, and is its site whatever the callee does with it.
                Some((_, found)) if found.depth < depth => {}
                Some((at, found))
                    if depth > 0 || at >= noted || place.span.contains(found.place.span) =>
                {
                    found.place = place;
                    let mut raised = shared.borrow_mut();
                    raised.action = raised.action.min(action);
                }
                _ => {
                    let mut raised = Raised { action, ..shared.borrow().clone() };
                    // What a factory puts after a message that we don't know is not the message.
                    let is_suffix = |text: &Text<'a>| {
                        text.word_count() < 2
                            && !text.is_given()
                            && text.pieces.first().is_some_and(|first| first.as_hole().is_some())
                    };
                    if made_at.is_none() && raised.texts.iter().any(is_suffix) {
                        raised.texts.retain(|text| {
                            text.pieces.first().is_some_and(|first| first.as_hole().is_none())
                        });
                    }
                    let is_made_here = made_at.is_none()
                        && raised.given_words() > 0
                        && matches!(error.as_deferred(), Some(Deferred::Call(_)));
                    self.note(
                        place,
                        Raised {
                            role: if is_made_here { Role::Origin } else { Role::Relay },
                            ..raised
                        },
                        None,
                    );
                }
            }
        }
        if !is_known && action == Action::Throws {
            let class = self.type_of(error).filter(|class| self.is_error_class(*class));
            let raised = self.raised(&Value::unknown(error.place), Raise::throws(""));
            self.note(place, Raised { class, role: Role::Relay, ..raised }, None);
        }
        errors
    }

    /// Whatever is thrown is an error, whether or not its class's name says so.
    fn as_error(&mut self, value: &Value<'a>, action: Action) -> Value<'a> {
        if value.error().is_some() {
            return value.clone();
        }
        let value =
            if self.depth() == 0 && value.name().is_none() { value.given() } else { value.clone() };
        if let Some(Deferred::Call(call)) = value.as_deferred() {
            match self.callee(call) {
                Some(Callee::Class(class)) => return self.construct_error(call, class),
                None if self.may_construct(call) => {
                    return self.construct_error(
                        call,
                        self.symbols.type_named(call.scope.file, call.name()),
                    );
                }
                _ => {}
            }
        }
        // A class that is held in a variable: `raise kind("…")`.
        if let Some(Deferred::Call(call)) = value.as_deferred()
            && call.args.iter().any(|arg| arg.value.word_count() > 1)
            && self.callee(call).is_none()
        {
            let message = self.guess_message(&call.args);
            let raised = self.raised(&message, Raise { action, ..Raise::builds() });
            return self.note(value.place, raised, None);
        }
        let forced = self.force(&value);
        let bare_class = match (&forced.data, forced.constant_name()) {
            (Data::Class(class), _) => Some(*class),
            (_, Some(name))
                if self.rules().constructs_by_call && !names::is_constant_case(name) =>
            {
                Some(self.symbols.type_named(value.place.file, name))
            }
            _ => None,
        };
        if let Some(class) = bare_class {
            return self.construct_bare_error(value.place, class);
        }
        if forced.error().is_some() {
            return forced;
        }
        let mut raised = self.raised(&forced, Raise { action, ..Raise::builds() });
        if let Data::List(_) | Data::Map(_) = forced.data {
            raised.codes = self.codes_in(&[forced.clone().into()]);
            raised.codes.http_status = super::replies::status_in(&forced, 2);
        }
        if raised.texts.is_empty() { forced } else { self.note(value.place, raised, None) }
    }
}
