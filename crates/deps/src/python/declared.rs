//! What a Python project says that it needs.

use std::collections::HashSet;
use std::path::{Path, PathBuf};

use toml::{Table, Value};

use super::KIND;
use crate::Search;
use crate::files::at;

pub(super) struct Declared {
    pub(super) folder: PathBuf,
    pub(super) requirements: Vec<Requirement>,
}

pub(super) struct Requirement {
    pub(super) name: String,
    /// The one version that it allows, or else its range, which may be empty.
    pub(super) version: String,
    /// Whether every installation has it, whatever its platform and its extras.
    pub(super) is_certain: bool,
}

impl Requirement {
    /// Reads `name[extra] >= 1.0 ; marker`, but no option, path or bare URL.
    pub(super) fn parse(line: &str) -> Option<Requirement> {
        let (wanted, marker) = line.split_once(';').unwrap_or((line, ""));
        let wanted = wanted.trim();
        let end = wanted.find(|c: char| !c.is_ascii_alphanumeric() && !"._-".contains(c));
        let (name, rest) = wanted.split_at(end.unwrap_or(wanted.len()));
        if !name.starts_with(|c: char| c.is_ascii_alphanumeric())
            || rest.starts_with([':', '/', '+'])
        {
            return None;
        }
        let range = rest.rsplit(']').next()?.split(['@', '\\']).next()?.split(" --").next()?;
        let version = range.replace([' ', '(', ')'], "").trim_start_matches("==").to_owned();
        Some(Requirement {
            name: KIND.canonical(name),
            version,
            is_certain: marker.trim().is_empty(),
        })
    }
}

impl Declared {
    pub(super) fn read(search: &mut Search, folder: &Path) -> Declared {
        let mut declared = Declared { folder: folder.to_owned(), requirements: Vec::new() };
        declared.read_list(search, &folder.join("requirements.txt"), &mut HashSet::new());
        let project: Table = search.toml(&folder.join("pyproject.toml")).unwrap_or_default();
        declared.add_lines(at(&project, &["project", "dependencies"]), true);
        for keys in [&["project", "optional-dependencies"][..], &["dependency-groups"]] {
            for (_, lines) in entries(at(&project, keys)) {
                declared.add_lines(Some(lines), false);
            }
        }
        let pipfile: Table = search.toml(&folder.join("Pipfile")).unwrap_or_default();
        let tables = [at(&project, &["tool", "poetry", "dependencies"]), pipfile.get("packages")];
        for (name, wanted) in
            tables.into_iter().flat_map(entries).filter(|(name, _)| *name != "python")
        {
            // Only the long form can make it depend on a platform or an extra.
            let (name, is_certain) = (KIND.canonical(name), wanted.is_str());
            declared.requirements.push(Requirement { name, version: String::new(), is_certain });
        }
        declared
    }

    fn read_list(&mut self, search: &mut Search, path: &Path, seen: &mut HashSet<PathBuf>) {
        if !path.canonicalize().is_ok_and(|real| seen.insert(real)) {
            return;
        }
        for line in search.text(path).unwrap_or_default().lines() {
            let line = line.split('#').next().unwrap_or_default().trim();
            match line.strip_prefix("--requirement").or(line.strip_prefix("-r")) {
                Some(other) => {
                    self.read_list(
                        search,
                        &path.with_file_name(other.trim_start_matches([' ', '='])),
                        seen,
                    );
                }
                None => self.requirements.extend(Requirement::parse(line)),
            }
        }
    }

    fn add_lines(&mut self, lines: Option<&Value>, is_certain: bool) {
        let lines = lines.and_then(Value::as_array).into_iter().flatten();
        for wanted in lines.filter_map(|line| Requirement::parse(line.as_str()?)) {
            let is_certain = is_certain && wanted.is_certain;
            self.requirements.push(Requirement { is_certain, ..wanted });
        }
    }
}

fn entries(table: Option<&Value>) -> impl Iterator<Item = (&String, &Value)> {
    table.and_then(Value::as_table).into_iter().flatten()
}
