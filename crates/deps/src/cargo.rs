//! Cargo: `Cargo.lock` gives the versions, and Cargo's home or a vendor folder has the code.

use std::collections::{BTreeMap, BTreeSet, HashMap};
use std::path::{Path, PathBuf};

use ignore::WalkBuilder;
use serde::Deserialize;
use toml::{Table, Value};

use crate::files::{self, at, children};
use crate::{Code, Dependency, Ecosystem, Search, rust};

const KIND: Ecosystem = Ecosystem::Cargo;

#[derive(Deserialize)]
struct Lock {
    #[serde(default)]
    package: Vec<Locked>,
}

#[derive(Deserialize)]
struct Locked {
    name: String,
    version: String,
    /// `registry+URL`, `sparse+URL` or `git+URL#COMMIT`. A crate in a folder has none.
    source: Option<String>,
    /// Each is a name, followed by a version and a source where the name is not enough.
    #[serde(default)]
    dependencies: Vec<String>,
}

pub(crate) fn find(search: &mut Search) {
    let mut workspaces: BTreeMap<PathBuf, Vec<PathBuf>> = BTreeMap::new();
    for folder in search.folders_with(&["Cargo.toml"]) {
        match folder.ancestors().find(|above| above.join("Cargo.lock").is_file()) {
            Some(root) => workspaces.entry(root.to_owned()).or_default().push(folder),
            None if folder.ancestors().skip(1).any(|above| above.join("Cargo.toml").is_file()) => {}
            None => search.warn(&folder, "there is no Cargo.lock; `cargo fetch` writes it"),
        }
    }
    for (root, members) in workspaces {
        let Some(lock) = search.toml::<Lock>(&root.join("Cargo.lock")) else { continue };
        let folders = crates_by_path(search, &root, &members);
        // A project that is one member of a larger workspace needs only a part of its lock.
        let is_whole = root.starts_with(search.project);
        let is_own =
            |name: &str| is_whole || folders.get(name).is_some_and(|f| members.contains(f));
        let stores = Stores::new(search, &root);
        for locked in needed(&lock.package, is_own) {
            match (&locked.source, folders.get(&locked.name)) {
                (Some(source), _) => search.add(stores.locate(locked, source, &root)),
                (None, Some(folder)) => search.add_working(KIND, &locked.name, folder),
                (None, None) => {}
            }
        }
        rust::find(search, &root);
    }
}

/// The project's own crates, and all that they depend on.
fn needed(all: &[Locked], is_own: impl Fn(&str) -> bool) -> Vec<&Locked> {
    let mut unseen: HashMap<&str, Vec<&Locked>> = HashMap::new();
    let mut needed = Vec::new();
    for locked in all {
        match locked.source.is_none() && is_own(&locked.name) {
            true => needed.push(locked),
            false => unseen.entry(&locked.name).or_default().push(locked),
        }
    }
    let mut next = 0;
    while let Some(&locked) = needed.get(next) {
        for dependency in &locked.dependencies {
            let mut words = dependency.split(' ');
            let Some(versions) = words.next().and_then(|name| unseen.get_mut(name)) else {
                continue;
            };
            let version = words.next();
            needed.extend(versions.extract_if(.., |l| version.is_none_or(|v| v == l.version)));
        }
        next += 1;
    }
    needed
}

/// The folder of each crate that `path` leads to. The lock file does not have them.
fn crates_by_path(
    search: &mut Search,
    root: &Path,
    members: &[PathBuf],
) -> HashMap<String, PathBuf> {
    let (mut crates, mut seen) = (HashMap::new(), BTreeSet::new());
    let mut queue = [members, &[root.to_owned()]].concat();
    while let Some(folder) = queue.pop() {
        let folder = folder.canonicalize().unwrap_or(folder);
        if !seen.insert(folder.clone()) {
            continue;
        }
        let Some(manifest) = search.toml::<Table>(&folder.join("Cargo.toml")) else { continue };
        let inside =
            |key| manifest.get(key).and_then(Value::as_table).into_iter().flat_map(Table::values);
        let owners = inside("target").chain(manifest.get("workspace")).filter_map(Value::as_table);
        let lists = owners.chain([&manifest]).flat_map(|owner| {
            ["dependencies", "dev-dependencies", "build-dependencies"].map(|key| owner.get(key))
        });
        let lists = lists.flatten().chain(inside("patch")).filter_map(Value::as_table);
        let paths = lists.flat_map(Table::values).filter_map(|entry| entry.get("path")?.as_str());
        queue.extend(paths.map(|path| folder.join(path)));
        if let Some(name) = at(&manifest, &["package", "name"]).and_then(Value::as_str) {
            crates.insert(name.to_owned(), folder);
        }
    }
    crates
}

/// The folders in which Cargo keeps other people's crates.
struct Stores {
    vendors: Vec<PathBuf>,
    /// One folder for each registry, of unpacked crates and of their archives.
    unpacked: Vec<PathBuf>,
    archives: Vec<PathBuf>,
    /// One folder for each git repository, with one for each commit inside.
    checkouts: Vec<PathBuf>,
}

impl Stores {
    fn new(search: &Search, root: &Path) -> Stores {
        let home = search.machine.folder("CARGO_HOME", ".cargo");
        let below = |path| home.iter().flat_map(|home| children(&home.join(path))).collect();
        let mut vendors = Vec::new();
        for folder in root.ancestors() {
            let configs = [".cargo/config.toml", ".cargo/config"].map(|name| folder.join(name));
            for config in configs.iter().filter_map(|path| files::settings(path)) {
                let sources = config.get("source").and_then(Value::as_table).into_iter().flatten();
                let paths = sources.filter_map(|(_, source)| source.get("directory")?.as_str());
                vendors.extend(paths.map(|path| folder.join(path)));
            }
        }
        let (unpacked, archives) = (below("registry/src"), below("registry/cache"));
        Stores { vendors, unpacked, archives, checkouts: below("git/checkouts") }
    }

    fn locate(&self, locked: &Locked, source: &str, root: &Path) -> Dependency {
        let commit = source.strip_prefix("git+").and_then(|url| Some(url.rsplit_once('#')?.1));
        let code = self.vendored(locked).or_else(|| match commit {
            Some(commit) => self.checked_out(locked, commit),
            None => self.downloaded(locked, source),
        });
        let code = code.unwrap_or_else(|| Code::missing("cargo fetch", root));
        let dependency = Dependency::new(KIND, &locked.name, &locked.version, code);
        match commit {
            Some(commit) => dependency.at_commit(commit),
            None => dependency,
        }
    }

    fn vendored(&self, Locked { name, version, .. }: &Locked) -> Option<Code> {
        let names = [format!("{name}-{version}"), name.clone()];
        let mut folders = self.vendors.iter().flat_map(|v| names.iter().map(|name| v.join(name)));
        folders.find(|folder| declares(folder, "version", version)).map(Code::Folder)
    }

    fn downloaded(&self, Locked { name, version, .. }: &Locked, source: &str) -> Option<Code> {
        let host = match source.ends_with("github.com/rust-lang/crates.io-index") {
            true => "index.crates.io",
            false => source.split("://").nth(1)?.split(['/', ':']).next()?,
        };
        // A registry's folder starts with its host. Any other may be a mirror that stands in for it.
        let best = |registries: &[PathBuf], entry: String| {
            let holders = registries.iter().filter(|registry| registry.join(&entry).exists());
            Some(
                holders
                    .min_by_key(|registry| !files::name(registry).starts_with(host))?
                    .join(&entry),
            )
        };
        let unpacked = best(&self.unpacked, format!("{name}-{version}")).map(Code::Folder);
        unpacked
            .or_else(|| best(&self.archives, format!("{name}-{version}.crate")).map(Code::Archive))
    }

    fn checked_out(&self, locked: &Locked, commit: &str) -> Option<Code> {
        let mut checkouts = self.checkouts.iter().flat_map(|repository| children(repository));
        let checkout = checkouts.find(|checkout| commit.starts_with(files::name(checkout)))?;
        let walk = WalkBuilder::new(checkout).parents(false).build().flatten();
        let manifests = walk.filter(|entry| entry.file_name() == "Cargo.toml");
        let mut folders = manifests.filter_map(|entry| Some(entry.path().parent()?.to_owned()));
        folders.find(|folder| declares(folder, "name", &locked.name)).map(Code::Folder)
    }
}

fn declares(folder: &Path, key: &str, value: &str) -> bool {
    let manifest = files::settings(&folder.join("Cargo.toml")).unwrap_or_default();
    at(&manifest, &["package", key]).and_then(Value::as_str) == Some(value)
}
