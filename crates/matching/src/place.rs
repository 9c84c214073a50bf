//! Compares the places that frames name with the places of sites.

use throwsite_model::{Language, Site};
use throwsite_paste::Frame;
use xxhash_rust::xxh3::xxh3_64;

use crate::{Filing, Tag};

pub(crate) fn hash(name: &str) -> u32 {
    xxh3_64(name.as_bytes()) as u32
}

/// A name without its package, module or enclosing types.
pub(crate) fn last_segment(name: &str) -> &str {
    name.rsplit(['.', ':', '\\', '$', '/', '#', '+']).find(|s| !s.is_empty()).unwrap_or(name)
}

/// The name by which a frame calls a site's function. JavaScript's call a constructor by its class.
pub(crate) fn function_of(site: &Site) -> Option<&str> {
    match (site.function.as_deref()?, &site.owner) {
        ("constructor", Some(owner)) => Some(last_segment(owner)),
        (function, _) => Some(last_segment(function)),
    }
}

/// A file, hashed.
pub(crate) struct Path {
    pub(crate) stem: u32,
    /// The nearest first.
    folders: Vec<u32>,
    pub(crate) language: Option<Language>,
    /// Paths inside a Node package or a crate lack its name, so any may have the same `index.js`.
    package: Option<u32>,
}

impl Path {
    /// A file of a repo, which may be named after the package that it holds.
    pub(crate) fn in_repo(repo: &str, path: &str) -> Path {
        let package = repo.strip_prefix("npm/").or(repo.strip_prefix("cargo/"));
        Path { package: package.map(package_hash), ..Path::of_file(path) }
    }

    pub(crate) fn of_file(path: &str) -> Path {
        let mut segments = path.rsplit('/');
        let name = segments.next().unwrap_or_default();
        let stem = name.split_once('.').map_or(name, |(stem, _)| stem);
        // Go's module cache puts the version into a folder's name.
        let folders = segments.filter(|folder| !matches!(*folder, "" | "."));
        let folders = folders.map(|folder| folder.split_once("@v").map_or(folder, |f| f.0));
        let folders = folders.map(hash).collect();
        Path { stem: hash(stem), folders, language: family(name), package: None }
    }

    /// A frame with no folders has its package stand for them, and with no file its class too.
    fn of_frame(frame: &Frame) -> Option<Path> {
        let owner = frame.owner.as_deref().unwrap_or_default();
        let is_class = |segment: &&str| segment.starts_with(char::is_uppercase);
        let segments = || owner.split(['.', '$']).filter(|segment| !segment.is_empty());
        let package = || segments().take_while(|segment| !is_class(segment));
        let Some(file) = &frame.path else {
            // Below a lower-case package, the first class names the file; else the last name does.
            let class = package().next().and_then(|_| segments().find(is_class));
            let stem = class.or(segments().next_back())?;
            let mut folders: Vec<_> = segments().take_while(|&s| s != stem).map(hash).collect();
            folders.reverse();
            return Some(Path { stem: hash(stem), folders, language: None, package: None });
        };
        let mut path = Path::of_file(file);
        path.package = installed_package(file, frame).map(package_hash);
        if path.folders.is_empty() && path.language == Some(Language::Java) {
            path.folders.extend(package().map(hash));
            path.folders.reverse();
        }
        Some(path)
    }

    /// For a record under its wording: the file's name.
    pub(crate) fn tag(&self) -> Tag {
        Tag(self.stem)
    }

    pub(crate) fn folder(&self) -> u32 {
        self.folders.first().copied().unwrap_or_default()
    }

    /// How surely a frame's file is this one, from 0 to 1, comparing from the right.
    pub(crate) fn agreement(&self, frame: &Path) -> f32 {
        let languages_differ = self.language.zip(frame.language).is_some_and(|(a, b)| a != b);
        let packages_differ = self.package.zip(frame.package).is_some_and(|(a, b)| a != b);
        if self.stem != frame.stem || languages_differ || packages_differ {
            return 0.0;
        }
        let shared = self.folders.iter().zip(&frame.folders).take_while(|(a, b)| a == b).count();
        let is_suffix = shared == self.folders.len().min(frame.folders.len());
        match shared {
            0 if is_suffix => 0.88,
            _ if is_suffix => 1.0,
            0 => 0.7,
            _ => 0.94 - 0.14 / shared as f32,
        }
    }
}

/// The package in whose folder npm or Cargo has put a frame's file.
fn installed_package<'a>(file: &'a str, frame: &'a Frame) -> Option<&'a str> {
    if let Some((_, inside)) = file.rsplit_once("node_modules/") {
        let (end, _) = inside.match_indices('/').nth(usize::from(inside.starts_with('@')))?;
        // Tools keep their own builds of any package in folders such as `.vite`.
        return Some(&inside[..end]).filter(|name| !name.starts_with('.'));
    }
    let (name, _) = frame.release.as_ref().filter(|_| file.contains("registry/src/"))?;
    Some(name)
}

/// The same for `@kiln/core` and for `@kiln~core`, as a repo's name has it.
fn package_hash(name: &str) -> u32 {
    hash(&name.replace('/', "~"))
}

/// The language of a file, with those that share a runtime as one.
fn family(name: &str) -> Option<Language> {
    Language::of_path(name).map(|language| match language {
        Language::Kotlin | Language::Scala => Language::Java,
        Language::TypeScript => Language::JavaScript,
        Language::Cpp => Language::C,
        other => other,
    })
}

/// A frame, or a logger's location, made ready for comparing.
pub(crate) struct Place<'a> {
    pub(crate) path: Path,
    pub(crate) function: Option<&'a str>,
    /// The innermost named type around the function.
    pub(crate) owner: Option<&'a str>,
    pub(crate) frame: &'a Frame,
    /// How many frames lie further in.
    pub(crate) depth: usize,
}

impl<'a> Place<'a> {
    pub(crate) fn new(frame: &'a Frame, depth: usize) -> Option<Place<'a>> {
        let is_named = |segment: &&str| segment.starts_with(|c: char| !c.is_ascii_digit());
        let owner = frame.owner.as_deref().and_then(|o| o.rsplit(['.', '$']).find(is_named));
        let function = frame.function.as_deref().map(last_segment);
        Some(Place { path: Path::of_frame(frame)?, function, owner, frame, depth })
    }

    /// Where its records are filed: in the frame's folder, or failing that in any.
    pub(crate) fn filings(&self) -> [Filing; 2] {
        let (file, function) = (self.path.stem, self.function.map(hash));
        [Some(self.path.folder()), None].map(|folder| Filing::Place { file, function, folder })
    }
}
