//! Posts JSON, and sorts what can go wrong by what to do about it.

use std::net::IpAddr;
use std::time::Duration;

use jiff::Timestamp;
use jiff::fmt::rfc2822::DateTimeParser;
use serde::de::DeserializeOwned;
use serde_json::Value;
use ureq::Agent;
use ureq::http::{HeaderMap, Uri};

use super::{Failure, MAX_REPLY_BYTES};

pub(super) struct Endpoint {
    agent: Agent,
    url: String,
}

impl Endpoint {
    /// `base` may already end in all of `path`, or in its `/v1`.
    pub(super) fn new(base: &str, path: &str, timeout: Duration) -> Option<Endpoint> {
        let base: Uri = base.parse().ok()?;
        let scheme = base.scheme_str().filter(|scheme| ["http", "https"].contains(scheme))?;
        let authority = base.authority().filter(|authority| !authority.as_str().contains('@'))?;
        let root = base.path().trim_end_matches('/').trim_end_matches(path);
        let root = if root.is_empty() { "/v1" } else { root };
        let query = base.query().map(|query| format!("?{query}")).unwrap_or_default();

        let host = authority.host().trim_matches(['[', ']']);
        let is_local = host == "localhost" || host.parse().is_ok_and(|ip: IpAddr| ip.is_loopback());
        // A redirect would take the source to a place that the user did not name.
        let config = throwsite_http::config(None)
            .max_redirects(0)
            .http_status_as_error(false)
            .timeout_global(Some(timeout));
        let config = if is_local { config.proxy(None) } else { config };
        let url = format!("{scheme}://{authority}{root}{path}{query}");
        Some(Endpoint { agent: config.build().into(), url })
    }

    pub(super) fn post<T: DeserializeOwned>(
        &self,
        headers: &[(&str, String)],
        body: &Value,
    ) -> Result<T, Failure> {
        let request = self.agent.post(&self.url).content_type("application/json");
        let request = headers.iter().fold(request, |all, (name, value)| all.header(*name, value));
        let mut response = request.send(body.to_string()).map_err(broken)?;
        let body = response.body_mut().with_config().limit(MAX_REPLY_BYTES).read_to_vec();
        let (status, body) = (response.status().as_u16(), body.map_err(broken)?);
        if !response.status().is_success() {
            return Err(failure(status, response.headers(), &String::from_utf8_lossy(&body)));
        }
        serde_json::from_slice(&body)
            .map_err(|error| Failure::Refused(format!("the reply is not this API's: {error}")))
    }
}

fn broken(error: ureq::Error) -> Failure {
    match error {
        // The provider may be at work still, and would charge for a second try as well.
        ureq::Error::Timeout(_) => Failure::Refused("no reply in time; raise --timeout".to_owned()),
        ureq::Error::BodyExceedsLimit(_) => Failure::Unusable("the reply is over 1 MiB".to_owned()),
        ureq::Error::Io(error) => Failure::Passing(format!("the connection failed: {error}"), None),
        error => Failure::Passing(format!("the connection failed: {error}"), None),
    }
}

fn failure(status: u16, headers: &HeaderMap, body: &str) -> Failure {
    let json: Value = serde_json::from_str(body).unwrap_or_default();
    let message = [&json["error"]["message"], &json["error"], &json["message"]];
    let message = message.into_iter().find_map(Value::as_str).unwrap_or(body);
    let reason = format!("HTTP {status}: {message}");
    let is_final = headers.get("x-should-retry").is_some_and(|value| value == "false");
    match status {
        300..=399 => {
            Failure::Lasting(format!("HTTP {status}: a redirect; give its target as url="))
        }
        401..=405 => Failure::Lasting(reason),
        // The account's money has run out, which no wait cures.
        429 if json["error"]["type"] == "insufficient_quota" => Failure::Lasting(reason),
        408 | 409 | 429 | 500.. if !is_final => {
            Failure::Passing(reason, retry_after(headers, Timestamp::now()))
        }
        _ => Failure::Refused(reason),
    }
}

/// `Retry-After` holds seconds or a date. Some services add a finer `retry-after-ms`.
fn retry_after(headers: &HeaderMap, now: Timestamp) -> Option<Duration> {
    let header = |name| headers.get(name)?.to_str().ok();
    let number = |name| header(name)?.parse::<f64>().ok();
    let until_date = || {
        let date = DateTimeParser::new().parse_timestamp(header("retry-after")?).ok()?;
        Some(now.duration_until(date).as_secs_f64().max(0.0))
    };
    let seconds = number("retry-after-ms").map(|ms| ms / 1000.0);
    Duration::try_from_secs_f64(seconds.or_else(|| number("retry-after")).or_else(until_date)?).ok()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_wait_is_seconds_milliseconds_or_a_date() {
        let wait = |name: &'static str, value: &str| {
            let mut headers = HeaderMap::new();
            headers.insert(name, value.parse().unwrap());
            retry_after(&headers, "2026-03-02T10:00:00Z".parse().unwrap()).map(|w| w.as_millis())
        };
        assert_eq!(wait("retry-after", "7"), Some(7000));
        assert_eq!(wait("retry-after-ms", "250"), Some(250));
        assert_eq!(wait("retry-after", "Mon, 02 Mar 2026 10:01:30 GMT"), Some(90_000));
        assert_eq!(wait("retry-after", "Mon, 02 Mar 2026 09:00:00 GMT"), Some(0));
        assert_eq!([wait("retry-after", "soon"), wait("retry-after", "-1")], [None, None]);
    }

    #[test]
    fn a_url_may_be_given_with_or_without_its_path() {
        let url = |base| Endpoint::new(base, "/messages", Duration::MAX).map(|it| it.url);
        for base in ["http://a.test", "http://a.test/v1/", "http://a.test/v1/messages"] {
            assert_eq!(url(base).unwrap(), "http://a.test/v1/messages");
        }
        assert_eq!(url("https://a.test/ai?v=2").unwrap(), "https://a.test/ai/messages?v=2");
        assert_eq!([url("a.test:80"), url("http://me:secret@a.test")], [None, None]);
    }
}
