//! What a file's place in its tree says of it.

use std::collections::HashSet;

use throwsite_model::Language::{self, *};

use super::text;
use crate::Reason;

/// Files that mark the top of a project.
const MANIFESTS: &[&str] = &[
    "package.json",
    "pyproject.toml",
    "setup.py",
    "setup.cfg",
    "Cargo.toml",
    "go.mod",
    "pom.xml",
    "build.gradle",
    "build.gradle.kts",
    "build.sbt",
    "build.xml",
    "Gemfile",
    "composer.json",
    "configure.ac",
];
const MANIFEST_ENDINGS: &[&str] = &[".gemspec", ".sln", ".slnx"];

/// Folders of build output, each with a file that must lie beside it.
const BUILD_FOLDERS: &[(&str, &str)] = &[
    ("target/", "pom.xml"),
    ("target/", "Cargo.toml"),
    ("target/", "build.sbt"),
    ("build/generated/", "build.gradle"),
    ("build/generated/", "build.gradle.kts"),
    ("build/resources/", "build.gradle"),
    ("build/resources/", "build.gradle.kts"),
    ("build/lib/", "setup.py"),
    ("build/lib/", "pyproject.toml"),
    ("obj/", "obj/project.assets.json"),
];

/// What the tree's paths say about its folders. Each is named by its path with a closing `/`, and
/// the root by the empty text. Nothing above the root is known, so nothing there can count.
#[derive(Default)]
pub(crate) struct Layout<'a> {
    files: HashSet<&'a str>,
    project_tops: HashSet<&'a str>,
    python_packages: HashSet<&'a str>,
    /// Folders that a package manager filled.
    installed: HashSet<&'a str>,
    /// Folders whose `src/` holds JavaScript or TypeScript, from which their `dist/` is built.
    script_projects: HashSet<&'a str>,
    is_package: bool,
}

/// What a folder is by its name alone, wherever it lies.
pub(crate) fn by_folder_name(name: &str) -> Option<Reason> {
    match name {
        "node_modules" | "bower_components" => Some(Reason::Vendored),
        "__tests__" | "__mocks__" | "__fixtures__" | "testdata" => Some(Reason::Test),
        _ => name.starts_with('.').then_some(Reason::Hidden),
    }
}

/// What a folder is by its name, if it lies at the top of a project.
fn by_top_folder_name(name: &str, language: Option<Language>) -> Option<Reason> {
    match name.to_ascii_lowercase().trim_start_matches('_') {
        "test" | "tests" | "unittests" | "e2e" | "benches" | "benchmarks" => Some(Reason::Test),
        "spec" if language == Some(Ruby) => Some(Reason::Test),
        "example" | "examples" | "samples" | "demos" | "docs" => Some(Reason::Example),
        _ => None,
    }
}

/// Each folder on a path, outermost first, as its parent and its name.
fn folders(path: &str) -> impl Iterator<Item = (&str, &str)> {
    path.match_indices('/').map(|(end, _)| split(&path[..end]))
}

fn split(path: &str) -> (&str, &str) {
    path.split_at(path.rfind('/').map_or(0, |at| at + 1))
}

impl<'a> Layout<'a> {
    pub(crate) fn new(paths: impl Iterator<Item = &'a str>) -> Layout<'a> {
        let mut layout = Layout { project_tops: HashSet::from([""]), ..Layout::default() };
        for path in paths {
            layout.files.insert(path);
            let (folder, name) = split(path);
            let is_vendor = split(folder.trim_end_matches('/')).1 == "vendor";
            let set = match name {
                "__init__.py" => &mut layout.python_packages,
                "pyvenv.cfg" | ".cargo-checksum.json" => &mut layout.installed,
                "modules.txt" | "autoload.php" if is_vendor => &mut layout.installed,
                _ if MANIFESTS.contains(&name) => &mut layout.project_tops,
                _ if MANIFEST_ENDINGS.iter().any(|e| name.ends_with(e)) => &mut layout.project_tops,
                _ if matches!(Language::of_path(name), Some(JavaScript | TypeScript))
                    && !is_declaration(name) =>
                {
                    let sources = folders(path).filter(|(_, name)| *name == "src");
                    layout.script_projects.extend(sources.map(|(parent, _)| parent));
                    continue;
                }
                _ => continue,
            };
            set.insert(folder);
        }
        layout
    }

    /// A published package runs as it is, so nothing in it is left out for being generated.
    pub(crate) fn of_package(self) -> Layout<'a> {
        Layout { is_package: true, script_projects: HashSet::new(), ..self }
    }

    pub(crate) fn by_path(&self, path: &str) -> Option<Reason> {
        let language = Language::of_path(path);
        if let Some(reason) = self.not_written_here(path, language) {
            return Some(reason);
        }
        if let Some((module, set)) = source_set(path) {
            let is_example = |(_, name)| by_top_folder_name(name, None) == Some(Reason::Example);
            return match is_test_set(set) {
                true => Some(Reason::Test),
                false => folders(module).any(is_example).then_some(Reason::Example),
            };
        }
        by_file_name(split(path).1, language).or_else(|| match language {
            // Their folders are packages that others import, and only the text can tell which.
            Some(Java | Kotlin | Scala | Go) => None,
            _ => self.by_folders(path, language),
        })
    }

    pub(crate) fn by_text(&self, path: &str, language: Language, text: &str) -> Option<Reason> {
        // A resource designer's class says which message each of its properties stands for.
        if !self.is_package && text::is_generated(text) && !path.ends_with(".Designer.cs") {
            return Some(Reason::Generated);
        }
        if language == JavaScript && text::is_minified(text) {
            return Some(Reason::Minified);
        }
        // A JVM build says which of its own sources are tests, but not which native ones are.
        if matches!(language, Java | Kotlin | Scala) && source_set(path).is_some() {
            return None;
        }
        let by_folders = match language {
            Java | Kotlin | Scala => {
                let (folder, package) = (split(path).0, text::package(text).replace('.', "/"));
                let root = folder.strip_suffix(&format!("{package}/"));
                // A tree that starts inside the package has no folder above it.
                let inside = format!("{package}/").ends_with(folder);
                let root = if inside { "" } else { root.unwrap_or(folder) };
                let reason = folders(root).find_map(|(_, name)| by_top_folder_name(name, None));
                // What is under `src/` is shipped, even a base class with tests for others to run.
                if reason.is_none() && folders(root).last().is_some_and(|(_, name)| name == "src") {
                    return None;
                }
                reason
            }
            Go if text::package(text) == "main" => self.by_folders(path, Some(Go)),
            _ => None,
        };
        by_folders.or_else(|| text::is_test(path, language, text).then_some(Reason::Test))
    }

    fn not_written_here(&self, path: &str, language: Option<Language>) -> Option<Reason> {
        let has = |parent, name| self.files.contains(&*format!("{parent}{name}"));
        folders(path).find_map(|(parent, name)| {
            let (folder, rest) = (&path[..parent.len() + name.len() + 1], &path[parent.len()..]);
            let is_installed = self.installed.contains(folder)
                || (name == "site-packages" && has(parent, "os.py"))
                || (rest.starts_with("vendor/bundle/") && has(parent, "Gemfile"));
            let is_built = BUILD_FOLDERS
                .iter()
                .any(|(output, sign)| rest.starts_with(output) && has(parent, sign));
            let is_compiled = name == "dist"
                && matches!(language, Some(JavaScript | TypeScript))
                && self.script_projects.contains(parent);
            by_folder_name(name)
                .or(is_installed.then_some(Reason::Vendored))
                .or((is_built || is_compiled).then_some(Reason::Generated))
        })
    }

    fn by_folders(&self, path: &str, language: Option<Language>) -> Option<Reason> {
        folders(path).find_map(|(parent, name)| {
            if language == Some(CSharp) && name.contains('.') && name.ends_with("Tests") {
                return Some(Reason::Test);
            }
            let is_top = self.project_tops.contains(parent);
            // Inside a package, `test` is a module like any other.
            let is_importable = self.python_packages.contains(parent);
            by_top_folder_name(name, language).filter(|_| is_top && !is_importable)
        })
    }
}

/// The module and the set of a path in the JVM's layout, `module/src/set/java/…`.
fn source_set(path: &str) -> Option<(&str, &str)> {
    folders(path).filter(|(_, name)| *name == "src").find_map(|(module, _)| {
        let mut below = path[module.len()..].split('/').skip(1);
        let (set, kind) = (below.next()?, below.next()?);
        let kind = kind.trim_end_matches(|c: char| !c.is_ascii_alphabetic());
        let is_code = matches!(kind, "java" | "kotlin" | "scala" | "resources");
        (is_code || set == "main").then_some((module, set))
    })
}

fn is_test_set(set: &str) -> bool {
    matches!(set, "it" | "jmh")
        || set.starts_with("test")
        || ["Test", "Tests", "-test"].iter().any(|ending| set.ends_with(ending))
}

fn is_declaration(name: &str) -> bool {
    [".d.ts", ".d.mts", ".d.cts"].iter().any(|ending| name.ends_with(ending))
}

fn by_file_name(name: &str, language: Option<Language>) -> Option<Reason> {
    match language? {
        JavaScript | TypeScript if is_declaration(name) => Some(Reason::Generated),
        JavaScript | TypeScript => match name.rsplit_once('.')?.0.rsplit_once('.')?.1 {
            "test" | "spec" | "test-d" => Some(Reason::Test),
            "stories" => Some(Reason::Example),
            "min" => Some(Reason::Minified),
            _ => None,
        },
        Go => name.ends_with("_test.go").then_some(Reason::Test),
        Python => (name == "conftest.py").then_some(Reason::Test),
        _ => None,
    }
}
