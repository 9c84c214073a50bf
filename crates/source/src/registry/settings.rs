//! Reads other tools' settings. They hold credentials, so no message quotes them.

use std::collections::HashMap;
use std::io::ErrorKind;
use std::path::{Path, PathBuf};
use std::{env, fs};

use super::client::{Client, basic};
use crate::{Error, Result, decode};

/// An empty variable counts as unset.
pub(super) fn var(name: &str) -> Option<String> {
    env::var(name).ok().filter(|value| !value.is_empty())
}

/// The variables whose names start with `prefix` in either case, by the rest of their names.
pub(super) fn vars(prefix: &str) -> impl Iterator<Item = (String, String)> {
    env::vars_os().filter_map(move |(name, value)| {
        let (start, rest) = name.to_str()?.split_at_checked(prefix.len())?;
        let is_set = start.eq_ignore_ascii_case(prefix) && !value.is_empty();
        is_set.then_some((rest.to_owned(), value.into_string().ok()?))
    })
}

pub(super) fn home(path: &str) -> PathBuf {
    env::home_dir().unwrap_or_default().join(path)
}

/// The path in that variable, or else the usual one.
pub(super) fn path_or(variable: &str, usual: PathBuf) -> PathBuf {
    var(variable).map_or(usual, PathBuf::from)
}

/// Where tools written for Unix first keep a user's settings.
pub(super) fn config_home() -> PathBuf {
    if cfg!(windows) {
        path_or("APPDATA", home(""))
    } else {
        path_or("XDG_CONFIG_HOME", home(".config"))
    }
}

/// The working folder and those above it, the nearest first.
pub(super) fn folders_upwards() -> Vec<PathBuf> {
    env::current_dir().unwrap_or_default().ancestors().map(Path::to_owned).collect()
}

/// A file that does not exist is empty.
pub(super) fn read(path: &Path) -> Result<String> {
    match fs::read(path) {
        Ok(bytes) => Ok(decode(&bytes)),
        Err(e) if matches!(e.kind(), ErrorKind::NotFound | ErrorKind::NotADirectory) => {
            Ok(String::new())
        }
        Err(error) => Err(Error::io(path)(error)),
    }
}

pub(super) fn toml(path: &Path) -> Result<toml::Value> {
    let text = read(path)?;
    toml::from_str(&text).map_err(|error: toml::de::Error| {
        let line = text[..error.span().map_or(0, |span| span.start)].split('\n').count();
        Error::Settings(format!("{} is not valid TOML, on line {line}", path.display()))
    })
}

pub(super) fn unquoted(value: &str) -> &str {
    let inside = |quote| value.trim().strip_prefix(quote)?.strip_suffix(quote);
    inside('"').or_else(|| inside('\'')).unwrap_or(value.trim())
}

/// The `key = value` lines of a file without sections.
pub(super) fn assignments(text: &str) -> HashMap<String, String> {
    let lines = text.lines().filter(|line| !line.trim_start().starts_with(['#', ';']));
    let pairs = lines.filter_map(|line| line.split_once('='));
    pairs.map(|(key, value)| (unquoted(key).to_owned(), unquoted(value).to_owned())).collect()
}

/// Replaces each `${name}` that has a value.
pub(super) fn expanded(text: &str, value: impl Fn(&str) -> Option<String>) -> String {
    let mut pieces = text.split("${");
    let start = pieces.next().unwrap_or_default().to_owned();
    pieces.fold(start, |done, piece| {
        let filled = piece.split_once('}').and_then(|(name, rest)| Some(value(name)? + rest));
        done + &filled.unwrap_or_else(|| format!("${{{piece}"))
    })
}

/// The `Authorization` header that `.netrc` has for this very host.
pub(super) fn netrc(client: &Client) -> Option<String> {
    let text =
        read(&path_or("NETRC", home(if cfg!(windows) { "_netrc" } else { ".netrc" }))).ok()?;
    let lines = text.lines().filter(|line| !line.trim_start().starts_with('#'));
    let words: Vec<_> = lines.flat_map(str::split_whitespace).map(unquoted).collect();
    let start = words.windows(2).position(|pair| pair == ["machine", client.host()])?;
    let entry = words[start + 2..].chunks_exact(2);
    let entry = entry.take_while(|pair| !matches!(pair[0], "machine" | "default"));
    let field = |name| entry.clone().find(|pair| pair[0] == name).map(|pair| pair[1]);
    Some(basic(&format!("{}:{}", field("login").unwrap_or_default(), field("password")?)))
}
