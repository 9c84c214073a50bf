//! Chooses a tree's files and decodes them.

use std::io;
use std::path::Path;

use rayon::prelude::*;
use serde::de::DeserializeOwned;
use sha1::{Digest, Sha1};
use throwsite_model::Language;
use xxhash_rust::xxh3::xxh3_128;

use crate::config::{self, Choices, IgnoreFile};
use crate::conventions::Layout;
use crate::git::hex;
use crate::listing::{Listing, MAX_FILE_BYTES, Store, read_file};
use crate::{Error, Reason, Result, Skipped, decode};

/// Code this short only chooses which build to load.
const MAX_STUB_BYTES: usize = 2 << 10;
/// Each record of a minified file quotes all of it, as its one line.
const MAX_MINIFIED_BYTES: usize = 256 << 10;

/// The files of one revision. `H` is a helper in `throwsite.toml`.
pub struct Tree<H> {
    /// In the order of their paths.
    pub files: Vec<SourceFile>,
    /// The source files that were skipped as tests. They are only searched for messages.
    pub tests: Vec<SourceFile>,
    pub skipped: Vec<Skipped>,
    pub helpers: Vec<H>,
    /// The commit that was read or is checked out.
    pub commit: Option<String>,
    /// That commit if the files are all as it has them, else 40 hex digits of their digest.
    pub sha: String,
    /// Differs whenever the files, the tests, the configuration or the commit do.
    pub state: String,
}

pub struct SourceFile {
    /// From the scanned root, with `/`.
    pub path: String,
    pub text: String,
    /// Of the text.
    pub hash: u128,
    /// Whether the tree's commit has this very file.
    pub committed: bool,
}

impl<H: DeserializeOwned> Tree<H> {
    pub(crate) fn read(
        store: &Store,
        commit: Option<&str>,
        reads: fn(&str) -> bool,
    ) -> Result<Tree<H>> {
        let config_text = match store.has(config::FILE_NAME) {
            true => texts(store, &[config::FILE_NAME])?.concat(),
            false => String::new(),
        };
        let (choices, helpers) = config::parse(&config_text)?;
        let Listing { files: listed, mut skipped } = store.list(&choices)?;
        // A link to a file that would not be read anyway is not worth a mention.
        skipped.retain(|s| s.reason != Reason::Link || reads(&s.path) || !has_extension(&s.path));

        let paths = || listed.iter().map(|(path, _)| path.as_str());
        let (layout, ignores) = match store.is_package() {
            true => (Layout::new(paths()).of_package(), Vec::new()),
            false => (Layout::new(paths()), dot_ignores(store, paths(), &mut skipped)?),
        };
        let filter = Filter { layout, ignores, choices };
        let readable = listed.par_iter().filter(|(path, _)| reads(path));
        let verdicts: Vec<_> = readable.map(|(path, r)| (path, filter.by_path(path, *r))).collect();
        let mut wanted = Vec::new();
        for (path, verdict) in verdicts {
            match verdict {
                Some(reason) => skipped.push(Skipped::new(path, reason)),
                None => wanted.push(path.as_str()),
            }
        }

        let mut files = Vec::new();
        let load = |path: &str, bytes| {
            let (bytes, mut file) = SourceFile::new(path, bytes)?;
            if let Some(reason) = filter.by_text(path, &file.text) {
                return Err(Skipped::new(path, reason));
            }
            file.committed = store.is_committed(path, &bytes, &file.text);
            Ok(file)
        };
        for loaded in store.load(&wanted, load)? {
            match loaded {
                Ok(file) => files.push(file),
                Err(skip) => skipped.push(skip),
            }
        }
        if store.is_package() {
            read_minified_if_all(store, &mut files, &mut skipped)?;
        }
        skipped.sort_unstable();
        let tests = read_tests(store, &skipped)?;

        let is_missing = |path: &str| {
            listed.binary_search_by(|(listed, _)| listed.as_str().cmp(path)).is_err()
                && reads(path)
                && filter.by_path(path, None).is_none()
        };
        let is_clean =
            files.iter().all(|file| file.committed) && !store.committed_paths().any(is_missing);
        let digest = digest(&files, &config_text);
        let sha = commit.filter(|_| is_clean).unwrap_or(&digest).to_owned();
        let state = match store {
            Store::Commit { .. } => sha.clone(),
            _ => [&digest, &self::digest(&tests, ""), commit.unwrap_or_default()].concat(),
        };
        Ok(Tree { files, tests, skipped, helpers, commit: commit.map(str::to_owned), sha, state })
    }

    /// A file that is named outright is read whatever the conventions say of it.
    pub(crate) fn of_file(path: &Path, reads: fn(&str) -> bool) -> Result<Tree<H>> {
        let name = path.file_name().unwrap_or_default().to_string_lossy();
        let (mut files, mut skipped) = (Vec::new(), Vec::new());
        if reads(&name) && path.is_file() {
            match SourceFile::new(&name, read_file(path)) {
                Ok((_, file)) => files.push(file),
                Err(skip) => skipped.push(skip),
            }
        }
        let sha = digest(&files, "");
        let (tests, helpers) = <_>::default();
        Ok(Tree { files, tests, skipped, helpers, commit: None, state: sha.clone(), sha })
    }
}

impl SourceFile {
    pub(crate) fn new(
        path: &str,
        bytes: io::Result<Vec<u8>>,
    ) -> std::result::Result<(Vec<u8>, SourceFile), Skipped> {
        let bytes = match bytes {
            Ok(bytes) if bytes.len() as u64 <= MAX_FILE_BYTES => bytes,
            Err(error) if error.kind() != io::ErrorKind::FileTooLarge => {
                return Err(Skipped::new(path, Reason::Unreadable).because(error));
            }
            _ => {
                let limit = format!("the limit is {} MiB", MAX_FILE_BYTES >> 20);
                return Err(Skipped::new(path, Reason::TooLarge).because(limit));
            }
        };
        let text = decode(&bytes);
        // Real source holds a NUL now and then, inside a string.
        if text.bytes().take(4096).filter(|&byte| byte == 0).count() > 4 {
            let hint = "if it is UTF-16, it needs a byte-order mark";
            return Err(Skipped::new(path, Reason::Binary).because(hint));
        }
        let hash = xxh3_128(text.as_bytes());
        Ok((bytes, SourceFile { path: path.to_owned(), text, hash, committed: false }))
    }
}

/// All that can leave a file out, in the order in which it has its say.
struct Filter<'a> {
    choices: Choices,
    ignores: Vec<IgnoreFile>,
    layout: Layout<'a>,
}

impl Filter<'_> {
    fn by_path(&self, path: &str, listed_as: Option<Reason>) -> Option<Reason> {
        if self.choices.excludes(path) {
            return Some(Reason::Excluded);
        }
        if self.choices.includes(path) {
            return None;
        }
        let folders = path.match_indices('/').map(|(at, _)| (&path[..at], true));
        let mut steps = folders.chain([(path, false)]);
        let is_ignored =
            steps.any(|(step, folder)| IgnoreFile::ignore(&self.ignores, step, folder));
        listed_as.or(is_ignored.then_some(Reason::Ignored)).or_else(|| self.layout.by_path(path))
    }

    fn by_text(&self, path: &str, text: &str) -> Option<Reason> {
        let language = Language::of_path(path).filter(|_| !self.choices.includes(path))?;
        self.layout.by_text(path, language, text)
    }
}

/// Minified code is mostly a copy of code that reads better. In a package that has only a few
/// lines beside it, it is the package.
fn read_minified_if_all(
    store: &Store,
    files: &mut Vec<SourceFile>,
    skipped: &mut Vec<Skipped>,
) -> Result<()> {
    let code = files.iter().filter(|file| Language::of_path(&file.path).is_some());
    if code.map(|file| file.text.len()).sum::<usize>() > MAX_STUB_BYTES {
        return Ok(());
    }
    let minified = skipped.iter().filter(|skip| skip.reason == Reason::Minified);
    let paths: Vec<_> = minified.map(|skip| skip.path.as_str()).collect();
    let read = store.load(&paths, |path, bytes| Some(SourceFile::new(path, bytes).ok()?.1))?;
    files.extend(read.into_iter().flatten().filter(|file| file.text.len() <= MAX_MINIFIED_BYTES));
    files.sort_unstable_by(|a, b| a.path.cmp(&b.path));
    skipped.retain(|skip| files.binary_search_by(|file| file.path.cmp(&skip.path)).is_err());
    Ok(())
}

/// A test that cannot be read costs no record, so it is not reported.
fn read_tests(store: &Store, skipped: &[Skipped]) -> Result<Vec<SourceFile>> {
    let is_test = |s: &&Skipped| s.reason == Reason::Test && Language::of_path(&s.path).is_some();
    let paths: Vec<_> = skipped.iter().filter(is_test).map(|skip| skip.path.as_str()).collect();
    let files = store.load(&paths, |path, bytes| Some(SourceFile::new(path, bytes).ok()?.1))?;
    Ok(files.into_iter().flatten().collect())
}

/// The tree's `.ignore` files, outermost first. Unlike `.gitignore`, they hide tracked files too.
fn dot_ignores<'a>(
    store: &Store,
    paths: impl Iterator<Item = &'a str>,
    skipped: &mut Vec<Skipped>,
) -> Result<Vec<IgnoreFile>> {
    let mut paths: Vec<_> = paths.filter(|p| p.rsplit('/').next() == Some(".ignore")).collect();
    paths.sort_by_key(|path| path.len());
    let files = paths.iter().zip(texts(store, &paths)?);
    let files = files.map(|(path, text)| IgnoreFile::new(path, &text));
    Ok(files.filter_map(|file| file.map_err(|skip| skipped.push(skip)).ok()).collect())
}

fn texts(store: &Store, paths: &[&str]) -> Result<Vec<String>> {
    let text =
        |path: &str, bytes: io::Result<Vec<u8>>| Ok(decode(&bytes.map_err(Error::io(path))?));
    store.load(paths, text)?.into_iter().collect()
}

fn has_extension(path: &str) -> bool {
    Path::new(path).extension().is_some()
}

fn digest(files: &[SourceFile], config: &str) -> String {
    let mut digest = Sha1::new();
    for file in files {
        digest.update(&file.path);
        digest.update([0]);
        digest.update(file.hash.to_le_bytes());
    }
    hex(&digest.chain_update(config).finalize())
}
