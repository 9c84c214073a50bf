//! Whether the evidence singles the best record out.

use throwsite_model::{Action, Language, Role};

use crate::evidence::{Class, Clues, Pointing, looks_like_code};
use crate::fit::Window;
use crate::hit::{Edge, Hit};
use crate::rank::Suspect;
use crate::{Candidate, Doubt, MatchType, Near, runtime};

/// Records closer than this are level.
pub(crate) const MARGIN: f32 = 2.0;
/// The rarity that a whole message needs when nothing else speaks for it.
const TELLING: f32 = 3.5;

/// Whether another record fits the same text as well as the best does.
pub(crate) fn is_level<E: AsRef<Candidate>>(best: &Suspect<E>, other: &Suspect<E>) -> bool {
    if other.points <= best.points - MARGIN {
        return false;
    }
    let (Some(ours), Some(theirs)) = (&best.hit, &other.hit) else { return true };
    let borrows = best.site().role == Role::Origin && other.site().role != Role::Origin;
    // A helper's general template does not tie with the one that a caller fills in. Quotes
    // alone are no such filling, since a value may bring its own.
    let is_vaguer = ours.is_whole() && theirs.wording.letters < ours.wording.letters;
    // A helper and its caller, both on the stack, are one error seen from two frames.
    let is_on_stack = |suspect: &Suspect<E>| suspect.evidence.pointing == Pointing::AtFunction;
    let is_filled_in = theirs.wording.letters > ours.wording.letters
        && is_on_stack(best)
        && is_on_stack(other)
        && best.site().function != other.site().function;
    ours.fit.competes_with(&theirs.fit) && !borrows && !is_vaguer && !is_filled_in
}

/// Why the best record of a message is not certain, if it is not.
pub(crate) fn doubt<E: AsRef<Candidate>>(
    (best, others): (&Suspect<E>, &[Suspect<E>]),
    ties: usize,
    (clues, window): (&Clues, Window),
    is_inner: bool,
) -> Option<Doubt> {
    let (site, evidence) = (best.site(), best.evidence);
    let is_placed = evidence.pointing != Pointing::Elsewhere;
    // A log call is followed by the frames of its cause, and a description by its thrower's.
    let has_own_frames = site.action != Action::Logs && site.role != Role::Description;
    if best.kind == MatchType::Fuzzy {
        return Some(Doubt::Inexact);
    }
    // Native code often says the same as a function of the file that calls it.
    let is_bypassed = (site.action, site.role) == (Action::Throws, Role::Origin)
        && site.function.is_some()
        && evidence.pointing == Pointing::AtFile
        && clues.starts_in_a_known_function();
    if !is_inner && has_own_frames && (is_bypassed || !is_placed && !clues.places.is_empty()) {
        return Some(Doubt::OtherFrames);
    }
    let language = best.entry.as_ref().path.language;
    if !is_inner && site.role == Role::Description && clues.is_in_other_language(language) {
        return Some(Doubt::OtherFrames);
    }
    if evidence.pointing != Pointing::AtFunction {
        if is_imitation(best, clues, window) {
            return Some(Doubt::Runtime);
        }
        if evidence.class == Class::Other || (!is_inner && lacks_exceptions(best, clues)) {
            return Some(Doubt::OtherClass);
        }
    }
    // Words that differ may be those of the very line that the frame names.
    let is_reworded = best.hit.as_ref().is_some_and(|hit| hit.fit.near == Some(Near::Reworded));
    if is_reworded && !evidence.is_on_line && others.iter().any(|it| it.evidence.is_on_line) {
        return Some(Doubt::Inexact);
    }
    if ties > 0 || (best.is_in_crowd && !is_placed && !evidence.has_logger) {
        return Some(Doubt::Tie);
    }
    match &best.hit {
        Some(hit) => text_doubt(best, hit),
        None if best.kind == MatchType::Frame => Some(Doubt::NoText),
        None => {
            let is_pasted = |code: &String| looks_like_code(code) && clues.codes.contains(&&**code);
            (!site.codes.iter().any(is_pasted)).then_some(Doubt::LittleText)
        }
    }
}

/// Whether it only says what a runtime does, with no logger or class to vouch for it.
fn is_imitation<E: AsRef<Candidate>>(best: &Suspect<E>, clues: &Clues, window: Window) -> bool {
    let says_the_same = |hit: &Hit| runtime::says_the_same(&hit.wording, window, clues.class);
    !best.evidence.has_logger
        && !is_own_class(best)
        && best.hit.as_deref().is_some_and(says_the_same)
}

/// Whether an exception was pasted for a site in a language that has none. Rare words may still
/// have come through a binding or a remote call.
fn lacks_exceptions<E: AsRef<Candidate>>(best: &Suspect<E>, clues: &Clues) -> bool {
    let Some(class) = clues.class.filter(|class| runtime::is_exception(class)) else {
        return false;
    };
    let language = best.entry.as_ref().path.language;
    best.evidence.class == Class::Unknown
        && matches!(language, Some(Language::C | Language::Go | Language::Rust))
        && best
            .hit
            .as_ref()
            .is_none_or(|hit| !hit.is_rare() && !hit.wording.spelling().contains(class))
}

fn text_doubt<E: AsRef<Candidate>>(best: &Suspect<E>, hit: &Hit) -> Option<Doubt> {
    let is_cut = matches!(hit.fit.near, Some(Near::TailCut | Near::HeadCut));
    let is_reworded = hit.fit.near == Some(Near::Reworded);
    // Another library may say nearly the same, so only a place can vouch for it.
    if is_reworded && support(best) < 4.0 {
        return Some(Doubt::Inexact);
    }
    let doubt = if is_cut || is_reworded { Doubt::Inexact } else { Doubt::LittleText };
    (!is_telling(best, hit)).then_some(doubt)
}

/// Whether text and evidence are so slight that the record may fit by chance.
pub(crate) fn is_slight<E: AsRef<Candidate>>(suspect: &Suspect<E>) -> bool {
    match &suspect.hit {
        Some(hit) => support(suspect) < 2.0 && !is_telling(suspect, hit),
        // A wrapper, of which only two classes are known.
        None => suspect.kind == MatchType::Pattern,
    }
}

/// Whether the pasted class is the site's, and its library's own.
fn is_own_class<E: AsRef<Candidate>>(best: &Suspect<E>) -> bool {
    best.evidence.class == Class::Same && best.site().standard_ancestor.is_some()
}

/// What speaks for a record beside its text, as rarity.
fn support<E: AsRef<Candidate>>(best: &Suspect<E>) -> f32 {
    let evidence = best.evidence;
    let support = [
        (evidence.pointing == Pointing::AtFunction, 12.0),
        (evidence.pointing == Pointing::AtFile, 4.0),
        (evidence.has_logger, 4.0),
        (evidence.has_code, 3.0),
        (evidence.class == Class::Same, 0.9),
        (is_own_class(best), 2.0),
    ];
    support.iter().filter(|clue| clue.0).map(|clue| clue.1).sum()
}

fn is_telling<E: AsRef<Candidate>>(best: &Suspect<E>, hit: &Hit) -> bool {
    let for_edges = match hit.worst_edge() {
        Edge::Flush => 0.0,
        // The less of the message the literals are, the more other messages they would fit.
        Edge::Hole => 2.0 * (1.0 - hit.coverage).powi(2),
        Edge::Delimited => 1.5,
        Edge::Prose => 3.0,
        Edge::MidWord => 5.0,
    };
    let for_damage = match hit.fit.near {
        None | Some(Near::Unfilled) => 0.0,
        Some(Near::TailCut) => 5.0,
        Some(Near::HeadCut) => 8.0,
        Some(Near::Reworded) => 10.0,
    };
    !hit.is_stray && hit.rarity() + support(best) >= TELLING + for_edges + for_damage
}
