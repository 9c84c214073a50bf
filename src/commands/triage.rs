use std::io::{self, IsTerminal, Write};
use std::num::NonZeroUsize;
use std::ops::ControlFlow;
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::{Duration, Instant};

use anyhow::{Context, Result, ensure};
use throwsite_triage::{Input, Options, Progress, Report, Summary};

use super::Outcome;
use crate::signals::stop_flag;
use crate::store::Store;
use crate::view;

/// How often the table and the page of a followed log are renewed.
const RENEWAL: Duration = Duration::from_secs(2);
const CLEAR_SCREEN: &str = "\x1b[H\x1b[2J";

/// Turn logs into a short list of what failed, how often, and where in the source
#[derive(clap::Args)]
pub(crate) struct Args {
    /// Logs in plain text, JSON or logfmt, also as gzip or zstd [default: stdin]
    #[arg(value_name = "FILE")]
    files: Vec<PathBuf>,
    /// Keep reading as the logs grow or rotate, until interrupted
    #[arg(long, short)]
    follow: bool,
    /// Print the summary as JSON
    #[arg(long, conflicts_with = "jsonl")]
    json: bool,
    /// Print each event with its matches as a line of JSON, in place of a summary
    #[arg(long)]
    jsonl: bool,
    /// Also write the summary to this file, as one page with charts
    #[arg(long, value_name = "FILE")]
    html: Option<PathBuf>,
    /// The most rows in each part of the table
    #[arg(long, value_name = "N", default_value_t = 15)]
    top: usize,
    /// How many threads look events up [default: one for each core]
    #[arg(long, value_name = "N")]
    threads: Option<NonZeroUsize>,
}

pub(crate) fn run(args: Args, store: &Store, out: &mut dyn Write) -> Result<Outcome> {
    let options = options(&args)?;
    if store.open()?.repos()?.is_empty() {
        view::note(
            "The catalog is empty, so nothing will match. Add code with `throwsite scan TARGET`.",
        );
    }
    // Found out now, rather than after a long log.
    args.html.as_deref().map(|page| check_page(page, &args.files)).transpose()?;

    let mut outcome = Outcome::Success;
    let mut failure = Ok(());
    let mut live = Live { args: &args, shown: 0, at: Instant::now() };
    let summary = throwsite_triage::run(&store.path, &options, |progress| {
        failure = match progress {
            Progress::Events { lines, summary } => {
                print_lines(lines).and_then(|()| live.renew(summary, out))
            }
            Progress::Waiting(summary) => live.renew(summary, out),
            Progress::Unreadable(input, error) => {
                view::complain(&anyhow::Error::new(error).context(input.name()));
                outcome = Outcome::Trouble;
                Ok(())
            }
        };
        if failure.is_ok() { ControlFlow::Continue(()) } else { ControlFlow::Break(()) }
    })?;
    failure?;

    let report = summary.report();
    if let Some(page) = &args.html {
        write_page(page, &report)?;
    }
    if args.json {
        view::json(out, &report)?;
    } else if !args.jsonl && (report.events > 0 || outcome == Outcome::Success) {
        live.clear(out)?;
        view::triage::table(out, &report, args.top)?;
    }
    out.flush()?;
    view::triage::bounds(&report).iter().for_each(|note| view::note(note));
    Ok(outcome)
}

fn options(args: &Args) -> Result<Options> {
    let input = |path: &PathBuf| if path == "-" { Input::Stdin } else { Input::File(path.clone()) };
    let mut inputs: Vec<_> = args.files.iter().map(input).collect();
    if inputs.is_empty() {
        ensure!(!io::stdin().is_terminal(), "name a log, or pipe one in: throwsite triage app.log");
        inputs.push(Input::Stdin);
    }
    let stop = if args.follow { stop_flag()? } else { Arc::default() };
    let cores = || std::thread::available_parallelism().unwrap_or(NonZeroUsize::MIN);
    let threads = args.threads.unwrap_or_else(cores);
    Ok(Options { inputs, follow: args.follow, event_lines: args.jsonl, threads, stop })
}

/// JSON holds no colours, so it is spared the stream that searches all output for them.
fn print_lines(lines: &[u8]) -> Result<()> {
    let out = &mut io::stdout().lock();
    if !lines.is_empty() {
        view::write_json(out, str::from_utf8(lines)?.trim_end())?;
    }
    Ok(out.flush()?)
}

/// `--html app.log` is an easy slip, and must not cost the log.
fn check_page(page: &Path, logs: &[PathBuf]) -> Result<()> {
    let is_log = logs.iter().any(|log| same_file::is_same_file(log, page).unwrap_or(false));
    ensure!(
        !is_log,
        "--html would overwrite the log {}; give the report a name of its own",
        page.display()
    );
    let is_page_name = page
        .extension()
        .is_some_and(|end| end.eq_ignore_ascii_case("html") || end.eq_ignore_ascii_case("htm"));
    let has_content = page.metadata().is_ok_and(|file| file.is_file() && file.len() > 0);
    ensure!(
        is_page_name || !has_content,
        "--html would overwrite {}, which is not an .html file",
        page.display()
    );
    let opened = std::fs::File::options().append(true).create(true).open(page);
    opened.map(drop).with_context(|| format!("cannot write {}", page.display()))
}

fn write_page(page: &Path, report: &Report) -> Result<()> {
    let written = std::fs::write(page, view::triage_page::render(report)?);
    written.with_context(|| format!("cannot write {}", page.display()))
}

/// What is shown of a log while it is followed.
struct Live<'a> {
    args: &'a Args,
    /// How many events the last renewal had, and when it was.
    shown: u64,
    at: Instant,
}

impl Live<'_> {
    fn renew(&mut self, summary: &Summary, out: &mut dyn Write) -> Result<()> {
        let is_due =
            self.args.follow && summary.events() > self.shown && self.at.elapsed() >= RENEWAL;
        if !is_due || !(self.has_screen() || self.args.html.is_some()) {
            return Ok(());
        }
        let report = summary.report();
        if let Some(page) = &self.args.html {
            write_page(page, &report)?;
        }
        if self.has_screen() {
            self.clear(out)?;
            view::triage::table(out, &report, self.args.top)?;
        }
        (self.shown, self.at) = (summary.events(), Instant::now());
        Ok(out.flush()?)
    }

    fn has_screen(&self) -> bool {
        self.args.follow && !self.args.json && !self.args.jsonl && io::stdout().is_terminal()
    }

    fn clear(&self, out: &mut dyn Write) -> io::Result<()> {
        if self.has_screen() { write!(out, "{CLEAR_SCREEN}") } else { Ok(()) }
    }
}
