//! Which Python environment a project runs in, and where that keeps its libraries.

use std::path::{Path, PathBuf};

use base64::Engine;
use base64::engine::general_purpose::URL_SAFE;
use sha2::{Digest, Sha256};

use super::text_in;
use crate::files::{self, children};
use crate::machine::prefix;
use crate::{Dependency, Machine, Search};

const VIRTUAL: &str = "pyvenv.cfg";

/// The parts of `lib/python3.x` that no program imports as the standard library.
const NOT_STANDARD: [&str; 11] = [
    "site-packages",
    "dist-packages",
    "test",
    "idlelib",
    "lib2to3",
    "turtledemo",
    "pydoc_data",
    "ctypes/test",
    "distutils/tests",
    "tkinter/test",
    "unittest/test",
];

#[derive(PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct Environment {
    prefix: PathBuf,
    /// Such as `python3.12`, where the prefix may hold several.
    interpreter: Option<String>,
    /// Whether nothing ties it to this project.
    pub(super) is_shared: bool,
}

pub(crate) fn is_environment(folder: &Path) -> bool {
    folder.join(VIRTUAL).is_file() || folder.join("conda-meta").is_dir()
}

impl Environment {
    pub(super) fn of(search: &Search, folder: &Path) -> Option<Environment> {
        let machine = search.machine;
        let active = ["VIRTUAL_ENV", "CONDA_PREFIX"].iter().find_map(|name| machine.path(name));
        let active = active.and_then(|prefix| prefix.canonicalize().ok());
        let own = (active.clone().filter(|prefix| prefix.starts_with(folder)))
            .or_else(|| beside(search, folder))
            .or_else(|| of_poetry(machine, folder))
            .or_else(|| of_pipenv(machine, folder))
            .or_else(|| of_conda(machine, folder));
        let is_shared = own.is_none();
        if let Some(prefix) = own.or(active) {
            return Some(Environment { prefix, interpreter: None, is_shared });
        }
        let program =
            ["python3", "python"].iter().find_map(|name| machine.program(name, "python", folder));
        Environment::of_program(&program?)
    }

    fn of_program(program: &Path) -> Option<Environment> {
        let interpreter = Some(files::name(program).to_owned()).filter(|name| name.contains("3."));
        let prefix = if cfg!(windows) { program.parent()?.to_owned() } else { prefix(program)? };
        Some(Environment { prefix, interpreter, is_shared: true })
    }

    /// The installation that a virtual environment was made from.
    fn base(&self) -> Option<Environment> {
        let config = files::text(&self.prefix.join(VIRTUAL))?;
        let interpreter = self.library().map(|library| files::name(&library).to_owned());
        let home = Path::new(files::value(&config, "home", '=')?);
        // The link leads further than `home`, which may be a folder of links itself.
        let linked = self.prefix.join("bin/python").canonicalize().ok();
        let program = linked.filter(|real| !real.starts_with(&self.prefix));
        let base = Environment::of_program(&program.unwrap_or(home.join("python")))?;
        Some(Environment { interpreter, ..base })
    }

    /// `lib/python3.12`, or `Lib` on Windows.
    fn library(&self) -> Option<PathBuf> {
        let all = ["lib", "lib64"].iter().flat_map(|lib| children(&self.prefix.join(lib)));
        let fits = |path: &PathBuf| match &self.interpreter {
            Some(interpreter) => files::name(path) == interpreter,
            None => ["python3.", "pypy3."].iter().any(|start| files::name(path).starts_with(start)),
        };
        let best = all
            .filter(fits)
            .max_by_key(|path| (files::numbers(files::name(path)), path.join("os.py").is_file()));
        best.or(Some(self.prefix.join("Lib")).filter(|path| path.is_dir()))
    }

    /// Where distributions are installed, in the order in which an import finds them.
    pub(super) fn site_folders(&self, machine: &Machine) -> Vec<PathBuf> {
        let Some(library) = self.library() else { return Vec::new() };
        let python = files::name(&library);
        let below = |lib: &str, name: &str| self.prefix.join(lib).join(python).join(name);
        let mut folders = vec![library.join("site-packages")];
        folders.extend(["lib", "lib64"].map(|lib| below(lib, "site-packages")));
        match files::text(&self.prefix.join(VIRTUAL)) {
            Some(config)
                if files::value(&config, "include-system-site-packages", '=') == Some("true") =>
            {
                let base = self.base().filter(|base| !base.prefix.join(VIRTUAL).exists());
                folders.extend(base.iter().flat_map(|base| base.site_folders(machine)));
            }
            Some(_) => {}
            None => {
                let of_user = machine.folder("PYTHONUSERBASE", ".local");
                folders.splice(
                    ..0,
                    of_user.map(|base| base.join("lib").join(python).join("site-packages")),
                );
                let of_debian = self.prefix.join("lib/python3/dist-packages");
                folders.extend([below("local/lib", "dist-packages"), of_debian]);
            }
        }
        let mut real: Vec<_> = folders.iter().filter_map(|path| path.canonicalize().ok()).collect();
        real.dedup();
        real
    }

    pub(super) fn standard_library(&self) -> Option<Dependency> {
        let base = self.base();
        let base = base.as_ref().unwrap_or(self);
        let library = base.library().filter(|library| library.join("os.py").is_file())?;
        // The header is right even after an upgrade, which leaves `pyvenv.cfg` as it was.
        let include = base.prefix.join("include");
        let header = text_in(&include.join(files::name(&library)), "patchlevel.h")
            + &text_in(&include, "patchlevel.h");
        let defined = header
            .lines()
            .find_map(|line| line.strip_prefix("#define PY_VERSION ")?.split('"').nth(1));
        let config = text_in(&self.prefix, VIRTUAL);
        let recorded =
            ["version", "version_info"].iter().find_map(|key| files::value(&config, key, '='));
        let recorded =
            recorded.map(|version| version.split('.').take(3).collect::<Vec<_>>().join("."));
        let version = defined.or(recorded.as_deref());
        Some(Dependency::standard("python", version, files::all_but(library, &NOT_STANDARD)))
    }
}

/// An environment in the folder, or in one above it that is of the same project or workspace.
fn beside(search: &Search, folder: &Path) -> Option<PathBuf> {
    let is_related =
        |above: &&Path| above.starts_with(search.project) || above.join("uv.lock").is_file();
    folder.ancestors().filter(is_related).find_map(|above| {
        let named =
            search.machine.text("UV_PROJECT_ENVIRONMENT").into_iter().chain([".venv", "venv"]);
        let mut all = named.map(|name| above.join(name)).chain(children(above));
        all.find(|path| is_environment(path))?.canonicalize().ok()
    })
}

/// Poetry names an environment `PROJECT-DIGEST-py3.12`, by a digest of the project's path.
fn of_poetry(machine: &Machine, folder: &Path) -> Option<PathBuf> {
    let cache = machine.path("POETRY_CACHE_DIR").or_else(|| match std::env::consts::OS {
        "windows" => Some(machine.path("LOCALAPPDATA")?.join("pypoetry/Cache")),
        "macos" => machine.at_home("Library/Caches/pypoetry"),
        _ => Some(machine.folder("XDG_CACHE_HOME", ".cache")?.join("pypoetry")),
    });
    let home =
        machine.path("POETRY_VIRTUALENVS_PATH").or_else(|| Some(cache?.join("virtualenvs")))?;
    let path = match cfg!(windows) {
        true => folder.to_str()?.trim_start_matches(r"\\?\").to_lowercase(),
        false => folder.to_str()?.to_owned(),
    };
    let mark = format!("-{:.8}-py", URL_SAFE.encode(Sha256::digest(path)));
    // `poetry env use` notes its choice among them.
    let choices = files::settings(&home.join("envs.toml")).unwrap_or_default();
    let chosen = choices.iter().find(|(name, _)| format!("{name}-py").ends_with(&mark));
    let minor = chosen.and_then(|(_, choice)| choice.get("minor")?.as_str()).unwrap_or_default();
    children(&home).into_iter().find(|path| files::name(path).contains(&format!("{mark}{minor}")))
}

/// Pipenv writes the project's path into its environment.
fn of_pipenv(machine: &Machine, folder: &Path) -> Option<PathBuf> {
    let homes = [
        machine.folder("WORKON_HOME", ".local/share/virtualenvs"),
        machine.at_home(".virtualenvs"),
    ];
    let mut all = homes.iter().flatten().flat_map(|home| children(home));
    all.find(|prefix| Path::new(text_in(prefix, ".project").trim()) == folder)
}

/// `environment.yml` gives a name, and conda keeps a list of the environments that it made.
fn of_conda(machine: &Machine, folder: &Path) -> Option<PathBuf> {
    let file = files::text(&folder.join("environment.yml"))?;
    let name = files::value(&file, "name", ':')?;
    let all = files::text(&machine.at_home(".conda/environments.txt")?)?;
    all.lines()
        .map(PathBuf::from)
        .find(|prefix| files::name(prefix) == name && is_environment(prefix))
}
