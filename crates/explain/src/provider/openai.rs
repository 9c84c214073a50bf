//! The chat completions API of OpenAI, llama.cpp, Ollama and vLLM.

use std::sync::atomic::{AtomicBool, Ordering};

use serde::Deserialize;
use serde_json::json;
use throwsite_check::Draft;

use super::http::Endpoint;
use super::{Api, CUT_OFF, Failure, Limits, Reply};
use crate::prompt::Prompt;

/// Ollama knows only the first name of the limit, and OpenAI's reasoning models only the second.
const OLD_LIMIT: &str = "max_tokens";
const NEW_LIMIT: &str = "max_completion_tokens";

pub(super) struct OpenAi {
    endpoint: Endpoint,
    headers: Vec<(&'static str, String)>,
    wants_new_limit: AtomicBool,
}

#[derive(Deserialize)]
struct Completion {
    choices: Vec<Choice>,
    usage: Option<Tokens>,
}

#[derive(Deserialize)]
struct Choice {
    message: Message,
    finish_reason: Option<String>,
}

#[derive(Deserialize)]
struct Message {
    content: Option<String>,
    refusal: Option<String>,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct Tokens {
    prompt_tokens: u64,
    completion_tokens: u64,
}

impl OpenAi {
    pub(super) const PATH: &str = "/chat/completions";

    pub(super) fn new(endpoint: Endpoint, key: Option<String>) -> OpenAi {
        let headers = key.iter().map(|key| ("authorization", format!("Bearer {key}"))).collect();
        OpenAi { endpoint, headers, wants_new_limit: AtomicBool::new(false) }
    }
}

impl Api for OpenAi {
    fn send(&self, model: &str, prompt: &Prompt, limits: Limits) -> Result<Reply, Failure> {
        let limit =
            if self.wants_new_limit.load(Ordering::Relaxed) { NEW_LIMIT } else { OLD_LIMIT };
        let system = json!({ "role": "system", "content": prompt.system });
        let messages: Vec<_> = [system].into_iter().chain(prompt.messages()).collect();
        let body = json!({
            "model": model,
            "messages": messages,
            limit: limits.max_tokens,
            "response_format": {
                "type": "json_schema",
                "json_schema": { "name": "explanation", "strict": true, "schema": Draft::schema() },
            },
        });
        let Completion { choices, usage } = match self.endpoint.post(&self.headers, &body) {
            Err(Failure::Refused(reason)) if limit == OLD_LIMIT && reason.contains(NEW_LIMIT) => {
                self.wants_new_limit.store(true, Ordering::Relaxed);
                return self.send(model, prompt, limits);
            }
            result => result?,
        };
        let choice = choices.into_iter().next().ok_or("the reply has no choices".to_owned());
        let Tokens { prompt_tokens, completion_tokens } = usage.unwrap_or_default();
        let text = choice.and_then(Choice::text);
        Ok(Reply { text, input_tokens: prompt_tokens, output_tokens: completion_tokens })
    }
}

impl Choice {
    fn text(self) -> Result<String, String> {
        let refusal = self.message.refusal.filter(|refusal| !refusal.is_empty());
        match (self.finish_reason.as_deref(), refusal) {
            (_, Some(refusal)) => Err(format!("the model refused: {refusal}")),
            (Some("length"), _) => Err(CUT_OFF.to_owned()),
            (Some("stop") | None, _) => Ok(self.message.content.unwrap_or_default()),
            (Some(reason), _) => Err(format!("the reply ended with {reason}")),
        }
    }
}
