//! Runs the `git` program.
//!
//! A scanned checkout's own configuration can name programs for git to run: hooks, filters, a file
//! monitor, a transport. So only plumbing that reads objects and refs is run in one, never
//! `status` or `checkout`, and with every transport forbidden.

use std::collections::BTreeMap;
use std::io::{BufRead, BufReader, Read, Write};
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};
use std::{io, thread};

use sha1::{Digest, Sha1};
use sha2::Sha256;
use tempfile::TempDir;

use crate::{Error, Result, without_credentials};

/// These would point git at the repository of whatever started us, such as a hook.
const INHERITED: [&str; 5] =
    ["GIT_DIR", "GIT_WORK_TREE", "GIT_INDEX_FILE", "GIT_COMMON_DIR", "GIT_OBJECT_DIRECTORY"];

/// A repository, seen from one folder in it.
pub(crate) struct Git {
    folder: PathBuf,
    /// Set when the repository is our own, and deletes it in the end.
    scratch: Option<TempDir>,
}

/// One entry of a commit.
pub(crate) struct Object {
    pub(crate) kind: Kind,
    pub(crate) id: String,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Kind {
    File,
    Link,
    Submodule,
}

/// A commit's entries by path.
pub(crate) type Objects = BTreeMap<String, Object>;

impl Git {
    pub(crate) fn at(folder: &Path) -> Git {
        Git { folder: folder.to_owned(), scratch: None }
    }

    /// An empty repository to fetch into.
    pub(crate) fn scratch() -> Result<Git> {
        let scratch = crate::scratch()?;
        let git = Git { folder: scratch.path().to_owned(), scratch: Some(scratch) };
        git.run(&["init", "--quiet", "--bare", "--template="])?;
        Ok(git)
    }

    fn command(&self, args: &[&str]) -> Command {
        let mut command = Command::new("git");
        for setting in ["core.fsmonitor=false", "core.hooksPath=/dev/null", "gc.auto=0"] {
            command.args(["-c", setting]);
        }
        command.args(args).current_dir(&self.folder).stdin(Stdio::null());
        for name in INHERITED {
            command.env_remove(name);
        }
        match self.scratch {
            Some(_) => command.env("GIT_DIR", &self.folder).env("GIT_TERMINAL_PROMPT", "0"),
            None => command.env("GIT_ALLOW_PROTOCOL", "").env("GIT_NO_LAZY_FETCH", "1"),
        };
        command
    }

    pub(crate) fn run(&self, args: &[&str]) -> Result<String> {
        let output = self.command(args).output().map_err(Error::NoGit)?;
        if !output.status.success() {
            let complaint = String::from_utf8_lossy(&output.stderr);
            return Err(Error::Git(without_credentials(complaint.trim())));
        }
        Ok(String::from_utf8_lossy(&output.stdout).trim_end_matches('\n').to_owned())
    }

    pub(crate) fn commit(&self, rev: &str) -> Option<String> {
        self.run(&["rev-parse", "--verify", "--end-of-options", &format!("{rev}^{{commit}}")]).ok()
    }

    /// Fetches one revision, and gives its commit.
    pub(crate) fn fetch(&self, url: &str, rev: &str) -> Result<String> {
        let shallow = self.run(&["fetch", "--quiet", "--no-tags", "--depth=1", "--", url, rev]);
        let commit = if shallow.is_ok() {
            self.commit("FETCH_HEAD")
        } else {
            // Servers give no commit by a short id, and some give nothing shallow.
            let refs = ["+refs/heads/*:refs/heads/*", "+refs/tags/*:refs/tags/*"];
            self.run(&["fetch", "--quiet", "--", url, refs[0], refs[1]])?;
            self.commit(rev)
        };
        commit.ok_or_else(|| Error::NoSuchRevision(rev.to_owned()))
    }

    /// What a commit has under this folder.
    pub(crate) fn objects(&self, commit: &str) -> Result<Objects> {
        let listing = self.run(&["ls-tree", "-r", "-z", commit])?;
        let entry = |line: &str| {
            let (about, path) = line.split_once('\t')?;
            let kind = match about.split(' ').next()? {
                "120000" => Kind::Link,
                "160000" => Kind::Submodule,
                _ => Kind::File,
            };
            // A hand-made tree can hold names that no checkout could.
            let is_sound = path.split('/').all(|name| !matches!(name, "" | "." | ".."));
            let id = about.rsplit(' ').next()?.to_owned();
            is_sound.then(|| (path.to_owned(), Object { kind, id }))
        };
        Ok(listing.split('\0').filter_map(entry).collect())
    }

    /// The content of each object, cut after `limit` bytes.
    pub(crate) fn contents(&self, ids: &[&str], limit: u64) -> Result<Vec<io::Result<Vec<u8>>>> {
        let mut command = self.command(&["cat-file", "--batch", "--buffer"]);
        command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::null());
        let mut child = command.spawn().map_err(Error::NoGit)?;
        let (mut input, output) = child.stdin.take().zip(child.stdout.take()).expect("piped");
        let requests: String = ids.iter().flat_map(|id| [id, "\n"]).collect();
        let contents = thread::scope(|scope| {
            scope.spawn(move || input.write_all(requests.as_bytes()));
            let mut output = BufReader::new(output);
            ids.iter().map(|_| next_content(&mut output, limit)).collect()
        });
        let status = child.wait().map_err(Error::NoGit)?;
        status.success().then_some(contents).ok_or(Error::Git("cannot read its objects".into()))
    }
}

fn next_content(output: &mut impl BufRead, limit: u64) -> io::Result<Vec<u8>> {
    let mut header = String::new();
    output.read_line(&mut header)?;
    let size = header.trim_end().rsplit(' ').next().and_then(|size| size.parse::<u64>().ok());
    let size = size.ok_or_else(|| io::Error::other("this clone lacks its content"))?;
    let mut content = Vec::with_capacity(size.min(limit) as usize);
    output.take(size.min(limit)).read_to_end(&mut content)?;
    io::copy(&mut output.take(size.saturating_sub(limit) + 1), &mut io::sink())?;
    Ok(content)
}

impl Object {
    pub(crate) fn has_content(&self, content: &[u8]) -> bool {
        let header = format!("blob {}\0", content.len());
        self.id
            == match self.id.len() {
                40 => hex(&Sha1::new_with_prefix(header).chain_update(content).finalize()),
                _ => hex(&Sha256::new_with_prefix(header).chain_update(content).finalize()),
            }
    }
}

pub(crate) fn hex(bytes: &[u8]) -> String {
    let digits = bytes.iter().flat_map(|byte| [byte >> 4, byte & 15]);
    digits.filter_map(|digit| char::from_digit(digit.into(), 16)).collect()
}
