//! Message catalogs: `.properties`, `.resx` and JSON files of texts by key.

use serde_json::Value;

use crate::ParseError;
use crate::form::Name;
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
            let utf8 = encoding_rs::UTF_8;
            java_properties::PropertiesIter::new_with_encoding(text.as_bytes(), utf8)
                .read_into(|key, text| add(&key, &text))
                .map_err(|_| ParseError::BadCatalog)?;
        }
        Some("resx") => {
            let document = roxmltree::Document::parse(text).map_err(|_| ParseError::BadCatalog)?;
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
        Some("json") => {
            // Only its path suggested a catalog, and one that is not plain JSON is something else.
            flatten(&serde_json::from_str(text).unwrap_or_default(), "", &mut add);
        }
        _ => return Err(ParseError::Unsupported),
    }
    messages.retain(|(_, text): &(Name, Name)| names::is_sentence(text));
    Ok(messages)
}

fn flatten(json: &Value, path: &str, add: &mut impl FnMut(&str, &str)) {
    match json {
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
