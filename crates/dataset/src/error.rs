use std::path::{Path, PathBuf};
use std::{fmt, io};

pub type Result<T> = std::result::Result<T, Error>;

#[derive(Debug, thiserror::Error)]
pub enum Error {
    #[error("{} is not empty and is not an earlier export; choose a new folder", .0.display())]
    NotAnExport(PathBuf),
    #[error("cannot write {}: {cause}", path.display())]
    Write { path: PathBuf, cause: io::Error },
    #[error(
        "cannot replace {}: {cause}; an export is built beside its folder and swapped in, so for \
         a mount point or under a read-only folder, export to a folder inside it",
        path.display()
    )]
    Swap { path: PathBuf, cause: io::Error },
    #[error("the export was stopped, and its folder is as it was")]
    Stopped,
    #[error("{0} does not exist")]
    Missing(String),
    #[error("cannot read {place}: {cause}")]
    Unreadable { place: String, cause: String },
    #[error(
        "{0} does not have the digest that the dataset gives for it; it is damaged, or the \
         dataset is being replaced"
    )]
    Digest(String),
    #[error(transparent)]
    Catalog(#[from] throwsite_catalog::Error),
    #[error(transparent)]
    Website(#[from] throwsite_website::Error),
}

impl Error {
    pub(crate) fn writing<E: Into<io::Error>>(path: &Path) -> impl Fn(E) -> Error {
        |cause| Error::Write { path: path.to_owned(), cause: cause.into() }
    }

    pub(crate) fn swapping(path: &Path) -> impl Fn(io::Error) -> Error {
        |cause| Error::Swap { path: path.to_owned(), cause }
    }

    pub(crate) fn reading(place: &impl fmt::Display, cause: impl fmt::Display) -> Error {
        Error::Unreadable { place: place.to_string(), cause: cause.to_string() }
    }
}
