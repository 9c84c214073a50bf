//! Copies a file from a folder or a host into scratch space, within a limit and with its digest.

use std::fmt;
use std::fs::File;
use std::io::{self, BufReader, Read};
use std::path::PathBuf;
use std::sync::LazyLock;

use serde::de::DeserializeOwned;
use tempfile::{NamedTempFile, TempPath};
use throwsite_source::{decoded, without_credentials};
use ureq::Agent;

use crate::format::{Listed, Measured};
use crate::{Error, Result};

/// For one file, both as it travels and unpacked.
const MAX_BYTES: u64 = 1 << 30;

static AGENT: LazyLock<Agent> =
    LazyLock::new(|| throwsite_http::download_config(None).build().into());

#[derive(Clone)]
pub(super) enum Place {
    Path(PathBuf),
    Url(String),
}

/// A copy of a file, which can no longer change.
pub(super) struct Fetched {
    pub(super) place: Place,
    pub(super) sha256: String,
    copy: TempPath,
    encoding: Option<String>,
}

impl fmt::Display for Place {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Place::Path(path) => path.display().fmt(f),
            Place::Url(url) => without_credentials(url).fmt(f),
        }
    }
}

impl Place {
    pub(super) fn join(&self, path: &str) -> Place {
        match self {
            Place::Path(folder) => Place::Path(folder.join(path)),
            Place::Url(url) => Place::Url(format!("{}/{path}", url.trim_end_matches('/'))),
        }
    }

    /// The file that a dataset names, if this is its `data` folder. No name leads out of the site.
    pub(super) fn in_dataset(&self, path: &str) -> Result<Place> {
        let is_name = |name: &str| {
            !matches!(name, "" | "." | "..")
                && name.chars().all(|c| c.is_ascii_alphanumeric() || "._@~+-".contains(c))
        };
        let inner = path.strip_prefix('/').unwrap_or(path);
        if !inner.split('/').all(is_name) {
            return Err(Error::reading(
                self,
                format!("the dataset names an unsafe path, {path:?}"),
            ));
        }
        Ok(match inner.strip_prefix("data/") {
            Some(inner) => self.join(inner),
            None => self.parent().join(inner),
        })
    }

    pub(super) fn parent(&self) -> Place {
        match self {
            Place::Path(path) => Place::Path(path.parent().unwrap_or(path).to_owned()),
            Place::Url(url) => Place::Url(url.rsplit_once('/').map_or(&**url, |p| p.0).to_owned()),
        }
    }

    /// Fetches a file that a dataset lists, if this is its `data` folder.
    pub(super) fn fetch_listed(&self, listed: &Listed) -> Result<Fetched> {
        let fetched = self.in_dataset(&listed.path)?.fetch()?;
        if !fetched.sha256.eq_ignore_ascii_case(&listed.sha256) {
            return Err(Error::Digest(fetched.place.to_string()));
        }
        Ok(Fetched { encoding: listed.encoding.clone(), ..fetched })
    }

    pub(super) fn fetch(&self) -> Result<Fetched> {
        let reader = self.open()?;
        let copy = || {
            let mut copy = Measured::new(NamedTempFile::new()?);
            io::copy(&mut Bounded(reader.take(MAX_BYTES + 1)), &mut copy)?;
            let (place, sha256) = (self.clone(), copy.sha256());
            Ok(Fetched { place, sha256, copy: copy.inner.into_temp_path(), encoding: None })
        };
        copy().map_err(|error: io::Error| Error::reading(self, error))
    }

    fn open(&self) -> Result<Box<dyn Read>> {
        let (length, reader): (_, Box<dyn Read>) = match self {
            Place::Path(path) => match File::open(path) {
                Ok(file) => (file.metadata().ok().map(|file| file.len()), Box::new(file)),
                Err(e) if e.kind() == io::ErrorKind::NotFound => return Err(self.missing()),
                Err(error) => return Err(Error::reading(self, error)),
            },
            Place::Url(url) => match AGENT.get(url).call().map(|reply| reply.into_body()) {
                Ok(body) => (body.content_length(), Box::new(body.into_reader())),
                Err(ureq::Error::StatusCode(404)) => return Err(self.missing()),
                Err(ureq::Error::BadUri(_)) => return Err(Error::reading(self, "it is no URL")),
                Err(error) => return Err(Error::reading(self, error)),
            },
        };
        match length.is_some_and(|length| length > MAX_BYTES) {
            true => Err(Error::reading(self, too_large())),
            false => Ok(reader),
        }
    }

    fn missing(&self) -> Error {
        Error::Missing(self.to_string())
    }
}

impl Fetched {
    /// The content, unpacked, and as UTF-8 whichever way an editor or a shell saved it.
    pub(super) fn read(&self) -> Result<BufReader<impl Read + use<>>> {
        let open = || {
            let file = File::open(&self.copy)?;
            let unpacked: Box<dyn Read> = match self.encoding.as_deref() {
                None | Some("identity") => Box::new(file),
                Some("gzip") => Box::new(flate2::read::MultiGzDecoder::new(file)),
                Some("zstd") => Box::new(zstd::Decoder::new(file)?),
                Some(other) => return Err(io::Error::other(format!("unknown encoding {other:?}"))),
            };
            let text = decoded(unpacked);
            Ok(BufReader::with_capacity(1 << 16, Bounded(text.take(MAX_BYTES + 1))))
        };
        open().map_err(|error| Error::reading(&self.place, error))
    }

    pub(super) fn json<T: DeserializeOwned>(&self) -> Result<T> {
        serde_json::from_reader(self.read()?).map_err(|error| match error.is_io() {
            true => Error::reading(&self.place, error),
            false => Error::reading(&self.place, format!("it is not the expected JSON: {error}")),
        })
    }
}

/// Fails where `Take` would end as if the file did.
struct Bounded<R>(io::Take<R>);

impl<R: Read> Read for Bounded<R> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let read = self.0.read(buffer)?;
        if self.0.limit() == 0 { Err(too_large()) } else { Ok(read) }
    }
}

fn too_large() -> io::Error {
    io::Error::other(format!("it is over {} GiB", MAX_BYTES >> 30))
}
