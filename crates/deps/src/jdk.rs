//! Java's standard library, which a JDK ships as `src.zip`.

use std::path::Path;

use crate::machine::prefix;
use crate::{Code, Dependency, Search, files};

pub(crate) fn find(search: &mut Search, project: &Path) {
    let on_path = || prefix(&search.machine.program("javac", "java", project)?);
    let Some(home) = search.machine.path("JAVA_HOME").or_else(on_path) else { return };
    // Up to JDK 8 it lies at the top.
    let archives = ["lib/src.zip", "src.zip"].map(|path| home.join(path));
    let Some(archive) = archives.into_iter().find(|path| path.is_file()) else { return };
    let release = files::text(&home.join("release")).unwrap_or_default();
    let version = files::value(&release, "JAVA_VERSION", '=');
    search.add(Dependency::standard("jdk", version, Code::Archive(archive)));
}
