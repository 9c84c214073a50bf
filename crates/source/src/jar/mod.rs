//! Archives of JVM classes: which ones a target stands for, and what is in each.

mod coordinates;
mod folder;
mod survey;

use std::io::Cursor;
use std::path::{Path, PathBuf};

use rayon::prelude::*;
use sha1::{Digest, Sha1};

use crate::git::hex;
use crate::listing::MAX_FILE_BYTES;
use crate::{Entry, Error, Identity, Reason, Result, Skipped, SourceFile, Visitor};
use crate::{read_archive, read_archive_from};

pub(crate) use folder::count_if_mainly;

/// A `.jar`, `.war` or `.ear`, on disk or inside another.
pub struct Jar {
    file: PathBuf,
    /// The entries that lead to it, outermost first.
    inside: Vec<String>,
    /// The JAR of its source with that one's digest, if one lies beside it.
    sources: Option<(PathBuf, String)>,
    pub(crate) identity: Identity,
    /// Of its own bytes.
    digest: String,
}

/// The JARs of one target.
#[derive(Default)]
pub struct Jars {
    pub all: Vec<Jar>,
    /// Each that could not be read, by its label.
    pub broken: Vec<(String, Error)>,
}

/// What a scan needs of a JAR.
#[derive(Default)]
pub struct JarFiles {
    /// Each with its path. Those for later versions of Java come last.
    pub classes: Vec<(String, Vec<u8>)>,
    /// Its message catalogs, and source from it or from beside it, in the order of their paths.
    pub texts: Vec<SourceFile>,
    pub skipped: Vec<Skipped>,
}

fn is_jar(name: &str) -> bool {
    let extension = name.rsplit_once('.').map(|(_, extension)| extension);
    extension.is_some_and(|it| ["jar", "war", "ear"].iter().any(|own| it.eq_ignore_ascii_case(own)))
}

impl Jars {
    /// `None` unless the path is a JAR or a folder of them.
    pub(crate) fn at(path: &Path) -> Result<Option<Jars>> {
        if !path.is_dir() {
            // A shell's `*.jar` names both of a pair, and each must give the same.
            let path = folder::classes_of(path).unwrap_or_else(|| path.to_owned());
            return is_jar(&path.to_string_lossy()).then(|| survey::jars_in(&path)).transpose();
        }
        let Some(files) = folder::jars_in(path) else { return Ok(None) };
        let mut jars = Jars::default();
        let found: Vec<_> = files.par_iter().map(|file| survey::jars_in(file)).collect();
        for (file, found) in files.iter().zip(found) {
            match found {
                Ok(Jars { all, broken }) => {
                    jars.all.extend(all);
                    jars.broken.extend(broken);
                }
                Err(error) => jars.broken.push((label(file, &[]), error)),
            }
        }
        Ok(Some(jars))
    }

    /// 40 hex digits that differ whenever the classes do. For one JAR they are its SHA-1.
    pub fn digest(&self) -> String {
        match &self.all[..] {
            [only] => only.digest.clone(),
            all => hex(&Sha1::digest(String::from_iter(all.iter().map(|jar| &*jar.digest)))),
        }
    }

    /// Differs whenever the classes or the source beside them do. Without source it is the digest.
    pub fn state(&self) -> String {
        let sources = self.all.iter().filter_map(|jar| jar.sources.as_ref());
        sources.fold(self.digest(), |state, (_, digest)| state + digest)
    }

    pub fn has_sources(&self) -> bool {
        self.all.iter().any(|jar| jar.sources.is_some())
    }
}

/// As the JVM writes it: `app.war!/WEB-INF/lib/kiln.jar`.
fn label(file: &Path, inside: &[String]) -> String {
    inside.iter().fold(file.display().to_string(), |outer, entry| format!("{outer}!/{entry}"))
}

impl Jar {
    pub fn label(&self) -> String {
        label(&self.file, &self.inside)
    }

    /// Reads its classes, and the other files whose paths `reads` accepts.
    pub fn read(&self, reads: fn(&str) -> bool) -> Result<JarFiles> {
        let mut files = JarFiles::default();
        let mut keep = |entry: Entry<'_>| files.keep(entry, reads);
        match self.inside.split_first() {
            None => read_archive(&self.file, &mut keep)?,
            Some((first, rest)) => read_archive(&self.file, &mut descend(first, rest, &mut keep))?,
        }
        if let Some((sources, _)) = &self.sources
            && let Err(error) = read_archive(sources, &mut keep)
        {
            files
                .skipped
                .push(Skipped::new(label(sources, &[]), Reason::Unreadable).because(error));
        }
        files.classes.sort_by_key(|(path, _)| path.starts_with("META-INF/versions/"));
        files.texts.sort_by(|a, b| a.path.cmp(&b.path));
        files.texts.dedup_by(|a, b| a.path == b.path);
        Ok(files)
    }
}

/// A visitor that passes on only the files of an archive inside the one that it visits.
fn descend(
    first: &str,
    rest: &[String],
    visit: Visitor<'_>,
) -> impl FnMut(Entry<'_>) -> Result<()> {
    move |entry| match rest.split_first() {
        _ if entry.path != first => Ok(()),
        None => read_archive_from(Cursor::new(entry.bytes()?), visit),
        Some((next, rest)) => entry.read_archive(&mut descend(next, rest, visit)),
    }
}

impl JarFiles {
    fn keep(&mut self, entry: Entry<'_>, reads: fn(&str) -> bool) -> Result<()> {
        let path = entry.path.to_owned();
        let is_class = path.ends_with(".class") && !path.ends_with("module-info.class");
        if !(is_class || reads(&path))
            || path.starts_with("META-INF/maven/")
            || path.starts_with("__MACOSX/")
        {
            return Ok(());
        }
        if entry.size > MAX_FILE_BYTES {
            self.skipped.push(Skipped::new(path, Reason::TooLarge));
            return Ok(());
        }
        match entry.bytes() {
            Ok(bytes) if is_class => self.classes.push((path, bytes)),
            Ok(bytes) => self.texts.extend(SourceFile::new(&path, Ok(bytes)).ok().map(|it| it.1)),
            Err(error @ Error::ArchiveLimit(_)) => return Err(error),
            Err(error) => self.skipped.push(Skipped::new(path, Reason::Unreadable).because(error)),
        }
        Ok(())
    }
}
