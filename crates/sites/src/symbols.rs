//! Finds what a name refers to, across files, without a type checker: by the nearest declaration
//! that the file's imports and its language's scoping allow.

use std::sync::OnceLock;

use rustc_hash::{FxHashMap, FxHashSet};

use crate::form::{Class, Expr, Function, Import, Kind, Unit, Variable};
use crate::languages::{Reach, Rules, rules_for};
use crate::{File, bundles, names};

pub(crate) type FileId = usize;

/// Ancestry is followed this far, which also ends a ring of classes that extend each other.
const MAX_ANCESTORS: usize = 32;

/// A file with what is derived from it.
pub(crate) struct Source<'a> {
    pub id: FileId,
    pub path: &'a str,
    pub text: &'a str,
    pub unit: &'a Unit,
    /// None for a message catalog.
    pub rules: Option<&'static Rules>,
    folder: &'a str,
    imports: OnceLock<FxHashMap<&'a str, &'a Import>>,
    /// One for each class.
    lineages: Vec<OnceLock<Vec<Type<'a>>>>,
}

#[derive(Clone, Copy)]
pub(crate) enum Item<'a> {
    Function(&'a Function),
    Variable(&'a Variable),
    Class(&'a Class),
}

#[derive(Clone, Copy)]
pub(crate) struct Symbol<'a> {
    pub file: FileId,
    pub item: Item<'a>,
}

/// A class by name, with its declaration if the code base has it.
#[derive(Clone, Copy)]
pub(crate) struct Type<'a> {
    pub name: &'a str,
    /// The file that declares it or, failing that, the one that names it.
    pub file: FileId,
    pub class: Option<&'a Class>,
}

/// What is true of at least one declaration of a name. Most names have none of these, which
/// spares finding out which declaration they mean.
#[derive(Clone, Copy, Default)]
pub(crate) struct Traits {
    pub is_macro: bool,
    pub may_raise: bool,
    pub is_error_class: bool,
    pub is_text: bool,
}

type Table<'a, K> = FxHashMap<K, Vec<Symbol<'a>>>;

pub(crate) struct Symbols<'a> {
    pub sources: Vec<Source<'a>>,
    /// By file, owner and name. Classes and free declarations have the empty owner.
    by_file: Table<'a, (FileId, &'a str, &'a str)>,
    /// By owner and name, for what other files can name.
    by_owner: Table<'a, (&'a str, &'a str)>,
    methods: Table<'a, &'a str>,
    subclasses: Table<'a, &'a str>,
    class_names: FxHashSet<&'a str>,
    traits: FxHashMap<&'a str, Traits>,
    /// Each file by the path that a relative import gives it.
    modules: FxHashMap<&'a str, FileId>,
    messages: FxHashMap<&'a str, &'a str>,
}

impl<'a> Symbols<'a> {
    pub(crate) fn new(files: &[File<'a>]) -> Symbols<'a> {
        let source = |(id, &File { path, text, unit }): (usize, &File<'a>)| {
            let (rules, folder) = (rules_for(path), folder_of(path));
            let lineages = unit.classes.iter().map(|_| OnceLock::new()).collect();
            Source { id, path, text, unit, rules, folder, imports: OnceLock::new(), lineages }
        };
        let mut symbols = Symbols {
            sources: files.iter().enumerate().map(source).collect(),
            by_file: Table::default(),
            by_owner: Table::default(),
            methods: Table::default(),
            subclasses: Table::default(),
            class_names: FxHashSet::default(),
            traits: FxHashMap::default(),
            modules: FxHashMap::default(),
            messages: FxHashMap::default(),
        };
        files.iter().enumerate().for_each(|(id, file)| symbols.add(id, file));
        symbols.mark_error_classes();

        let mut catalogs: Vec<_> =
            files.iter().filter(|file| !file.unit.messages.is_empty()).collect();
        catalogs.sort_by_key(|file| bundles::rank(file.path));
        for (key, text) in catalogs.iter().flat_map(|file| &file.unit.messages) {
            symbols.messages.entry(key).or_insert(text);
        }
        symbols
    }

    fn add(&mut self, file: FileId, &File { path, unit, .. }: &File<'a>) {
        let Some(rules) = self.sources[file].rules else { return };
        self.modules.insert(module_of(path), file);
        let mut declare = |owner: Option<&'a str>, name: &'a str, item, is_private: bool| {
            let symbol = Symbol { file, item };
            self.by_file.entry((file, owner.unwrap_or(""), name)).or_default().push(symbol);
            if !is_private && (owner.is_none() || rules.open_classes) {
                self.by_owner.entry((owner.unwrap_or(""), name)).or_default().push(symbol);
            }
            symbol
        };
        for function in &unit.functions {
            let Some(name) = function.name.as_deref() else { continue };
            let name = if function.is_constructor { CONSTRUCTOR } else { name };
            let symbol = declare(
                function.owner.as_deref(),
                name,
                Item::Function(function),
                function.is_private,
            );
            let traits = self.traits.entry(name).or_default();
            traits.is_macro |= function.is_macro;
            traits.may_raise |= function.mentions_trouble;
            if let Some(owner) = function.owner.as_deref().filter(|_| name == "Error") {
                self.traits.entry(owner).or_default().is_error_class = true;
            }
            if function.owner.is_some() && function.body.is_some() {
                self.methods.entry(name).or_default().push(symbol);
            }
        }
        for variable in &unit.variables {
            declare(variable.owner.as_deref(), &variable.name, Item::Variable(variable), false);
            let is_text = |value: &Expr| {
                matches!(value.kind, Kind::Literal(_) | Kind::Interpolation(_) | Kind::Concat(_))
            };
            if variable.is_constant && variable.value.as_ref().is_some_and(is_text) {
                self.traits.entry(&variable.name).or_default().is_text = true;
            }
        }
        // Where a nested class shares its name with an outer one, the bare name means the outer.
        let (nested, outer): (Vec<_>, Vec<_>) =
            unit.classes.iter().partition(|class| class.outer.is_some());
        for class in outer.into_iter().chain(nested) {
            let symbol = declare(None, &class.name, Item::Class(class), false);
            self.class_names.insert(&class.name);
            class
                .parents
                .iter()
                .for_each(|parent| self.subclasses.entry(parent).or_default().push(symbol));
        }
        let default = unit.variables.iter().find(|variable| &*variable.name == DEFAULT_EXPORT);
        if let Some(name) = default.and_then(|default| default.value.as_ref()?.last_name()) {
            self.by_file.insert((file, "", DEFAULT_EXPORT), self.in_file(file, "", name).to_vec());
        }
    }

    /// The text that a message catalog has for a key.
    pub(crate) fn message(&self, key: &str) -> Option<&'a str> {
        self.messages.get(key).copied()
    }

    pub(crate) fn traits(&self, name: &str) -> Traits {
        self.traits.get(name).copied().unwrap_or_default()
    }

    fn mark_error_classes(&mut self) {
        let is_standard = |name: &'a str| {
            self.subclasses[name]
                .iter()
                .take(1)
                .any(|child| self.is_standard(Type { name, file: child.file, class: None }))
        };
        let is_error = |name: &&'a str| {
            names::is_error_class(name) || self.traits(name).is_error_class || is_standard(name)
        };
        let mut pending: Vec<_> = self.subclasses.keys().copied().filter(is_error).collect();
        while let Some(parent) = pending.pop() {
            for child in self
                .subclasses
                .get(parent)
                .into_iter()
                .flatten()
                .filter_map(|child| child.as_type())
            {
                if !std::mem::replace(
                    &mut self.traits.entry(child.name).or_default().is_error_class,
                    true,
                ) {
                    pending.push(child.name);
                }
            }
        }
    }

    pub(crate) fn has_messages(&self) -> bool {
        !self.messages.is_empty()
    }

    pub(crate) fn import(&self, file: FileId, name: &str) -> Option<&'a Import> {
        let source = &self.sources[file];
        let by_name = || source.unit.imports.iter().map(|import| (&*import.name, import)).collect();
        source.imports.get_or_init(by_name).get(name).copied()
    }

    pub(crate) fn in_file(&self, file: FileId, owner: &'a str, name: &'a str) -> &[Symbol<'a>] {
        self.by_file.get(&(file, owner, name)).map_or(&[], Vec::as_slice)
    }

    /// What a name means in a file, outside any class.
    pub(crate) fn global(&self, file: FileId, name: &'a str) -> Vec<Symbol<'a>> {
        let own = self.in_file(file, "", name);
        if !own.is_empty() {
            return own.to_vec();
        }
        if let Some(import) = self.import(file, name) {
            let found = self.in_module(
                file,
                &import.module,
                import.member.as_deref().unwrap_or(DEFAULT_EXPORT),
            );
            return if found.is_empty() && import.member.is_none() {
                self.in_module(file, &import.module, name)
            } else {
                found
            };
        }
        let source = &self.sources[file];
        let reach = source.rules.map_or(Reach::File, |rules| rules.reach);
        let found = match reach {
            Reach::File => Vec::new(),
            Reach::Folder => self.nearest(file, "", name, |other| other.folder == source.folder),
            Reach::Repo => self.nearest(file, "", name, |_| true),
        };
        if !found.is_empty() {
            return found;
        }
        let stars = source.unit.imports.iter().filter(|import| &*import.name == "*");
        let starred = stars
            .map(|star| self.in_module(file, &star.module, name))
            .find(|found| !found.is_empty());
        // A package can be split over source roots, and a nested class is inherited without import.
        let is_foreign = |rules: &Rules| rules.standard_parent(name).is_some();
        let may_be_elsewhere = reach == Reach::Folder
            && names::is_capitalized(name)
            && !source.rules.is_some_and(is_foreign);
        starred.unwrap_or_else(|| self.nearest(file, "", name, |_| may_be_elsewhere))
    }

    /// A member of something imported: a module, or a module that another has as a member.
    pub(crate) fn in_imported(
        &self,
        file: FileId,
        import: &'a Import,
        name: &'a str,
    ) -> Vec<Symbol<'a>> {
        let inner = import
            .member
            .as_ref()
            .map(|member| self.in_module(file, &format!("{}/{member}", import.module), name));
        inner
            .filter(|found| !found.is_empty())
            .unwrap_or_else(|| self.in_module(file, &import.module, name))
    }

    /// What a module calls `name`. The module's path may end in a class, as a static import's does.
    fn in_module(&self, file: FileId, module: &str, name: &'a str) -> Vec<Symbol<'a>> {
        let last = module.rsplit('/').next().unwrap_or(module);
        if module.starts_with('.') {
            let path = join(self.sources[file].folder, module);
            let exact =
                self.modules.get(path.as_str()).or_else(|| self.modules.get(module_of(&path)));
            return match exact.map(|&other| (other, self.in_file(other, "", name))) {
                Some((_, found)) if !found.is_empty() => found.to_vec(),
                _ if name == DEFAULT_EXPORT => Vec::new(),
                // The module passes on what another declares.
                other => self.nearest(other.map_or(file, |(other, _)| other), "", name, |_| true),
            };
        }
        // The scanned root may lie anywhere in the module's path, but its end must be there.
        let depth =
            if self.sources[file].rules.is_some_and(|rules| rules.implicit_this) { 3 } else { 1 };
        let is_in_module = |other: &Source<'_>| {
            let segments = other.path.split(['/', '.']);
            module
                .rsplit('/')
                .take(depth)
                .all(|wanted| segments.clone().any(|s| s.eq_ignore_ascii_case(wanted)))
        };
        let found = self.nearest(file, "", name, is_in_module);
        if !found.is_empty() {
            return found;
        }
        let Some(&last) = self.class_names.get(last) else { return found };
        let class =
            self.nearest(file, "", last, is_in_module).into_iter().find_map(Symbol::as_type);
        class.map(|class| self.own_members(class, name)).unwrap_or_default()
    }

    /// The declarations in the one file, of those allowed, whose path is most like this file's.
    pub(crate) fn nearest(
        &self,
        file: FileId,
        owner: &'a str,
        name: &'a str,
        allows: impl Fn(&Source<'_>) -> bool,
    ) -> Vec<Symbol<'a>> {
        let Some(all) = self.by_owner.get(&(owner, name)) else { return Vec::new() };
        let here = self.sources[file].path.bytes();
        let likeness = |other: &&Source<'_>| {
            let shared = here.clone().zip(other.path.bytes()).take_while(|(a, b)| a == b).count();
            (shared, std::cmp::Reverse(other.path.len()))
        };
        let sources = all.iter().map(|symbol| &self.sources[symbol.file]);
        let best = sources
            .filter(|other| self.is_kin(file, other.id) && allows(other))
            .max_by_key(likeness);
        best.map(|best| self.in_file(best.id, owner, name).to_vec()).unwrap_or_default()
    }

    fn nearest_class(&self, file: FileId, name: &'a str) -> Option<Type<'a>> {
        let declares_it = |other: &Source<'_>| {
            self.in_file(other.id, "", name).iter().any(|symbol| symbol.as_type().is_some())
        };
        self.nearest(file, "", name, declares_it).into_iter().find_map(Symbol::as_type)
    }

    fn is_kin(&self, a: FileId, b: FileId) -> bool {
        let family = |file: FileId| self.sources[file].rules.map(|rules| rules.family);
        family(a) == family(b)
    }

    pub(crate) fn type_named(&self, file: FileId, name: &'a str) -> Type<'a> {
        let found = self.global(file, name).into_iter().find_map(Symbol::as_type);
        let unknown = Type { name, file, class: None };
        // An error class often arrives through a module or a variable: `errors.Base`.
        let anywhere = || {
            let is_foreign =
                self.import(file, name).is_some_and(|import| !import.module.starts_with('.'));
            let is_distinctive = names::is_error_class(name) && names::words(name).count() > 1;
            let allowed = is_distinctive && !is_foreign && !self.is_standard(unknown);
            allowed.then(|| self.nearest_class(file, name)).flatten()
        };
        found.or_else(anywhere).unwrap_or(unknown)
    }

    /// A type and its ancestors, nearest first, as far as the code base declares them.
    pub(crate) fn lineage(&self, start: Type<'a>) -> Vec<Type<'a>> {
        let source = &self.sources[start.file];
        match start.class.and_then(|class| source.unit.classes.element_offset(class)) {
            Some(at) => source.lineages[at].get_or_init(|| self.trace_lineage(start)).clone(),
            None => vec![start],
        }
    }

    fn trace_lineage(&self, start: Type<'a>) -> Vec<Type<'a>> {
        let mut lineage = vec![start];
        let mut next = 0;
        while let Some(&Type { name, file, class }) =
            lineage.get(next).filter(|_| next < MAX_ANCESTORS)
        {
            next += 1;
            for parent in class.iter().flat_map(|class| &class.parents) {
                let mut found = self.type_named(file, parent);
                if found.name == name && found.file == file {
                    // It extends its namesake from elsewhere.
                    found.class = None;
                } else if found.class.is_none()
                    && self.import(file, parent).is_none()
                    && !self.is_standard(found)
                {
                    // The parent was written with its module: `errors.Base`.
                    found = self.nearest_class(file, parent).unwrap_or(found);
                }
                if !lineage.iter().any(|seen| {
                    seen.name == found.name && seen.class.is_some() == found.class.is_some()
                }) {
                    lineage.push(found);
                }
            }
        }
        lineage
    }

    pub(crate) fn is_standard(&self, of: Type<'a>) -> bool {
        let rules = self.sources[of.file].rules;
        of.class.is_none() && rules.is_some_and(|rules| rules.standard_parent(of.name).is_some())
    }

    /// A type's own members of this name, without those that it inherits.
    pub(crate) fn own_members(&self, of: Type<'a>, name: &'a str) -> Vec<Symbol<'a>> {
        match self.in_file(of.file, of.name, name) {
            [] => self.nearest(of.file, of.name, name, |_| true),
            found => {
                // Two classes in one file can share a name.
                let is_inside = |symbol: &&Symbol<'a>| match (symbol.item, of.class) {
                    (Item::Function(function), Some(class)) => class.span.contains(function.span),
                    _ => false,
                };
                let inside: Vec<_> = found.iter().filter(is_inside).copied().collect();
                if inside.is_empty() { found.to_vec() } else { inside }
            }
        }
    }

    /// A type's members of this name, nearest first.
    pub(crate) fn members(&self, of: Type<'a>, name: &'a str) -> Vec<Symbol<'a>> {
        self.lineage(of).into_iter().flat_map(|class| self.own_members(class, name)).collect()
    }

    /// The classes that name this one as a parent.
    pub(crate) fn subclasses(&self, of: Type<'a>) -> impl Iterator<Item = Type<'a>> {
        let named = self
            .subclasses
            .get(of.name)
            .into_iter()
            .flatten()
            .filter_map(|symbol| symbol.as_type());
        named.filter(move |child| {
            self.lineage(*child).iter().skip(1).any(|t| t.name == of.name && t.file == of.file)
        })
    }

    /// The methods of this name, if only one class in the code base has any.
    pub(crate) fn only_methods(&self, file: FileId, name: &str) -> &[Symbol<'a>] {
        let all = self.methods.get(name).map_or(&[][..], Vec::as_slice);
        match (all.first(), all.last()) {
            (Some(first), Some(last))
                if first.file == last.file && self.is_kin(file, first.file) =>
            {
                all
            }
            _ => &[],
        }
    }
}

/// The name under which constructors are kept, whatever the language calls them.
pub(crate) const CONSTRUCTOR: &str = "<init>";

/// The name under which a module keeps what it is as a whole.
pub(crate) const DEFAULT_EXPORT: &str = "<default>";

impl<'a> Symbol<'a> {
    pub(crate) fn as_type(self) -> Option<Type<'a>> {
        match self.item {
            Item::Class(class) => {
                Some(Type { name: &class.name, file: self.file, class: Some(class) })
            }
            _ => None,
        }
    }
}

fn folder_of(path: &str) -> &str {
    path.rsplit_once('/').map_or("", |(folder, _)| folder)
}

/// A path without its extension, or its folder if the file stands for that.
fn module_of(path: &str) -> &str {
    let name = path.rsplit('/').next().unwrap_or(path);
    match name.rsplit_once('.') {
        Some(("index" | "__init__", _)) => folder_of(path),
        Some((_, extension)) => &path[..path.len() - extension.len() - 1],
        None => path,
    }
}

fn join(folder: &str, relative: &str) -> String {
    let mut segments = Vec::new();
    for segment in folder.split('/').chain(relative.split('/')) {
        match segment {
            "" | "." => {}
            ".." => drop(segments.pop()),
            _ => segments.push(segment),
        }
    }
    segments.join("/")
}
