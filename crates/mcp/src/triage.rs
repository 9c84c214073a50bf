//! The tool that sums up a log of this machine. Only stdio has it.

use std::num::NonZeroUsize;
use std::ops::ControlFlow;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use anyhow::{Context, Result, ensure};
use schemars::JsonSchema;
use serde::Deserialize;
use serde_json::json;
use throwsite_scan::at_home;
use throwsite_triage::{Group, Input, Options, Progress, Unmatched};

use crate::tools::Texts;

#[derive(Deserialize, JsonSchema)]
pub(crate) struct Triage {
    /// A log on this machine: text, JSON or logfmt, also as gzip or zstd.
    path: PathBuf,
    /// The most errors to give, 10 by default.
    limit: Option<usize>,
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
