//! A server on loopback that answers as a test tells it to.

use std::io::{BufRead, BufReader, Read, Write};
use std::net::{TcpListener, TcpStream};
use std::sync::{Arc, Mutex};
use std::thread;
use std::time::Instant;

use serde_json::{Value, json};

#[derive(Clone)]
pub(super) struct Request {
    /// The request line and the headers, in lower case.
    pub(super) head: String,
    pub(super) body: Value,
    pub(super) at: Instant,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum Api {
    OpenAi,
    Anthropic,
}

pub(super) const APIS: [Api; 2] = [Api::OpenAi, Api::Anthropic];

pub(super) struct Fake {
    /// The value of `--provider`.
    pub(super) spec: String,
    requests: Arc<Mutex<Vec<Request>>>,
}

impl Api {
    /// A reply of 100 tokens in and 20 out, which ends for the first or the second reason.
    pub(super) fn ending(self, text: &str, reasons: [&str; 2]) -> String {
        let body = match self {
            Api::OpenAi => json!({
                "choices": [{
                    "message": { "role": "assistant", "content": text, "refusal": null },
                    "finish_reason": reasons[0],
                }],
                "usage": { "prompt_tokens": 100, "completion_tokens": 20 },
            }),
            Api::Anthropic => json!({
                "content": [{ "type": "thinking", "thinking": "{" }, { "type": "text", "text": text }],
                "stop_reason": reasons[1],
                "usage": { "input_tokens": 100, "output_tokens": 20 },
            }),
        };
        response(200, "", &body.to_string())
    }

    pub(super) fn saying(self, text: &str) -> String {
        self.ending(text, ["stop", "end_turn"])
    }

    /// Gives these responses in turn, and the last one ever after.
    pub(super) fn serving(self, model: &str, responses: &[String]) -> Fake {
        let responses = responses.to_vec();
        self.answering(model, move |number| responses[number.min(responses.len() - 1)].clone())
    }

    /// `respond` gets the number of the request, from 0, and may block.
    pub(super) fn answering(
        self,
        model: &str,
        respond: impl Fn(usize) -> String + Send + Sync + 'static,
    ) -> Fake {
        let listener = TcpListener::bind("127.0.0.1:0").unwrap();
        let (kind, address) = (format!("{self:?}").to_lowercase(), listener.local_addr().unwrap());
        let spec = format!("{kind} url=http://{address} model={model} key-env=KILN_KEY");
        let (requests, respond) = (Arc::new(Mutex::new(Vec::new())), Arc::new(respond));
        let fake = Fake { spec, requests: requests.clone() };
        thread::spawn(move || {
            for mut stream in listener.incoming().flatten() {
                let (request, respond) = (read(&stream), respond.clone());
                let mut requests = requests.lock().unwrap();
                let number = requests.len();
                requests.push(request);
                thread::spawn(move || stream.write_all(respond(number).as_bytes()));
            }
        });
        fake
    }
}

impl Fake {
    pub(super) fn requests(&self) -> Vec<Request> {
        self.requests.lock().unwrap().clone()
    }
}

/// Each of `headers` ends in CRLF.
pub(super) fn response(status: u16, headers: &str, body: &str) -> String {
    let length = body.len();
    format!(
        "HTTP/1.1 {status} X\r\nconnection: close\r\ncontent-length: {length}\r\n{headers}\r\n{body}"
    )
}

/// Both APIs put an error's text in the same place.
pub(super) fn error(status: u16, headers: &str, message: &str) -> String {
    response(status, headers, &json!({ "error": { "message": message } }).to_string())
}

fn read(stream: &TcpStream) -> Request {
    let (mut reader, mut head) = (BufReader::new(stream), String::new());
    while reader.read_line(&mut head).unwrap() > 2 {}
    let head = head.to_lowercase();
    let length = head.lines().find_map(|line| line.strip_prefix("content-length: ")).unwrap();
    let mut body = vec![0; length.parse().unwrap()];
    reader.read_exact(&mut body).unwrap();
    Request { head, body: serde_json::from_slice(&body).unwrap(), at: Instant::now() }
}
