//! Picks the one match that an event is counted under.

use std::cmp::Reverse;

use throwsite_lookup::{Doubt, Match, MatchType};
use throwsite_model::Template;
use throwsite_paste::PastedError;

/// Literal text of this length is seldom another program's by chance.
const TELLING_BYTES: usize = 16;

/// The place of the deepest cause among the best-founded matches.
pub(crate) fn lead(matches: &[Match], errors: &[PastedError]) -> Option<usize> {
    let merit = |(_, found): &(usize, &Match)| {
        let has_text = found.match_type != MatchType::Frame;
        let is_sound = matches!(found.doubt, None | Some(Doubt::Tie));
        (has_text, is_sound, found.depth, Reverse(found.error_index))
    };
    let best = matches.iter().enumerate().filter(|(_, found)| found.rank == 0);
    best.filter(|(_, found)| is_founded(found, errors)).max_by_key(merit).map(|(at, _)| at)
}

/// A lookup offers its best guess. Here a guess would hide an error that is not in the catalog.
fn is_founded(found: &Match, errors: &[PastedError]) -> bool {
    match found.doubt {
        None | Some(Doubt::NoText) => true,
        Some(Doubt::OtherFrames | Doubt::Inexact) => false,
        Some(_) if found.near.is_some() => false,
        Some(doubt) => {
            let template = Template::parse(&found.template);
            let literal: usize = template.literals().map(|literal| literal.trim().len()).sum();
            let values: usize = found.values.iter().map(|value| value.value.len()).sum();
            let has_frames = errors.iter().any(|error| !error.frames.is_empty());
            let is_most = 2 * literal > values
                && 3 * (literal + values) > shortest_message(errors)
                && !is_stray_word(&template, errors);
            let is_chance =
                doubt == Doubt::LittleText && !has_frames && names_other_logger(found, errors);
            !is_chance && (literal >= TELLING_BYTES || is_most || has_frames)
        }
    }
}

/// Whether all its text is one word, which does not open the message. In a script without spaces,
/// one run of letters may be a sentence.
fn is_stray_word(template: &Template, errors: &[PastedError]) -> bool {
    let words = template.literals().flat_map(|text| text.split(|c: char| !c.is_alphanumeric()));
    let opens = |word: &str| {
        let mut messages = errors.iter().map(|error| &error.message);
        messages.any(|it| it.trim_start_matches(|c: char| !c.is_alphanumeric()).starts_with(word))
    };
    matches!(words.filter(|word| !word.is_empty()).collect::<Vec<_>>()[..], [word] if word.is_ascii() && !opens(word))
}

fn shortest_message(errors: &[PastedError]) -> usize {
    errors.iter().map(|error| error.message.len()).min().unwrap_or(0)
}

fn names_other_logger(found: &Match, errors: &[PastedError]) -> bool {
    let mut owners = errors.iter().filter_map(|error| error.logger.as_ref()?.owner.as_deref());
    let is_class_of_file =
        |name: &str| name.starts_with(char::is_uppercase) && found.file_path.contains(name);
    let names_class = |owner: &str| owner.contains(char::is_uppercase);
    owners.any(|owner| names_class(owner) && !owner.split('.').any(is_class_of_file))
}
