//! What work costs a process. It reads `/proc`, so it needs Linux.

use std::time::Instant;
use std::{fs, process};

use anyhow::{Context, Result};

/// The binary's allocator.
#[global_allocator]
static ALLOCATOR: mimalloc::MiMalloc = mimalloc::MiMalloc;

/// In seconds.
pub(crate) struct Cost {
    pub(crate) cpu: f64,
    pub(crate) wall: f64,
}

pub(crate) fn measure<T>(work: impl FnOnce() -> Result<T>) -> Result<(T, Cost)> {
    let (cpu, started) = (cpu_seconds()?, Instant::now());
    let result = work()?;
    Ok((result, Cost { cpu: cpu_seconds()? - cpu, wall: started.elapsed().as_secs_f64() }))
}

/// User and system time, of this process and of its children such as git.
fn cpu_seconds() -> Result<f64> {
    Ok(seconds_in_stat(process::id(), OWN)? + seconds_in_stat(process::id(), CHILDREN)?)
}

/// Where `stat` has a process's own user and system time, and that of its children that have ended.
pub(crate) const OWN: usize = 11;
pub(crate) const CHILDREN: usize = 13;

pub(crate) fn seconds_in_stat(process: u32, field: usize) -> Result<f64> {
    const TICKS_PER_SECOND: f64 = 100.0;
    let stat = fs::read_to_string(format!("/proc/{process}/stat"))?;
    let fields = stat.rsplit_once(')').context("no name in /proc/*/stat")?.1.split_whitespace();
    let ticks: Result<f64, _> = fields.skip(field).take(2).map(str::parse::<f64>).sum();
    Ok(ticks? / TICKS_PER_SECOND)
}

/// The kernel keeps the peak only while the process lives.
pub(crate) fn peak_megabytes(process: u32) -> Result<u64> {
    let status = fs::read_to_string(format!("/proc/{process}/status"))?;
    let peak = status.lines().find_map(|line| line.strip_prefix("VmHWM:")).context("no VmHWM")?;
    Ok(peak.trim_end_matches("kB").trim().parse::<u64>()? / 1024)
}
