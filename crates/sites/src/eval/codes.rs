//! Error codes and HTTP statuses among an error's arguments.

use super::Walker;
use super::value::{Argument, Data, Deferred, Invocation, Value};
use crate::names;

/// The fields in which an error keeps its code or status.
pub(super) const FIELDS: [&str; 7] =
    ["code", "errorCode", "error_code", "errno", "status", "status_code", "statusCode"];

#[derive(Clone, Default)]
pub(super) struct Codes {
    pub codes: Vec<String>,
    pub http_status: Option<u16>,
}

impl Codes {
    pub(super) fn add(&mut self, more: Codes) {
        for code in more.codes {
            if !self.codes.contains(&code) {
                self.codes.push(code);
            }
        }
        self.http_status = self.http_status.or(more.http_status);
    }
}

impl<'a> Walker<'a> {
    /// The arguments after a format fill its holes, so only named ones can be codes.
    pub(super) fn codes_of_call(&mut self, call: &Invocation<'a>) -> Codes {
        let is_format = |arg: &Argument<'a>| {
            arg.value.as_text().is_some_and(|text| self.dialect_of(text).is_some())
        };
        let filling = call.args.iter().position(is_format).unwrap_or(usize::MAX);
        let candidates =
            call.args.iter().enumerate().filter(|(at, arg)| *at <= filling || arg.name.is_some());
        let args: Vec<_> = candidates.map(|(_, arg)| arg.clone()).collect();
        let mut codes = self.codes_in(&args);
        let receiver = call.call.receiver.as_ref().and_then(|receiver| receiver.last_name());
        let is_http = |name: &str| {
            names::has_word(
                name,
                &["http", "abort", "send", "create", "api", "response", "status", "web", "throw"],
            )
        };
        if receiver.into_iter().chain([call.name()]).any(is_http) {
            codes.http_status =
                codes.http_status.or_else(|| args.iter().find_map(|arg| status_number(&arg.value)));
        }
        codes
    }

    pub(super) fn codes_in(&mut self, args: &[Argument<'a>]) -> Codes {
        let mut found = Codes::default();
        for arg in args {
            if let Data::Map(entries) = &arg.value.data {
                let named = entries
                    .iter()
                    .take(16)
                    .filter(|(_, value)| !matches!(value.data, Data::Map(_)));
                let named = named.filter_map(|(key, value)| {
                    Some(Argument { name: Some(key.as_name()?), value: value.clone() })
                });
                found.add(self.codes_in(&named.collect::<Vec<_>>()));
            } else if arg.name.is_none_or(|name| names::is_any(name, &FIELDS) || name == "id") {
                found.add(self.code(&arg.value, arg.name));
            }
        }
        found
    }

    fn code(&mut self, value: &Value<'a>, field: Option<&str>) -> Codes {
        let known = self.settle(value);
        let holder = match value.as_deferred() {
            Some(Deferred::Member(holder, _)) => holder.name().unwrap_or_default(),
            _ => "",
        };
        let is_status = field.is_some_and(|field| field.to_ascii_lowercase().starts_with("status"));
        let named_status = value.constant_name().filter(|name| {
            is_status || names::has_word(&format!("{holder} {name}"), &["http", "status", "sc"])
        });
        let http_status = named_status
            .and_then(status_named)
            .or_else(|| status_number(&known).filter(|_| is_status || named_status.is_some()));
        if http_status.is_some() || is_status {
            return Codes { codes: Vec::new(), http_status };
        }
        let text = known
            .as_constant()
            .filter(|text| if field.is_some() { is_token(text) } else { looks_like_code(text) });
        let is_of_codes = names::has_word(holder, &["code", "codes", "errno", "errc"]);
        let name = value.constant_name().filter(|name| {
            let is_code =
                looks_like_code(name) || ((is_of_codes || field.is_some()) && is_token(name));
            is_code
                && !known.is_text()
                && !names::is_error_class(name.trim_end_matches(char::is_uppercase))
        });
        let number = match known.data {
            Data::Number(number)
                if (name.is_some() || field.is_some())
                    && number.len() >= 3
                    && number.bytes().all(|b| b.is_ascii_digit()) =>
            {
                Some(number)
            }
            _ => None,
        };
        Codes {
            codes: text
                .into_iter()
                .chain(name.into_iter().chain(number).map(str::to_owned))
                .collect(),
            http_status: None,
        }
    }
}

/// One word that is not an ordinary word or a log level: `card_declined`, `fields.E120`.
fn is_token(text: &str) -> bool {
    let is_code_char = |c: char| c.is_ascii_alphanumeric() || "_-.".contains(c);
    let is_compound = names::words(text).count() > 1 || text.contains(|c: char| c.is_ascii_digit());
    (3..=80).contains(&text.len())
        && text.chars().all(is_code_char)
        && (is_compound || (names::is_constant_case(text) && !super::logging::logs(text)))
}

/// What is a code wherever it stands: `ERR_INVALID_URL`, `ER_NO_DB_ERROR`, `E0308`, `ENOENT`.
pub(super) fn looks_like_code(text: &str) -> bool {
    let letters = text.trim_end_matches(|c: char| c.is_ascii_digit());
    let is_numbered = (3..=6).contains(&(text.len() - letters.len()))
        && (1..=6).contains(&letters.len())
        && !["UTF", "ISO", "SHA", "AES", "RFC", "INT", "UINT", "CP", "X", "HS", "RS", "ES", "P"]
            .contains(&letters.trim_end_matches(['-', '_']));
    let is_named = text.contains('_')
        && (names::starts_with_word(text, &["err", "er", "e", "error", "errcode"])
            || names::ends_with_word(text, &["err", "error"])
            || names::has_word(text, &["err"]));
    let is_level =
        names::has_word(text, &["log", "syslog", "kern", "level", "severity", "priority"]);
    names::is_constant_case(text)
        && is_token(text)
        && !is_level
        && (is_numbered || is_named || is_errno(text))
}

fn is_errno(text: &str) -> bool {
    const ERRNO: &str = "EPERM ENOENT EINTR EIO EBADF EAGAIN ENOMEM EACCES EBUSY EEXIST ENOTDIR EISDIR EINVAL \
        EMFILE ENOSPC EROFS EPIPE ERANGE ENOSYS ENOTEMPTY ELOOP ENOTSUP EADDRINUSE ECONNABORTED ECONNRESET \
        ECONNREFUSED ETIMEDOUT EHOSTUNREACH ENOTFOUND";
    text.starts_with('E') && ERRNO.split(' ').any(|errno| errno == text)
}

pub(super) fn status_number(value: &Value<'_>) -> Option<u16> {
    let Data::Number(number) = value.data else { return None };
    number.parse().ok().filter(|status| (400..600).contains(status))
}

/// `NOT_FOUND`, `StatusNotFound`, `SC_NOT_FOUND`, `HTTP_404_NOT_FOUND`.
pub(super) fn status_named(name: &str) -> Option<u16> {
    const STATUSES: [(&str, u16); 22] = [
        ("badrequest", 400),
        ("unauthorized", 401),
        ("paymentrequired", 402),
        ("forbidden", 403),
        ("notfound", 404),
        ("methodnotallowed", 405),
        ("notacceptable", 406),
        ("requesttimeout", 408),
        ("conflict", 409),
        ("gone", 410),
        ("lengthrequired", 411),
        ("preconditionfailed", 412),
        ("requestentitytoolarge", 413),
        ("payloadtoolarge", 413),
        ("unsupportedmediatype", 415),
        ("unprocessableentity", 422),
        ("toomanyrequests", 429),
        ("internalservererror", 500),
        ("notimplemented", 501),
        ("badgateway", 502),
        ("serviceunavailable", 503),
        ("gatewaytimeout", 504),
    ];
    let words = names::words(name)
        .skip_while(|word| names::is_any(word, &["http", "response", "status", "sc"]));
    let words = words.collect::<String>().to_ascii_lowercase();
    STATUSES.iter().find(|(known, _)| *known == words).map(|(_, status)| *status)
}
