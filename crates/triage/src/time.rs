//! Finds when an event happened, in any of the usual ways to write that.

use std::fmt;

use jiff::SignedDuration;
use jiff::civil::{Date, DateTime, date};
use serde::{Serialize, Serializer};

const DAY: i64 = 86_400;
const EPOCH: Date = date(1970, 1, 1);
/// The year of a date without one: a leap year, so that every day exists.
const SOME_YEAR: i16 = 2000;
/// How far into a plain line its time may stand.
const REACH: usize = 120;
const MONTHS: [&[u8]; 12] = [
    b"jan", b"feb", b"mar", b"apr", b"may", b"jun", b"jul", b"aug", b"sep", b"oct", b"nov", b"dec",
];
const TIME_KEYS: [&str; 7] = ["time", "timestamp", "ts", "date", "asctime", "t", "timeMillis"];

/// A time as the log's own clock has it. Zones are not converted.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) struct Time {
    pub(crate) seconds: i64,
    pub(crate) known: Known,
}

/// How much of the date the log gives.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Known {
    Clock,
    Day,
    Year,
}

impl Time {
    pub(crate) fn of_event(text: &str) -> Option<Time> {
        let bytes = text.as_bytes();
        let line = &bytes[..memchr::memchr(b'\n', bytes).unwrap_or(bytes.len())];
        let is_record = line.starts_with(b"{")
            || line.iter().find(|byte| !byte.is_ascii_alphabetic()) == Some(&b'=');
        if is_record { in_record(line) } else { written(line) }
    }

    /// Completes a date from the time before it, so that a log may run past New Year or midnight.
    pub(crate) fn near(self, before: Time) -> Time {
        let distance = before.seconds - self.seconds;
        let seconds = match self.known {
            Known::Clock => self.seconds + (distance + DAY / 2).div_euclid(DAY) * DAY,
            Known::Day if distance.abs() > 183 * DAY => {
                let years = (distance as f64 / (365.25 * DAY as f64)).round() as i64;
                let moved = jiff::Span::new()
                    .try_years(years)
                    .and_then(|span| self.civil().checked_add(span));
                moved.map_or(self.seconds, seconds_of)
            }
            _ => self.seconds,
        };
        Time { seconds, ..self }
    }

    fn civil(self) -> DateTime {
        EPOCH.at(0, 0, 0, 0).saturating_add(SignedDuration::from_secs(self.seconds))
    }
}

/// ISO 8601, which writes a date without its year as `--01-02`.
impl fmt::Display for Time {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        let format = match self.known {
            Known::Clock => "%H:%M:%S",
            Known::Day => "--%m-%dT%H:%M:%S",
            Known::Year => "%Y-%m-%dT%H:%M:%S",
        };
        self.civil().strftime(format).fmt(f)
    }
}

impl Serialize for Time {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.collect_str(self)
    }
}

fn seconds_of(time: DateTime) -> i64 {
    time.duration_since(EPOCH.at(0, 0, 0, 0)).as_secs()
}

/// The value of a JSON or logfmt record's time field, written out or counted from 1970.
fn in_record(line: &[u8]) -> Option<Time> {
    memchr::memchr2_iter(b':', b'=', line).find_map(|at| {
        let before = line[..at].strip_suffix(b"\"").unwrap_or(&line[..at]);
        let letters = before.iter().rev().take(12).take_while(|byte| byte.is_ascii_alphabetic());
        let key = &before[before.len() - letters.count()..];
        TIME_KEYS.iter().find(|known| known.as_bytes() == key)?;
        let value = line[at + 1..].trim_ascii_start();
        let digits = value.iter().take_while(|byte| byte.is_ascii_digit()).count();
        match digits {
            10 | 13 | 16 | 19 => Some(Time { seconds: number(&value[..10])?, known: Known::Year }),
            _ => written(&value[..value.len().min(40)]),
        }
    })
}

fn number(digits: &[u8]) -> Option<i64> {
    let digit = |byte: &u8| byte.is_ascii_digit().then(|| i64::from(byte - b'0'));
    digits.iter().try_fold(0, |value, byte| Some(value * 10 + digit(byte)?))
}

fn clock(hours: i64, minutes: &[u8], seconds: &[u8]) -> Option<i64> {
    let (minutes, seconds) = (number(minutes)?, number(seconds)?);
    (hours < 24 && minutes < 60 && seconds <= 60).then_some(hours * 3600 + minutes * 60 + seconds)
}

/// The first `H:MM:SS` in the text, with the date around it.
fn written(line: &[u8]) -> Option<Time> {
    let line = &line[..line.len().min(REACH)];
    let found = memchr::memchr_iter(b':', line).find_map(|colon| {
        let [m0, m1, b':', s0, s1, after @ ..] = &line[colon + 1..] else { return None };
        let digits = line[..colon].iter().rev().take_while(|byte| byte.is_ascii_digit()).count();
        if !(1..=2).contains(&digits) {
            return None;
        }
        let hours = match number(&line[colon - digits..colon])? {
            hours if after.starts_with(b" AM") => hours % 12,
            hours if after.starts_with(b" PM") => hours % 12 + 12,
            hours => hours,
        };
        let seconds = clock(hours, &[*m0, *m1], &[*s0, *s1])?;
        Some(on_day(day(&line[..colon - digits], after), seconds))
    });
    found.or_else(|| compact(line))
}

fn on_day(day: Option<(Date, Known)>, clock: i64) -> Time {
    let (day, known) = day.unwrap_or((date(SOME_YEAR, 1, 1), Known::Clock));
    Time { seconds: day.duration_since(EPOCH).as_secs() + clock, known }
}

/// `310102 030405`.
fn compact(line: &[u8]) -> Option<Time> {
    let stamp = line.get(..14).filter(|stamp| stamp[6] == b' ' && stamp[13] == b' ')?;
    let day = civil(2000 + number(&stamp[..2])?, number(&stamp[2..4])?, number(&stamp[4..6])?)?;
    Some(on_day(
        Some((day, Known::Year)),
        clock(number(&stamp[7..9])?, &stamp[9..11], &stamp[11..13])?,
    ))
}

fn civil(year: i64, month: i64, day: i64) -> Option<Date> {
    Date::new(year.try_into().ok()?, month.try_into().ok()?, day.try_into().ok()?).ok()
}

#[derive(Clone, Copy)]
enum Piece {
    /// Its value and its number of digits.
    Number(i64, usize),
    Month(i64),
    Other,
}

/// Takes the last number or word off the text.
fn last_piece(text: &mut &[u8]) -> Piece {
    let end = text.iter().rposition(u8::is_ascii_alphanumeric).map_or(0, |at| at + 1);
    let is_number = end > 0 && text[end - 1].is_ascii_digit();
    let is_alike =
        |byte: &&u8| if is_number { byte.is_ascii_digit() } else { byte.is_ascii_alphabetic() };
    let start = end - text[..end].iter().rev().take_while(is_alike).count();
    let (piece, is_apart) = (&text[start..end], text.len() - end > 2);
    *text = &text[..start];
    if is_apart || piece.len() > 9 {
        Piece::Other
    } else if is_number {
        number(piece).map_or(Piece::Other, |value| Piece::Number(value, piece.len()))
    } else {
        let month = MONTHS.iter().position(|month| month.eq_ignore_ascii_case(piece));
        month.map_or(Piece::Other, |month| Piece::Month(month as i64 + 1))
    }
}

fn day(before: &[u8], after: &[u8]) -> Option<(Date, Known)> {
    use Piece::{Month, Number};
    let mut rest = before.strip_suffix(b"T").unwrap_or(before);
    let third = last_piece(&mut rest);
    let second = last_piece(&mut rest);
    let (year, month, day) = match (last_piece(&mut rest), second, third) {
        (_, Month(month), Number(day, 1 | 2)) => {
            let year = after.strip_prefix(b" ").and_then(|after| number(after.get(..4)?));
            (year.filter(|year| (1970..2200).contains(year)), month, day)
        }
        (Number(year, 4), Number(month, 1 | 2), Number(day, 1 | 2))
        | (Number(day, 1 | 2), Month(month), Number(year, 4))
        | (Month(month), Number(day, 1 | 2), Number(year, 4)) => (Some(year), month, day),
        (Number(first, 1 | 2), Number(second, 1 | 2), Number(year, 4)) => {
            let is_american = before.contains(&b'/') && first <= 12;
            if is_american { (Some(year), first, second) } else { (Some(year), second, first) }
        }
        (Number(year, 2), Number(month, 2), Number(day, 2)) => (Some(2000 + year), month, day),
        (_, _, Number(all, 8)) => (Some(all / 10_000), all / 100 % 100, all % 100),
        (_, _, Number(all, 4)) => (None, all / 100, all % 100),
        (_, Number(month, 2), Number(day, 2)) => (None, month, day),
        _ => return None,
    };
    let known = if year.is_some() { Known::Year } else { Known::Day };
    Some((civil(year.unwrap_or(SOME_YEAR.into()), month, day)?, known))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_usual_layouts_give_their_time() {
        let whole = "2029-03-04T15:06:07";
        for (line, expected) in [
            ("2029-03-04 15:06:07,123 WARN x", whole),
            ("mill_1 | 2029-03-04T15:06:07.1+02:00 x", whole),
            ("29/03/04 15:06:07 INFO x", whole),
            ("290304 150607 81 INFO x", whole),
            ("[Sun Mar 04 15:06:07 2029] [error] x", whole),
            ("10.0.0.1 - - [04/Mar/2029:15:06:07 +0000] x", whole),
            ("Mar 04, 2029 3:06:07 PM x", whole),
            ("04.03.2029 15:06:07 x", whole),
            (r#"{"msg":"due at 01:02:03","@timestamp":"2029-03-04T15:06:07Z"}"#, whole),
            (r#"{"ts":1867331167.25,"msg":"x"}"#, whole),
            ("level=warn time=2029-03-04T15:06:07Z msg=x", whole),
            ("Mar  4 15:06:07 mill loomd[7]: x", "--03-04T15:06:07"),
            ("E0304 15:06:07.000001 7 reed.go:9] x", "--03-04T15:06:07"),
            ("15:06:07.5 [main] x", "15:06:07"),
        ] {
            assert_eq!(
                Time::of_event(line).map(|t| t.to_string()).as_deref(),
                Some(expected),
                "{line}"
            );
        }
        assert_eq!(Time::of_event("no route to 10.0.0.1:80:90\n15:06:07"), None);
    }

    #[test]
    fn a_log_without_years_runs_past_new_year() {
        let time = |line| Time::of_event(line).unwrap();
        let eve = time("Dec 31 23:59:59 x");
        assert_eq!(time("Jan  1 00:00:01 x").near(eve).seconds, eve.seconds + 2);
        assert_eq!(time("00:00:01 x").near(eve).seconds, eve.seconds + 2);
    }
}
