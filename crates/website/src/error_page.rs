//! One error's page.

use askama::Template;
use serde_json::json;
use throwsite_catalog::StoredRecord;
use throwsite_lookup::{Entry, ErrorRecord, Facts, SiteFacts};
use throwsite_page::{Piece, Section, clipped, host_of};

use crate::html::{self, Html};
use crate::layout::Head;
use crate::{Result, Website};

/// A list ends after this much text, so that a page stays small.
const LIST_BYTES: usize = 5000;

/// The template has its own form of these, with links.
const LINKED_SECTIONS: [&str; 2] = ["Understand the failure class", "Related errors"];

#[derive(Template)]
#[template(path = "error.html")]
struct ErrorPage<'a> {
    head: Head<'a>,
    entry: &'a Entry,
    record: &'a ErrorRecord,
    facts: &'a Facts,
    /// The value of `?rev=` that keeps a link in this revision.
    rev: &'a str,
    path: &'a str,
    source: Option<Html>,
    permalink: Option<Permalink<'a>>,
    sites: Vec<String>,
    before_source: &'a [Section],
    after_source: &'a [Section],
}

struct Permalink<'a> {
    host: &'a str,
    url: &'a str,
}

impl Website<'_> {
    /// `entry` is what was read of `stored`.
    pub fn error_page(&self, stored: &StoredRecord, entry: &Entry) -> Result<String> {
        let Entry { record, facts, .. } = entry;
        let path = stored.page().unwrap_or_default();
        let is_site =
            |line| facts.sites.iter().any(|s| (s.start_line..=s.end_line).contains(&line));
        let window = record.source_code_start.zip(record.source_code_end);
        let source = self.catalog.source(stored)?.zip(window);
        let source = source.map(|(text, (start, end))| {
            html::source(&text, &record.file_path, start..=end, is_site)
        });

        let title = format!("{} ({})", clipped(&facts.template, 80), record.repo);
        let about = record.documentation.replace('`', "").replace('\n', " ");
        let head = Head::new(self.links, &path, &title, &about);
        let article = json!({
            "headline": clipped(&facts.template, 100),
            "dateModified": record.content_changed_at,
            "keywords": record.tags,
            "about": { "@type": "SoftwareSourceCode", "name": record.repo },
        });
        let mut sections = throwsite_page::sections(entry);
        sections.retain(|section| !LINKED_SECTIONS.contains(&section.heading));
        let has_meaning = !record.documentation.trim().is_empty();
        let (before_source, after_source) = sections.split_at(usize::from(has_meaning));
        let host = stored.permalink(0, 0).and(host_of(&record.github_url));
        let page = ErrorPage {
            head: head.describing("TechArticle", article),
            entry,
            record,
            facts,
            rev: if stored.revision.is_default { "" } else { &facts.revision },
            path: &path,
            source,
            permalink: host.map(|host| Permalink { host, url: &record.github_url }),
            sites: sites(entry),
            before_source,
            after_source,
        };
        Ok(page.render()?)
    }
}

impl ErrorPage<'_> {
    fn lead(&self) -> Option<&SiteFacts> {
        self.facts.sites.iter().find(|site| site.start_line == self.record.line_number)
    }

    fn in_revision(&self, path: &str, rev: &str) -> String {
        self.head.links.with(path, &[("rev", rev)])
    }

    fn repo_link(&self) -> String {
        self.in_revision(&format!("/{}/", self.record.repo), self.rev)
    }

    fn json_link(&self) -> String {
        self.in_revision(&format!("/api/errors/{}", self.record.id), self.rev)
    }
}

/// A line of prose for each site with its guard, and then only the lines of the rest.
fn sites(entry: &Entry) -> Vec<String> {
    let mut lines = throwsite_page::guards(entry);
    lines.truncate(fitting(&lines));
    let rest = entry.facts.sites[lines.len()..].iter().map(|site| site.start_line.to_string());
    let rest: Vec<_> = rest.collect();
    lines.extend((!rest.is_empty()).then(|| format!("Also on lines {}", rest.join(", "))));
    lines
}

fn abridged(items: &[String]) -> Vec<String> {
    let (shown, rest) = items.split_at(fitting(items));
    let more = (!rest.is_empty()).then(|| format!("And {} more, in the JSON.", rest.len()));
    shown.iter().cloned().chain(more).collect()
}

/// How many items a list has room for.
fn fitting(items: &[String]) -> usize {
    let mut bytes = 0;
    let has_room = |item: &&String| {
        let before = bytes;
        bytes += item.len();
        before < LIST_BYTES
    };
    items.iter().take_while(has_room).count()
}
