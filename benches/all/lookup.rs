//! Lookups in a running server, and as a whole process.

use std::io::{BufRead, BufReader, Write};
use std::path::Path;
use std::process::{Child, Command, Stdio};
use std::time::Instant;

use anyhow::{Context, Result};
use serde_json::json;
use throwsite_lookup::Answer;

use crate::catalogs::{self, Catalogs};
use crate::pastes::{self, Paste};
use crate::process::{Times, cpu_seconds, throwsite};
use crate::scan::cost::peak_megabytes;

const SEARCHES: usize = 2000;
const PROCESSES: usize = 100;
const GREPS: usize = 10;

pub(crate) fn in_server(catalogs: &Catalogs) -> Result<()> {
    println!(
        "Lookup in a running server (goals for a trace: median 1 ms, p99 10 ms, twice the baseline)"
    );
    for (kind, is_trace) in [("trace", true), ("message", false)] {
        let mut baseline = None;
        for path in [&catalogs.tenth, &catalogs.large] {
            let (times, found) = search(path, is_trace)?;
            let (median, p99, cpu) = (times.median(), times.percentile(99), times.cpu);
            let (records, ratio) =
                (catalogs::records(path)?, median / *baseline.get_or_insert(median));
            println!(
                "  {kind:8}{records:8} records: median {median:5.2} ms, p99 {p99:5.1} ms, \
                 {cpu:5.2} ms CPU, {ratio:4.2} x baseline, {found:5.1}% lead to their file"
            );
        }
    }
    Ok(())
}

/// Ends its process whatever happens.
struct Running(Child);

impl Running {
    fn start(command: &mut Command) -> Result<Running> {
        command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::null());
        Ok(Running(command.spawn()?))
    }

    fn first_line(&mut self) -> Result<String> {
        let mut lines = BufReader::new(self.0.stdout.as_mut().context("no stdout")?).lines();
        Ok(lines.next().context("throwsite printed nothing")??)
    }
}

impl Drop for Running {
    fn drop(&mut self) {
        let _ = self.0.kill().and_then(|()| self.0.wait());
    }
}

/// Asks over HTTP, one at a time. Also gives the share of answers that have the right file.
fn search(path: &Path, is_trace: bool) -> Result<(Times, f64)> {
    let pastes = pastes::draw(path, SEARCHES)?;
    let mut server = Running::start(throwsite(path).args(["serve", "--listen", "127.0.0.1:0"]))?;
    let line = server.first_line()?;
    let base = line.split_whitespace().last().context("the server gave no address")?;
    let url = format!("{}/api/search", base.trim_end_matches('/'));
    let client = ureq::Agent::config_builder().proxy(None).build().new_agent();
    let (mut walls, mut found, before) = (Vec::new(), 0, cpu_seconds(server.0.id())?);
    for paste in &pastes {
        let body =
            json!({ "text": if is_trace { &paste.trace } else { &paste.message } }).to_string();
        let started = Instant::now();
        let response = client.post(&url).content_type("application/json").send(&body)?;
        let answer = response.into_body().read_to_vec()?;
        walls.push(started.elapsed().as_secs_f64() * 1e3);
        let matches = serde_json::from_slice::<Answer>(&answer)?.matches;
        found += usize::from(matches.iter().any(|one| one.file_path == paste.file_path));
    }
    let times = Times::new(walls, cpu_seconds(server.0.id())? - before);
    Ok((times, 100.0 * found as f64 / pastes.len() as f64))
}

pub(crate) fn as_process(catalogs: &Catalogs, folders: &[String]) -> Result<()> {
    println!("A whole lookup process (goals: 30 ms, 50 MB, 5 times faster than ripgrep)");
    let pastes = pastes::draw(&catalogs.large, PROCESSES)?;
    let grep = |paste: &Paste| {
        let mut command = Command::new("rg");
        command.args(["--no-config", "-nF", "-e", &paste.longest_literal]).args(folders);
        command
    };
    let lookup = |paste: &Paste| {
        let mut command = throwsite(&catalogs.large);
        command.args(["lookup", &paste.trace]);
        command
    };
    // The first search brings the folders into the system's cache.
    Times::of(pastes.iter().take(1).map(grep))?;
    let grep = Times::of(pastes.iter().take(GREPS).map(grep))?;
    let lookup = Times::of(pastes.iter().map(lookup))?;
    let peaks = pastes.iter().map(|paste| peak_of_lookup(&catalogs.large, paste));
    let peak = peaks.collect::<Result<Vec<_>>>()?.into_iter().max().unwrap_or_default();

    let (folders, ratio) = (folders.join(" "), grep.median() / lookup.median());
    println!(
        "  ripgrep    median {:6.1} ms, {:6.1} ms CPU, over {folders}",
        grep.median(),
        grep.cpu
    );
    println!(
        "  throwsite  median {:6.1} ms, {:6.1} ms CPU, {ratio:.1} times faster, at most {peak} MB",
        lookup.median(),
        lookup.cpu
    );
    Ok(())
}

/// With `--batch`, the process is still there after its answer.
fn peak_of_lookup(path: &Path, paste: &Paste) -> Result<u64> {
    let mut process = Running::start(throwsite(path).args(["lookup", "--batch"]))?;
    writeln!(process.0.stdin.as_mut().context("no stdin")?, "{}", json!({ "text": paste.trace }))?;
    process.first_line()?;
    peak_megabytes(process.0.id())
}
