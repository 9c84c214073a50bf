//! Go: `go.mod` gives the versions, and the module cache or `vendor/` has the code.

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};

use throwsite_source::go_escaped;

use crate::files::{self, children, numbers};
use crate::machine::prefix;
use crate::{Code, Dependency, Ecosystem, Machine, Search};

const KIND: Ecosystem = Ecosystem::Golang;

/// The directives of a `go.mod` or a `go.work`, each as its words, with blocks unfolded.
struct Directives {
    folder: PathBuf,
    lines: Vec<Vec<String>>,
}

impl Directives {
    fn read(search: &mut Search, folder: &Path, name: &str) -> Directives {
        let text = search.text(&folder.join(name)).unwrap_or_default();
        let (mut lines, mut block) = (Vec::new(), None);
        for line in text.lines() {
            let line = line.split("//").next().unwrap_or_default().trim();
            if let Some(verb) = line.strip_suffix('(') {
                block = Some(verb.trim().to_owned());
            } else if line == ")" {
                block = None;
            } else {
                lines.push(block.clone().into_iter().chain(words(line)).collect());
            }
        }
        Directives { folder: folder.to_owned(), lines }
    }

    fn all(&self, verb: &str) -> impl Iterator<Item = &[String]> {
        let lines = self.lines.iter().filter_map(|line| line.split_first());
        lines.filter(move |(first, _)| *first == verb).map(|(_, rest)| rest)
    }

    fn one(&self, verb: &str) -> Option<&str> {
        self.all(verb).find_map(|words| Some(&words.first()?[..]))
    }

    /// What stands in for a module: a folder, or a module and its version.
    fn replacement(&self, module: &str, version: &str) -> Option<&[String]> {
        let rules = || {
            self.all("replace").filter_map(|words| {
                let arrow = words.iter().position(|word| word == "=>")?;
                Some((&words[..arrow], &words[arrow + 1..]))
            })
        };
        let exact = rules().find(|(from, _)| *from == [module, version]);
        exact.or_else(|| rules().find(|(from, _)| *from == [module])).map(|(_, to)| to)
    }
}

fn words(line: &str) -> impl Iterator<Item = String> {
    let pieces = line.split(['"', '`']).enumerate();
    let words = pieces.flat_map(|(index, piece)| match index % 2 {
        0 => piece.split_whitespace().collect(),
        _ => vec![piece],
    });
    words.map(str::to_owned)
}

pub(crate) fn find(search: &mut Search) {
    let mut done = BTreeSet::new();
    for folder in search.folders_with(&["go.mod", "go.work"]) {
        if done.contains(&folder) {
            continue;
        }
        let files = build_of(search, &folder);
        done.extend(files.iter().map(|file| file.folder.clone()));
        let cache = module_cache(search.machine);
        match search.text(&files[0].folder.join("vendor/modules.txt")) {
            Some(list) => add_vendored(search, &files[0].folder, &list),
            None => add_required(search, &files, cache.as_deref()),
        }
        add_standard_library(search, &files[0], cache.as_deref());
    }
}

/// The module's own file, or else those of the workspace that uses it, `go.work` first.
fn build_of(search: &mut Search, folder: &Path) -> Vec<Directives> {
    let root = folder.ancestors().find(|above| above.join("go.work").is_file());
    if let Some(root) = root.filter(|_| search.machine.text("GOWORK") != Some("off")) {
        let work = Directives::read(search, root, "go.work");
        let used =
            work.all("use").filter_map(|words| root.join(words.first()?).canonicalize().ok());
        let used: Vec<_> = used.collect();
        if root == folder || used.iter().any(|module| module == folder) {
            let modules = used.iter().map(|module| Directives::read(search, module, "go.mod"));
            return [work].into_iter().chain(modules).collect();
        }
    }
    vec![Directives::read(search, folder, "go.mod")]
}

fn add_required(search: &mut Search, files: &[Directives], cache: Option<&Path>) {
    let mut versions: BTreeMap<String, String> = BTreeMap::new();
    for (module, version) in files.iter().flat_map(required) {
        if versions.get(&module).is_none_or(|other| order(other) < order(&version)) {
            versions.insert(module, version);
        }
    }
    for file in files {
        let Some(module) = file.one("module") else { continue };
        versions.remove(module);
        search.add_working(KIND, module, &file.folder);
    }
    for (module, version) in &versions {
        let replaced =
            files.iter().find_map(|file| Some((file, file.replacement(module, version)?)));
        let (module, version) = match replaced {
            Some((file, [folder])) => {
                search.add_working(KIND, module, &file.folder.join(folder));
                continue;
            }
            Some((_, [module, version])) => (module, version),
            _ => (module, version),
        };
        let folder = cache.map(|cache| cache.join(go_escaped(&format!("{module}@{version}"))));
        let code = folder.filter(|folder| folder.is_dir()).map(Code::Folder);
        let code = code.unwrap_or_else(|| Code::missing("go mod download", &files[0].folder));
        search.add(Dependency::new(KIND, module, version, code));
    }
}

fn required(file: &Directives) -> Vec<(String, String)> {
    let pairs = file
        .all("require")
        .filter_map(|words| Some((words.first()?.clone(), words.get(1)?.clone())));
    let mut pairs: Vec<_> = pairs.collect();
    // Before Go 1.17, `go.mod` leaves out most indirect modules. `go.sum` has those that were built.
    if numbers(file.one("go").unwrap_or_default()) < vec![1, 17] {
        let sums = files::text(&file.folder.join("go.sum")).unwrap_or_default();
        for line in sums.lines() {
            if let [module, version, _] = line.split(' ').collect::<Vec<_>>()[..]
                && !version.ends_with("/go.mod")
            {
                pairs.push((module.to_owned(), version.to_owned()));
            }
        }
    }
    pairs
}

/// A release comes after its prereleases, and those of one release sort by their numbers.
fn order(version: &str) -> impl Ord {
    let (release, label) = version.split_once('-').unwrap_or((version, ""));
    let word: String = label.chars().take_while(char::is_ascii_alphabetic).collect();
    (numbers(release), label.is_empty(), word, numbers(label))
}

/// `vendor/modules.txt` has a heading for each module, and below it the packages that were copied.
fn add_vendored(search: &mut Search, folder: &Path, list: &str) {
    for section in format!("\n{list}").split("\n# ").skip(1) {
        let mut lines = section.lines();
        let heading: Vec<_> = lines.next().unwrap_or_default().split(' ').collect();
        let (module, name, version) = match heading[..] {
            [module, .., "=>", other, version] => (module, other, version),
            [module, version, ..] => (module, module, version),
            _ => continue,
        };
        let root = folder.join("vendor").join(module);
        let packages = lines.filter(|line| line.starts_with(module));
        let copied = packages.flat_map(|package| children(&folder.join("vendor").join(package)));
        let parts = copied
            .filter(|path| path.is_file())
            .filter_map(|path| Some(path.strip_prefix(&root).ok()?.to_str()?.replace('\\', "/")));
        let parts: Vec<_> = parts.collect();
        if !parts.is_empty() {
            search.add(Dependency::new(KIND, name, version, Code::Parts { root, parts }).altered());
        }
    }
}

/// A variable, or else what `go env -w` has stored for it.
fn setting(machine: &Machine, name: &str) -> Option<PathBuf> {
    let config = match std::env::consts::OS {
        "windows" => machine.path("APPDATA"),
        "macos" => machine.at_home("Library/Application Support"),
        _ => machine.folder("XDG_CONFIG_HOME", ".config"),
    };
    machine.path(name).or_else(|| {
        let stored = files::text(&machine.path("GOENV").or_else(|| Some(config?.join("go/env")))?)?;
        files::value(&stored, name, '=').map(PathBuf::from)
    })
}

fn module_cache(machine: &Machine) -> Option<PathBuf> {
    setting(machine, "GOMODCACHE").or_else(|| {
        let first = setting(machine, "GOPATH").and_then(|list| std::env::split_paths(&list).next());
        Some(first.or_else(|| machine.at_home("go"))?.join("pkg/mod"))
    })
}

fn add_standard_library(search: &mut Search, main: &Directives, cache: Option<&Path>) {
    let on_path = || prefix(&search.machine.program("go", "golang", &main.folder)?);
    let installed = setting(search.machine, "GOROOT").or_else(on_path);
    // Where a module asks for a newer toolchain, `go` downloads it as a module and runs that.
    let wanted =
        main.one("toolchain").or(main.one("go")).unwrap_or_default().trim_start_matches("go");
    let start = format!("toolchain@v0.0.1-go{wanted}.");
    let downloads = cache.into_iter().flat_map(|cache| children(&cache.join("golang.org")));
    let downloaded = downloads.filter(|path| files::name(path).starts_with(&start)).take(1);
    let toolchains = installed.into_iter().chain(downloaded).filter_map(|root| {
        let version = files::text(&root.join("VERSION"))?;
        let version = version.split_whitespace().next()?.strip_prefix("go")?.to_owned();
        Some((version, root.join("src").canonicalize().ok()?))
    });
    if let Some((version, source)) = toolchains.max_by_key(|(version, _)| numbers(version)) {
        search.add(Dependency::standard("go", Some(&version), files::all_but(source, &["cmd"])));
    }
}
