//! Reads a condition's text just well enough to put its simple forms into words.

mod words;

use throwsite_model::Language;

pub(crate) use words::{Claim, Sense};

/// Brackets and negations are followed this deep.
const MAX_DEPTH: u32 = 8;

/// A condition with its negations moved inwards.
#[derive(Clone, Debug)]
pub(crate) enum Test<'c> {
    All(Vec<Test<'c>>),
    Any(Vec<Test<'c>>),
    /// Code, and whether it holds.
    Atom(&'c str, bool),
}

impl<'c> Test<'c> {
    pub(crate) fn parse(code: &'c str) -> Test<'c> {
        Test::read(code, MAX_DEPTH)
    }

    fn read(code: &'c str, depth: u32) -> Test<'c> {
        let code = code.trim();
        let outside = outside(code);
        // Go runs a statement before its test. Of a map's `ok`, only that statement tells.
        if let [_, test] = split(code, &outside, ";")[..]
            && !test.trim_start_matches('!').starts_with("ok")
        {
            return Test::read(test, depth);
        }
        // These bind more loosely than `or`, or bind a name.
        let is_tangled = [" ? ", " if ", "lambda ", "let ", " = ", ":=", "??", "?:", ";", "=>"]
            .iter()
            .any(|mark| outside.contains(mark));
        if depth == 0 || is_tangled {
            return Test::Atom(code, true);
        }
        let read = |code| Test::read(code, depth - 1);
        let joined = |operator: &str, join: fn(Vec<Test<'c>>) -> Test<'c>| {
            let parts = split(code, &outside, operator);
            (parts.len() > 1).then(|| join(parts.into_iter().map(read).collect()))
        };
        let negation = || {
            code.strip_prefix('!').filter(|_| {
                !outside
                    .trim_start_matches(['!', ' '])
                    .replace("->", "")
                    .contains([' ', '=', '<', '>'])
            })
        };
        let brackets = || {
            code.strip_prefix('(')?
                .strip_suffix(')')
                .filter(|_| outside[1..].trim_matches('_') == ")")
        };
        joined(" or ", Test::Any)
            .or_else(|| joined(" and ", Test::All))
            .or_else(|| Some(read(code.strip_prefix("not ")?).negated()))
            .or_else(|| joined("||", Test::Any))
            .or_else(|| joined("&&", Test::All))
            .or_else(|| Some(read(negation()?).negated()))
            .or_else(|| brackets().map(read))
            .unwrap_or(Test::Atom(code, true))
    }

    pub(crate) fn negated(&self) -> Test<'c> {
        match self {
            Test::All(parts) => Test::Any(parts.iter().map(Test::negated).collect()),
            Test::Any(parts) => Test::All(parts.iter().map(Test::negated).collect()),
            Test::Atom(code, holds) => Test::Atom(code, !holds),
        }
    }

    /// What must all have been so.
    pub(crate) fn claims(&self) -> Vec<Claim<'c>> {
        match self {
            Test::All(parts) => parts.iter().flat_map(Test::claims).collect(),
            Test::Any(_) => Vec::new(),
            Test::Atom(code, holds) => vec![Claim::read(code, *holds)],
        }
    }

    /// A clause such as `` `name` is null or `count` is less than `1` ``, unless it would be harder
    /// to read than the code.
    pub(crate) fn in_words(&self, language: Option<Language>) -> Option<String> {
        const LONGEST: usize = 320;
        self.spell(language, 0).filter(|clause| clause.len() <= LONGEST)
    }

    fn spell(&self, language: Option<Language>, depth: u32) -> Option<String> {
        let (parts, word, opener) = match self {
            Test::Atom(code, holds) => return Claim::read(code, *holds).in_words(language),
            _ if depth > 1 => return None,
            Test::All(parts) => (parts, " and ", "both "),
            Test::Any(parts) => (parts, " or ", "either "),
        };
        let clauses: Option<Vec<_>> =
            parts.iter().map(|part| part.spell(language, depth + 1)).collect();
        let is_mixed = parts.iter().any(|part| !matches!(part, Test::Atom(..)));
        Some(match depth {
            0 if is_mixed => clauses?.join(&format!(",{word}")),
            0 => clauses?.join(word),
            _ => format!("{}{}", if parts.len() == 2 { opener } else { "" }, clauses?.join(word)),
        })
    }
}

/// The code, byte for byte, with `_` for all that is inside quotes or brackets.
pub(crate) fn outside(code: &str) -> String {
    let (mut depth, mut quote, mut is_escaped) = (0u32, None, false);
    let mask = |byte: u8| {
        let was_inside = depth > 0 || quote.is_some();
        match (quote, byte) {
            (Some(open), _) => {
                quote = Some(open).filter(|_| is_escaped || byte != open);
                is_escaped = !is_escaped && byte == b'\\';
            }
            (None, b'"' | b'\'' | b'`') => quote = Some(byte),
            (None, b'(' | b'[' | b'{') => depth += 1,
            (None, b')' | b']' | b'}') => depth = depth.saturating_sub(1),
            _ => {}
        }
        let is_inside = was_inside && (depth > 0 || quote.is_some());
        if is_inside || !byte.is_ascii() { '_' } else { char::from(byte) }
    };
    code.bytes().map(mask).collect()
}

fn split<'c>(code: &'c str, outside: &str, operator: &str) -> Vec<&'c str> {
    let mut start = 0;
    let part = |masked: &str| {
        let part = &code[start..start + masked.len()];
        start += masked.len() + operator.len();
        part.trim()
    };
    outside.split(operator).map(part).collect()
}
