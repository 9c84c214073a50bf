//! The index that finds records by their text, their code or their place.
//!
//! Twins share one wording, which is filed under its rarest pieces, so neither a probe nor a write
//! costs more when a thousand repos say the same thing.

mod filter;
mod search;
mod update;

pub use search::WordingKey;
use throwsite_matching::{Filing, Key, mask_key};
pub(crate) use update::update;

/// The `kind`, `name` and `within` of a row of `filings`.
type Row = (i64, i64, i64);

const WORDING: i64 = 0;
const PLACE: i64 = 1;
const NAME: i64 = 2;

/// The `mask` and `piece` of a row of `pieces`.
fn piece_row(piece: Key) -> [i64; 2] {
    [mask_key(piece) as i64, piece as i64]
}

/// A place's name starts with its file, so that all functions of a file are one range.
fn row(filing: Filing, repo: i64) -> Row {
    match filing {
        Filing::Wording(id) => (WORDING, id as i64, repo),
        Filing::Name(name) => (NAME, name.into(), repo),
        Filing::Place { file, function, folder } => {
            let name = i64::from(file as i32) << 32 | i64::from(function.unwrap_or_default());
            (PLACE, name, (folder.unwrap_or_default() as i32).into())
        }
    }
}
