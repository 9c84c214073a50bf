//! Lifts compiled JVM classes into the shared form, so that the one engine reads them as it reads
//! source.
//!
//! `class` and `code` read the bytes. `machine` runs a method's instructions over `term`s, and
//! `blocks` and `nesting` recover its conditions. `writer` spells the terms out as text and form,
//! and `lines` takes the sites that are found there back to the real lines.

mod blocks;
mod class;
mod code;
mod declarations;
mod family;
mod idioms;
mod lines;
mod machine;
mod members;
mod nesting;
mod slots;
mod spelling;
mod statements;
mod term;
mod writer;

use std::collections::BTreeMap;

use rayon::prelude::*;
use rustc_hash::FxHashSet;

use self::class::ClassFile;
use self::family::Family;
pub(crate) use self::lines::{relocate_records, relocate_sites};
use self::spelling::without_package;
use crate::Unit;

/// The class files of one archive, by the source file that each was compiled from.
pub struct Classes<'b> {
    files: BTreeMap<String, Vec<ClassFile<'b>>>,
    names: FxHashSet<String>,
    /// The positions of those that are no class files.
    pub malformed: Vec<usize>,
}

/// What stands in for a source file.
pub struct Lifted {
    /// What the unit's spans point into. It is not the file's source, and must not be shown as that.
    pub text: String,
    pub unit: Unit,
    /// The classes in which a method's code is malformed. Their other methods are there.
    pub malformed: Vec<String>,
}

impl<'b> Classes<'b> {
    /// Of two classes with one name, the first counts.
    pub fn read(all: &[&'b [u8]]) -> Classes<'b> {
        let read =
            |bytes: &&'b [u8]| ClassFile::read(bytes).map(|it| (family::source_path(&it), it));
        let mut classes =
            Classes { files: BTreeMap::new(), names: <_>::default(), malformed: Vec::new() };
        for (at, class) in all.par_iter().map(read).collect::<Vec<_>>().into_iter().enumerate() {
            match class {
                Some((path, class)) => {
                    classes.names.insert(class.name().to_owned());
                    classes.files.entry(path).or_default().push(class);
                }
                None => classes.malformed.push(at),
            }
        }
        classes
    }

    /// Each source file, as its package's folders and its name.
    pub fn paths(&self) -> impl Iterator<Item = &str> {
        self.files.keys().map(String::as_str)
    }

    /// Whether Protocol Buffers wrote the file. A scan of source leaves those out too.
    pub fn is_generated(&self, path: &str) -> bool {
        let is_message = |parent: &str| {
            parent.contains("proto") && without_package(parent).starts_with("GeneratedMessage")
        };
        let mut classes = self.files.get(path).into_iter().flatten();
        classes.any(|class| class.parents().take(1).any(is_message))
    }

    /// `None` if no class is of that file.
    pub fn lift(&self, path: &str) -> Option<Lifted> {
        let family = Family::new(path, self.files.get(path)?.iter().collect(), &self.names);
        let (text, unit, mut malformed) = declarations::file(&family);
        malformed.dedup();
        Some(Lifted { text, unit, malformed: malformed.into_iter().map(str::to_owned).collect() })
    }
}
