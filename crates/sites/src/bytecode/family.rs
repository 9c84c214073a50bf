//! The classes that were compiled from one source file, and what they tell of each other.

use rustc_hash::{FxHashMap, FxHashSet};

use super::class::{ClassFile, Constant, ENUM, Member, Reference, SYNTHETIC};
use super::code::{Code, Op};
use super::spelling::{is_anonymous, is_specialized, package, without_package};
use crate::names;

/// The package's folders and the source file's name.
pub(super) fn source_path(class: &ClassFile<'_>) -> String {
    // An obfuscator puts one word in place of every file's name.
    let stated = class.source_file().and_then(|path| path.rsplit(['/', '\\']).next());
    let outermost = || without_package(class.name()).split('$').find(|part| !part.is_empty());
    let name = match stated.filter(|name| name.contains('.') && !name.ends_with('.')) {
        Some(name) => name.to_owned(),
        None => format!("{}.java", outermost().unwrap_or_default()),
    };
    let folders = package(class.name()).split('/').filter(|it| !matches!(*it, "" | "." | ".."));
    folders.chain([&*name]).collect::<Vec<_>>().join("/")
}

pub(super) struct Family<'c> {
    /// By name, so that each comes before those inside it.
    pub classes: Vec<&'c ClassFile<'c>>,
    pub is_java: bool,
    /// The name of each class in the whole archive.
    pub archive: &'c FxHashSet<String>,
    /// The enum constant for each number in the tables that a `switch` looks its subject up in.
    cases: FxHashMap<(String, i32), &'c str>,
    methods: FxHashMap<(&'c str, &'c str, &'c str), &'c Member<'c>>,
}

impl<'c> Family<'c> {
    pub(super) fn new(
        path: &str,
        mut classes: Vec<&'c ClassFile<'c>>,
        archive: &'c FxHashSet<String>,
    ) -> Family<'c> {
        classes.retain(|class| !is_specialized(class.name()));
        classes.sort_by_key(|class| class.name());
        classes.dedup_by_key(|class| class.name());
        let (cases, methods) = <_>::default();
        let mut family =
            Family { classes, is_java: path.ends_with(".java"), archive, cases, methods };
        for class in family.classes.clone() {
            for method in &class.methods {
                let (name, descriptor) = (class.text(method.name), class.text(method.descriptor));
                if name == "<clinit>" && class.flags & SYNTHETIC != 0 {
                    family.add_cases(class, method);
                } else if name.contains('$') {
                    family.methods.insert((class.name(), name, descriptor), method);
                }
            }
        }
        family
    }

    /// Reads statements such as `table[Cone.HIGH.ordinal()] = 2`.
    fn add_cases(&mut self, class: &'c ClassFile<'c>, initializer: &Member<'c>) {
        let ops = Code::read(class, initializer).unwrap_or_default().ops;
        let (mut table, mut pending) = (None, Vec::new());
        for at in 0..ops.len() {
            match &ops[at..] {
                [
                    (_, Op::Get { field, .. }),
                    (_, Op::Invoke { .. }),
                    (_, Op::Number(key, _)),
                    ..,
                ] => {
                    pending.push((*key, class.reference(*field).name));
                }
                [(_, Op::Get { field, .. } | Op::Put { field, .. }), ..] => {
                    table = switch_table(class.reference(*field));
                }
                _ => {}
            }
            // Java names the table before each case, and Kotlin after the last.
            if let Some(table) = table.as_ref().filter(|_| !pending.is_empty()) {
                self.cases
                    .extend(pending.drain(..).map(|(key, name)| ((table.clone(), key), name)));
            }
            table.take_if(|_| matches!(ops[at].1, Op::Put { .. }));
        }
    }

    pub(super) fn case(&self, table: &str, key: i32) -> Option<&'c str> {
        self.cases.get(&(table.to_owned(), key)).copied()
    }

    pub(super) fn class(&self, name: &str) -> Option<&'c ClassFile<'c>> {
        let at = self.classes.binary_search_by_key(&name, |class| class.name()).ok()?;
        Some(self.classes[at])
    }

    /// A method that a compiler made, such as a lambda's body.
    pub(super) fn made(
        &self,
        method: Reference<'c>,
    ) -> Option<(&'c ClassFile<'c>, &'c Member<'c>)> {
        let found = self.methods.get(&(method.class, method.name, method.descriptor))?;
        Some((self.class(method.class)?, found))
    }

    /// How many parameters the compiler put before those that a constructor was written with.
    pub(super) fn added_parameters(&self, class: &str, method: &str) -> usize {
        let is_enum = || self.class(class).is_some_and(|class| class.flags & ENUM != 0);
        if method == "<init>" && (class == "java/lang/Enum" || is_enum()) { 2 } else { 0 }
    }

    /// What source writes after `new` to make an object of a class.
    pub(super) fn as_written(&self, class: &'c str) -> &'c str {
        let anonymous = is_anonymous(class).then(|| self.class(class)).flatten();
        anonymous.and_then(|class| class.parents().next()).unwrap_or(class)
    }

    /// Without a string or a class that is named for trouble, no code in it can matter.
    pub(super) fn may_matter(&self) -> bool {
        self.classes.iter().any(|class| {
            class.pool.iter().any(|constant| match constant {
                Constant::String(_) => true,
                Constant::Class(name) => {
                    names::mentions_trouble(without_package(class.text(*name)))
                }
                _ => false,
            })
        })
    }
}

/// A name for a field that maps an enum's ordinals to the cases of a `switch`.
pub(super) fn switch_table(field: Reference<'_>) -> Option<String> {
    let is_table =
        ["$SwitchMap$", "$EnumSwitchMapping$"].iter().any(|it| field.name.starts_with(it));
    is_table.then(|| format!("{}{}", without_package(field.class), field.name))
}
