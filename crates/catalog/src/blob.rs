use std::cell::RefCell;

use zstd::bulk::Compressor;

use crate::{Error, Result};

/// Compressed bytes. Making them needs no catalog, so that a scan can do it on all cores.
pub struct Blob(pub(crate) Vec<u8>);

thread_local! {
    // Setting up a compressor costs more than compressing a small file.
    static COMPRESSOR: RefCell<Compressor<'static>> =
        RefCell::new(Compressor::new(1).expect("zstd has a level 1"));
}

impl Blob {
    pub fn pack(bytes: &[u8]) -> Blob {
        Blob::pack_at(1, bytes)
    }

    /// Less tightly, for a cache.
    pub fn pack_quickly(bytes: &[u8]) -> Blob {
        Blob::pack_at(-8, bytes)
    }

    fn pack_at(level: i32, bytes: &[u8]) -> Blob {
        let packed = COMPRESSOR.with_borrow_mut(|compressor| {
            compressor.set_compression_level(level)?;
            compressor.compress(bytes)
        });
        Blob(packed.expect("zstd sizes its own buffer"))
    }

    pub fn unpack(&self) -> Result<Vec<u8>> {
        zstd::decode_all(&self.0[..]).map_err(|error| Error::Damaged(error.to_string()))
    }
}
