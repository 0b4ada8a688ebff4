//! The workers of one engine, and the queue of calls that wait for them.

use std::{
    collections::HashSet,
    sync::Arc,
    time::{Duration, Instant},
};

use functray_base::{Error, ErrorCode, Result, limits};
use functray_catalog::LoadedSource;
use parking_lot::Mutex;
use tokio::sync::{OwnedSemaphorePermit, Semaphore};
use tokio_util::sync::CancellationToken;

use super::{
    Client, EngineId, EngineState, EngineStatus, Progress, Setup, matlab::MatlabWorker,
    python::PythonWorker, worker::Worker,
};

const SPARE_IDLE_TIME: Duration = Duration::from_secs(30);

pub(crate) struct Pool {
    pub(super) id: EngineId,
    pub(super) size: usize,
    turns: Arc<Semaphore>,
    state: Mutex<State>,
    changed: Arc<dyn Fn() + Send + Sync>,
}

#[derive(Default)]
struct State {
    /// The most recently used is last, and is taken first.
    idle: Vec<(Worker, Instant)>,
    waiting: usize,
    starting: usize,
    /// Cancelled to kill the workers that are out.
    stop: CancellationToken,
    loss: Option<Loss>,
    trimming: bool,
}

/// The last time that the workspace was lost, and the clients that know.
struct Loss {
    time: Instant,
    why: String,
    told: HashSet<String>,
}

/// The right to run one call, with the worker to run it on.
pub(crate) struct Turn {
    pub(super) pool: Arc<Pool>,
    pub(super) worker: Option<Worker>,
    pub(super) stop: CancellationToken,
    /// It was not had at once, so what was checked before may have changed.
    pub waited: bool,
    _permit: OwnedSemaphorePermit,
}

impl Pool {
    pub(super) fn new(id: EngineId, size: usize, changed: Arc<dyn Fn() + Send + Sync>) -> Self {
        Self { id, size, turns: Arc::new(Semaphore::new(size)), state: Mutex::default(), changed }
    }

    /// Waits in the queue. `None` means that the call was cancelled there.
    pub async fn turn(
        self: &Arc<Self>,
        progress: &Progress,
        cancel: &CancellationToken,
    ) -> Result<Option<Turn>> {
        let at_once = self.turns.clone().try_acquire_owned().ok();
        let waited = at_once.is_none();
        let permit = match at_once {
            Some(permit) => Some(permit),
            None => self.queue(progress, cancel).await?,
        };
        let Some(permit) = permit else { return Ok(None) };

        let mut state = self.state.lock();
        let (mut worker, stop) = (state.idle.pop().map(|(worker, _)| worker), state.stop.clone());
        drop(state);
        if worker.take_if(|worker| worker.process().has_exited()).is_some() {
            self.note_loss("it ended between calls", None);
        }
        Ok(Some(Turn {
            pool: self.clone(),
            waited: waited || worker.is_none(),
            worker,
            stop,
            _permit: permit,
        }))
    }

    async fn queue(
        &self,
        progress: &Progress,
        cancel: &CancellationToken,
    ) -> Result<Option<OwnedSemaphorePermit>> {
        {
            let mut state = self.state.lock();
            if state.waiting >= limits::WAITING_CALLS {
                let message = format!(
                    "{} is at the limit of 1,000 waiting calls. Try again later.",
                    self.id.name()
                );
                return Err(Error::new(ErrorCode::Engine, message));
            }
            state.waiting += 1;
        }
        progress.report(format!("Waiting for {}, which is busy with another call", self.id.name()));
        let permit = cancel.run_until_cancelled(self.turns.clone().acquire_owned()).await;
        self.state.lock().waiting -= 1;
        Ok(permit.and_then(Result::ok))
    }

    pub(super) fn status(&self) -> EngineStatus {
        let state = self.state.lock();
        let now = if state.starting > 0 {
            EngineState::Starting
        } else if self.turns.available_permits() < self.size {
            EngineState::Busy
        } else if state.idle.is_empty() {
            EngineState::Stopped
        } else {
            EngineState::Idle
        };
        EngineStatus {
            id: self.id.clone(),
            name: self.id.name().to_owned(),
            state: now,
            waiting: state.waiting,
        }
    }

    /// Ends every worker. Running calls fail, and waiting ones start a new worker.
    pub(super) async fn stop(&self, why: &str) {
        if self.status().state != EngineState::Stopped {
            self.note_loss(why, None);
        }
        let idle = {
            let mut state = self.state.lock();
            std::mem::take(&mut state.stop).cancel();
            std::mem::take(&mut state.idle)
        };
        futures_util::future::join_all(idle.into_iter().map(|(worker, _)| worker.finish())).await;
        (self.changed)();
    }

    /// Fails the waiting calls, and returns once no worker is left.
    pub(super) async fn close(&self) {
        self.turns.close();
        self.stop("Functray quit").await;
        while self.turns.available_permits() < self.size {
            tokio::time::sleep(Duration::from_millis(2)).await;
        }
    }

    pub(super) fn is_closed(&self) -> bool {
        self.turns.is_closed()
    }

    /// `told` is a client whose own result says so.
    pub(super) fn note_loss(&self, why: &str, told: Option<&Client>) {
        let told = told.map(|client| client.id.clone()).into_iter().collect();
        self.state.lock().loss = Some(Loss { time: Instant::now(), why: why.to_owned(), told });
        (self.changed)();
    }

    /// What the client has not yet been told about a lost workspace.
    pub(super) fn news_for(&self, client: &Client) -> Option<String> {
        let mut state = self.state.lock();
        let loss = state
            .loss
            .as_mut()
            .filter(|loss| loss.time > client.since && !loss.told.contains(&client.id))?;
        loss.told.insert(client.id.clone());
        Some(format!(
            "Note: {} was restarted because {}, so {} lost.",
            self.id.name(),
            loss.why,
            self.id.what_is_kept()
        ))
    }

    fn put_back(self: &Arc<Self>, worker: Worker) {
        let mut state = self.state.lock();
        state.idle.push((worker, Instant::now()));
        if state.idle.len() > 1 && !std::mem::replace(&mut state.trimming, true) {
            tokio::spawn(self.clone().trim_spares());
        }
    }

    async fn trim_spares(self: Arc<Self>) {
        loop {
            tokio::time::sleep(SPARE_IDLE_TIME / 3).await;
            let mut state = self.state.lock();
            while state.idle.len() > 1 && state.idle[0].1.elapsed() >= SPARE_IDLE_TIME {
                tokio::spawn(state.idle.remove(0).0.finish());
            }
            state.trimming = state.idle.len() > 1;
            if !state.trimming {
                return;
            }
        }
    }
}

impl Turn {
    /// Starts a worker if the turn has none. Only Python needs the `source`.
    pub async fn start(
        &mut self,
        source: Option<&Arc<LoadedSource>>,
        setup: &Arc<Setup>,
        progress: &Progress,
    ) -> Result<()> {
        if self.worker.is_some() {
            return Ok(());
        }
        // Boxed, as are the other rare steps of a call, to keep its future cheap to move.
        Box::pin(self.start_worker(source, setup, progress)).await
    }

    async fn start_worker(
        &mut self,
        source: Option<&Arc<LoadedSource>>,
        setup: &Arc<Setup>,
        progress: &Progress,
    ) -> Result<()> {
        let pool = &self.pool;
        let start = async {
            match (pool.id.matlab_kind(), source) {
                (Some(kind), _) => {
                    Ok(Worker::Matlab(MatlabWorker::start(kind, setup).await?.into()))
                }
                (None, Some(source)) => {
                    Ok(Worker::Python(PythonWorker::start(source, setup).await?.into()))
                }
                (None, None) => Err(Error::not_found("That source is no longer served.")),
            }
        };
        progress.report(format!("Starting {}", pool.id.name()));
        pool.state.lock().starting += 1;
        (pool.changed)();
        let started = self.stop.run_until_cancelled(start).await;
        pool.state.lock().starting -= 1;
        (pool.changed)();
        let stopped = || {
            Error::new(
                ErrorCode::Engine,
                format!("{} was stopped while it was starting.", pool.id.name()),
            )
        };
        self.worker = Some(started.ok_or_else(stopped)??);
        Ok(())
    }
}

impl Drop for Turn {
    fn drop(&mut self) {
        if let Some(worker) = self.worker.take().filter(|_| !self.stop.is_cancelled()) {
            self.pool.put_back(worker);
        }
    }
}
