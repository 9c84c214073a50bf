//! Reads logs as chunks of bytes, whatever their compression and encoding.

use std::fs::File;
use std::io::{self, Cursor, ErrorKind, Read};
use std::path::PathBuf;
use std::sync::mpsc::SyncSender;

use crate::follow::Follower;

pub(crate) const CHUNK_BYTES: usize = 128 << 10;
const GZIP: &[u8] = &[0x1f, 0x8b];
const ZSTD: &[u8] = &[0x28, 0xb5, 0x2f, 0xfd];

/// One log.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Input {
    Stdin,
    File(PathBuf),
}

impl Input {
    /// What reports call it.
    pub fn name(&self) -> String {
        match self {
            Input::Stdin => "stdin".to_owned(),
            Input::File(path) => path.display().to_string(),
        }
    }
}

pub(crate) enum Feed {
    Bytes(Vec<u8>),
    /// The log has ended. If it is followed, its successor comes next.
    End,
    Failed(io::Error),
}

/// Sends the whole log, and with `follow` all that is added to it. False once nobody listens.
pub(crate) fn feed(
    index: usize,
    input: &Input,
    follow: bool,
    to: &SyncSender<(usize, Feed)>,
) -> bool {
    let send = |feed| to.send((index, feed)).is_ok();
    let fed = match input {
        Input::Stdin => send_all(io::stdin(), &send),
        Input::File(path) if follow && is_plain_file(path) => follow_file(path, &send),
        Input::File(path) => File::open(path).and_then(|file| send_all(file, &send)),
    };
    send(Feed::End) && fed.err().is_none_or(|error| send(Feed::Failed(error)))
}

/// An archive does not grow, and a pipe waits by itself.
fn is_plain_file(path: &std::path::Path) -> bool {
    let is_plain = |start: Vec<u8>| !start.starts_with(GZIP) && !start.starts_with(ZSTD);
    path.is_file() && File::open(path).and_then(|mut file| magic(&mut file)).is_ok_and(is_plain)
}

fn follow_file(path: &std::path::Path, send: &impl Fn(Feed) -> bool) -> io::Result<()> {
    let mut follower = Follower::open(path)?;
    while send_text(&mut follower, send)? && send(Feed::End) {
        follower = Follower::open(path)?;
    }
    Ok(())
}

fn magic(reader: &mut impl Read) -> io::Result<Vec<u8>> {
    let mut start = Vec::new();
    reader.take(ZSTD.len() as u64).read_to_end(&mut start)?;
    Ok(start)
}

fn send_all(mut reader: impl Read, send: &impl Fn(Feed) -> bool) -> io::Result<()> {
    let start = magic(&mut reader)?;
    let whole = Cursor::new(start.clone()).chain(reader);
    let sent = if start.starts_with(GZIP) {
        send_text(flate2::read::MultiGzDecoder::new(whole), send)
    } else if start.starts_with(ZSTD) {
        send_text(zstd::Decoder::new(whole)?, send)
    } else {
        send_text(whole, send)
    };
    sent.map(drop)
}

fn send_text(reader: impl Read, send: &impl Fn(Feed) -> bool) -> io::Result<bool> {
    let mut text = throwsite_source::decoded(reader);
    let mut buffer = vec![0; CHUNK_BYTES];
    loop {
        match text.read(&mut buffer) {
            Ok(0) => return Ok(true),
            Ok(length) if send(Feed::Bytes(buffer[..length].to_vec())) => {}
            Ok(_) => return Ok(false),
            Err(error) if error.kind() == ErrorKind::Interrupted => {}
            Err(error) => return Err(error),
        }
    }
}
