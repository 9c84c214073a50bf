//! The full name of an error's class, by which code outside the library can catch it.

use std::sync::{Mutex, OnceLock};

use rustc_hash::{FxHashMap, FxHashSet};
use throwsite_model::{Action, Language, Site};

use super::graph::Graph;
use super::text::is_word;
use crate::eval::{quote, stretches};
use crate::form::{Import, Span};
use crate::names;
use crate::symbols::{FileId, Source, Type};

/// How much of a site's first line is searched for its class.
const LONGEST_LINE: usize = 400;
/// In lines.
const LONGEST_HEREDOC: usize = 500;

#[derive(Default)]
pub(super) struct ClassPaths<'a> {
    /// Finding one reads its file up to the class, and many records share a class.
    declared: Mutex<FxHashMap<(FileId, Span), Option<String>>>,
    /// The folders that are Python packages.
    packages: OnceLock<FxHashSet<&'a str>>,
    /// The import of each name, unless files differ on it.
    imports: OnceLock<FxHashMap<&'a str, Option<&'a Import>>>,
}

impl<'a> ClassPaths<'a> {
    pub(super) fn of(&self, graph: &Graph<'_, 'a>, file: FileId, site: &Site) -> Option<String> {
        let name = site.error_class.as_deref().filter(|_| site.action == Action::Throws)?;
        let source = &graph.symbols.sources[file];
        let language = Language::of_path(source.path)?;
        let separator = separator(language)?;
        let line = graph.lines(file).span(site.start_line).of(source.text);
        let on_line = as_written(&line[..line.floor_char_boundary(LONGEST_LINE)], name, separator);
        let written = on_line.unwrap_or(name);
        let (root, rest) = written.split_at(written.find(separator).unwrap_or(written.len()));

        let import = graph.symbols.import(file, root).filter(|i| !i.module.starts_with('.'));
        let imported = import.map(|import| path_of(import, separator) + rest);
        let declared = || {
            let path = self.declared(graph, graph.types.named(file, name)?, language)?;
            // `Timeout::Error` is not the library's own `Error`.
            let is_absolute = root.is_empty() && path != written[separator.len()..];
            let is_meant = path.ends_with(written) && !is_absolute
                || language == Language::Python && graph.symbols.import(file, root).is_some();
            is_meant.then_some(path)
        };
        // In Python, a qualifier that no import gave is a variable.
        let spelled = (written != name && language != Language::Python).then(|| written.to_owned());
        let path = on_line.filter(|_| language == Language::Ruby).and_then(|written| {
            Some(self.ruby_constant(graph, file, site, &written[..root.len()])? + rest)
        });
        let path = path.or(imported).or_else(declared).or(spelled);
        let path = path.or_else(|| match on_line {
            Some(_) => None,
            None => self.unwritten(graph, file, site, language),
        });
        match language {
            Language::Php => {
                let is_standard = source.rules?.standard_parent(name).is_some();
                let path = path.or(is_standard.then(|| name.to_owned()))?;
                Some(format!("\\{}", path.trim_start_matches('\\')))
            }
            _ => path.filter(|path| path != name),
        }
    }

    /// A class that the line does not name: a helper raises it, or an import gave it an alias.
    fn unwritten(
        &self,
        graph: &Graph<'_, 'a>,
        file: FileId,
        site: &Site,
        language: Language,
    ) -> Option<String> {
        let (name, source) = (site.error_class.as_deref()?, &graph.symbols.sources[file]);
        let is_standard = source.rules?.standard_parent(name).is_some();
        let is_absolute = |import: &&Import| !import.module.starts_with('.');
        let mut own = source.unit.imports.iter().filter(is_absolute);
        if let Some(aliased) = own.find(|import| import.member.as_deref() == Some(name)) {
            return Some(path_of(aliased, separator(language)?));
        }
        // Its ancestors are known only if the scan saw it declared.
        if !is_standard && !site.class_ancestors.is_empty() {
            let only = graph.types.only_class(file, name);
            let declared = only.and_then(|of| self.declared(graph, of, language));
            if declared.is_some() {
                return declared;
            }
        }
        match language {
            Language::Ruby => self.ruby_constant(graph, file, site, name),
            Language::Java | Language::Kotlin | Language::Scala => {
                let import = self.common_import(graph, name).filter(is_absolute)?;
                let is_needed = !is_standard
                    || import.module.starts_with("java") && &*import.module != "java/lang";
                is_needed.then(|| path_of(import, "."))
            }
            _ => None,
        }
    }

    fn common_import(&self, graph: &Graph<'_, 'a>, name: &str) -> Option<&'a Import> {
        let imports = self.imports.get_or_init(|| {
            let mut imports = FxHashMap::default();
            let all = graph.symbols.sources.iter().flat_map(|source| &source.unit.imports);
            for import in all.filter(|import| names::is_error_class(&import.name)) {
                let known = imports.entry(&*import.name).or_insert(Some(import));
                *known = known.filter(|known| known.module == import.module);
            }
            imports
        });
        *imports.get(name)?
    }

    /// Ruby looks for a constant in each module around the line, from the innermost outwards.
    fn ruby_constant(
        &self,
        graph: &Graph<'_, 'a>,
        file: FileId,
        site: &Site,
        name: &str,
    ) -> Option<String> {
        let name = graph.types.declared_name(name)?;
        let (text, line) =
            (graph.symbols.sources[file].text, graph.lines(file).span(site.start_line));
        let scope = ruby_scope(&text[..line.end()]);
        let mut paths =
            (0..=scope.len()).rev().map(|depth| [&scope[..depth], &[name]].concat().join("::"));
        paths.find(|path| {
            let declares_it = |home: &Source<'_>| {
                let namesakes = graph.symbols.in_file(home.id, "", name).iter();
                let mut types = namesakes.filter_map(|symbol| symbol.as_type());
                types.any(|of| self.declared(graph, of, Language::Ruby).as_ref() == Some(path))
            };
            !graph.symbols.nearest(file, "", name, declares_it).is_empty()
        })
    }

    fn declared(&self, graph: &Graph<'_, 'a>, of: Type<'a>, language: Language) -> Option<String> {
        let (home, class) = (&graph.symbols.sources[of.file], of.class?);
        if let Some(known) = self.declared.lock().ok()?.get(&(of.file, class.span)) {
            return known.clone();
        }
        let classes = home.unit.classes.iter().rev();
        let nesting = classes.filter(|outer| outer.span.contains(class.span));
        let nesting = nesting.map(|class| class.name.to_string());
        let before = Span::new(0, class.span.start());
        let segments = match language {
            Language::Python if home.unit.functions.iter().any(|f| f.span.contains(class.span)) => {
                None
            }
            Language::Python => self
                .module(graph, home.path)
                .map(|module| [module].into_iter().chain(nesting).collect::<Vec<_>>()),
            Language::Ruby => {
                let own = class.span.of(home.text).lines().next().and_then(ruby_module);
                let names =
                    ruby_scope(before.of(home.text)).into_iter().chain(own.or(Some(of.name)));
                Some(names.map(str::to_owned).collect())
            }
            Language::Scala => {
                let names = packages(before.of(home.text)).chain(namespaces(home, before));
                Some(names.chain(nesting).collect())
            }
            Language::Cpp | Language::CSharp | Language::Php => {
                Some(namespaces(home, before).into_iter().chain(nesting).collect())
            }
            _ => Some(packages(before.of(home.text)).chain(nesting).collect()),
        };
        let path = segments.zip(separator(language)).map(|(all, separator)| all.join(separator));
        self.declared.lock().ok()?.insert((of.file, class.span), path.clone());
        path
    }

    /// A Python file's module. It is unknown if the scanned root is itself inside the package.
    fn module(&self, graph: &Graph<'_, 'a>, path: &str) -> Option<String> {
        let packages = self.packages.get_or_init(|| {
            let paths = graph.symbols.sources.iter().map(|source| source.path);
            paths.filter_map(|path| path.strip_suffix("__init__.py")).collect()
        });
        let stem = path.strip_suffix(".py")?;
        let starts = [0].into_iter().chain(stem.match_indices('/').map(|(at, _)| at + 1));
        let starts: Vec<_> = starts.collect();
        let outermost = starts.iter().position(|&start| packages.contains(&stem[..start]));
        let start = match outermost {
            Some(at) => starts[at.checked_sub(1)?],
            None => starts.last().copied().filter(|&at| matches!(&stem[..at], "" | "src/"))?,
        };
        Some(stem[start..].trim_end_matches("/__init__").replace('/', "."))
    }
}

fn path_of(import: &Import, separator: &str) -> String {
    let segments = import.module.split('/').chain(import.member.as_deref());
    segments.collect::<Vec<_>>().join(separator)
}

/// None where a class has no name but the one that its importer gives it.
fn separator(language: Language) -> Option<&'static str> {
    use Language::{CSharp, Cpp, Java, Kotlin, Php, Python, Ruby, Scala};
    match language {
        Java | Kotlin | Scala | CSharp | Python => Some("."),
        Ruby | Cpp => Some("::"),
        Php => Some("\\"),
        _ => None,
    }
}

/// The name with the qualifiers that the line gives it.
fn as_written<'t>(line: &'t str, name: &str, separator: &str) -> Option<&'t str> {
    let code = stretches(line).into_iter().filter(|(_, is_string)| !is_string);
    let mut paths =
        code.flat_map(|(code, _)| code.split(|c| !is_word(c) && !separator.contains(c)));
    let up_to_name = |path: &'t str| {
        let at = path.split(separator).position(|segment| segment == name)?;
        let qualifiers = path.split(separator).take(at).map(|word| word.len() + separator.len());
        Some(&path[..qualifiers.sum::<usize>() + name.len()])
    };
    paths.find_map(up_to_name)
}

/// Scala may have several `package` lines, each inside the last.
fn packages(code: &str) -> impl Iterator<Item = String> {
    let names = code.lines().filter_map(|line| line.strip_prefix("package "));
    let names = names.filter(|name| !name.contains('{'));
    names.filter_map(|name| name.split([';', ' ']).next()).map(str::to_owned)
}

/// The namespaces, or blocks of a Scala package, that are still open at the end of the span.
fn namespaces(source: &Source<'_>, span: Span) -> Vec<String> {
    let code = quote(source, span);
    let code = stretches(&code).into_iter().filter(|(_, is_string)| !is_string);
    let mut open = Vec::new();
    for statement in code.flat_map(|(code, _)| code.split_inclusive(['{', '}', ';'])) {
        let mut words = statement.trim_end_matches(['{', '}', ';']).split_whitespace().rev();
        let name = words.next().filter(|_| match (words.next(), words.next()) {
            (Some("namespace"), before) => before != Some("using"),
            (Some("package"), _) | (Some("object"), Some("package")) => statement.ends_with('{'),
            _ => false,
        });
        match statement.chars().next_back() {
            Some('{') => open.push(name),
            Some('}') => drop(open.pop()),
            _ => open.extend(name.map(Some)),
        }
    }
    open.into_iter().flatten().map(str::to_owned).collect()
}

/// The name that a line opens, as it spells it: `Kiln::Cracked`.
fn ruby_module(line: &str) -> Option<&str> {
    let mut words = line.split([' ', '<', ';']).filter(|word| !word.is_empty());
    words.next().filter(|word| matches!(*word, "module" | "class")).and(words.next())
}

/// The lines of Ruby code, less the text of heredocs, whose indentation says nothing.
fn without_heredocs(code: &str) -> Vec<&str> {
    let (mut rest, mut lines) = (code.lines(), Vec::new());
    while let Some(line) = rest.next() {
        lines.push(line);
        let openers = line.split("<<").skip(1).filter(|_| !line.trim_start().starts_with('#'));
        let tags = openers.filter_map(|after| {
            after.trim_start_matches(['~', '-', '"', '\'']).split(|c| !is_word(c)).next()
        });
        for tag in tags.filter(|tag| !tag.is_empty()) {
            // `pots<<POT` has no line that ends it.
            if let Some(end) =
                rest.clone().take(LONGEST_HEREDOC).position(|line| line.trim() == tag)
            {
                rest.nth(end);
            }
        }
    }
    lines
}

/// The modules and classes around the last line, outermost first, as its indentation shows them.
fn ruby_scope(code: &str) -> Vec<&str> {
    let indent = |line: &str| line.len() - line.trim_start().len();
    let mut above = without_heredocs(code).into_iter().rev();
    let (mut names, mut depth) = (Vec::new(), above.next().map_or(0, indent));
    for line in above.filter(|line| line.trim_start().starts_with(char::is_alphabetic)) {
        if indent(line) < depth {
            names.extend(ruby_module(line).filter(|name| *name != "self"));
            depth = indent(line);
        }
    }
    names.reverse();
    names
}
