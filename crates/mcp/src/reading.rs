//! The tools that ErrLookup's server also has, under the same names and arguments.

use anyhow::{Context, Result, bail, ensure};
use schemars::JsonSchema;
use serde::Deserialize;
use serde_json::json;
use throwsite_catalog::Catalog;
use throwsite_dataset::Imported;
use throwsite_lookup::{Answer, Entry, Match, Query, Repos};
use throwsite_model::code_span;
use throwsite_page::{Inline, qualified};
use throwsite_readers::Reader;

use crate::tools::Texts;

const FIXES: usize = 3;

/// Beyond these, the errors of one paste are only in the JSON.
const BRIEFS: usize = 3;

#[derive(Deserialize, JsonSchema)]
pub(crate) struct Search {
    /// The message, stack trace or log lines, as printed.
    message: String,
    /// Answers only from this owner/name.
    repo: Option<String>,
    /// The most matches to give, 5 by default.
    limit: Option<f64>,
}

#[derive(Deserialize, JsonSchema)]
pub(crate) struct Get {
    /// A match's id.
    id: Option<String>,
    /// In place of id: the owner/name.
    repo: Option<String>,
    /// With repo: the last segment of a match's url.
    slug: Option<String>,
    /// A match's revision, if it is not the default one.
    rev: Option<String>,
}

pub(crate) fn search(reader: &mut Reader<'_>, search: Search, base_url: &str) -> Result<Texts> {
    let _snapshot = reader.catalog.snapshot()?;
    ensure!(!search.message.trim().is_empty(), "the message is empty");
    let limit = search.limit.map_or(Query::DEFAULT_LIMIT, |limit| limit as usize);
    ensure!((1..=Query::MAX_LIMIT).contains(&limit), "limit must be 1 to {}", Query::MAX_LIMIT);
    let repo = search.repo.as_deref().filter(|repo| !repo.is_empty());
    if let Some(repo) = repo {
        let known = reader.catalog.revision(repo, None)?;
        known.with_context(|| format!("{repo} is not in the catalog; list_repos shows what is"))?;
    }
    let mut answer =
        reader.searcher.lookup(&Query { repo, limit, ..Query::new(&search.message) })?;
    answer.make_absolute(base_url);
    present(reader.catalog, &answer, &search.message, repo.unwrap_or("the catalog"))
}

/// The answer as JSON, then in a few lines. `searched` says where it was looked for.
pub(crate) fn present(
    catalog: &Catalog,
    answer: &Answer,
    message: &str,
    searched: &str,
) -> Result<Texts> {
    let mut lines = Vec::new();
    let chains = answer.chains();
    let best = chains.iter().flat_map(|chain| chain.iter().enumerate());
    for (at, found) in best.take(BRIEFS) {
        lines.extend(brief(catalog, found, at == 0)?);
    }
    if lines.is_empty() {
        lines.push(format!(
            "No match in {searched}. Other code or another version may have printed this, and info and \
             debug lines are found only after a scan of all logs."
        ));
        let origin = throwsite_lookup::trace_origin(message);
        lines.extend(origin.map(|origin| format!("The trace starts in {}.", code(&origin))));
    }
    Ok(vec![serde_json::to_string(answer)?, lines.join("\n")])
}

/// What an agent needs to act on a match without another call.
fn brief(catalog: &Catalog, found: &Match, is_deepest: bool) -> Result<Vec<String>> {
    let label = match (is_deepest, found.depth) {
        (true, 0) => "Best match",
        (true, _) => "Deepest known cause",
        (false, _) => "Which led to",
    };
    let place = code(&format!("{}:{}", found.file_path, found.line_number));
    let mut lines = vec![format!("{label}: {place} of {} (id {})", found.repo, found.id)];
    lines.extend(found.verdict().map(|(verdict, reason)| format!("{verdict}: {reason}")));
    lines.extend(found.version_warning().map(|why| format!("Another version: {}", Inline(&why))));
    lines.extend(found.revision_summary.as_ref().map(|all| {
        format!("Revision: {}. The error is in {}", Inline(&found.revision), Inline(all))
    }));
    let site = &found.sites[0];
    let mut field = |label: &str, items: Vec<String>, joint: &str| {
        lines.extend((!items.is_empty()).then(|| format!("{label}: {}", items.join(joint))));
    };
    let function = site.function.iter().map(|_| code(&qualified(&site.owner, &site.function)));
    field("In", function.collect(), "");
    let values = found.values.iter();
    let values = values.map(|one| format!("{} = {}", code(&one.expression), code(&one.value)));
    field("Values", values.collect(), ", ");
    field("When", site.guard.iter().map(|condition| code(condition)).collect(), " and ");
    let Some(stored) = found.stored(catalog)? else { return Ok(lines) };
    lines.extend(stored.record.facts.is_compiled.then(|| throwsite_page::NO_SOURCE.to_owned()));
    if is_deepest {
        let fixes = found.first_fixes(catalog, &stored, FIXES)?;
        lines.extend(fixes.iter().map(|fix| format!("Try: {}", Inline(fix))));
    }
    Ok(lines)
}

/// Scanned or pasted text, on one line and cut if it is long.
pub(crate) fn code(text: &str) -> String {
    let cut = if text.chars().nth(300).is_some() { "…" } else { "" };
    code_span(&Inline(&format!("{text:.300}{cut}")).to_string())
}

pub(crate) fn get(catalog: &Catalog, get: Get) -> Result<Texts> {
    let _snapshot = catalog.snapshot()?;
    let key = match (get.id.filter(|id| !id.is_empty()), get.repo, get.slug) {
        (Some(id), ..) => catalog.key_of_id(&id.trim().to_ascii_lowercase())?,
        (None, Some(repo), Some(slug)) => catalog.key_of_slug(&repo, &slug)?,
        _ => bail!("give id, or repo and slug"),
    };
    let key = key.context("there is no such error; search_error gives the ids")?;
    let entry = Entry::read(catalog, key, get.rev.as_deref().filter(|rev| !rev.is_empty()))?;
    let entry = entry.context("the error is not in that revision")?;
    Ok(vec![throwsite_page::markdown(&entry)])
}

pub(crate) fn repos(catalog: &Catalog) -> Result<Texts> {
    Ok(vec![serde_json::to_string(&Repos::read(catalog)?)?])
}

/// The answer of `refresh_dataset`, given the outcome for each source that had changed.
pub(crate) fn dataset(
    catalog: &Catalog,
    outcomes: Vec<throwsite_dataset::Result<Imported>>,
) -> Result<Texts> {
    let (mut updated, mut rejected, mut failures) = (false, Vec::new(), Vec::new());
    for outcome in outcomes {
        match outcome {
            Ok(imported) => {
                updated |= imported.errors + imported.revisions > 0;
                rejected.extend(imported.rejected);
            }
            Err(error) => failures.push(error.to_string()),
        }
    }
    let Repos { repos, dataset_version } = Repos::read(catalog)?;
    let errors: u64 = repos.iter().map(|repo| u64::from(repo.error_count)).sum();
    let mut answer =
        json!({ "updated": updated, "datasetVersion": dataset_version, "errors": errors });
    if !rejected.is_empty() {
        answer["rejectedCount"] = rejected.len().into();
        answer["rejected"] = rejected.into_iter().take(20).collect();
    }
    ensure!(failures.is_empty(), "{}; the old data was kept. {answer}", failures.join("; "));
    Ok(vec![answer.to_string()])
}
