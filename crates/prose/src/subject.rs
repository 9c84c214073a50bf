//! The record being explained, and the phrases that name its parts.

use throwsite_model::{CodeFacts, Condition, ConditionKind, Language, Record, Site, code_span};

use crate::condition::{Test, outside};

/// The end of a longer chain of `else if` is not put into words.
const MAX_BRANCHES: usize = 4;

pub(crate) struct Subject<'r> {
    pub record: &'r Record,
    pub site: &'r Site,
    pub facts: &'r CodeFacts,
    pub language: Option<Language>,
    /// The innermost check that the site failed.
    pub check: Option<Test<'r>>,
    /// The innermost `catch` around the site.
    pub catch: Option<&'r Condition>,
}

impl<'r> Subject<'r> {
    pub(crate) fn new(record: &'r Record) -> Subject<'r> {
        let (site, language) = (record.lead(), Language::of_path(&record.file_path));
        let catch = site.guard.iter().rfind(|condition| condition.kind == ConditionKind::Catch);
        Subject { record, site, facts: &record.facts, language, check: check_of(site), catch }
    }

    /// `` `add` ``, or `` the constructor of `Shelf` ``.
    pub(crate) fn function(&self) -> String {
        match (&self.site.function, self.class()) {
            (Some(name), Some(class)) if is_constructor(name, class) => {
                format!("the constructor of {}", code_span(class))
            }
            (Some(name), _) => code_span(name),
            (None, Some(class)) => format!("the class {}", code_span(class)),
            (None, None) => "this code".to_owned(),
        }
    }

    /// Whether it reports a bug in the library, which no check by a caller would prevent.
    pub(crate) fn is_invariant(&self) -> bool {
        self.record.family.as_deref() == Some("internal-invariant")
    }

    /// What the language calls a function without a name.
    pub(crate) fn lambda(&self) -> &'static str {
        use Language::{Go, JavaScript, Php, Ruby, Rust, TypeScript};
        match self.language {
            Some(Ruby) => "block",
            Some(JavaScript | TypeScript) => "callback",
            Some(Go | Php | Rust) => "closure",
            _ => "lambda",
        }
    }

    /// The innermost class around the site.
    pub(crate) fn class(&self) -> Option<&'r str> {
        self.site.owner.as_deref()?.rsplit('.').next().filter(|name| !name.starts_with('{'))
    }

    /// What the `switch` tests, if the site is in its default branch.
    pub(crate) fn unmatched_value(&self) -> Option<&'r str> {
        let last = self.site.guard.last()?;
        let (head, label) = last.branch()?;
        // In Scala, a name in lower case matches anything.
        let is_catch_all = |name: &str| {
            self.language == Some(Language::Scala)
                && name.starts_with(char::is_lowercase)
                && name.chars().all(char::is_alphanumeric)
                && !matches!(name, "null" | "true" | "false")
        };
        let takes_all = last.is_default() || label.strip_prefix("case ").is_some_and(is_catch_all);
        switched_value(head).filter(|_| takes_all)
    }

    /// The call whose failure a check such as `err != nil` found.
    pub(crate) fn failed_call(&self) -> Option<&'r str> {
        let name = self.tested_error()?;
        if let Some((statement, _)) = self.site.guard.last()?.text.rsplit_once("; ") {
            return Some(statement.split_once("= ")?.1).filter(|call| call.ends_with(')'));
        }
        let local = self.facts.locals.iter().find(|local| local.name == name)?;
        local.value.ends_with(')').then_some(&local.value)
    }

    pub(crate) fn tested_error(&self) -> Option<&'r str> {
        let name = self.site.guard.last()?.text.rsplit("; ").next()?.strip_suffix(" != nil")?;
        (name == "err" || name.ends_with("Err") && !name.contains(' ')).then_some(name)
    }
}

/// The `kind` of `switch (kind)`, `match kind` or `kind match`, unless the head does more.
fn switched_value(head: &str) -> Option<&str> {
    let after = |word| head.strip_prefix(word).filter(|rest| rest.starts_with([' ', '(']));
    let value = ([" match", " switch"].iter().find_map(|word| head.strip_suffix(word)))
        .or_else(|| ["switch", "match", "when", "case"].into_iter().find_map(after))?
        .trim();
    let is_wrapped = outside(value).replace('_', "") == "()" && value.starts_with('(');
    let value = if is_wrapped && !value.contains(',') { &value[1..value.len() - 1] } else { value };
    let declares = [";", " = ", ":="].iter().any(|sign| outside(value).contains(sign));
    (!declares && !value.ends_with(".(type)")).then(|| value.trim())
}

/// A site's innermost condition or, after a chain of `else if`, all that the chain tried.
pub(crate) fn check_of(site: &Site) -> Option<Test<'_>> {
    let branches = site.guard.iter().rev().take_while(|c| c.kind == ConditionKind::Else).count();
    let last =
        site.guard.last().filter(|c| matches!(c.kind, ConditionKind::If | ConditionKind::Else))?;
    let all = site.guard[site.guard.len() - branches..].iter().map(|c| Test::parse(&c.text));
    match branches {
        0 | 1 => Some(Test::parse(&last.text)),
        2..=MAX_BRANCHES => Some(Test::All(all.collect())),
        _ => None,
    }
}

pub(crate) fn is_constructor(function: &str, class: &str) -> bool {
    function == class
        || matches!(function, "__init__" | "constructor" | "initialize" | "__construct")
}

/// `a, b and c`
pub(crate) fn listed(items: &[String], word: &str) -> String {
    match items {
        [] => String::new(),
        [one] => one.clone(),
        [most @ .., last] => format!("{} {word} {last}", most.join(", ")),
    }
}

/// The same, of code.
pub(crate) fn listed_code(items: impl IntoIterator<Item = impl AsRef<str>>, word: &str) -> String {
    listed(&items.into_iter().map(|item| code_span(item.as_ref())).collect::<Vec<_>>(), word)
}

pub(crate) fn capitalized(text: &str) -> String {
    let mut chars = text.chars();
    chars.next().into_iter().flat_map(char::to_uppercase).chain(chars).collect()
}
