use std::io::Write;

use anyhow::Result;

use super::{Outcome, revision};
use crate::store::Store;

/// Remove a repo, with all its revisions, from the catalog
#[derive(clap::Args)]
pub(crate) struct Args {
    /// The repo's name, as `throwsite list` shows it
    repo: String,
}

pub(crate) fn run(args: Args, store: &Store, out: &mut dyn Write) -> Result<Outcome> {
    let mut catalog = store.open()?;
    let repo = revision(&catalog, &args.repo, None)?.info.repo;
    catalog.remove(&repo)?;
    writeln!(out, "Removed {repo}")?;
    Ok(Outcome::Success)
}
