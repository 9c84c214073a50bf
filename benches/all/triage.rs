//! Triage of a long log made from a real one, in which each copy gets new numbers.

use std::fs::{self, File};
use std::io::{BufWriter, Write};
use std::path::Path;
use std::time::{Duration, Instant};

use anyhow::{Context, Result, ensure};
use serde_json::Value;

use crate::Random;
use crate::catalogs::{self, Catalogs};
use crate::process::{children_cpu_seconds, throwsite};
use crate::scan::cost::peak_megabytes;

/// The last is the worst case: every line ends in a random word, and so takes a whole lookup.
const LOGS: [(&str, usize, bool); 3] =
    [("as it is", 20, false), ("ten times as long", 200, false), ("no two lines alike", 20, true)];

pub(crate) fn compare(catalogs: &Catalogs, log: &Path) -> Result<()> {
    println!("Triage (goal: 30 MB per CPU-second)");
    let sample =
        fs::read_to_string(log).with_context(|| format!("cannot read {}", log.display()))?;
    ensure!(!sample.is_empty(), "{} is empty", log.display());
    let scratch = tempfile::tempdir()?;
    let long = scratch.path().join("long.log");
    for (name, megabytes, is_unlike) in LOGS {
        lengthen(&sample, megabytes * 1_000_000, is_unlike, &long)?;
        for catalog in [&catalogs.logging, &catalogs.large] {
            print!("  {name:19}{:8} records:", catalogs::records(catalog)?);
            measure(catalog, &long, &scratch.path().join("report.json"))?;
        }
    }
    Ok(())
}

fn lengthen(sample: &str, bytes: usize, is_unlike: bool, path: &Path) -> Result<()> {
    let mut out = BufWriter::new(File::create(path)?);
    let mut random = Random(1);
    for _ in 0..bytes.div_ceil(sample.len()) {
        for line in sample.lines() {
            let mut line = line.as_bytes().to_vec();
            vary(&mut line, &mut random);
            if is_unlike {
                line.push(b' ');
                line.extend((0..8).map(|_| b'g' + random.below(20) as u8));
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
fn vary(line: &mut [u8], random: &mut Random) {
    let mut at = "2029-03-04 10:00:00".len();
    while at < line.len() {
        let digits = line[at..].iter().take_while(|byte| byte.is_ascii_digit()).count();
        if line[at..].starts_with(b"0x") {
            at += 2;
            let id = line[at..].iter().take_while(|byte| byte.is_ascii_hexdigit()).count();
            line[at + id / 2..at + id].fill_with(|| b"0123456789abcdef"[random.below(16) as usize]);
            at += id;
            continue;
        }
        if digits >= 3 && !line[..at].ends_with(b"@") && !line[..at].ends_with(b".java:") {
            line[at + digits - 3..at + digits].fill_with(|| b'0' + random.below(10) as u8);
        }
        at += digits.max(1);
    }
}

fn measure(catalog: &Path, log: &Path, report: &Path) -> Result<()> {
    let (cpu, started) = (children_cpu_seconds()?, Instant::now());
    let mut triage = throwsite(catalog);
    let mut child =
        triage.args(["triage", "--json"]).arg(log).stdout(File::create(report)?).spawn()?;
    let mut peak = 0;
    let status = loop {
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
