//! Code in the repo's language. It names only what the repo or the language has.

use throwsite_model::{Action, ConditionKind, ErrorType, Language, Role};

use crate::condition::outside;
use crate::state::{State, Story};
use crate::subject::Subject;

/// A shorter piece of a message would match other errors too.
const SHORTEST_FRAGMENT: usize = 8;

/// The names that any caller can use in a condition.
const BUILT_IN: &str = "\
    null nil None NULL nullptr undefined true false True False not and or is in len typeof \
    isinstance instanceof callable str int float bool bytes list tuple dict String Array Number \
    Integer";

/// Catches the real class, and lets other errors of that class pass.
pub(crate) fn handling(subject: &Subject<'_>) -> Option<String> {
    use Language::{
        CSharp, Cpp, Go, Java, JavaScript, Kotlin, Php, Python, Ruby, Scala, TypeScript,
    };
    let (site, language, text) = (subject.site, subject.language?, fragment(subject)?);
    if language == Go && site.action == Action::Builds {
        return Some(format!(
            "if err != nil && strings.Contains(err.Error(), \"{text}\") {{\n\t// Handle it here.\n}}"
        ));
    }
    let is_thrown = site.action == Action::Throws
        && site.error_type != ErrorType::Panic
        && site.role != Role::Description;
    let name = site.error_class.as_deref().filter(|class| {
        is_thrown && *class != "AssertionError" && subject.facts.handler.is_none()
    })?;
    let class = subject.facts.class_path.as_deref().unwrap_or(name);
    let call = match &subject.facts.entry_call {
        _ if subject.facts.is_deferred => {
            let (lambda, function) = (subject.lambda(), site.function.as_ref()?);
            placeholder(language, &format!("The call that runs the {lambda} made in {function}."))
        }
        Some(call) => statement(language, call),
        None => {
            placeholder(language, &format!("The call that leads to {}.", site.function.as_ref()?))
        }
    };
    let braced = |catch: String, test: String, rethrow: &str| {
        format!(
            "try {{\n    {call}\n}} catch {catch} {{\n    if ({test}) {{\n        {rethrow}\n    }}\n    // Handle it here.\n}}"
        )
    };
    Some(match language {
        Java => braced(
            format!("({class} e)"),
            format!("!String.valueOf(e.getMessage()).contains(\"{text}\")"),
            "throw e;",
        ),
        Kotlin => braced(
            format!("(e: {class})"),
            format!("\"{text}\" !in e.message.orEmpty()"),
            "throw e",
        ),
        CSharp => {
            braced(format!("({class} e)"), format!("!e.Message.Contains(\"{text}\")"), "throw;")
        }
        Php => braced(
            format!("({class} $e)"),
            format!("!str_contains($e->getMessage(), \"{text}\")"),
            "throw $e;",
        ),
        // How a package exports its own class is not known, if it does at all.
        JavaScript | TypeScript if site.standard_ancestor.is_some() => braced(
            "(e)".to_owned(),
            format!(
                "!(e instanceof Error && e.constructor.name === \"{class}\" && e.message.includes(\"{text}\"))"
            ),
            "throw e;",
        ),
        JavaScript | TypeScript => braced(
            "(e)".to_owned(),
            format!("!(e instanceof {class} && e.message.includes(\"{text}\"))"),
            "throw e;",
        ),
        Cpp if site.class_ancestors.iter().any(|name| name == "exception") => {
            let class = if site.standard_ancestor.is_none() && class == name {
                format!("std::{class}")
            } else {
                class.to_owned()
            };
            braced(
                format!("(const {class}& e)"),
                format!("!std::strstr(e.what(), \"{text}\")"),
                "throw;",
            )
        }
        Scala => format!(
            "try {{\n  {call}\n}} catch {{\n  case e: {class} if String.valueOf(e.getMessage).contains(\"{text}\") =>\n    // Handle it here.\n}}"
        ),
        Python => {
            let (import, name) = python_import(class);
            format!(
                "{import}try:\n    {call}\nexcept {name} as error:\n    if \"{text}\" not in str(error):\n        raise\n    # Handle it here."
            )
        }
        Ruby => format!(
            "begin\n  {call}\nrescue {class} => e\n  raise unless e.message.include?(\"{text}\")\n  # Handle it here.\nend"
        ),
        _ => return None,
    })
}

/// The import that a class needs, and its name after that. A nested one comes with its holder.
fn python_import(path: &str) -> (String, String) {
    let segments: Vec<_> = path.split('.').collect();
    let [_, holders @ .., _] = &segments[..] else { return (String::new(), path.to_owned()) };
    let holders = holders.iter().rev().take_while(|name| name.starts_with(char::is_uppercase));
    let (module, name) = segments.split_at(segments.len() - 1 - holders.count());
    (format!("from {} import {}\n\n", module.join("."), name[0]), name.join("."))
}

/// The site's own guard, for a caller to run first. It must test nothing but arguments.
pub(crate) fn validation(subject: &Subject<'_>) -> Option<String> {
    let (facts, language) = (subject.facts, subject.language?);
    let [condition] = &subject.site.guard[..] else { return None };
    if subject.is_invariant() {
        return None;
    }
    let call = facts
        .entry_call
        .as_ref()
        .filter(|_| facts.is_public && !facts.is_deferred && subject.site.action != Action::Logs)?;
    let is_known = |name: &str| {
        BUILT_IN
            .split(' ')
            .chain(facts.tested_parameters.iter().map(String::as_str))
            .any(|known| known == name)
    };
    let is_test = matches!(condition.kind, ConditionKind::If | ConditionKind::Else)
        && !outside(&condition.text).contains(" = ");
    if !is_test
        || facts.tested_parameters.is_empty()
        || !free_names(&condition.text).into_iter().all(is_known)
    {
        return None;
    }
    let note = placeholder(
        language,
        &format!("{} rejects this: handle it here.", subject.site.function.as_ref()?),
    );
    let (test, call) = (&condition.text, statement(language, call));
    Some(match language {
        Language::Python => format!("if {test}:\n    {note}\nelse:\n    {call}"),
        Language::Ruby => format!("if {test}\n  {note}\nelse\n  {call}\nend"),
        Language::Go | Language::Rust => {
            format!("if {test} {{\n    {note}\n}} else {{\n    {call}\n}}")
        }
        _ => format!("if ({test}) {{\n    {note}\n}} else {{\n    {call}\n}}"),
    })
}

/// The missing set-up call, before the call that needs it.
pub(crate) fn example_fix(subject: &Subject<'_>, state: &State<'_>) -> Option<String> {
    let (language, (entries, is_clear)) = (subject.language?, state.entries(subject));
    let call = subject
        .facts
        .entry_call
        .as_ref()
        .filter(|_| subject.facts.is_public && is_clear && state.story == Story::TooEarly)?;
    let object = &call[..call.find(&format!("{}(", subject.site.function.as_ref()?))?];
    let is_same_object = object.starts_with(|c: char| !c.is_uppercase())
        && !object.contains(' ')
        && state.write.place.function.split('.').next() == subject.class();
    let (set_up, call) =
        (statement(language, &format!("{object}{}", entries.first()?)), statement(language, call));
    let (mark, thread) =
        (comment_mark(language), if state.is_thread_local() { ", on one thread" } else { "" });
    is_same_object
        .then(|| format!("{mark} before\n{call}\n\n{mark} after{thread}\n{set_up}\n{call}"))
}

/// The longest piece of every form of the message that needs no escape in any language's quotes.
fn fragment<'r>(subject: &Subject<'r>) -> Option<&'r str> {
    let templates = subject.record.templates();
    let literals = subject.record.template().literals();
    let pieces =
        literals.flat_map(|text| text.split(|c: char| c.is_control() || "\"\\$#".contains(c)));
    let pieces = pieces.map(|piece| {
        piece[..piece.floor_char_boundary(80)].trim_matches(|c: char| !c.is_alphanumeric())
    });
    let is_in_all =
        |piece: &&str| templates.iter().all(|t| t.literals().any(|text| text.contains(piece)));
    pieces
        .filter(|piece| piece.len() >= SHORTEST_FRAGMENT)
        .filter(is_in_all)
        .max_by_key(|piece| piece.len())
}

/// The names in code that are neither members nor inside quotes.
fn free_names(code: &str) -> Vec<&str> {
    let is_word = |c: char| c.is_alphanumeric() || matches!(c, '_' | '$' | '@' | '.');
    let paths = code.split(['"', '\'']).step_by(2).flat_map(|code| code.split(|c| !is_word(c)));
    let names = paths.filter_map(|path| path.split('.').next());
    names.filter(|name| !name.is_empty() && !name.starts_with(char::is_numeric)).collect()
}

fn statement(language: Language, code: &str) -> String {
    use Language::{Go, Kotlin, Python, Ruby, Scala};
    format!(
        "{code}{}",
        if matches!(language, Python | Ruby | Go | Kotlin | Scala) { "" } else { ";" }
    )
}

/// A comment that can stand for a block's whole body.
fn placeholder(language: Language, text: &str) -> String {
    format!(
        "{}{} {text}",
        if language == Language::Python { "...  " } else { "" },
        comment_mark(language)
    )
}

fn comment_mark(language: Language) -> &'static str {
    if matches!(language, Language::Python | Language::Ruby) { "#" } else { "//" }
}
