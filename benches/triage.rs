//! Measures triage on a long log made from a real one, and on a log ten times as long.
//!
//!     cargo bench --bench triage -- CATALOG|FOLDER LOG [MEGABYTES]
//!
//! A folder is scanned with `--all-logs`. The log is repeated to the size, 20 MB unless given, and
//! each copy gets new numbers. A last run, the worst case, ends every line in a random word, so
//! that each takes a whole lookup.
//! It reads CPU time and memory from `/proc`, so it needs Linux.

use std::fs::{self, File};
use std::io::{BufWriter, Write};
use std::path::Path;
use std::process::{Command, Stdio};
use std::time::{Duration, Instant};

use anyhow::{Context, Result, bail, ensure};
use serde_json::Value;

const THROWSITE: &str = env!("CARGO_BIN_EXE_throwsite");

fn main() -> Result<()> {
    let args: Vec<_> = std::env::args().skip(1).filter(|arg| !arg.starts_with("--")).collect();
    let (source, log, megabytes) = match &args[..] {
        [source, log] => (source, log, 20),
        [source, log, megabytes] => (source, log, megabytes.parse()?),
        _ => bail!("usage: cargo bench --bench triage -- CATALOG|FOLDER LOG [MEGABYTES]"),
    };
    let scratch = tempfile::tempdir()?;
    let mut catalog = Path::new(source).to_owned();
    if catalog.is_dir() {
        catalog = scratch.path().join("catalog.db");
        let mut scan = Command::new(THROWSITE);
        scan.args(["scan", "--all-logs", source, "--catalog"]).arg(&catalog).stdout(Stdio::null());
        ensure!(scan.status()?.success(), "cannot scan {source}");
    }
    let sample = fs::read_to_string(log).with_context(|| format!("cannot read {log}"))?;
    ensure!(catalog.is_file() && !sample.is_empty(), "{source} is missing or {log} is empty");
    let runs =
        [("as it is", 1, false), ("ten times as long", 10, false), ("no two lines alike", 1, true)];
    for (name, times, is_unlike) in runs {
        print!("{name:20}");
        let long = scratch.path().join("long.log");
        lengthen(&sample, times * megabytes * 1_000_000, is_unlike, &long)?;
        measure(&catalog, &long, &scratch.path().join("report.json"))?;
    }
    Ok(())
}

fn lengthen(sample: &str, bytes: usize, is_unlike: bool, path: &Path) -> Result<()> {
    let mut out = BufWriter::new(File::create(path)?);
    let mut state = 1_u64;
    let mut random = |below: u64| {
        state = state.wrapping_mul(6_364_136_223_846_793_005).wrapping_add(1);
        (state >> 33) % below
    };
    for _ in 0..bytes.div_ceil(sample.len()) {
        for line in sample.lines() {
            let mut line = line.as_bytes().to_vec();
            vary(&mut line, &mut random);
            if is_unlike {
                line.push(b' ');
                line.extend((0..8).map(|_| b'g' + random(20) as u8));
            }
            out.write_all(&line)?;
            out.write_all(b"\n")?;
        }
    }
    Ok(out.flush()?)
}

/// Redraws the last three digits of each number that has as many: ports, ids, sizes, addresses.
/// So too the second half of each hexadecimal number.
/// The date that starts the line stays, and so do line numbers, which follow `@` or `.java:`.
fn vary(line: &mut [u8], random: &mut impl FnMut(u64) -> u64) {
    let mut at = "2029-03-04 10:00:00".len();
    while at < line.len() {
        let digits = line[at..].iter().take_while(|byte| byte.is_ascii_digit()).count();
        if line[at..].starts_with(b"0x") {
            at += 2;
            let id = line[at..].iter().take_while(|byte| byte.is_ascii_hexdigit()).count();
            line[at + id / 2..at + id].fill_with(|| b"0123456789abcdef"[random(16) as usize]);
            at += id;
            continue;
        }
        if digits >= 3 && !line[..at].ends_with(b"@") && !line[..at].ends_with(b".java:") {
            line[at + digits - 3..at + digits].fill_with(|| b'0' + random(10) as u8);
        }
        at += digits.max(1);
    }
}

fn measure(catalog: &Path, log: &Path, report: &Path) -> Result<()> {
    let (cpu, started) = (children_cpu_seconds()?, Instant::now());
    let mut triage = Command::new(THROWSITE);
    triage
        .args(["triage", "--json", "--catalog"])
        .args([catalog, log])
        .stdout(File::create(report)?);
    let mut child = triage.spawn()?;
    let mut peak = 0;
    let status = loop {
        // The kernel keeps the peak only while the process lives.
        peak = peak_megabytes(child.id()).unwrap_or(peak);
        match child.try_wait()? {
            Some(status) => break status,
            None => std::thread::sleep(Duration::from_millis(5)),
        }
    };
    let (cpu, wall) = (children_cpu_seconds()? - cpu, started.elapsed().as_secs_f64());
    ensure!(status.success(), "triage failed");

    let report: Value = serde_json::from_slice(&fs::read(report)?)?;
    let groups = report["groups"].as_array().context("no groups")?;
    let matched: f64 = groups.iter().filter_map(|group| group["count"].as_f64()).sum();
    let share = 100.0 * matched / report["events"].as_f64().context("no events")?;
    let megabytes = fs::metadata(log)?.len() as f64 / 1e6;
    let (speed, cores) = (megabytes / cpu, cpu / wall);
    println!(
        "{megabytes:6.0} MB {speed:6.1} MB per CPU-second {cores:4.1} cores {peak:4} MB peak {share:5.1}% matched"
    );
    Ok(())
}

/// User and system time of the children that have ended.
fn children_cpu_seconds() -> Result<f64> {
    const TICKS_PER_SECOND: f64 = 100.0;
    let stat = fs::read_to_string("/proc/self/stat")?;
    let fields = stat.rsplit_once(')').context("no name in /proc/self/stat")?.1.split_whitespace();
    let ticks: Result<f64, _> = fields.skip(13).take(2).map(str::parse::<f64>).sum();
    Ok(ticks? / TICKS_PER_SECOND)
}

fn peak_megabytes(process: u32) -> Option<u64> {
    let status = fs::read_to_string(format!("/proc/{process}/status")).ok()?;
    let peak = status.lines().find_map(|line| line.strip_prefix("VmHWM:"))?;
    Some(peak.trim_end_matches("kB").trim().parse::<u64>().ok()? / 1024)
}
