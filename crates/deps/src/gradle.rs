//! Gradle: its lock files give the versions, and its cache has the JARs.
//!
//! A build script is a program, so without a lock file nothing says which versions it chose.

use std::path::{Path, PathBuf};

use crate::files::{self, children};
use crate::{Code, Search, jdk, maven};

const SCRIPTS: [&str; 4] =
    ["build.gradle", "build.gradle.kts", "settings.gradle", "settings.gradle.kts"];

const NO_LOCK: &str = "only a gradle.lockfile says which versions Gradle chose; add \
    `dependencyLocking { lockAllConfigurations() }` to the build script, and run \
    `gradle dependencies --write-locks`";

pub(crate) fn find(search: &mut Search) {
    let folders = search.folders_with(&SCRIPTS);
    let Some(top) = folders.first() else { return };
    let cache = search.machine.folder("GRADLE_USER_HOME", ".gradle");
    let cache = cache.map(|home| home.join("caches/modules-2/files-2.1"));
    // `mavenLocal()` is read in place.
    let of_maven = maven::local_repository(search.machine, top);
    let mut is_locked = false;
    for folder in &folders {
        let Some(lock) = search.text(&folder.join("gradle.lockfile")) else { continue };
        is_locked = true;
        for [group, artifact, version] in lock.lines().filter_map(on_classpath) {
            let cached = cache.iter().map(|cache| cache.join(group).join(artifact).join(version));
            let local =
                of_maven.iter().map(|root| maven::folder_of(root, group, artifact, version));
            // The cache has each file in a folder named by its digest.
            let folders = cached.flat_map(|folder| children(&folder)).chain(local);
            let files: Vec<_> = folders.flat_map(|folder| children(&folder)).collect();
            if let Some(code) = code_among(&files, &format!("{artifact}-{version}"), top) {
                search.add(maven::dependency(group, artifact, version, code));
            }
        }
    }
    if !is_locked && !top.join("pom.xml").is_file() {
        search.warn(top, NO_LOCK);
    }
    jdk::find(search, top);
}

/// Reads `group:artifact:version=configuration,…`. The build's own tools are on no such path.
fn on_classpath(line: &str) -> Option<[&str; 3]> {
    let (module, configurations) = line.split_once('=').filter(|_| !line.starts_with('#'))?;
    let runs =
        |name: &str| ["runtimeclasspath", "compileclasspath"].iter().any(|end| name.ends_with(end));
    configurations.trim().to_lowercase().split(',').any(runs).then_some(())?;
    module.split(':').collect::<Vec<_>>().try_into().ok()
}

/// Nothing for a module that has no code: a platform, or one that only points at its variants.
fn code_among(files: &[PathBuf], stem: &str, project: &Path) -> Option<Code> {
    let named =
        |ending: &str| files.iter().find(|path| files::name(path) == format!("{stem}{ending}"));
    if let Some(jar) = named(".jar") {
        return Some(Code::Archive(jar.clone()));
    }
    let text = |ending: &str| files::text(named(ending)?);
    let has = |ending: &str, mark: &str| text(ending).is_some_and(|text| text.contains(mark));
    let has_no_jar = named(".aar").is_some()
        || has(".pom", "<packaging>pom</packaging>")
        || has(".module", "\"available-at\"")
        || has(".module", "\"org.gradle.category\": \"platform\"");
    (!has_no_jar).then(|| Code::missing("gradle build", project))
}
