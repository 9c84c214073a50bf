//! Phrases that the terminal, Markdown and HTML all print.

use throwsite_lookup::{Entry, FamilyFacts};
use throwsite_model::{Action, Authorship, Field, Place, Route, Write, code_span as code};

use crate::counted;

/// What stands in place of the source of compiled code.
pub const NO_SOURCE: &str =
    "There is no source for this class. Its names and conditions are worked out from bytecode.";

/// `Shelf.add`
pub fn qualified(owner: &Option<String>, function: &Option<String>) -> String {
    [owner, function].into_iter().flatten().cloned().collect::<Vec<_>>().join(".")
}

/// `ISE (IllegalStateException)`
pub fn class_with_ancestor(class: &Option<String>, ancestor: &Option<String>) -> Option<String> {
    let class = class.as_ref()?;
    Some(ancestor.as_ref().map_or_else(|| class.clone(), |base| format!("{class} ({base})")))
}

/// `Thrown at`, for the record's lead site.
pub fn raised_at(Entry { record, facts, .. }: &Entry) -> &'static str {
    let sites = facts.sites.iter().filter(|site| site.start_line == record.line_number);
    match sites.map(|site| site.action).min().unwrap_or_default() {
        Action::Throws => "Thrown at",
        Action::Builds => "Created at",
        Action::Logs => "Logged at",
    }
}

/// A line of prose for each site, with its true guard. A page shows these whoever wrote the rest.
pub fn guards(entry: &Entry) -> Vec<String> {
    let lines = entry.facts.sites.iter().map(|site| {
        let mut line = format!("Line {}", site.start_line);
        let function = qualified(&site.owner, &site.function);
        if !function.is_empty() {
            line += &format!(", in {}", code(&function));
        }
        for (at, condition) in site.guard.iter().enumerate() {
            line += &format!("{} {}", if at == 0 { ", under" } else { " and" }, code(condition));
        }
        line
    });
    lines.collect()
}

/// A line of prose for each chain of calls that leads to the error.
pub fn routes(Entry { record, facts, .. }: &Entry) -> Vec<String> {
    let lead = facts.sites.iter().find(|site| site.start_line == record.line_number);
    let named = lead.filter(|site| site.function.is_some());
    let target = named.map(|site| code(&qualified(&site.owner, &site.function)));
    let line = |route: &Route| {
        let steps: Vec<_> = route.calls.iter().map(place).chain(target.clone()).collect();
        steps.join(" → ")
    };
    facts.code.routes.iter().map(line).collect()
}

/// A line of prose that introduces a field, and one for each statement that changes it.
pub fn writes(field: &Field) -> (String, Vec<String>) {
    let mut head = code(&field.name);
    if let Some(type_name) = &field.type_name {
        head += &format!(" ({})", code(type_name));
    }
    if let Some(initial) = &field.initial {
        head += &format!(" starts as {} and", code(initial));
    }
    let line = |write: &Write| {
        let mut line = format!("{} in {}", code(&write.code), place(&write.place));
        let own = write.place.function.rsplit('.').next();
        let callers: Vec<_> = write
            .callers
            .iter()
            .filter(|call| call.split('(').next() != own)
            .map(|caller| code(caller))
            .collect();
        if !callers.is_empty() {
            line += &format!(", reached from {}", callers.join(", "));
        }
        line
    };
    let more = (field.more_writes > 0).then(|| format!("and {} more", field.more_writes));
    (head + " is changed by:", field.writes.iter().map(line).chain(more).collect())
}

/// `` `Kiln.fire` (`Kiln.java:12`) ``
pub fn place(place: &Place) -> String {
    let file = place.file_path.rsplit('/').next().unwrap_or_default();
    let line = code(&format!("{file}:{}", place.line));
    if place.function.is_empty() { line } else { format!("{} ({line})", code(&place.function)) }
}

/// Where "View on …" leads. Only a web address has a host, and may become a link.
pub fn host_of(url: &str) -> Option<&str> {
    let host = url.strip_prefix("https://").or(url.strip_prefix("http://"))?.split('/').next()?;
    Some(if host == "github.com" { "GitHub" } else { host })
}

/// `12 errors in 3 libraries of this catalog`
pub fn family_size(family: &FamilyFacts) -> String {
    let (errors, libraries) =
        (counted(family.errors, "error"), counted(family.libraries, "library"));
    format!("{errors} in {libraries} of this catalog")
}

/// A line of prose that says where the explanation came from.
pub fn provenance(Entry { record, facts, .. }: &Entry) -> String {
    let state = |sha: &str| code(&format!("{}@{sha:.10}", record.repo));
    let (scanned, day) = (state(&record.analyzed_sha), &record.analyzed_at);
    match (&facts.explanation_author, facts.explanation_origin) {
        (Some(Authorship { model, sha, stale, rejected }), _) => format!(
            "Written by the model {} from {}{}. What it left out{} is derived from the source.",
            code(model),
            state(sha),
            if *stale { ", and stale: the function has changed since" } else { "" },
            if rejected.is_empty() { "" } else { ", or what failed the checks and was dropped," }
        ),
        (None, "imported") if facts.explanation_stale => {
            "Imported analysis, not checked, and stale: the function has changed since.".to_owned()
        }
        (None, "imported") => format!("Imported analysis of {scanned} ({day:.10}), not checked."),
        (None, _) if facts.code.is_compiled => {
            format!("Derived from the bytecode of {scanned} ({day:.10}), with no model.")
        }
        (None, _) => format!("Derived from the source of {scanned} ({day:.10}), with no model."),
    }
}
