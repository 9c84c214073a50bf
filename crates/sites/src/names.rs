//! What programmers' naming habits say about a name or a text, in any language.

use std::sync::LazyLock;

/// The words of a name: `writeErrMessage`, `write_err_message` and `HTTPError2` split as expected.
pub(crate) fn words(name: &str) -> impl Iterator<Item = &str> {
    let bytes = name.as_bytes();
    let mut at = 0;
    std::iter::from_fn(move || {
        let start = at + bytes[at..].iter().position(u8::is_ascii_alphabetic)?;
        let ends_word = |i: usize| {
            let starts_next = bytes[i - 1].is_ascii_lowercase()
                || bytes.get(i + 1).is_some_and(u8::is_ascii_lowercase);
            !bytes[i].is_ascii_alphabetic() || (bytes[i].is_ascii_uppercase() && starts_next)
        };
        at = (start + 1..bytes.len()).find(|&i| ends_word(i)).unwrap_or(bytes.len());
        Some(&name[start..at])
    })
}

pub(crate) fn is_any(word: &str, among: &[&str]) -> bool {
    among.iter().any(|known| known.eq_ignore_ascii_case(word))
}

pub(crate) fn has_word(name: &str, among: &[&str]) -> bool {
    words(name).any(|word| is_any(word, among))
}

pub(crate) fn starts_with_word(name: &str, among: &[&str]) -> bool {
    words(name).next().is_some_and(|word| is_any(word, among))
}

pub(crate) fn ends_with_word(name: &str, among: &[&str]) -> bool {
    // Most names fail on their last letters, which is far cheaper than splitting them.
    let letters = name.trim_end_matches(|c: char| !c.is_ascii_alphabetic()).as_bytes();
    let may_end = |word: &&str| {
        letters.len() >= word.len()
            && letters[letters.len() - word.len()..].eq_ignore_ascii_case(word.as_bytes())
    };
    among.iter().any(may_end) && words(name).last().is_some_and(|word| is_any(word, among))
}

/// `MAX_POTS`
pub(crate) fn is_constant_case(name: &str) -> bool {
    name.len() > 1 && name.contains(char::is_uppercase) && !name.contains(char::is_lowercase)
}

pub(crate) fn is_capitalized(name: &str) -> bool {
    name.trim_start_matches('_').starts_with(char::is_uppercase)
}

pub(crate) fn is_error_class(name: &str) -> bool {
    ends_with_word(name, &["error", "exception", "throwable", "warning", "err", "fault", "failure"])
}

/// Whether a variable, field or type holds an error.
pub(crate) fn mentions_error(name: &str) -> bool {
    has_word(name, &["err", "error", "errors", "errmsg", "errbuf", "errstr", "exception", "exc"])
}

pub(crate) fn is_message_field(name: &str) -> bool {
    ends_with_word(name, &["message", "msg", "errmsg", "detail", "reason", "description"])
}

/// Whether code has any of the words that sites are written with. It errs towards yes.
pub(crate) fn mentions_trouble(code: &str) -> bool {
    const WORDS: &str = "throw raise err exception fail fatal panic abort die bug warn log print \
        assert check require verify ensure invalid validat reject usage msg message unreachable todo \
        eof severe crit alert emerg bail croak complain deprecat enforce invariant expects precondition";
    fn slot(start: &[u8]) -> usize {
        usize::from(start[0] & 31) << 5 | usize::from(start[1] & 31)
    }
    static BY_START: LazyLock<Vec<Vec<&[u8]>>> = LazyLock::new(|| {
        let mut table = vec![Vec::new(); 1 << 10];
        WORDS.split(' ').map(str::as_bytes).for_each(|word| table[slot(word)].push(word));
        table
    });
    let (code, table) = (code.as_bytes(), &*BY_START);
    let mut is_inside = false;
    code.windows(2).enumerate().any(|(at, start)| {
        // Only at the start of a word, so that `Override` and `catalog` are no trouble.
        let is_start = start[0].is_ascii_uppercase() | (start[0].is_ascii_lowercase() & !is_inside);
        is_inside = start[0].is_ascii_alphanumeric();
        let is_here = |word: &&[u8]| {
            code.get(at..at + word.len()).is_some_and(|it| it.eq_ignore_ascii_case(word))
        };
        is_start && table[slot(start)].iter().any(is_here)
    })
}

/// Roughly how many words a text has. Scripts without spaces count a word for two characters.
pub(crate) fn word_count(text: &str) -> usize {
    let count = |chunk: &str| {
        let wide = chunk.chars().filter(|&c| c >= '\u{2e80}' && c.is_alphabetic()).count();
        wide.div_ceil(2).max(usize::from(chunk.contains(char::is_alphabetic)))
    };
    text.split_whitespace().map(count).sum()
}

/// Whether a text reads as something said to a person, rather than as a name or a key.
pub(crate) fn is_sentence(text: &str) -> bool {
    word_count(text) >= 2
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_name_splits_into_its_words() {
        let split = |name| words(name).collect::<Vec<_>>();
        assert_eq!(split("writeErrMessage"), ["write", "Err", "Message"]);
        assert_eq!(split("_HTTPError2"), ["HTTP", "Error"]);
        assert_eq!(split("ER_NO_DB"), ["ER", "NO", "DB"]);
    }

    #[test]
    fn trouble_starts_a_word() {
        assert!(
            ["throw e", "onError()", "x_fail", "E_WARN", "a.log"].into_iter().all(mentions_trouble)
        );
        assert!(!["@Override", "catalog.add(pot)", "er", ""].into_iter().any(mentions_trouble));
    }

    #[test]
    fn a_sentence_needs_no_spaces_in_chinese() {
        assert!(
            is_sentence("窑已经满了") && is_sentence("too hot") && !is_sentence("kiln.shelf.max")
        );
    }
}
