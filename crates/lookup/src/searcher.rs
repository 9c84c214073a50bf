//! The lookup: from a paste to its answer.

use rustc_hash::{FxHashMap, FxHashSet};
use throwsite_catalog::{Catalog, Result};
use throwsite_matching::{
    Doubt, Effort, Finding, Link, MatchType, Near, Numeral, Value, numerals, resolve,
};
use throwsite_model::Site;
use throwsite_paste::PastedError;

use crate::cache::{Cache, Details, Entry};
use crate::view::View;
use crate::{Answer, Match, MatchedSite, PastedVersion, Query};

/// Answers one query. To answer many, keep a `Searcher`.
pub fn lookup(catalog: &Catalog, query: &Query) -> Result<Answer> {
    Searcher::new(catalog).lookup(query)
}

/// Answers queries from one connection, keeping a bounded cache between them.
pub struct Searcher<'a> {
    catalog: &'a Catalog,
    cache: Option<Cache>,
}

impl<'a> Searcher<'a> {
    pub fn new(catalog: &'a Catalog) -> Searcher<'a> {
        Searcher { catalog, cache: None }
    }

    /// Answers from the catalog as it is now.
    pub fn lookup(&mut self, query: &Query) -> Result<Answer> {
        let _snapshot = self.catalog.snapshot()?;
        let dataset_version = self.refresh()?;
        let errors = throwsite_paste::read(query.text);
        Ok(Answer { matches: self.matches(&errors, query, Effort::Thorough)?, dataset_version })
    }

    /// Forgets what it has cached if the catalog has changed, and gives the dataset version.
    pub fn refresh(&mut self) -> Result<String> {
        let version = self.catalog.dataset_version()?;
        self.cache.take_if(|cache| cache.version != version);
        Ok(version)
    }

    /// The digits that could change the exact matches of an error that was just matched.
    pub fn numerals(&mut self, error: &PastedError, mask: &[u8]) -> Result<Option<Vec<Numeral>>> {
        let Some(cache) = &mut self.cache else { return Ok(None) };
        numerals(&mut View::new(self.catalog, cache, Query::new("")), error, mask)
    }

    /// The matches for errors that are already read; the query's text is not looked at. This does
    /// not check whether the catalog has changed, so call `refresh` from time to time.
    pub fn matches(
        &mut self,
        errors: &[PastedError],
        query: &Query,
        effort: Effort,
    ) -> Result<Vec<Match>> {
        let cache = match &mut self.cache {
            Some(cache) => cache,
            empty => empty.insert(Cache::new(self.catalog)?),
        };
        let mut links = Vec::new();
        // A message that is split into links pushes its causes deeper.
        let mut next_depths: Vec<u32> = Vec::new();
        for (at, error) in errors.iter().enumerate() {
            let cause = errors.get(at + 1).filter(|next| next.depth > error.depth);
            let known = next_depths.len().min(error.depth as usize);
            next_depths.truncate(known);
            let depth = next_depths.last().unwrap_or(&0) + (error.depth - known as u32);
            let mut view = View::new(self.catalog, cache, *query);
            let found = resolve(&mut view, error, cause, effort, query.limit.max(1))?;
            let deepest = found.iter().map(|link| link.depth).max().unwrap_or(0);
            next_depths.resize(error.depth as usize, depth);
            next_depths.push(depth + deepest + 1);
            links.extend(found.into_iter().map(|link| Link { depth: depth + link.depth, ..link }));
        }
        arrange(self.catalog, merge_repeats(links), query.limit)
    }
}

/// Drops what may fit by chance, if something else surely fits. Views lead with the deepest link,
/// so a few common words from another library would otherwise stand before the answer.
fn drop_guesses(links: &mut Vec<Link<Entry>>) {
    let is_guess = |link: &Link<Entry>| link.findings[0].kind == MatchType::Fuzzy;
    if !links.iter().all(is_guess) {
        links.retain(|link| !is_guess(link));
    }
    let best = links.iter().map(|link| &link.findings[0]);
    let sound = best.filter(|best| best.wording.is_some() && !best.is_slight);
    let repos: FxHashSet<_> = sound.map(|best| best.entry.as_ref().revision.repo.clone()).collect();
    links.retain(|link| {
        let best = &link.findings[0];
        let is_likely =
            repos.contains(&best.entry.as_ref().revision.repo) && best.near != Some(Near::Reworded);
        repos.is_empty() || !best.is_slight || is_likely
    });
}

/// Drops a cause that its frames contradict or that a runtime says, if it would stand before a sure
/// answer from another repo. A runtime's errors have no source, and some library always says the same.
fn drop_stray_causes(links: &mut Vec<Link<Entry>>) {
    let repo = |link: &Link<Entry>| link.findings[0].entry.as_ref().revision.repo.clone();
    let sure = links.iter().filter(|link| link.findings[0].doubt.is_none());
    let Some(outermost) = sure.clone().map(|link| link.depth).min() else { return };
    let repos: FxHashSet<_> = sure.map(repo).collect();
    links.retain(|link| {
        let is_stray = matches!(link.findings[0].doubt, Some(Doubt::OtherFrames | Doubt::Runtime));
        !is_stray || link.depth <= outermost || repos.contains(&repo(link))
    });
}

/// Makes one link of those that lead to the same record. A wrapper and the cause that it quotes
/// are also one if they lead to twins that only one of them can tell apart.
fn merge_repeats(mut links: Vec<Link<Entry>>) -> Vec<Link<Entry>> {
    if links.len() < 2 {
        return links;
    }
    drop_guesses(&mut links);
    drop_stray_causes(&mut links);
    let mut merged: Vec<Link<Entry>> = Vec::new();
    let mut places = FxHashMap::default();
    for mut link in links {
        let id = link.findings[0].entry.as_ref().record.id.clone();
        let twin = merged.last().filter(|outer| is_twin(outer, &link)).map(|_| merged.len() - 1);
        let at = twin.unwrap_or_else(|| *places.entry(id).or_insert(merged.len()));
        let Some(first) = merged.get_mut(at) else {
            merged.push(link);
            continue;
        };
        // The telling with the most evidence stands for all: a summary line is often cut.
        let mut values = std::mem::take(&mut first.findings[0].values);
        let is_echo = link.depth != first.depth
            && last_texts(&values).eq(last_texts(&link.findings[0].values));
        let merit = |best: &Finding<Entry>| (best.near.is_none(), best.doubt.is_none());
        let is_better = merit(&link.findings[0]) > merit(&first.findings[0]);
        let mut more = std::mem::take(&mut link.findings[0].values);
        if is_better {
            first.findings = link.findings;
            std::mem::swap(&mut values, &mut more);
        }
        // A wrapper that quotes its cause does not make it happen twice.
        values.extend(more.into_iter().filter(|_| !is_echo));
        first.findings[0].values = values;
    }
    merged
}

fn is_twin(outer: &Link<Entry>, inner: &Link<Entry>) -> bool {
    let [ours, theirs] = [outer, inner].map(|link| &link.findings[0]);
    let has_tie = [ours, theirs].iter().any(|best| best.doubt == Some(Doubt::Tie));
    inner.depth > outer.depth && has_tie && ours.wording.is_some() && ours.wording == theirs.wording
}

fn last_texts(values: &[Vec<Value>]) -> impl Iterator<Item = &str> {
    values.last().into_iter().flatten().map(|value| value.value.as_str())
}

/// The best of each link, then the runners-up as far as the limit allows, link by link.
fn arrange(catalog: &Catalog, links: Vec<Link<Entry>>, limit: usize) -> Result<Vec<Match>> {
    let mut ranked = Vec::new();
    for (error, Link { depth, findings }) in links.into_iter().enumerate() {
        let findings = findings.into_iter().enumerate();
        ranked.extend(findings.map(|(rank, finding)| (rank, error, depth, finding)));
    }
    ranked.sort_by_key(|&(rank, error, ..)| (rank > 0, error, rank));
    let mut matches: Vec<Match> = Vec::new();
    for (rank, error, depth, finding) in ranked {
        let is_listed = |listed: &Match| listed.id == finding.entry.as_ref().record.id;
        if rank == 0 || (matches.len() < limit && !matches.iter().any(is_listed)) {
            matches.push(Match { depth, error_index: error, rank, ..present(catalog, finding)? });
        }
    }
    Ok(matches)
}

fn present(catalog: &Catalog, finding: Finding<Entry>) -> Result<Match> {
    let state = &finding.entry.0;
    let (revision, record) = (&state.candidate.revision, &state.candidate.record);
    let site = &record.sites[finding.site];
    let mut sites: Vec<_> = record.sites.iter().map(matched_site).collect();
    sites[..=finding.site].rotate_right(1);
    let count = finding.values.len();
    let mut values = finding.values.into_iter();
    let Details { slug, revisions, revision_summary } = state.details(catalog)?.clone();
    let pasted_version = finding.other_release.map(|(library, version)| {
        let in_catalog = state.repo.names.iter().any(|name| name.is_version(&version));
        PastedVersion { library, version, in_catalog }
    });
    Ok(Match {
        id: record.id.clone(),
        repo: revision.repo.clone(),
        code: record.code.clone(),
        message: record.message().to_owned(),
        score: finding.score,
        match_type: finding.kind,
        url: slug.map(|slug| format!("/{}/{slug}/", revision.repo)),
        template: site.templates[finding.template].to_string(),
        error_class: site.error_class.clone(),
        file_path: record.file_path.clone(),
        line_number: site.start_line,
        sites,
        values: values.next().unwrap_or_default(),
        confident: finding.doubt.is_none(),
        revision: revision.name.clone(),
        revisions,
        revision_summary,
        pasted_version,
        doubt: finding.doubt,
        ties: finding.ties,
        near: finding.near,
        count,
        repeats: values.collect(),
        ..Match::default()
    })
}

fn matched_site(site: &Site) -> MatchedSite {
    MatchedSite {
        start_line: site.start_line,
        end_line: site.end_line,
        function: site.function.clone(),
        owner: site.owner.clone(),
        standard_ancestor: site.standard_ancestor.clone(),
        guard: site.guard.iter().map(|condition| condition.text.clone()).collect(),
    }
}
