//! Every speed and size figure, each beside its baseline from the same run.
//!
//!     cargo bench --bench all -- --keep FOLDER --log LOG --log-source FOLDER SOURCE...
//!
//! It reads CPU time and memory from `/proc`, so it needs Linux. It also needs ripgrep.

mod catalogs;
mod copies;
mod lookup;
mod pastes;
mod process;
#[path = "../scan.rs"]
mod scan;
mod triage;
mod write;

use std::path::PathBuf;
use std::process::Command;

use anyhow::{Result, ensure};
use clap::{Parser, ValueEnum};

use catalogs::Catalogs;

/// Makes this program the scan benchmark, whose peak memory needs a process of its own.
const AS_SCAN_BENCHMARK: &str = "--as-scan-benchmark";

#[derive(Parser)]
struct Args {
    /// Real code for the catalog: anything that `throwsite scan` takes
    #[arg(required = true)]
    sources: Vec<String>,
    /// Where the catalogs are kept for the next run
    #[arg(long, value_name = "FOLDER")]
    keep: PathBuf,
    /// The size of the large catalog. The baseline has a tenth of it.
    #[arg(long, default_value_t = 1_000_000)]
    records: u64,
    /// A folder for the scan benchmark and for ripgrep [default: the first source]
    #[arg(long, value_name = "FOLDER")]
    compare: Vec<String>,
    /// A real log to triage
    #[arg(long, requires = "log_source")]
    log: Option<PathBuf>,
    /// The source of the program that wrote the log
    #[arg(long, value_name = "FOLDER")]
    log_source: Option<String>,
    /// The small repo that is added to the catalog
    #[arg(long, value_name = "FOLDER", default_value = concat!(env!("CARGO_MANIFEST_DIR"), "/crates"))]
    small: String,
    /// Run only these
    #[arg(long, value_delimiter = ',')]
    only: Vec<Part>,
    /// Cargo passes this to every benchmark
    #[arg(long, hide = true)]
    bench: bool,
}

#[derive(Clone, Copy, PartialEq, ValueEnum)]
enum Part {
    Size,
    Server,
    Process,
    Add,
    Triage,
    Scan,
}

fn main() -> Result<()> {
    if std::env::args().any(|arg| arg == AS_SCAN_BENCHMARK) {
        return scan::main();
    }
    let args = Args::parse();
    let folders = if args.compare.is_empty() { &args.sources[..1] } else { &args.compare };
    let catalogs = Catalogs::prepare(&args)?;
    let is_wanted = |part: &&Part| args.only.is_empty() || args.only.contains(part);
    for part in Part::value_variants().iter().filter(is_wanted) {
        println!();
        if !matches!(part, Part::Size | Part::Scan) {
            catalogs::warm(&catalogs.large).and_then(|()| catalogs::warm(&catalogs.tenth))?;
        }
        match (part, &args.log) {
            (Part::Size, _) => write::sizes(&catalogs)?,
            (Part::Server, _) => lookup::in_server(&catalogs)?,
            (Part::Process, _) => lookup::as_process(&catalogs, folders)?,
            (Part::Add, _) => write::small_repo(&catalogs, &args.small)?,
            (Part::Triage, Some(log)) => triage::compare(&catalogs, log)?,
            (Part::Triage, None) => println!("Triage is not measured without --log."),
            (Part::Scan, _) => {
                println!("Scanning (goals: 1.5 times parsing, 1 GB, a rescan in a tenth)");
                let mut benchmark = Command::new(std::env::current_exe()?);
                let status = benchmark.arg(AS_SCAN_BENCHMARK).args(folders).status()?;
                ensure!(status.success(), "the scan benchmark failed");
            }
        }
    }
    Ok(())
}

/// Seeded, so that every run measures the same.
struct Random(u64);

impl Random {
    fn below(&mut self, bound: u64) -> u64 {
        self.0 = self.0.wrapping_mul(6_364_136_223_846_793_005).wrapping_add(1);
        (self.0 >> 33) % bound
    }
}
