//! Cuts a log's bytes into lines, and joins the lines into events.

use std::ops::Range;

use throwsite_paste::Events;

/// The rest of a longer line is not read.
pub(crate) const MAX_LINE_BYTES: usize = 128 << 10;
/// The further lines of a longer event are not read.
pub(crate) const MAX_EVENT_BYTES: usize = 512 << 10;

/// Whole events that follow each other in one log.
#[derive(Default)]
pub(crate) struct Batch {
    pub(crate) input: usize,
    pub(crate) text: String,
    pub(crate) events: Vec<Event>,
}

pub(crate) struct Event {
    /// Its first, from 1.
    pub(crate) line: u64,
    pub(crate) range: Range<usize>,
    pub(crate) is_cut: bool,
}

/// Holds what has been read of one log and is not yet known to be a whole event.
#[derive(Default)]
pub(crate) struct Cutter {
    events: Events,
    lines: u64,
    /// The start of a line whose end has not come.
    partial: Vec<u8>,
    batch: Batch,
}

impl Cutter {
    pub(crate) fn new(input: usize) -> Cutter {
        Cutter { batch: Batch { input, ..Batch::default() }, ..Cutter::default() }
    }

    /// The events that these bytes complete.
    pub(crate) fn push(&mut self, bytes: &[u8]) -> Batch {
        self.batch.text.reserve(bytes.len());
        let mut start = 0;
        for end in memchr::memchr_iter(b'\n', bytes) {
            if self.partial.is_empty() {
                self.add_line(&bytes[start..end]);
            } else {
                self.hold(&bytes[start..end]);
                self.add_partial();
            }
            start = end + 1;
        }
        self.hold(&bytes[start..]);

        let mut next = Batch { input: self.batch.input, ..Batch::default() };
        if let Some(open) = self.batch.events.pop() {
            next.text = self.batch.text.split_off(open.range.start);
            next.events.push(Event { range: 0..next.text.len(), ..open });
        }
        std::mem::replace(&mut self.batch, next)
    }

    /// The last event, which a live log that has gone quiet will not add to.
    pub(crate) fn flush(&mut self) -> Batch {
        self.events = Events::default();
        let next = Batch { input: self.batch.input, ..Batch::default() };
        std::mem::replace(&mut self.batch, next)
    }

    /// All that is left at the end of the log. What comes next is a new log, from line 1.
    pub(crate) fn finish(&mut self) -> Batch {
        if !self.partial.is_empty() {
            self.add_partial();
        }
        self.lines = 0;
        self.flush()
    }

    /// Keeps one byte more than is read, which tells that the line was cut.
    fn hold(&mut self, bytes: &[u8]) {
        let room = MAX_LINE_BYTES + 1 - self.partial.len();
        self.partial.extend(&bytes[..bytes.len().min(room)]);
    }

    fn add_partial(&mut self) {
        let line = std::mem::take(&mut self.partial);
        self.add_line(&line);
    }

    fn add_line(&mut self, bytes: &[u8]) {
        self.lines += 1;
        let is_cut = bytes.len() > MAX_LINE_BYTES;
        let bytes = &bytes[..bytes.len().min(MAX_LINE_BYTES)];
        // The log is decoded, but a cut can fall inside a character.
        let line =
            str::from_utf8(bytes).map_or_else(|_| String::from_utf8_lossy(bytes), Into::into);
        let line = line.trim_end_matches('\r');
        let Batch { text, events, .. } = &mut self.batch;
        if self.events.starts(line) {
            events.push(Event { line: self.lines, range: text.len()..text.len(), is_cut: false });
        }
        let Some(event) = events.last_mut() else { return };
        event.is_cut |= is_cut || event.range.len() > MAX_EVENT_BYTES;
        if event.range.len() <= MAX_EVENT_BYTES {
            if !event.range.is_empty() {
                text.push('\n');
            }
            text.push_str(line);
            event.range.end = text.len();
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn events(log: &[u8], chunk: usize) -> Vec<(u64, String, bool)> {
        let mut cutter = Cutter::new(0);
        let mut batches: Vec<_> = log.chunks(chunk).map(|bytes| cutter.push(bytes)).collect();
        batches.push(cutter.finish());
        let of = |batch: &Batch| -> Vec<_> {
            let text = |event: &Event| batch.text[event.range.clone()].to_owned();
            batch.events.iter().map(|event| (event.line, text(event), event.is_cut)).collect()
        };
        batches.iter().flat_map(of).collect()
    }

    #[test]
    fn events_do_not_depend_on_where_reads_end() {
        let log = "\nERROR 织机 stopped\r\nio.loom.Snag: knot\n\tat io.loom.Reed.beat(Reed.java:7)\nINFO idle";
        let trace = "ERROR 织机 stopped\nio.loom.Snag: knot\n\tat io.loom.Reed.beat(Reed.java:7)";
        for chunk in 1..=log.len() {
            let expected = [(2, trace.to_owned(), false), (5, "INFO idle".to_owned(), false)];
            assert_eq!(events(log.as_bytes(), chunk), expected);
        }
    }

    #[test]
    fn a_huge_line_or_a_bad_byte_harms_no_other_line() {
        let log = [&b"one \xff\n"[..], &vec![b'x'; 3 * MAX_LINE_BYTES], b"\nthree\n"].concat();
        for chunk in [1000, log.len()] {
            let found = events(&log, chunk);
            assert_eq!(found[0], (1, "one \u{fffd}".to_owned(), false));
            assert_eq!((found[1].1.len(), found[1].2), (MAX_LINE_BYTES, true));
            assert_eq!(found[2], (3, "three".to_owned(), false));
        }
    }

    #[test]
    fn an_endless_trace_is_cut() {
        let log = format!("ERROR deep\n{}ERROR next", "\tat a.B.c(B.java:1)\n".repeat(100_000));
        let found = events(log.as_bytes(), 4096);
        assert!(found[0].2 && found[0].1.len() < MAX_EVENT_BYTES + 100);
        assert_eq!(found[1].0, 100_002);
    }
}
