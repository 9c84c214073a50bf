//! The code on the way from a function's start to a site, and what the site's guard reads there.

use rustc_hash::FxHashMap;
use throwsite_model::{Action, ConditionKind, Handler, Local, Record, Site};

use super::docs;
use super::graph::Graph;
use super::text::{Root, bare, has_word, is_word, roots, short_quote};
use crate::form::{AssignMode, Expr, Function, Kind, Span, Try};
use crate::names;
use crate::symbols::{FileId, Item, Source};
use crate::walk::{children, descend};

const MAX_LOCALS: usize = 3;
const MAX_ATTEMPTS: usize = 3;

/// A longer function is not searched for each of its sites, which would cost its square.
pub(super) const LONGEST_FUNCTION: usize = 64 << 10;

pub(super) struct Surroundings<'s, 'a> {
    graph: &'s Graph<'s, 'a>,
    source: &'s Source<'a>,
    function: Option<&'a Function>,
    line: Span,
    /// The tests of the conditions around the site, outermost first, and the site's own.
    tests: Vec<&'a Expr>,
    /// The first line of the innermost `if`, if the site is all that its branch does.
    opener: Option<usize>,
    /// Each variable assigned on the way, with its value if only one can reach the site.
    assigned: FxHashMap<&'a str, Option<&'a Expr>>,
    /// The `try` statements whose body holds the site, outermost first.
    tries: Vec<&'a Try>,
    /// The innermost one whose `catch` does.
    failed: Option<&'a Try>,
}

/// What a guard reads, directly or through local variables.
#[derive(Default)]
pub(super) struct Reads<'a> {
    pub parameters: Vec<String>,
    pub locals: Vec<Local>,
    /// Names that may be fields or globals, each with whether it is written as a member.
    pub members: Vec<(String, bool)>,
    /// The tests, and the values of the local variables.
    pub values: Vec<&'a Expr>,
}

impl<'s, 'a> Surroundings<'s, 'a> {
    pub(super) fn of(
        graph: &'s Graph<'s, 'a>,
        file: FileId,
        function: Option<&'a Function>,
        site: &Site,
    ) -> Surroundings<'s, 'a> {
        let (source, line) =
            (&graph.symbols.sources[file], graph.lines(file).span(site.start_line));
        let (tests, opener, assigned, tries, failed) = <_>::default();
        let mut around =
            Surroundings { graph, source, function, line, tests, opener, assigned, tries, failed };
        let body = function.map_or(Some(&source.unit.body), |function| function.body.as_ref());
        match body.filter(|body| body.span.of(source.text).len() <= LONGEST_FUNCTION) {
            Some(body) => around.enter(body),
            None => around.function = None,
        }
        around
    }

    fn holds_site(&self, expr: &Expr) -> bool {
        match &expr.kind {
            // A block that was put together from several nodes has no span of its own.
            Kind::Block(all) => all.iter().any(|step| self.holds_site(step)),
            _ => expr.span.start() < self.line.end() && expr.span.end() > self.line.start(),
        }
    }

    /// Goes into an expression that holds the site.
    fn enter(&mut self, expr: &'a Expr) {
        match &expr.kind {
            Kind::If(parts) => {
                self.pass(&parts[0], true);
                self.tests.push(&parts[0]);
                let branch = parts[1..].iter().position(|part| self.holds_site(part));
                let is_alone = !matches!(&parts[1].kind, Kind::Block(all) if all.len() > 1);
                self.opener = (branch == Some(0) && is_alone).then_some(parts[0].span.start());
                return branch.into_iter().for_each(|at| self.enter(&parts[at + 1]));
            }
            Kind::Switch(switch) => {
                self.opener = None;
                self.tests.push(&switch.subject);
            }
            Kind::Loop(repeat) => {
                self.opener = None;
                let changing = repeat.assigned.iter().chain(&repeat.item);
                self.assigned.extend(changing.map(|name| (bare(name), None)));
            }
            Kind::Try(attempt) if self.holds_site(&attempt.body) => self.tries.push(attempt),
            Kind::Try(attempt) => {
                let catch = attempt.catches.iter().find(|catch| self.holds_site(&catch.body));
                self.opener = None;
                self.failed = catch.map(|_| &**attempt);
                self.assigned
                    .extend(catch.and_then(|c| c.variable.as_deref()).map(|v| (bare(v), None)));
            }
            Kind::Function(at) => {
                // A closure can run at any later time, and outside any `try` around it.
                let closure = &self.source.unit.functions[*at as usize];
                self.tries.clear();
                self.assigned.extend(closure.params.iter().map(|param| (bare(&param.name), None)));
                return closure.body.iter().for_each(|body| self.enter(body));
            }
            Kind::Call(call) if expr.span.start() >= self.line.start() => {
                self.tests.extend(call.args.first().map(|arg| &arg.value));
            }
            _ => {}
        }
        let (is_sequence, mut is_found) = (matches!(expr.kind, Kind::Block(_)), false);
        children(expr, |child| match self.holds_site(child) {
            _ if is_found => {}
            true => {
                is_found = true;
                self.enter(child);
            }
            false => self.pass(child, is_sequence),
        });
    }

    /// Notes what code before the site assigns. `is_certain` says that it runs whenever the site does.
    fn pass(&mut self, expr: &'a Expr, is_certain: bool) {
        let is_simple = |e: &Expr| matches!(e.kind, Kind::Assign(_) | Kind::Call(_));
        match &expr.kind {
            Kind::Assign(assign) => {
                self.pass(&assign.value, false);
                let Kind::Name(name) = &assign.target.kind else { return };
                let is_tested =
                    self.tests.iter().any(|test| has_word(test.span.of(self.source.text), name));
                let is_whole = !matches!(assign.mode, AssignMode::Append)
                    && assign.value.span.start() > assign.target.span.start();
                let value = (is_certain && is_whole && !is_tested).then_some(&assign.value);
                self.assigned.insert(bare(name), value);
            }
            Kind::Block(all) if is_certain && all.iter().all(is_simple) => {
                all.iter().for_each(|step| self.pass(step, true));
                // `file, err := open(path)` gives each name its part of one call.
                let [call @ Expr { kind: Kind::Call(_), .. }, parts @ ..] = &all[..] else {
                    return;
                };
                for part in parts.iter().filter(|part| part.span.start() < call.span.start()) {
                    if let Kind::Assign(assign) = &part.kind
                        && let Kind::Name(name) = &assign.target.kind
                        && !self
                            .tests
                            .iter()
                            .any(|test| has_word(test.span.of(self.source.text), name))
                    {
                        self.assigned.insert(bare(name), Some(call));
                    }
                }
            }
            _ => children(expr, |child| self.pass(child, false)),
        }
    }

    pub(super) fn reads(&self, site: &Site) -> Reads<'a> {
        let tests = site
            .guard
            .iter()
            .filter(|c| !matches!(c.kind, ConditionKind::Catch | ConditionKind::Loop));
        let mut reads = Reads::default();
        // An outer condition is mostly context, so the innermost has the first say.
        for condition in tests.rev().take(3) {
            self.read(&condition.text, 0, &mut reads);
        }
        let is_in_guard = |test: &&&Expr| {
            let code = short_quote(self.source, test.span).unwrap_or_default();
            let code = code.trim_start_matches('!');
            !code.is_empty() && site.guard.iter().any(|condition| condition.text.contains(code))
        };
        reads.values.extend(self.tests.iter().rev().take(4).filter(is_in_guard));
        reads
    }

    fn read(&self, code: &str, depth: u32, reads: &mut Reads<'a>) {
        let receiver = self.function.and_then(|function| function.receiver.as_deref());
        let is_parameter =
            |name| self.function.iter().flat_map(|f| &f.params).any(|p| bare(&p.name) == name);
        for Root { name: written, is_own, is_called } in roots(code, receiver) {
            let name = bare(written);
            match self.assigned.get(name).filter(|_| !is_own) {
                _ if is_called => {
                    let getter = self.getter(name, is_own).filter(|_| depth < 2);
                    let code = getter.and_then(|value| short_quote(self.source, value.span));
                    let members = code.iter().flat_map(|code| roots(code, receiver));
                    reads
                        .members
                        .extend(members.map(|root| (bare(root.name).to_owned(), root.is_own)));
                    reads.values.extend(getter);
                }
                Some(Some(value))
                    if depth < 2 && reads.locals.iter().all(|l| l.name != written) =>
                {
                    reads.values.push(value);
                    let Some(code) = short_quote(self.source, value.span) else { continue };
                    let is_telling = !matches!(
                        value.kind,
                        Kind::Null | Kind::Bool(_) | Kind::Number | Kind::List(_) | Kind::Map(_)
                    ) && !matches!(&value.kind, Kind::Call(call) if call.args.is_empty() && (call.is_new || call.receiver.is_none()));
                    if is_telling && depth == 0 && reads.locals.len() < MAX_LOCALS {
                        reads.locals.push(Local { name: written.to_owned(), value: code.clone() });
                    }
                    self.read(&code, depth + 1, reads);
                }
                None if !is_own && is_parameter(name) => {
                    if depth == 0 && !reads.parameters.iter().any(|known| known == written) {
                        reads.parameters.push(written.to_owned());
                    }
                }
                Some(_) if !self.may_be_field(name) => {}
                _ => reads.members.push((name.to_owned(), is_own)),
            }
        }
    }

    /// Whether a bare name that the function assigns is no variable of its own.
    fn may_be_field(&self, name: &str) -> bool {
        let changes = self.graph.changes_of(self.source.id, name).iter();
        let mut own =
            changes.filter(|change| self.function.is_some_and(|f| f.span == change.by.span));
        own.any(|change| change.span.of(self.source.text).starts_with(name))
    }

    /// What a method of the same class returns, if that is all that it does.
    fn getter(&self, name: &str, is_own: bool) -> Option<&'a Expr> {
        let owner = self
            .function?
            .owner
            .as_deref()
            .filter(|_| is_own || self.source.rules.is_some_and(|r| r.implicit_this))?;
        let name = self.graph.name_of_function(name)?;
        let [symbol] = self.graph.symbols.in_file(self.source.id, owner, name) else { return None };
        let Item::Function(function @ Function { body: Some(body), .. }) = symbol.item else {
            return None;
        };
        match &body.kind {
            Kind::Block(all) if function.params.is_empty() => match &all[..] {
                [Expr { kind: Kind::Return(value), .. }] => Some(value),
                _ => None,
            },
            _ => None,
        }
    }

    pub(super) fn comment(&self) -> Option<String> {
        let is_below_head = |at: &usize| {
            self.function.is_none_or(|f| {
                f.span.of(self.source.text).find('\n').is_some_and(|end| f.span.start() + end < *at)
            })
        };
        let places = [Some(self.line.start()), self.opener].into_iter().flatten();
        places.filter(is_below_head).find_map(|at| docs::summary(&docs::above(self.source, at)))
    }

    /// The calls that the failed `try` makes, if they are few enough to be the suspects.
    pub(super) fn attempts(&self) -> Vec<String> {
        let mut calls = Vec::new();
        if let Some(attempt) = self.failed {
            descend(&attempt.body, &mut |expr| {
                let Kind::Call(call) = &expr.kind else {
                    return !matches!(expr.kind, Kind::Throw(_));
                };
                let object = call.receiver.as_ref().and_then(Expr::last_name).unwrap_or_default();
                if !names::has_word(object, &["log", "logger", "logging", "console"]) {
                    calls.push(expr.span);
                }
                false
            });
        }
        let quotes = calls.iter().map(|&span| short_quote(self.source, span));
        quotes
            .take_while(|_| calls.len() <= MAX_ATTEMPTS)
            .collect::<Option<_>>()
            .unwrap_or_default()
    }

    /// The `catch` that takes what the site throws, if it throws nothing itself.
    pub(super) fn handler(&self, site: &Site, records: &[Record]) -> Option<Handler> {
        let class = site.error_class.as_ref().filter(|_| site.action == Action::Throws)?;
        let text = self.source.text;
        let mut catches = self.tries.iter().rev().flat_map(|attempt| &attempt.catches);
        let catch = catches.find(|catch| {
            let header = catch.header.of(text);
            let is_untyped = !header.split(|c| !is_word(c)).any(names::is_capitalized);
            is_untyped
                || [class]
                    .into_iter()
                    .chain(&site.class_ancestors)
                    .any(|name| has_word(header, name))
        })?;
        let passes_on =
            ["throw", "throws", "raise", "reraise", "rethrow", "propagate", "reject", "fail"];
        let is_final = !names::has_word(catch.body.span.of(text), &passes_on);
        let lines = self.graph.lines(self.source.id);
        let (line, end) = (lines.number(catch.header.start()), lines.number(catch.body.span.end()));
        let is_inside =
            |site: &Site| site.action == Action::Logs && (line..=end).contains(&site.start_line);
        let mut logged =
            records.iter().filter(|record| record.has_text() && record.sites.iter().any(is_inside));
        let logs = logged
            .next()
            .filter(|_| logged.next().is_none())
            .map(|record| record.template().to_string());
        is_final.then_some(Handler { line, logs })
    }
}
