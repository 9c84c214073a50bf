//! Reads zip and tar archives within limits. Nothing is written to disk, so neither a link nor a
//! path can lead anywhere.

use std::cell::Cell;
use std::fs::File;
use std::io::{self, BufReader, Cursor, Read, Seek};
use std::path::Path;

use crate::{Error, Result};

/// For an archive together with all those inside it.
pub(crate) const MAX_BYTES: u64 = 2 << 30;
const MAX_ENTRIES: u64 = 500_000;
/// An application in a server's archive, with its libraries, is two deep.
pub(crate) const MAX_NESTING: u8 = 3;
/// For all that a tar says about one entry.
const MAX_HEADER_BYTES: u64 = 1 << 20;
const MAX_PATH_BYTES: usize = 1024;

/// Is handed each plain file of an archive. An error ends the reading.
pub type Visitor<'a> = &'a mut dyn FnMut(Entry<'_>) -> Result<()>;

/// A plain file in an archive. A zip's is expanded only if it is read.
pub struct Entry<'a> {
    /// Relative, with `/`, and without `.` or `..`.
    pub path: &'a str,
    /// Once expanded.
    pub size: u64,
    content: &'a mut dyn Read,
    /// What reading it will cost, beyond what is paid.
    cost: u64,
    level: Level<'a>,
}

/// Visits the files of a zip, or of a tar that is plain or compressed, in the archive's order.
/// Folders, links and devices are passed over.
pub fn read_archive(path: &Path, visit: Visitor<'_>) -> Result<()> {
    read_archive_from(BufReader::new(File::open(path).map_err(Error::io(path))?), visit)
}

pub fn read_archive_from(archive: impl Read + Seek, visit: Visitor<'_>) -> Result<()> {
    Level { spent: &Spent::default(), nesting: 0 }.read(archive, visit)
}

impl Entry<'_> {
    pub fn bytes(self) -> Result<Vec<u8>> {
        self.level.pay(self.cost)?;
        // The stated size may be a lie.
        let mut bytes = Vec::with_capacity(self.size.min(1 << 24) as usize + 1);
        let read = self.content.take(self.size + 1).read_to_end(&mut bytes);
        match read.map_err(|cause| damaged(format!("{}: {cause}", self.path)))? as u64 {
            size if size == self.size => Ok(bytes),
            _ => Err(damaged(format!("{} is not of its stated size", self.path))),
        }
    }

    /// Reads this file as an archive, within what is left of the limits.
    pub fn read_archive(self, visit: Visitor<'_>) -> Result<()> {
        let level = Level { nesting: self.level.nesting + 1, ..self.level };
        if level.nesting > MAX_NESTING {
            return Err(Error::ArchiveLimit(format!("{MAX_NESTING} archives inside each other")));
        }
        level.read(Cursor::new(self.bytes()?), visit)
    }
}

#[derive(Default)]
struct Spent {
    bytes: Cell<u64>,
    entries: Cell<u64>,
}

/// One archive's place among those around it.
#[derive(Clone, Copy)]
struct Level<'a> {
    spent: &'a Spent,
    nesting: u8,
}

impl Level<'_> {
    fn read(self, mut archive: impl Read + Seek, visit: Visitor<'_>) -> Result<()> {
        let mut start = Vec::new();
        archive.by_ref().take(262).read_to_end(&mut start).map_err(damaged)?;
        archive.rewind().map_err(damaged)?;
        match start[..] {
            [0x1f, 0x8b, ..] => self.tar(&mut flate2::read::MultiGzDecoder::new(archive), visit),
            [0x28, 0xb5, 0x2f, 0xfd, ..] => {
                self.tar(&mut zstd::Decoder::new(archive).map_err(damaged)?, visit)
            }
            [0xfd, b'7', b'z', b'X', b'Z', 0, ..] => {
                self.tar(&mut lzma_rust2::XzReader::new(archive, true), visit)
            }
            [b'B', b'Z', b'h', _, b'1', b'A', b'Y', ..] => {
                self.tar(&mut bzip2::read::MultiBzDecoder::new(archive), visit)
            }
            _ if start.get(257..) == Some(b"ustar") => self.tar(&mut archive, visit),
            // A zip is known by its end: an executable JAR starts with a shell script.
            _ => self.zip(archive, visit),
        }
    }

    fn zip(self, archive: impl Read + Seek, visit: Visitor<'_>) -> Result<()> {
        let mut archive = zip::ZipArchive::new(archive).map_err(damaged)?;
        self.count(archive.len() as u64)?;
        for index in 0..archive.len() {
            let mut file = archive.by_index(index).map_err(damaged)?;
            if file.is_file() {
                let (path, size) = (inner_path(&file.name().map_err(damaged)?)?, file.size());
                visit(Entry { path: &path, size, content: &mut file, cost: size, level: self })?;
            }
        }
        Ok(())
    }

    /// A tar is expanded whether or not its files are read, so all of it is paid for.
    fn tar(self, stream: &mut dyn Read, visit: Visitor<'_>) -> Result<()> {
        let left = Cell::new(MAX_HEADER_BYTES);
        let mut archive = tar::Archive::new(Rationed { stream, left: &left });
        for file in archive.entries().map_err(damaged)? {
            let mut file = file.map_err(damaged)?;
            let size = file.size();
            self.count(1)?;
            self.pay(size.saturating_add(MAX_HEADER_BYTES - left.replace(size)))?;
            if file.header().entry_type().is_file() {
                let path = inner_path(&String::from_utf8_lossy(&file.path_bytes()))?;
                visit(Entry { path: &path, size, content: &mut file, cost: 0, level: self })?;
            }
            io::copy(&mut file, &mut io::sink()).map_err(damaged)?;
            left.set(MAX_HEADER_BYTES);
        }
        // The checksum of a compressed stream comes after the tar's own end.
        let mut rest = archive.into_inner().stream.take(MAX_HEADER_BYTES);
        io::copy(&mut rest, &mut io::sink()).map(drop).map_err(damaged)
    }

    fn pay(self, bytes: u64) -> Result<()> {
        self.spent.bytes.update(|spent| spent.saturating_add(bytes));
        match self.spent.bytes.get() > MAX_BYTES {
            true => Err(Error::ArchiveLimit(format!("{} GiB once expanded", MAX_BYTES >> 30))),
            false => Ok(()),
        }
    }

    fn count(self, entries: u64) -> Result<()> {
        self.spent.entries.update(|spent| spent + entries);
        match self.spent.entries.get() > MAX_ENTRIES {
            true => Err(Error::ArchiveLimit(format!("{MAX_ENTRIES} entries"))),
            false => Ok(()),
        }
    }
}

/// Keeps the tar library from holding a header of any length in memory.
struct Rationed<'a> {
    stream: &'a mut dyn Read,
    left: &'a Cell<u64>,
}

impl Read for Rationed<'_> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        if self.left.get() == 0 && !buffer.is_empty() {
            return Err(io::Error::other("an entry's header is over 1 MiB"));
        }
        let count = self.stream.take(self.left.get()).read(buffer)?;
        self.left.update(|left| left - count as u64);
        Ok(count)
    }
}

/// As `tar` and `unzip` do, this drops a leading `/`. Windows tools write `\` between names.
fn inner_path(written: &str) -> Result<String> {
    if written.len() > MAX_PATH_BYTES {
        return Err(Error::ArchiveLimit(format!("{MAX_PATH_BYTES} bytes in a path")));
    }
    let names: Vec<_> = written.split(['/', '\\']).filter(|n| !matches!(*n, "" | ".")).collect();
    match names.contains(&"..") {
        true => Err(damaged(format!("the path {written} leads out of it"))),
        false => Ok(names.join("/")),
    }
}

fn damaged(cause: impl ToString) -> Error {
    Error::BadArchive(cause.to_string())
}
