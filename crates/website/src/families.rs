//! The list of families, and each one's article with its errors.

use std::cmp::Reverse;

use askama::Template;
use serde_json::json;
use throwsite_families::Family;
use throwsite_page::counted;

use crate::layout::Head;
use crate::listing::Row;
use crate::{Error, Result, Website, html};

const EXAMPLES: u32 = 25;
const REPOS: u32 = 100;

/// A family with its size in this catalog.
pub(crate) struct Counted {
    pub(crate) family: &'static Family,
    pub(crate) errors: u32,
    pub(crate) libraries: u32,
}

#[derive(Template)]
#[template(path = "families.html")]
struct Families<'a> {
    head: Head<'a>,
    families: Vec<Counted>,
}

#[derive(Template)]
#[template(path = "family.html")]
struct FamilyPage<'a> {
    head: Head<'a>,
    family: &'static Family,
    size: String,
    /// Each with its link, its name and its count.
    repos: Vec<(String, String, u32)>,
    rows: Vec<Row>,
}

impl Counted {
    pub(crate) fn size(&self) -> String {
        if self.errors == 0 {
            return "No errors in this catalog".to_owned();
        }
        let libraries = counted(self.libraries, "library");
        format!("{} in {libraries}", counted(self.errors, "error"))
    }
}

impl Website<'_> {
    /// The largest first.
    pub(crate) fn counted_families(&self) -> Result<Vec<Counted>> {
        let families = throwsite_families::all().iter().map(|family| self.count(family));
        let mut families = families.collect::<Result<Vec<_>>>()?;
        families.sort_by_key(|family| Reverse(family.errors));
        Ok(families)
    }

    fn count(&self, family: &'static Family) -> Result<Counted> {
        let size = self.catalog.family_size(family.slug)?;
        Ok(Counted { family, errors: size.errors, libraries: size.libraries })
    }

    pub(crate) fn families(&self) -> Result<String> {
        let about = "Kinds of failure that recur across libraries, with their causes and fixes.";
        let head = Head::new(self.links, "/info/", "Families of errors", about);
        Ok(Families { head, families: self.counted_families()? }.render()?)
    }

    pub(crate) fn family_page(&self, slug: &str) -> Result<String> {
        let family = throwsite_families::get(slug);
        let family = family.ok_or_else(|| Error::NotFound("there is no such family".to_owned()))?;
        let mut rows = Vec::new();
        for key in self.catalog.family_members(slug, EXAMPLES)? {
            rows.extend(self.catalog.states(key)?.first().and_then(Row::new));
        }
        let link = |(repo, errors): (String, u32)| {
            (self.links.with(&format!("/{repo}/"), &[("family", slug)]), repo, errors)
        };
        let head = Head::new(self.links, &format!("/info/{slug}/"), family.title, family.summary);
        let page = FamilyPage {
            head: head.describing("TechArticle", json!({ "headline": family.title })),
            family,
            size: self.count(family)?.size(),
            repos: self.catalog.family_repos(slug, REPOS)?.into_iter().map(link).collect(),
            rows,
        };
        Ok(page.render()?)
    }
}
