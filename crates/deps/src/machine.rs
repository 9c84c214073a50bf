//! The environment variables that say where tools keep their files.

use std::collections::HashMap;
use std::env;
use std::ffi::OsString;
use std::path::{Path, PathBuf};

use crate::files;

pub struct Machine {
    variables: HashMap<String, OsString>,
}

impl FromIterator<(String, OsString)> for Machine {
    fn from_iter<I: IntoIterator<Item = (String, OsString)>>(variables: I) -> Machine {
        Machine {
            variables: variables.into_iter().filter(|(_, value)| !value.is_empty()).collect(),
        }
    }
}

impl Machine {
    pub fn this() -> Machine {
        // Windows ignores the case of a name, and writes `Path`.
        let name = |name: OsString| {
            name.into_string().ok().map(|name| match cfg!(windows) {
                true => name.to_uppercase(),
                false => name,
            })
        };
        env::vars_os().filter_map(|(key, value)| Some((name(key)?, value))).collect()
    }

    pub(crate) fn text(&self, variable: &str) -> Option<&str> {
        self.variables.get(variable)?.to_str()
    }

    pub(crate) fn path(&self, variable: &str) -> Option<PathBuf> {
        self.variables.get(variable).map(PathBuf::from)
    }

    pub(crate) fn paths(&self, variable: &str) -> Vec<PathBuf> {
        self.variables.get(variable).into_iter().flat_map(env::split_paths).collect()
    }

    pub(crate) fn at_home(&self, path: &str) -> Option<PathBuf> {
        Some(self.path(if cfg!(windows) { "USERPROFILE" } else { "HOME" })?.join(path))
    }

    /// The folder that a variable names, or else its default in the home folder.
    pub(crate) fn folder(&self, variable: &str, default: &str) -> Option<PathBuf> {
        self.path(variable).or_else(|| self.at_home(default))
    }

    /// Where the real file of a program is, when it is started in `folder`. `tool` is what version
    /// managers call it.
    pub(crate) fn program(&self, name: &str, tool: &str, folder: &Path) -> Option<PathBuf> {
        let file = format!("{name}{}", env::consts::EXE_SUFFIX);
        let on_path = self.paths("PATH").into_iter().filter(|bin| bin.join(&file).is_file());
        let mut real = on_path.filter_map(|bin| match files::name(&bin) {
            "shims" => Some(self.managed(bin.parent()?, tool, folder)?.join("bin")),
            _ => Some(bin),
        });
        real.find_map(|bin| bin.join(&file).canonicalize().ok())
    }

    /// The installation to which a shim of pyenv, rbenv or asdf would hand over.
    fn managed(&self, manager: &Path, tool: &str, folder: &Path) -> Option<PathBuf> {
        let first_word = |text: &str| text.split_whitespace().next().map(str::to_owned);
        if manager.join("installs").is_dir() {
            let mut folders = folder.ancestors().map(Path::to_owned).chain(self.at_home(""));
            let version = folders.find_map(|folder| {
                first_word(files::value(&files::text(&folder.join(".tool-versions"))?, tool, ' ')?)
            })?;
            return Some(manager.join("installs").join(tool).join(version));
        }
        let variable = format!("{}_VERSION", files::name(manager).trim_start_matches('.'));
        let chosen = self.text(&variable.to_uppercase()).map(str::to_owned).or_else(|| {
            let local = folder.ancestors().map(|folder| folder.join(format!(".{tool}-version")));
            local.chain([manager.join("version")]).find_map(|file| files::text(&file))
        })?;
        let version = first_word(chosen.split(':').next()?)?;
        // `3.12` stands for the latest `3.12.x`.
        let fits =
            |path: &PathBuf| format!("{}.", files::name(path)).starts_with(&format!("{version}."));
        let installed = files::children(&manager.join("versions")).into_iter().filter(fits);
        installed.max_by_key(|path| files::numbers(files::name(path)))
    }
}

/// The folder above the `bin/` of a program.
pub(crate) fn prefix(program: &Path) -> Option<PathBuf> {
    Some(program.parent()?.parent()?.to_owned())
}
