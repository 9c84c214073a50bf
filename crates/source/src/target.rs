//! Works out what a target is and what it is called, before any file is read.

mod jars;

use std::path::{Path, PathBuf};

use serde::de::DeserializeOwned;
use tempfile::TempDir;

use crate::git::{Git, Objects};
use crate::listing::Store;
use crate::packed::{self, Packed};
use crate::registry::{Release, Saved};
use crate::remote::Remote;
use crate::{Ecosystem, Error, Identity, Result, Tree, name};

/// The revision that a folder is scanned as.
pub(crate) const WORKING: &str = "working";

/// A folder, a file or a commit that can be read.
pub struct Source {
    /// The repo's name unless the user gives another.
    pub name: String,
    /// What tells this code from other code of the same name.
    pub origin: String,
    pub revision: String,
    pub default_branch: Option<String>,
    /// Whether any scan of this revision from this origin read the same code.
    pub is_release: bool,
    remote: Option<Remote>,
    /// The scanned folder's path in its checkout: empty, or ending with `/`.
    prefix: String,
    place: Place,
    download: Option<Download>,
}

struct Download {
    /// Holds the files for as long as they may be read.
    _folder: TempDir,
    is_checked: bool,
}

/// One thing to scan, or why it cannot be.
pub struct Target {
    /// What to call it in a complaint. It holds no credentials.
    pub label: String,
    pub source: Result<Source>,
}

impl Target {
    /// All that a typed target stands for: mostly one thing, and never none.
    pub fn expand(typed: &str, rev: Option<&str>) -> Vec<Target> {
        vec![Target { label: crate::without_credentials(typed), source: Source::open(typed, rev) }]
    }
}

impl From<Source> for Target {
    fn from(source: Source) -> Target {
        Target { label: format!("{} {}", source.name, source.revision), source: Ok(source) }
    }
}

enum Place {
    Installed {
        root: PathBuf,
        files: Option<Vec<String>>,
    },
    File(PathBuf),
    /// An archive or a JAR that nothing has looked into.
    Unopened(PathBuf),
    Archive(Packed),
    Published(Release),
    Jars {
        path: PathBuf,
        jars: crate::Jars,
        state: String,
    },
    /// `head` is the commit that is checked out there, with its files.
    Folder {
        root: PathBuf,
        head: Option<(String, Objects)>,
    },
    Commit {
        git: Git,
        commit: String,
    },
    /// `commit` is what the remote says that `rev` stands for.
    Unfetched {
        git: Git,
        url: String,
        rev: String,
        commit: Option<String>,
    },
}

impl Source {
    /// A path that exists wins over `owner/name`. Outside git, `rev` only labels the revision.
    pub fn open(target: &str, rev: Option<&str>) -> Result<Source> {
        if let Some(rev) = rev.filter(|rev| !is_revision(rev)) {
            return Err(Error::BadRevision(rev.to_owned()));
        }
        let path = Path::new(target);
        if path.exists() {
            return Source::local(&path.canonicalize().map_err(Error::io(path))?, rev);
        }
        if target.starts_with("pkg:") {
            let release = Release::find(target, rev)?;
            // An earlier scan of a JAR may have lacked the source that is published beside it.
            let is_release = release.identity.is_release && release.ecosystem != Ecosystem::Maven;
            let identity = Identity { is_release, ..release.identity.clone() };
            return Ok(Source::known_as(identity, Place::Published(release)));
        }
        match github_url(target) {
            Some(url) => Source::remote(&url, rev).map_err(|error| match error {
                Error::Git(cause) => Error::NotOnGitHub { url, cause },
                error => error,
            }),
            None if is_url(target) => Source::remote(target, rev),
            None => Err(Error::NoSuchTarget),
        }
    }

    /// A package as it is installed: all under `root`, or only `files`, whose paths start there.
    /// `root` is the package's own folder; for Python it is the one on the import path.
    pub fn installed(identity: Identity, root: PathBuf, files: Option<Vec<String>>) -> Source {
        Source::known_as(identity, Place::Installed { root, files })
    }

    /// A package in an archive or a JAR, which costs nothing until it is [`Source::opened`].
    pub fn packed(identity: Identity, path: PathBuf) -> Source {
        Source::known_as(identity, Place::Unopened(path))
    }

    /// The same, ready to be read: an archive is looked into, and a package is downloaded.
    pub fn opened(self) -> Result<Source> {
        match &self.place {
            Place::Unopened(path) => Ok(Source { place: Source::local(path, None)?.place, ..self }),
            Place::Published(release) => {
                let folder = crate::scratch()?;
                let Saved { file, is_checked } = release.download(folder.path())?;
                let place = match crate::Jars::at(&file)? {
                    Some(jars) => Place::of_jars(&file, jars),
                    None => Place::Archive(Packed::open(&file, Some(release.ecosystem))?),
                };
                Ok(Source {
                    place,
                    download: Some(Download { _folder: folder, is_checked }),
                    ..self
                })
            }
            _ => Ok(self),
        }
    }

    /// Whether it was downloaded with no digest to check it against.
    pub fn is_unchecked(&self) -> bool {
        self.download.as_ref().is_some_and(|download| !download.is_checked)
    }

    fn known_as(identity: Identity, place: Place) -> Source {
        Source {
            name: identity.repo,
            origin: identity.origin,
            revision: identity.revision,
            default_branch: None,
            is_release: identity.is_release,
            remote: None,
            prefix: String::new(),
            place,
            download: None,
        }
    }

    /// What `Tree::state` will be, where that is known without reading or fetching any file.
    pub fn known_state(&self) -> Option<&str> {
        match &self.place {
            Place::Jars { state, .. } => Some(state),
            Place::Published(release) if release.identity.is_release => Some("published"),
            Place::Commit { commit, .. } => Some(commit),
            Place::Unfetched { commit, .. } => commit.as_deref(),
            _ => None,
        }
    }

    /// Reads the files whose paths `reads` accepts. `H` is a helper in `throwsite.toml`.
    pub fn read<H: DeserializeOwned>(&self, reads: fn(&str) -> bool) -> Result<Tree<H>> {
        let from_commit = |git: &Git, commit: &str| {
            Tree::read(&Store::Commit { git, objects: &git.objects(commit)? }, Some(commit), reads)
        };
        match &self.place {
            Place::Installed { root, files } => {
                Tree::read(&Store::Installed { root, files: files.as_deref() }, None, reads)
            }
            Place::Archive(packed) => packed.read(reads),
            Place::Published(_) | Place::Unopened(_) => unreachable!("a package is opened first"),
            Place::File(path) | Place::Jars { path, .. } => Tree::of_file(path, reads),
            Place::Folder { root, head: None } => {
                Tree::read(&Store::Folder { root, tracked: &Objects::new() }, None, reads)
            }
            Place::Folder { root, head: Some((commit, tracked)) } => {
                Tree::read(&Store::Folder { root, tracked }, Some(commit), reads)
            }
            Place::Commit { git, commit } => from_commit(git, commit),
            Place::Unfetched { git, url, rev, .. } => from_commit(git, &git.fetch(url, rev)?),
        }
    }

    /// A URL with `{path}`, `{start}` and `{end}` to fill in, if the host is known.
    pub fn permalink(&self, commit: &str) -> Option<String> {
        self.remote.as_ref()?.permalink(commit, &self.prefix)
    }

    fn local(path: &Path, rev: Option<&str>) -> Result<Source> {
        let folder_name = path.file_name().unwrap_or_default().to_string_lossy();
        let plain = |place| Source {
            name: name::fitted("local", folder_name.trim_end_matches(".git")),
            origin: path.to_string_lossy().into_owned(),
            revision: rev.unwrap_or(WORKING).to_owned(),
            default_branch: None,
            is_release: false,
            remote: None,
            prefix: String::new(),
            place,
            download: None,
        };
        if let Some(stem) = packed::stem(path).filter(|_| path.is_file()) {
            let packed = Packed::open(path, None)?;
            let Some(mut identity) = packed.identity() else {
                return Ok(Source {
                    name: name::fitted("local", stem),
                    ..plain(Place::Archive(packed))
                });
            };
            identity.revision = rev.map_or(identity.revision, str::to_owned);
            return match is_revision(&identity.revision) {
                true => Ok(Source::known_as(identity, Place::Archive(packed))),
                false => Err(Error::BadRevision(identity.revision)),
            };
        }
        if let Some(jars) = crate::Jars::at(path)? {
            return Ok(Source::of_jars(path, jars, rev, plain(Place::File(path.to_owned()))));
        }
        if !path.is_dir() {
            return Ok(plain(Place::File(path.to_owned())));
        }
        let folder = |head| Place::Folder { root: path.to_owned(), head };
        let git = Git::at(path);
        let about = match git.run(&["rev-parse", "--is-inside-work-tree", "--show-prefix"]) {
            Ok(about) => about,
            // The folder's files must not be stored under the name of a commit that was not read.
            Err(error) if rev.is_some() && path.join(".git").exists() => return Err(error),
            Err(_) => return Ok(plain(folder(None))),
        };
        let (has_work_tree, prefix) = about.split_once('\n').unwrap_or((&about, ""));
        let head = match git.commit("HEAD") {
            Some(commit) => Some((commit.clone(), git.objects(&commit)?)),
            None => None,
        };
        // A folder with no tracked file, such as a virtualenv, is no part of the checkout.
        if !prefix.is_empty() && head.as_ref().is_none_or(|(_, tracked)| tracked.is_empty()) {
            return Ok(plain(folder(None)));
        }

        let remote = git.run(&["config", "--get", "remote.origin.url"]).ok();
        // An origin that is only a path names no owner, so the folder's own name is the better one.
        let remote = remote.as_deref().map(Remote::parse).filter(Remote::has_host);
        let branch_of = |name| git.run(&["symbolic-ref", "--short", name]).ok();
        let default_branch = branch_of("refs/remotes/origin/HEAD")
            .map(|branch| branch.trim_start_matches("origin/").to_owned())
            .or_else(|| branch_of("HEAD"));
        let mut source = if rev.is_none() && has_work_tree == "true" {
            plain(folder(head))
        } else {
            let wanted = rev.unwrap_or("HEAD");
            let commit = git.commit(wanted).or_else(|| git.commit(&format!("origin/{wanted}")));
            let commit = commit.ok_or_else(|| Error::NoSuchRevision(wanted.to_owned()))?;
            let revision = rev.map(str::to_owned).or_else(|| branch_of("HEAD"));
            let revision = revision.unwrap_or_else(|| commit.clone());
            Source { revision, ..plain(Place::Commit { git, commit }) }
        };
        // A part of a checkout under the checkout's name would replace the whole.
        if let Some(remote) = remote.as_ref().filter(|_| prefix.is_empty()) {
            (source.name, source.origin) = (remote.repo_name(), remote.origin());
        }
        Ok(Source { default_branch, remote, prefix: prefix.to_owned(), ..source })
    }

    fn remote(url: &str, rev: Option<&str>) -> Result<Source> {
        let git = Git::scratch()?;
        let wanted = rev.unwrap_or("HEAD");
        let peeled = format!("{wanted}^{{}}");
        let refs = git.run(&["ls-remote", "--symref", "--", url, "HEAD", wanted, &peeled])?;
        let refs: Vec<_> = refs.lines().filter_map(|line| line.split_once('\t')).collect();
        let default_branch = refs.iter().find_map(|&(value, name)| {
            value.strip_prefix("ref: refs/heads/").filter(|_| name == "HEAD")
        });
        let id_of = |wanted: String| {
            refs.iter().find(|(value, name)| *name == wanted && !value.starts_with("ref:"))
        };
        let tag = |name: &str| format!("refs/tags/{name}");
        let names = [wanted.to_owned(), tag(&peeled), tag(wanted), format!("refs/heads/{wanted}")];
        let commit = names.into_iter().find_map(id_of).map(|(id, _)| id.to_string());
        let is_id = wanted.chars().all(|c| c.is_ascii_hexdigit());
        if commit.is_none() && !is_id {
            return Err(Error::NoSuchRevision(wanted.to_owned()));
        }
        let commit = commit.or_else(|| Some(wanted.to_owned()).filter(|id| id.len() >= 40));
        let revision = rev.or(default_branch).unwrap_or(wanted).to_owned();
        let remote = Remote::parse(url);
        Ok(Source {
            name: remote.repo_name(),
            origin: remote.origin(),
            default_branch: default_branch.map(str::to_owned),
            is_release: false,
            remote: Some(remote),
            prefix: String::new(),
            place: Place::Unfetched { git, url: url.to_owned(), rev: revision.clone(), commit },
            revision,
            download: None,
        })
    }
}

/// Refuses what git would take for an option or a refspec.
fn is_revision(rev: &str) -> bool {
    let is_odd = |c: char| c.is_control() || c.is_whitespace() || ":*?[\\".contains(c);
    !rev.is_empty() && !rev.starts_with(['-', '+', '^']) && !rev.contains(is_odd)
}

fn github_url(target: &str) -> Option<String> {
    let (owner, name) = target.split_once('/')?;
    let is_word = |word: &str, marks: &str| {
        !word.is_empty() && word.chars().all(|c| c.is_ascii_alphanumeric() || marks.contains(c))
    };
    let fits = is_word(owner, "-_") && is_word(name, "-_.") && !matches!(name, "." | "..");
    (fits && !owner.starts_with('-')).then(|| format!("https://github.com/{target}"))
}

/// Only transports that git has built in: any other scheme would start a program of that name.
fn is_url(target: &str) -> bool {
    match target.split_once("://") {
        Some((scheme, _)) => ["https", "http", "ssh", "git", "file"].contains(&scheme),
        None => target.split_once(':').is_some_and(|(login, path)| {
            login.contains('@') && !login.contains('/') && !path.starts_with(':')
        }),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_owner_and_name_mean_github() {
        assert_eq!(github_url("pottery/kiln.js").unwrap(), "https://github.com/pottery/kiln.js");
        for target in ["kiln", "./kiln", "../kiln", "/kiln", "a/b/c", "a/", "~/kiln", "-x/y"] {
            assert_eq!(github_url(target), None, "{target}");
        }
    }

    #[test]
    fn options_and_foreign_transports_never_reach_git() {
        assert!(is_url("git@example.org:a/b") && is_url("file:///srv/kiln"));
        assert!(!is_url("ext::kiln") && !is_url("kiln://a/b") && !is_url("--help"));
        assert!(is_revision("rel/release-3.4.5") && is_revision("HEAD~2"));
        assert!(!is_revision("--all") && !is_revision("main:other") && !is_revision(""));
    }
}
