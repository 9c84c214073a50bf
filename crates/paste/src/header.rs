//! Reads a log header of any layout, as a run of fields that each look like a part of one.

use crate::logger::{is_place, is_qualified_logger, logger_frame, logger_in};
use crate::text::{bracketed, is_capitalized, is_digits, is_name_byte, span, word};
use crate::{Frame, Level, head};

const MAX_FIELDS: usize = 16;
const MAX_LABELS: usize = 4;

#[derive(Default)]
pub(crate) struct Header<'a> {
    pub(crate) has_time: bool,
    pub(crate) level: Option<Level>,
    /// The field that names the logger or the place of the call.
    logger: Option<&'a str>,
    /// The line after its time.
    pub(crate) after_time: &'a str,
    /// The line after the whole header.
    pub(crate) body: &'a str,
}

impl Header<'_> {
    /// java.util.logging puts the time, class and method on a line above the level and message.
    pub(crate) fn is_caption(&self) -> bool {
        self.has_time
            && self.level.is_none()
            && self.logger.is_some_and(is_qualified_logger)
            && !self.body.is_empty()
            && !self.body.contains(' ')
    }

    pub(crate) fn logger(&self) -> Option<Frame> {
        self.logger.map(logger_frame)
    }
}

/// The header that starts the line. It has a time, a level or a place in the source.
pub(crate) fn parse(line: &str) -> Option<Header<'_>> {
    parse_at_start(line).or_else(|| parse_after_labels(line))
}

/// After a few words of any kind, such as grep's file name, only a time with a level is a header.
fn parse_after_labels(line: &str) -> Option<Header<'_>> {
    let bytes = crate::text::start(line, 100).as_bytes();
    let starts = memchr::memchr2_iter(b' ', b':', bytes).map(|at| at + 1).take(MAX_LABELS);
    let mut dates =
        starts.filter(|&at| bytes.get(at).is_some_and(|&b| b.is_ascii_digit() || b == b'['));
    dates.find_map(|at| parse_at_start(&line[at..]).filter(|h| h.has_time && h.level.is_some()))
}

fn parse_at_start(line: &str) -> Option<Header<'_>> {
    let mut header = Header { after_time: line, body: line, ..Header::default() };
    let mut rest = line;
    for _ in 0..MAX_FIELDS {
        let Some((after, is_last)) = field(rest.trim_ascii_start(), &mut header) else { break };
        rest = after;
        if is_last {
            break;
        }
    }
    header.body = rest.trim_ascii_start();
    let has_place = || header.logger.is_some_and(is_place);
    (header.has_time || header.level.is_some() || has_place()).then_some(header)
}

/// Takes one field into the header. Gives what follows, and whether the message starts there.
fn field<'a>(text: &'a str, header: &mut Header<'a>) -> Option<(&'a str, bool)> {
    let is_started = header.has_time || header.level.is_some();
    match *text.as_bytes().first()? {
        b'[' | b'(' | b'<' => bracket_field(text, header).map(|rest| (rest, false)),
        b'-' | b':' | b'|' | b',' | b']' if is_started => {
            let (marks, rest) = span(text, |byte| b"-:|,]".contains(&byte));
            let is_last = header.level.is_some() && header.logger.is_some() && marks != "---";
            // `-1` and `--force` start a message, but a dash may touch it after a logger.
            (is_last || !marks.ends_with('-') || rest.starts_with([' ', '[']) || rest.is_empty())
                .then_some((rest, is_last))
        }
        b'0'..=b'9' => number_field(text, header).map(|rest| (rest, false)),
        _ => word_field(text, header),
    }
}

fn bracket_field<'a>(text: &'a str, header: &mut Header<'a>) -> Option<&'a str> {
    let (inside, rest) = bracketed(text)?;
    let inside = inside.trim_ascii();
    if !header.has_time && has_clock(inside) {
        header.has_time = true;
        header.after_time = rest;
        header.level = header.level.or_else(|| inside.split(' ').find_map(level));
    } else if let Some(level) = level_in_any_case(inside).filter(|_| header.level.is_none()) {
        header.level = Some(level);
    } else if let Some(logger) = logger_in(inside) {
        header.logger = Some(logger);
    } else if header.logger.is_some() && header.level.is_some() && !ends_field(rest) {
        return None;
    }
    Some(rest)
}

fn ends_field(rest: &str) -> bool {
    rest.trim_ascii_start().starts_with(['-', ':', '[', '|'])
}

fn number_field<'a>(text: &'a str, header: &mut Header<'a>) -> Option<&'a str> {
    let is_stamp_byte = |byte: u8| byte.is_ascii_digit() || b"-:/.,+TZ#".contains(&byte);
    let (stamp, rest) = span(text, is_stamp_byte);
    // Tomcat spells the month: `02-Jan-2031`.
    if stamp.len() == 3 && stamp.ends_with('-') && rest.get(3..4) == Some("-") {
        return Some(word(rest).1);
    }
    if !rest.is_empty() && !rest.starts_with([' ', '\t', '[', '|', ']']) {
        return None;
    }
    if !header.has_time && has_clock(stamp) {
        let rest = [" AM", " PM", " UTC"].iter().find_map(|m| rest.strip_prefix(m)).unwrap_or(rest);
        header.has_time = true;
        header.after_time = rest;
        return Some(rest);
    }
    // A date, a process or a thread, if more of the header follows.
    let next = rest.trim_ascii_start();
    let is_date = !header.has_time && stamp.len() >= 5;
    let goes_on = next.starts_with("---")
        || next.starts_with('[')
        || (header.level.is_none() && level(word(next).0).or(level_letter(word(next).0)).is_some())
        || (header.has_time && is_place(word(next).0.trim_end_matches(']')));
    (is_date || goes_on || (header.has_time && header.level.is_none() && is_digits(word(next).0)))
        .then_some(rest)
}

fn word_field<'a>(text: &'a str, header: &mut Header<'a>) -> Option<(&'a str, bool)> {
    let (name, rest) = span(text, |byte| byte.is_ascii_alphabetic());
    if header.level.is_none() {
        // `error: ` opens a line of a command's output, but `Error: ` is a class.
        let lower =
            || level_in_any_case(name).filter(|_| !is_capitalized(name) || !rest.starts_with(':'));
        let is_marked =
            rest.starts_with([':', '\t']) || (header.has_time && rest.starts_with("  "));
        let found = level(name).or_else(|| if is_marked { lower() } else { None });
        if found.is_some() && !rest.starts_with(|c: char| c.is_alphanumeric() || c == '_') {
            header.level = found;
            return Some(python_logger(rest, header).map_or((rest, false), |rest| (rest, true)));
        }
        // glog's `E0102 03:04:05`, and logcat's `E/Tag(71):` or `E Tag :`.
        if let Some(level) = level_letter(name) {
            let (day, after) = span(rest, |byte| byte.is_ascii_digit());
            let is_glog = matches!(day.len(), 4 | 8) && has_clock(word(after.trim_start()).0);
            let tag = crate::text::start(rest, 60).split_once(": ");
            let is_logcat = rest.starts_with('/') || (header.has_time && rest.starts_with(' '));
            if is_glog {
                header.level = Some(level);
                return Some((after, false));
            } else if let Some((tag, _)) = tag.filter(|_| is_logcat) {
                header.level = Some(level);
                return Some((&rest[tag.len() + 1..], true));
            }
        }
    }
    if !header.has_time
        && let Some(rest) = after_month_and_time(text)
    {
        header.has_time = true;
        header.after_time = rest;
        return Some((rest, false));
    }
    logger_field(text, header)
}

/// Python's default layout is `LEVEL:logger:message`.
fn python_logger<'a>(after_level: &'a str, header: &mut Header<'a>) -> Option<&'a str> {
    let (name, rest) = span(after_level.strip_prefix(':')?, |b| is_name_byte(b) || b == b'.');
    let rest = rest.strip_prefix(':').filter(|_| !name.is_empty())?;
    header.logger = Some(name);
    Some(rest)
}

fn logger_field<'a>(text: &'a str, header: &mut Header<'a>) -> Option<(&'a str, bool)> {
    let (token, rest) = word(text);
    let name = token.trim_end_matches([':', ']']);
    let is_closed = name.len() < token.len();
    let is_started = header.has_time || header.level.is_some();
    if is_place(name) && (is_closed || is_started) {
        header.logger = Some(name);
        return Some((rest, is_closed));
    }
    let is_logger_byte = |byte| is_name_byte(byte) || b".:-#@".contains(&byte);
    if !is_started || name.is_empty() || !name.bytes().all(is_logger_byte) {
        return None;
    }
    let next = rest.trim_ascii_start();
    let before_level =
        header.level.is_none() && level(word(next).0.trim_end_matches(':')).is_some();
    let before_mark = next.starts_with("- ") || next.starts_with(": ") || next.starts_with("| ");
    // A thread's name, which only the logger after it gives away.
    let is_column = rest.starts_with('\t') || rest.starts_with("  ");
    if is_column && header.logger.is_none() && is_qualified_logger(word(next).0) {
        return Some((rest, false));
    }
    let is_dotted = name.contains('.') && !name.ends_with('.');
    let is_class = is_capitalized(name.rsplit('.').next()?);
    let is_logger = before_level
        || (header.logger.is_none() || is_dotted)
            && !head::has_error_suffix(name)
            && (before_mark
                || (is_dotted && (is_closed || is_class))
                || (is_closed && is_class && header.has_time && header.level.is_some()));
    if !is_logger {
        return None;
    }
    header.logger = Some(name);
    Some((rest, is_closed && !before_level))
}

/// What follows `Jan  2 03:04:05` or `Jan 02, 2031 3:04:05 PM`, in any language.
pub(crate) fn after_month_and_time(text: &str) -> Option<&str> {
    let (month, rest) = word(text);
    let (day, rest) = word(rest.trim_ascii_start());
    if month.len() > 9 || day.len() > 3 || !is_digits(day.trim_end_matches(',')) {
        return None;
    }
    let (mut clock, mut rest) = word(rest.trim_ascii_start());
    if is_digits(clock) {
        (clock, rest) = word(rest.trim_ascii_start());
    }
    has_clock(clock).then(|| crate::text::strip_any(rest, &[" AM", " PM"]).unwrap_or(rest))
}

/// Whether the text holds hours and minutes, as no address with a port does.
pub(crate) fn has_clock(text: &str) -> bool {
    let bytes = text.as_bytes();
    let digit = |at: usize| bytes.get(at).is_some_and(u8::is_ascii_digit);
    bytes.iter().take(30).position(|&byte| byte == b':').is_some_and(|at| {
        let is_hour =
            at > 0 && digit(at - 1) && !bytes[..at].iter().rev().take(4).any(|&b| b == b'.');
        let is_apache = at >= 4 && (1..=4).all(|back| digit(at - back)) && digit(at + 4);
        is_hour
            && digit(at + 1)
            && digit(at + 2)
            && !digit(at + 3)
            && (at < 3 || !digit(at - 3) || is_apache)
    })
}

/// The level that a word in capitals names.
pub(crate) fn level(word: &str) -> Option<Level> {
    Some(match word {
        "TRACE" | "DEBUG" | "DEBU" | "DBG" | "FINE" | "FINER" | "FINEST" => Level::Debug,
        "INFO" | "INF" | "NOTICE" => Level::Info,
        "WARN" | "WARNING" | "WRN" => Level::Warning,
        "ERROR" | "ERRO" | "ERR" | "SEVERE" => Level::Error,
        "FATAL" | "FATA" | "FTL" | "CRITICAL" | "CRIT" | "EMERG" | "ALERT" => Level::Fatal,
        _ => return None,
    })
}

pub(crate) fn level_in_any_case(word: &str) -> Option<Level> {
    let mut capitals = [0; 8];
    let capitals = capitals.get_mut(..word.len())?;
    capitals.copy_from_slice(word.as_bytes());
    capitals.make_ascii_uppercase();
    level(str::from_utf8(capitals).ok()?)
}

fn level_letter(word: &str) -> Option<Level> {
    Some(match word {
        "D" | "V" => Level::Debug,
        "I" => Level::Info,
        "W" => Level::Warning,
        "E" => Level::Error,
        "F" => Level::Fatal,
        _ => return None,
    })
}
