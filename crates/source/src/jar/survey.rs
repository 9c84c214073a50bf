//! Looks through a JAR for what names it and for the JARs inside it, without reading its classes.

use std::fs::File;
use std::io::Cursor;
use std::path::Path;

use sha1::{Digest, Sha1};

use super::coordinates::Clues;
use super::{Jar, Jars, folder, is_jar, label};
use crate::archive::{MAX_BYTES, MAX_NESTING};
use crate::git::hex;
use crate::registry::hash;
use crate::{Entry, Error, Result, read_archive, read_archive_from};

/// Each is looked for in its archive anew.
const MAX_JARS: usize = 2000;

/// The JAR itself, then those inside it.
pub(super) fn jars_in(file: &Path) -> Result<Jars> {
    let mut survey = Survey { file, jars: Jars::default(), bytes: 0 };
    let mut clues = Clues::default();
    read_archive(file, &mut |entry| survey.visit(entry, &[], &mut clues))?;
    let sources = folder::sources_of(file).map(|path| digest_of(&path).map(|it| (path, it)));
    let (sources, identity, digest) =
        (sources.transpose()?, clues.identity(file), digest_of(file)?);
    let own = Jar { file: file.to_owned(), inside: Vec::new(), sources, identity, digest };
    survey.jars.all.insert(0, own);
    Ok(survey.jars)
}

fn digest_of(path: &Path) -> Result<String> {
    File::open(path).and_then(|mut file| hash::<Sha1>(&mut file)).map_err(Error::io(path))
}

struct Survey<'a> {
    file: &'a Path,
    jars: Jars,
    /// Of all its files at every level, once expanded. Each JAR is read on its own later.
    bytes: u64,
}

impl Survey<'_> {
    fn visit(&mut self, entry: Entry<'_>, inside: &[String], clues: &mut Clues) -> Result<()> {
        self.bytes = self.bytes.saturating_add(entry.size);
        if self.bytes > MAX_BYTES {
            return Err(Error::ArchiveLimit(format!("{} GiB once expanded", MAX_BYTES >> 30)));
        }
        if !is_jar(entry.path) || entry.path.starts_with("__MACOSX/") {
            return clues.take(entry);
        }
        let inside = [inside, &[entry.path.to_owned()]].concat();
        if inside.len() > MAX_NESTING.into() {
            return Err(Error::ArchiveLimit(format!("{MAX_NESTING} archives inside each other")));
        } else if self.jars.all.len() + self.jars.broken.len() >= MAX_JARS {
            return Err(Error::ArchiveLimit(format!("{MAX_JARS} JARs")));
        }
        match self.nested(entry, &inside) {
            Err(error @ Error::BadArchive(_)) => {
                self.jars.broken.push((label(self.file, &inside), error))
            }
            result => result?,
        }
        Ok(())
    }

    fn nested(&mut self, entry: Entry<'_>, inside: &[String]) -> Result<()> {
        let (name, mut clues) = (entry.path.to_owned(), Clues::default());
        let bytes = entry.bytes()?;
        read_archive_from(Cursor::new(&bytes), &mut |entry| self.visit(entry, inside, &mut clues))?;
        let (identity, digest) = (clues.identity(Path::new(&name)), hex(&Sha1::digest(&bytes)));
        let (file, inside) = (self.file.to_owned(), inside.to_vec());
        self.jars.all.push(Jar { file, inside, sources: None, identity, digest });
        Ok(())
    }
}
