//! The lines that start an error or carry its message on.

use super::{Splitter, State};
use crate::chain::{Link, take_trailing_logger};
use crate::frame::{self, Style};
use crate::gutter::Line;
use crate::looks::{is_before_go_frame, is_repeat};
use crate::{Frame, fields, head, header, marker};

/// How many lines ahead a message's frames, or its further paragraphs, are looked for.
const LOOKAHEAD: usize = 20;
/// How many of a paste's errors are also offered with the paragraphs after them.
const MAX_LONGER: usize = 4;

impl Splitter<'_> {
    /// Takes a JSON or logfmt record, of one line or many.
    pub(super) fn take_record(&mut self, lines: &[Line]) -> Option<usize> {
        let text = lines[0].text.trim_start();
        let in_message = matches!(self.state, State::Message { .. }) && !self.after_blank;
        if in_message && self.chain.current().is_some_and(|error| error.class.is_some()) {
            return None;
        }
        let is_member =
            |line: &&Line| line.text.trim_start().starts_with(['"', '{', '}', '[', ']']);
        let is_open = text.starts_with(['{', '[']) && text.ends_with(['{', '[', ',']);
        let count = if is_open { 1 + lines[1..].iter().take_while(is_member).count() } else { 1 };
        let chain = if count == 1 {
            fields::read(text, self.containers)
        } else {
            let lines: Vec<_> = lines[..count].iter().map(|line| line.text.trim_start()).collect();
            fields::read(&lines.join("\n"), self.containers)
        };
        if chain.is_empty() && count == 1 {
            return None;
        }
        self.finish();
        self.errors.extend(chain);
        Some(count)
    }

    pub(super) fn take_text(&mut self, lines: &[Line], text: &str) {
        let before_frame = || {
            let next = lines.get(1).map_or("", |line| line.text.trim_start());
            frame::parse(next).is_some_and(|(_, style)| style != Style::Python)
        };
        if let Some(header) =
            header::parse(text).filter(|header| header.has_time || !self.awaits_frames(lines))
        {
            let has_level =
                |line: &Line| header::parse(line.text).is_some_and(|next| !next.has_time);
            if header.is_caption() && lines.get(1).is_some_and(has_level) {
                let function = Some(header.body.to_owned());
                self.caption = header.logger().map(|logger| Frame { function, ..logger });
                self.state = State::Idle;
                return;
            }
            let line = if header.has_time { header.after_time } else { lines[0].full };
            let mut error = head::parse(header.body, false).into_error(line.trim_start());
            (error.level, error.logger) =
                (header.level, self.caption.take().or_else(|| header.logger()));
            take_trailing_logger(&mut error);
            self.start(error, Link::Separate);
            self.state = State::Message { is_logged: true };
            return;
        }
        let in_message = matches!(self.state, State::Message { .. });
        let has_class = self.chain.current().is_some_and(|error| error.class.is_some());
        let is_expected =
            !(in_message && has_class) && (head::starts_with_type(text) || before_frame());
        let head = head::parse(text, is_expected);
        if in_message && self.continues(lines, &head) {
            let Some(error) = self.chain.current() else { return };
            if error.message.is_empty() {
                error.push(if error.line.ends_with(':') { " " } else { "" });
                error.message.clear();
                error.push(text);
            } else {
                error.push(if self.after_blank { "\n\n" } else { "\n" });
                error.push(lines[0].text);
            }
            return;
        }
        if in_message && self.after_blank && !head.opens {
            self.offer_longer_message(lines);
        }
        let link = match self.state {
            State::Frames(Style::Ruby) if head.frame.is_some() && !self.after_blank => Link::Cause,
            State::Frames(Style::GoErrors) if is_before_go_frame(lines) => Link::Wrapper,
            _ if head.class.is_some() => self.link_to_log_line(),
            _ => Link::Separate,
        };
        let mut error = head.into_error(lines[0].full.trim_start());
        take_trailing_logger(&mut error);
        error.echoed_source = std::mem::take(&mut self.echo);
        self.start(error, link);
    }

    /// The text after a blank line is mostly prose, but a message may have paragraphs.
    fn offer_longer_message(&mut self, lines: &[Line]) {
        let Some(error) = self.chain.current().filter(|_| self.errors.len() < MAX_LONGER) else {
            return;
        };
        let texts = lines.iter().take(LOOKAHEAD).map(|line| line.text);
        let more: Vec<_> =
            texts.take_while(|text| marker::parse(text.trim_start()).is_none()).collect();
        error.other_readings.push(format!("{}\n\n{}", error.line, more.join("\n")));
    }

    /// Whether a line without a header is more of the message above it.
    fn continues(&mut self, lines: &[Line], head: &head::Head) -> bool {
        let awaits_frames = self.awaits_frames(lines);
        let Some(error) = self.chain.current() else { return false };
        if head.opens {
            // A cause that a message quotes may stand on a line of its own.
            return awaits_frames && error.message.ends_with(':');
        }
        awaits_frames || !(self.after_blank || is_repeat(&error.message, head.message))
    }

    /// Whether the current error has a class, and its frames are a few lines further down.
    fn awaits_frames(&mut self, lines: &[Line]) -> bool {
        let is_open = matches!(self.state, State::Message { .. })
            && self
                .chain
                .current()
                .is_some_and(|error| error.class.is_some() && error.frames.is_empty());
        let mut ahead = lines.iter().skip(1).take(LOOKAHEAD).map(|line| line.text.trim_start());
        let is_frame = |text: &str| text == "Stack trace:" || frame::parse(text).is_some();
        is_open
            && ahead
                .find(|text| is_frame(text) || head::parse(text, false).opens)
                .is_some_and(is_frame)
    }
}
