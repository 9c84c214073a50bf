//! The tool that scans a folder of this machine, and what that has installed. Only stdio has it.

use std::collections::BTreeMap;
use std::path::PathBuf;

use anyhow::{Context, Result};
use schemars::JsonSchema;
use serde::Deserialize;
use serde_json::{Value, json};
use throwsite_catalog::Catalog;
use throwsite_lookup::{Query, Scope, lookup};
use throwsite_page::inline_code;
use throwsite_scan::{Done, Error, Request, Survey, at_home, dependencies, scan_all};

use crate::brief::present;
use crate::tools::Texts;

/// Of the packages that one command would get. A fresh checkout lacks hundreds.
const NAMED_MISSING: usize = 10;

#[derive(Deserialize, JsonSchema)]
pub(crate) struct Scan {
    /// A folder or file on this machine.
    path: PathBuf,
    /// The owner/name to store it under, if not its origin's or local/FOLDER.
    name: Option<String>,
    /// Also catalogs the dependencies that the folder has installed.
    deps: Option<bool>,
    /// An error or stack trace to look up in just what was scanned.
    message: Option<String>,
    /// Also catalogs info and debug statements.
    #[serde(rename = "allLogs")]
    all_logs: Option<bool>,
}

pub(crate) fn scan(catalog: &mut Catalog, scan: Scan, base_url: &str) -> Result<Texts> {
    // As typed, a folder that does not exist could be taken for a repo to clone.
    let path = at_home(&scan.path).canonicalize();
    let path = path.with_context(|| format!("cannot read {}", scan.path.display()))?;
    let target = path.to_str().context("the path is not UTF-8")?;
    let name = scan.name.as_deref().filter(|name| !name.is_empty());
    let request = Request { target, name, all_logs: scan.all_logs, ..Request::default() };
    let deps = scan.deps == Some(true);
    let own = match throwsite_scan::scan(catalog, request, &|_| {}) {
        Err(Error::NoSource { .. }) if deps => None,
        scanned => Some(scanned?),
    };
    let mut summary = own.as_ref().map_or(json!({}), |report| {
        json!({
            "repo": report.repo,
            "revision": report.revision,
            "sourceFiles": report.source_files,
            "errorCount": report.error_count,
            "unchanged": report.unchanged,
        })
    });
    let (mut done, mut survey) = <(Vec<Done>, Survey)>::default();
    if deps {
        let targets;
        (targets, survey) = dependencies(catalog, &path)?;
        let all_logs = scan.all_logs.filter(|all| *all);
        scan_all(catalog, targets, None, all_logs, &|_| {}, &mut |scan| done.push(scan));
        add_dependencies(&mut summary, &survey, &done);
    }
    let mut texts = vec![summary.to_string()];
    if let Some(message) = scan.message.filter(|message| !message.trim().is_empty()) {
        let own = own.iter().map(|report| (&report.repo[..], &report.revision[..]));
        let scope: Scope = own.chain(survey.revisions(&done)).collect();
        texts.extend(answer(catalog, &message, &scope, &survey, base_url)?);
    }
    Ok(texts)
}

fn add_dependencies(summary: &mut Value, survey: &Survey, done: &[Done]) {
    let mut missing: BTreeMap<_, Vec<_>> = BTreeMap::new();
    for package in &survey.missing {
        let names =
            missing.entry(format!("`{}` in {}", package.command, package.folder)).or_default();
        if names.len() < NAMED_MISSING {
            names.push(format!("{} {}", package.repo, package.revision));
        }
    }
    let warnings = survey.warnings.iter().cloned().chain(done.iter().filter_map(Done::complaint));
    summary["dependencies"] = json!(survey.revisions(done).count());
    summary["missingCount"] = json!(survey.missing.len());
    summary["missing"] = json!(missing);
    summary["warnings"] = warnings.collect();
}

fn answer(
    catalog: &Catalog,
    message: &str,
    scope: &Scope,
    survey: &Survey,
    base_url: &str,
) -> Result<Texts> {
    let _snapshot = catalog.snapshot()?;
    let mut answer = lookup(catalog, &Query { within: Some(scope), ..Query::new(message) })?;
    answer.make_absolute(base_url);
    let mut texts = present(catalog, &answer, message, "what was scanned")?;
    let chains = answer.chains();
    if let (Some(best), Some(lines)) = (chains.iter().flatten().next(), texts.last_mut())
        && let Some(file) = survey.file(&best.repo, &best.revision, &best.file_path)
    {
        let file = inline_code(&file.to_string_lossy());
        *lines += &format!("\nThe first match is installed at {file}.");
    }
    Ok(texts)
}
