//! A job is a call whose caller does not cancel it on leaving, with a record in the home.
//!
//! Only its runner, the process that took the call, ever runs it, and its arguments are not stored.
//! So no job can run twice. Every process of the home can read it, wait for it and cancel it.

mod running;
mod status;

use std::{
    collections::{HashMap, VecDeque},
    sync::{Arc, atomic::AtomicBool},
    time::{Duration, Instant},
};

use functray_base::{Error, Home, Result, text::shorten, unix_now};
use functray_engine::Progress;
use parking_lot::Mutex;
pub use running::Submission;
pub use status::{Interrupt, JobQuery, JobReport, JobState, JobStatus};
use tokio::{
    sync::broadcast,
    time::{sleep, timeout},
};
use tokio_util::{sync::CancellationToken, task::TaskTracker};

use crate::{
    Events,
    calls::Calls,
    store::activity::{Activity, Runner},
    tools::Answer,
    unblock,
};

/// How often the processes of a home look at what the others have saved, while that matters.
const POLL_INTERVAL: Duration = Duration::from_millis(250);
/// Long enough for a function to notice a cancel, and for Stop to end its engine.
const HALT_WAIT: Duration = Duration::from_secs(4);

const CUT_OFF: &str = "The job was cut off, because Functray quit or crashed. Its function may have \
                       run in part. It will not be run again.";
const NOT_KEPT: &str = "The job has ended, but its result was not kept. With the history off, or its \
                        arguments and results, only the Functray process that ran a job has its result.";

pub struct Jobs {
    home: Home,
    calls: Arc<Calls>,
    /// From this process's first job on.
    runner: Mutex<Option<Runner>>,
    memory: Mutex<Memory>,
    /// A sweep that ends all at once must not take a thread for each job, to fight over the database.
    store_turn: tokio::sync::Mutex<()>,
    /// One for each live job, until its end is saved.
    supervisors: TaskTracker,
    endings: broadcast::Sender<JobStatus>,
    /// Set by the home's owner. Any other process ends with its one connection.
    pub outlive_connections: AtomicBool,
}

#[derive(Default)]
struct Memory {
    live: HashMap<String, Live>,
    /// The ended jobs of which the home has less than the whole, the oldest first.
    unsaved: VecDeque<JobReport>,
    is_polling: bool,
}

/// A job of this process whose end has not been saved.
#[derive(Clone)]
struct Live {
    call: u64,
    /// As it was last saved.
    status: JobStatus,
    submitted: Instant,
    progress: Progress,
    ended: CancellationToken,
}

impl Jobs {
    pub(crate) fn new(home: Home, calls: Arc<Calls>) -> Self {
        Self {
            home,
            calls,
            runner: Mutex::default(),
            memory: Mutex::default(),
            store_turn: tokio::sync::Mutex::default(),
            supervisors: TaskTracker::new(),
            endings: broadcast::Sender::new(64),
            outlive_connections: AtomicBool::default(),
        }
    }

    /// For a process that runs none itself.
    pub fn of_others(home: Home) -> Self {
        Self::new(home, Arc::new(Calls::new(Events::default())))
    }

    /// Yields each job of this process as it ends.
    pub fn endings(&self) -> broadcast::Receiver<JobStatus> {
        self.endings.subscribe()
    }

    /// Everyone's, newest first.
    pub async fn list(&self) -> Result<Vec<JobStatus>> {
        let saved = self.with_store(Activity::jobs).await?;
        Ok(saved.into_iter().map(|saved| self.freshen(saved)).collect())
    }

    /// Anyone's job. `progress` hears its output during the wait.
    pub async fn check(&self, query: &JobQuery, progress: &Progress) -> Result<JobReport> {
        let JobQuery { job, wait, interrupt } = query;
        let mut wait = *wait;
        if let Some(interrupt) = *interrupt {
            self.interrupt(job, interrupt).await?;
            wait = wait.max(HALT_WAIT);
        }
        if !wait.is_zero() {
            timeout(wait, self.ended(job, progress)).await.unwrap_or(Ok(()))?;
        }
        let status = self.status(job).await?;
        let answer = match status.state.has_ended() {
            true => Some(self.answer(&status).await?),
            false => None,
        };
        Ok(JobReport { status, answer })
    }

    pub(crate) async fn status(&self, job: &str) -> Result<JobStatus> {
        if let Some(live) = self.live(job) {
            return Ok(self.status_of(live));
        }
        let id = job.to_owned();
        let saved = self.with_store(move |store| store.job(&id)).await?;
        Ok(self.freshen(saved.ok_or_else(|| no_such_job(job))?))
    }

    async fn answer(&self, JobStatus { job, state, .. }: &JobStatus) -> Result<Answer> {
        if let Some(answer) = self.unsaved(job, |report| report.answer.clone()).flatten() {
            return Ok(answer);
        }
        let job = job.clone();
        let saved = self.with_store(move |store| store.job_answer(&job)).await?;
        Ok(saved.unwrap_or_else(|| {
            Answer::error(if *state == JobState::Interrupted { CUT_OFF } else { NOT_KEPT })
        }))
    }

    async fn ended(&self, job: &str, progress: &Progress) -> Result<()> {
        let Some(live) = self.live(job) else {
            while !self.status(job).await?.state.has_ended() {
                sleep(POLL_INTERVAL).await;
            }
            return Ok(());
        };
        let mut updates = live.progress.updates();
        let mut output = Some(live.progress.latest());
        while let Some(line) = output {
            progress.report(line);
            output = live.ended.run_until_cancelled(updates.next()).await;
        }
        Ok(())
    }

    async fn interrupt(&self, job: &str, interrupt: Interrupt) -> Result<()> {
        if !self.interrupt_here(job, interrupt) {
            let job = job.to_owned();
            self.with_store(move |store| store.interrupt_job(&job, interrupt)).await?;
        }
        Ok(())
    }

    /// Returns whether this process runs the job.
    fn interrupt_here(&self, job: &str, interrupt: Interrupt) -> bool {
        let Some(Live { call, .. }) = self.live(job) else { return false };
        match interrupt {
            Interrupt::Cancel => self.calls.cancel(call),
            Interrupt::Stop => self.calls.stop(call),
        }
        true
    }

    /// Adds what the home does not have.
    fn freshen(&self, mut saved: JobStatus) -> JobStatus {
        if saved.state.has_ended() {
            return saved;
        }
        if let Some(live) = self.live(&saved.job) {
            return self.status_of(live);
        }
        saved.elapsed = Some((unix_now() - saved.started).max(0) as f64);
        self.unsaved(&saved.job, |report| report.status.clone()).unwrap_or(saved)
    }

    fn status_of(&self, live: Live) -> JobStatus {
        let call = self.calls.status(live.call);
        JobStatus {
            state: call.map_or(JobState::Running, |call| (&call.state).into()),
            elapsed: Some((live.submitted.elapsed().as_secs_f64() * 10.0).round() / 10.0),
            output: live.progress.latest(),
            ..live.status
        }
    }

    fn live(&self, job: &str) -> Option<Live> {
        self.memory.lock().live.get(job).cloned()
    }

    fn unsaved<T>(&self, job: &str, read: impl FnOnce(&JobReport) -> T) -> Option<T> {
        self.memory.lock().unsaved.iter().find(|report| report.status.job == job).map(read)
    }

    async fn with_store<T: Send + 'static>(
        &self,
        work: impl FnOnce(&Activity) -> Result<T> + Send + 'static,
    ) -> Result<T> {
        let _turn = self.store_turn.lock().await;
        let home = self.home.clone();
        unblock(move || work(&Activity::open(&home)?)).await
    }
}

pub(crate) fn no_such_job(job: &str) -> Error {
    Error::not_found(format!(
        "There is no job `{}`. Old jobs are forgotten, and so are all that have ended when the history is cleared.",
        shorten(job, 80)
    ))
}
