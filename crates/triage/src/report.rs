//! The result of a triage, in the shape of its JSON.

use serde::Serialize;
use throwsite_lookup::Match;

#[derive(Debug, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Report {
    pub events: u64,
    /// By falling count.
    pub groups: Vec<Group>,
    /// By falling count.
    pub unmatched: Vec<Unmatched>,
    pub files: Vec<String>,
    /// The earliest and the latest time. None if the logs give no times.
    pub span: Option<[String; 2]>,
    /// What all timelines are measured along. None without events.
    pub axis: Option<Axis>,
    pub bounds: Bounds,
}

/// The events that one record explains.
#[derive(Debug, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Group {
    /// Of the first event that was matched with confidence, else of the first.
    #[serde(rename = "match")]
    pub matched: Match,
    #[serde(flatten)]
    pub occurrences: Occurrences,
    /// How many of the events were matched with confidence.
    #[serde(rename = "confidentCount")]
    pub confident: u64,
    pub values: Vec<Hole>,
}

/// The events of one shape that no record explains.
#[derive(Debug, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Unmatched {
    /// The message with `{}` for each value.
    pub shape: String,
    #[serde(flatten)]
    pub occurrences: Occurrences,
    /// The library, file or logger that the first event names.
    pub origin: Option<String>,
}

#[derive(Debug, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Occurrences {
    pub count: u64,
    /// The start of the first event.
    pub example: String,
    /// The gravest that the log gives: `debug`, `info`, `warning`, `error` or `fatal`.
    pub level: Option<&'static str>,
    pub first_seen: Seen,
    pub last_seen: Seen,
    /// The count in each bucket of the report's axis.
    pub timeline: Vec<u64>,
}

impl Occurrences {
    /// Whether the log itself says that nothing failed.
    pub fn is_routine(&self) -> bool {
        matches!(self.level, Some("debug" | "info"))
    }
}

#[derive(Debug, Serialize)]
pub struct Seen {
    pub file: String,
    pub line: u64,
    /// In ISO 8601 with as much of the date as the log gives.
    pub time: Option<String>,
}

/// What filled one hole of a group's template.
#[derive(Debug, Serialize)]
pub struct Hole {
    pub expression: String,
    /// None if there were too many to remember. The counts are then lower bounds.
    pub distinct: Option<usize>,
    /// The commonest first.
    pub top: Vec<ValueCount>,
}

#[derive(Debug, Serialize)]
pub struct ValueCount {
    pub value: String,
    pub count: u64,
}

#[derive(Debug, Serialize)]
pub struct Axis {
    /// `seconds`, or `events` for a log without times.
    pub unit: &'static str,
    /// Of one bucket.
    pub width: i64,
    /// Where each bucket starts: a time, or the number of an event.
    pub starts: Vec<String>,
}

/// What the bounds on memory have cost.
#[derive(Debug, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Bounds {
    /// Events of which only the start was read.
    pub cut_events: u64,
    /// Unmatched events whose rare shapes were forgotten. They are in `events` and in no list.
    pub unlisted_events: u64,
}
