//! The tools that ErrLookup's server also has, under the same names and arguments.

use anyhow::{Context, Result, bail, ensure};
use schemars::JsonSchema;
use serde::Deserialize;
use serde_json::json;
use throwsite_catalog::Catalog;
use throwsite_dataset::Imported;
use throwsite_lookup::{Entry, Query, Repos};
use throwsite_readers::Reader;

use crate::brief::present;
use crate::tools::Texts;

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

pub(crate) fn get(catalog: &Catalog, get: Get) -> Result<Texts> {
    let _snapshot = catalog.snapshot()?;
    let key = match (get.id.filter(|id| !id.is_empty()), get.repo, get.slug) {
        (Some(id), ..) => catalog.key_of_id(&id)?,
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
