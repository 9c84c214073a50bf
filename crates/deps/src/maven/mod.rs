//! Maven has no lock file. The versions follow from the POMs in the project and in the local
//! repository, by Maven's rules: the nearest declaration wins, and then the first.

mod model;
mod pom;
mod version;

use std::collections::{HashMap, HashSet, VecDeque};
use std::path::{Path, PathBuf};
use std::rc::Rc;

use crate::files::{self, children};
use crate::{Code, Dependency, Ecosystem, Machine, Search, jdk};
use model::{Model, Models};
use pom::Entry;

const FETCH: &str = "mvn dependency:resolve";

pub(crate) fn find(search: &mut Search) {
    let folders = search.folders_with(&["pom.xml"]);
    let Some(top) = folders.first() else { return };
    let Some(repository) = local_repository(search.machine, top) else { return };
    let mut models = Models::new(repository, defined(search.machine, top));
    for folder in &folders {
        models.add_project(search, folder);
    }
    let own = models.projects().filter(|folder| folder.starts_with(search.project));
    for folder in own.cloned().collect::<Vec<_>>() {
        if let Some(model) = models.of_folder(search, &folder) {
            resolve(search, &mut models, &model, top);
        }
    }
    jdk::find(search, top);
}

/// Walks one module's dependencies, breadth first.
fn resolve(search: &mut Search, models: &mut Models, module: &Model, top: &Path) {
    let direct = module.dependencies.iter().map(|entry| (entry.clone(), Rc::new(Vec::new())));
    let (mut queue, mut seen): (VecDeque<_>, _) = (direct.collect(), HashSet::new());
    while let Some((entry, excluded)) = queue.pop_front() {
        if entry.scope == "system" || !seen.insert(entry.key()) {
            continue;
        }
        let version = chosen_version(&models.repository, &entry);
        let (group, artifact) = (&entry.group, &entry.artifact);
        let model = match models.project(group, artifact, &version) {
            Some(folder) => {
                search.add_working(Ecosystem::Maven, &format!("{group}:{artifact}"), &folder);
                models.of_folder(search, &folder)
            }
            None => {
                let mut entry = Entry { version, ..entry.clone() };
                let mut model = models.of_repository(search, &entry);
                if let Some(moved) = model.as_ref().and_then(|model| model.relocation.as_ref()) {
                    entry = entry.moved_to(moved);
                    model = models.of_repository(search, &entry);
                }
                add_jar(search, &models.repository, &entry, top);
                model
            }
        };
        let excluded = Rc::new([&excluded[..], &entry.exclusions].concat());
        for next in model.iter().flat_map(|model| &model.dependencies) {
            let fits = |pattern: &str, name: &str| pattern == "*" || pattern == name;
            let is_excluded =
                excluded.iter().any(|(g, a)| fits(g, &next.group) && fits(a, &next.artifact));
            if matches!(&next.scope[..], "" | "compile" | "runtime")
                && !next.is_optional
                && !is_excluded
            {
                queue.push_back((
                    next.clone().overridden_by(module.managed.get(&next.key())),
                    excluded.clone(),
                ));
            }
        }
    }
}

/// For a range, the highest version in it that was downloaded.
fn chosen_version(repository: &Path, entry: &Entry) -> String {
    if !entry.version.starts_with(['[', '(']) {
        return entry.version.clone();
    }
    let folders = children(&folder_of(repository, &entry.group, &entry.artifact, ""));
    let present = folders.iter().filter(|folder| folder.is_dir()).map(|folder| files::name(folder));
    version::highest_in(&entry.version, present).unwrap_or(&entry.version).to_owned()
}

fn add_jar(search: &mut Search, repository: &Path, entry: &Entry, top: &Path) {
    let Entry { group, artifact, version, classifier, .. } = entry;
    if !matches!(&entry.kind[..], "" | "jar" | "bundle" | "ejb" | "maven-plugin") {
        return;
    }
    let suffix = if classifier.is_empty() { String::new() } else { format!("-{classifier}") };
    let folder = folder_of(repository, group, artifact, version);
    let jar = folder.join(format!("{artifact}-{version}{suffix}.jar"));
    let code = if jar.is_file() { Code::Archive(jar) } else { Code::missing(FETCH, top) };
    search.add(dependency(
        group,
        &format!("{artifact}{}", suffix.replacen('-', ":", 1)),
        version,
        code,
    ));
}

pub(crate) fn dependency(group: &str, artifact: &str, version: &str, code: Code) -> Dependency {
    Dependency::new(Ecosystem::Maven, &format!("{group}:{artifact}"), version, code)
}

pub(crate) fn folder_of(repository: &Path, group: &str, artifact: &str, version: &str) -> PathBuf {
    repository.join(group.replace('.', "/")).join(artifact).join(version)
}

pub(crate) fn local_repository(machine: &Machine, project: &Path) -> Option<PathBuf> {
    if let Some(path) = defined(machine, project).get("maven.repo.local") {
        return Some(project.join(path));
    }
    let home = machine.at_home("")?;
    let settings = files::text(&home.join(".m2/settings.xml")).unwrap_or_default();
    let chosen = pom::setting(&settings, "localRepository");
    let chosen = chosen.map(|path| path.replace("${user.home}", &home.to_string_lossy()));
    Some(chosen.map_or_else(|| home.join(".m2/repository"), PathBuf::from))
}

/// The properties that every run of Maven here gets as `-Dname=value`.
fn defined(machine: &Machine, project: &Path) -> HashMap<String, String> {
    let config =
        project.ancestors().find_map(|above| files::text(&above.join(".mvn/maven.config")));
    let options = [machine.text("MAVEN_OPTS"), config.as_deref(), machine.text("MAVEN_ARGS")];
    let options = options.into_iter().flatten().flat_map(str::split_whitespace);
    let pairs = options.filter_map(|option| option.strip_prefix("-D")?.split_once('='));
    pairs.map(|(name, value)| (name.to_owned(), value.to_owned())).collect()
}
