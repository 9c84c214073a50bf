//! A program of the user's, which reads the prompt on stdin and writes the answer to stdout.

use std::fs::File;
use std::io::{self, Read, Seek, Write};
use std::process::Command;

use wait_timeout::ChildExt;

use super::{Api, Failure, Limits, MAX_REPLY_BYTES, Reply};
use crate::prompt::Prompt;

/// `EX_TEMPFAIL` of `sysexits.h`: the program's way to say "rate limited, try again".
const TRY_AGAIN: i32 = 75;

/// The program and its arguments. No shell reads them.
pub(super) struct Program(pub(super) Vec<String>);

impl Api for Program {
    fn send(&self, _model: &str, prompt: &Prompt, limits: Limits) -> Result<Reply, Failure> {
        let cannot_run = |error| Failure::Lasting(format!("cannot run the command: {error}"));
        let text = self.run(&prompt.as_text(), limits).map_err(cannot_run)??;
        Ok(Reply { text: Ok(text), input_tokens: 0, output_tokens: 0 })
    }
}

impl Program {
    /// Nameless files stand in for pipes, which could fill up or be held open by a grandchild.
    fn run(&self, prompt: &str, limits: Limits) -> io::Result<Result<String, Failure>> {
        let (mut input, output, errors) =
            (tempfile::tempfile()?, tempfile::tempfile()?, tempfile::tempfile()?);
        input.write_all(prompt.as_bytes())?;
        input.rewind()?;
        let mut command = Command::new(&self.0[0]);
        command.args(&self.0[1..]).stdin(input);
        let mut child = command.stdout(output.try_clone()?).stderr(errors.try_clone()?).spawn()?;
        let Some(status) = child.wait_timeout(limits.timeout)? else {
            child.kill()?;
            child.wait()?;
            return Ok(Err(Failure::Refused("no reply in time; raise --timeout".to_owned())));
        };
        if status.success() {
            return Ok(Ok(read(output)?));
        }
        let errors = read(errors)?;
        let last_words = errors.trim().lines().last().unwrap_or_default();
        let reason = format!("the command failed ({status}) {last_words}");
        Ok(Err(match status.code() {
            Some(TRY_AGAIN) => Failure::Passing(reason, None),
            _ => Failure::Refused(reason),
        }))
    }
}

fn read(mut file: File) -> io::Result<String> {
    let mut bytes = Vec::new();
    file.rewind()?;
    file.take(MAX_REPLY_BYTES).read_to_end(&mut bytes)?;
    Ok(String::from_utf8_lossy(&bytes).into_owned())
}
