//! The manual keeps up with the program.

use std::fs;
use std::path::{Path, PathBuf};

use crate::sandbox::Sandbox;

/// The path and the text of each page.
fn pages() -> Vec<(PathBuf, String)> {
    let root = Path::new(env!("CARGO_MANIFEST_DIR"));
    let docs = fs::read_dir(root.join("docs")).unwrap().map(|entry| entry.unwrap().path());
    let paths = docs.chain(["README.md", "ARCHITECTURE.md"].map(|name| root.join(name)));
    let paths = paths.filter(|path| path.extension().is_some_and(|extension| extension == "md"));
    paths.map(|path| (path.clone(), fs::read_to_string(path).unwrap())).collect()
}

fn flags(text: &str) -> impl Iterator<Item = &str> {
    let words = text.split(|c: char| !c.is_ascii_alphanumeric() && c != '-');
    words.filter(|word| word.starts_with("--") && *word != "--help")
}

/// As GitHub makes them.
fn anchors(page: &str) -> impl Iterator<Item = String> {
    page.lines().filter(|line| line.starts_with('#')).map(|heading| {
        let kept = heading.replace(|c: char| !c.is_alphanumeric() && !" -_".contains(c), "");
        kept.trim().to_lowercase().replace(' ', "-")
    })
}

#[test]
fn every_link_leads_somewhere() {
    let mut checked = 0;
    for (path, text) in pages() {
        let links = text.split("](").skip(1).filter_map(|rest| Some(rest.split_once(')')?.0));
        for link in links.filter(|link| !link.contains("://")) {
            let (file, anchor) = link.split_once('#').unwrap_or((link, ""));
            let target = if file.is_empty() { path.clone() } else { path.with_file_name(file) };
            assert!(target.exists(), "{}: {link}", path.display());
            if !anchor.is_empty() {
                let page = fs::read_to_string(target).unwrap();
                assert!(anchors(&page).any(|one| one == anchor), "{}: {link}", path.display());
            }
            checked += 1;
        }
    }
    assert!(checked > 50);
}

#[test]
fn every_flag_is_on_the_page_of_its_command() {
    let (sandbox, pages) = (Sandbox::new(), pages());
    let page = |name| &pages.iter().find(|(path, _)| path.ends_with(name)).unwrap().1;
    let help = sandbox.ok("--help");
    let listed = help.lines().skip_while(|line| *line != "Commands:").skip(1);
    let commands: Vec<_> = listed.map_while(|line| line.split_whitespace().next()).collect();
    assert!(commands.contains(&"scan"), "{help}");
    for command in commands.into_iter().filter(|command| *command != "help") {
        let text = page(match command {
            "triage" => "triage.md",
            "explain" => "explain.md",
            "serve" => "website.md",
            "export" | "import" => "dataset.md",
            _ => "commands.md",
        });
        let help = sandbox.ok(&format!("{command} --help"));
        for flag in flags(&help).filter(|flag| *flag != "--catalog") {
            assert!(flags(text).any(|documented| documented == flag), "{command} {flag}");
        }
    }
}
