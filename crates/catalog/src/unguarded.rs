//! Reads a catalog without its side files, through which a writer would warn its readers.

use std::fs;
use std::path::{Path, PathBuf};
use std::time::SystemTime;

use rusqlite::{Connection, OpenFlags};

use crate::{Catalog, Result};

/// The file, and what it was like when it was opened.
pub(crate) type Unguarded = (PathBuf, Stamp);

/// A file's length and time of change.
type Stamp = Option<(u64, SystemTime)>;

fn stamp(path: &Path) -> Stamp {
    fs::metadata(path).and_then(|file| Ok((file.len(), file.modified()?))).ok()
}

impl Catalog {
    pub(crate) fn without_side_files(path: &Path) -> Result<Catalog> {
        let flags = OpenFlags::SQLITE_OPEN_READ_ONLY | OpenFlags::SQLITE_OPEN_URI;
        let unguarded = Some((path.to_owned(), stamp(path)));
        let catalog = Catalog::prepare(Connection::open_with_flags(immutable_uri(path), flags)?)?;
        Ok(Catalog { unguarded, ..catalog })
    }

    /// Has `work` do all the jobs. Whenever the file must be opened again to show another user's
    /// change, the jobs that it was given end, and it is called anew for the rest.
    pub fn serve<J>(
        mut self,
        jobs: impl Iterator<Item = J>,
        mut work: impl FnMut(&Catalog, &mut dyn Iterator<Item = J>),
    ) {
        let mut jobs = jobs.peekable();
        while let Some(first) = jobs.next() {
            // If that fails, the old connection tells the job what is wrong.
            self = self.reopened().unwrap_or(self);
            let rest = std::iter::from_fn(|| jobs.next_if(|_| !self.is_outdated()));
            work(&self, &mut std::iter::once(first).chain(rest));
        }
    }

    fn reopened(&self) -> Option<Catalog> {
        let (path, _) = self.unguarded.as_ref().filter(|_| self.is_outdated())?;
        let catalog = Catalog::open(path).ok()?;
        let mapping: i64 = self.db.pragma_query_value(None, "mmap_size", |row| row.get(0)).ok()?;
        if mapping > 0 { catalog.mapped().ok() } else { Some(catalog) }
    }

    fn is_outdated(&self) -> bool {
        self.is_overwritten() || self.unguarded.as_ref().is_some_and(|(path, _)| has_log(path))
    }

    pub(crate) fn is_overwritten(&self) -> bool {
        self.unguarded.as_ref().is_some_and(|(path, opened)| stamp(path) != *opened)
    }
}

/// Whether changes may be waiting in the WAL file, so that the catalog alone is not whole.
pub(crate) fn has_log(path: &Path) -> bool {
    let mut log = path.as_os_str().to_owned();
    log.push("-wal");
    fs::metadata(log).is_ok_and(|log| log.len() > 0)
}

fn immutable_uri(path: &Path) -> String {
    let path = path.to_string_lossy().replace('%', "%25").replace('?', "%3f").replace('#', "%23");
    format!("file:{path}?immutable=1")
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::{Error, NewRevision, RevisionInfo};

    #[test]
    fn a_reader_without_side_files_notices_a_writer() {
        let folder = tempfile::tempdir().unwrap();
        let path = folder.path().join("catalog.db");
        drop(Catalog::open(&path).unwrap());
        let file = fs::File::options().append(true).open(&path).unwrap();
        file.set_modified(SystemTime::UNIX_EPOCH).unwrap();
        let reader = Catalog::without_side_files(&path).unwrap();
        assert!(!reader.is_outdated());

        let mut writer = Catalog::open(&path).unwrap();
        let info = RevisionInfo { repo: "a/kiln".into(), ..RevisionInfo::default() };
        writer.write(NewRevision { info, files: Vec::new() }).unwrap();
        assert!(reader.is_outdated() && reader.snapshot().is_ok());
        drop(writer);
        assert!(reader.is_outdated() && matches!(reader.snapshot(), Err(Error::Changed)));

        let mut counts = Vec::new();
        reader.serve(0..2, |catalog, jobs| {
            counts.extend(jobs.map(|_| catalog.repos().unwrap().len()))
        });
        assert_eq!(counts, [1, 1]);
    }
}
