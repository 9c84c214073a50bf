//! Which revision of a repo a paste comes from.

use rustc_hash::{FxHashMap, FxHashSet};
use throwsite_model::Version;
use throwsite_versions::is_same_error;
use xxhash_rust::xxh3::xxh3_64;

use crate::Candidate;
use crate::place::Place;
use crate::rank::Suspect;

/// For the version that a frame in the site's file names. Agreeing lines cannot outweigh it.
const NAMED: f32 = 6.0;
/// For a version that is only likely to be this repo's: a JAR may bundle other libraries.
const PERHAPS_NAMED: f32 = 1.5;
/// For a revision other than the default one, unless the paste has the site's very line.
const NOT_CURRENT: f32 = -4.0;
/// For each frame that lies in its function in another revision, but not in this one.
const STRAY_FRAME: f32 = -2.5;

/// What matching knows of a revision.
#[derive(Debug)]
pub struct RevisionName {
    pub repo: String,
    pub name: String,
    /// A hash of the repo's name, and the revision's place in it: 0 for the default one.
    pub(crate) id: (u64, usize),
    version: Option<Version>,
}

impl RevisionName {
    pub fn new(repo: String, name: String, rank: usize) -> RevisionName {
        let id = (xxh3_64(repo.as_bytes()), rank);
        RevisionName { version: Version::parse(&name), repo, name, id }
    }

    pub fn rank(&self) -> usize {
        self.id.1
    }

    /// Whether it is the version that a trace names in this way.
    pub fn is_version(&self, pasted: &str) -> bool {
        Version::parse(pasted).is_some_and(|pasted| self.is_covered_by(&pasted))
    }

    fn is_covered_by(&self, pasted: &Version) -> bool {
        self.version.as_ref().is_some_and(|own| pasted.covers(own))
    }
}

/// A library and its version, as a frame gives them.
type Release = (String, String);

/// What the frames say about revisions.
pub(crate) struct Dating<'a> {
    releases: Vec<(&'a Release, Version)>,
    /// For each revision, one bit for each frame whose line is inside its function there.
    frames_inside: FxHashMap<(u64, usize), u64>,
    /// For each repo, the most such frames that any revision has.
    most_inside: FxHashMap<u64, u32>,
}

impl<'a> Dating<'a> {
    pub(crate) fn new(releases: impl Iterator<Item = &'a Release>) -> Dating<'a> {
        let mut releases: Vec<_> = releases.collect();
        releases.sort_unstable();
        releases.dedup();
        let read = |release: &'a Release| Some((release, Version::parse(&release.1)?));
        Dating {
            releases: releases.into_iter().filter_map(read).collect(),
            frames_inside: FxHashMap::default(),
            most_inside: FxHashMap::default(),
        }
    }

    /// Notes that a revision has the frame's function on these lines.
    pub(crate) fn note(&mut self, revision: &RevisionName, place: &Place, lines: (u32, u32)) {
        if place.frame.line.is_some_and(|line| (lines.0..=lines.1).contains(&line)) {
            let frames = self.frames_inside.entry(revision.id).or_default();
            *frames |= 1 << place.depth;
            let most = self.most_inside.entry(revision.id.0).or_default();
            *most = frames.count_ones().max(*most);
        }
    }

    /// The most that `points` can give.
    pub(crate) fn most(&self) -> f32 {
        if self.releases.is_empty() { 0.0 } else { NAMED }
    }

    /// What its revision adds to a site. `own` is the frame or logger in the site's file, with
    /// whether it has the site's line.
    pub(crate) fn points(
        &self,
        (candidate, is_current): (&Candidate, bool),
        own: Option<(&Place, bool)>,
    ) -> f32 {
        let revision = &candidate.revision;
        let own_release = own.and_then(|(place, _)| place.frame.release.as_ref());
        let named = self.releases.iter().filter(|(_, version)| revision.is_covered_by(version));
        let named = named.filter_map(|(release, _)| match own_release {
            Some(own) if own != *release => None,
            Some(_) => Some(if is_of(candidate, &release.0) { NAMED } else { PERHAPS_NAMED }),
            None => is_of(candidate, &release.0).then_some(PERHAPS_NAMED),
        });
        if let Some(points) = named.reduce(f32::max) {
            return points;
        }
        let inside = self.frames_inside.get(&revision.id).map_or(0, |frames| frames.count_ones());
        let strays = self.most_inside.get(&revision.id.0).map_or(0, |most| most - inside);
        let is_on_line = own.is_some_and(|(_, is_on_line)| is_on_line);
        let for_default = if is_current || is_on_line { 0.0 } else { NOT_CURRENT };
        for_default + STRAY_FRAME * strays.min(2) as f32
    }
}

/// The release that the frame in a site's file names, if the site's lines may not be that one's.
pub(crate) fn other_release(
    candidate: &Candidate,
    (place, is_on_line): (&Place, bool),
) -> Option<Release> {
    let release = place.frame.release.as_ref()?;
    // A working folder has no version to differ, and a bundle's is not its libraries'.
    let is_comparable = candidate.revision.version.is_some() && is_of(candidate, &release.0);
    let is_other = !candidate.revision.is_version(&release.1) && (is_comparable || !is_on_line);
    is_other.then(|| release.clone())
}

/// Whether a library that a frame names looks like the record's: `kiln-core` for `org/kiln/A.java`.
fn is_of(candidate: &Candidate, library: &str) -> bool {
    let mut words = library.split(|c: char| !c.is_alphanumeric());
    let word = words.find(|word| !word.is_empty()).unwrap_or(library).to_lowercase();
    let names = [&candidate.revision.repo, &candidate.record.file_path];
    names.iter().any(|name| name.to_lowercase().contains(&word))
}

/// Leaves each repo's errors as the revision of its best suspect has them. Those that it lacks
/// stay too, once each. The suspects are sorted.
pub(crate) fn keep_leading_revisions<E: AsRef<Candidate> + Clone>(suspects: &mut Vec<Suspect<E>>) {
    if suspects.iter().all(|suspect| suspect.entry.as_ref().revision.rank() == 0) {
        return;
    }
    // For each repo, its leading rank and the entries that stay.
    let mut repos: FxHashMap<u64, (usize, Vec<E>)> = FxHashMap::default();
    let mut kept_ids = FxHashSet::default();
    for Suspect { entry, .. } in suspects.iter() {
        let (repo, rank) = entry.as_ref().revision.id;
        let (leading, kept) = repos.entry(repo).or_insert((rank, Vec::new()));
        if rank == *leading && kept_ids.insert(entry.as_ref().id) {
            kept.push(entry.clone());
        }
    }
    suspects.retain(|Suspect { entry, .. }| {
        let candidate = entry.as_ref();
        let (repo, rank) = candidate.revision.id;
        let Some((_, kept)) = repos.get_mut(&repo).filter(|(leading, _)| *leading != rank) else {
            return true;
        };
        let is_same = |other: &E| {
            other.as_ref().revision.rank() != rank
                && is_same_error(&other.as_ref().record, &candidate.record)
        };
        let is_new = kept_ids.insert(candidate.id) && !kept.iter().any(is_same);
        kept.extend(is_new.then(|| entry.clone()));
        is_new
    });
}
