//! Looks up the events of a batch.

use std::ops::Range;
use std::sync::Arc;

use rustc_hash::FxHashMap;
use serde::Serialize;
use throwsite_catalog::{Catalog, Result};
use throwsite_lookup::{Effort, Match, Query, Searcher};
use throwsite_paste::{Level, PastedError};

use crate::alike::{Alike, Recall};
use crate::batch::Batch;
use crate::lead::lead;
use crate::shapes;
use crate::stencil::Stencil;
use crate::time::Time;

/// The memory of repeated traces starts over when it holds about this many bytes.
const REPEATS_BUDGET: usize = 4 << 20;
const MATCH_BYTES: usize = 1000;

/// A batch, and what each of its events turned out to be.
pub(crate) struct Outcomes {
    pub(crate) batch: Batch,
    pub(crate) each: Vec<(Option<Time>, Arc<Verdict>)>,
    /// The events as lines of JSON, if they were asked for.
    pub(crate) lines: Vec<u8>,
}

#[derive(Clone)]
pub(crate) struct Verdict {
    pub(crate) matches: Vec<Match>,
    lead: Option<usize>,
    /// Where the lead's values stand in the event, if the verdict serves events with other digits.
    pub(crate) value_places: Option<Vec<Range<usize>>>,
    /// Likewise for the values of all matches, if they are printed.
    pub(crate) stencil: Option<Stencil>,
    pub(crate) level: Option<Level>,
    /// What is left of the text without its values. Empty if the event has a group.
    pub(crate) shape: String,
    /// Where the frames say that an event without a group came from.
    pub(crate) origin: Option<String>,
}

impl Verdict {
    /// The match that the event is counted under.
    pub(crate) fn lead(&self) -> Option<&Match> {
        self.lead.map(|at| &self.matches[at])
    }

    /// One of the lead's values in the event with this text.
    pub(crate) fn value<'a>(&'a self, at: usize, text: &'a str) -> &'a str {
        match &self.value_places {
            Some(places) => &text[places[at].clone()],
            None => self.lead().map_or("", |lead| &lead.values[at].value),
        }
    }
}

#[derive(Serialize)]
struct EventLine<'a> {
    file: &'a str,
    line: u64,
    time: Option<Time>,
    /// The id of the record that the summary counts the event under.
    group: Option<&'a str>,
}

impl EventLine<'_> {
    /// Writes the line, with the matches as its last field.
    fn write(&self, verdict: &Verdict, text: &str, out: &mut Vec<u8>) -> serde_json::Result<()> {
        serde_json::to_writer(&mut *out, self)?;
        out.pop();
        out.extend(b",\"matches\":");
        match &verdict.stencil {
            Some(stencil) => stencil.fill(text, out)?,
            None => serde_json::to_writer(&mut *out, &verdict.matches)?,
        }
        out.extend(b"}\n");
        Ok(())
    }
}

pub(crate) struct Worker<'a> {
    searcher: Searcher<'a>,
    names: &'a [String],
    event_lines: bool,
    /// The verdicts of traces, which logs repeat word for word.
    repeats: FxHashMap<Vec<PastedError>, Arc<Verdict>>,
    repeats_bytes: usize,
    alike: Alike,
    version: String,
}

impl<'a> Worker<'a> {
    pub(crate) fn new(catalog: &'a Catalog, names: &'a [String], event_lines: bool) -> Self {
        let searcher = Searcher::new(catalog);
        Worker {
            searcher,
            names,
            event_lines,
            repeats: FxHashMap::default(),
            repeats_bytes: 0,
            alike: Alike::new(event_lines),
            version: String::new(),
        }
    }

    pub(crate) fn resolve(&mut self, batch: Batch) -> Result<Outcomes> {
        // A scan may add to the catalog while a log is followed.
        let version = self.searcher.refresh()?;
        if version != self.version {
            self.alike = Alike::new(self.event_lines);
        }
        if version != self.version || self.repeats_bytes > REPEATS_BUDGET {
            self.repeats.clear();
            (self.version, self.repeats_bytes) = (version, 0);
        }
        let mut each = Vec::with_capacity(batch.events.len());
        let mut lines = Vec::new();
        for event in &batch.events {
            let text = &batch.text[event.range.clone()];
            let (time, verdict) = (Time::of_event(text), self.judge(text)?);
            if self.event_lines {
                let group = verdict.lead().map(|lead| lead.id.as_str());
                let file = &self.names[batch.input];
                let line = EventLine { file, line: event.line, time, group };
                line.write(&verdict, text, &mut lines).expect("an event is plain data");
            }
            each.push((time, verdict));
        }
        Ok(Outcomes { batch, each, lines })
    }

    fn judge(&mut self, text: &str) -> Result<Arc<Verdict>> {
        let recall = self.alike.recall(text);
        if let Recall::Known(verdict) = recall {
            return Ok(verdict);
        }
        let errors = throwsite_paste::read(text);
        let verdict = self.look_up(&errors)?;
        if let Recall::WorthLearning = recall {
            self.alike.learn(&mut self.searcher, text, &errors, &verdict)?;
        }
        // Only an error with frames costs more to look up than to keep.
        if errors.iter().any(|error| !error.frames.is_empty())
            && !self.repeats.contains_key(&errors)
        {
            self.repeats_bytes += 4 * text.len() + MATCH_BYTES * (1 + verdict.matches.len());
            self.repeats.insert(errors, verdict.clone());
        }
        Ok(verdict)
    }

    fn look_up(&mut self, errors: &[PastedError]) -> Result<Arc<Verdict>> {
        if let Some(verdict) = self.repeats.get(errors) {
            return Ok(verdict.clone());
        }
        let limit = if self.event_lines { Query::DEFAULT_LIMIT } else { 1 };
        let matches =
            self.searcher.matches(errors, &Query { limit, ..Query::new("") }, Effort::Exact)?;
        let lead = lead(&matches, errors);
        let (shape, origin) = match lead {
            Some(_) => (String::new(), None),
            None => (shapes::shape(errors), shapes::origin(errors)),
        };

        let level = errors.iter().find_map(|error| error.level);
        Ok(Arc::new(Verdict {
            matches,
            lead,
            value_places: None,
            stencil: None,
            level,
            shape,
            origin,
        }))
    }
}
