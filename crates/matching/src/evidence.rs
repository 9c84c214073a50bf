//! What a pasted error says about a site apart from its text, in the points of `Hit`.
//!
//! For scale, a whole message of 16 bytes is worth 28 points and one of 60 bytes 41.

use throwsite_model::{Action, ConditionKind, Language, Role, Site};
use throwsite_paste::PastedError;

use crate::place::{Place, function_of, last_segment};
use crate::revision::{Dating, other_release};
use crate::{Candidate, Standing};

/// For a frame in the site's function, by the frame's depth. A check is often called from the
/// second or third frame, so these fall slowly at first.
const FUNCTION: [f32; 9] = [40.0, 37.0, 34.0, 31.0, 28.0, 25.0, 22.0, 19.0, 16.0];
/// For a frame in another function of the site's file.
const FILE: [f32; 5] = [23.0, 14.0, 10.0, 7.0, 4.0];
/// The share of `FUNCTION` for a frame without a function's name.
const ANONYMOUS: f32 = 0.8;
const OWNER: f32 = 2.5;
const EXACT_LINE: f32 = 2.5;
/// Beyond this many lines, being nearer says less than being the first check of a function.
const SMALL_DRIFT: i64 = 8;
const ECHOED_MESSAGE: f32 = 3.0;
/// For each of the first few holes whose expression the echoed source has.
const ECHOED_HOLE: f32 = 0.5;
const ECHOED_HOLES: usize = 3;
const CLASS: f32 = 5.0;
const LOGGER: f32 = 8.0;
/// For a logger that names the site's function, and again for its line.
const LOGGED_THERE: f32 = 6.0;
const CODE: f32 = 8.0;
/// For a site in a `catch` if the error has a cause, and against it if not.
const CAUGHT: f32 = 0.8;
const BORROWED_TEXT: f32 = -2.5;

/// With less agreement, the nearest folders of two paths differ.
const SURE_OF_FILE: f32 = 0.8;

/// Frames further out than this say nothing about the site.
const DEEPEST: usize = 64;

/// How a site's class stands to the pasted one.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Class {
    Same,
    /// JavaScript prints the name of the nearest class that sets one.
    Ancestor,
    Unknown,
    Other,
}

/// How closely the frames point at a site.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Pointing {
    Elsewhere,
    AtFile,
    AtFunction,
}

#[derive(Clone, Copy, Debug)]
pub(crate) struct Evidence {
    pub(crate) points: f32,
    pub(crate) class: Class,
    pub(crate) pointing: Pointing,
    /// Whether a frame in its function has its very line.
    pub(crate) is_on_line: bool,
    pub(crate) has_code: bool,
    pub(crate) has_logger: bool,
}

/// A frame in a site's file, with its points.
type Pointer<'p, 'a> = (f32, Pointing, &'p Place<'a>);

/// All that a pasted error says apart from its text.
pub(crate) struct Clues<'a> {
    pub(crate) class: Option<&'a str>,
    pub(crate) codes: Vec<&'a str>,
    pub(crate) places: Vec<Place<'a>>,
    pub(crate) logger: Option<Place<'a>>,
    /// For some frames, by depth, the lines of the functions that they may be in.
    pub(crate) function_lines: Vec<(usize, (u32, u32))>,
    pub(crate) dating: Dating<'a>,
    echoed_source: &'a [String],
    pub(crate) has_cause: bool,
    /// The name of its wrapping, if its message was nothing but its cause.
    pub(crate) wrapping: Option<String>,
}

impl<'a> Clues<'a> {
    pub(crate) fn new(error: &'a PastedError, cause: Option<&PastedError>) -> Clues<'a> {
        let frames = error.frames.iter().take(DEEPEST).enumerate();
        let mut codes: Vec<_> = error.codes.iter().map(String::as_str).collect();
        let words = error.message.split(|c: char| !c.is_ascii_alphanumeric() && c != '_');
        codes.extend(words.filter(|word| looks_like_code(word)).take(4));
        let placed = error.frames.iter().take(DEEPEST).chain(&error.logger);
        Clues {
            class: error.class.as_deref().map(last_segment),
            codes,
            places: frames.filter_map(|(depth, frame)| Place::new(frame, depth)).collect(),
            logger: error.logger.as_ref().and_then(|frame| Place::new(frame, 0)),
            function_lines: Vec::new(),
            dating: Dating::new(placed.filter_map(|frame| frame.release.as_ref())),
            echoed_source: &error.echoed_source,
            has_cause: cause.is_some(),
            wrapping: cause.filter(|_| error.message.is_empty()).and_then(|cause| {
                Some(crate::candidate::wrapping(error.class.as_deref()?, cause.class.as_deref()?))
            }),
        }
    }

    /// A message inside another has the frames, but not the class, of its wrapper.
    pub(crate) fn weigh(
        &self,
        (candidate, standing): (&Candidate, Standing),
        site: &Site,
        is_inner: bool,
    ) -> Evidence {
        let class = if is_inner { Class::Unknown } else { self.class_of(site) };
        let frame = self.best_frame(candidate, site);
        let logger = self.logger.as_ref().map_or(0.0, |logger| logged(logger, candidate, site));
        let has_code = site.codes.iter().any(|code| self.codes.contains(&code.as_str()));

        let mut points = frame.map_or(0.0, |frame| frame.0) + logger + self.echo(site);
        points += match class {
            Class::Same => CLASS,
            Class::Ancestor => 2.0,
            Class::Unknown => 0.0,
            Class::Other => -3.0,
        };
        if frame.is_some() && site.guard.iter().any(|guard| guard.kind == ConditionKind::Catch) {
            points += if self.has_cause { CAUGHT } else { -CAUGHT };
        }
        points += if has_code { CODE } else { 0.0 };
        points += if site.role == Role::Origin { 0.0 } else { BORROWED_TEXT };
        let own = self.own_place(frame, logger > 0.0, site);
        points += self.dating.points((candidate, standing.is_current), own);
        let frame = frame.filter(|frame| !self.is_namesake(frame.2, candidate, site));
        let pointing = frame.map_or(Pointing::Elsewhere, |frame| frame.1);
        let line =
            frame.and_then(|frame| frame.2.frame.line).filter(|_| pointing == Pointing::AtFunction);
        let is_on_line = line.is_some_and(|line| site.covers(line));
        Evidence { points, class, pointing, is_on_line, has_code, has_logger: logger > 0.0 }
    }

    /// Whether a frame has only names in common with a site: its folder, line and text differ.
    fn is_namesake(&self, place: &Place, candidate: &Candidate, site: &Site) -> bool {
        let is_outside = |(line, (first, last)): (u32, (u32, u32))| line < first || line > last;
        place.depth == 0
            && candidate.path.agreement(&place.path) < SURE_OF_FILE
            && place.frame.line.zip(site.function_lines).is_some_and(is_outside)
            && self.echoed_source.iter().any(|line| line.contains(['"', '\'', '`']))
            && !self.echoes(&site.message)
    }

    /// Whether there are frames, and all are known to be of another language than this.
    pub(crate) fn is_in_other_language(&self, language: Option<Language>) -> bool {
        let differs =
            |place: &Place| place.path.language.zip(language).is_some_and(|(a, b)| a != b);
        !self.places.is_empty() && self.places.iter().all(differs)
    }

    /// The most that `weigh` can give a site in a file that no frame names.
    pub(crate) fn most_without_frame(&self) -> f32 {
        let echo = ECHOED_MESSAGE + ECHOED_HOLE * ECHOED_HOLES as f32;
        let possible = [
            (self.class.is_some(), CLASS),
            (self.logger.is_some(), LOGGER + 2.0 * LOGGED_THERE),
            (!self.codes.is_empty(), CODE),
            (!self.echoed_source.is_empty(), echo),
        ];
        self.dating.most() + possible.iter().filter(|clue| clue.0).map(|clue| clue.1).sum::<f32>()
    }

    /// Whether the innermost frame's name and line agree with a function that has sites.
    pub(crate) fn starts_in_a_known_function(&self) -> bool {
        let innermost = self.places.first().filter(|place| place.function.is_some());
        innermost.and_then(|place| place.frame.line).is_some_and(|line| {
            let holds_it = |&(depth, (first, last))| depth == 0 && (first..=last).contains(&line);
            self.function_lines.iter().any(holds_it)
        })
    }

    /// The library and version that the paste names for a site, if its revision is another.
    pub(crate) fn other_release(
        &self,
        candidate: &Candidate,
        site: &Site,
    ) -> Option<(String, String)> {
        let is_logged =
            self.logger.as_ref().is_some_and(|logger| logged(logger, candidate, site) > 0.0);
        other_release(candidate, self.own_place(self.best_frame(candidate, site), is_logged, site)?)
    }

    /// The frame or else the logger that is in a site's file, and whether either has its line.
    fn own_place<'p>(
        &'p self,
        frame: Option<Pointer<'p, 'a>>,
        is_logged: bool,
        site: &Site,
    ) -> Option<(&'p Place<'a>, bool)> {
        let frame = frame.filter(|frame| frame.1 != Pointing::Elsewhere).map(|frame| frame.2);
        let logger = self.logger.as_ref().filter(|_| is_logged);
        let mut lines = frame.iter().chain(&logger).filter_map(|place| place.frame.line);
        Some((frame.or(logger)?, lines.any(|line| site.covers(line))))
    }

    fn best_frame(&self, candidate: &Candidate, site: &Site) -> Option<Pointer<'_, 'a>> {
        let frames = self.places.iter().filter_map(|place| self.frame(place, candidate, site));
        frames.reduce(|best, next| if next.0 > best.0 { next } else { best })
    }

    pub(crate) fn class_of(&self, site: &Site) -> Class {
        let Some(pasted) = self.class else { return Class::Unknown };
        let is_pasted = |class: &String| last_segment(class) == pasted;
        match &site.error_class {
            Some(class) if is_pasted(class) => Class::Same,
            _ if site.class_ancestors.iter().any(is_pasted) => Class::Ancestor,
            // Many programs print this before any message.
            _ if matches!(pasted, "Error" | "Exception") => Class::Unknown,
            // A description also serves the subclasses of its class.
            _ if site.role == Role::Description => Class::Unknown,
            None if site.action != Action::Logs => Class::Unknown,
            _ => Class::Other,
        }
    }

    fn frame<'p>(
        &self,
        place: &'p Place<'a>,
        candidate: &Candidate,
        site: &Site,
    ) -> Option<Pointer<'p, 'a>> {
        let agreement = candidate.path.agreement(&place.path);
        if agreement == 0.0 {
            return None;
        }
        let at_depth = |table: &[f32]| table[place.depth.min(table.len() - 1)];
        let is_sure_of_file = agreement >= SURE_OF_FILE;
        let (points, pointing) = match place.function {
            Some(_) if place.function == function_of(site) => {
                let owner = site.owner.as_deref().map(last_segment);
                let bonus = if owner.is_some() && owner == place.owner { OWNER } else { 0.0 };
                (at_depth(&FUNCTION) + bonus, Pointing::AtFunction)
            }
            // Every project has a `utils.py` and an `index.js`.
            _ if !is_sure_of_file => (at_depth(&FILE) / 3.0, Pointing::Elsewhere),
            None => (at_depth(&FUNCTION) * ANONYMOUS, Pointing::AtFile),
            Some(_) => (at_depth(&FILE), Pointing::AtFile),
        };
        Some((points * agreement + self.line_hint(place, site), pointing, place))
    }

    /// Lines drift between releases, so they only choose among sites that are otherwise level.
    fn line_hint(&self, place: &Place, site: &Site) -> f32 {
        let Some(line) = place.frame.line else { return 0.0 };
        let drift = i64::from(line)
            - i64::from(line.clamp(site.start_line, site.end_line.max(site.start_line)));
        // The same drift should put the other frames of this file inside their functions.
        let bears_out = |other: &&Place| {
            let line = other.frame.line.map_or(0, i64::from) - drift;
            let holds_it = |&(depth, (first, last)): &(usize, (u32, u32))| {
                depth == other.depth && (i64::from(first)..=i64::from(last)).contains(&line)
            };
            other.depth != place.depth
                && other.path.stem == place.path.stem
                && self.function_lines.iter().any(holds_it)
        };
        let witnesses = self.places.iter().take(8).filter(bears_out).take(2).count();
        let nearness = match drift.abs() {
            0 => EXACT_LINE,
            // Without a function, nearness is all there is to go by.
            distance if distance <= SMALL_DRIFT || place.function.is_none() => {
                25.0 / (50.0 + distance as f32)
            }
            _ => 0.0,
        };
        nearness + 0.6 * witnesses as f32
    }

    fn echoes(&self, code: &str) -> bool {
        self.echoed_source.iter().any(|line| has_token(line, code))
    }

    fn echo(&self, site: &Site) -> f32 {
        if self.echoed_source.is_empty() {
            return 0.0;
        }
        let holes =
            site.templates[0].holes().filter(|hole| self.echoes(hole)).take(ECHOED_HOLES).count();
        ECHOED_HOLE * holes as f32 + if self.echoes(&site.message) { ECHOED_MESSAGE } else { 0.0 }
    }
}

/// Whether a line holds this source text other than inside a longer name.
fn has_token(line: &str, token: &str) -> bool {
    let is_name = |c: char| c.is_alphanumeric() || c == '_';
    let stands_alone = |(at, _): (usize, &str)| {
        !line[..at].ends_with(is_name) && !line[at + token.len()..].starts_with(is_name)
    };
    !token.is_empty() && line.match_indices(token).any(stands_alone)
}

/// A logger names the call that logged the message, which may only relay it.
fn logged(logger: &Place, candidate: &Candidate, site: &Site) -> f32 {
    let owner = site.owner.as_deref().map(last_segment);
    let is_owner = owner.is_some() && owner == logger.owner;
    if !is_owner && candidate.path.stem != logger.path.stem {
        return 0.0;
    }
    let in_function = logger.function.is_some() && logger.function == function_of(site);
    let distance = logger.frame.line.map(|line| match line {
        _ if line < site.start_line => site.start_line - line,
        _ => line.saturating_sub(site.end_line),
    });
    let nearness =
        distance.map_or(0.0, |d| if d == 0 { LOGGED_THERE } else { 25.0 / (50.0 + d as f32) });
    let agreement = candidate.path.agreement(&logger.path);
    LOGGER * agreement.max(0.7) + nearness + if in_function { LOGGED_THERE } else { 0.0 }
}

/// `E0308` and `ERR_NO_GLAZE` do. `ERROR` does not.
pub(crate) fn looks_like_code(word: &str) -> bool {
    word.len() >= 4
        && word.starts_with(|c: char| c.is_ascii_uppercase())
        && !word.contains(|c: char| c.is_ascii_lowercase())
        && word.contains(|c: char| c == '_' || c.is_ascii_digit())
}
