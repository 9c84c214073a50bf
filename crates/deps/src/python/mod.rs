//! Python: an environment's `site-packages` says what is installed, and which files each
//! distribution owns.

mod declared;
mod distribution;
mod environment;

use std::collections::{BTreeMap, BTreeSet};
use std::path::Path;

pub(crate) use environment::is_environment;

use crate::files::{self, children};
use crate::{Code, Dependency, Ecosystem, Search};
use declared::Declared;
use distribution::Distribution;
use environment::Environment;

const KIND: Ecosystem = Ecosystem::Pypi;

const MANIFESTS: [&str; 6] =
    ["pyproject.toml", "setup.py", "setup.cfg", "requirements.txt", "Pipfile", "environment.yml"];

/// They are in an environment unasked, and their copies of other libraries would tie with those.
const INSTALLERS: [&str; 3] = ["pip", "setuptools", "wheel"];

pub(crate) fn find(search: &mut Search) {
    let has_other_manifest = search.has_manifest;
    let mut folders = search.folders_with(&MANIFESTS);
    let project = search.project.to_owned();
    let top = children(&project);
    let is_scripts = search.is_only_scripts("py");
    if !folders.contains(&project) && (is_scripts || top.iter().any(|path| is_environment(path))) {
        folders.insert(0, project);
    }
    let mut environments: BTreeMap<Environment, Vec<Declared>> = BTreeMap::new();
    for folder in folders {
        let declared = Declared::read(search, &folder);
        match Environment::of(search, &folder) {
            Some(environment) => environments.entry(environment).or_default().push(declared),
            None => add_missing(search, &declared, &BTreeMap::new()),
        }
    }
    for (environment, declared) in environments {
        let says_nothing = declared.iter().all(|declared| declared.requirements.is_empty());
        if environment.is_shared && says_nothing && has_other_manifest {
            continue;
        }
        let mut installed = BTreeMap::new();
        for distribution in environment
            .site_folders(search.machine)
            .iter()
            .flat_map(|site| Distribution::all_in(site))
        {
            installed.entry(distribution.name.clone()).or_insert(distribution);
        }
        // Of an environment that serves other projects too, only what this one asks for counts.
        let asked =
            declared.iter().flat_map(|declared| &declared.requirements).map(|r| &r.name[..]);
        let is_whole = !environment.is_shared || says_nothing;
        let unasked = installed
            .keys()
            .map(String::as_str)
            .filter(|name| is_whole && !INSTALLERS.contains(name));
        for name in with_requirements(asked.chain(unasked).collect(), &installed) {
            installed[name].add_to(search);
        }
        declared.iter().for_each(|declared| add_missing(search, declared, &installed));
        if let Some(library) = environment.standard_library() {
            search.add(library);
        }
    }
}

/// Those of the names that are installed, and all that they need.
fn with_requirements<'a>(
    mut queue: Vec<&'a str>,
    installed: &'a BTreeMap<String, Distribution>,
) -> BTreeSet<&'a str> {
    let mut needed = BTreeSet::new();
    while let Some(name) = queue.pop() {
        if let Some(distribution) = installed.get(name)
            && needed.insert(name)
        {
            // Which extras are in use is not recorded, so each that is installed counts.
            let counts =
                |r: &&declared::Requirement| r.is_certain || !INSTALLERS.contains(&&r.name[..]);
            queue.extend(distribution.requirements.iter().filter(counts).map(|r| &r.name[..]));
        }
    }
    needed
}

fn add_missing(
    search: &mut Search,
    declared: &Declared,
    installed: &BTreeMap<String, Distribution>,
) {
    for wanted in &declared.requirements {
        if wanted.is_certain && !installed.contains_key(&wanted.name) {
            let code = Code::missing(installer(&declared.folder), &declared.folder);
            search.add(Dependency::new(KIND, &wanted.name, &wanted.version, code));
        }
    }
}

fn installer(folder: &Path) -> &'static str {
    let by_file = [
        ("uv.lock", "uv sync"),
        ("poetry.lock", "poetry install"),
        ("Pipfile", "pipenv install"),
        ("requirements.txt", "pip install -r requirements.txt"),
    ];
    let found = by_file.into_iter().find(|(file, _)| folder.join(file).is_file());
    found.map_or("pip install -e .", |(_, command)| command)
}

fn text_in(folder: &Path, name: &str) -> String {
    files::text(&folder.join(name)).unwrap_or_default()
}
