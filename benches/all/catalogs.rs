//! Builds the catalogs that are measured, or finds them from the last run.

use std::fs::{self, File};
use std::io;
use std::path::{Path, PathBuf};

use anyhow::{Result, ensure};
use throwsite_catalog::Catalog;

use crate::process::{run, throwsite};
use crate::{Args, copies};

/// The repo of the program whose log is triaged.
pub(crate) const LOGGING_REPO: &str = "bench/logging";

pub(crate) struct Catalogs {
    /// Only the program that wrote the log.
    pub(crate) logging: PathBuf,
    /// All the real code, and no copies.
    pub(crate) real: PathBuf,
    pub(crate) tenth: PathBuf,
    pub(crate) large: PathBuf,
}

impl Catalogs {
    pub(crate) fn prepare(args: &Args) -> Result<Catalogs> {
        fs::create_dir_all(&args.keep)?;
        let (list, sources) = (args.keep.join("sources.txt"), (&args.sources, &args.log_source));
        let sources = format!("{sources:#?}\n");
        let is_same = fs::read_to_string(&list).map_or(true, |kept| kept == sources);
        ensure!(is_same, "{} lists other sources; choose another --keep", list.display());
        fs::write(list, sources)?;

        let scan_logging = |path: &Path| {
            let Some(folder) = &args.log_source else { return Ok(()) };
            run(throwsite(path).args(["scan", "--all-logs", "--name", LOGGING_REPO, folder]))?;
            Ok(())
        };
        let logging = kept(&args.keep, "logging", |path| {
            Catalog::open(path)?;
            scan_logging(path)
        })?;
        let real = kept(&args.keep, "real", |path| {
            scan_logging(path)?;
            run(throwsite(path).arg("scan").args(&args.sources)).map(drop)
        })?;
        let filled = |records: u64| {
            kept(&args.keep, &records.to_string(), |path| {
                copies::fill(&Catalog::open(&real)?, &mut Catalog::open(path)?, records)
            })
        };
        Ok(Catalogs {
            tenth: filled(args.records / 10)?,
            large: filled(args.records)?,
            logging,
            real,
        })
    }
}

/// A catalog gets its name only when it is whole. A build that was stopped goes on from there.
fn kept(folder: &Path, name: &str, build: impl FnOnce(&Path) -> Result<()>) -> Result<PathBuf> {
    let (name, workshop) = (format!("{name}.db"), folder.join(format!("{name}.partial")));
    let (path, partial) = (folder.join(&name), workshop.join(&name));
    if !path.exists() {
        eprintln!("Building {}", path.display());
        build(&partial)?;
        fs::rename(partial, &path)?;
        fs::remove_dir_all(workshop)?;
    }
    Ok(path)
}

/// Brings a catalog into the system's cache, so that the disk is not what is measured.
pub(crate) fn warm(path: &Path) -> Result<()> {
    io::copy(&mut File::open(path)?, &mut io::sink())?;
    Ok(())
}

/// How many records with text the default revisions have.
pub(crate) fn records(path: &Path) -> Result<u64> {
    let repos = Catalog::open(path)?.repos()?;
    Ok(repos.iter().map(|revision| u64::from(revision.error_count)).sum())
}
