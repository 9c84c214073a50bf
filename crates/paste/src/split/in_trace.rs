//! The lines between and after the frames of a trace.

use super::{Splitter, State};
use crate::chain::Link;
use crate::gutter::Line;
use crate::looks::is_property;
use crate::text::number;
use crate::{PastedError, head, header};

impl Splitter<'_> {
    /// Takes a line that only has a meaning at this point of a trace.
    pub(super) fn take_in_trace(&mut self, line: Line, text: &str) -> bool {
        let Some(error) = self.chain.current() else { return false };
        let is_indented = text.len() < line.text.len();
        let entry = number(text).and_then(|(_, rest)| rest.strip_prefix(": "));
        match self.state {
            State::Traceback => return self.take_in_traceback(text, is_indented),
            State::Causes if entry.is_some() || is_indented || !self.after_blank => {
                self.chain.add(PastedError::plain(entry.unwrap_or(text)), Link::Cause);
            }
            // A frame of a Rust backtrace that has no place.
            State::Frames(_) if entry.is_some() => {}
            State::Frames(_) if text.starts_with("at ") => {}
            State::Properties
                if is_indented || text.starts_with(['}', ']']) || is_property(text) =>
            {
                let value = text
                    .split_once(": ")
                    .filter(|_| is_property(text))
                    .map_or(text, |(_, value)| value);
                if let Some(head) =
                    head::classed(value, false).filter(|head| !head.message.is_empty())
                {
                    self.start(head.into_error(value), Link::Cause);
                    return true;
                }
                let code = text
                    .strip_prefix("code: ")
                    .map(|code| code.trim_matches(['\'', '"', ',', ' ', '}']));
                error.codes.extend(code.map(str::to_owned));
            }
            State::Frames(_) if text.starts_with(['}', ']']) && text.len() <= 2 => {
                self.state = State::Properties
            }
            State::Message { .. } if text.starts_with("what():") && error.message.is_empty() => {
                error.push(text["what():".len()..].trim_start());
            }
            State::Message { .. } if error.class.is_some() && text.starts_with("code: '") => {
                error.codes.extend(text.split('\'').nth(1).map(str::to_owned));
                self.state = State::Properties;
            }
            _ => return false,
        }
        true
    }

    fn take_in_traceback(&mut self, text: &str, is_indented: bool) -> bool {
        let Some(error) = self.chain.current() else { return false };
        let is_expected = match is_indented {
            true => !self.echo.is_empty() && head::starts_with_type(text),
            false => !self.echo.is_empty() || text.contains(':'),
        };
        let head = head::parse(text, is_expected);
        if head.class.is_some() && (!is_indented || !head.message.is_empty()) {
            let mut frames = std::mem::take(&mut error.frames);
            frames.reverse();
            *error = PastedError {
                frames,
                echoed_source: std::mem::take(&mut self.echo),
                ..head.into_error(text)
            };
            self.state = State::Message { is_logged: false };
        } else if header::parse(text).is_some_and(|header| header.has_time) {
            return false;
        } else if let Some((line, source)) =
            text.strip_prefix('-').and_then(|t| number(t.trim_start_matches(['-', '>', ' '])))
        {
            if let Some(frame) = error.frames.last_mut() {
                frame.line = Some(line);
            }
            self.echo = vec![source.trim_start().to_owned()];
        } else if number(text).is_none() && !text.bytes().all(|byte| b"^~".contains(&byte)) {
            self.echo.push(text.to_owned());
        }
        true
    }
}
