//! Bounds on the size, time and number of requests.

use std::future::poll_fn;
use std::pin::Pin;
use std::time::Duration;

use axum::body::{Body, HttpBody};
use axum::extract::Request;
use axum::http::{StatusCode, header};
use axum::middleware::Next;
use axum::response::Response;
use throwsite_readers::Refusal;
use tokio::sync::Semaphore;
use tokio::time::timeout;

use crate::failure::Failure;

pub(crate) const MAX_REQUESTS: usize = 512;
pub(crate) const MAX_BODY: usize = 1 << 20;

/// For a request's headers, again for its body, and again for its answer.
pub(crate) const TIME_LIMIT: Duration = Duration::from_secs(15);

/// A client that is cut off while it sends sees a broken connection and not our answer, so a body
/// that is too large is still read, and dropped, up to here.
const MAX_DRAINED: usize = 64 << 20;

pub(crate) async fn run(
    slots: &Semaphore,
    request: Request,
    next: Next,
) -> Result<Response, Failure> {
    let _slot = slots.try_acquire().map_err(|_| Refusal::Busy)?;
    let (parts, body) = request.into_parts();
    let length = usize::try_from(body.size_hint().lower()).unwrap_or(usize::MAX);
    let is_waiting = parts.headers.contains_key(header::EXPECT);
    if length > if is_waiting { MAX_BODY } else { MAX_DRAINED } {
        return Err(too_large());
    }
    let late = |_| Failure::new(StatusCode::REQUEST_TIMEOUT, "the request arrived too slowly");
    let body = timeout(TIME_LIMIT, read(body)).await.map_err(late)??;
    let slow = |_| Failure::new(StatusCode::SERVICE_UNAVAILABLE, "the answer took too long");
    timeout(TIME_LIMIT, next.run(Request::from_parts(parts, body.into()))).await.map_err(slow)
}

async fn read(mut body: Body) -> Result<Vec<u8>, Failure> {
    let (mut bytes, mut length) = (Vec::new(), 0);
    while length <= MAX_DRAINED
        && let Some(frame) = poll_fn(|context| Pin::new(&mut body).poll_frame(context)).await
    {
        let frame = frame.map_err(|_| Failure::bad_request("the request was cut off"))?;
        let data = frame.into_data().unwrap_or_default();
        length += data.len();
        if length <= MAX_BODY {
            bytes.extend_from_slice(&data);
        }
    }
    if length > MAX_BODY { Err(too_large()) } else { Ok(bytes) }
}

fn too_large() -> Failure {
    let advice = format!(
        "the request is over {} MiB; paste one error with its trace, or give a whole log to \
         `throwsite triage`",
        MAX_BODY >> 20
    );
    Failure::new(StatusCode::PAYLOAD_TOO_LARGE, advice)
}
