//! Counts the outcomes of events, in the order of the log.

use rustc_hash::FxHashMap;
use throwsite_lookup::Match;
use throwsite_paste::Level;

use crate::shapes::{Shape, Shapes};
use crate::time::Time;
use crate::timeline::{Scale, Timeline};
use crate::values::Values;
use crate::worker::{Outcomes, Verdict};
use crate::{Axis, Bounds, Group, Occurrences, Report, Seen, Unmatched};

const MAX_EXAMPLE_BYTES: usize = 1000;

/// All that is kept of the events so far.
pub struct Summary {
    files: Vec<String>,
    events: u64,
    cut_events: u64,
    groups: FxHashMap<String, Counted>,
    holes: usize,
    /// Routine lines have a table of their own, so that they cannot crowd out an error.
    shapes: [Shapes; 2],
    scale: Scale,
    /// The time of the last event that had one.
    clock: Option<Time>,
}

struct Counted {
    matched: Match,
    tally: Tally,
    level: Option<Level>,
    confident: u64,
    values: Vec<Values>,
}

/// When and where an event stands. One without a time has that of the event before it.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
struct Place {
    time: Option<Time>,
    input: usize,
    line: u64,
}

#[derive(Clone)]
pub(crate) struct Tally {
    pub(crate) count: u64,
    example: String,
    first: Place,
    last: Place,
    timeline: Timeline,
}

impl Tally {
    fn new(text: &str, place: Place) -> Tally {
        let example = text[..text.floor_char_boundary(MAX_EXAMPLE_BYTES)].trim_end().to_owned();
        Tally { count: 0, example, first: place, last: place, timeline: Timeline::default() }
    }

    fn add(&mut self, place: Place, position: i64, scale: &Scale) {
        self.count += 1;
        (self.first, self.last) = (self.first.min(place), self.last.max(place));
        self.timeline.add(position, 1, scale);
    }

    pub(crate) fn merge(&mut self, other: &Tally, scale: &Scale) {
        if other.first < self.first {
            self.example.clone_from(&other.example);
        }
        self.count += other.count;
        (self.first, self.last) = (self.first.min(other.first), self.last.max(other.last));
        self.timeline.merge(&other.timeline, scale);
    }
}

impl Summary {
    pub(crate) fn new(files: Vec<String>) -> Summary {
        Summary {
            files,
            events: 0,
            cut_events: 0,
            groups: FxHashMap::default(),
            holes: 0,
            shapes: Default::default(),
            scale: Scale::at(1),
            clock: None,
        }
    }

    pub fn events(&self) -> u64 {
        self.events
    }

    pub(crate) fn add(&mut self, outcomes: &Outcomes) {
        let batch = &outcomes.batch;
        for (event, (time, verdict)) in batch.events.iter().zip(&outcomes.each) {
            self.events += 1;
            self.cut_events += u64::from(event.is_cut);
            if let Some(time) = *time {
                self.set_clock(time);
            }
            let position = self.clock.map_or(self.events as i64, |time| time.seconds);
            self.scale.include(position);
            let place = Place { time: self.clock, input: batch.input, line: event.line };
            let text = &batch.text[event.range.clone()];
            match verdict.lead() {
                Some(lead) => self.add_matched(lead, verdict, (text, place, position)),
                None => self.add_unmatched(verdict, (text, place, position)),
            }
        }
    }

    fn set_clock(&mut self, time: Time) {
        let before = self.clock.filter(|before| before.known >= time.known);
        if before.is_none() {
            // The first time, or the first with a fuller date, starts the axis anew. The events
            // before it are drawn at that time.
            self.scale = Scale::at(time.seconds);
            let shapes = self.shapes.iter_mut().flat_map(|shapes| shapes.known.values_mut());
            let groups = self.groups.values_mut().map(|group| &mut group.tally);
            for tally in groups.chain(shapes.map(|shape| &mut shape.tally)) {
                tally.timeline = Timeline::default();
                tally.timeline.add(time.seconds, tally.count, &self.scale);
            }
        }
        self.clock =
            Some(before.map_or(time, |before| Time { known: before.known, ..time.near(before) }));
    }

    fn add_matched(
        &mut self,
        lead: &Match,
        verdict: &Verdict,
        (text, place, position): (&str, Place, i64),
    ) {
        let (room, level) = (Values::room(self.holes), verdict.level);
        let own_match = || {
            let mut own = lead.clone();
            (0..)
                .zip(&mut own.values)
                .for_each(|(at, own)| own.value = verdict.value(at, text).to_owned());
            own
        };
        let group = match self.groups.get_mut(&lead.id) {
            Some(group) => group,
            None => self.groups.entry(lead.id.clone()).or_insert(Counted {
                matched: own_match(),
                tally: Tally::new(text, place),
                level,
                confident: 0,
                values: Vec::new(),
            }),
        };
        group.tally.add(place, position, &self.scale);
        group.level = group.level.max(level);
        group.confident += u64::from(lead.confident);
        if lead.confident && !group.matched.confident {
            group.matched = own_match();
        }
        for (at, value) in lead.values.iter().enumerate() {
            // A template may show one expression twice, and its other forms may show others.
            if lead.values[..at].iter().any(|earlier| earlier.expression == value.expression) {
                continue;
            }
            let known = group.values.iter().position(|hole| hole.expression == value.expression);
            let hole = known.unwrap_or_else(|| {
                self.holes += 1;
                group.values.push(Values::new(&value.expression));
                group.values.len() - 1
            });
            group.values[hole].add(verdict.value(at, text), room);
        }
        let less_room = Values::room(self.holes);
        if less_room < room {
            self.groups
                .values_mut()
                .flat_map(|group| &mut group.values)
                .for_each(|hole| hole.fit(less_room));
        }
    }

    fn add_unmatched(&mut self, verdict: &Verdict, (text, place, position): (&str, Place, i64)) {
        let is_routine = verdict.level.is_some_and(|level| level <= Level::Info);
        let shapes = &mut self.shapes[usize::from(is_routine)];
        if let Some(shape) = shapes.known.get_mut(&verdict.shape) {
            shape.tally.add(place, position, &self.scale);
            shape.level = shape.level.max(verdict.level);
            return;
        }
        let mut tally = Tally::new(text, place);
        tally.add(place, position, &self.scale);
        shapes.insert(
            verdict.shape.clone(),
            Shape { tally, level: verdict.level, origin: verdict.origin.clone() },
        );
    }

    pub fn report(&self) -> Report {
        let group = |counted: &Counted| Group {
            matched: counted.matched.clone(),
            occurrences: self.occurrences(&counted.tally, counted.level),
            confident: counted.confident,
            values: counted.values.iter().map(Values::report).collect(),
        };
        let mut groups: Vec<_> = self.groups.values().map(group).collect();
        groups.sort_by(|a, b| {
            (b.occurrences.count, &a.matched.id).cmp(&(a.occurrences.count, &b.matched.id))
        });

        let shapes = self.shapes.iter().flat_map(|shapes| shapes.joined(&self.scale));
        let of_shape = |(shape, Shape { tally, level, origin })| Unmatched {
            shape,
            occurrences: self.occurrences(&tally, level),
            origin,
        };
        let mut unmatched: Vec<_> = shapes.map(of_shape).collect();
        unmatched.sort_by_key(|shape| std::cmp::Reverse(shape.occurrences.count));

        let unlisted_events = self.shapes.iter().map(|shapes| shapes.forgotten).sum();
        Report {
            events: self.events,
            groups,
            unmatched,
            files: self.files.clone(),
            span: self.clock.map(|clock| {
                self.scale.span().map(|seconds| Time { seconds, ..clock }.to_string())
            }),
            axis: (self.events > 0).then(|| self.axis()),
            bounds: Bounds { cut_events: self.cut_events, unlisted_events },
        }
    }

    fn axis(&self) -> Axis {
        let buckets = Timeline::default().counts(&self.scale).len() as i64;
        let label = |seconds: i64| match self.clock {
            Some(clock) => Time { seconds, ..clock }.to_string(),
            None => seconds.max(1).to_string(),
        };
        Axis {
            unit: if self.clock.is_some() { "seconds" } else { "events" },
            width: self.scale.width,
            starts: (0..buckets)
                .map(|at| label(self.scale.start() + at * self.scale.width))
                .collect(),
        }
    }

    fn occurrences(&self, tally: &Tally, level: Option<Level>) -> Occurrences {
        let seen = |place: Place| Seen {
            file: self.files[place.input].clone(),
            line: place.line,
            time: place.time.map(|time| time.to_string()),
        };
        Occurrences {
            count: tally.count,
            example: tally.example.clone(),
            level: level.map(|level| match level {
                Level::Debug => "debug",
                Level::Info => "info",
                Level::Warning => "warning",
                Level::Error => "error",
                Level::Fatal => "fatal",
            }),
            first_seen: seen(tally.first),
            last_seen: seen(tally.last),
            timeline: tally.timeline.counts(&self.scale),
        }
    }
}
