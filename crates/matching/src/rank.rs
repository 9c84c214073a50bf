//! Gathers the records that a stretch of text, the frames or a code could mean, best first.

use std::cmp::Reverse;
use std::rc::Rc;
use std::sync::Arc;

use rustc_hash::{FxBuildHasher, FxHashSet};
use throwsite_model::{Action, Site};

use crate::candidate::{is_worded, wrapping_of};
use crate::evidence::{Class, Clues, Evidence, Pointing, looks_like_code};
use crate::hit::Hit;
use crate::place::function_of;
use crate::revision::keep_leading_revisions;
use crate::{CROWD, Candidate, Filing, Index, MatchType, Standing, Wording};

/// A hit this far behind the best cannot catch up, unless a frame leads to its record.
const OUT_OF_REACH: f32 = 14.0;
/// The frames whose functions are fetched, and the frames that may match with no text.
const FETCHED_FRAMES: usize = 8;
const BARE_FRAMES: usize = 4;

/// Of level twins, the one that spells the words comes before those that call it.
const WORDED_ELSEWHERE: f32 = -0.05;

/// What stands for text when a frame alone points at a site, on top of the frame's points.
const SITE_WITHOUT_TEXT: f32 = 7.0;
const SITE_WITH_OTHER_TEXT: f32 = -8.0;
/// For one that wraps the very class of the pasted cause.
const WRAPPER: f32 = 10.0;
/// Likewise for a code alone, which a number seldom is, and for a class alone.
const BARE_CODE: f32 = 24.0;
const BARE_NUMBER: f32 = 8.0;
const BARE_CLASS: f32 = 8.0;

/// One record, and why it is thought to be the one.
#[derive(Clone)]
pub(crate) struct Suspect<E> {
    pub(crate) entry: E,
    pub(crate) is_wanted: bool,
    pub(crate) kind: MatchType,
    pub(crate) hit: Option<Rc<Hit>>,
    /// The likeliest site, and which of its templates matched.
    pub(crate) site: usize,
    pub(crate) template: usize,
    pub(crate) evidence: Evidence,
    pub(crate) points: f32,
    /// Whether it has more twins than were looked at.
    pub(crate) is_in_crowd: bool,
}

impl<E: AsRef<Candidate>> Suspect<E> {
    pub(crate) fn site(&self) -> &Site {
        &self.entry.as_ref().record.sites[self.site]
    }
}

pub(crate) struct Ranker<'a, I: Index> {
    pub(crate) index: &'a mut I,
    pub(crate) clues: Clues<'a>,
    /// The records in the functions of the inner frames, each with its place among the frames.
    framed: Vec<(usize, I::Entry)>,
}

type Suspects<I> = Vec<Suspect<<I as Index>::Entry>>;

impl<'a, I: Index> Ranker<'a, I> {
    pub(crate) fn new(index: &'a mut I, mut clues: Clues<'a>) -> Result<Self, I::Error> {
        let mut framed = Vec::new();
        for (at, place) in clues.places.iter().enumerate().take(FETCHED_FRAMES) {
            // A frame without a function means a whole file, which only the innermost is worth.
            if place.function.is_none() && place.depth >= BARE_FRAMES {
                continue;
            }
            let [in_folder, anywhere] = place.filings();
            let mut entries = index.records(in_folder)?;
            if entries.is_empty() && place.function.is_some() {
                entries = index.records(anywhere)?;
            }
            for entry in entries.iter().filter(|e| e.as_ref().path.agreement(&place.path) > 0.0) {
                if index.standing(entry).is_none() {
                    continue;
                }
                let Candidate { record, revision, .. } = entry.as_ref();
                let sites = record.sites.iter().filter(|site| function_of(site) == place.function);
                for lines in sites.filter_map(|site| site.function_lines) {
                    clues.function_lines.push((place.depth, lines));
                    clues.dating.note(revision, place, lines);
                }
                framed.push((at, entry.clone()));
            }
        }
        clues.function_lines.dedup();
        Ok(Ranker { index, clues, framed })
    }

    /// The wordings of the frames' functions, which need no key to be tried.
    pub(crate) fn framed_wordings(&self) -> impl Iterator<Item = &Arc<Wording>> {
        self.framed.iter().flat_map(|(_, entry)| entry.as_ref().wordings())
    }

    /// The records that have these hits' wordings.
    pub(crate) fn by_text(
        &mut self,
        hits: &[Rc<Hit>],
        is_inner: bool,
    ) -> Result<Suspects<I>, I::Error> {
        let notable = hits.iter().filter(|hit| hit.is_notable());
        let most = notable.map(|hit| hit.points).fold(0.0, f32::max);
        let mut suspects = Vec::new();
        for hit in hits {
            let id = hit.wording.id;
            let is_due = hit.is_notable() && (hit.points > most - OUT_OF_REACH || hit.is_link());
            let twins = is_due.then(|| self.index.records(Filing::Wording(id))).transpose()?;
            let twins = twins.as_deref().unwrap_or_default();
            let mut entries = Vec::new();
            let is_in_crowd = twins.len() >= CROWD;
            if !is_due || is_in_crowd {
                let has_it =
                    |entry: &&I::Entry| entry.as_ref().forms.iter().any(|f| f.wording == id);
                entries.extend(self.framed.iter().map(|(_, entry)| entry).filter(has_it).cloned());
            }
            if let Some(logger) = self.clues.logger.as_ref().filter(|_| is_in_crowd) {
                entries.extend(self.index.records(logger.filings()[1])?.iter().cloned());
            }
            suspects.reserve(twins.len());
            for entry in twins.iter().chain(&entries) {
                let suspect = self.with_wording(entry, id, hit.points, is_inner);
                let is_credible =
                    |s: &Suspect<_>| is_due || s.evidence.pointing == Pointing::AtFunction;
                suspects.extend(suspect.filter(is_credible).map(|suspect| Suspect {
                    kind: MatchType::Pattern,
                    hit: Some(hit.clone()),
                    is_in_crowd,
                    ..suspect
                }));
            }
        }
        Ok(suspects)
    }

    /// The records of a wording that only shares words with the text.
    pub(crate) fn by_words(&mut self, id: u64, points: f32) -> Result<Suspects<I>, I::Error> {
        let twins = self.index.records(Filing::Wording(id))?;
        Ok(twins.iter().filter_map(|entry| self.with_wording(entry, id, points, false)).collect())
    }

    fn with_wording(
        &self,
        entry: &I::Entry,
        id: u64,
        points: f32,
        is_inner: bool,
    ) -> Option<Suspect<I::Entry>> {
        let standing = self.index.standing(entry)?;
        let forms = entry.as_ref().forms.iter().filter(|form| form.wording == id);
        let suspects = forms.map(|form| {
            let points = points + if form.is_own { 0.0 } else { WORDED_ELSEWHERE };
            Suspect {
                template: form.template,
                ..self.suspect((entry, standing), form.site, points, is_inner)
            }
        });
        suspects.reduce(|best, next| if order(&next) < order(&best) { next } else { best })
    }

    fn suspect(
        &self,
        (entry, standing): (&I::Entry, Standing),
        site: usize,
        points: f32,
        is_inner: bool,
    ) -> Suspect<I::Entry> {
        let candidate = entry.as_ref();
        let evidence =
            self.clues.weigh((candidate, standing), &candidate.record.sites[site], is_inner);
        Suspect {
            entry: entry.clone(),
            is_wanted: standing.is_wanted,
            kind: MatchType::Fuzzy,
            hit: None,
            site,
            template: 0,
            evidence,
            points: points + evidence.points,
            is_in_crowd: false,
        }
    }

    /// The sites of the pasted class in the innermost function that has any.
    pub(crate) fn by_frame(&self, has_message: bool) -> Suspects<I> {
        let mut suspects = Vec::new();
        for same_frame in self.framed.chunk_by(|a, b| a.0 == b.0) {
            let place = &self.clues.places[same_frame[0].0];
            if place.depth >= BARE_FRAMES || !suspects.is_empty() {
                break;
            }
            for (_, entry) in same_frame {
                let Some(standing) = self.index.standing(entry) else { continue };
                for (at, site) in entry.as_ref().record.sites.iter().enumerate() {
                    let is_on_line = |line| (site.start_line..=site.end_line).contains(&line);
                    let is_there = match place.function {
                        Some(_) => place.function == function_of(site),
                        None => place.frame.line.is_some_and(is_on_line),
                    };
                    let class = self.clues.class_of(site);
                    let fits = class == Class::Same
                        || (class != Class::Other && (place.depth == 0 || !site.has_text()));
                    if !is_there || !fits || site.action == Action::Logs {
                        continue;
                    }
                    let differs = has_message && site.templates.iter().all(is_worded);
                    let points = match differs {
                        true => SITE_WITH_OTHER_TEXT,
                        false if self.wraps_the_cause(site) => WRAPPER,
                        false => SITE_WITHOUT_TEXT,
                    };
                    let suspect = self.suspect((entry, standing), at, points, false);
                    suspects.push(Suspect { kind: MatchType::Frame, ..suspect });
                }
            }
        }
        suspects
    }

    /// The records that carry one of the pasted codes.
    pub(crate) fn by_code(&mut self) -> Result<Suspects<I>, I::Error> {
        let mut suspects = Vec::new();
        for at in 0..self.clues.codes.len() {
            let code = self.clues.codes[at];
            let is_word = looks_like_code(code) || !code.contains(|c: char| c.is_ascii_digit());
            let points = if is_word { BARE_CODE } else { BARE_NUMBER };
            let has_code = |site: &Site| site.codes.iter().any(|known| known == code);
            suspects.extend(self.by_name(code, MatchType::ExactCode, points, has_code)?);
        }
        Ok(suspects)
    }

    /// The records that raise a class of the library's own.
    pub(crate) fn by_class(&mut self, class: &str) -> Result<Suspects<I>, I::Error> {
        let is_class = |own: &str| crate::place::last_segment(own) == class;
        let has_class = |site: &Site| site.error_class.as_deref().is_some_and(is_class);
        self.by_name(class, MatchType::Fuzzy, BARE_CLASS, has_class)
    }

    /// The records that wrap the pasted cause's class in the pasted class.
    pub(crate) fn by_wrapping(&mut self) -> Result<Suspects<I>, I::Error> {
        let Some(name) = self.clues.wrapping.clone() else { return Ok(Vec::new()) };
        let is_it = |site: &Site| wrapping_of(site).as_ref() == Some(&name);
        self.by_name(&name, MatchType::Pattern, BARE_CLASS, is_it)
    }

    fn wraps_the_cause(&self, site: &Site) -> bool {
        self.clues.wrapping.is_some() && self.clues.wrapping == wrapping_of(site)
    }

    fn by_name(
        &mut self,
        name: &str,
        kind: MatchType,
        points: f32,
        has_name: impl Fn(&Site) -> bool,
    ) -> Result<Suspects<I>, I::Error> {
        let mut suspects = Vec::new();
        let entries = self.index.records(Filing::name(name))?;
        let is_in_crowd = entries.len() >= CROWD;
        for entry in entries.iter().filter(|entry| entry.as_ref().record.has_text()) {
            let Some(standing) = self.index.standing(entry) else { continue };
            let sites = entry.as_ref().record.sites.iter().enumerate();
            for (at, _) in sites.filter(|(_, site)| has_name(site)) {
                let suspect = self.suspect((entry, standing), at, points, false);
                suspects.push(Suspect { kind, is_in_crowd, ..suspect });
            }
        }
        Ok(suspects)
    }
}

/// The lowest comes first: of level sites, one of the foremost revision, then one that throws.
fn order<E: AsRef<Candidate>>(suspect: &Suspect<E>) -> (Reverse<i32>, usize, Action) {
    let rank = suspect.entry.as_ref().revision.rank();
    (Reverse((suspect.points * 1000.0) as i32), rank, suspect.site().action)
}

/// Puts the best first, and keeps each record once however many forms and revisions it has.
/// Level records stay in the index's order.
pub(crate) fn sort<E: AsRef<Candidate> + Clone>(suspects: &mut Vec<Suspect<E>>) {
    if suspects.len() < 2 {
        return;
    }
    suspects.sort_by_cached_key(order);
    keep_leading_revisions(suspects);
    let mut seen = FxHashSet::with_capacity_and_hasher(suspects.len(), FxBuildHasher);
    suspects.retain(|suspect| seen.insert(suspect.entry.as_ref().id));
}
