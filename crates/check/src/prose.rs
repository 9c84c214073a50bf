//! Checks the names that sentences use, in backticks or not.

use throwsite_model::{Span, spans};

use crate::Subject;
use crate::names::is_key;
use crate::tokens::is_name_char;

/// The words that may stand between a field and the type that prose gives it.
const LINKS: [&str; 7] = ["is", "a", "an", "field", "of", "type", "as"];

impl Subject<'_> {
    pub(crate) fn check_prose(&self, text: &str) -> Vec<String> {
        let mut problems = Vec::new();
        for span in spans(text) {
            match span {
                Span::Code(code) if code.contains('(') => problems.extend(self.check_names(code)),
                Span::Code(code) => {
                    let is_alone = !code.trim().contains(' ');
                    problems.extend(terms(code).flat_map(|term| self.check_term(term, is_alone)));
                }
                Span::Text(text) => {
                    problems.extend(terms(text).flat_map(|term| self.check_term(term, false)));
                }
            }
        }
        problems.extend(self.check_field_types(text));
        problems
    }

    /// Checks a word if it is quoted by itself, or has a shape that only code has.
    fn check_term(&self, term: &str, is_quoted: bool) -> Vec<String> {
        if term.ends_with('(') {
            return self.check_names(term);
        }
        let name = term.trim_start_matches("-D").trim_start_matches('-');
        let is_known = match name.rsplit_once('.') {
            // A class with its package, a file, or a key.
            Some((_, last)) if is_key(name) && !last.starts_with(char::is_uppercase) => {
                self.knows_key(name)
            }
            Some(_) => name.split('.').all(|word| !has_humps(word) || self.knows(word)),
            None if !name.starts_with(|c: char| c.is_alphabetic() || c == '_') => true,
            None if is_quoted => self.knows(name),
            None => name.split('-').all(|word| !has_humps(word) || self.knows(word)),
        };
        if is_known { Vec::new() } else { vec![self.unknown(name)] }
    }

    /// Finds "the `count` AtomicLong" and "`count` is an AtomicLong" for a field of another type.
    fn check_field_types(&self, text: &str) -> Vec<String> {
        let clauses = text.split(['.', ',', ';']);
        let pairs = clauses.flat_map(|clause| {
            let words = clause.split(|c| !is_name_char(c));
            let words: Vec<_> = words.filter(|w| !w.is_empty() && !LINKS.contains(w)).collect();
            words.windows(2).map(|pair| (pair[0], pair[1])).collect::<Vec<_>>()
        });
        let wrong = pairs.filter_map(|(field, said)| {
            let real = self.owners().find_map(|owner| self.library.field_type(owner, field))?;
            let is_type = said.starts_with(char::is_uppercase) && has_humps(said);
            // A class of the repo beside a field is more often its owner or its subtype.
            let is_wrong = is_type && said != real && !self.library.has_class(said);
            is_wrong.then(|| format!("`{field}` is declared as `{real}`, not `{said}`"))
        });
        wrong.collect()
    }
}

/// The words of a text, each with its dots, hyphens and any `(` after it. URLs and paths are not
/// the library's names.
fn terms(text: &str) -> impl Iterator<Item = &str> {
    let chunks = text.split_whitespace().filter(|chunk| !chunk.contains('/'));
    let terms = chunks.flat_map(|chunk| chunk.trim_end_matches("(s)").split_inclusive('('));
    let terms = terms.flat_map(|piece| piece.split(|c| !is_name_char(c) && !".-(".contains(c)));
    terms.map(|term| term.trim_matches('.')).filter(|term| term.contains(is_name_char))
}

/// Whether a word is in camel or snake case.
fn has_humps(word: &str) -> bool {
    let mut triples = word.as_bytes().windows(3);
    word.trim_matches('_').contains('_')
        || triples.any(|t| {
            t[0].is_ascii_lowercase() && t[1].is_ascii_uppercase() && t[2].is_ascii_lowercase()
        })
}
