//! A lookup's answer as a page: each chain of causes, root first.

use askama::Template;
use throwsite_lookup::{Answer, Match};
use throwsite_page::{class_with_ancestor, qualified};

use crate::html::{self, Html};
use crate::layout::Head;
use crate::{Result, SearchRequest, Website};

/// The errors of a paste beyond these are only listed.
const CARDS: usize = 12;
const FIXES: usize = 3;

#[derive(Template)]
#[template(path = "results.html")]
struct Results<'a> {
    head: Head<'a>,
    request: &'a SearchRequest,
    chains: Vec<Vec<Card<'a>>>,
    rest: Vec<(&'a Match, Option<String>)>,
    /// Where the trace starts, if nothing matched.
    origin: Option<String>,
    is_catalog_empty: bool,
}

struct Card<'a> {
    found: &'a Match,
    link: Option<String>,
    class: Option<String>,
    function: String,
    guard: &'a [String],
    source: Option<Html>,
    is_compiled: bool,
    fixes: Vec<String>,
    rivals: Vec<(&'a Match, Option<String>)>,
}

impl Website<'_> {
    /// The catalog must be in the state that gave the answer.
    pub fn results(&self, request: &SearchRequest, answer: &Answer) -> Result<String> {
        let (mut chains, mut rest, mut cards) = (Vec::new(), Vec::new(), 0);
        for chain in answer.chains() {
            let (shown, listed) = chain.split_at(chain.len().min(CARDS - cards));
            cards += shown.len();
            let shown = shown.iter().map(|found| self.card(answer, found));
            chains.push(shown.collect::<Result<Vec<_>>>()?);
            rest.extend(listed.iter().map(|&found| (found, self.link(found))));
        }
        chains.retain(|chain| !chain.is_empty());
        let is_empty = chains.is_empty();
        let page = Results {
            head: Head::unlisted(self.links, if is_empty { "No match" } else { "Results" }),
            request,
            chains,
            rest,
            origin: is_empty.then(|| throwsite_lookup::trace_origin(&request.text)).flatten(),
            is_catalog_empty: is_empty && self.catalog.repos()?.is_empty(),
        };
        Ok(page.render()?)
    }

    fn card<'a>(&self, answer: &'a Answer, found: &'a Match) -> Result<Card<'a>> {
        let site = &found.sites[0];
        let (mut source, mut is_compiled, mut fixes) = (None, false, Vec::new());
        if let Some(stored) = found.stored(self.catalog)? {
            let marked = site.start_line..=site.end_line;
            let last = site.end_line.min(site.start_line + 12) + 2;
            let shown = site.start_line.saturating_sub(4).max(1)..=last;
            let mark = |text: String| {
                html::source(&text, &found.file_path, shown, |line| marked.contains(&line))
            };
            source = self.catalog.source(&stored)?.map(mark);
            is_compiled = stored.record.facts.is_compiled;
            if found.confident {
                fixes = found.first_fixes(self.catalog, &stored, FIXES)?;
            }
        }
        let rivals = answer.rivals(found).filter(|_| !found.confident);
        Ok(Card {
            found,
            link: self.link(found),
            class: class_with_ancestor(&found.error_class, &site.standard_ancestor),
            function: qualified(&site.owner, &site.function),
            guard: &site.guard,
            source,
            is_compiled,
            fixes,
            rivals: rivals.map(|rival| (rival, self.link(rival))).collect(),
        })
    }

    /// Without `?rev=`, a page shows the first revision that has its record.
    fn link(&self, found: &Match) -> Option<String> {
        let is_first = found.revisions.first() == Some(&found.revision);
        let rev = if is_first { "" } else { &found.revision };
        Some(self.links.with(found.url.as_ref()?, &[("rev", rev)]))
    }
}
