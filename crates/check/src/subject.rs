//! The record that prose is about, and which check each part gets.

use std::path::Path;

use throwsite_catalog::{Catalog, Result, StoredRecord};
use throwsite_model::{Action, ErrorType, Explanation, Language, Record};

use crate::tokens::{Token, tokens};
use crate::wording::{is_statement, only_repeats};
use crate::{Checked, Draft, Finding, Library};

const MAX_CHARS: usize = 4000;
const MAX_ITEMS: usize = 10;
const CATCHING: [&str; 5] = ["catch", "except", "rescue", "Catching", "Failure("];

/// One record, with all that prose about it is held against.
pub struct Subject<'a> {
    pub library: &'a Library,
    pub record: &'a Record,
    /// The text of its file: empty if it was scanned without source.
    pub source: String,
    pub language: Option<Language>,
}

type Check<'a> = fn(&Subject<'a>, &str) -> Vec<String>;

impl<'a> Subject<'a> {
    pub fn read(catalog: &Catalog, library: &'a Library, stored: &'a StoredRecord) -> Result<Self> {
        let (record, source) = (&stored.record, catalog.source(stored)?.unwrap_or_default());
        Ok(Subject { library, record, source, language: Language::of_path(&record.file_path) })
    }

    /// The classes around the site, innermost first, then the one that its file is named for.
    pub fn owners(&self) -> impl Iterator<Item = &'a str> {
        let owners = self.record.lead().owner.iter().flat_map(|owner| owner.rsplit('.'));
        let file = Path::new(&self.record.file_path).file_stem().and_then(|stem| stem.to_str());
        owners.chain(file.filter(|file| self.library.has_class(file)))
    }

    /// Each part stands or falls alone, and so does each item of a list.
    pub fn check(&self, draft: &Draft) -> Checked {
        let mut review = Review { subject: self, findings: Vec::new() };
        let passed = Explanation {
            documentation: review.text(
                "documentation",
                &draft.documentation,
                Subject::check_description,
            ),
            trigger_scenarios: review.text(
                "triggerScenarios",
                &draft.trigger_scenarios,
                Subject::check_trigger,
            ),
            common_situations: review.text(
                "commonSituations",
                &draft.common_situations,
                Subject::check_advice,
            ),
            solutions: review.list("solutions", &draft.solutions, Subject::check_step),
            example_fix: review.code("exampleFix", &draft.example_fix),
            validation_code: review.code("validationCode", &draft.validation_code),
            type_guard: review.code("typeGuard", &draft.type_guard),
            try_catch_pattern: review.part(
                "tryCatchPattern",
                unfenced(&draft.try_catch_pattern),
                Subject::check_handler,
            ),
            prevention_tips: review.list(
                "preventionTips",
                &draft.prevention_tips,
                Subject::check_step,
            ),
            handling_strategy: serde_json::from_value(draft.handling_strategy.trim().into()).ok(),
            ..Explanation::default()
        };
        let mut checked = Checked { passed, findings: review.findings };
        if !checked.is_usable() && checked.findings.is_empty() {
            let problem = "there is neither this nor any solution".to_owned();
            checked.findings.push(Finding { part: "documentation", problem });
        }
        checked
    }

    fn check_advice(&self, text: &str) -> Vec<String> {
        let site = self.record.lead();
        let class = site.error_class.as_deref().unwrap_or_default();
        let mut problems = self.check_prose(text);
        if only_repeats(text, &format!("{} {class}", self.record.template())) {
            problems.push(format!("\"{text}\" only repeats the message"));
        }
        problems
    }

    fn check_step(&self, text: &str) -> Vec<String> {
        let mut problems = self.check_advice(text);
        if is_statement(text) {
            problems.push(format!("\"{text}\" does not say what to do; start with a verb"));
        }
        problems
    }

    fn check_description(&self, text: &str) -> Vec<String> {
        [self.check_advice(text), self.check_conditions(text)].concat()
    }

    /// Quoting the guard is enough here, even if all its words are in the message.
    fn check_trigger(&self, text: &str) -> Vec<String> {
        match self.record.lead().guard.iter().any(|condition| text.contains(&condition.text)) {
            true => [self.check_prose(text), self.check_conditions(text)].concat(),
            false => self.check_description(text),
        }
    }

    fn check_code(&self, code: &str) -> Vec<String> {
        let mut problems = self.check_names(code);
        if !throwsite_sites::snippet_parses(&self.record.file_path, code) {
            let language = self.language.map_or("the file's language", Language::name);
            problems.push(format!("it does not parse as {language}"));
        } else if !self.uses_library(code) {
            problems.push("it uses nothing of the scanned code".to_owned());
        }
        problems
    }

    fn check_handler(&self, code: &str) -> Vec<String> {
        let site = self.record.lead();
        let mut problems = self.check_code(code);
        let names = tokens(code, self.language);
        let is_named = |class: &String| names.contains(&Token::Name(class));
        let is_untyped = matches!(self.language, Some(Language::JavaScript | Language::TypeScript));
        if self.record.sites.iter().all(|site| site.action == Action::Logs) {
            problems.push("this message is only logged, so there is nothing to catch".to_owned());
        } else if site.error_type == ErrorType::Exception
            && site.action == Action::Throws
            && !CATCHING.iter().any(|word| code.contains(word))
        {
            problems.push("it catches nothing".to_owned());
        } else if let Some(class) = &site.error_class
            && site.error_type == ErrorType::Exception
            && !(is_untyped || is_named(class) || site.class_ancestors.iter().any(is_named))
        {
            problems.push(format!("it catches neither `{class}` nor an ancestor of it"));
        }
        problems
    }
}

/// Collects the findings while the parts of a draft are sifted.
struct Review<'s, 'a> {
    subject: &'s Subject<'a>,
    findings: Vec<Finding>,
}

impl<'a> Review<'_, 'a> {
    fn part(&mut self, part: &'static str, text: &str, check: Check<'a>) -> Option<String> {
        let text = Some(text.trim()).filter(|text| !text.is_empty())?;
        let problems = match text.chars().count() > MAX_CHARS {
            true => vec![format!("it is longer than {MAX_CHARS} characters")],
            false => check(self.subject, text),
        };
        let passed = problems.is_empty().then(|| text.to_owned());
        for finding in problems.into_iter().map(|problem| Finding { part, problem }) {
            if !self.findings.contains(&finding) {
                self.findings.push(finding);
            }
        }
        passed
    }

    fn text(&mut self, part: &'static str, text: &str, check: Check<'a>) -> String {
        self.part(part, text, check).unwrap_or_default()
    }

    fn code(&mut self, part: &'static str, code: &str) -> Option<String> {
        self.part(part, unfenced(code), Subject::check_code)
    }

    fn list(&mut self, part: &'static str, items: &[String], check: Check<'a>) -> Vec<String> {
        if items.len() > MAX_ITEMS {
            self.findings.push(Finding { part, problem: format!("it has over {MAX_ITEMS} items") });
        }
        let mut passed = Vec::new();
        for item in items.iter().take(MAX_ITEMS) {
            let item = self.part(part, item, check);
            passed.extend(item.filter(|item| !passed.contains(item)));
        }
        passed
    }
}

/// Models put a Markdown fence around code even when asked not to.
fn unfenced(code: &str) -> &str {
    let fenced = code.trim().strip_prefix("```").and_then(|code| code.strip_suffix("```"));
    fenced.and_then(|code| code.split_once('\n')).map_or(code, |(_, code)| code)
}
