//! The one registry of calls. Activity, approvals, revocation and shutdown all read it.

mod attempt;
mod detaching;
mod history;
mod pipeline;
#[cfg(test)]
mod tests;
mod waiting;

use std::{collections::BTreeMap, panic::AssertUnwindSafe, sync::Arc};

pub(crate) use attempt::Attempt;
use functray_base::{Outcome, unix_now};
use functray_engine::{Controls, Progress};
use futures_util::{
    FutureExt,
    future::{JoinAll, join_all},
};
use parking_lot::Mutex;
pub use pipeline::Call;
use serde::Serialize;
use tokio::sync::oneshot;
use tokio_util::sync::{CancellationToken, WaitForCancellationFutureOwned};

use crate::{Event, Events, tools::Answer};

#[derive(Clone, Debug, Serialize)]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS))]
pub struct CallStatus {
    pub id: u64,
    pub function: String,
    pub agent: String,
    pub token: Option<String>,
    /// Seconds since 1970.
    pub started: i64,
    pub state: CallState,
    /// The id of the job that it has become.
    pub job: Option<String>,
}

#[derive(Clone, Debug, PartialEq, Serialize)]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS))]
#[serde(tag = "kind", rename_all = "kebab-case")]
pub enum CallState {
    Queued,
    AwaitingApproval {
        approval: Approval,
    },
    /// Also after a cancel, until the worker is ready for the next call.
    Running,
    /// Its answer has not been collected.
    Done,
}

/// What the user is asked.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS))]
pub struct Approval {
    /// The token's name.
    pub token: String,
    /// As indented JSON text, so that the window cannot round a number.
    pub arguments: String,
    /// What each handle, file and function among them stands for.
    pub references: Vec<String>,
}

pub struct Calls {
    records: Mutex<Records>,
    events: Events,
}

#[derive(Default)]
struct Records {
    last_id: u64,
    by_id: BTreeMap<u64, Record>,
}

struct Record {
    status: CallStatus,
    controls: Controls,
    progress: Progress,
    /// The user's word, while it is awaited. Only code in this process can give it.
    verdict: Option<oneshot::Sender<bool>>,
    /// Taken by the first answer: a cancel's may come before the function's.
    answerer: Option<oneshot::Sender<Answer>>,
    /// Taken by whoever waits.
    answer: Option<oneshot::Receiver<Answer>>,
    ended: CancellationToken,
    /// It has passed the rules and the check of its arguments.
    is_checked: bool,
    /// It had neither ended nor been cancelled when Functray began to quit.
    is_cut_off: bool,
    hold: Option<waiting::Hold>,
    /// To add to its answer.
    note: Option<String>,
    /// From its end on.
    outcome: Option<Outcome>,
}

impl Calls {
    pub(crate) fn new(events: Events) -> Self {
        Self { records: Mutex::default(), events }
    }

    /// Runs the call in a task of its own, so that it is seen through whatever its caller does.
    fn submit<Run>(
        self: &Arc<Self>,
        call: Call,
        run: impl FnOnce(u64, Call, Controls) -> Run,
    ) -> u64
    where
        Run: Future<Output = (Answer, Outcome)> + Send + 'static,
    {
        let (answerer, answer) = oneshot::channel();
        let controls = Controls::default();
        let mut records = self.records.lock();
        records.last_id += 1;
        let id = records.last_id;
        let record = Record {
            status: CallStatus {
                id,
                function: call.function.clone(),
                agent: call.agent.clone(),
                token: call.caller.token().map(str::to_owned),
                started: unix_now(),
                state: CallState::Queued,
                job: None,
            },
            controls: controls.clone(),
            progress: call.progress.clone(),
            verdict: None,
            answerer: Some(answerer),
            answer: Some(answer),
            ended: CancellationToken::new(),
            is_checked: false,
            is_cut_off: false,
            hold: None,
            note: None,
            outcome: None,
        };
        records.by_id.insert(id, record);
        drop(records);

        let run = AssertUnwindSafe(run(id, call, controls)).catch_unwind();
        let calls = self.clone();
        tokio::spawn(run.map(move |ended| {
            let panicked = |_| (Answer::error("Functray failed. See its log."), Outcome::Failed);
            let (mut answer, outcome) = ended.unwrap_or_else(panicked);
            calls.change(id, |record| {
                if let Some(note) = record.note.take() {
                    answer.add_note(note);
                }
                record.outcome = Some(outcome);
                record.answer_with(answer);
                record.status.state = CallState::Done;
                record.ended.cancel();
            })
        }));
        id
    }

    /// The call's answer, which only one may wait for. Dropping the future cancels the call.
    pub async fn wait(&self, id: u64) -> Answer {
        let unknown = || Answer::error("There is no such call.");
        let Some(answer) = self.change(id, |record| record.answer.take()).flatten() else {
            return unknown();
        };
        let on_leaving = scopeguard::guard((), |()| self.cancel(id));
        let answer = answer.await;
        scopeguard::ScopeGuard::into_inner(on_leaving);
        answer.unwrap_or_else(|_| unknown())
    }

    /// Of the calls that have not ended, the oldest first.
    pub fn statuses(&self) -> Vec<CallStatus> {
        let records = self.records.lock();
        let statuses = records.by_id.values().map(|record| &record.status);
        statuses.filter(|status| status.state != CallState::Done).cloned().collect()
    }

    pub fn progress(&self, id: u64) -> Option<Progress> {
        self.records.lock().by_id.get(&id).map(|record| record.progress.clone())
    }

    /// Answers at once. The function is interrupted, or left to finish where that is not safe.
    pub fn cancel(&self, id: u64) {
        self.change(id, |record| {
            record.answer_with(Answer::cancelled());
            record.controls.cancel.cancel();
        });
    }

    /// Interrupts the call, and ends its engine if it goes on.
    pub fn stop(&self, id: u64) {
        self.change(id, |record| {
            record.controls.stop.cancel();
            record.controls.cancel.cancel();
        });
    }

    /// A word on a call that no longer waits for one is ignored.
    pub fn approve(&self, id: u64, allow: bool) {
        self.change(id, |record| record.verdict.take().map(|verdict| verdict.send(allow)));
    }

    /// Resolves once those of the present calls that match have ended.
    pub fn ended(
        &self,
        matches: impl Fn(&CallStatus) -> bool,
    ) -> JoinAll<WaitForCancellationFutureOwned> {
        let records = self.records.lock();
        let matching = records.by_id.values().filter(|record| matches(&record.status));
        join_all(matching.map(|record| record.ended.clone().cancelled_owned()))
    }

    /// Unlike after a cancel, each caller hears what became of its call.
    pub(crate) fn interrupt_all(&self) {
        for record in self.records.lock().by_id.values_mut() {
            record.is_cut_off |= record.outcome.is_none() && !record.controls.cancel.is_cancelled();
            record.controls.cancel.cancel();
        }
    }

    fn change<T>(&self, id: u64, change: impl FnOnce(&mut Record) -> T) -> Option<T> {
        let mut records = self.records.lock();
        let record = records.by_id.get_mut(&id)?;
        let changed = change(record);
        if record.status.state == CallState::Done && record.answer.is_none() {
            records.by_id.remove(&id);
        }
        self.events.send(Event::Calls);
        Some(changed)
    }
}

impl Record {
    fn answer_with(&mut self, answer: Answer) {
        // Nobody is held up by a job, so it is answered only by its real end.
        let is_due = self.status.job.is_none() || self.outcome.is_some();
        if let Some(answerer) = self.answerer.take_if(|_| is_due) {
            let _ = answerer.send(answer);
        }
    }
}
