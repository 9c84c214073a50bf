//! Parses a tree's files, or takes them from the last scan.

use rayon::prelude::*;
use throwsite_catalog::{Blob, Units};
use throwsite_sites::{ParseError, Unit, VERSION};
use throwsite_source::{Reason, Skipped, SourceFile};
use xxhash_rust::xxh3::xxh3_128;

use crate::Progress;

#[derive(Default)]
pub(crate) struct Parsed<'a> {
    pub(crate) files: Vec<(&'a SourceFile, Unit)>,
    /// The same units, to keep for the next scan.
    pub(crate) cache: Units,
    /// How many were not in the cache.
    pub(crate) fresh: u32,
    pub(crate) skipped: Vec<Skipped>,
}

pub(crate) fn parse<'a>(
    files: &'a [SourceFile],
    mut known: Units,
    progress: &(dyn Fn(Progress) + Sync),
) -> Parsed<'a> {
    progress(Progress::Parsing(files.len()));
    let jobs: Vec<_> = files.iter().map(|file| (file, known.remove(&key(file)))).collect();
    // One at a time, so that a run of large files is not left to one core.
    let outcomes = jobs.into_par_iter().with_max_len(1).map(|(file, known)| {
        let outcome = unit_of(file, known);
        progress(Progress::ParsedOne);
        outcome
    });
    let mut parsed = Parsed::default();
    for (file, outcome) in files.iter().zip(outcomes.collect::<Vec<_>>()) {
        match outcome {
            Ok((unit, blob, is_fresh)) => {
                parsed.files.push((file, unit));
                parsed.cache.insert(key(file), blob);
                parsed.fresh += u32::from(is_fresh);
            }
            Err(error) => {
                parsed.skipped.push(Skipped::new(&file.path, Reason::Unparsable).because(error));
            }
        }
    }
    parsed
}

/// The file's unit, the same as it is stored, and whether it had to be parsed.
fn unit_of(file: &SourceFile, known: Option<Blob>) -> Result<(Unit, Blob, bool), ParseError> {
    if let Some(blob) = known
        && let Some(unit) = blob.unpack().ok().and_then(|bytes| Unit::from_bytes(&bytes))
    {
        return Ok((unit, blob, false));
    }
    let unit = throwsite_sites::parse(&file.path, &file.text)?;
    let blob = Blob::pack_quickly(&unit.to_bytes());
    Ok((unit, blob, true))
}

fn key(file: &SourceFile) -> [u8; 16] {
    xxh3_128(format!("{VERSION} {:x} {}", file.hash, file.path).as_bytes()).to_le_bytes()
}
