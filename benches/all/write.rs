//! What a catalog weighs, and what adding to it costs.

use std::path::Path;

use anyhow::Result;

use crate::catalogs::{self, Catalogs};
use crate::process::{Times, children_cpu_seconds, run, throwsite};

const SMALL_REPO: &str = "bench/small";
const SCANS: usize = 7;

pub(crate) fn sizes(catalogs: &Catalogs) -> Result<()> {
    println!("Catalog size, with source (goal: 3 KB a record)");
    for (name, path) in [("real code", &catalogs.real), ("with copies", &catalogs.large)] {
        let (records, bytes) = (catalogs::records(path)?, path.metadata()?.len() as f64);
        let (megabytes, each) = (bytes / 1e6, bytes / 1e3 / records as f64);
        println!("  {name:12}{records:8} records: {megabytes:6.0} MB, {each:4.2} KB a record");
    }
    Ok(())
}

pub(crate) fn small_repo(catalogs: &Catalogs, folder: &str) -> Result<()> {
    println!("Adding a small repo (goal: twice its time on an empty catalog)");
    let scratch = tempfile::tempdir_in(catalogs.large.parent().unwrap_or(Path::new(".")))?;
    let mut baseline = None;
    for path in [&scratch.path().join("empty.db"), &catalogs.large] {
        let (mut walls, mut cpu, mut with_it) = (Vec::new(), 0.0, 0);
        for _ in 0..SCANS {
            let before = children_cpu_seconds()?;
            walls.push(run(throwsite(path).args(["scan", "--name", SMALL_REPO, folder]))?);
            cpu += children_cpu_seconds()? - before;
            with_it = catalogs::records(path)?;
            run(throwsite(path).args(["remove", SMALL_REPO]))?;
        }
        let (times, records) = (Times::new(walls, cpu), catalogs::records(path)?);
        let (median, cpu, added) = (times.median(), times.cpu, with_it - records);
        let ratio = median / *baseline.get_or_insert(median);
        println!(
            "  {added} records to {records:8}: median {median:5.0} ms, {cpu:5.0} ms CPU, {ratio:4.2} x baseline"
        );
    }
    Ok(())
}
