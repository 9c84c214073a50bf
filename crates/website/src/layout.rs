//! What all pages share, and the small pages.

use askama::Template;
use serde_json::json;
use throwsite_catalog::Revision;
use throwsite_page::clipped;

use crate::families::Counted;
use crate::html::{self, Html};
use crate::{Links, Result, Website};

/// How many repos and families the home page shows.
const FEATURED: usize = 6;

/// What `base.html` needs.
pub(crate) struct Head<'a> {
    pub(crate) links: &'a Links,
    pub(crate) title: String,
    pub(crate) description: String,
    /// None for a page that search engines should leave out.
    pub(crate) canonical: Option<String>,
    pub(crate) linked_data: Option<Html>,
}

impl<'a> Head<'a> {
    pub(crate) fn new(links: &'a Links, path: &str, title: &str, description: &str) -> Head<'a> {
        let (description, canonical) = (clipped(description, 200), links.absolute(path));
        Head { description, canonical: Some(canonical), ..Head::unlisted(links, title) }
    }

    pub(crate) fn unlisted(links: &'a Links, title: &str) -> Head<'a> {
        let title = clipped(title, 120);
        Head { links, title, description: String::new(), canonical: None, linked_data: None }
    }

    /// Adds JSON-LD: a thing of this schema.org type, with these properties besides the head's.
    pub(crate) fn describing(self, kind: &str, mut properties: serde_json::Value) -> Head<'a> {
        properties["@context"] = json!("https://schema.org");
        properties["@type"] = json!(kind);
        properties["name"] = json!(self.title);
        properties["description"] = json!(self.description);
        properties["url"] = json!(self.canonical);
        Head { linked_data: Some(html::json(&properties)), ..self }
    }
}

#[derive(Template)]
#[template(path = "home.html")]
struct Home<'a> {
    head: Head<'a>,
    errors: u64,
    repo_count: usize,
    repos: Vec<Revision>,
    families: Vec<Counted>,
}

#[derive(Template)]
#[template(path = "repos.html")]
struct Repos<'a> {
    head: Head<'a>,
    repos: Vec<Revision>,
}

#[derive(Template)]
#[template(path = "problem.html")]
struct Problem<'a> {
    head: Head<'a>,
    detail: &'a str,
    words: Option<String>,
}

impl Website<'_> {
    pub(crate) fn home(&self) -> Result<String> {
        let mut repos = self.newest_repos()?;
        let errors = repos.iter().map(|repo| u64::from(repo.error_count)).sum();
        let repo_count = repos.len();
        repos.truncate(FEATURED);
        let mut families = self.counted_families()?;
        families.retain(|family| family.errors > 0);
        families.truncate(FEATURED);
        let about = "Find the line of source that raised an error, why it fired and how to fix it.";
        let head = Head::new(self.links, "/", "Paste an error, get the line that raised it", about);
        let head = head.describing("WebSite", json!({}));
        Ok(Home { head, errors, repo_count, repos, families }.render()?)
    }

    pub(crate) fn repos(&self) -> Result<String> {
        let head = Head::new(self.links, "/repos/", "Repos", "The code bases in this catalog.");
        Ok(Repos { head, repos: self.catalog.repos()? }.render()?)
    }

    pub(crate) fn newest_repos(&self) -> Result<Vec<Revision>> {
        let mut repos = self.catalog.repos()?;
        repos.sort_by(|a, b| b.analyzed_at.cmp(&a.analyzed_at));
        Ok(repos)
    }
}

/// The page for a request that failed. If a path is `missing`, it offers a search for its words.
pub fn problem(links: &Links, title: &str, detail: &str, missing: Option<&str>) -> Result<String> {
    let words = missing.map(|path| {
        let last = path.trim_matches('/').rsplit('/').next().unwrap_or_default();
        if last.contains('-') { last.replace('-', " ") } else { String::new() }
    });
    Ok(Problem { head: Head::unlisted(links, title), detail, words }.render()?)
}
