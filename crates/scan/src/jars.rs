//! Finds the records in JARs, with one JAR's code in memory at a time.

use std::collections::{BTreeMap, HashMap, HashSet};

use rayon::prelude::*;
use throwsite_model::{Language, Site};
use throwsite_sites::{Classes, File, Lifted, Options, ParseError, Unit};
use throwsite_source::{Jar, JarFiles, Jars, Reason, Skipped, SourceFile};

use crate::found::{Found, records_of};
use crate::{Error, Progress};

/// Each file of code once, from the first JAR that has it, as on a class path.
pub(crate) fn records(
    jars: &Jars,
    repo: &str,
    all_logs: bool,
    progress: &(dyn Fn(Progress) + Sync),
) -> Result<(Vec<Found<'static>>, Vec<Skipped>), Error> {
    let unreadable =
        |label: &str, why: String| Skipped::new(label, Reason::Unreadable).because(why);
    let broken = jars.broken.iter().map(|(label, error)| unreadable(label, error.to_string()));
    let (mut found, mut skipped) = (BTreeMap::new(), Vec::from_iter(broken));
    for jar in &jars.all {
        let mut code = match Code::of(jar, progress) {
            Ok(code) => code,
            Err(error) if jars.all.len() == 1 => return Err(error),
            Err(error) => {
                skipped.push(unreadable(&jar.label(), error.to_string()));
                continue;
            }
        };
        progress(Progress::Extracting);
        let options = Options { all_logs, ..Options::default() };
        let (records, too_costly) = records_of(repo, &code.files(), &[], &options);
        skipped.extend(too_costly);
        skipped.append(&mut code.skipped);
        let files = code.parts.into_par_iter().zip(records).map(|(part, records)| {
            let text = (part.is_source && !records.is_empty()).then(|| part.text.into());
            Found { path: part.path, text, committed: false, records }
        });
        for file in files.collect::<Vec<_>>() {
            found.entry(file.path.clone()).or_insert(file);
        }
    }
    Ok((found.into_values().collect(), skipped))
}

pub(crate) fn sites(jars: &Jars, all_logs: bool) -> Result<Vec<(String, Vec<Site>)>, Error> {
    let mut all = Vec::new();
    for jar in &jars.all {
        let (code, options) = (Code::of(jar, &|_| {})?, Options { all_logs, ..Options::default() });
        let sites = throwsite_sites::extract(&code.files(), &options);
        all.extend(code.parts.into_iter().map(|part| part.path).zip(sites));
    }
    Ok(all)
}

/// One JAR in the shared form.
struct Code {
    parts: Vec<Part>,
    skipped: Vec<Skipped>,
}

struct Part {
    path: String,
    text: String,
    /// If not, the text was made from bytecode and is not to be shown.
    is_source: bool,
    unit: Unit,
}

impl Code {
    fn of(jar: &Jar, progress: &(dyn Fn(Progress) + Sync)) -> Result<Code, Error> {
        let reads = |path: &str| {
            throwsite_sites::reads(path) && Language::of_path(path).is_none_or(Language::is_jvm)
        };
        let JarFiles { classes: entries, texts, mut skipped } = jar.read(reads)?;
        let classes = Classes::read(&Vec::from_iter(entries.iter().map(|(_, bytes)| &bytes[..])));
        let malformed = |path: &str, why| {
            Skipped::new(format!("{}!/{path}", jar.label()), Reason::Unparsable).because(why)
        };
        skipped.extend(
            classes.malformed.iter().map(|&at| malformed(&entries[at].0, "not a class file")),
        );

        let (sources, bundles): (Vec<_>, Vec<_>) =
            texts.iter().partition(|it| Language::of_path(&it.path).is_some());
        let jobs = match entries.is_empty() {
            true => sources.iter().map(|&file| (&*file.path, Some(file))).collect(),
            false => with_sources(&classes, &sources),
        };
        let jobs =
            [jobs, bundles.into_iter().map(|file| (&*file.path, Some(file))).collect()].concat();
        progress(Progress::Parsing(jobs.len()));
        let read = |(path, source): (&str, Option<&SourceFile>)| {
            progress(Progress::ParsedOne);
            if classes.is_generated(path) {
                return (None, vec![Skipped::new(path, Reason::Generated)]);
            }
            let part =
                |text, is_source, unit| Some(Part { path: path.to_owned(), text, is_source, unit });
            let parsed = source
                .map(|file| throwsite_sites::parse(path, &file.text).map(|unit| (file, unit)));
            match parsed.unwrap_or(Err(ParseError::Unsupported)) {
                Ok((file, unit)) => (part(file.text.clone(), true, unit), Vec::new()),
                Err(error) => match classes.lift(path) {
                    Some(Lifted { text, unit, malformed: bad }) => {
                        let named = |class| {
                            malformed(&format!("{class}.class"), "a method's code is malformed")
                        };
                        (part(text, false, unit), bad.iter().map(named).collect())
                    }
                    None => (None, vec![Skipped::new(path, Reason::Unparsable).because(error)]),
                },
            }
        };
        let (parts, left_out): (Vec<_>, Vec<_>) =
            jobs.into_par_iter().with_max_len(1).map(read).unzip();
        skipped.extend(left_out.into_iter().flatten());
        Ok(Code { parts: parts.into_iter().flatten().collect(), skipped })
    }

    fn files(&self) -> Vec<File<'_>> {
        self.parts.iter().map(|Part { path, text, unit, .. }| File { path, text, unit }).collect()
    }
}

/// The path of each file that the classes were compiled from, with that file if it is at hand.
fn with_sources<'a>(
    classes: &'a Classes<'_>,
    sources: &[&'a SourceFile],
) -> Vec<(&'a str, Option<&'a SourceFile>)> {
    let paths: HashSet<_> = classes.paths().collect();
    let mut found = HashMap::new();
    for &file in sources {
        // Kotlin and Scala need not keep a file in its package's folder.
        let name = file.path.rsplit('/').next().unwrap_or_default();
        let stated = || format!("{}{name}", package_folders(&file.text));
        let path = paths.get(&*file.path).or_else(|| paths.get(&*stated()));
        // Of two files for one path, such as those for two platforms, neither is surely it.
        path.map(|&path| found.entry(path).and_modify(|it| *it = None).or_insert(Some(file)));
    }
    classes.paths().map(|path| (path, found.get(path).copied().flatten())).collect()
}

/// `org/heat/` of a text with `package org.heat`, or of one with `package org` and `package heat`.
fn package_folders(text: &str) -> String {
    let clauses = text.lines().filter_map(|line| line.strip_prefix("package "));
    let names = clauses.map(|it| it.trim_end_matches([';', ' '])).filter(|it| !it.contains(' '));
    names.flat_map(|name| name.split('.')).flat_map(|folder| [folder, "/"]).collect()
}
