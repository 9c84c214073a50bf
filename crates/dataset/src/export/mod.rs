//! Writes the site and the dataset, one repo at a time, from one state of the catalog.

mod data;
mod folder;

use std::collections::HashSet;
use std::fmt::Write;
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::sync::atomic::AtomicBool;

use throwsite_catalog::Catalog;
use throwsite_website::{HEADERS, Links, Listings, Website};

use crate::Result;
use folder::Folder;

#[derive(Debug)]
pub struct Exported {
    pub repos: usize,
    pub errors: usize,
    pub files: u64,
    pub bytes: u64,
    /// Holds files of the user's from the old folder, whose places the new export has taken.
    pub set_aside: Option<PathBuf>,
}

/// `progress` is called with each repo's name before it is written. Setting `stop` drops what has
/// been built, unless it is already being swapped in.
pub fn export(
    catalog: &Catalog,
    target: &Path,
    links: &Links,
    data_only: bool,
    stop: Arc<AtomicBool>,
    progress: impl Fn(&str),
) -> Result<Exported> {
    let _snapshot = catalog.snapshot()?;
    let mut folder = Folder::stage(target, stop)?;
    let website = Website { catalog, links, listings: &Listings::of_one_repo() };
    let mut dataset = data::Writer::new(&mut folder, catalog, links)?;
    for repo in catalog.repos()? {
        progress(&repo.info.repo);
        dataset.add(&mut folder, &repo)?;
        if !data_only {
            write_errors(&mut folder, &website, &repo.info.repo)?;
        }
    }
    let info_pages = if data_only { 0 } else { throwsite_families::all().len() };
    let (repos, errors) = dataset.finish(&mut folder, info_pages)?;
    if !data_only {
        write_overviews(&mut folder, &website)?;
    }
    let (files, bytes) = folder.size();
    Ok(Exported { repos, errors, files, bytes, set_aside: folder.publish()? })
}

/// Each record's page and JSON, from the foremost revision that has it.
fn write_errors(folder: &mut Folder, website: &Website<'_>, repo: &str) -> Result<()> {
    let mut written = HashSet::new();
    for revision in website.catalog.revisions(repo)? {
        for stored in website.catalog.records(&revision)? {
            let Some(page) = stored.page().filter(|_| written.insert(stored.key)) else { continue };
            let entry = website.entry(stored.key, None)?;
            folder.write(&format!("{page}index.html"), website.error_page(&stored, &entry)?)?;
            folder.write_json(&format!("/api/errors/{}", stored.record.id), &entry)?;
        }
    }
    Ok(())
}

fn write_overviews(folder: &mut Folder, website: &Website<'_>) -> Result<()> {
    for path in website.paths()? {
        let file = if path.ends_with('/') { format!("{path}index.html") } else { path.clone() };
        folder.write(&file, website.get(&path, None)?.body)?;
    }
    let detail = "there is no page at this address";
    folder.write(
        "/404.html",
        throwsite_website::problem(website.links, "Not Found", detail, Some(""))?,
    )?;
    // Without it, GitHub Pages leaves out a repo whose name starts with a dot or an underscore.
    folder.write("/.nojekyll", "")?;
    folder.write("/_headers", host_headers())
}

/// In the format of Netlify and Cloudflare Pages.
fn host_headers() -> String {
    let mut text = "/*\n".to_owned();
    for (name, value) in HEADERS {
        let _ = writeln!(text, "  {name}: {value}");
    }
    text + "/api/*\n  content-type: application/json\n"
}
