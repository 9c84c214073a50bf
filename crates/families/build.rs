//! Turns `data/*.md` into a static table, so that a process parses nothing when it starts.

use std::error::Error;
use std::path::{Path, PathBuf};
use std::{env, fs};

use serde::Deserialize;

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Head {
    title: String,
    summary: String,
    strategy: Option<Strategy>,
    tags: Vec<String>,
    fixes: Vec<String>,
    prevention: Vec<String>,
    situations: Vec<String>,
    signals: Signals,
}

#[derive(Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
struct Signals {
    decisive: Vec<String>,
    wording: Vec<String>,
    fallback: Vec<String>,
    hints: Vec<String>,
    unless: Vec<String>,
    classes: Vec<String>,
    class_hints: Vec<String>,
    guards: Vec<Shape>,
    codes: Vec<String>,
    statuses: Vec<u16>,
}

#[derive(Debug, Deserialize)]
#[serde(rename_all = "kebab-case")]
enum Strategy {
    TryCatch,
    TypeGuard,
    Validation,
    Retry,
    Fallback,
}

#[derive(Debug, Deserialize)]
#[serde(rename_all = "kebab-case")]
enum Shape {
    Null,
    Empty,
    Bound,
    Type,
    Unequal,
    Present,
    Absent,
    Default,
}

fn main() -> Result<(), Box<dyn Error>> {
    println!("cargo::rerun-if-changed=data");
    let entries = fs::read_dir("data")?.map(|entry| Ok(entry?.path()));
    let mut paths = entries.collect::<std::io::Result<Vec<PathBuf>>>()?;
    paths.retain(|path| path.extension().is_some_and(|extension| extension == "md"));
    paths.sort_by(|a, b| a.file_stem().cmp(&b.file_stem()));

    let mut table = String::new();
    for path in paths {
        table += &family(&path).map_err(|error| format!("{}: {error}", path.display()))?;
    }
    let out = PathBuf::from(env::var("OUT_DIR")?);
    Ok(fs::write(out.join("families.rs"), format!("&[{table}]"))?)
}

/// One file as a Rust expression. `{:?}` writes strings, lists and variants as Rust reads them.
fn family(path: &Path) -> Result<String, Box<dyn Error>> {
    let slug = path.file_stem().unwrap_or_default().to_string_lossy();
    let text = fs::read_to_string(path)?.replace("\r\n", "\n");
    let parts = text.strip_prefix("+++\n").and_then(|rest| rest.split_once("\n+++\n"));
    let (head, article) = parts.ok_or("expected a TOML head between two lines of +++")?;
    let article = article.trim();
    let Head { title, summary, strategy, tags, fixes, prevention, situations, signals } =
        toml::from_str(head)?;
    let Signals { decisive, wording, fallback, hints, unless, .. } = &signals;
    let Signals { classes, class_hints, guards, codes, statuses, .. } = &signals;
    Ok(format!(
        "Family {{ slug: {slug:?}, title: {title:?}, summary: {summary:?}, article: {article:?},
            strategy: {strategy:?}, tags: &{tags:?}, fixes: &{fixes:?},
            prevention: &{prevention:?}, situations: &{situations:?},
            signals: Signals {{ decisive: &{decisive:?}, wording: &{wording:?},
                fallback: &{fallback:?}, hints: &{hints:?}, unless: &{unless:?},
                classes: &{classes:?}, class_hints: &{class_hints:?}, guards: &{guards:?},
                codes: &{codes:?}, statuses: &{statuses:?} }} }},\n"
    ))
}
