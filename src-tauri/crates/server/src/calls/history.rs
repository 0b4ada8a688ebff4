//! What the history and the log keep of a call.

use std::{sync::Arc, time::Instant};

use functray_base::{Outcome, text::start_of, unix_now};
use tracing::Instrument;

use super::Call;
use crate::{
    Server,
    access::Caller,
    store::{
        State,
        activity::{CallRecord, Recorder},
    },
    tools::Answer,
    workspace::Snapshot,
};

/// What must be noted as a call begins, since it is gone or changed by the end.
pub(super) struct Draft {
    time: i64,
    started: Instant,
    arguments: Option<String>,
    /// It may hold a secret that has since been changed or removed.
    pub ran_with: Arc<State>,
}

impl Draft {
    pub fn begin(call: &Call, Snapshot { settings, state, .. }: &Snapshot) -> Self {
        let arguments = (settings.history && settings.record_arguments).then(|| {
            start_of(Recorder::TEXT_BYTES, |to| Ok(serde_json::to_writer(to, &call.arguments)?)).0
        });
        Self { time: unix_now(), started: Instant::now(), arguments, ran_with: state.clone() }
    }
}

impl Server {
    /// Records that a request used the token.
    pub(crate) fn note_use(&self, caller: &Caller) {
        if let Some(token) = caller.token() {
            self.recorder.note_use(token, unix_now());
        }
    }

    /// Records a call that was turned away before it had a function and arguments.
    pub(crate) fn refuse(&self, call: Call, message: String) -> Answer {
        let answer = Answer::error(message);
        self.record(
            Draft::begin(&call, &self.workspace.snapshot()),
            call,
            &answer,
            Outcome::Refused,
        );
        answer
    }

    pub(super) fn record(&self, draft: Draft, call: Call, answer: &Answer, outcome: Outcome) {
        let elapsed = draft.started.elapsed();
        let log = async move {
            // The answer goes out first: this write takes a tenth of a small call's time.
            tokio::task::yield_now().await;
            tracing::info!(outcome = outcome.as_ref(), ?elapsed, "Ended");
        };
        tokio::spawn(log.in_current_span());
        self.note_use(&call.caller);
        let snapshot = self.workspace.snapshot();
        let in_full = snapshot.settings.record_arguments;
        if snapshot.settings.history {
            let record = CallRecord {
                id: 0,
                time: draft.time,
                token: call.caller.token().map(str::to_owned),
                agent: call.agent,
                function: call.function,
                arguments: draft.arguments.filter(|_| in_full),
                outcome,
                milliseconds: elapsed.as_secs_f64() * 1000.0,
                result: in_full.then(|| answer.text()),
            };
            self.recorder.record(record, [draft.ran_with, snapshot.state.clone()]);
        }
    }
}
