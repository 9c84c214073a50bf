//! Compares a scan of a folder of JARs with only unpacking their classes.
//!
//!     cargo bench --bench jars -- FOLDER

mod cost;

use std::fs;

use anyhow::{Context, Result, ensure};
use cost::{measure, peak_megabytes};
use throwsite_catalog::Catalog;
use throwsite_scan::{Error, Report, scan_all};
use throwsite_source::{Source, Target};

fn main() -> Result<()> {
    let folder = std::env::args().skip(1).find(|arg| !arg.starts_with("--"));
    let folder = folder.context("usage: cargo bench --bench jars -- FOLDER")?;
    let scratch = tempfile::tempdir()?;
    let path = scratch.path().join("catalog.db");
    let scan = || -> Result<Vec<Report>> {
        let (mut catalog, mut all) = (Catalog::open(&path)?, Vec::new());
        let targets = Target::expand(&folder, None);
        scan_all(&mut catalog, targets, None, None, &|_| {}, &mut |done| all.push(done));
        all.retain(|done| !matches!(done.result, Err(Error::NoSource { .. })));
        all.into_iter().map(|done| done.result.context(done.label)).collect()
    };
    let (reports, first) = measure(scan)?;
    let (peak, size) = (peak_megabytes(std::process::id())?, fs::metadata(&path)?.len());
    let (again, second) = measure(scan)?;
    ensure!(again.iter().all(|report| report.unchanged), "{folder} changed while it was measured");

    let source = Source::open(&folder, None)?;
    let jars = &source.jars().context("it is not a folder of JARs")?.all;
    let (classes, unpacking) = measure(|| {
        jars.iter().map(|jar| Ok(jar.read(|_| false)?.classes.len())).sum::<Result<usize>>()
    })?;

    let records: u32 = reports.iter().map(|report| report.error_count).sum();
    println!("{} JARs, {classes} classes, {} repos, {records} records", jars.len(), reports.len());
    for (name, cost) in
        [("unpacking only", &unpacking), ("first scan", &first), ("rescan", &second)]
    {
        let (cpu, wall, ratio) = (cost.cpu, cost.wall, cost.cpu / unpacking.cpu);
        println!("  {name:16}{cpu:7.2} s CPU {wall:7.2} s wall {ratio:5.1} x unpacking");
    }
    println!("  peak memory {peak} MB; a catalog of {} MB", size >> 20);
    Ok(())
}
