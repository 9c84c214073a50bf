//! Gathers the records that a stretch of text, the frames or a code could mean, best first.

use std::cmp::Reverse;
use std::rc::Rc;
use std::sync::Arc;

use rustc_hash::{FxBuildHasher, FxHashSet};
use throwsite_model::{Action, Site};

use crate::candidate::{is_worded, wrapping_of};
use crate::doubt::MARGIN;
use crate::evidence::{Class, Clues, Evidence, Pointing, looks_like_code};
use crate::frames::{BARE_FRAMES, Framed};
use crate::hit::Hit;
use crate::place::{Place, function_of};
use crate::revision::keep_leading_revisions;
use crate::{CROWD, Candidate, Filing, Index, MatchType, Standing, Tag, Wording};

/// A hit this far behind the best cannot catch up, unless a frame leads to its record.
const OUT_OF_REACH: f32 = 14.0;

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
    frames: Vec<Framed<I::Entry>>,
}

type Suspects<I> = Vec<Suspect<<I as Index>::Entry>>;

type Weighable<'e, I> = (&'e <I as Index>::Entry, Standing);

/// Which of the records that share a wording are weighed.
#[derive(Clone, Copy, PartialEq)]
enum Twins {
    InFramedFiles,
    All,
}

impl<'a, I: Index> Ranker<'a, I> {
    /// Reads only the innermost function that has records, which settles most traces.
    pub(crate) fn new(index: &'a mut I, mut clues: Clues<'a>) -> Result<Self, I::Error> {
        let mut frames = Framed::all(index, &clues.places)?;
        if let Some(innermost) = frames.first_mut() {
            innermost.read(index, &mut clues)?;
        }
        Ok(Ranker { index, clues, frames })
    }

    pub(crate) fn has_outer_frames(&self) -> bool {
        self.frames.len() > 1
    }

    pub(crate) fn is_innermost(&self, suspect: &Suspect<I::Entry>) -> bool {
        let mut entries = self.frames.iter().take(1).flat_map(Framed::entries);
        entries.any(|entry| entry.as_ref().id == suspect.entry.as_ref().id)
    }

    pub(crate) fn read_frames(&mut self, which: impl Fn(&Place) -> bool) -> Result<(), I::Error> {
        for frame in &mut self.frames {
            if which(&self.clues.places[frame.at]) {
                frame.read(self.index, &mut self.clues)?;
            }
        }
        Ok(())
    }

    /// An entry that counts, once the frames that bear on it are read: those in its file tell how
    /// its lines drifted, and all tell revisions apart.
    fn prepare<'e>(&mut self, entry: &'e I::Entry) -> Result<Option<Weighable<'e, I>>, I::Error> {
        let Some(standing) = self.index.standing(entry) else { return Ok(None) };
        let stem = entry.as_ref().path.stem;
        self.read_frames(|place| standing.has_others || place.path.stem == stem)?;
        Ok(Some((entry, standing)))
    }

    /// The wordings of the functions that were read, which need no key to be tried.
    pub(crate) fn framed_wordings(&self) -> impl Iterator<Item = &Arc<Wording>> {
        self.frames.iter().flat_map(Framed::entries).flat_map(|entry| entry.as_ref().wordings())
    }

    /// The records that have these hits' wordings. Those in files that no frame names are left out
    /// if a frame has put another beyond their reach.
    pub(crate) fn by_text(
        &mut self,
        hits: &[Rc<Hit>],
        is_inner: bool,
    ) -> Result<Suspects<I>, I::Error> {
        if !self.frames.is_empty() {
            let framed = self.twins(hits, Twins::InFramedFiles, is_inner)?;
            if self.are_out_of_reach(&framed, most_points(hits)) {
                return Ok(framed);
            }
        }
        self.twins(hits, Twins::All, is_inner)
    }

    /// Whether no record in another file can lead these, or tie with one that may come to lead.
    fn are_out_of_reach(&self, framed: &[Suspect<I::Entry>], most_for_text: f32) -> bool {
        let reach = self.clues.most_without_frame() + MARGIN;
        let settles = |best: &Suspect<_>| {
            let is_placed = best.evidence.pointing == Pointing::AtFunction;
            best.is_wanted && is_placed && best.points > most_for_text + reach
        };
        // A link that is not the best still leads if it wraps the best.
        let may_tie = |other: &Suspect<_>| {
            let is_link = other.hit.as_ref().is_some_and(|hit| hit.is_link());
            let Evidence { pointing, points, .. } = other.evidence;
            is_link && pointing != Pointing::Elsewhere && points <= reach
        };
        framed.iter().min_by_key(|suspect| order(suspect)).is_some_and(settles)
            && !framed.iter().any(may_tie)
    }

    fn twins(
        &mut self,
        hits: &[Rc<Hit>],
        which: Twins,
        is_inner: bool,
    ) -> Result<Suspects<I>, I::Error> {
        let most = most_points(hits);
        let mut suspects = Vec::new();
        for hit in hits {
            let (id, filing) = (hit.wording.id, Filing::Wording(hit.wording.id));
            let is_due = hit.is_notable() && (hit.points > most - OUT_OF_REACH || hit.is_link());
            let is_framed = |tag: Tag| self.clues.places.iter().any(|at| at.path.tag() == tag);
            let twins = match which {
                _ if !is_due => Arc::default(),
                Twins::InFramedFiles => self.index.records_tagged(filing, is_framed)?.into(),
                Twins::All => self.index.records(filing)?,
            };
            let is_in_crowd = is_due && self.index.count(filing)? >= CROWD;
            let mut entries = Vec::new();
            for frame in self.frames.iter().filter(|_| !is_due || is_in_crowd) {
                entries.extend(frame.with_wording(self.index, &self.clues.places, id)?);
            }
            if let Some(logger) = self.clues.logger.as_ref().filter(|_| is_in_crowd) {
                let filing = logger.filings()[1];
                entries.extend(self.index.records_tagged(filing, |tag| tag.may_hold(id))?);
            }
            suspects.reserve(twins.len());
            for entry in twins.iter().chain(&entries) {
                let Some(entry) = self.prepare(entry)? else { continue };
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
        let mut suspects = Vec::new();
        for entry in self.index.records(Filing::Wording(id))?.iter() {
            let entry = self.prepare(entry)?;
            suspects.extend(entry.and_then(|entry| self.with_wording(entry, id, points, false)));
        }
        Ok(suspects)
    }

    fn with_wording(
        &self,
        (entry, standing): Weighable<I>,
        id: u64,
        points: f32,
        is_inner: bool,
    ) -> Option<Suspect<I::Entry>> {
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
        (entry, standing): Weighable<I>,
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
    pub(crate) fn by_frame(&mut self, has_message: bool) -> Result<Suspects<I>, I::Error> {
        let mut suspects = Vec::new();
        for frame in 0..self.frames.len() {
            let place = self.frames[frame].at;
            if self.clues.places[place].depth >= BARE_FRAMES || !suspects.is_empty() {
                break;
            }
            self.frames[frame].read(self.index, &mut self.clues)?;
            for entry in &self.frames[frame].entries().to_owned() {
                let Some((entry, standing)) = self.prepare(entry)? else { continue };
                let place = &self.clues.places[place];
                for (at, site) in entry.as_ref().record.sites.iter().enumerate() {
                    let is_there = match place.function {
                        Some(_) => place.function == function_of(site),
                        None => place.frame.line.is_some_and(|line| site.covers(line)),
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
        Ok(suspects)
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
        let is_in_crowd = self.index.count(Filing::name(name))? >= CROWD;
        for entry in entries.iter().filter(|entry| entry.as_ref().record.has_text()) {
            let Some((entry, standing)) = self.prepare(entry)? else { continue };
            let sites = entry.as_ref().record.sites.iter().enumerate();
            for (at, _) in sites.filter(|(_, site)| has_name(site)) {
                let suspect = self.suspect((entry, standing), at, points, false);
                suspects.push(Suspect { kind, is_in_crowd, ..suspect });
            }
        }
        Ok(suspects)
    }
}

fn most_points(hits: &[Rc<Hit>]) -> f32 {
    hits.iter().filter(|hit| hit.is_notable()).map(|hit| hit.points).fold(0.0, f32::max)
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
