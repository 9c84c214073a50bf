//! Finds the versions that a project has installed, and where their code is.
//!
//! It only reads files. A package manager, an interpreter or a build tool would run the project's
//! own code, through a wrapper, a plugin or a start-up file, and may use the network.

mod bundler;
mod cargo;
mod composer;
mod dependency;
mod files;
mod go;
mod gradle;
mod jdk;
mod machine;
mod maven;
mod node;
mod python;
mod ruby;
mod rust;
mod search;

use std::path::Path;

use throwsite_source::Ecosystem;

pub use dependency::{Code, Dependency, Fetch};
pub use files::files_in;
pub use machine::Machine;
pub use search::Found;

use search::Search;

/// What the project in this folder depends on. The path must be canonical.
pub fn find(project: &Path, machine: &Machine) -> Found {
    let mut search = Search::new(project, machine);
    let ecosystems = [
        bundler::find,
        cargo::find,
        composer::find,
        go::find,
        gradle::find,
        maven::find,
        node::find,
    ];
    for find in ecosystems {
        find(&mut search);
    }
    // Last, because a stray script counts for less in a project of another language.
    ruby::find_for_scripts(&mut search);
    python::find(&mut search);
    search.finish()
}
