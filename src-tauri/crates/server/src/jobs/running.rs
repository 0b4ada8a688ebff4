//! Makes a job of a call, and sees it through to its record.

use std::{
    sync::Arc,
    time::{Duration, Instant},
};

use functray_base::{Outcome, Redactor, Result, limits::MB, random_hex, text::shorten};
use scopeguard::ScopeGuard;
use tokio::{
    sync::oneshot,
    time::{sleep, timeout},
};
use tokio_util::sync::CancellationToken;

use super::{CUT_OFF, JobReport, JobState, JobStatus, Jobs, Live, POLL_INTERVAL};
use crate::{
    Event, Server,
    calls::{Call, CallStatus},
    store::{
        State,
        activity::{Activity, Runner},
    },
    tools::Answer,
};

const UNSAVED_JOBS: usize = 1_000;
const UNSAVED_BYTES: usize = 64 * MB;
const SECRETS_HIDDEN: &str = "Note: this is the saved copy of the result, in which `[hidden]` \
                              stands for a token or an `env` value.";

pub enum Submission {
    Answered(Answer),
    Job(JobStatus),
}

impl Server {
    /// Makes a job of the call, unless it is refused. One that ends within `answer_within` is
    /// answered as usual. Dropping the future cancels a call that is not yet a job.
    pub(crate) async fn submit_job(
        self: &Arc<Self>,
        call: Call,
        answer_within: Option<Duration>,
    ) -> Submission {
        let submitted = Instant::now();
        let progress = call.progress.clone();
        let id = self.submit(call);
        let on_leaving = scopeguard::guard((), |()| self.calls.abandon(id));
        self.calls.checked(id).await;
        if let Some(answer_within) = answer_within {
            let _ = timeout(answer_within, self.calls.outcome(id)).await;
        }
        ScopeGuard::into_inner(on_leaving);

        let job = format!("j{}", random_hex(5));
        let stays_a_call = |outcome| answer_within.is_some() || outcome == Outcome::Refused;
        let Some(call) = self.calls.detach(id, &job, stays_a_call) else {
            return Submission::Answered(self.calls.wait(id).await);
        };
        let status = first_status(job, call, &self.workspace.snapshot().state);
        let live = Live { call: id, status, submitted, progress, ended: CancellationToken::new() };
        let (tell, told) = oneshot::channel();
        self.jobs.supervisors.spawn(self.clone().supervise(live, answer_within.is_some(), tell));
        told.await.unwrap_or_else(|_| {
            Submission::Answered(Answer::error("Functray failed. See its log."))
        })
    }

    async fn supervise(
        self: Arc<Self>,
        live: Live,
        caller_waits: bool,
        tell: oneshot::Sender<Submission>,
    ) {
        let Self { jobs, calls, workspace, .. } = &*self;
        let mut snapshots = workspace.snapshots();
        let first = snapshots.borrow_and_update().clone();
        let (mut states, transient) = (vec![first.state.clone()], !first.settings.history);
        drop(first);
        if let Err(fault) = jobs.begin(&live, transient).await {
            if !caller_waits {
                calls.cancel(live.call);
            }
            let mut answer = calls.wait(live.call).await;
            answer.add_note(format!("Note: the call could not be made a job. {fault}"));
            return drop(tell.send(Submission::Answered(answer)));
        }
        let _ = tell.send(Submission::Job(jobs.status_of(live.clone())));
        self.events.send(Event::Calls);

        // The result may hold a secret that was set and removed while the job lasted.
        let outcome = loop {
            tokio::select! {
                outcome = calls.outcome(live.call) => break outcome,
                Ok(()) = snapshots.changed() => {
                    states.push(snapshots.borrow_and_update().state.clone());
                    states.dedup_by(|one, other| Arc::ptr_eq(one, other));
                }
            }
        };
        let is_cut_off = calls.is_cut_off(live.call);
        let mut answer = calls.wait(live.call).await;
        let state = match outcome {
            Outcome::Ok => JobState::Done,
            _ if is_cut_off => JobState::Interrupted,
            Outcome::Cancelled => JobState::Cancelled,
            Outcome::Failed | Outcome::Refused | Outcome::TimedOut => JobState::Failed,
        };
        if state == JobState::Interrupted {
            // The engine's word, for which a quit is a cancel, gives way. Output and notes stay.
            if let Some(at) = answer.texts.iter().rposition(|text| !text.starts_with("Note: ")) {
                answer.texts.remove(at);
            }
            answer.texts.push(CUT_OFF.to_owned());
        }
        let status = JobStatus { state, output: String::new(), ..jobs.status_of(live.clone()) };
        let now = workspace.current().await.unwrap_or_else(|_| workspace.snapshot());
        states.push(now.state.clone());
        let keeps_results = !transient && now.settings.history && now.settings.record_arguments;
        let to_save = keeps_results.then(|| without_secrets(&answer, &states));
        jobs.end(status, answer, to_save).await;
        live.ended.cancel();
        self.events.send(Event::Calls);
    }
}

impl Jobs {
    /// Waits until the end of every job is saved.
    pub(crate) async fn close(&self) {
        self.supervisors.close();
        self.supervisors.wait().await;
        if self.runner.lock().take().is_some() {
            let _ = self.with_store(Activity::settle_jobs).await;
        }
    }

    async fn begin(self: &Arc<Self>, live: &Live, transient: bool) -> Result<()> {
        let (jobs, status) = (self.clone(), live.status.clone());
        self.with_store(move |store| store.add_job(&status, &jobs.runner_id()?, transient)).await?;
        let mut memory = self.memory.lock();
        memory.live.insert(live.status.job.clone(), live.clone());
        if !std::mem::replace(&mut memory.is_polling, true) {
            tokio::spawn(self.clone().poll());
        }
        Ok(())
    }

    /// It blocks.
    fn runner_id(&self) -> Result<String> {
        let mut runner = self.runner.lock();
        let registered = runner.take().map_or_else(|| Runner::register(&self.home), Ok)?;
        Ok(runner.insert(registered).id.clone())
    }

    async fn end(&self, status: JobStatus, answer: Answer, to_save: Option<Answer>) {
        let is_whole = to_save.as_ref().is_some_and(|copy| copy.texts == answer.texts);
        let ended = status.clone();
        let saved = self.with_store(move |store| store.end_job(&ended, to_save.as_ref())).await;
        if let Err(fault) = &saved {
            tracing::warn!(
                "The result of job {} will be lost when Functray quits. {fault}",
                status.job
            );
        }
        let mut memory = self.memory.lock();
        memory.live.remove(&status.job);
        if !is_whole || saved.is_err() {
            let unsaved = &mut memory.unsaved;
            let mut bytes = unsaved.iter().map(size).sum::<usize>();
            while (unsaved.len() >= UNSAVED_JOBS || bytes > UNSAVED_BYTES)
                && let Some(oldest) = unsaved.pop_front()
            {
                bytes -= size(&oldest);
            }
            unsaved.push_back(JobReport { status: status.clone(), answer: Some(answer) });
        }
        let _ = self.endings.send(status);
    }

    /// While there are live jobs, saves their states for other processes, and heeds their cancels.
    async fn poll(self: Arc<Self>) {
        loop {
            sleep(POLL_INTERVAL).await;
            let Some(changes) = self.changed_states() else { return };
            let Some(runner) = self.runner.lock().as_ref().map(|it| it.id.clone()) else { return };
            let exchange = self.with_store(move |store| {
                changes.iter().try_for_each(|(job, state)| store.set_job_state(job, *state))?;
                store.interrupts(&runner)
            });
            for (job, interrupt) in exchange.await.unwrap_or_default() {
                self.interrupt_here(&job, interrupt);
            }
        }
    }

    /// `None` ends the polling.
    fn changed_states(&self) -> Option<Vec<(String, JobState)>> {
        let mut memory = self.memory.lock();
        memory.is_polling = !memory.live.is_empty();
        let changes = memory.live.values_mut().filter_map(|Live { call, status, .. }| {
            let state = JobState::from(&self.calls.status(*call)?.state);
            (std::mem::replace(&mut status.state, state) != state)
                .then(|| (status.job.clone(), state))
        });
        let changes = changes.collect();
        memory.is_polling.then_some(changes)
    }
}

fn first_status(job: String, call: CallStatus, state: &State) -> JobStatus {
    JobStatus {
        job,
        agent: shorten(&Redactor::new(state.secrets()).redact(&call.agent), 200).into_owned(),
        function: call.function,
        token: call.token,
        started: call.started,
        state: (&call.state).into(),
        elapsed: None,
        output: String::new(),
    }
}

fn without_secrets(answer: &Answer, states: &[Arc<State>]) -> Answer {
    let secrets = Redactor::new(states.iter().flat_map(|state| state.secrets()));
    let texts = answer.texts.iter().map(|text| secrets.redact(text)).collect();
    let mut copy = Answer { texts, ..answer.clone() };
    let structure = answer.structured.as_ref().map(ToString::to_string).unwrap_or_default();
    if copy.texts != answer.texts || secrets.redact(&structure) != structure {
        // The texts say all that the structure does, and a number with a part hidden is no JSON.
        copy.structured = None;
        copy.add_note(SECRETS_HIDDEN.to_owned());
    }
    copy
}

fn size(report: &JobReport) -> usize {
    let parts = report.answer.iter().flat_map(|answer| answer.texts.iter().chain(&answer.images));
    parts.map(String::len).sum()
}
