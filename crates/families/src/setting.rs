//! What the place of a site says about how far its words can be trusted.

use throwsite_model::{ConditionKind, Record, Site};

use crate::phrase::name_words;

const READING: [&str; 6] = ["read", "parse", "decode", "deserialize", "unmarshal", "unpack"];
const READERS: [&str; 3] = ["protocol", "parser", "decoder"];

/// Whether the site takes input apart, going by the names of its function, file and class.
pub(crate) fn reads_input(record: &Record) -> bool {
    let site = record.lead();
    let file = record.file_path.rsplit('/').next();
    has_word(site.function.as_deref(), &READING)
        || [file, site.error_class.as_deref()].into_iter().flatten().any(|name| {
            let name = name.to_lowercase();
            READERS.iter().any(|reader| name.contains(reader))
        })
}

fn has_word(name: Option<&str>, wanted: &[&str]) -> bool {
    let pieces = name.into_iter().flat_map(|name| name.split(|c: char| !c.is_alphabetic()));
    pieces.flat_map(name_words).any(|word| wanted.contains(&word.as_str()))
}

/// Whether the site has only its words: it catches nothing, and has no class but the root of all.
pub(crate) fn is_bare(site: &Site) -> bool {
    site.error_class.as_deref().is_none_or(|class| matches!(class, "Error" | "Exception"))
        && site.guard.iter().all(|condition| condition.kind != ConditionKind::Catch)
}

/// A warning's category is its subject, and its words often tell what to do instead.
pub(crate) fn is_warning(site: &Site) -> bool {
    site.error_class.as_deref().is_some_and(|class| class.ends_with("Warning"))
}
