//! The tools that use this machine's files or write prose. Only stdio has them.

use std::num::NonZeroUsize;
use std::ops::ControlFlow;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use anyhow::{Context, Result, ensure};
use schemars::JsonSchema;
use serde::Deserialize;
use serde_json::json;
use throwsite_catalog::Catalog;
use throwsite_check::{Draft, Library, Subject};
use throwsite_triage::{Group, Input, Options, Progress, Unmatched};

use crate::tools::Texts;

#[derive(Deserialize, JsonSchema)]
pub(crate) struct Triage {
    /// A log on this machine: text, JSON or logfmt, also as gzip or zstd.
    path: PathBuf,
    /// The most errors to give, 10 by default.
    limit: Option<usize>,
}

#[derive(Deserialize, JsonSchema)]
#[schemars(transform = add_draft)]
pub(crate) struct Save {
    /// The error's id.
    id: String,
    /// The name of the model that you are, which the page shows.
    model: Option<String>,
    /// The revision that you read, if it is not the default one.
    rev: Option<String>,
    #[serde(flatten)]
    #[schemars(skip)]
    draft: Draft,
}

/// The parts are those that `explain` asks a model for, but here each may be left out.
fn add_draft(schema: &mut schemars::Schema) {
    let own = schema.get_mut("properties").and_then(|properties| properties.as_object_mut());
    if let (Some(own), Some(parts)) = (own, Draft::schema()["properties"].as_object()) {
        own.extend(parts.clone());
    }
}

/// No shell stands between an agent and us to expand `~`.
pub(crate) fn at_home(path: &Path) -> PathBuf {
    let expanded = path.strip_prefix("~").ok().zip(std::env::home_dir());
    expanded.map_or_else(|| path.to_owned(), |(rest, home)| home.join(rest))
}

pub(crate) fn triage(catalog: &Path, triage: Triage) -> Result<Texts> {
    // A pipe or a device may never end, and stdin carries the protocol.
    let path = at_home(&triage.path);
    ensure!(path.is_file(), "{} is not a file", triage.path.display());
    let options = Options {
        inputs: vec![Input::File(path)],
        follow: false,
        event_lines: false,
        threads: std::thread::available_parallelism().unwrap_or(NonZeroUsize::MIN),
        stop: Arc::default(),
    };
    let mut outcome = Ok(());
    let summary = throwsite_triage::run(catalog, &options, |progress| {
        let Progress::Unreadable(input, error) = progress else { return ControlFlow::Continue(()) };
        outcome = Err(error).with_context(|| format!("cannot read {}", input.name()));
        ControlFlow::Break(())
    })?;
    outcome?;

    let (report, limit) = (summary.report(), triage.limit.unwrap_or(10));
    let unmatched = report.unmatched.iter().filter(|shape| !shape.occurrences.is_routine());
    let summary = json!({
        "events": report.events,
        "groupCount": report.groups.len(),
        "groups": report.groups.iter().take(limit).map(group).collect::<Vec<_>>(),
        "unmatched": unmatched.take(limit).map(shape).collect::<Vec<_>>(),
    });
    Ok(vec![summary.to_string()])
}

fn group(Group { matched, occurrences, .. }: &Group) -> serde_json::Value {
    json!({
        "count": occurrences.count,
        "id": matched.id,
        "repo": matched.repo,
        "place": format!("{}:{}", matched.file_path, matched.line_number),
        "confident": matched.confident,
        "example": format!("{:.200}", occurrences.example),
        "firstLine": occurrences.first_seen.line,
    })
}

fn shape(Unmatched { occurrences, .. }: &Unmatched) -> serde_json::Value {
    json!({
        "count": occurrences.count,
        "example": format!("{:.200}", occurrences.example),
        "firstLine": occurrences.first_seen.line,
    })
}

pub(crate) fn save(catalog: &mut Catalog, save: Save) -> Result<Texts> {
    let key = catalog.key_of_id(&save.id)?;
    let states =
        catalog.states(key.context("there is no such error; search_error gives the ids")?)?;
    let rev = save.rev.as_deref().filter(|rev| !rev.is_empty());
    let stored = states.iter().find(|state| rev.is_none_or(|rev| state.revision.is_called(rev)));
    let stored = stored.context("the error is not in that revision")?;
    ensure!(stored.record.has_text(), "this error has no text, and so no page to explain");

    let library = Library::read(catalog, &stored.revision)?;
    let checked = Subject::read(catalog, &library, stored)?.check(&save.draft);
    let model = save.model.filter(|model| !model.trim().is_empty());
    let model = format!("{:.100}", model.as_deref().unwrap_or("a coding agent"));
    let saved = checked.save(catalog, stored, &model)?;
    let outcome = json!({ "saved": saved, "rejected": checked.findings() });
    ensure!(saved, "nothing was saved: documentation or solutions must pass the checks. {outcome}");
    Ok(vec![outcome.to_string()])
}
