use std::io::{self, BufRead, BufReader, IsTerminal, Read, Write};
use std::time::Instant;

use anyhow::{Context, Result, ensure};
use clap::ArgGroup;
use clap::builder::RangedU64ValueParser;
use serde::Deserialize;
use serde_json::json;
use throwsite_catalog::Catalog;
use throwsite_lookup::{Query, Searcher, lookup};
use throwsite_scan::Request;
use throwsite_source::{decode, decoded};

use super::deps::Project;
use super::{Outcome, revision, scan};
use crate::store::Store;
use crate::view;

/// A paste of short errors takes some fifty times its size in memory.
const MAX_INPUT_BYTES: u64 = 16 << 20;

/// Find the line that raised an error
#[derive(clap::Args)]
#[command(group(ArgGroup::new("scanned").args(["target", "deps"]).multiple(true)))]
pub(crate) struct Args {
    /// A message, a stack trace or a piece of a log [default: stdin]
    #[arg(conflicts_with = "batch")]
    text: Vec<String>,
    /// Scan this folder, or any other target of `scan`, and answer from it
    #[arg(long = "in", value_name = "TARGET", conflicts_with = "repo")]
    target: Option<String>,
    /// Also scan and answer from the versions that it has installed [default: --in .]
    #[arg(long, conflicts_with_all = ["repo", "rev"])]
    deps: bool,
    /// The name to scan that target under
    #[arg(long, value_name = "OWNER/NAME", requires = "scanned")]
    name: Option<String>,
    /// Answer only from this repo
    #[arg(long)]
    repo: Option<String>,
    /// Answer only from this revision
    #[arg(long)]
    rev: Option<String>,
    /// The most matches to give
    #[arg(long, value_name = "N", default_value_t = Query::DEFAULT_LIMIT)]
    #[arg(value_parser = RangedU64ValueParser::<usize>::new().range(1..=Query::MAX_LIMIT as u64))]
    limit: usize,
    /// Print the answer as JSON
    #[arg(long)]
    json: bool,
    /// Read one {"text": "..."} a line from stdin, and write one JSON answer a line
    #[arg(long)]
    batch: bool,
}

pub(crate) fn run(args: Args, store: &Store, out: &mut dyn Write) -> Result<Outcome> {
    let mut catalog = store.open()?;
    if args.deps {
        return with_deps(&args, &mut catalog, out);
    }
    let (repo, rev) = scope(&args, &mut catalog)?;
    let query =
        Query { repo: repo.as_deref(), rev: rev.as_deref(), limit: args.limit, ..Query::new("") };
    match args.batch {
        true => batch(&catalog, query, out),
        false => single(&args, &catalog, Query { text: &text(&args)?, ..query }, None, out),
    }
}

fn with_deps(args: &Args, catalog: &mut Catalog, out: &mut dyn Write) -> Result<Outcome> {
    // The command that is piped in may install what it needs, so its end comes before any scan.
    let text = if args.batch { String::new() } else { text(args)? };
    let folder = args.target.as_deref().unwrap_or(".");
    let project = Project::scan(catalog, folder, args.name.as_deref(), None)?;
    let scope = project.scope();
    let query = Query { within: Some(&scope), limit: args.limit, ..Query::new(&text) };
    if args.batch {
        project.brief(false);
        return batch(catalog, query, out);
    }
    single(args, catalog, query, Some(&project), out)
}

fn single(
    args: &Args,
    catalog: &Catalog,
    query: Query<'_>,
    project: Option<&Project>,
    out: &mut dyn Write,
) -> Result<Outcome> {
    let _snapshot = catalog.snapshot()?;
    let answer = lookup(catalog, &query)?;
    if let Some(project) = project {
        project.brief(answer.matches.iter().any(|found| found.confident));
    }
    if args.json {
        view::json(out, &answer)?;
    } else if answer.matches.is_empty() {
        view::no_match::write(out, catalog, &query)?;
    } else {
        view::answer::write(out, catalog, &answer, project.map(|it| &it.survey))?;
    }
    Ok(if answer.matches.is_empty() { Outcome::NotFound } else { Outcome::Success })
}

/// The repo and revision to answer from, scanned first where that was asked.
fn scope(args: &Args, catalog: &mut Catalog) -> Result<(Option<String>, Option<String>)> {
    let rev = args.rev.as_deref();
    if let Some(target) = &args.target {
        let request = Request { target, name: args.name.as_deref(), rev, all_logs: None };
        let started = Instant::now();
        let report = scan::with_progress(catalog, request)?;
        if !report.unchanged {
            // A closed stderr must not cost the answer.
            let _ = view::summary::write_brief(&mut anstream::stderr(), &report, started.elapsed());
        }
        return Ok((Some(report.repo), Some(report.revision)));
    }
    let Some(repo) = &args.repo else { return Ok((None, args.rev.clone())) };
    let info = revision(catalog, repo, rev)?.info;
    Ok((Some(info.repo), rev.map(|_| info.name)))
}

fn text(args: &Args) -> Result<String> {
    let text = match &args.text[..] {
        [] => read_paste()?,
        [dash] if dash == "-" => read_paste()?,
        words => words.join(" "),
    };
    ensure!(!text.trim().is_empty(), "there is no text to look up; give it, or pipe it in");
    Ok(text)
}

fn read_paste() -> Result<String> {
    if io::stdin().is_terminal() {
        let end = if cfg!(windows) { "Ctrl-Z and Enter" } else { "Ctrl-D on an empty line" };
        view::note(&format!("Paste the error, then press {end}."));
    }
    let mut bytes = Vec::new();
    io::stdin().take(MAX_INPUT_BYTES + 1).read_to_end(&mut bytes).context("cannot read stdin")?;
    ensure_fits(&bytes)?;
    Ok(decode(&bytes))
}

fn ensure_fits(bytes: &[u8]) -> Result<()> {
    let limit = MAX_INPUT_BYTES >> 20;
    ensure!(
        bytes.len() as u64 <= MAX_INPUT_BYTES,
        "the text is over {limit} MiB; give less of it, or give a whole log to `throwsite triage`"
    );
    Ok(())
}

/// A line that fails gets `{"error": …}`, so that the answers stay in step with the questions.
fn batch(catalog: &Catalog, query: Query<'_>, out: &mut dyn Write) -> Result<Outcome> {
    #[derive(Deserialize)]
    struct Question {
        text: String,
    }
    let mut searcher = Searcher::new(catalog);
    let mut answer = |line: &str| -> Result<_> {
        let question: Question =
            serde_json::from_str(line).context(r#"expected {"text": "..."}"#)?;
        Ok(searcher.lookup(&Query { text: &question.text, ..query })?)
    };
    let mut input = BufReader::new(decoded(io::stdin().lock()));
    let mut outcome = Outcome::Success;
    for number in 1u64.. {
        let mut bytes = Vec::new();
        let mut line = input.by_ref().take(MAX_INPUT_BYTES + 1);
        if line.read_until(b'\n', &mut bytes).context("cannot read stdin")? == 0 {
            break;
        }
        ensure_fits(&bytes)?;
        // Joined files have a byte-order mark at each seam.
        let line = str::from_utf8(&bytes)?.trim_start_matches('\u{feff}').trim_end();
        if line.is_empty() {
            continue;
        }
        match answer(line).with_context(|| format!("line {number}")) {
            Ok(answer) => view::json_line(out, &answer)?,
            Err(error) => {
                view::complain(&error);
                view::json_line(out, &json!({ "matches": [], "error": format!("{error:#}") }))?;
                outcome = Outcome::Trouble;
            }
        }
        // The caller may wait for this answer before it sends the next line.
        out.flush()?;
    }
    Ok(outcome)
}
