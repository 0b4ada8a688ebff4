//! Runs one job on a turn, and decides when to interrupt the worker and when to end it.

use std::{future::pending, time::Duration};

use functray_catalog::SourceKind;
use tokio::time::sleep;
use tokio_util::sync::CancellationToken;

use super::{Client, Job, Progress, Reply, pool::Turn, process::Died};
use crate::store::activity::Outcome;

/// How long an interrupted function has to return before a timeout or Stop ends its engine.
const GRACE: Duration = Duration::from_secs(2);

/// The ways to end a call early.
#[derive(Clone, Default)]
pub(crate) struct Controls {
    /// Interrupts the function, or lets it finish where that is not safe.
    pub cancel: CancellationToken,
    /// Interrupts it, and ends the engine if it goes on.
    pub stop: CancellationToken,
}

pub(crate) struct Run {
    pub reply: Reply,
    pub outcome: Outcome,
    /// For the client, about the engine rather than this call.
    pub note: Option<String>,
}

/// Why a worker was ended in mid-call.
enum Ending {
    Died(String),
    Forced,
    EngineStopped,
}

/// How a call was asked to end early, worded to follow "The call".
type CutShort = (Outcome, String);

impl Controls {
    fn cut_short(&self) -> Option<CutShort> {
        let how = if self.stop.is_cancelled() {
            "was stopped by the user"
        } else {
            self.cancel.is_cancelled().then_some("was cancelled")?
        };
        Some((Outcome::Cancelled, how.to_owned()))
    }
}

impl Turn {
    pub async fn run(
        mut self,
        job: &Job,
        client: &Client,
        controls: &Controls,
        progress: &Progress,
    ) -> Run {
        let keeps_state = job.source.source.kind != SourceKind::Scripts;
        loop {
            if let Err(fault) = self.start(Some(&job.source), &job.setup, progress).await {
                return Run {
                    reply: Reply::failure(fault.message),
                    outcome: Outcome::Failed,
                    note: None,
                };
            }
            if self.waited {
                progress.report("Running");
            }
            let note = self.pool.news_for(client).filter(|_| keeps_state);
            let (reply, outcome) = self.attempt(job, client, controls, progress).await;
            // Nothing has run on a stale worker, so the job can safely go to a new one.
            let Some(stale) = self.worker.take_if(|_| reply.stale) else {
                return Run { reply, outcome, note };
            };
            Box::pin(stale.finish()).await;
            if reply.had_state {
                self.pool.note_loss("its code or settings changed", None);
            }
        }
    }

    async fn attempt(
        &mut self,
        job: &Job,
        client: &Client,
        controls: &Controls,
        progress: &Progress,
    ) -> (Reply, Outcome) {
        let Some(worker) = &mut self.worker else { return (Reply::default(), Outcome::Failed) };
        let interrupt = controls.cancel.child_token();
        let mut timed_out = None;
        let force = async {
            tokio::select! {
                limit = expire(job.function.declaration.timeout) => timed_out = Some(limit),
                () = controls.stop.cancelled() => {}
            }
            interrupt.cancel();
            sleep(GRACE).await;
        };
        worker.process().listen(progress);
        let ended = tokio::select! {
            biased;
            reply = worker.call(job, &interrupt) => reply.map_err(|Died(how)| Ending::Died(how)),
            () = force => Err(Ending::Forced),
            () = self.stop.cancelled() => Err(Ending::EngineStopped),
        };
        let printed = worker.process().take_printed();

        let timed_out = timed_out
            .map(|limit| (Outcome::TimedOut, format!("timed out after {} s", limit.as_secs_f64())));
        let (mut reply, outcome) = match (ended, timed_out.or_else(|| controls.cut_short())) {
            (Err(ending), cut_short) => self.lose_worker(ending, cut_short, client),
            (Ok(reply), _) if reply.stale => (reply, Outcome::Failed),
            (Ok(_), Some((outcome, how))) => {
                let engine = self.pool.id.name();
                (Reply::failure(format!("The call {how}. {engine} is still running.")), outcome)
            }
            (Ok(reply), None) if reply.interrupted => {
                (Reply::failure("The call was interrupted.".to_owned()), Outcome::Failed)
            }
            (Ok(reply), None) if reply.error.is_some() => (reply, Outcome::Failed),
            (Ok(reply), None) => (reply, Outcome::Ok),
        };
        reply.output.insert_str(0, &printed);
        (reply, outcome)
    }

    fn lose_worker(
        &mut self,
        ending: Ending,
        cut_short: Option<CutShort>,
        client: &Client,
    ) -> (Reply, Outcome) {
        self.worker = None;
        let (engine, kept) = (self.pool.id.name(), self.pool.id.what_is_kept());
        let (outcome, how) = cut_short.unwrap_or((Outcome::Failed, String::new()));
        let what = match ending {
            Ending::Died(how) => {
                self.pool.note_loss(&format!("it {how}"), Some(client));
                format!("{engine} {how} during the call")
            }
            Ending::Forced => {
                self.pool.note_loss(&format!("a call {how}"), None);
                format!("The call {how}, and {engine} had to be ended")
            }
            Ending::EngineStopped if self.pool.is_closed() => {
                "Functray quit during the call, which was not run again".to_owned()
            }
            Ending::EngineStopped => format!("{engine} was stopped during the call"),
        };
        let message = format!("{what}, so {kept} lost. The next call starts {engine} again.");
        (Reply::failure(message), outcome)
    }
}

/// Gives the limit once it has passed. With none, it never ends.
async fn expire(limit: Option<Duration>) -> Duration {
    let Some(limit) = limit else { return pending().await };
    sleep(limit).await;
    limit
}
