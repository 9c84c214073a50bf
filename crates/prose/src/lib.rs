//! Derives a record's explanation from its facts, and finds the records most like it.
//!
//! A guard is what held when a site was reached, not all that it takes to reach it: earlier
//! statements may return. So the prose reasons back from the error and never predicts one.

mod advice;
mod condition;
mod meaning;
mod related;
mod snippet;
mod state;
mod subject;

use throwsite_families::Family;
use throwsite_model::{Action, Explanation, Origin, Record, Strategy};

pub use related::relate;
use subject::Subject;

/// Marks what comes from the family and knows nothing of the record.
const GENERAL: &str = "General advice:";

/// General advice only fills the list up to this.
const MAX_SOLUTIONS: usize = 5;

pub fn derive(record: &Record) -> Explanation {
    let subject = Subject::new(record);
    let family = record.family.as_deref().and_then(throwsite_families::get);
    let of_family = |list: fn(&Family) -> &'static [&'static str]| family.map_or(&[][..], list);
    let general = |list| of_family(list).iter().map(|advice| format!("{GENERAL} {advice}"));
    let state = state::read(&subject);

    let validation_code = snippet::validation(&subject);
    let try_catch_pattern = snippet::handling(&subject);
    let strategy =
        family.and_then(|family| family.strategy).filter(|_| subject.site.action != Action::Logs);
    let checked = validation_code.as_ref().map(|_| Strategy::Validation);
    let caught = try_catch_pattern.as_ref().map(|_| Strategy::TryCatch);
    let mut solutions = advice::solutions(&subject, state.as_ref());
    solutions
        .extend(general(|family| family.fixes).take(MAX_SOLUTIONS.saturating_sub(solutions.len())));
    let situations = of_family(|family| family.situations).join(" ");
    let language = subject.language.map(|language| language.name().to_lowercase());
    Explanation {
        documentation: meaning::documentation(&subject, state.as_ref()),
        trigger_scenarios: meaning::trigger(&subject),
        common_situations: match situations.is_empty() {
            true => situations,
            false => format!("Typical of this kind of failure, in any library: {situations}"),
        },
        solutions,
        example_fix: state.as_ref().and_then(|state| snippet::example_fix(&subject, state)),
        handling_strategy: checked
            .or(strategy.filter(|&s| s != Strategy::Validation))
            .or(caught)
            .or(strategy),
        validation_code,
        type_guard: None,
        try_catch_pattern,
        prevention_tips: advice::prevention(&subject)
            .into_iter()
            .chain(general(|f| f.prevention))
            .collect(),
        tags: of_family(|family| family.tags)
            .iter()
            .map(|tag| tag.to_string())
            .chain(language)
            .collect(),
        origin: Origin::Derived,
    }
}
