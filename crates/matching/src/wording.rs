//! A template made ready for matching.

use std::sync::OnceLock;

use memchr::memmem::Finder;
use throwsite_model::{Part, Template};
use xxhash_rust::xxh3::xxh3_64;

use crate::fold::Folded;
use crate::words;

/// Stands for a hole in a spelling. Text never holds it, being an invalid character.
const HOLE: char = '\u{ffff}';

/// A template without its expressions. Twins share one, so it is indexed and verified once.
pub struct Wording {
    spelling: String,
    pub(crate) id: u64,
    /// Those that hold more than white space. Holes stand between them.
    pub(crate) literals: Vec<Literal>,
    pub(crate) opens_with_hole: bool,
    pub(crate) ends_with_hole: bool,
    /// Whether it ends in a line break, so that nothing can follow it on its line.
    pub(crate) ends_line: bool,
    /// Whether all its text is one word, which other messages may well use.
    pub(crate) is_one_word: bool,
    /// The folded length of all literals.
    pub(crate) len: usize,
    /// How many characters of those are letters or digits.
    pub(crate) letters: usize,
    rarity: OnceLock<f32>,
}

pub(crate) struct Literal {
    pub(crate) folded: Vec<u8>,
    /// Whether each folded byte was a capital letter.
    pub(crate) capitals: Vec<bool>,
    pub(crate) space_before: bool,
    pub(crate) space_after: bool,
    finder: OnceLock<Box<Finder<'static>>>,
}

impl Literal {
    fn new(text: &str) -> Option<Literal> {
        let text = Folded::new(text);
        (text.len() > 0).then(|| Literal {
            capitals: (0..text.len()).map(|at| text.is_capital(at)).collect(),
            space_before: text.is_spaced(0),
            space_after: text.is_spaced(text.len()),
            folded: text.bytes,
            finder: OnceLock::new(),
        })
    }

    pub(crate) fn find(&self, text: &[u8]) -> Option<usize> {
        self.finder.get_or_init(|| Box::new(Finder::new(&self.folded).into_owned())).find(text)
    }
}

impl Wording {
    /// The form of a template that is stored. Twins have the same.
    pub fn spell(template: &Template) -> String {
        let mut spelling = String::new();
        for part in template.parts() {
            match part {
                Part::Literal(text) => spelling.extend(text.split(HOLE)),
                Part::Hole(_) if spelling.ends_with(HOLE) => {}
                Part::Hole(_) => spelling.push(HOLE),
            }
        }
        spelling
    }

    /// The number under which a spelling is stored.
    pub fn id_of(spelling: &str) -> u64 {
        xxh3_64(spelling.as_bytes())
    }

    pub fn new(spelling: String) -> Wording {
        let pieces: Vec<_> = spelling.split(HOLE).map(Literal::new).collect();
        let is_blank = |piece: Option<&Option<Literal>>| piece.is_some_and(Option::is_none);
        let (opens_with_hole, ends_with_hole) = (is_blank(pieces.first()), is_blank(pieces.last()));
        let literals: Vec<_> = pieces.into_iter().flatten().collect();
        let words = spelling.split(|c: char| !c.is_alphanumeric()).filter(|word| !word.is_empty());
        Wording {
            ends_line: !ends_with_hole && spelling.ends_with('\n'),
            is_one_word: words.map(str::is_ascii).eq([true]),
            id: Wording::id_of(&spelling),
            len: literals.iter().map(|literal| literal.folded.len()).sum(),
            letters: spelling.chars().filter(|c| c.is_alphanumeric()).count(),
            spelling,
            literals,
            opens_with_hole,
            ends_with_hole,
            rarity: OnceLock::new(),
        }
    }

    pub fn spelling(&self) -> &str {
        &self.spelling
    }

    /// The terms under which word search files it, with spaces between them.
    pub fn search_terms(&self) -> String {
        self.terms().into_iter().map(|term| term.0).collect::<Vec<_>>().join(" ")
    }

    pub(crate) fn terms(&self) -> Vec<(String, f32)> {
        words::terms(&self.spelling)
    }

    pub(crate) fn rarity(&self) -> f32 {
        *self.rarity.get_or_init(|| words::rarity(&self.spelling))
    }
}
