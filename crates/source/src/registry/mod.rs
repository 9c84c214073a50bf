//! Fetches what a package URL names, from where the ecosystem's own tool would.

mod cargo;
mod client;
mod digest;
mod gem;
mod golang;
mod maven;
mod npm;
mod pypi;
mod settings;

use std::path::{Path, PathBuf};

use packageurl::PackageUrl;
use throwsite_model::Version;

use crate::{Ecosystem, Error, Identity, Result};

pub(crate) use digest::hash;

/// One ecosystem's protocol, set up for one package.
trait Registry: Send + Sync {
    /// The version that the ecosystem's tool would install.
    fn latest(&self) -> Result<String>;
    /// Saves that version in `folder`, checked against its published digest.
    fn download(&self, version: &str, folder: &Path) -> Result<Saved>;
}

pub(crate) struct Saved {
    pub(crate) file: PathBuf,
    /// Whether there was a digest to check all of it against.
    pub(crate) is_checked: bool,
}

/// One version of a package in a registry.
pub(crate) struct Release {
    pub(crate) ecosystem: Ecosystem,
    pub(crate) identity: Identity,
    registry: Box<dyn Registry>,
}

impl Release {
    /// Needs the network only if neither the URL nor `rev` gives a version.
    pub(crate) fn find(url: &str, rev: Option<&str>) -> Result<Release> {
        let Wanted { ecosystem, name, version, repository } = Wanted::parse(url, rev)?;
        let repository = repository.as_deref();
        let registry: Box<dyn Registry> = match ecosystem {
            Ecosystem::Pypi => Box::new(pypi::Project::new(&name, repository)?),
            Ecosystem::Npm => Box::new(npm::Package::new(&name, repository)?),
            Ecosystem::Cargo => Box::new(cargo::Crate::new(&name, repository)?),
            Ecosystem::Maven => Box::new(maven::Artifact::new(&name, repository)?),
            Ecosystem::Golang => Box::new(golang::Module::new(&name, repository)?),
            Ecosystem::Gem => Box::new(gem::Gem::new(&name, repository)?),
            Ecosystem::Composer => unreachable!("no package URL is read as Composer's"),
        };
        let version = version.map_or_else(|| registry.latest(), Ok)?;
        if !is_word(&version) {
            return Err(Error::BadRevision(version));
        }
        Ok(Release { ecosystem, identity: Identity::package(ecosystem, &name, &version), registry })
    }

    pub(crate) fn download(&self, folder: &Path) -> Result<Saved> {
        self.registry.download(&self.identity.revision, folder)
    }
}

#[derive(Debug, PartialEq)]
struct Wanted {
    ecosystem: Ecosystem,
    name: String,
    version: Option<String>,
    repository: Option<String>,
}

impl Wanted {
    fn parse(url: &str, rev: Option<&str>) -> Result<Wanted> {
        let bad = |why: &str| Error::BadPackageUrl(why.to_owned());
        let rest = url.trim_start_matches("pkg:").trim_start_matches('/');
        let (kind, rest) = rest.split_once('/').ok_or_else(|| bad("it has no name"))?;
        let (ecosystem, segments) = match &*kind.to_lowercase() {
            "pypi" => (Ecosystem::Pypi, 1..=1),
            "npm" if rest.starts_with(['@', '%']) => (Ecosystem::Npm, 2..=2),
            "npm" => (Ecosystem::Npm, 1..=1),
            "cargo" => (Ecosystem::Cargo, 1..=1),
            "maven" => (Ecosystem::Maven, 2..=2),
            "golang" => (Ecosystem::Golang, 1..=usize::MAX),
            "gem" => (Ecosystem::Gem, 1..=1),
            _ => return Err(bad("its type must be pypi, npm, cargo, maven, golang or gem")),
        };
        // People leave a scope's `@` unescaped. And under their own types the library would
        // lower-case names whose case matters to Go's and npm's registries.
        let rest = rest.strip_prefix('@').map_or_else(|| rest.to_owned(), |r| format!("%40{r}"));
        let url: PackageUrl =
            format!("pkg:generic/{rest}").parse().map_err(|_| bad("it is malformed"))?;
        let typed = url.namespace().map_or(String::new(), |n| format!("{n}/")) + url.name();
        let name = ecosystem.canonical(&typed);
        let words: Vec<_> = name.strip_prefix('@').unwrap_or(&name).split('/').collect();
        if !segments.contains(&words.len()) || !words.iter().all(|word| is_word(word)) {
            return Err(bad(&format!("{typed} cannot name a package of type {kind}")));
        }
        let mut repository = None;
        for (key, value) in url.qualifiers() {
            match (&**key, &**value) {
                ("repository_url", bare) if !bare.contains("://") => {
                    repository = Some(format!("https://{bare}"));
                }
                ("repository_url", url) => repository = Some(url.to_owned()),
                // Bills of materials add the last two, which say nothing about what to fetch.
                ("type", "jar") | ("package-id" | "vcs_url", _) => {}
                _ => return Err(bad(&format!("the qualifier {key} is not supported"))),
            }
        }
        if url.version().zip(rev).is_some_and(|(version, rev)| version != rev) {
            return Err(bad("it has another version than --rev"));
        }
        let version = url.version().or(rev).filter(|version| *version != "latest");
        let version = version.map(|version| match ecosystem {
            Ecosystem::Golang if !version.starts_with('v') => format!("v{version}"),
            _ => version.to_owned(),
        });
        Ok(Wanted { ecosystem, name, version, repository })
    }
}

/// Whether it stays one segment in a URL or a file's path.
fn is_word(text: &str) -> bool {
    let is_plain = |c: char| c.is_ascii_alphanumeric() || "._-+~!".contains(c);
    !matches!(text, "" | "." | "..") && text.chars().all(is_plain)
}

/// The highest release, or the highest pre-release if there is nothing else.
fn highest<'a>(versions: impl IntoIterator<Item = &'a str>) -> Result<String> {
    let rank = |name: &&str| Version::parse(name).map(|version| (version.is_release(), version));
    let highest = versions.into_iter().max_by_key(rank);
    highest.map(str::to_owned).ok_or_else(|| Error::Registry("it has no release".to_owned()))
}

fn no_such_version(version: &str, registry: &dyn Registry) -> Error {
    let hint = registry.latest().map(|latest| format!("; the latest is {latest}"));
    Error::Registry(format!("the registry has no version {version}{}", hint.unwrap_or_default()))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_package_url_is_read_as_people_type_it() {
        for (url, name, version) in [
            ("pkg:pypi/Kiln_Glaze@1.0%2Bcpu", "kiln-glaze", Some("1.0+cpu")),
            ("pkg:npm/@kiln/core", "@kiln/core", None),
            ("pkg:npm/%40kiln/core@2.0.0", "@kiln/core", Some("2.0.0")),
            ("pkg:npm/KilnStream@latest", "KilnStream", None),
            ("pkg:gem/kiln@1.4?package-id=0af3", "kiln", Some("1.4")),
            ("pkg:maven/org.kiln:core@3?type=jar", "org.kiln/core", Some("3")),
            ("pkg:golang/kiln.dev/Ann/shelf@1.2.0", "kiln.dev/Ann/shelf", Some("v1.2.0")),
        ] {
            let wanted = Wanted::parse(url, None).unwrap();
            assert_eq!((&*wanted.name, wanted.version.as_deref()), (name, version));
        }
        for url in ["pkg:pypi", "pkg:deb/kiln", "pkg:maven/core", "pkg:gem/a%2F..", "pkg:gem/a?b=c"]
        {
            assert!(matches!(Wanted::parse(url, None), Err(Error::BadPackageUrl(_))), "{url}");
        }
    }

    #[test]
    fn the_latest_is_no_pre_release_while_there_is_a_release() {
        assert_eq!(highest(["1.9", "1.10", "2.0rc1", "1.2"]).unwrap(), "1.10");
        assert_eq!(highest(["2.0.0-beta.2", "2.0.0-alpha.9"]).unwrap(), "2.0.0-beta.2");
    }
}
