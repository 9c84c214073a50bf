//! Groups the events that match nothing by what is left of them without their values.

use std::collections::BTreeMap;

use rustc_hash::FxHashMap;
use throwsite_paste::{Level, PastedError};

use crate::summary::Tally;
use crate::timeline::Scale;

/// What stands for a value.
const HOLE: &str = "{}";
const MAX_WORDS: usize = 24;
const MAX_WORD_BYTES: usize = 60;
/// The most shapes that one table holds.
pub(crate) const MAX_SHAPES: usize = 4000;
/// Shapes that differ in one word are one shape once that word has this many spellings.
const SPELLINGS_OF_A_VALUE: usize = 4;

/// The first line of the outermost message and of the root cause, without values.
pub(crate) fn shape(errors: &[PastedError]) -> String {
    let mut shape = String::with_capacity(96);
    let root = errors.iter().skip(1).take_while(|error| error.depth > 0).last();
    for error in errors.first().into_iter().chain(root) {
        if !shape.is_empty() {
            shape.push_str(" ← ");
        }
        if let Some(class) = &error.class {
            shape.extend([&class[..class.floor_char_boundary(4 * MAX_WORD_BYTES)], ": "]);
        }
        push_words(error.message.lines().next().unwrap_or_default(), &mut shape);
        shape.truncate(shape.trim_end_matches([' ', ':']).len());
    }
    shape
}

fn push_words(line: &str, shape: &mut String) {
    let mut open_quote = None;
    for word in line.split_ascii_whitespace().take(MAX_WORDS) {
        let closes = |quote: char, word: &str| {
            word.trim_end_matches([',', '.', ':', ';', ')']).ends_with(quote)
        };
        if open_quote.is_some() {
            open_quote = open_quote.filter(|&quote| !closes(quote, word));
            continue;
        }
        let (key, value) = word.split_at(key_length(word));
        let quote = value.chars().next().filter(|first| matches!(first, '"' | '\''));
        open_quote = quote.filter(|&quote| !closes(quote, &value[1..]));
        let varies = |byte: u8| byte.is_ascii_digit() || matches!(byte, b'/' | b'\\' | b'@');
        let is_value = !key.is_empty()
            || quote.is_some()
            || value.len() > MAX_WORD_BYTES
            || value.bytes().any(varies);
        shape.extend([key, if is_value { HOLE } else { value }, " "]);
    }
}

/// The length of a leading `name=`.
fn key_length(word: &str) -> usize {
    let name = word
        .bytes()
        .take(MAX_WORD_BYTES)
        .take_while(|b| b.is_ascii_alphabetic() || *b == b'_')
        .count();
    if word[name..].starts_with('=') && name > 0 { name + 1 } else { 0 }
}

/// The library, file or logger that an error names, which is what to scan next.
pub(crate) fn origin(errors: &[PastedError]) -> Option<String> {
    let is_runtime =
        |owner: &str| ["java.", "jdk.", "sun.", "System."].iter().any(|p| owner.starts_with(p));
    let frames = errors.iter().rev().flat_map(|error| &error.frames);
    let mut frames = frames.chain(errors.iter().filter_map(|error| error.logger.as_ref()));
    let frame = frames.find(|frame| !frame.owner.as_deref().is_some_and(is_runtime))?;
    let release = frame.release.as_ref().map(|(name, version)| format!("{name} {version}"));
    let path = frame.path.clone().filter(|path| path.contains('/'));
    release.or(path).or(frame.owner.clone()).or(frame.path.clone())
}

#[derive(Clone)]
pub(crate) struct Shape {
    pub(crate) tally: Tally,
    pub(crate) level: Option<Level>,
    pub(crate) origin: Option<String>,
}

/// A bounded table of shapes.
#[derive(Default)]
pub(crate) struct Shapes {
    pub(crate) known: FxHashMap<String, Shape>,
    /// The events of the shapes that had to make room.
    pub(crate) forgotten: u64,
}

impl Shapes {
    /// Adds a shape. A full table first forgets its rarer half.
    pub(crate) fn insert(&mut self, key: String, shape: Shape) {
        if self.known.len() >= MAX_SHAPES {
            let mut all: Vec<_> = self.known.drain().collect();
            all.sort_unstable_by(|a, b| {
                b.1.tally.count.cmp(&a.1.tally.count).then_with(|| a.0.cmp(&b.0))
            });
            self.forgotten +=
                all.drain(MAX_SHAPES / 2..).map(|(_, shape)| shape.tally.count).sum::<u64>();
            self.known.extend(all);
        }
        self.known.insert(key, shape);
    }

    /// The shapes, with those joined that differ only in a value which looks like a word.
    pub(crate) fn joined(&self, scale: &Scale) -> BTreeMap<String, Shape> {
        let mut shapes: BTreeMap<_, _> = self.known.clone().into_iter().collect();
        // The first word names what happened, so it is never a value.
        for position in 1..2 * MAX_WORDS {
            let mut alike: BTreeMap<String, Vec<String>> = BTreeMap::new();
            for key in shapes.keys() {
                if let Some(general) = without_word(key, position) {
                    alike.entry(general).or_default().push(key.clone());
                }
            }
            for (general, keys) in
                alike.into_iter().filter(|(_, keys)| keys.len() >= SPELLINGS_OF_A_VALUE)
            {
                let members = keys.iter().filter_map(|key| shapes.remove(key));
                let whole = members.reduce(|mut whole, member| {
                    whole.tally.merge(&member.tally, scale);
                    Shape { level: whole.level.max(member.level), ..whole }
                });
                shapes.extend(whole.map(|whole| (general, whole)));
            }
        }
        shapes
    }
}

/// The shape with a hole for one word, if it then still has two words of its own.
fn without_word(shape: &str, position: usize) -> Option<String> {
    let mut words: Vec<_> = shape.split(' ').collect();
    *words.get_mut(position)? = HOLE;
    (words.iter().filter(|word| **word != HOLE).count() >= 2).then(|| words.join(" "))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_shape_keeps_words_and_drops_values() {
        let of = |text| shape(&throwsite_paste::read(text));
        assert_eq!(
            of("ERROR no thread 'dark red' on /mill/a after 3s, id=ab"),
            "no thread {} on {} after {} id={}"
        );
        assert_eq!(
            of("WARN stopped\nio.loom.Snag: knot 7\n\tat a.B.c(B.java:1)"),
            "stopped ← io.loom.Snag: knot {}"
        );
    }
}
