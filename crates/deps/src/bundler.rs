//! Bundler: `Gemfile.lock` gives the versions, and the bundle's path or a gem home has the code.

use std::path::{Path, PathBuf};

use crate::files::{self, children};
use crate::ruby::Ruby;
use crate::{Code, Dependency, Ecosystem, Machine, Search};

const KIND: Ecosystem = Ecosystem::Gem;
const LOCKS: [&str; 2] = ["gems.locked", "Gemfile.lock"];

pub(crate) fn find(search: &mut Search) {
    for folder in search.folders_with(&["Gemfile", "gems.rb"]) {
        let Some(lock) = LOCKS.iter().find_map(|name| search.text(&folder.join(name))) else {
            search.warn(&folder, "there is no Gemfile.lock; `bundle install` writes it");
            continue;
        };
        let ruby = Ruby::find(search.machine, &folder);
        let homes = gem_homes(search.machine, &folder, ruby.as_ref());
        let lock = lock.lines().map(str::trim_end).collect::<Vec<_>>().join("\n");
        for section in lock.split("\n\n") {
            add_section(search, section.trim_start(), &folder, &homes);
        }
        if let Some(ruby) = ruby {
            search.add(ruby.standard_library());
        }
    }
}

/// A section is one source. Its gems are indented by four spaces, and what they need by six.
fn add_section(search: &mut Search, section: &str, project: &Path, homes: &[PathBuf]) {
    let setting = |key| files::value(section, key, ':').unwrap_or_default();
    let gems = section.lines().filter_map(|line| line.strip_prefix("    ")?.strip_suffix(')'));
    let gems = gems.filter(|gem| !gem.starts_with(' ')).filter_map(|gem| gem.split_once(" ("));
    for (name, build) in gems {
        // A platform follows the version. A gem has a line for each, of which one is installed.
        let version = build.split('-').next().unwrap_or(build);
        let gem = |folder: Option<PathBuf>| {
            let code =
                folder.map_or_else(|| Code::missing("bundle install", project), Code::Folder);
            Dependency::new(KIND, name, version, code)
        };
        match section.lines().next() {
            Some("GEM") => {
                let mut folders =
                    homes.iter().map(|home| home.join(format!("gems/{name}-{build}")));
                let folder = folders.find(|folder| folder.is_dir());
                // A default gem has its code in the standard library.
                let record = format!("specifications/default/{name}-{build}.gemspec");
                if !homes.iter().any(|home| home.join(&record).is_file()) {
                    search.add(gem(folder));
                }
            }
            Some("GIT") => {
                let (commit, mut all) = (setting("revision"), checkouts(homes));
                let checkout =
                    all.find(|path| files::name(path).ends_with(&format!("-{commit:.12}")));
                search.add(gem(checkout.map(|path| folder_of(name, path))).at_commit(commit));
            }
            Some("PATH") => {
                search.add_working(KIND, name, &folder_of(name, project.join(setting("remote"))));
            }
            _ => {}
        }
    }
}

fn checkouts(homes: &[PathBuf]) -> impl Iterator<Item = PathBuf> {
    homes.iter().flat_map(|home| children(&home.join("bundler/gems")))
}

/// One source can hold several gems, up to two folders down.
fn folder_of(gem: &str, source: PathBuf) -> PathBuf {
    let below = children(&source);
    let further = below.iter().flat_map(|folder| children(folder));
    let mut folders = [source.clone()].into_iter().chain(below.clone()).chain(further);
    folders.find(|folder| folder.join(format!("{gem}.gemspec")).is_file()).unwrap_or(source)
}

fn gem_homes(machine: &Machine, project: &Path, ruby: Option<&Ruby>) -> Vec<PathBuf> {
    let config =
        |folder: Option<PathBuf>| files::text(&folder?.join("config")).filter(|c| !c.is_empty());
    let local = config(Some(project.join(machine.text("BUNDLE_APP_CONFIG").unwrap_or(".bundle"))));
    let global = config(machine.at_home(".bundle"));
    let setting = |key| {
        let [local, global] = [&local, &global].map(|c| files::value(c.as_deref()?, key, ':'));
        local.or(machine.text(key)).or(global)
    };
    let deployed = (setting("BUNDLE_DEPLOYMENT") == Some("true")).then_some("vendor/bundle");
    let mut homes = Vec::new();
    if let Some(path) = setting("BUNDLE_PATH").or(deployed) {
        let path = path
            .strip_prefix("~/")
            .and_then(|rest| machine.at_home(rest))
            .unwrap_or(project.join(path));
        homes = children(&path.join("ruby"));
        homes.sort_by_key(|home| ruby.is_some_and(|ruby| files::name(home) != ruby.series));
    }
    homes.extend(machine.path("GEM_HOME").into_iter().chain(machine.paths("GEM_PATH")));
    homes.extend(ruby.into_iter().flat_map(|ruby| ruby.gem_homes(machine)));
    homes
}
