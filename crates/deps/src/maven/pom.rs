//! One POM, as it is written.

use std::collections::HashMap;

use roxmltree::{Document, Node, ParsingOptions};

/// A `<dependency>`, or anything else that has coordinates. What it does not say is empty.
#[derive(Clone, Default)]
pub(super) struct Entry {
    pub(super) group: String,
    pub(super) artifact: String,
    pub(super) version: String,
    pub(super) kind: String,
    pub(super) classifier: String,
    pub(super) scope: String,
    pub(super) is_optional: bool,
    /// Each is a group and an artifact, or `*` for any.
    pub(super) exclusions: Vec<(String, String)>,
}

#[derive(Clone, Default)]
pub(super) struct Pom {
    /// With the group and the version that it takes from its parent.
    pub(super) own: Entry,
    pub(super) parent: Option<Entry>,
    pub(super) parent_path: String,
    pub(super) relocation: Option<Entry>,
    pub(super) modules: Vec<String>,
    pub(super) properties: HashMap<String, String>,
    pub(super) dependencies: Vec<Entry>,
    pub(super) managed: Vec<Entry>,
}

impl Entry {
    fn read(node: Node) -> Entry {
        let exclusion = |node| (text(node, "groupId"), text(node, "artifactId"));
        Entry {
            group: text(node, "groupId"),
            artifact: text(node, "artifactId"),
            version: text(node, "version"),
            kind: text(node, "type"),
            classifier: text(node, "classifier"),
            scope: text(node, "scope"),
            is_optional: text(node, "optional") == "true",
            exclusions: items(node, &["exclusions"]).map(exclusion).collect(),
        }
    }

    /// Of the entries with one key, a build has only one.
    pub(super) fn key(&self) -> String {
        let kind = if self.kind.is_empty() { "jar" } else { &self.kind };
        format!("{}:{}:{kind}:{}", self.group, self.artifact, self.classifier)
    }

    /// A POM's own management only fills in what its dependency leaves open.
    pub(super) fn completed_by(mut self, managed: Option<&Entry>) -> Entry {
        if let Some(managed) = managed {
            self.version = either(&self.version, &managed.version);
            self.scope = either(&self.scope, &managed.scope);
            if self.exclusions.is_empty() {
                self.exclusions.clone_from(&managed.exclusions);
            }
        }
        self
    }

    /// The management of the project that is built decides for all indirect dependencies.
    pub(super) fn overridden_by(mut self, managed: Option<&Entry>) -> Entry {
        if let Some(managed) = managed {
            self.version = either(&managed.version, &self.version);
            self.exclusions.extend_from_slice(&managed.exclusions);
        }
        self
    }

    pub(super) fn moved_to(self, place: &Entry) -> Entry {
        Entry {
            group: either(&place.group, &self.group),
            artifact: either(&place.artifact, &self.artifact),
            version: either(&place.version, &self.version),
            ..self
        }
    }
}

impl Pom {
    pub(super) fn parse(xml: &str) -> Result<Pom, roxmltree::Error> {
        let options = ParsingOptions { allow_dtd: true, ..ParsingOptions::default() };
        let xml = without_html_entities(xml);
        let document = Document::parse_with_options(xml.trim_start(), options)?;
        let project = document.root_element();
        let parent = child(project, &["parent"]);
        let mut pom = Pom {
            own: parent.map(Entry::read).unwrap_or_default().moved_to(&Entry::read(project)),
            parent: parent.map(Entry::read),
            parent_path: either(&parent.map(|p| text(p, "relativePath")).unwrap_or_default(), ".."),
            relocation: child(project, &["distributionManagement", "relocation"]).map(Entry::read),
            ..Pom::default()
        };
        let is_default = |profile: &Node| {
            child(*profile, &["activation"]).is_some_and(|a| text(a, "activeByDefault") == "true")
        };
        for part in [project].into_iter().chain(items(project, &["profiles"]).filter(is_default)) {
            let property = |node: Node| (node.tag_name().name().to_owned(), content(node));
            pom.properties.extend(items(part, &["properties"]).map(property));
            pom.modules.extend(items(part, &["modules"]).map(content));
            pom.dependencies.extend(items(part, &["dependencies"]).map(Entry::read));
            pom.managed
                .extend(items(part, &["dependencyManagement", "dependencies"]).map(Entry::read));
        }
        Ok(pom)
    }
}

/// Maven knows HTML's entities, and old POMs use them in people's names. No coordinate has any.
fn without_html_entities(xml: &str) -> String {
    xml.replace('&', "")
}

/// A value at the top of `settings.xml`.
pub(super) fn setting(xml: &str, name: &str) -> Option<String> {
    let document = Document::parse(xml).ok()?;
    child(document.root_element(), &[name]).map(content).filter(|value| !value.is_empty())
}

fn either(first: &str, second: &str) -> String {
    if first.is_empty() { second } else { first }.to_owned()
}

fn child<'a, 'i>(node: Node<'a, 'i>, path: &[&str]) -> Option<Node<'a, 'i>> {
    path.iter().try_fold(node, |node, name| node.children().find(|c| c.tag_name().name() == *name))
}

fn items<'a, 'i>(node: Node<'a, 'i>, path: &[&str]) -> impl Iterator<Item = Node<'a, 'i>> {
    child(node, path).into_iter().flat_map(|list| list.children()).filter(Node::is_element)
}

fn text(node: Node, name: &str) -> String {
    child(node, &[name]).map(content).unwrap_or_default()
}

fn content(node: Node) -> String {
    let pieces = node.children().filter(Node::is_text).filter_map(|piece| piece.text());
    pieces.collect::<String>().trim().to_owned()
}
