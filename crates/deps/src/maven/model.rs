//! What a POM means once its parents, its properties and the BOMs that it imports have had a say.

use std::collections::{BTreeMap, HashMap, HashSet};
use std::path::{Path, PathBuf};
use std::rc::Rc;

use super::pom::{Entry, Pom};
use super::{FETCH, folder_of};
use crate::Search;

/// Ends a circle of parents, imports or properties.
const MAX_DEPTH: usize = 32;

pub(super) struct Model {
    pub(super) dependencies: Vec<Entry>,
    /// By their keys.
    pub(super) managed: HashMap<String, Entry>,
    pub(super) relocation: Option<Entry>,
}

pub(super) struct Models {
    pub(super) repository: PathBuf,
    /// The properties of the command line, which override a project's.
    defined: HashMap<String, String>,
    /// The coordinates of the modules that are built together, by their folders.
    projects: BTreeMap<PathBuf, Entry>,
    poms: HashMap<PathBuf, Option<Rc<Pom>>>,
    models: HashMap<PathBuf, Option<Rc<Model>>>,
    depth: usize,
}

impl Models {
    pub(super) fn new(repository: PathBuf, defined: HashMap<String, String>) -> Models {
        let (projects, poms, models) = <_>::default();
        Models { repository, defined, projects, poms, models, depth: 0 }
    }

    /// Adds a module, and the others of its build.
    pub(super) fn add_project(&mut self, search: &mut Search, folder: &Path) {
        let mut queue = vec![folder.to_owned()];
        while let Some(folder) = queue.pop() {
            let Ok(folder) = folder.canonicalize() else { continue };
            if self.projects.contains_key(&folder) {
                continue;
            }
            let file = folder.join("pom.xml");
            let Some(pom) = self.pom(search, &file) else { continue };
            queue.extend(pom.modules.iter().map(|module| folder.join(module)));
            queue.extend(
                self.parent_beside(search, &file, &pom).and_then(|p| Some(p.parent()?.to_owned())),
            );
            let lineage = self.lineage(search, &file);
            let properties = self.properties(&lineage, &file);
            self.projects.insert(folder, filled(&pom.own, &properties));
        }
    }

    pub(super) fn projects(&self) -> impl Iterator<Item = &PathBuf> {
        self.projects.keys()
    }

    pub(super) fn project(&self, group: &str, artifact: &str, version: &str) -> Option<PathBuf> {
        let mut all = self.projects.iter();
        let found = all.find(|(_, own)| {
            own.artifact == artifact && own.group == group && own.version == version
        });
        found.map(|(folder, _)| folder.clone())
    }

    pub(super) fn of_folder(&mut self, search: &mut Search, folder: &Path) -> Option<Rc<Model>> {
        self.model(search, &folder.join("pom.xml"))
    }

    pub(super) fn of_repository(
        &mut self,
        search: &mut Search,
        entry: &Entry,
    ) -> Option<Rc<Model>> {
        self.model(search, &self.file_of(entry))
    }

    fn file_of(&self, Entry { group, artifact, version, .. }: &Entry) -> PathBuf {
        match self.project(group, artifact, version) {
            Some(folder) => folder.join("pom.xml"),
            None => folder_of(&self.repository, group, artifact, version)
                .join(format!("{artifact}-{version}.pom")),
        }
    }

    fn pom(&mut self, search: &mut Search, file: &Path) -> Option<Rc<Pom>> {
        let read =
            || Pom::parse(&search.text(file)?).map_err(|e| search.warn(file, e)).ok().map(Rc::new);
        self.poms.entry(file.to_owned()).or_insert_with(read).clone()
    }

    fn parent_beside(&mut self, search: &mut Search, file: &Path, pom: &Pom) -> Option<PathBuf> {
        let parent = pom.parent.as_ref().filter(|_| !file.starts_with(&self.repository))?;
        let path = file.parent()?.join(&pom.parent_path).canonicalize().ok()?;
        let path = if path.is_dir() { path.join("pom.xml") } else { path };
        let own = &self.pom(search, &path)?.own;
        (own.artifact == parent.artifact && own.version == parent.version).then_some(path)
    }

    /// A POM, then its parent, and so on.
    fn lineage(&mut self, search: &mut Search, file: &Path) -> Vec<Rc<Pom>> {
        let (mut lineage, mut file) = (Vec::new(), file.to_owned());
        while let Some(pom) = self.pom(search, &file).filter(|_| lineage.len() < MAX_DEPTH) {
            lineage.push(pom.clone());
            let Some(parent) = &pom.parent else { break };
            file = self.parent_beside(search, &file, &pom).unwrap_or_else(|| self.file_of(parent));
        }
        lineage
    }

    fn properties(&self, lineage: &[Rc<Pom>], file: &Path) -> HashMap<String, String> {
        let mut all: HashMap<_, _> =
            lineage.iter().rev().flat_map(|pom| pom.properties.clone()).collect();
        if !file.starts_with(&self.repository) {
            all.extend(self.defined.clone());
        }
        for pom in lineage.iter().take(1) {
            let owners = [("", Some(&pom.own)), ("parent.", pom.parent.as_ref())];
            for (owner, entry) in
                owners.into_iter().filter_map(|(owner, entry)| Some((owner, entry?)))
            {
                let values = [
                    ("groupId", &entry.group),
                    ("artifactId", &entry.artifact),
                    ("version", &entry.version),
                ];
                for (name, value) in values {
                    all.insert(format!("project.{owner}{name}"), value.clone());
                    all.insert(format!("pom.{owner}{name}"), value.clone());
                    all.entry(format!("{owner}{name}")).or_insert_with(|| value.clone());
                }
            }
        }
        all
    }

    fn model(&mut self, search: &mut Search, file: &Path) -> Option<Rc<Model>> {
        if !self.models.contains_key(file) && self.depth < MAX_DEPTH {
            self.models.insert(file.to_owned(), None);
            self.depth += 1;
            let model = self.build(search, file).map(Rc::new);
            self.depth -= 1;
            self.models.insert(file.to_owned(), model);
        }
        self.models.get(file)?.clone()
    }

    fn build(&mut self, search: &mut Search, file: &Path) -> Option<Model> {
        let lineage = self.lineage(search, file);
        if let Some(parent) = &lineage.last()?.parent {
            lacks(search, file, parent);
        }
        let properties = self.properties(&lineage, file);
        let inherited = |list: fn(&Pom) -> &[Entry]| {
            let mut seen = HashSet::new();
            let entries =
                lineage.iter().flat_map(|pom| list(pom)).map(|entry| filled(entry, &properties));
            entries.filter(|entry| seen.insert(entry.key())).collect::<Vec<_>>()
        };
        let (imports, own): (Vec<_>, Vec<_>) =
            inherited(|pom| &pom.managed).into_iter().partition(|entry| entry.scope == "import");
        let mut managed: HashMap<_, _> =
            own.into_iter().map(|entry| (entry.key(), entry)).collect();
        for import in imports {
            let bom = self.of_repository(search, &import);
            if bom.is_none() {
                lacks(search, file, &import);
            }
            for (key, entry) in bom.iter().flat_map(|bom| &bom.managed) {
                managed.entry(key.clone()).or_insert_with(|| entry.clone());
            }
        }
        let complete = |entry: Entry| {
            let key = entry.key();
            entry.completed_by(managed.get(&key))
        };
        let dependencies = inherited(|pom| &pom.dependencies).into_iter().map(complete).collect();
        let relocation = lineage[0].relocation.as_ref().map(|place| filled(place, &properties));
        Some(Model { dependencies, managed, relocation })
    }
}

/// Without a parent or a BOM of the project's own, versions are unknown or wrong.
fn lacks(search: &mut Search, file: &Path, Entry { group, artifact, version, .. }: &Entry) {
    if file.starts_with(search.project) && file.ends_with("pom.xml") {
        let project = search.project;
        search.warn(
            project,
            format!("the POM {group}:{artifact}:{version} is not on this machine; run `{FETCH}`"),
        );
    }
}

fn filled(entry: &Entry, properties: &HashMap<String, String>) -> Entry {
    let mut entry = entry.clone();
    let Entry { group, artifact, version, kind, classifier, scope, exclusions, .. } = &mut entry;
    let excluded = exclusions.iter_mut().flat_map(|(group, artifact)| [group, artifact]);
    for text in [group, artifact, version, kind, classifier, scope].into_iter().chain(excluded) {
        for _ in 0..MAX_DEPTH {
            let Some((before, rest)) = text.split_once("${") else { break };
            let Some((name, after)) = rest.split_once('}') else { break };
            let Some(value) = properties.get(name) else { break };
            *text = [before, value, after].concat();
        }
    }
    entry
}
