use std::io::Write;

use anyhow::{Result, anyhow};
use throwsite_catalog::{Catalog, RecordKey};
use throwsite_lookup::Entry;

use super::Outcome;
use crate::store::Store;
use crate::view;

/// Print all that is known of one error
#[derive(clap::Args)]
pub(crate) struct Args {
    /// The record's id, or OWNER/NAME/SLUG
    #[arg(value_name = "ID|REPO/SLUG")]
    record: String,
    /// Show it as this revision has it
    #[arg(long)]
    rev: Option<String>,
    /// Print the record and its facts as JSON
    #[arg(long, conflicts_with = "markdown")]
    json: bool,
    /// Print it as a Markdown page
    #[arg(long)]
    markdown: bool,
}

pub(crate) fn run(args: Args, store: &Store, out: &mut dyn Write) -> Result<Outcome> {
    let catalog = store.open()?;
    let _snapshot = catalog.snapshot()?;
    let name = &args.record;
    let Some(key) = find(&catalog, name)? else {
        view::complain(&anyhow!("no record is called {name}; `throwsite list REPO` shows the ids"));
        return Ok(Outcome::NotFound);
    };
    let Some(entry) = Entry::read(&catalog, key, args.rev.as_deref())? else {
        let states = catalog.states(key)?;
        let names: Vec<_> = states.iter().map(|state| state.revision.info.name.as_str()).collect();
        view::complain(&anyhow!("{name} is not in that revision; it is in {}", names.join(", ")));
        return Ok(Outcome::NotFound);
    };
    if args.json {
        view::json(out, &entry)?;
    } else if args.markdown {
        out.write_all(throwsite_page::markdown(&entry).as_bytes())?;
    } else {
        view::record::write(out, &catalog, &entry)?;
    }
    Ok(Outcome::Success)
}

/// Also takes a match's `url` as it stands, with its slashes.
pub(super) fn find(catalog: &Catalog, name: &str) -> Result<Option<RecordKey>> {
    Ok(match name.trim().trim_matches('/').rsplit_once('/') {
        Some((repo, slug)) => catalog.key_of_slug(repo, slug)?,
        None => catalog.key_of_id(name)?,
    })
}
