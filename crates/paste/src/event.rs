//! Tells where a log's events start, so that a trace stays with the line that reports it.

use crate::marker::{self, Marker};
use crate::text::{is_digits, start};
use crate::{encoding, fields, frame, gutter, head, header};

/// How many lines a traceback shows under one frame.
const SOURCE_LINES: u8 = 2;

/// Follows the lines of one log.
#[derive(Default)]
pub struct Events {
    within: Within,
    /// The start of the last line that had a time, which later ones share even if theirs is odd.
    opening: String,
    stream: String,
    relayed: Relayed,
}

#[derive(Clone, Copy, Default, PartialEq, Eq)]
enum Within {
    #[default]
    Nothing,
    /// An event that starts with its time, and so runs to the next that does.
    Timed,
    /// A line with only a level, under which an exception may stand.
    Levelled,
    /// A line with only a time and a logger, above its level and message.
    Captioned,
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

/// The trace that the last lines were part of, each behind a header.
#[derive(Clone, Copy, Default)]
enum Relayed {
    #[default]
    Nothing,
    Frames,
    /// With the number of lines since its last frame.
    Traceback(u8),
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

    /// A logger that captures standard error gives each line of a trace a header.
    fn advance_at_header(&mut self, text: &str, within: Within) -> bool {
        let was_within = std::mem::replace(&mut self.within, within);
        let is_frame =
            || text.ends_with(')') && text.contains("at ") && frame::parse(body(text)).is_some();
        let is_cause = || marker::parse(body(text)).is_some();
        // The bound ends a traceback whose message never comes.
        self.relayed = match self.relayed {
            _ if text.ends_with("(most recent call last):") => {
                self.relayed = Relayed::Traceback(0);
                return true;
            }
            Relayed::Traceback(_) if text.contains("File \"") => Relayed::Traceback(0),
            Relayed::Traceback(_) if head::classed(body(text), false).is_some() => Relayed::Nothing,
            Relayed::Traceback(lines) if lines < SOURCE_LINES => Relayed::Traceback(lines + 1),
            Relayed::Frames if is_cause() => Relayed::Frames,
            _ if is_frame() => Relayed::Frames,
            _ => {
                self.relayed = Relayed::Nothing;
                return was_within != Within::Captioned || within != Within::Levelled;
            }
        };
        false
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
            return self.advance_at_header(text, within);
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

/// What follows the header of a line.
fn body(text: &str) -> &str {
    header::parse(text).map_or(text, |header| header.body)
}

fn header_kind(text: &str) -> Option<Within> {
    let starts_with_date =
        text.get(..2).is_some_and(is_digits) && header::has_clock(start(text, 30));
    if starts_with_date {
        return Some(Within::Timed);
    }
    Some(match header::parse(text)? {
        header if header.is_caption() => Within::Captioned,
        header if header.has_time => Within::Timed,
        _ => Within::Levelled,
    })
}

fn is_frame(text: &str) -> bool {
    frame::parse(text).is_some() && !head::parse(text, false).opens
}

fn is_go_call(text: &str) -> bool {
    text.starts_with("created by ")
        || (text.ends_with(')') && text.split('(').next().is_some_and(|name| !name.contains(' ')))
}
