//! One source of prose: how it is asked, paced, retried and given up on.

mod anthropic;
mod command;
mod http;
mod openai;
mod spec;

use std::sync::{Mutex, MutexGuard};
use std::thread;
use std::time::{Duration, Instant};

use throwsite_check::Draft;

use crate::prompt::Prompt;

pub use spec::BadSpec;

const FIRST_PAUSE: Duration = Duration::from_millis(500);
const LONGEST_PAUSE: Duration = Duration::from_secs(30);
/// A provider that asks for a longer wait than this is done for the run.
const LONGEST_WAIT: Duration = Duration::from_secs(600);
/// So is one that fails this many records in a row.
const MAX_STRIKES: u32 = 5;
const MAX_REPLY_BYTES: u64 = 1 << 20;
const MAX_REASON_CHARS: usize = 400;

#[derive(Clone, Copy, Debug)]
pub struct Limits {
    pub max_tokens: u32,
    /// For one request.
    pub timeout: Duration,
    pub retries: u32,
}

/// Requests that got a reply, and their tokens as the provider counts them.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Usage {
    pub replies: u64,
    pub input_tokens: u64,
    pub output_tokens: u64,
}

impl Usage {
    pub(crate) fn plus(self, other: Usage) -> Usage {
        Usage {
            replies: self.replies + other.replies,
            input_tokens: self.input_tokens.saturating_add(other.input_tokens),
            output_tokens: self.output_tokens.saturating_add(other.output_tokens),
        }
    }
}

/// It has no `Debug`, because it may hold a key.
pub struct Provider {
    pub(crate) model: String,
    api: Box<dyn Api>,
    limits: Limits,
    /// The least time between two requests.
    interval: Duration,
    /// Blanked out of all that the provider sends back.
    secrets: Vec<String>,
    state: Mutex<State>,
}

/// What all workers share, so that one `Retry-After` holds back every request.
struct State {
    not_before: Instant,
    strikes: u32,
    is_down: bool,
    usage: Usage,
}

trait Api: Send + Sync {
    fn send(&self, model: &str, prompt: &Prompt, limits: Limits) -> Result<Reply, Failure>;
}

struct Reply {
    /// Or why there is no complete text.
    text: Result<String, String>,
    input_tokens: u64,
    output_tokens: u64,
}

const CUT_OFF: &str = "the reply was cut off; raise --max-tokens, or the model's context size";

#[derive(Debug)]
pub(crate) enum Failure {
    /// It may pass, perhaps after the wait that the provider names.
    Passing(String, Option<Duration>),
    /// This request failed, and another may not.
    Refused(String),
    /// Every request would fail alike.
    Lasting(String),
    /// A reply came, but is cut off, a refusal or not the JSON that was asked for.
    Unusable(String),
}

pub(crate) struct Answer {
    pub(crate) model: String,
    pub(crate) text: String,
    pub(crate) draft: Draft,
}

impl Provider {
    pub(crate) fn setup(&self) -> String {
        format!("{} {}", self.model, self.limits.max_tokens)
    }

    pub(crate) fn usage(&self) -> Usage {
        self.state().usage
    }

    pub(crate) fn is_up(&self) -> bool {
        !self.state().is_down
    }

    pub(crate) fn ask(&self, prompt: &Prompt) -> Result<Answer, Failure> {
        let answer = self.send_with_retries(prompt).and_then(|reply| {
            let Reply { text, input_tokens, output_tokens } = reply;
            let mut state = self.state();
            state.usage = state.usage.plus(Usage { replies: 1, input_tokens, output_tokens });
            let text = self.redacted(&text.map_err(Failure::Unusable)?);
            let draft = read_draft(&text).map_err(Failure::Unusable)?;
            Ok(Answer { model: self.model.clone(), text, draft })
        });
        let mut state = self.state();
        state.strikes = if answer.is_ok() { 0 } else { state.strikes + 1 };
        state.is_down |= state.strikes >= MAX_STRIKES || matches!(answer, Err(Failure::Lasting(_)));
        answer
    }

    fn send_with_retries(&self, prompt: &Prompt) -> Result<Reply, Failure> {
        let (mut retries, mut pause) = (self.limits.retries, FIRST_PAUSE);
        loop {
            self.await_turn();
            let (reason, wait) = match self.api.send(&self.model, prompt, self.limits) {
                Err(Failure::Passing(reason, wait)) => (reason, wait),
                settled => return settled,
            };
            if let Some(wait) = wait.filter(|&wait| wait > LONGEST_WAIT) {
                return Err(Failure::Lasting(format!("{reason} (retry in {} s)", wait.as_secs())));
            }
            let mut state = self.state();
            state.not_before = state.not_before.max(Instant::now() + wait.unwrap_or(pause));
            if retries == 0 || state.is_down {
                return Err(Failure::Refused(reason));
            }
            (retries, pause) = (retries - 1, LONGEST_PAUSE.min(pause * 2));
        }
    }

    fn await_turn(&self) {
        loop {
            let (mut state, now) = (self.state(), Instant::now());
            let wait = state.not_before.saturating_duration_since(now);
            if wait.is_zero() {
                state.not_before = now + self.interval;
                return;
            }
            drop(state);
            thread::sleep(wait);
        }
    }

    /// A failure in words that are safe to print.
    pub(crate) fn describe(&self, failure: &Failure) -> String {
        let (Failure::Passing(reason, _)
        | Failure::Refused(reason)
        | Failure::Lasting(reason)
        | Failure::Unusable(reason)) = failure;
        let verdict = if self.is_up() { "" } else { " (not asked again in this run)" };
        format!("{:.MAX_REASON_CHARS$}{verdict}", self.redacted(reason).trim())
    }

    fn redacted(&self, text: &str) -> String {
        self.secrets.iter().fold(text.to_owned(), |text, secret| text.replace(secret, "[key]"))
    }

    fn state(&self) -> MutexGuard<'_, State> {
        self.state.lock().expect("no worker panics while it holds the state")
    }
}

/// Reads the JSON object in a reply. Where no schema is enforced, a model may think aloud first or
/// put a fence around it.
pub(crate) fn read_draft(text: &str) -> Result<Draft, String> {
    let text = text.trim();
    let thought = text.strip_prefix("<think>").and_then(|text| text.split_once("</think>"));
    let text = thought.map_or(text, |(_, answer)| answer);
    let object = text.find('{').map_or("", |start| &text[start..]);
    match serde_json::Deserializer::from_str(object).into_iter().next() {
        Some(Ok(draft)) => Ok(draft),
        Some(Err(error)) if error.is_eof() => Err(CUT_OFF.to_owned()),
        Some(Err(error)) => Err(format!("the reply is not the JSON that was asked for: {error}")),
        None => Err("the reply is not the JSON that was asked for".to_owned()),
    }
}
