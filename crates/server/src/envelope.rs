//! What every answer gets: its checks, its headers and a line in the log.

use std::io::{self, Write};
use std::sync::Arc;
use std::sync::mpsc::{SyncSender, sync_channel};
use std::thread;
use std::time::{Duration, Instant};

use axum::body::{Body, to_bytes};
use axum::extract::{Request, State};
use axum::http::{HeaderValue, Method, StatusCode, header};
use axum::middleware::Next;
use axum::response::{IntoResponse, Response};
use xxhash_rust::xxh3::xxh3_128;

use crate::failure::Failure;
use crate::{App, limits};

pub(crate) async fn wrap(State(app): State<Arc<App>>, request: Request, next: Next) -> Response {
    let started = Instant::now();
    let (method, uri) = (request.method().clone(), request.uri().clone());
    let known_tags = request.headers().get(header::IF_NONE_MATCH).cloned();
    let mut response = match app.access.check(&request) {
        Ok(()) => limits::run(&app.slots, request, next).await.into_response(),
        Err(failure) => failure.into_response(),
    };
    let mut cause = String::new();
    if let Some(failure) = response.extensions_mut().remove::<Failure>() {
        cause = failure.cause.as_ref().map(|cause| format!(" {cause:?}")).unwrap_or_default();
        response = failure.render(uri.path(), &app.links);
    }

    let is_read = matches!(method, Method::GET | Method::HEAD) && response.status().is_success();
    if is_read {
        response = tagged(response, known_tags).await;
    }
    let caching = if is_read && app.access.is_public { "no-cache" } else { "private, no-cache" };
    let headers = throwsite_website::HEADERS.into_iter().chain([("cache-control", caching)]);
    for (name, value) in headers {
        response.headers_mut().insert(name, HeaderValue::from_static(value));
    }

    if let Some(log) = &app.log {
        // A query holds pasted text, and so may an address that leads nowhere.
        let status = response.status().as_u16();
        let is_known = status < 400 || matches!(uri.path(), "/search" | "/api/search" | "/mcp");
        let path = if is_known { uri.path().escape_debug().to_string() } else { "-".to_owned() };
        let (now, time) = (jiff::Timestamp::now(), started.elapsed().as_secs_f64() * 1e3);
        log.write(format!("{now:.3} {method} {path} {status} {time:.1}ms{cause}\n"));
    }
    response
}

/// The tag is weak, because it stands for the compressed form too.
async fn tagged(response: Response, known_tags: Option<HeaderValue>) -> Response {
    let (mut parts, body) = response.into_parts();
    let Ok(body) = to_bytes(body, usize::MAX).await else {
        return StatusCode::INTERNAL_SERVER_ERROR.into_response();
    };
    let tag = format!("\"{:032x}\"", xxh3_128(&body));
    let known_tags = known_tags.as_ref().and_then(|tags| tags.to_str().ok()).unwrap_or_default();
    let weak = HeaderValue::try_from(format!("W/{tag}")).expect("hex digits fit a header");
    parts.headers.insert(header::ETAG, weak);
    if known_tags.contains(&tag) || known_tags == "*" {
        parts.status = StatusCode::NOT_MODIFIED;
        parts.headers.remove(header::CONTENT_LENGTH);
        return Response::from_parts(parts, Body::empty());
    }
    Response::from_parts(parts, body.into())
}

/// Lines on their way to stderr. If nobody reads them they are dropped, and the server goes on.
pub(crate) struct Log(SyncSender<Note>);

enum Note {
    Line(String),
    Flush(SyncSender<()>),
}

impl Log {
    pub(crate) fn start() -> Log {
        let (sender, notes) = sync_channel(4096);
        thread::spawn(move || {
            for note in notes {
                match note {
                    Note::Line(line) => _ = io::stderr().write_all(line.as_bytes()),
                    Note::Flush(done) => _ = done.send(()),
                }
            }
        });
        Log(sender)
    }

    fn write(&self, line: String) {
        let _ = self.0.try_send(Note::Line(line));
    }

    pub(crate) fn flush(&self) {
        let (done, flushed) = sync_channel(1);
        let _ = self.0.try_send(Note::Flush(done));
        let _ = flushed.recv_timeout(Duration::from_secs(1));
    }
}
