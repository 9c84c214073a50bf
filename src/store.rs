//! Where the catalog is.

use std::path::PathBuf;

use anyhow::{Context, Result};
use etcetera::BaseStrategy;
use throwsite_catalog::Catalog;

pub(crate) struct Store {
    pub(crate) path: PathBuf,
}

impl Store {
    pub(crate) fn locate(chosen: Option<PathBuf>) -> Result<Store> {
        if let Some(path) = chosen.filter(|path| !path.as_os_str().is_empty()) {
            return Ok(Store { path });
        }
        let folders = etcetera::choose_base_strategy()
            .context("there is no home folder for the catalog; give one with --catalog")?;
        Ok(Store { path: folders.data_dir().join("throwsite").join("catalog.db") })
    }

    pub(crate) fn open(&self) -> Result<Catalog> {
        Ok(Catalog::open(&self.path)?)
    }

    /// Adds the catalog's path to an error that is about the catalog.
    pub(crate) fn explain(&self, error: anyhow::Error) -> anyhow::Error {
        match error.chain().any(|cause| cause.is::<throwsite_catalog::Error>()) {
            true => error.context(self.path.display().to_string()),
            false => error,
        }
    }
}
