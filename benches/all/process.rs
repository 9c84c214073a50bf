//! Runs the binary, and measures processes.

use std::path::Path;
use std::process::{Command, Stdio};
use std::time::Instant;

use anyhow::{Context, Result, ensure};

use crate::scan::cost::{CHILDREN, OWN, seconds_in_stat};

pub(crate) fn throwsite(catalog: &Path) -> Command {
    let mut command = Command::new(env!("CARGO_BIN_EXE_throwsite"));
    command.arg("--catalog").arg(catalog);
    command
}

/// Gives the wall time in milliseconds. Exit code 1 only says that nothing was found.
pub(crate) fn run(command: &mut Command) -> Result<f64> {
    let started = Instant::now();
    let output = command.stdout(Stdio::null()).output();
    let output = output.with_context(|| format!("cannot start {command:?}"))?;
    let complaint = String::from_utf8_lossy(&output.stderr);
    ensure!(matches!(output.status.code(), Some(0 | 1)), "{command:?} failed: {complaint}");
    Ok(started.elapsed().as_secs_f64() * 1e3)
}

/// Timings of one piece of work, in milliseconds.
pub(crate) struct Times {
    walls: Vec<f64>,
    /// The mean, which a busy machine changes less than it does wall times.
    pub(crate) cpu: f64,
}

impl Times {
    pub(crate) fn new(mut walls: Vec<f64>, cpu_seconds: f64) -> Times {
        walls.sort_by(f64::total_cmp);
        Times { cpu: cpu_seconds * 1e3 / walls.len() as f64, walls }
    }

    /// Runs each command.
    pub(crate) fn of(commands: impl Iterator<Item = Command>) -> Result<Times> {
        let before = children_cpu_seconds()?;
        let walls = commands.map(|mut command| run(&mut command)).collect::<Result<_>>()?;
        Ok(Times::new(walls, children_cpu_seconds()? - before))
    }

    pub(crate) fn median(&self) -> f64 {
        self.percentile(50)
    }

    pub(crate) fn percentile(&self, percent: usize) -> f64 {
        self.walls[self.walls.len() * percent / 100]
    }
}

/// User and system time of the children that have ended.
pub(crate) fn children_cpu_seconds() -> Result<f64> {
    seconds_in_stat(std::process::id(), CHILDREN)
}

pub(crate) fn cpu_seconds(process: u32) -> Result<f64> {
    seconds_in_stat(process, OWN)
}
