//! Finds what a name refers to, across files, without a type checker: by the nearest declaration
//! that the file's imports and its language's scoping allow.

mod classes;
mod scope;

use std::sync::OnceLock;

use rustc_hash::{FxHashMap, FxHashSet};

use crate::form::{Class, Expr, Function, Import, Kind, Unit, Variable};
use crate::languages::{Rules, rules_for};
use crate::{File, bundles};

pub(crate) type FileId = usize;

/// A file with what is derived from it.
pub(crate) struct Source<'a> {
    pub id: FileId,
    pub path: &'a str,
    pub text: &'a str,
    pub unit: &'a Unit,
    /// None for a message catalog.
    pub rules: Option<&'static Rules>,
    folder: &'a str,
    /// By owner and name. Classes and free declarations have the empty owner.
    declared: Table<'a, (&'a str, &'a str)>,
    imports: OnceLock<FxHashMap<&'a str, Imported<'a>>>,
    /// One for each class.
    lineages: Vec<OnceLock<Vec<Type<'a>>>>,
}

/// An import, and what it leads to.
type Imported<'a> = (&'a Import, OnceLock<Vec<Symbol<'a>>>);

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
    /// A constant that is more than a newly made object.
    pub is_constant: bool,
    pub is_table: bool,
}

type Table<'a, K> = FxHashMap<K, Vec<Symbol<'a>>>;

pub(crate) struct Symbols<'a> {
    pub sources: Vec<Source<'a>>,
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
            // Classes of a JVM language that has no module here are read as Java's.
            let compiled = || rules_for(".java").filter(|_| unit.is_compiled());
            let (rules, folder) = (rules_for(path).or_else(compiled), folder_of(path));
            let lineages = unit.classes.iter().map(|_| OnceLock::new()).collect();
            let (declared, imports) = <_>::default();
            Source { id, path, text, unit, rules, folder, declared, imports, lineages }
        };
        let mut symbols = Symbols {
            sources: files.iter().enumerate().map(source).collect(),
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
        let mut declared = Table::default();
        declared.reserve(unit.functions.len() + unit.variables.len() + unit.classes.len());
        let mut declare = |owner: Option<&'a str>, name: &'a str, item, is_private: bool| {
            let symbol = Symbol { file, item };
            declared.entry((owner.unwrap_or(""), name)).or_insert_with(one_slot).push(symbol);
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
                self.methods.entry(name).or_insert_with(one_slot).push(symbol);
            }
        }
        for variable in &unit.variables {
            declare(variable.owner.as_deref(), &variable.name, Item::Variable(variable), false);
            if let Some(value) = &variable.value {
                let (is_made, is_table) = match &value.kind {
                    Kind::Call(call) => {
                        (call.is_new, matches!(&*call.name, "of" | "freeze" | "dict"))
                    }
                    kind => (false, matches!(kind, Kind::Map(_))),
                };
                let traits = self.traits.entry(&variable.name).or_default();
                traits.is_constant |= variable.is_constant && !is_made;
                traits.is_table |= is_table;
            }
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
            let named = declared.get(&("", name)).cloned().unwrap_or_default();
            declared.insert(("", DEFAULT_EXPORT), named);
        }
        self.sources[file].declared = declared;
    }

    /// The text that a message catalog has for a key.
    pub(crate) fn message(&self, key: &str) -> Option<&'a str> {
        self.messages.get(key).copied()
    }

    pub(crate) fn traits(&self, name: &str) -> Traits {
        self.traits.get(name).copied().unwrap_or_default()
    }

    pub(crate) fn has_messages(&self) -> bool {
        !self.messages.is_empty()
    }

    pub(crate) fn in_file(&self, file: FileId, owner: &'a str, name: &'a str) -> &[Symbol<'a>] {
        self.sources[file].declared.get(&(owner, name)).map_or(&[], Vec::as_slice)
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

/// Most names are declared once.
fn one_slot<T>() -> Vec<T> {
    Vec::with_capacity(1)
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
