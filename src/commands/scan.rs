use std::io::Write;
use std::time::{Duration, Instant};

use anyhow::{Result, ensure};
use indicatif::{ProgressBar, ProgressStyle};
use serde_json::json;
use throwsite_catalog::Catalog;
use throwsite_scan::{Error, Progress, Report, Request};
use throwsite_source::without_credentials;

use super::Outcome;
use crate::store::Store;
use crate::view::{self, Inline};

/// Catalog the errors that some code can raise
#[derive(clap::Args)]
pub(crate) struct Args {
    /// A folder, a file, a git URL, or OWNER/NAME on GitHub
    #[arg(required = true, value_name = "TARGET")]
    targets: Vec<String>,
    /// The repo's name [default: its origin's, or local/FOLDER]
    #[arg(long, value_name = "OWNER/NAME")]
    name: Option<String>,
    /// The tag, branch or commit to scan; outside git, a label such as 2.1.0
    #[arg(long)]
    rev: Option<String>,
    /// Also catalog info and debug statements
    #[arg(long)]
    all_logs: bool,
    /// Print a line of JSON for each target, with every skipped path
    #[arg(long)]
    json: bool,
}

pub(crate) fn run(args: Args, store: &Store, out: &mut dyn Write) -> Result<Outcome> {
    ensure!(
        args.name.is_none() || args.targets.len() == 1,
        "--name names one target, and each further one would replace it; scan them one at a time"
    );
    let mut catalog = store.open()?;
    let mut outcome = Outcome::Success;
    for target in &args.targets {
        let (name, rev) = (args.name.as_deref(), args.rev.as_deref());
        let request = Request { target, name, rev, all_logs: Some(args.all_logs) };
        let started = Instant::now();
        match with_progress(&mut catalog, request) {
            Ok(report) if args.json => view::json_line(out, &report)?,
            Ok(report) => view::summary::write(out, &report, started.elapsed())?,
            Err(error) => {
                let error = store.explain(error);
                view::complain(&error);
                if args.json {
                    let (target, error) = (without_credentials(target), format!("{error:#}"));
                    view::json_line(out, &json!({ "target": target, "error": error }))?;
                }
                outcome = Outcome::Trouble;
            }
        }
        out.flush()?;
    }
    Ok(outcome)
}

/// Scans one target, with a progress bar if stderr is a terminal.
pub(crate) fn with_progress(catalog: &mut Catalog, request: Request<'_>) -> Result<Report> {
    let target = without_credentials(request.target);
    let spinner = ProgressStyle::with_template("{spinner:.cyan} {msg} {prefix}")?;
    let counter = "{spinner:.cyan} {msg} [{bar:30.cyan}] {pos}/{len} files";
    let counter = ProgressStyle::with_template(counter)?.progress_chars("=> ");
    let bar = ProgressBar::new(0).with_prefix(Inline(&target).to_string());
    let stage = |style: &ProgressStyle, message: &'static str| {
        bar.set_style(style.clone());
        bar.set_message(message);
    };
    let report = throwsite_scan::scan(catalog, request, &|progress| match progress {
        Progress::Reading => {
            stage(&spinner, "Reading");
            bar.enable_steady_tick(Duration::from_millis(100));
        }
        Progress::Parsing(files) => {
            bar.set_length(files as u64);
            stage(&counter, "Parsing");
        }
        Progress::ParsedOne => bar.inc(1),
        Progress::Extracting => stage(&spinner, "Finding the errors of"),
        Progress::Storing => stage(&spinner, "Storing"),
    });
    bar.finish_and_clear();
    report.map_err(|error| match error {
        Error::Catalog(error) => error.into(),
        error => anyhow::Error::new(error).context(format!("cannot scan {target}")),
    })
}
