//! Composer: `installed.json` in the vendor folder says what is there, and where.

use std::path::Path;

use serde_json::Value;

use crate::{Code, Dependency, Ecosystem, Search};

const KIND: Ecosystem = Ecosystem::Composer;

pub(crate) fn find(search: &mut Search) {
    for folder in search.folders_with(&["composer.json"]) {
        if search.is_installed(&folder) {
            continue;
        }
        let Some(manifest) = search.json::<Value>(&folder.join("composer.json")) else { continue };
        let chosen = search.machine.text("COMPOSER_VENDOR_DIR");
        let vendor = chosen.or(manifest["config"]["vendor-dir"].as_str()).unwrap_or("vendor");
        let records = folder.join(vendor).join("composer");
        if let Some(installed) = search.json::<Value>(&records.join("installed.json")) {
            // Composer 1 wrote the bare list.
            for package in list(installed.get("packages").unwrap_or(&installed)) {
                add(search, package, &records, &folder);
            }
        } else if let Some(lock) = search.json::<Value>(&folder.join("composer.lock")) {
            for package in list(&lock["packages"]).chain(list(&lock["packages-dev"])) {
                add(search, package, &records, &folder);
            }
        } else if folder == search.project {
            search
                .warn(&folder, "no package of composer.json is installed; run `composer install`");
        }
    }
}

fn list(value: &Value) -> impl Iterator<Item = &Value> {
    value.as_array().into_iter().flatten()
}

fn add(search: &mut Search, package: &Value, records: &Path, project: &Path) {
    let (Some(name), Some(version)) = (package["name"].as_str(), package["version"].as_str())
    else {
        return;
    };
    if package["type"] == "metapackage" {
        return;
    }
    if let (true, Some(path)) = (package["dist"]["type"] == "path", package["dist"]["url"].as_str())
    {
        return search.add_working(KIND, name, &project.join(path));
    }
    let folder = match package["install-path"].as_str() {
        Some(path) => records.join(path),
        None => records.with_file_name(name),
    };
    let code = folder
        .canonicalize()
        .map_or_else(|_| Code::missing("composer install", project), Code::Folder);
    let dependency = Dependency::new(KIND, name, version, code);
    let is_branch = version.starts_with("dev-") || version.ends_with("-dev");
    let commit = package["source"]["reference"].as_str().or(package["dist"]["reference"].as_str());
    search.add(match (is_branch, commit) {
        (false, _) => dependency,
        (true, Some(commit)) => dependency.at_commit(commit),
        (true, None) => dependency.altered(),
    });
}
