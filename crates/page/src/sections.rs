//! What a page says beyond the message and its source, in order and in no particular markup.

use throwsite_lookup::Entry;
use throwsite_model::{Language, code_span};

use crate::wording;

pub struct Section {
    pub heading: &'static str,
    /// Never empty.
    pub pieces: Vec<Piece>,
}

/// All but `Code` hold lines of prose.
pub enum Piece {
    Paragraph(String),
    Bullets(Vec<String>),
    Steps(Vec<String>),
    Code(Option<Language>, String),
}

/// The sections that have something to say.
pub fn sections(entry: &Entry) -> Vec<Section> {
    let Entry { record, facts, .. } = entry;
    let language = Language::of_path(&record.file_path);
    let snippet = |code: &Option<String>| code.clone().map(|code| Piece::Code(language, code));
    let steps = (!record.solutions.is_empty()).then(|| Piece::Steps(record.solutions.clone()));
    let strategy = record.handling_strategy.map_or("", |strategy| strategy.name());
    let patterns = [
        paragraphs("Strategy: ", strategy),
        labelled("Check before the call:", snippet(&record.validation_code)),
        labelled("Type guard:", snippet(&record.type_guard)),
        labelled("Handle it:", snippet(&record.try_catch_pattern)),
        labelled("Prevent it:", bullets(record.prevention_tips.clone())),
    ];
    // Derived prose quotes the guard itself. Any other has the true one beside it.
    let guards = bullets(wording::guards(entry)).filter(|_| facts.explanation_origin != "derived");
    let when = [
        paragraphs("Trigger: ", &record.trigger_scenarios),
        labelled("In the source:", guards),
        paragraphs("Common situations: ", &record.common_situations),
    ];
    let background = facts.family.as_ref().map(|family| {
        let (slug, size) = (code_span(&family.slug), wording::family_size(family));
        format!("{} ({slug}), with {size}. {}", family.title, family.summary)
    });
    let related = facts.related_errors.iter();
    let related = related.map(|other| format!("{} ({})", code_span(&other.template), other.id));

    let sections = [
        ("What it means", paragraphs("", &record.documentation)),
        ("Solutions", steps.into_iter().collect()),
        ("Example fix", snippet(&record.example_fix).into_iter().collect()),
        ("Defensive patterns", patterns.into_iter().flatten().collect()),
        ("When it happens", when.into_iter().flatten().collect()),
        ("How you get there", how_you_get_there(entry)),
        (
            "Understand the failure class",
            paragraphs("Background: ", &background.unwrap_or_default()),
        ),
        ("Related errors", bullets(related.collect()).into_iter().collect()),
    ];
    let filled = sections.into_iter().filter(|(_, pieces)| !pieces.is_empty());
    filled.map(|(heading, pieces)| Section { heading, pieces }).collect()
}

fn how_you_get_there(entry: &Entry) -> Vec<Piece> {
    let facts = &entry.facts.code;
    let mut pieces = labelled("Calls that lead here include:", bullets(wording::routes(entry)));
    for (head, writes) in facts.fields.iter().map(wording::writes) {
        pieces.extend(labelled(&head, bullets(writes)));
    }
    for test in &facts.tests {
        let end = if test.code.is_some() { ':' } else { '.' };
        let place = wording::place(&test.place);
        pieces.push(Piece::Paragraph(format!("The test {place} expects this message{end}")));
        let language = Language::of_path(&test.place.file_path);
        pieces.extend(test.code.clone().map(|code| Piece::Code(language, code)));
    }
    pieces
}

fn labelled(label: &str, piece: Option<Piece>) -> Vec<Piece> {
    piece.map(|piece| vec![Piece::Paragraph(label.to_owned()), piece]).unwrap_or_default()
}

fn bullets(items: Vec<String>) -> Option<Piece> {
    (!items.is_empty()).then_some(Piece::Bullets(items))
}

/// The label goes before the first.
fn paragraphs(label: &str, prose: &str) -> Vec<Piece> {
    let all = prose.split("\n\n").map(str::trim).filter(|text| !text.is_empty());
    let labels = [label].into_iter().chain(std::iter::repeat(""));
    labels.zip(all).map(|(label, text)| Piece::Paragraph(format!("{label}{text}"))).collect()
}
