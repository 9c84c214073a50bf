//! Checks a download against what its registry published.

use std::fs::File;
use std::io::{self, BufRead, BufReader, Read};
use std::path::Path;

use base64::prelude::{BASE64_STANDARD, Engine};
use sha1::Sha1;
use sha2::{Sha256, Sha384, Sha512};

use crate::git::hex;
use crate::{Error, Result};

type Hasher = fn(&mut dyn Read) -> io::Result<String>;

/// The strongest first.
const ALGORITHMS: [(&str, Hasher); 4] = [
    ("sha512", hash::<Sha512>),
    ("sha384", hash::<Sha384>),
    ("sha256", hash::<Sha256>),
    ("sha1", hash::<Sha1>),
];

#[derive(Clone, PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct Digest {
    /// Its place in `ALGORITHMS`.
    algorithm: usize,
    hex: String,
}

impl Digest {
    /// `None` for an algorithm that is not known here.
    pub(super) fn new(algorithm: &str, hex: &str) -> Option<Digest> {
        let algorithm = ALGORITHMS.iter().position(|(name, _)| *name == algorithm)?;
        Some(Digest { algorithm, hex: hex.to_lowercase() })
    }

    /// The strongest in a list such as `sha1-… sha512-…`, whose values are in Base64.
    pub(super) fn of_integrity(list: &str) -> Option<Digest> {
        let digests = list.split_whitespace().filter_map(|entry| {
            let (algorithm, value) = entry.split('?').next()?.split_once('-')?;
            // A garbled value must fail the check rather than waive it.
            Digest::new(algorithm, &hex(&BASE64_STANDARD.decode(value).unwrap_or_default()))
        });
        digests.min()
    }

    pub(super) fn check(&self, path: &Path) -> Result<()> {
        let (algorithm, hash) = ALGORITHMS[self.algorithm];
        let found = File::open(path).and_then(|mut file| hash(&mut file));
        let is_equal = found.map_err(Error::io(path))? == self.hex;
        is_equal.then_some(()).ok_or(Error::WrongDigest(algorithm))
    }
}

pub(crate) fn hash<D: sha2::Digest>(content: &mut dyn Read) -> io::Result<String> {
    let (mut digest, mut content) = (D::new(), BufReader::with_capacity(1 << 16, content));
    while let chunk @ [_, ..] = content.fill_buf()? {
        digest.update(chunk);
        let length = chunk.len();
        content.consume(length);
    }
    Ok(hex(&digest.finalize()))
}
