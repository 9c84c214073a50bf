//! The Ruby that a project runs on: its standard library, and the folders that hold its gems.

use std::path::{Path, PathBuf};

use crate::files::{self, children};
use crate::machine::prefix;
use crate::{Code, Dependency, Machine, Search};

/// A folder of scripts has no Gemfile, but still runs on the standard library.
pub(crate) fn find_for_scripts(search: &mut Search) {
    if search.is_only_scripts("rb")
        && let Some(ruby) = Ruby::find(search.machine, search.project)
    {
        search.add(ruby.standard_library());
    }
}

pub(crate) struct Ruby {
    prefix: PathBuf,
    /// What its folders are named by: `3.3.0` for every 3.3.
    pub(crate) series: String,
}

impl Ruby {
    pub(crate) fn find(machine: &Machine, project: &Path) -> Option<Ruby> {
        let prefix = prefix(&machine.program("ruby", "ruby", project)?)?;
        let libraries = children(&prefix.join("lib/ruby")).into_iter();
        let series = libraries.map(|library| files::name(&library).to_owned());
        let series = series.filter(|name| name.starts_with(|c: char| c.is_ascii_digit()));
        Some(Ruby { series: series.max_by_key(|name| files::numbers(name))?, prefix })
    }

    pub(crate) fn standard_library(&self) -> Dependency {
        let library = self.prefix.join("lib/ruby").join(&self.series);
        Dependency::standard("ruby", self.version(&library).as_deref(), Code::Folder(library))
    }

    /// `rbconfig.rb` is in a folder named for the platform, which Debian keeps further up.
    fn version(&self, library: &Path) -> Option<String> {
        let of_debian = children(&self.prefix.join("lib")).into_iter();
        let of_debian = of_debian.map(|platform| platform.join("ruby").join(&self.series));
        let mut folders = children(library).into_iter().chain(of_debian);
        let config = folders.find_map(|folder| files::text(&folder.join("rbconfig.rb")))?;
        let part = |name| files::value(&config, &format!("CONFIG[\"{name}\"]"), '=');
        Some([part("MAJOR")?, part("MINOR")?, part("TEENY")?].join("."))
    }

    /// RubyGems' default path, with the folders that Debian adds to it.
    pub(crate) fn gem_homes(&self, machine: &Machine) -> Vec<PathBuf> {
        let data = machine.folder("XDG_DATA_HOME", ".local/share");
        let of_user =
            machine.at_home(".gem/ruby").into_iter().chain(data.map(|d| d.join("gem/ruby")));
        let shared = ["lib/ruby/gems", "../var/lib/gems", "share/rubygems-integration"];
        let homes = of_user.chain(shared.map(|path| self.prefix.join(path)));
        let for_any_ruby = self.prefix.join("share/rubygems-integration/all");
        homes.map(|home| home.join(&self.series)).chain([for_any_ruby]).collect()
    }
}
