//! The threads of a triage, joined by bounded queues so that memory stays flat.

use std::num::NonZeroUsize;
use std::ops::ControlFlow;
use std::path::Path;
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::mpsc::{Receiver, RecvTimeoutError, Sender, SyncSender, channel, sync_channel};
use std::sync::{Arc, Mutex};
use std::time::{Duration, Instant};
use std::{io, thread};

use throwsite_catalog::{Catalog, Result};

use crate::batch::{Batch, Cutter};
use crate::input::{self, Feed};
use crate::worker::{Outcomes, Worker};
use crate::{Input, Summary};

/// A followed log that is silent for this long has finished its last event.
const QUIET: Duration = Duration::from_millis(500);
const TICK: Duration = Duration::from_millis(100);

pub struct Options {
    pub inputs: Vec<Input>,
    /// Keeps reading what is added to the logs, until `stop`.
    pub follow: bool,
    /// Gives each event as a line of JSON.
    pub event_lines: bool,
    pub threads: NonZeroUsize,
    /// Once set, ends the triage with what has been read.
    pub stop: Arc<AtomicBool>,
}

/// What a triage tells its caller, in the order of the logs.
pub enum Progress<'a> {
    /// More events are counted. The lines are empty unless they were asked for.
    Events { lines: &'a [u8], summary: &'a Summary },
    /// A followed log has nothing new.
    Waiting(&'a Summary),
    /// The rest of this log is left out, and the triage goes on.
    Unreadable(&'a Input, io::Error),
}

type Job = (Batch, SyncSender<Result<Outcomes>>);

enum Step {
    Batch(Receiver<Result<Outcomes>>),
    Waiting,
    Unreadable(usize, io::Error),
}

/// Triages the logs against the catalog in this file, until they end or the caller breaks off.
pub fn run(
    catalog: &Path,
    options: &Options,
    mut tell: impl FnMut(Progress) -> ControlFlow<()>,
) -> Result<Summary> {
    let catalogs = (0..options.threads.get()).map(|_| Catalog::open(catalog));
    let catalogs = catalogs.collect::<Result<Vec<_>>>()?;
    let names: Vec<_> = options.inputs.iter().map(Input::name).collect();
    // Each job first takes a place among the steps, which bounds this queue too.
    let (job_sender, jobs) = channel::<Job>();
    let jobs = Mutex::new(jobs);
    let feeds = start_feeds(options);

    thread::scope(|scope| {
        let (step_sender, steps) = sync_channel(2 * options.threads.get());
        scope.spawn(move || cut(&feeds, options, &job_sender, &step_sender));
        for opened in catalogs {
            let (jobs, names) = (&jobs, &names);
            let jobs = std::iter::from_fn(|| jobs.lock().ok()?.recv().ok());
            scope.spawn(move || {
                opened.serve(jobs, |catalog, jobs| {
                    let mut worker = Worker::new(catalog, names, options.event_lines);
                    for (batch, done) in jobs {
                        // Nobody waits for it once the caller has broken off.
                        let _ = done.send(worker.resolve(batch));
                    }
                });
            });
        }

        let mut summary = Summary::new(names.clone());
        for step in steps {
            let flow = match step {
                Step::Batch(done) => {
                    // A worker that panics hangs up, and the scope passes its panic on.
                    let Ok(outcomes) = done.recv() else { break };
                    let outcomes = outcomes?;
                    summary.add(&outcomes);
                    tell(Progress::Events { lines: &outcomes.lines, summary: &summary })
                }
                Step::Waiting => tell(Progress::Waiting(&summary)),
                Step::Unreadable(input, error) => {
                    tell(Progress::Unreadable(&options.inputs[input], error))
                }
            };
            if flow.is_break() {
                break;
            }
        }
        Ok(summary)
    })
}

/// Followed logs are read side by side, others one after another. The threads are never joined,
/// since a read of stdin cannot be interrupted.
fn start_feeds(options: &Options) -> Receiver<(usize, Feed)> {
    let (sender, feeds) = sync_channel(4);
    let inputs: Vec<_> = options.inputs.iter().cloned().enumerate().collect();
    let follow = options.follow;
    for share in inputs.chunks(if follow { 1 } else { inputs.len().max(1) }) {
        let (share, sender) = (share.to_vec(), sender.clone());
        thread::spawn(move || {
            share.iter().all(|(at, input)| input::feed(*at, input, follow, &sender))
        });
    }
    feeds
}

/// Hands out batches, and queues the places of their outcomes in order. None once nobody listens.
fn cut(
    feeds: &Receiver<(usize, Feed)>,
    options: &Options,
    jobs: &Sender<Job>,
    steps: &SyncSender<Step>,
) -> Option<()> {
    let hand_out = |batch: Batch| {
        if batch.events.is_empty() {
            return Some(());
        }
        let (sender, done) = sync_channel(1);
        steps.send(Step::Batch(done)).ok()?;
        jobs.send((batch, sender)).ok()
    };
    let mut cutters: Vec<_> = (0..options.inputs.len()).map(Cutter::new).collect();
    let mut heard = vec![Instant::now(); cutters.len()];
    while !options.stop.load(Ordering::Relaxed) {
        // Time spent waiting for the workers is not a log's silence.
        let asked = Instant::now();
        let feed = feeds.recv_timeout(TICK);
        let is_caught_up = asked.elapsed() > TICK / 100;
        match feed {
            Ok((input, Feed::Bytes(bytes))) => {
                hand_out(cutters[input].push(&bytes))?;
                heard[input] = Instant::now();
            }
            Ok((input, Feed::End)) => hand_out(cutters[input].finish())?,
            Ok((input, Feed::Failed(error))) => steps.send(Step::Unreadable(input, error)).ok()?,
            Err(RecvTimeoutError::Timeout) => steps.send(Step::Waiting).ok()?,
            Err(RecvTimeoutError::Disconnected) => break,
        }
        if options.follow && is_caught_up {
            let quiet = cutters.iter_mut().zip(&heard).filter(|(_, heard)| heard.elapsed() > QUIET);
            quiet.into_iter().try_for_each(|(cutter, _)| hand_out(cutter.flush()))?;
        }
    }
    cutters.iter_mut().try_for_each(|cutter| hand_out(cutter.finish()))
}
