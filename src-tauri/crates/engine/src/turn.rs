//! Runs one call on one worker, and decides when to interrupt the worker and when to end it.

use std::{future::pending, sync::Arc, time::Duration};

use functray_base::{Error, ErrorCode, Outcome, Value};
use tokio::{sync::OwnedSemaphorePermit, time::sleep};
use tokio_util::sync::CancellationToken;

use crate::{
    Client, Delivery, Environment, Failure, Holding, Invocation, Progress, Reply,
    generation::{Generation, next_number},
    output::{Output, last_words},
    pool::{Life, Pool, Ready, Slot},
    worker::{Keeping, WorkerError},
};

/// How long an interrupted function has to return before a timeout or Stop ends its engine.
const GRACE: Duration = Duration::from_secs(2);
/// However short its timeout, a call waits this long for its engine to start.
const START_ALLOWANCE: Duration = Duration::from_secs(10);

/// The right to run one call, with the worker to run it on.
pub struct Turn {
    pub(crate) pool: Arc<Pool>,
    pub(crate) slot: Option<Slot>,
    /// Cancelled when the whole engine is stopped.
    pub(crate) stop: CancellationToken,
    /// It was not had at once, so what was checked before may have changed.
    pub waited: bool,
    pub(crate) _permit: OwnedSemaphorePermit,
}

/// The ways to end a call early.
#[derive(Clone, Default)]
pub struct Controls {
    /// Interrupts the function, or lets it finish where that is not safe.
    pub cancel: CancellationToken,
    /// Interrupts it, and ends the engine if it goes on.
    pub stop: CancellationToken,
}

#[derive(Debug)]
pub struct Completion {
    pub reply: Reply,
    pub outcome: Outcome,
    /// For the client, about how the call ran and what became of its engine.
    pub notes: Vec<String>,
    /// The result, where the worker has kept it.
    pub holding: Option<Holding>,
}

/// Why a call was asked to end early. It prints so as to follow "The call".
#[derive(Clone, Copy, derive_more::Display)]
enum Interruption {
    #[display("was cancelled")]
    Cancelled,
    #[display("was stopped by the user")]
    Stopped,
    #[display("timed out after {} s", _0.as_secs_f64())]
    TimedOut(Duration),
}

impl Turn {
    /// Starts a worker if the turn has none.
    pub async fn start(
        &mut self,
        environment: &Environment,
        timeout: Option<Duration>,
        controls: &Controls,
        progress: &Progress,
    ) -> Result<(), Box<Completion>> {
        let name = self.pool.id.name();
        let is_left_over =
            matches!(&self.slot, Some(Slot::Starting(launch)) if launch.is_finished());
        let slot = self.slot.get_or_insert_with(|| self.pool.launch(environment));
        let Slot::Starting(launch) = slot else { return Ok(()) };
        progress.report(format!("Starting {name}"));
        let stopped = || format!("{name} was stopped while it was starting.");
        let overdue = |how: Interruption| {
            let message = format!(
                "The call {how} while {name} was starting, and did not run. {name} goes on starting."
            );
            Err(Box::new(Completion::failure(how.outcome(), message)))
        };
        let launched = tokio::select! {
            biased;
            () = controls.stop.cancelled() => Err((Outcome::Cancelled, stopped())),
            () = self.stop.cancelled() => Err((Outcome::Failed, stopped())),
            launched = launch => match launched {
                Ok(launched) => launched.map_err(|fault| (Outcome::Failed, fault.message)),
                Err(panic) => Err((Outcome::Failed, format!("Functray failed: {panic}"))),
            },
            () = controls.cancel.cancelled() => return overdue(Interruption::Cancelled),
            limit = expire(timeout.map(|limit| limit.max(START_ALLOWANCE))) => {
                return overdue(Interruption::TimedOut(limit));
            }
        };
        self.slot = None;
        match launched {
            Ok(worker) => {
                let generation = Generation::new(environment.pool());
                tracing::info!(generation = generation.number, "{name} is ready");
                self.slot = Some(Slot::Ready(Ready { worker, life: Life(generation) }));
                Ok(())
            }
            // The cause of a failure that nobody waited for may be gone by now.
            Err(_) if is_left_over => {
                Box::pin(self.start(environment, timeout, controls, progress)).await
            }
            Err((outcome, message)) => Err(Box::new(Completion::failure(outcome, message))),
        }
    }

    /// `overdue` is told at once when an attached worker's call overruns. This goes on to its end.
    pub async fn run(
        mut self,
        invocation: &Invocation,
        client: &Client,
        controls: &Controls,
        progress: &Progress,
        overdue: impl Fn(Completion) + Sync,
    ) -> Completion {
        let Invocation { environment, timeout, .. } = invocation;
        let output = Output::new(progress.clone());
        loop {
            if let Err(failure) = self.start(environment, *timeout, controls, progress).await {
                return *failure;
            }
            let Some(Slot::Ready(mut ready)) = self.slot.take() else { continue };
            if self.waited {
                progress.report("Running");
            }
            let generation = ready.life.0.clone();
            let holds = matches!(invocation.delivery, Delivery::Outline { holds: true, .. });
            let slot = if holds { next_number() } else { 0 };
            let keeping = Keeping { slot, released: generation.take_released() };
            let (replied, interruption) =
                self.supervise(&mut ready, invocation, &keeping, &output, controls, &overdue).await;
            if let Some(Err(WorkerError::Stale { reason, has_state })) = replied {
                Slot::Ready(ready).close(reason, has_state).await;
                if environment.worker.is_none() {
                    continue;
                }
                client.forget(&generation);
                return Completion::failure(Outcome::Failed, generation.handles_lost().message);
            }

            // After an interrupt the slot may be filled or not, so it is released all the same.
            let may_hold = match &replied {
                Some(Ok(reply)) => matches!(reply.value, Some(Value::Summary(_))),
                Some(Err(WorkerError::Interrupted | WorkerError::Failed(_))) => true,
                _ => false,
            };
            let holding = (holds && may_hold).then(|| generation.holding(slot));
            let news = client.visit(&generation);
            let printed = output.take();
            let mut completion = match replied {
                Some(Err(WorkerError::Died(how))) => {
                    let texts = invocation.arguments.texts();
                    let last_words = last_words(&printed, &environment.setup, &texts);
                    tracing::info!(last_words, "{} {how}", self.pool.id.name());
                    generation.end(&format!("it {how}"), true);
                    client.forget(&generation);
                    self.lost(
                        format!("{} {how} during the call", self.pool.id.name()),
                        interruption,
                    )
                }
                None => self.ended(&generation, interruption),
                Some(replied) => {
                    self.slot = Some(Slot::Ready(ready));
                    self.answered(replied, interruption)
                }
            };
            completion.reply.output.insert_str(0, &printed);
            completion.notes.extend(news);
            completion.holding = holding;
            return completion;
        }
    }

    /// With no reply, the worker must be ended.
    async fn supervise(
        &mut self,
        Ready { worker, .. }: &mut Ready,
        invocation: &Invocation,
        keeping: &Keeping,
        output: &Output,
        controls: &Controls,
        overdue: &impl Fn(Completion),
    ) -> (Option<Result<Reply, WorkerError>>, Option<Interruption>) {
        let is_attached = worker.is_attached();
        let interrupt = controls.cancel.child_token();
        let mut interruption = None;
        let overrun = async {
            let how = *interruption.insert(tokio::select! {
                limit = expire(invocation.timeout) => Interruption::TimedOut(limit),
                () = controls.stop.cancelled() => Interruption::Stopped,
            });
            interrupt.cancel();
            sleep(GRACE).await;
            if is_attached {
                let message = format!("The call {how}, and goes on in {}.", self.pool.id.name());
                overdue(Completion::failure(how.outcome(), message));
                pending::<()>().await;
            }
        };
        let replied = tokio::select! {
            biased;
            replied = worker.call(invocation, keeping, output, &interrupt) => Some(replied),
            () = overrun => None,
            () = self.stop.cancelled() => None,
        };
        let stopped = controls.stop.is_cancelled().then_some(Interruption::Stopped);
        let cancelled = controls.cancel.is_cancelled().then_some(Interruption::Cancelled);
        (replied, interruption.or(stopped).or(cancelled))
    }

    fn answered(
        &self,
        replied: Result<Reply, WorkerError>,
        interruption: Option<Interruption>,
    ) -> Completion {
        match (replied, interruption) {
            (Ok(reply), Some(how @ Interruption::TimedOut(_))) if reply.error.is_none() => {
                let note = format!("Note: the call {how}, but then returned by itself.");
                Completion { notes: vec![note], ..reply.into() }
            }
            (_, Some(how)) => {
                let message = format!("The call {how}. {} is still running.", self.pool.id.name());
                Completion::failure(how.outcome(), message)
            }
            (Ok(reply), None) => reply.into(),
            (Err(WorkerError::Failed(failure)), None) => {
                Reply { error: Some(failure), ..Reply::default() }.into()
            }
            (Err(_), None) => Completion::failure(Outcome::Failed, "The call was interrupted."),
        }
    }

    fn ended(&self, generation: &Generation, interruption: Option<Interruption>) -> Completion {
        let name = self.pool.id.name();
        let (reason, what) = match interruption {
            _ if self.pool.is_closed() => (
                "Functray quit".to_owned(),
                "Functray quit during the call, which was not run again".to_owned(),
            ),
            Some(how) if !self.stop.is_cancelled() => {
                (format!("a call {how}"), format!("The call {how}, and {name} had to be ended"))
            }
            _ => ("the user stopped it".to_owned(), format!("{name} was stopped during the call")),
        };
        generation.end(&reason, true);
        self.lost(what, interruption)
    }

    fn lost(&self, what: String, interruption: Option<Interruption>) -> Completion {
        let engine = &self.pool.id;
        (self.pool.changed)();
        Completion::failure(
            interruption.map_or(Outcome::Failed, Interruption::outcome),
            format!(
                "{what}, so {}. The next call starts {} again.",
                engine.what_is_lost(),
                engine.name()
            ),
        )
    }
}

impl Drop for Turn {
    fn drop(&mut self) {
        match self.slot.take() {
            Some(slot) if !self.stop.is_cancelled() => self.pool.put_back(slot),
            Some(Slot::Ready(ready)) => ready.life.0.end("the user stopped it", true),
            _ => {}
        }
    }
}

impl Completion {
    fn failure(outcome: Outcome, message: impl Into<String>) -> Self {
        let error = Some(Failure { message: message.into(), frames: Vec::new() });
        Self { outcome, ..Reply { error, ..Reply::default() }.into() }
    }

    /// For a request that is one step of a call.
    pub fn into_result(self) -> Result<(Value, Option<Holding>), Error> {
        match self.reply.error {
            Some(_) => Err(self.into_error()),
            None => Ok((self.reply.value.unwrap_or_default(), self.holding)),
        }
    }

    pub(crate) fn into_error(self) -> Error {
        Error::new(ErrorCode::Engine, self.reply.error.unwrap_or_default().message)
    }
}

impl From<Reply> for Completion {
    fn from(reply: Reply) -> Self {
        let outcome = if reply.error.is_some() { Outcome::Failed } else { Outcome::Ok };
        Self { reply, outcome, notes: Vec::new(), holding: None }
    }
}

impl Interruption {
    fn outcome(self) -> Outcome {
        match self {
            Self::TimedOut(_) => Outcome::TimedOut,
            Self::Cancelled | Self::Stopped => Outcome::Cancelled,
        }
    }
}

/// Gives the limit once it has passed. With none, it never ends.
async fn expire(limit: Option<Duration>) -> Duration {
    let Some(limit) = limit else { return pending().await };
    sleep(limit).await;
    limit
}
