//! Turns what the walk found into sites.

use throwsite_model::{Action, ErrorType, Part, Role, Severity, Site, Template};

use super::Walker;
use super::effort::Work;
use super::raise::{Found, Raised};
use super::value::{Piece, Text, Written};
use crate::form::Span;
use crate::names;

/// A statement that can print more texts than this reads them from a table, and says less about
/// each than the call that picks it or the table itself.
const TABLE_SIZE: usize = 6;

/// A hole is named by at most this many characters of its expression.
const LONGEST_NAME: usize = 200;

impl<'a> Walker<'a> {
    pub(super) fn report(&self) -> Vec<Site> {
        let text = self.symbols.sources[self.frame.scope.file].text;
        let breaks: Vec<_> = if self.found.is_empty() {
            Vec::new()
        } else {
            memchr::memchr_iter(b'\n', text.as_bytes()).collect()
        };
        let lines = |span: Span| {
            let line = |at| breaks.partition_point(|&end| end < at) as u32 + 1;
            (
                line(span.start()),
                line(span.start() + span.of(text).trim_end().len().saturating_sub(1)),
            )
        };
        let wanted = |found: &&Found<'a>| {
            self.options.all_logs || found.raised.borrow().severity != Severity::Info
        };
        let mut sites: Vec<_> = self
            .found
            .iter()
            .filter(wanted)
            .take_while(|_| !self.effort.is_spent())
            .flat_map(|found| self.sites_of(found, lines))
            .collect();
        sites.sort_by(|a, b| {
            (a.start_line, &a.message, a.action, a.role).cmp(&(
                b.start_line,
                &b.message,
                b.action,
                b.role,
            ))
        });
        // One call can reach several statements of a helper, which log and throw the same text.
        sites.dedup_by(|later, first| {
            let is_same = (later.start_line, later.end_line, &later.message)
                == (first.start_line, first.end_line, &first.message);
            if is_same {
                let new: Vec<_> = later
                    .templates
                    .drain(..)
                    .filter(|template| !first.templates.contains(template))
                    .collect();
                first.templates.extend(new);
                let shared =
                    first.guard.iter().zip(&later.guard).take_while(|(a, b)| a == b).count();
                first.guard.truncate(shared);
            }
            is_same
        });
        sites
    }

    fn sites_of(&self, found: &Found<'a>, lines: impl Fn(Span) -> (u32, u32)) -> Vec<Site> {
        let raised = found.raised.borrow();
        let (start_line, end_line) = lines(found.place.span);
        let lineage = raised.class.map(|class| self.symbols.lineage(class)).unwrap_or_default();
        let (class_ancestors, standard_ancestor) = self.ancestors(&lineage);
        let messages = self.messages(&raised);
        let site = Site {
            start_line,
            end_line,
            function: found
                .function
                .and_then(|function| function.name.as_deref())
                .map(str::to_owned),
            function_lines: found.function.map(|function| lines(function.span)),
            owner: Some(found.owners.join(".")).filter(|owner| !owner.is_empty()),
            error_class: raised.class.map(|class| class.name.to_owned()),
            class_ancestors,
            standard_ancestor,
            error_type: match raised.error_type {
                _ if raised.codes.http_status.is_some() && raised.action != Action::Logs => {
                    ErrorType::Http
                }
                ErrorType::Exception
                    if raised.class.is_none() && !raised.codes.codes.is_empty() =>
                {
                    ErrorType::ErrorCode
                }
                error_type => error_type,
            },
            severity: raised.severity,
            action: raised.action,
            role: if messages.len() > TABLE_SIZE {
                raised.role.max(Role::Relay)
            } else {
                raised.role
            },
            codes: raised.codes.codes.clone(),
            http_status: raised.codes.http_status,
            guard: found.guard.clone(),
            ..Site::default()
        };
        let complete = |(message, templates): (String, Vec<Template>)| {
            let names = [&site.function, &site.owner, &site.error_class].into_iter().flatten();
            let texts = site.guard.iter().map(|it| &it.text).chain(names).chain([&message]);
            self.effort.pay(Work::Kept, texts.map(String::len).sum());
            let mut site = Site { message, templates, ..site.clone() };
            let stated = site.templates[0]
                .parts()
                .first()
                .and_then(leading_code)
                .filter(|code| !site.codes.contains(code));
            site.codes.extend(stated);
            site
        };
        messages.into_iter().take_while(|_| !self.effort.is_spent()).map(complete).collect()
    }

    /// A class's ancestors, on through the language's own, and the nearest of those.
    fn ancestors(&self, lineage: &[crate::symbols::Type<'a>]) -> (Vec<String>, Option<String>) {
        let mut names: Vec<&str> = lineage.iter().skip(1).map(|class| class.name).collect();
        let standard = lineage.iter().position(|class| self.symbols.is_standard(*class));
        let parent =
            |name: &&str| self.rules().standard_parent(name).filter(|parent| !parent.is_empty());
        for name in std::iter::successors(standard.map(|at| lineage[at].name), parent).skip(1) {
            if !names.contains(&name) {
                names.push(name);
            }
        }
        let nearest = standard.filter(|&at| at > 0).map(|at| lineage[at].name.to_owned());
        (names.into_iter().map(str::to_owned).collect(), nearest)
    }

    /// Each message as it is written, with the forms that it is printed in.
    fn messages(&self, raised: &Raised<'a>) -> Vec<(String, Vec<Template>)> {
        let mut messages: Vec<(String, Vec<Template>)> = Vec::new();
        let is_compiled = self.symbols.sources[self.frame.scope.file].unit.is_compiled();
        let mut unquotable = Vec::new();
        for text in &raised.texts {
            let mut forms = text.forms();
            // Only a bare message may follow a form that it is part of.
            let wordings: Vec<_> = forms.iter().map(|form| self.template(form).wording()).collect();
            forms.sort_by_cached_key(|form| {
                let own = self.template(form).wording();
                wordings.iter().filter(|other| own.contains(*other)).count()
            });
            let bare = forms.iter().filter_map(without_decoration).collect::<Vec<_>>();
            let mut templates: Vec<_> = forms
                .iter()
                .chain(&bare)
                .map(|form| self.template(form))
                .filter(Template::has_text)
                .collect();
            let Some(main) = templates.first() else { continue };
            let written = self.written(text, raised.role);
            // Bytecode has no expression to quote, so all but a plain literal go by their template.
            let own =
                is_compiled.then(|| bare.first().map_or(main.clone(), |it| self.template(it)));
            let is_plain = |own: &Template| {
                written.as_ref().is_some_and(|text| own.literals().any(|it| it.contains(text)))
            };
            let unquoted = own.filter(|own| !is_plain(own)).map(|own| own.wording());
            let is_built = written.is_none();
            let message = written.unwrap_or_else(|| main.wording());
            match messages
                .iter_mut()
                .rev()
                .take(TABLE_SIZE)
                .find(|(other, _)| *other == message || (is_built && is_variant(other, &message)))
            {
                Some((_, all)) => all.append(&mut templates),
                None => {
                    unquotable.extend(unquoted.map(|wording| (messages.len(), wording)));
                    messages.push((message, templates));
                }
            }
        }
        unquotable.into_iter().for_each(|(at, wording)| messages[at].0 = wording);
        for (_, templates) in &mut messages {
            // A helper formats only if it has arguments, which leaves a form that cannot be printed.
            let is_unfilled = |template: &Template| {
                template
                    .literals()
                    .any(|text| self.rules().dialects.iter().any(|dialect| dialect.fits(text)))
            };
            if !templates.iter().all(is_unfilled) {
                templates.retain(|template| !is_unfilled(template));
            }
            let mut seen = rustc_hash::FxHashSet::default();
            templates.retain(|template| seen.insert(template.wording()));
        }
        if messages.is_empty() {
            let expression = self.hole_name(raised.message);
            let name = if expression.is_empty() { "message" } else { &expression };
            messages.push((
                expression.clone(),
                vec![[Part::Hole(name.to_owned())].into_iter().collect()],
            ));
        }
        messages
    }

    /// The message as the site's own argument has it, if one argument is the message.
    fn written(&self, text: &Text<'a>, role: Role) -> Option<String> {
        let given = text.given();
        let written = match given.first() {
            Some((_, first)) if given.iter().all(|(_, written)| written == first) => {
                let words: usize = given.iter().map(|(text, _)| names::word_count(text)).sum();
                (words >= 2 || words >= text.word_count() || **first == text.written)
                    .then_some(*first)?
            }
            None if role == Role::Relay => &text.written,
            _ => return None,
        };
        match written {
            Written::Literal(text) => Some((*text).to_owned()),
            Written::Joined(text) => Some(text.to_string()),
            Written::Source(place) => Some(self.quote(*place)),
            Written::Built => None,
        }
    }

    fn template(&self, text: &Text<'a>) -> Template {
        let part = |piece: &Piece<'a>| match piece {
            Piece::Literal(text, _) => Part::Literal(text.to_string()),
            Piece::Hole(value) => Part::Hole(self.hole_name(value.place)),
            Piece::Blank(name) => Part::Hole(name.clone()),
        };
        self.effort.pay(Work::Piece, text.pieces.len());
        self.effort.pay(Work::Kept, text.literals().map(str::len).sum());
        text.pieces.iter().map(part).collect()
    }

    fn hole_name(&self, place: super::value::Place) -> String {
        let mut name = self.quote(place);
        if let Some((end, _)) = name.char_indices().nth(LONGEST_NAME) {
            name.replace_range(end.., "…");
        }
        name
    }
}

/// The caller's own sentence, without the words that a helper puts around it. A helper can take
/// a path that we did not foresee, and an error's parts are often printed alone.
fn without_decoration<'a>(form: &Text<'a>) -> Option<Text<'a>> {
    let is_added = |piece: &Piece<'a>| matches!(piece, Piece::Literal(_, None));
    let is_given = |piece: &Piece<'a>| matches!(piece, Piece::Literal(_, Some(_)));
    let own =
        form.pieces.split(is_added).filter(|run| run.iter().any(is_given)).collect::<Vec<_>>();
    let [own] = own[..] else { return None };
    let bare = Text { pieces: own.to_vec(), written: form.written.clone() };
    (bare.word_count() >= 3 && bare.word_count() < form.word_count()).then_some(bare)
}

/// Whether one wording only adds to the other, as a helper does on some of its paths.
fn is_variant(a: &str, b: &str) -> bool {
    let letters = |wording: &str| wording.replace(|c: char| !c.is_alphanumeric(), "");
    let (a, b) = (letters(a), letters(b));
    a.starts_with(&b) || b.starts_with(&a) || a.ends_with(&b) || b.ends_with(&a)
}

/// `[ERR_COLD] …` or `E0308: …`
fn leading_code(first: &Part) -> Option<String> {
    let Part::Literal(text) = first else { return None };
    let (code, _) = text.trim_start_matches(['[', '(']).split_once([']', ')', ':'])?;
    super::codes::looks_like_code(code).then(|| code.to_owned())
}
