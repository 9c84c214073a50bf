//! One comparison or predicate, in words.

use throwsite_model::{Language, code_span};

use super::{outside, split};

/// What a simple condition says of one value.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Claim<'c> {
    pub value: &'c str,
    pub sense: Sense<'c>,
    pub holds: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Sense<'c> {
    True,
    /// With the language's word for it.
    Null(&'c str),
    Empty,
    Contains(&'c str),
    /// An atomic compare-and-set found this.
    Swaps(&'c str),
    /// The words for when it holds and when it does not, and what they are said of.
    Other(&'static str, &'static str, Option<&'c str>),
}

/// Longest first, so that `is not` is not taken for `is`.
const OPERATORS: &[(&str, &str, &str)] = &[
    (" instanceof ", "is an instance of", "is not an instance of"),
    (" is not ", "is not", "is"),
    (" not in ", "is not in", "is in"),
    (" is ", "is", "is not"),
    (" in ", "is in", "is not in"),
    ("===", "is", "is not"),
    ("!==", "is not", "is"),
    ("==", "is", "is not"),
    ("!=", "is not", "is"),
    ("<=", "is at most", "is greater than"),
    (">=", "is at least", "is less than"),
    ("<", "is less than", "is at least"),
    (">", "is greater than", "is at most"),
];

impl<'c> Claim<'c> {
    pub(super) fn read(code: &'c str, holds: bool) -> Claim<'c> {
        let claim = lookup(code).or_else(|| comparison(code)).or_else(|| predicate(code));
        let claim = claim.unwrap_or(Claim { value: code, sense: Sense::True, holds: true });
        Claim { holds: claim.holds == holds, ..claim }
    }

    pub(super) fn in_words(self, language: Option<Language>) -> Option<String> {
        use Language::{C, Cpp, JavaScript, Php, Python, Ruby, TypeScript};
        let either = |yes: &'static str, no| if self.holds { yes } else { no };
        let (words, other) = match self.sense {
            // A pattern such as `let Some(x) = y` has no truth of its own.
            Sense::True
                if self.value.is_empty()
                    || [" = ", ":="].iter().any(|mark| outside(self.value).contains(mark)) =>
            {
                return None;
            }
            Sense::True if self.value.contains('(') || self.value.contains(' ') => {
                (either("is true", "is false"), None)
            }
            Sense::True => match language {
                Some(Python | JavaScript | TypeScript | Php | Ruby) => {
                    (either("is truthy", "is falsy"), None)
                }
                // It may be a flag, a number, a pointer or a stream.
                Some(C | Cpp) => (either("tests true", "tests false"), None),
                _ => (either("is true", "is false"), None),
            },
            Sense::Null(word) => {
                return Some(format!(
                    "{} {} {word}",
                    code_span(self.value),
                    either("is", "is not")
                ));
            }
            Sense::Empty => (either("is empty", "is not empty"), None),
            Sense::Contains(item) => (either("contains", "does not contain"), Some(item)),
            Sense::Swaps(expected) => (either("holds", "does not hold"), Some(expected)),
            Sense::Other(yes, no, other) => (either(yes, no), other),
        };
        let other = other.map(|other| format!(" {}", code_span(other))).unwrap_or_default();
        Some(format!("{} {words}{other}", code_span(self.value)))
    }
}

/// Go's `_, ok := shelves[name]; ok`.
fn lookup(code: &str) -> Option<Claim<'_>> {
    let (statement, test) = code.split_once(", ok := ")?.1.rsplit_once("; ")?;
    let open = outside(statement)
        .rfind('[')
        .filter(|_| statement.ends_with(']') && matches!(test, "ok" | "!ok"))?;
    let key = &statement[open + 1..statement.len() - 1];
    Some(Claim { value: &statement[..open], sense: Sense::Contains(key), holds: test == "ok" })
}

fn comparison(code: &str) -> Option<Claim<'_>> {
    let masked = outside(code).replace("->", "__");
    let &(operator, yes, no) = OPERATORS.iter().find(|entry| masked.contains(entry.0))?;
    let [left, right] = split(code, &masked, operator)[..] else { return None };
    // Languages disagree on how these bind, and a second comparison makes a chain or a generic.
    let rest = masked.replacen(operator, " ", 1);
    let is_tangled = rest.contains(['<', '>', '=', '&', '|', '^', ';'])
        || [" ? ", "??", "?:", " is ", " in ", " if ", "let "]
            .iter()
            .any(|word| rest.contains(word));
    if is_tangled
        || left.is_empty()
        || right.is_empty()
        || left.starts_with('!')
        || right.contains(" not ")
        || operator == " instanceof " && right.contains(' ')
    {
        return None;
    }
    if let Some((value, key)) = searched(left, right).filter(|_| matches!(operator, "==" | "!=")) {
        return Some(Claim { value, sense: Sense::Contains(key), holds: operator == "!=" });
    }
    // `"GET" == method` is about `method`.
    let is_backwards = matches!(operator, "==" | "!=" | "===" | "!==")
        && left.starts_with(|c: char| c.is_ascii_digit() || "\"'".contains(c));
    let (left, right) = if is_backwards { (right, left) } else { (left, right) };
    let is_null = |code| matches!(code, "null" | "nil" | "None" | "NULL" | "nullptr" | "undefined");
    let (sense, value, holds) = match (yes, is_null(left), is_null(right), sized(left), right) {
        ("is" | "is not", _, true, ..) => (Sense::Null(right), left, yes == "is"),
        ("is" | "is not", true, ..) => (Sense::Null(left), right, yes == "is"),
        ("is" | "is not" | "is greater than", .., Some(value), "0") => {
            (Sense::Empty, value, yes == "is")
        }
        ("is in" | "is not in", ..) => (Sense::Contains(left), right, yes == "is in"),
        _ => (Sense::Other(yes, no, Some(right)), left, true),
    };
    Some(Claim { value, sense, holds })
}

/// The container and the key of C++'s `pots.find(name)` and `pots.end()`.
fn searched<'c>(found: &'c str, end: &'c str) -> Option<(&'c str, &'c str)> {
    let container = end.strip_suffix(".end()")?;
    let call = found.strip_prefix(container)?.strip_prefix(".find")?;
    let key = call.strip_prefix('(')?.strip_suffix(')')?;
    (outside(call)[1..].trim_matches('_') == ")").then_some((container, key))
}

/// What `len(x)` or `x.size()` measures.
fn sized(code: &str) -> Option<&str> {
    let inner = code.strip_prefix("len(").and_then(|rest| rest.strip_suffix(')'));
    let mut suffixes = [".size()", ".length()", ".len()"].iter();
    inner
        .or_else(|| suffixes.find_map(|suffix| code.strip_suffix(suffix)))
        .filter(|_| !outside(code).contains([' ', '-', '+', '%']))
}

/// A call of a method whose meaning the standard libraries agree on.
fn predicate(code: &str) -> Option<Claim<'_>> {
    let masked = outside(code);
    if masked.contains([' ', '!', '=', '<', '&', '|']) {
        return None;
    }
    let open = masked.rfind('(').filter(|_| masked.ends_with(')'));
    let (callee, list) = open.map_or((code, ""), |at| (&code[..at], &code[at + 1..code.len() - 1]));
    let args = if list.trim().is_empty() { Vec::new() } else { split(list, &outside(list), ",") };
    let dot = masked[..callee.len()].rfind('.');
    let (object, method) = dot.map_or(("", callee), |at| (&callee[..at], &callee[at + 1..]));
    let other = |yes, no, other| Sense::Other(yes, no, other);
    let (value, sense) = match (object, method, &args[..]) {
        ("", "isinstance", &[value, class]) => {
            (value, other("is an instance of", "is not an instance of", Some(class)))
        }
        ("Objects", "equals", &[value, twin]) => {
            (value, other("equals", "does not equal", Some(twin)))
        }
        (_, "isNullOrEmpty" | "IsNullOrEmpty", &[value]) | ("StringUtils", "isEmpty", &[value]) => {
            (value, other("is null or empty", "is neither null nor empty", None))
        }
        ("StringUtils", "isBlank", &[value]) => {
            (value, other("is null or blank", "is neither null nor blank", None))
        }
        // `a?.b()` is neither true nor false without `a`.
        ("", ..) => return None,
        _ if object.ends_with('?') => return None,
        (_, "isEmpty" | "is_empty" | "empty?", []) => (object, Sense::Empty),
        (_, "nil?", []) => (object, Sense::Null("nil")),
        (_, "is_a?", &[class]) => {
            (object, other("is an instance of", "is not an instance of", Some(class)))
        }
        (_, "exists", []) => (object, other("exists", "does not exist", None)),
        (_, "isDirectory" | "is_dir", []) => {
            (object, other("is a directory", "is not a directory", None))
        }
        (_, "equals" | "Equals", &[twin]) => {
            (object, other("equals", "does not equal", Some(twin)))
        }
        (_, "startsWith" | "startswith" | "starts_with", &[start]) => {
            (object, other("starts with", "does not start with", Some(start)))
        }
        (_, "endsWith" | "endswith" | "ends_with", &[end]) => {
            (object, other("ends with", "does not end with", Some(end)))
        }
        (
            _,
            "contains" | "containsKey" | "contains_key" | "ContainsKey" | "includes" | "include?"
            | "key?" | "has_key?" | "has",
            &[item],
        ) => (object, Sense::Contains(item)),
        (_, "compareAndSet" | "CompareAndSwap", &[expected, _]) => (object, Sense::Swaps(expected)),
        _ => return None,
    };
    Some(Claim { value, sense, holds: true })
}

#[cfg(test)]
mod tests {
    use crate::condition::Test;

    fn words(code: &str) -> String {
        Test::parse(code).in_words(None).unwrap_or_default().replace('`', "")
    }

    #[test]
    fn simple_checks_are_put_into_words() {
        assert_eq!(words("null == pot || pot.isEmpty()"), "pot is null or pot is empty");
        assert_eq!(words("!(n >= 1 && n < max)"), "n is less than 1 or n is at least max");
        assert_eq!(words("_, ok := shelves[name]; !ok"), "shelves does not contain name");
        assert_eq!(words("pots.find(name) == pots.end()"), "pots does not contain name");
        assert_eq!(words("!(\"hot\" == state)"), "state is not \"hot\"");
        assert_eq!(words("n := count(); n > 9"), "n is greater than 9");
        assert_eq!(words("not glaze in GLAZES"), "GLAZES does not contain glaze");
        assert_eq!(words("!lit.compareAndSet(COLD, 0)"), "lit does not hold COLD");
        assert_eq!(words("!kiln->lit && len(pots) == 0"), "kiln->lit is false and pots is empty");
        assert_eq!(
            words("(a || b) && 窑 != \"x || y\""),
            "either a is true or b is true, and 窑 is not \"x || y\""
        );
    }

    #[test]
    fn what_could_be_misread_stays_code() {
        for code in [
            "0 < n < 9",
            "flags & HOT == 0",
            "!a == b",
            "a ? b < 1 : c",
            "n << 2",
            "is<T>(x)",
            "(a) + (b)",
        ] {
            assert_eq!(words(code), format!("{code} is true"));
        }
        assert_eq!(words("let Some(pot) = shelf"), "");
    }
}
