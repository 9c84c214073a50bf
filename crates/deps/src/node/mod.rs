//! Node: each `package.json` names what it needs, which is looked for as Node looks for it. That
//! serves every layout of `node_modules`: hoisted, nested, or linked as pnpm has it.

mod pnp;

use std::collections::{BTreeMap, HashSet};
use std::path::{Path, PathBuf};

use serde_json::Value;

use crate::files::{self, children};
use crate::{Code, Dependency, Ecosystem, Search};

const KIND: Ecosystem = Ecosystem::Npm;
const MODULES: &str = "node_modules";

const INSTALLERS: [(&str, &str); 4] = [
    ("pnpm-lock.yaml", "pnpm install"),
    ("yarn.lock", "yarn install"),
    ("bun.lock", "bun install"),
    ("package-lock.json", "npm install"),
];

pub(crate) fn find(search: &mut Search) {
    let mut walk =
        Walk { search, queue: Vec::new(), seen: HashSet::new(), altered: HashSet::new() };
    let mut maps = HashSet::new();
    let mut folders = walk.search.folders_with(&["package.json"]);
    if folders.is_empty() && walk.search.project.join(MODULES).is_dir() {
        folders.push(walk.search.project.to_owned());
    }
    for folder in folders {
        match folder.ancestors().find(|above| above.join(pnp::LOADER).is_file()) {
            Some(root) if maps.insert(root.to_owned()) => pnp::find(walk.search, root),
            Some(_) => {}
            None => walk.start_at(folder),
        }
    }
    walk.finish();
}

struct Walk<'a, 'b> {
    search: &'a mut Search<'b>,
    /// The real folders of packages that are yet to be read.
    queue: Vec<PathBuf>,
    seen: HashSet<PathBuf>,
    /// Those that are not as the registry has them.
    altered: HashSet<PathBuf>,
}

impl Walk<'_, '_> {
    fn start_at(&mut self, folder: PathBuf) {
        // What was installed without being declared can be loaded too.
        for entry in children(&folder.join(MODULES)) {
            let packages = match files::name(&entry).chars().next() {
                Some('.') => Vec::new(),
                Some('@') => children(&entry),
                _ => vec![entry],
            };
            packages.iter().for_each(|package| _ = self.reach(package));
        }
        // patch-package names a patch `name+version.patch`, and a scoped one `@scope+name+…`.
        for patch in children(&folder.join("patches")) {
            let mut words = files::name(&patch).split('+');
            let scope = files::name(&patch).starts_with('@').then(|| words.next()).flatten();
            let name: PathBuf = scope.into_iter().chain(words.next()).collect();
            self.altered.extend(folder.join(MODULES).join(name).canonicalize());
        }
        self.reach(&folder);
    }

    /// Queues a package, and gives its real folder if it is one.
    fn reach(&mut self, folder: &Path) -> Option<PathBuf> {
        let real = folder.join("package.json").is_file().then(|| folder.canonicalize().ok())??;
        if self.seen.insert(real.clone()) {
            self.queue.push(real.clone());
        }
        Some(real)
    }

    fn finish(mut self) {
        let mut installed = BTreeMap::new();
        while let Some(folder) = self.queue.pop() {
            let Some(manifest) = self.search.json::<Value>(&folder.join("package.json")) else {
                continue;
            };
            let name = manifest["name"].as_str().unwrap_or(files::name(&folder)).to_owned();
            let outside = folder.strip_prefix(self.search.project).unwrap_or(&folder);
            let is_installed = outside.iter().any(|part| part == MODULES);
            self.follow(
                &folder,
                &manifest,
                !is_installed && folder.starts_with(self.search.project),
            );
            match is_installed {
                true => {
                    _ = installed
                        .insert(folder, (name, manifest["version"].as_str().map(str::to_owned)))
                }
                false => self.search.add_working(KIND, &name, &folder),
            }
        }
        for (folder, (name, version)) in installed {
            let is_patched_by_pnpm = folder.to_string_lossy().contains("patch_hash");
            let is_release =
                version.is_some() && !is_patched_by_pnpm && !self.altered.contains(&folder);
            let version = version.as_deref().unwrap_or("0");
            let dependency = Dependency::new(KIND, &name, version, Code::Folder(folder));
            self.search.add(if is_release { dependency } else { dependency.altered() });
        }
    }

    fn follow(&mut self, folder: &Path, manifest: &Value, is_own: bool) {
        let lists = ["dependencies", "optionalDependencies", "peerDependencies", "devDependencies"];
        for list in lists.into_iter().filter(|list| is_own || *list != "devDependencies") {
            for (name, wanted) in manifest[list].as_object().into_iter().flatten() {
                let wanted = wanted.as_str().unwrap_or_default();
                let mut places = folder.ancestors().map(|above| above.join(MODULES).join(name));
                let is_required = matches!(list, "dependencies" | "devDependencies")
                    && manifest["optionalDependencies"].get(name).is_none();
                match places.find_map(|place| self.reach(&place)) {
                    Some(real) if !is_from_registry(wanted) => _ = self.altered.insert(real),
                    None if is_own && is_required => self.add_missing(name, wanted, folder),
                    _ => {}
                }
            }
        }
    }

    fn add_missing(&mut self, name: &str, wanted: &str, folder: &Path) {
        let locked = folder.ancestors().find_map(|above| {
            let (_, command) = INSTALLERS.iter().find(|(lock, _)| above.join(lock).is_file())?;
            Some(Code::missing(command, above))
        });
        let code = locked.unwrap_or_else(|| Code::missing("npm install", folder));
        self.search.add(Dependency::new(KIND, name, wanted, code));
    }
}

/// A range, a tag or an alias, rather than a repository, an archive or a folder.
fn is_from_registry(wanted: &str) -> bool {
    ["npm:", "catalog:", "jsr:"].iter().any(|protocol| wanted.starts_with(protocol))
        || !wanted.contains([':', '/'])
}
