//! Message catalogs: `.properties`, `.resx` and JSON files of texts by key.

use std::borrow::Cow;
use std::sync::LazyLock;

use regex::{Captures, Regex};
use serde_json::Value;

use crate::ParseError;
use crate::form::Name;
use crate::lower::escapes::{Escapes, unescape};
use crate::names;

/// Most JSON is data or configuration, so it counts only where its path says that it holds texts.
const JSON_HINTS: [&str; 12] = [
    "message",
    "messages",
    "error",
    "errors",
    "strings",
    "locale",
    "locales",
    "i18n",
    "l10n",
    "lang",
    "nls",
    "translations",
];

/// Each key repeats those around it, so a longer one could be copied thousands of times.
const MAX_KEY_BYTES: usize = 500;

pub(crate) fn is_bundle(path: &str) -> bool {
    match path.rsplit_once('.') {
        Some((_, "properties" | "resx")) => true,
        Some((stem, "json")) => names::has_word(stem, &JSON_HINTS),
        _ => false,
    }
}

/// How likely a catalog is the one that the code's authors wrote, lowest first: one that names
/// no language, then English, then a translation.
pub(crate) fn rank(path: &str) -> u8 {
    let mut tags = path.rsplit('/').take(2).flat_map(|segment| segment.split(['.', '_', '-']));
    match tags.clone().any(|tag| tag == "en") {
        true => 1,
        false if tags.any(|tag| tag.len() == 2 && tag.bytes().all(|b| b.is_ascii_lowercase())) => 2,
        false => 0,
    }
}

pub(crate) fn read(path: &str, text: &str) -> Result<Vec<(Name, Name)>, ParseError> {
    let mut messages = Vec::new();
    let mut add = |key: &str, text: &str| messages.push((key.into(), text.into()));
    match path.rsplit_once('.').map(|(_, extension)| extension) {
        Some("properties") => {
            let (text, utf8) = (without_surrogates(text), encoding_rs::UTF_8);
            java_properties::PropertiesIter::new_with_encoding(text.as_bytes(), utf8)
                .read_into(|key, text| add(&key, &text))
                .map_err(bad_catalog)?;
        }
        Some("resx") => {
            let document = roxmltree::Document::parse(text).map_err(bad_catalog)?;
            for data in document.root_element().children().filter(|node| node.has_tag_name("data"))
            {
                let value = data.children().find(|node| node.has_tag_name("value"));
                if let (Some(key), Some(text)) =
                    (data.attribute("name"), value.and_then(|v| v.text()))
                {
                    add(key, text);
                }
            }
        }
        // Only its path suggested a catalog, and one that is no object is something else.
        Some("json") if !text.contains('{') || text.trim_start().starts_with('[') => {}
        Some("json") => flatten(&serde_json::from_str(text).map_err(bad_catalog)?, "", &mut add),
        _ => return Err(ParseError::Unsupported),
    }
    messages.retain(|(_, text): &(Name, Name)| names::is_sentence(text));
    Ok(messages)
}

fn bad_catalog(cause: impl ToString) -> ParseError {
    ParseError::BadCatalog(cause.to_string())
}

/// Java's tools write an emoji as two escapes, for which the library would refuse the whole file.
fn without_surrogates(text: &str) -> Cow<'_, str> {
    static ESCAPES: LazyLock<Regex> =
        LazyLock::new(|| Regex::new(r"\\\\|((?:\\u[dD][89a-fA-F][[:xdigit:]]{2})+)").unwrap());
    ESCAPES.replace_all(text, |found: &Captures<'_>| match found.get(1) {
        Some(halves) => unescape(halves.as_str(), Escapes::Chars, "").into_owned(),
        None => found[0].to_owned(),
    })
}

fn flatten(json: &Value, path: &str, add: &mut impl FnMut(&str, &str)) {
    match json {
        _ if path.len() > MAX_KEY_BYTES => {}
        Value::String(text) => add(path, text),
        Value::Object(entries) => {
            if let Some(Value::String(text)) = entries.get("message") {
                add(path, text);
            }
            for (key, value) in entries {
                let dot = if path.is_empty() { "" } else { "." };
                flatten(value, &format!("{path}{dot}{key}"), add);
            }
        }
        _ => {}
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn texts(path: &str, text: &str) -> Vec<String> {
        read(path, text).unwrap().iter().map(|(_, text)| text.to_string()).collect()
    }

    #[test]
    fn properties_may_hold_any_character_as_it_is_or_escaped() {
        let escaped = r"a=the caf\u00e9 is on \ud83d\uDD25 in C:\\ud83d";
        assert_eq!(texts("a.properties", escaped), [r"the café is on 🔥 in C:\ud83d"]);
        let long = "窑 is full 🔥".repeat(500);
        assert_eq!(texts("a.properties", &format!("a={long}")), [long]);
    }

    #[test]
    fn a_text_under_a_huge_key_is_left_out() {
        let json = format!(r#"{{"{}": {{"a": "too hot"}}, "b": "too cold"}}"#, "k".repeat(501));
        assert_eq!(texts("errors.json", &json), ["too cold"]);
    }

    #[test]
    fn a_catalog_that_cannot_be_read_says_where() {
        let cause = |path, text| read(path, text).unwrap_err().to_string();
        assert!(
            cause("errors.json", "{\n\"a\": \"too hot\",\n}").contains("trailing comma at line 3")
        );
        assert!(cause("a.properties", "a=b\nc=C:\\users").contains("not hex. (line_number = 2)"));
        assert!(cause("a.resx", "<root>\n<a></b>").contains("at 2:4"));
        assert!(texts("errors.json", "").is_empty());
    }
}
