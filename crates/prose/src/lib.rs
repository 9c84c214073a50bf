//! Derives a record's explanation from its facts.

use throwsite_model::{Explanation, Record};

pub fn derive(record: &Record) -> Explanation {
    let guard: Vec<_> = record.lead().guard.iter().map(|c| format!("`{}`", c.text)).collect();
    let trigger_scenarios = guard.join(" and ");
    Explanation { trigger_scenarios, ..Explanation::default() }
}
