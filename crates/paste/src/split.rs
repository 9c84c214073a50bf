//! Cuts lines into errors: a message runs to the next frame, marker, header or error.

use crate::chain::{Chain, Link, take_trailing_logger};
use crate::frame::{self, Style};
use crate::gutter::Line;
use crate::marker::{self, Marker};
use crate::text::{is_name, number, strip_any, word};
use crate::{Frame, PastedError, fields, head, header};

/// How many lines ahead a message's frames, or its further paragraphs, are looked for.
const LOOKAHEAD: usize = 20;
/// How many of a paste's errors are also offered with the paragraphs after them.
const MAX_LONGER: usize = 4;

/// What the lines so far lead the next one to be.
#[derive(Clone, Copy, PartialEq, Eq)]
enum State {
    Idle,
    /// More of a message, or of a log line's message.
    Message {
        is_logged: bool,
    },
    Frames(Style),
    /// Python's frames and their source, until the message.
    Traceback,
    /// The entries of Rust's list of causes.
    Causes,
    /// The properties that Node prints after an error's frames.
    Properties,
}

struct Splitter<'a> {
    errors: &'a mut Vec<PastedError>,
    containers: u32,
    chain: Chain,
    /// The chain that a suppressed error interrupts, and that error's indentation.
    interrupted: Option<(Chain, usize)>,
    /// They follow the chain that they interrupted.
    suppressed: Vec<PastedError>,
    state: State,
    /// A blank line came since the last text.
    after_blank: bool,
    /// The next traceback wraps the chain.
    is_rethrown: bool,
    /// Source that was echoed before its error.
    echo: Vec<String>,
}

/// Appends the errors that the lines hold.
pub(crate) fn split(lines: &[Line], containers: u32, errors: &mut Vec<PastedError>) {
    let mut splitter = Splitter {
        errors,
        containers,
        chain: Chain::default(),
        interrupted: None,
        suppressed: Vec::new(),
        state: State::Idle,
        after_blank: false,
        is_rethrown: false,
        echo: Vec::new(),
    };
    let unflattened = crate::flattened::cut(lines);
    let mut rest = unflattened.as_deref().unwrap_or(lines);
    while let Some(line) = rest.first() {
        let taken = if line.text.trim_start().is_empty() { 0 } else { splitter.take(rest) };
        splitter.after_blank = taken == 0;
        rest = &rest[taken.max(1)..];
    }
    splitter.finish();
}

impl Splitter<'_> {
    /// Reads the first line, and says how many lines that took.
    fn take(&mut self, lines: &[Line]) -> usize {
        let text = lines[0].text.trim_start();
        let next = lines.get(1).map_or("", |line| line.text.trim_start());
        if let Some(marker) = marker::parse(text) {
            self.take_marker(marker, lines[0].text.len() - text.len());
        } else if let Some((frame, style)) = frame::parse_pair(text, next) {
            self.take_frame(frame, style, next);
            return 2;
        } else if let Some((frame, style)) = frame::parse(text) {
            self.take_frame(frame, style, text);
        } else if is_node_echo(lines) {
            self.echo = vec![next.to_owned()];
            return 3;
        } else if let Some(error) =
            self.chain.current().filter(|_| is_underline(next) && self.state != State::Traceback)
        {
            error.echoed_source = vec![text.to_owned()];
            self.state = State::Frames(Style::Plain);
            return 2;
        } else if !self.take_in_trace(lines[0], text) {
            return self.take_record(lines).unwrap_or_else(|| {
                self.take_text(lines, text);
                1
            });
        }
        1
    }

    fn take_marker(&mut self, marker: Marker, indentation: usize) {
        // A suppressed error and its causes are indented, and the chain goes on after them.
        let is_outside = |(_, inside): &mut (Chain, usize)| match marker {
            Marker::Cause(_) => indentation < *inside || *inside == 0,
            Marker::Suppressed(_) => true,
            _ => false,
        };
        if let Some((chain, _)) = self.interrupted.take_if(is_outside) {
            std::mem::replace(&mut self.chain, chain).finish(self.containers, &mut self.suppressed);
        }
        match marker {
            Marker::Cause(text) => {
                self.start(head::parse(text, true).into_error(text), Link::Cause)
            }
            Marker::Wrapper(text) => {
                self.start(head::parse(text, true).into_error(text), Link::Wrapper)
            }
            Marker::Suppressed(text) => {
                self.interrupted = Some((std::mem::take(&mut self.chain), indentation));
                self.start(head::parse(text, true).into_error(text), Link::Cause);
            }
            Marker::Terminated(class) => {
                self.start(
                    PastedError { class: Some(class.to_owned()), ..PastedError::default() },
                    Link::Separate,
                );
            }
            Marker::Causes => self.state = State::Causes,
            Marker::Traceback => self.start_traceback(),
            Marker::Rethrown => self.is_rethrown = true,
            Marker::InnerEnd => {
                self.chain.step_outwards();
                self.state = State::Frames(Style::Plain);
            }
            Marker::Frames | Marker::Rule if self.state == State::Traceback => {}
            Marker::Frames => self.state = State::Frames(Style::Plain),
            Marker::Rule => self.state = State::Idle,
        }
    }

    fn start_traceback(&mut self) {
        let link = if std::mem::take(&mut self.is_rethrown) {
            Link::Wrapper
        } else {
            self.link_to_log_line()
        };
        self.start(PastedError::default(), link);
        self.state = State::Traceback;
    }

    /// An error right under a log line is what that line reports.
    fn link_to_log_line(&mut self) -> Link {
        if self.state != (State::Message { is_logged: true }) {
            return Link::Separate;
        }
        self.chain.keep_as_log_line();
        Link::Cause
    }

    fn take_frame(&mut self, frame: Frame, style: Style, text: &str) {
        if style == Style::Python {
            if self.state != State::Traceback {
                self.start_traceback();
            }
            self.echo.clear();
        } else if self.state != State::Traceback {
            self.state = if text.ends_with('{') { State::Properties } else { State::Frames(style) };
        }
        self.chain.add_frame(frame, style);
    }

    /// Takes a line that only has a meaning at this point of a trace.
    fn take_in_trace(&mut self, line: Line, text: &str) -> bool {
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
        let head = head::parse(
            text,
            !is_indented && text.contains(':') || !self.echo.is_empty() && !is_indented,
        );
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

    /// Takes a JSON or logfmt record, of one line or many.
    fn take_record(&mut self, lines: &[Line]) -> Option<usize> {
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

    fn take_text(&mut self, lines: &[Line], text: &str) {
        let before_frame = || {
            let next = lines.get(1).map_or("", |line| line.text.trim_start());
            frame::parse(next).is_some_and(|(_, style)| style != Style::Python)
        };
        if let Some(header) =
            header::parse(text).filter(|header| header.has_time || !self.awaits_frames(lines))
        {
            let line = if header.has_time { header.after_time } else { lines[0].full };
            let mut error = head::parse(header.body, false).into_error(line.trim_start());
            (error.level, error.logger) = (header.level, header.logger());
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

    fn start(&mut self, error: PastedError, link: Link) {
        self.close_traceback();
        if link == Link::Separate {
            self.finish();
        }
        self.chain.add(error, link);
        self.state = State::Message { is_logged: false };
    }

    /// Puts in order the frames of a traceback that was cut before its message.
    fn close_traceback(&mut self) {
        if let (State::Traceback, Some(error)) = (self.state, self.chain.current()) {
            error.frames.reverse();
            error.echoed_source = std::mem::take(&mut self.echo);
            self.state = State::Idle;
        }
    }

    fn finish(&mut self) {
        self.close_traceback();
        if let Some((chain, _)) = self.interrupted.take() {
            std::mem::replace(&mut self.chain, chain).finish(self.containers, &mut self.suppressed);
        }
        self.chain.finish(self.containers, self.errors);
        self.errors.append(&mut self.suppressed);
        self.state = State::Idle;
    }
}

fn is_property(text: &str) -> bool {
    text.split_once(": ").is_some_and(|(key, _)| is_name(key) && !head::is_class(key))
}

/// Node opens with the place, its source, and a caret under it.
fn is_node_echo(lines: &[Line]) -> bool {
    let [place, _, caret, ..] = lines else { return false };
    is_underline(caret.text.trim()) && crate::text::location(place.text).is_some()
}

/// The carets under a line of echoed source.
fn is_underline(text: &str) -> bool {
    text.starts_with('^') && text.bytes().all(|byte| b"^~-".contains(&byte))
}

fn is_before_go_frame(lines: &[Line]) -> bool {
    let [_, call, place, ..] = lines else { return false };
    frame::parse_pair(call.text.trim_start(), place.text.trim_start()).is_some()
}

/// Whether the line is the message again, with other values.
fn is_repeat(message: &str, line: &str) -> bool {
    let (mut same, mut all) = (0, 0);
    let (mut first, mut second) = (crate::text::start(message, 400), line);
    while !first.is_empty() && !second.is_empty() {
        let ((one, first_rest), (other, second_rest)) = (word(first), word(second));
        same += usize::from(one == other);
        all += 1;
        first = strip_any(first_rest, &[" ", "\t"]).unwrap_or_default();
        second = strip_any(second_rest, &[" ", "\t"]).unwrap_or_default();
    }
    first.is_empty() && second.is_empty() && same >= 2 && same * 2 >= all
}
