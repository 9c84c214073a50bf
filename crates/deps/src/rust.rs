//! Rust's standard library, which the `rust-src` component puts into a toolchain.

use std::path::{Path, PathBuf};

use toml::Value;

use crate::files::{self, at};
use crate::machine::prefix;
use crate::{Code, Dependency, Machine, Search};

/// The crates whose panics and errors a program sees, by the paths that its backtrace gives.
const CRATES: [&str; 3] = ["library/alloc/src/", "library/core/src/", "library/std/src/"];

pub(crate) fn find(search: &mut Search, workspace: &Path) {
    let managed = rustup_toolchain(search.machine, workspace);
    let on_path = || prefix(&search.machine.program("rustc", "rust", workspace)?);
    let Some(toolchain) = managed.clone().or_else(on_path) else { return };
    let root = toolchain.join("lib/rustlib/src/rust");
    let code = match root.join("library").is_dir() {
        true => Code::Parts { root, parts: CRATES.map(str::to_owned).into() },
        false if managed.is_some() => Code::missing("rustup component add rust-src", workspace),
        false => return,
    };
    search.add(Dependency::standard("rust", version(&toolchain).as_deref(), code));
}

/// Chooses as rustup does: the variable, the nearest override or toolchain file, the default.
fn rustup_toolchain(machine: &Machine, workspace: &Path) -> Option<PathBuf> {
    let home = machine.folder("RUSTUP_HOME", ".rustup")?;
    let settings = files::settings(&home.join("settings.toml"))?;
    let setting = |keys: &[&str]| at(&settings, keys).and_then(Value::as_str).map(str::to_owned);
    let in_file = |path: PathBuf| match files::settings(&path) {
        Some(file) => Some(at(&file, &["toolchain", "channel"])?.as_str()?.to_owned()),
        None => Some(files::text(&path)?.trim().to_owned()),
    };
    let for_folder = |folder: &Path| {
        setting(&["overrides", folder.to_str()?])
            .or_else(|| in_file(folder.join("rust-toolchain")))
            .or_else(|| in_file(folder.join("rust-toolchain.toml")))
    };
    let chosen = machine.text("RUSTUP_TOOLCHAIN").map(str::to_owned);
    let chosen = chosen.or_else(|| workspace.ancestors().find_map(for_folder));
    let channel = chosen.or_else(|| setting(&["default_toolchain"]))?;
    // A host may follow the channel. A date after it makes another channel.
    files::children(&home.join("toolchains")).into_iter().find(|toolchain| {
        let rest = files::name(toolchain).strip_prefix(&channel);
        let is_host = |host: &str| host.starts_with(char::is_alphabetic);
        rest.is_some_and(|rest| rest.is_empty() || rest.strip_prefix('-').is_some_and(is_host))
    })
}

/// `1.95.0`, or with its commit where many builds share the number: `1.97.0-nightly+59807616e`.
fn version(toolchain: &Path) -> Option<String> {
    let manifest = files::text(&toolchain.join("lib/rustlib/multirust-channel-manifest.toml"))?;
    let about = files::value(manifest.split_once("[pkg.rustc]")?.1, "version", '=')?;
    let (number, build) = about.split_once(" (")?;
    Some(match number.contains('-') {
        true => format!("{number}+{}", build.split(' ').next()?),
        false => number.to_owned(),
    })
}
