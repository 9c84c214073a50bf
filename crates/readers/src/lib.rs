//! Threads that read a catalog for asynchronous callers.
//!
//! Each thread keeps its connection and the cache of its searcher. Jobs wait in one short queue,
//! so that overload is refused at once rather than answered late.

mod queue;

use std::panic::{AssertUnwindSafe, catch_unwind};
use std::path::Path;
use std::sync::Arc;
use std::thread;

use throwsite_catalog::Catalog;
use throwsite_lookup::Searcher;
use tokio::sync::oneshot;

use queue::Queue;

const QUEUE: usize = 1024;

/// Even on two cores, a few slow jobs must leave a thread for the quick ones.
const MIN_THREADS: usize = 4;

/// What a job works with.
pub struct Reader<'a> {
    pub catalog: &'a Catalog,
    pub searcher: Searcher<'a>,
}

#[derive(Debug, PartialEq, Eq, thiserror::Error)]
pub enum Refusal {
    #[error("too many requests are waiting; try again in a moment")]
    Busy,
    #[error("throwsite failed on this request, which is a bug")]
    Crashed,
}

type Job = Box<dyn FnOnce(&mut Reader<'_>) + Send>;

/// The threads end when the last clone is dropped.
#[derive(Clone)]
pub struct Readers {
    jobs: Arc<Jobs>,
}

struct Jobs(Arc<Queue<Job>>);

impl Drop for Jobs {
    fn drop(&mut self) {
        self.0.close();
    }
}

impl Readers {
    pub fn start(catalog: &Path) -> throwsite_catalog::Result<Readers> {
        let cores = thread::available_parallelism().map_or(1, usize::from);
        Readers::with_size(catalog, cores.max(MIN_THREADS), QUEUE)
    }

    fn with_size(path: &Path, threads: usize, queue: usize) -> throwsite_catalog::Result<Readers> {
        let jobs = Jobs(Arc::new(Queue::new(queue)));
        for _ in 0..threads {
            let (catalog, jobs) = (Catalog::open(path)?.mapped()?, jobs.0.clone());
            thread::spawn(move || catalog.serve(std::iter::from_fn(|| jobs.pop()), work));
        }
        Ok(Readers { jobs: Arc::new(jobs) })
    }

    /// Queues a job at once. If the future is dropped before its turn, the job is not run.
    pub fn run<T, F>(&self, job: F) -> impl Future<Output = Result<T, Refusal>> + use<T, F>
    where
        T: Send + 'static,
        F: FnOnce(&mut Reader<'_>) -> T + Send + 'static,
    {
        let (reply, outcome) = oneshot::channel();
        let is_queued = self.jobs.0.push(Box::new(move |reader| {
            if !reply.is_closed() {
                let _ = reply.send(job(reader));
            }
        }));
        async move {
            is_queued.then_some(()).ok_or(Refusal::Busy)?;
            outcome.await.map_err(|_| Refusal::Crashed)
        }
    }
}

fn work(catalog: &Catalog, jobs: &mut dyn Iterator<Item = Job>) {
    let mut reader = Reader { catalog, searcher: Searcher::new(catalog) };
    for job in jobs {
        if catch_unwind(AssertUnwindSafe(|| job(&mut reader))).is_err() {
            reader.searcher = Searcher::new(catalog);
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[tokio::test]
    async fn a_full_queue_refuses_and_a_panic_costs_only_its_job() {
        let folder = tempfile::tempdir().unwrap();
        let readers = Readers::with_size(&folder.path().join("catalog.db"), 1, 1).unwrap();
        let (started, has_started) = oneshot::channel();
        let (release, released) = std::sync::mpsc::channel::<()>();
        let first = readers.run(move |_| {
            started.send(()).unwrap();
            released.recv().unwrap();
            panic!("on purpose");
        });
        has_started.await.unwrap();
        let second = readers.run(|reader| reader.catalog.repos().unwrap().len());
        assert_eq!(readers.run(|_| ()).await, Err(Refusal::Busy));

        release.send(()).unwrap();
        assert_eq!(first.await, Err::<(), _>(Refusal::Crashed));
        assert_eq!(second.await, Ok(0));
    }
}
