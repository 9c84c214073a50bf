//! Small scanners that the layers share. They are written by hand, since compiling regexes would
//! take longer than a whole lookup.

const SOURCE_EXTENSIONS: [&str; 27] = [
    "java", "kt", "scala", "groovy", "py", "pyx", "js", "mjs", "cjs", "jsx", "ts", "mts", "tsx",
    "go", "rs", "c", "cc", "cpp", "cxx", "h", "hh", "hpp", "cs", "rb", "rake", "php", "s",
];

/// Splits after the leading bytes that pass the test, which must treat all non-ASCII bytes alike.
pub(crate) fn span(text: &str, test: impl Fn(u8) -> bool) -> (&str, &str) {
    text.split_at(text.bytes().position(|byte| !test(byte)).unwrap_or(text.len()))
}

/// Splits at the first space or tab.
pub(crate) fn word(text: &str) -> (&str, &str) {
    span(text, |byte| byte != b' ' && byte != b'\t')
}

/// The leading number, and what follows it.
pub(crate) fn number(text: &str) -> Option<(u32, &str)> {
    let (digits, rest) = span(text, |byte| byte.is_ascii_digit());
    Some((digits.parse().ok()?, rest))
}

pub(crate) fn is_digits(text: &str) -> bool {
    !text.is_empty() && text.bytes().all(|byte| byte.is_ascii_digit())
}

pub(crate) fn is_name_byte(byte: u8) -> bool {
    byte.is_ascii_alphanumeric() || byte == b'_' || byte == b'$'
}

pub(crate) fn is_name(text: &str) -> bool {
    text.bytes().all(is_name_byte) && text.starts_with(|c: char| !c.is_ascii_digit())
}

pub(crate) fn is_capitalized(text: &str) -> bool {
    text.as_bytes().first().is_some_and(u8::is_ascii_uppercase)
}

pub(crate) fn is_source_path(path: &str) -> bool {
    path.rsplit_once('.').is_some_and(|(_, extension)| SOURCE_EXTENSIONS.contains(&extension))
}

pub(crate) fn strip_any<'a>(text: &'a str, prefixes: &[&str]) -> Option<&'a str> {
    prefixes.iter().find_map(|prefix| text.strip_prefix(prefix))
}

/// At most the first `length` bytes.
pub(crate) fn start(text: &str, length: usize) -> &str {
    &text[..text.floor_char_boundary(length)]
}

/// What the leading bracket holds, and what follows it. Brackets nest, and a long one is no field.
pub(crate) fn bracketed(text: &str) -> Option<(&str, &str)> {
    let (open, close) = match text.as_bytes().first()? {
        b'[' => (b'[', b']'),
        b'(' => (b'(', b')'),
        b'<' => (b'<', b'>'),
        _ => return None,
    };
    let mut depth = 0;
    for at in memchr::memchr2_iter(open, close, start(text, 400).as_bytes()) {
        depth += if text.as_bytes()[at] == open { 1 } else { -1 };
        if depth == 0 {
            return Some((&text[1..at], &text[at + 1..]));
        }
    }
    None
}

/// Splits `path:line` or `path:line:column`.
pub(crate) fn location(text: &str) -> Option<(&str, u32, Option<u32>)> {
    let (before, last) = text.rsplit_once(':')?;
    let last = last.parse().ok()?;
    match before.rsplit_once(':').and_then(|(path, line)| Some((path, line.parse().ok()?))) {
        Some((path, line)) => Some((path, line, Some(last))),
        None => Some((before, last, None)),
    }
}
