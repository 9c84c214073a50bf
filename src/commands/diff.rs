use std::io::Write;

use anyhow::Result;
use serde::Serialize;
use throwsite_versions::{Diff, diff};

use super::{Outcome, revision};
use crate::store::Store;
use crate::view;

/// List the errors that were added, removed, reworded or moved between two revisions
#[derive(clap::Args)]
pub(crate) struct Args {
    /// OWNER/NAME, as `list` shows it
    repo: String,
    /// The revision that you run
    old: String,
    /// The revision that you upgrade to
    new: String,
    /// Print the changes as JSON
    #[arg(long)]
    json: bool,
}

#[derive(Serialize)]
pub(crate) struct Comparison<'a> {
    pub(crate) repo: &'a str,
    pub(crate) old: &'a str,
    pub(crate) new: &'a str,
    #[serde(flatten)]
    pub(crate) diff: Diff<'a>,
}

pub(crate) fn run(args: Args, store: &Store, out: &mut dyn Write) -> Result<Outcome> {
    let catalog = store.open()?;
    let _snapshot = catalog.snapshot()?;
    let old = revision(&catalog, &args.repo, Some(&args.old))?;
    let new = revision(&catalog, &args.repo, Some(&args.new))?;
    if old.info.has_all_logs() != new.info.has_all_logs() {
        view::note(
            "Only one of these was scanned with --all-logs, so its info and debug lines are \
             listed as changes. Scan the other in the same way.",
        );
    }
    let stored = [catalog.records(&old)?, catalog.records(&new)?];
    let [before, after] =
        stored.each_ref().map(|all| all.iter().map(|one| &one.record).collect::<Vec<_>>());
    let (repo, old, new) = (&old.info.repo, &old.info.name, &new.info.name);
    let comparison = Comparison { repo, old, new, diff: diff(&before, &after) };
    if args.json {
        view::json(out, &comparison)?;
    } else {
        view::diff::write(out, &comparison)?;
    }
    Ok(Outcome::Success)
}
