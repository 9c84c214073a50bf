//! Which document stands at which path.

use std::collections::HashMap;

use percent_encoding::percent_decode_str;
use serde::Serialize;
use throwsite_catalog::RecordKey;
use throwsite_lookup::{Entry, Repos};

use crate::listing::{page_count, paged};
use crate::{Document, Error, Result, Website, api};

const HTML: &str = "text/html; charset=utf-8";
const TEXT: &str = "text/plain; charset=utf-8";
const JSON: &str = "application/json";
const XML: &str = "application/xml";

const ASSETS: [(&str, &str, &str); 3] = [
    ("icon.svg", "image/svg+xml", include_str!("../assets/icon.svg")),
    ("site.css", "text/css; charset=utf-8", include_str!("../assets/site.css")),
    ("site.js", "text/javascript; charset=utf-8", include_str!("../assets/site.js")),
];

/// A request's query.
pub(crate) struct Parameters(HashMap<String, String>);

impl Parameters {
    /// A form sends a field that was left empty, so empty and absent are the same.
    pub(crate) fn get(&self, name: &str) -> &str {
        self.0.get(name).map_or("", |value| value.trim())
    }

    pub(crate) fn rev(&self) -> Option<&str> {
        Some(self.get("rev")).filter(|rev| !rev.is_empty())
    }
}

impl Website<'_> {
    /// The document at a path from the site's root. Searches are not documents.
    pub fn get(&self, raw_path: &str, query: Option<&str>) -> Result<Document> {
        let _snapshot = self.catalog.snapshot()?;
        let asked = serde_urlencoded::from_str(query.unwrap_or_default());
        let asked = Parameters(asked.map_err(|error| Error::BadQuery(error.to_string()))?);
        let path = percent_decode_str(raw_path).decode_utf8_lossy();
        let segments: Vec<_> = path.split('/').skip(1).collect();
        let (media_type, body) = match segments[..] {
            ["api", "errors", id] => (JSON, json(&self.entry_by_id(id, asked.rev())?)?),
            ["api", "repos"] => (JSON, json(&Repos::read(self.catalog)?)?),
            ["api", "openapi.json"] => (JSON, json(&api::openapi(self.links))?),
            ["api", ..] => return Err(missing("the API has no such route")),
            ["schema.json"] => (JSON, json(&api::record_schema())?),
            ["llms.txt"] => (TEXT, self.llms()?),
            ["robots.txt"] => (TEXT, self.robots()),
            ["feed.xml"] => ("application/atom+xml", self.feed()?),
            ["sitemap.xml"] => (XML, self.sitemap()?),
            [name] if let Some(part) = sitemap_part(name) => (XML, self.sitemap_part(part)?),
            [name] if let Some(asset) = ASSETS.iter().find(|asset| asset.0 == name) => {
                (asset.1, asset.2.to_owned())
            }
            [ref folders @ .., ""] => (HTML, self.page(folders, &asked)?),
            _ => {
                // Only a page that exists is redirected to, so no path can lead off the site.
                self.page(&segments, &asked)?;
                let query = query.map(|query| format!("?{query}")).unwrap_or_default();
                return Err(Error::Moved(self.links.to(&format!("{raw_path}/{query}"))));
            }
        };
        Ok(Document { media_type, body })
    }

    fn page(&self, folders: &[&str], asked: &Parameters) -> Result<String> {
        let number = |text: &str| text.parse().map_err(|_| missing("this list has no such page"));
        match *folders {
            [] | ["search"] => self.home(),
            ["repos"] => self.repos(),
            ["api-docs"] => self.api_docs(),
            ["info"] => self.families(),
            ["info", family] => self.family_page(family),
            [owner, name] => self.repo_page(&format!("{owner}/{name}"), 1, asked),
            [owner, name, "page", page] => {
                self.repo_page(&format!("{owner}/{name}"), number(page)?, asked)
            }
            [owner, name, slug] => self.page_by_slug(&format!("{owner}/{name}"), slug, asked),
            _ => Err(missing("there is no page at this address")),
        }
    }

    /// The paths of all documents but those of single errors.
    pub fn paths(&self) -> Result<Vec<String>> {
        let fixed = "/ /search/ /repos/ /info/ /api-docs/ /api/repos /api/openapi.json \
                     /schema.json /llms.txt /robots.txt";
        let mut paths: Vec<_> = fixed.split(' ').map(str::to_owned).collect();
        paths.extend(ASSETS.map(|(name, ..)| format!("/{name}")));
        // These must hold whole URLs.
        if self.links.base_url().is_some() {
            paths.extend(["/feed.xml", "/sitemap.xml"].map(str::to_owned));
            paths.extend(self.sitemap_parts()?);
        }
        paths.extend(family_paths());
        for repo in self.catalog.repos()? {
            let (path, pages) =
                (format!("/{}/", repo.info.repo), page_count(repo.error_count as usize));
            paths.extend((1..=pages).map(|page| paged(&path, page)));
        }
        Ok(paths)
    }

    fn page_by_slug(&self, repo: &str, slug: &str, asked: &Parameters) -> Result<String> {
        let key = self.catalog.key_of_slug(repo, slug)?;
        let key = key.ok_or_else(|| missing("the catalog has no error at this address"))?;
        let entry = self.entry(key, asked.rev())?;
        if entry.record.slug != slug {
            let path = format!("/{repo}/{}/", entry.record.slug);
            return Err(Error::Moved(self.links.with(&path, &[("rev", asked.get("rev"))])));
        }
        let mut states = self.catalog.states(key)?.into_iter();
        let stored = states.find(|state| state.revision.info.name == entry.facts.revision);
        self.error_page(&stored.expect("the entry was read from this state"), &entry)
    }

    fn entry_by_id(&self, id: &str, rev: Option<&str>) -> Result<Entry> {
        let key = self.catalog.key_of_id(id)?;
        self.entry(key.ok_or_else(|| missing("no record has this id"))?, rev)
    }

    /// The entry with its links as this site has them.
    pub fn entry(&self, key: RecordKey, rev: Option<&str>) -> Result<Entry> {
        let entry = Entry::read(self.catalog, key, rev)?;
        let mut entry = entry.ok_or_else(|| missing("the error is not in that revision"))?;
        self.links.complete(&mut entry.record);
        Ok(entry)
    }
}

pub(crate) fn family_paths() -> impl Iterator<Item = String> {
    throwsite_families::all().iter().map(|family| format!("/info/{}/", family.slug))
}

fn sitemap_part(name: &str) -> Option<usize> {
    name.strip_prefix("sitemap-")?.strip_suffix(".xml")?.parse().ok()
}

fn missing(what: &str) -> Error {
    Error::NotFound(what.to_owned())
}

fn json(value: &impl Serialize) -> Result<String> {
    Ok(serde_json::to_string(value)?)
}
