//! Tells where a log's events start, so that a trace stays with the line that reports it.

use crate::marker::{self, Marker};
use crate::text::{is_digits, start};
use crate::{encoding, fields, frame, gutter, head, header};

/// Follows the lines of one log.
#[derive(Default)]
pub struct Events {
    within: Within,
    /// The start of the last line that had a time, which later ones share even if theirs is odd.
    opening: String,
    stream: String,
}

#[derive(Clone, Copy, Default, PartialEq, Eq)]
enum Within {
    #[default]
    Nothing,
    /// An event that starts with its time, and so runs to the next that does.
    Timed,
    /// A line with only a level, under which an exception may stand.
    Levelled,
    /// A line without a header, or the frames under one.
    Bare,
    /// Python's frames, which a message ends.
    Traceback,
    /// Between two tracebacks of one chain.
    Rethrown,
    /// A Go panic, whose frames are not indented.
    Goroutines,
    /// A line that announces its message on the next.
    Announced,
}

impl Events {
    /// Whether this line, the next of the log, starts an event.
    pub fn starts(&mut self, line: &str) -> bool {
        let unwrapped = encoding::docker_line(line);
        let line = unwrapped.as_deref().unwrap_or(line);
        let line = encoding::without_colours(line);
        let (stream, stripped) = gutter::strip(&line);
        // A line with a stamp of its own, or from another stream, is an event unless it is a trace's.
        let is_apart = stream != self.stream
            || (stripped.text.len() < line.trim_end().len() && gutter::is_stamped(&line));
        if is_apart {
            self.within = if self.within == Within::Timed { Within::Levelled } else { self.within };
            stream.clone_into(&mut self.stream);
        }
        let line = stripped.text;
        let text = line.trim_start();
        if text.is_empty() {
            return false;
        }
        let was_within = self.within;
        let starts = self.advance(text, text.len() < line.len());
        if was_within == Within::Nothing && self.within == Within::Nothing {
            self.within = Within::Bare;
        }
        starts || was_within == Within::Nothing
    }

    fn advance(&mut self, text: &str, is_indented: bool) -> bool {
        let is_like_last = || {
            (!self.opening.is_empty() && text.starts_with(&self.opening)).then_some(Within::Timed)
        };
        let kind = if is_indented { None } else { is_like_last().or_else(|| header_kind(text)) };
        if let Some(within) = kind {
            if within == Within::Timed && text.get(..4).is_some_and(is_digits) {
                start(text, 8).clone_into(&mut self.opening);
            }
            // A logger that captures standard error gives each line of a trace a header.
            let is_frame = text.ends_with(')')
                && frame::find(text).is_some_and(|at| {
                    header::parse(text).is_some_and(|header| header.body.len() == text.len() - at)
                });
            self.within = within;
            return !is_frame;
        }
        if !is_indented && fields::is_container(text) {
            self.within = Within::Bare;
            return true;
        }
        let is_panic = text.starts_with("panic: ") && !is_indented;
        if self.within == Within::Timed && !is_panic {
            return false;
        }
        let (starts, within) = match (marker::parse(text), self.within) {
            (Some(Marker::Traceback), within) => (
                !is_indented && !matches!(within, Within::Rethrown | Within::Levelled),
                Within::Traceback,
            ),
            (Some(Marker::Rethrown), _) => (false, Within::Rethrown),
            (Some(Marker::Terminated(_)), _) => (true, Within::Bare),
            (Some(_), _) if text.starts_with("goroutine ") => (false, Within::Goroutines),
            (Some(_), within) => (false, within),
            (None, within) if is_indented => (false, within),
            (None, Within::Traceback | Within::Announced) => (false, Within::Bare),
            (None, Within::Levelled) if head::classed(text, false).is_some() => {
                (false, Within::Bare)
            }
            (None, Within::Goroutines) if is_go_call(text) => (false, Within::Goroutines),
            (None, _) if text.starts_with("thread '") && text.ends_with(':') => {
                (true, Within::Announced)
            }
            (None, _) => (!matches!(text, "}" | "]") && !is_frame(text), Within::Bare),
        };
        self.within = within;
        starts
    }
}

fn header_kind(text: &str) -> Option<Within> {
    let starts_with_date =
        text.get(..2).is_some_and(is_digits) && header::has_clock(start(text, 30));
    let has_time = starts_with_date || header::parse(text)?.has_time;
    Some(if has_time { Within::Timed } else { Within::Levelled })
}

fn is_frame(text: &str) -> bool {
    frame::parse(text).is_some() && !head::parse(text, false).opens
}

fn is_go_call(text: &str) -> bool {
    text.starts_with("created by ")
        || (text.ends_with(')') && text.split('(').next().is_some_and(|name| !name.contains(' ')))
}
