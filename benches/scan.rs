//! Compares a whole scan with only parsing the same files.
//!
//!     cargo bench --bench scan -- FOLDER...
//!
//! It reads CPU time and memory from `/proc`, so it needs Linux.

mod cost;

use std::fs;

use anyhow::{Result, ensure};
use cost::{Cost, measure, peak_megabytes};
use rayon::prelude::*;
use throwsite_catalog::Catalog;
use throwsite_scan::{Report, Request, scan, with_deep_stacks};
use throwsite_sites::Helper;
use throwsite_source::Source;

pub(crate) fn main() -> Result<()> {
    let folders: Vec<_> = std::env::args().skip(1).filter(|arg| !arg.starts_with("--")).collect();
    ensure!(!folders.is_empty(), "usage: cargo bench --bench scan -- FOLDER...");
    folders.iter().try_for_each(|folder| compare(folder))
}

fn compare(folder: &str) -> Result<()> {
    let scratch = tempfile::tempdir()?;
    let path = scratch.path().join("catalog.db");
    let run = |all_logs| -> Result<(Report, Cost)> {
        let request = Request { target: folder, all_logs: Some(all_logs), ..Request::default() };
        measure(|| Ok(scan(&mut Catalog::open(&path)?, request, &|_| {})?))
    };
    let (report, first) = run(false)?;
    let (peak, size) = (peak_megabytes()?, fs::metadata(&path)?.len());
    let (same, unchanged) = run(false)?;
    ensure!(same.unchanged, "{folder} changed while it was measured");
    // Another option makes a scan do all that an edit would, but parse nothing.
    let (_, cached) = run(true)?;

    let files = Source::open(folder, None)?.read::<Helper>(throwsite_sites::reads)?.files;
    let ((), parsing) = measure(|| {
        let files = files.par_iter().with_max_len(1);
        with_deep_stacks(|| files.for_each(|f| throwsite_sites::parse_only(&f.path, &f.text)));
        Ok(())
    })?;

    let megabytes = files.iter().map(|file| file.text.len()).sum::<usize>() as f64 / 1e6;
    let records = report.error_count;
    println!("{folder}: {} files, {megabytes:.1} MB, {records} records", files.len());
    let row = |name: &str, cost: &Cost, base: &Cost, of: &str| {
        let (cpu, wall, cores, ratio) =
            (cost.cpu, cost.wall, cost.cpu / cost.wall, cost.cpu / base.cpu);
        println!(
            "  {name:22}{cpu:6.2} s CPU {wall:6.2} s wall {cores:4.1} cores {ratio:5.2} x {of}"
        );
    };
    row("parsing only", &parsing, &parsing, "parsing");
    row("first scan", &first, &parsing, "parsing");
    row("rescan, unchanged", &unchanged, &first, "first scan");
    row("rescan, all logs added", &cached, &first, "first scan");
    println!("  peak memory so far {peak} MB; {} bytes a record", size / u64::from(records.max(1)));
    Ok(())
}
