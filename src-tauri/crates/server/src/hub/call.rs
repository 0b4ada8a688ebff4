//! A call's way: rules, validation, approval, engine, result, history.

use std::{io::Write, sync::Arc, time::Instant};

use functray_base::{Error, JsonObject, text::shorten, unix_now};
use tokio_util::sync::CancellationToken;

use super::{
    Answer, Approval, Hub, LiveCall, Snapshot, approvals::PATIENCE, arguments, refresh::Refresh,
};
use crate::{
    access::{Caller, Tool, View},
    engine::{Client, Controls, EngineId, Job, Progress, Run},
    store::{
        State,
        activity::{CallRecord, Outcome, Recorder},
    },
};

pub struct Call {
    pub caller: Caller,
    pub client: Client,
    /// The client's own name for itself.
    pub agent: String,
    /// An id or a tool name.
    pub function: String,
    pub arguments: JsonObject,
    pub progress: Progress,
    pub cancel: CancellationToken,
}

const UNSTARTED: &str = "The call was stopped, or Functray quit, before it began. It did not run.";

/// Why a call never ran.
struct Refusal(String);

impl Refusal {
    fn unstarted() -> Self {
        Self(UNSTARTED.to_owned())
    }
}

impl From<Error> for Refusal {
    fn from(fault: Error) -> Self {
        Self(fault.message)
    }
}

impl Call {
    /// The user's own call, from the command line or the window.
    pub fn by_user(agent: &str, function: String, arguments: JsonObject) -> Self {
        let (client, progress, cancel) = Default::default();
        Self {
            caller: Caller::User,
            client,
            agent: agent.to_owned(),
            function,
            arguments,
            progress,
            cancel,
        }
    }
}

impl Hub {
    /// Cancelling, or dropping the future, answers at once. The call itself goes on until its worker
    /// is ready for the next one.
    pub async fn call(self: &Arc<Self>, call: Call) -> Answer {
        let (asked_to_cancel, hub) = (call.cancel.clone(), self.clone());
        let controls =
            Controls { cancel: call.cancel.child_token(), stop: CancellationToken::new() };
        let on_drop = controls.cancel.clone().drop_guard();
        let answer = asked_to_cancel
            .run_until_cancelled(tokio::spawn(Box::pin(hub.see_through(call, controls))))
            .await;
        on_drop.disarm();
        match answer {
            Some(answer) => {
                answer.unwrap_or_else(|fault| Answer::error(format!("Functray failed: {fault}")))
            }
            None => Answer::cancelled(),
        }
    }

    /// Records that a request which is no call used the token.
    pub(crate) fn note_use(&self, caller: &Caller) {
        if let Some(token) = caller.token() {
            self.recorder.note_use(token, unix_now());
        }
    }

    /// Records a call that was turned away before it had a function and arguments.
    pub(crate) fn refuse(&self, call: &Call, message: String) -> Answer {
        let answer = Answer::error(message);
        self.record(self.begin_record(call), &answer, self.snapshot().state.clone());
        answer
    }

    async fn see_through(self: Arc<Self>, mut call: Call, controls: Controls) -> Answer {
        let (started, mut record) = (Instant::now(), self.begin_record(&call));
        let mut ran_with = self.snapshot().state.clone();
        let answer;
        (answer, record.outcome) = match self.attempt(&mut call, &controls, &mut ran_with).await {
            Ok(done) => done,
            Err(_) if controls.cancel.is_cancelled() => {
                (Answer::error(UNSTARTED), Outcome::Cancelled)
            }
            Err(Refusal(message)) => (Answer::error(message), Outcome::Refused),
        };
        record.milliseconds = started.elapsed().as_secs_f64() * 1000.0;
        self.note_use(&call.caller);
        self.record(CallRecord { function: call.function, ..record }, &answer, ran_with);
        answer
    }

    async fn attempt(
        self: &Arc<Self>,
        call: &mut Call,
        controls: &Controls,
        ran_with: &mut Arc<State>,
    ) -> Result<(Answer, Outcome), Refusal> {
        let (mut snapshot, mut tool) = self.find(call).await?;
        // From here on the call means this function, whatever becomes of its tool name.
        call.function.clone_from(&tool.function.id);
        let (agent, token) = (call.agent.clone(), call.caller.token().map(str::to_owned));
        let listed = self.list(
            LiveCall { id: 0, function: call.function.clone(), agent, token, started: unix_now() },
            controls.clone(),
        );

        let shown = tool
            .needs_approval
            .then(|| serde_json::to_string_pretty(&call.arguments).unwrap_or_default());
        let arguments = arguments::prepare(
            &tool.function,
            tool.source.source.kind,
            std::mem::take(&mut call.arguments),
        );
        let arguments = arguments.map_err(|fault| wrong_arguments(&tool, &fault))?;
        if let Some(shown) = shown {
            call.progress.report("Waiting for the user's approval");
            let approval = approval(listed.id, call, &tool, &snapshot, shown);
            Box::pin(self.ask(approval, &controls.cancel))
                .await
                .map_err(|reason| Refusal(reason.to_owned()))?;
        }

        let engine = EngineId::of(&tool.function, &tool.source, snapshot.matlab_kind());
        let pool = self.engines.pool(engine, Some(&tool.source));
        let mut turn =
            pool.turn(&call.progress, &controls.cancel).await?.ok_or_else(Refusal::unstarted)?;
        if let Err(fault) = turn.start(Some(&tool.source), &snapshot.setup, &call.progress).await {
            return Ok((Answer::error(fault.message), Outcome::Failed));
        }
        if turn.waited || tool.needs_approval {
            (snapshot, tool) = Box::pin(self.confirm(call, &tool)).await?;
        }
        if controls.cancel.is_cancelled() {
            return Err(Refusal::unstarted());
        }

        ran_with.clone_from(&snapshot.state);
        let Tool { function, source, .. } = tool;
        let job = Job {
            function,
            source,
            catalog: snapshot.catalog.clone(),
            setup: snapshot.setup.clone(),
            arguments,
        };
        let Run { reply, outcome, note } =
            turn.run(&job, &call.client, controls, &call.progress).await;
        let mut answer = Answer::of(reply, job.function.is_builtin(), self.home()).await;
        if let Some(note) = note {
            answer.add_note(note);
        }
        Ok((answer, outcome))
    }

    /// The function as it is on disk now, if the caller may see it.
    async fn find(self: &Arc<Self>, call: &Call) -> Result<(Arc<Snapshot>, Tool), Refusal> {
        let mut snapshot = self.current().await?;
        let mut view = snapshot.view(&call.caller)?;
        let known = view.find(&call.function);
        if known.is_none_or(|tool| {
            tool.function.is_builtin() || !tool.source.looks_current(Some(&tool.function))
        }) {
            snapshot = match known {
                Some(tool) if !tool.function.is_builtin() => {
                    self.refresh_unblocked(Refresh::Rescan).await?
                }
                _ => self.current_with_edits().await?,
            };
            view = snapshot.view(&call.caller)?;
        }
        let tool =
            view.find(&call.function).ok_or_else(|| no_such_function(&call.function, &view))?;
        Ok((snapshot, tool.clone()))
    }

    /// After a wait, the rules must still allow the call, and its arguments and approval still fit.
    async fn confirm(
        self: &Arc<Self>,
        call: &Call,
        before: &Tool,
    ) -> Result<(Arc<Snapshot>, Tool), Refusal> {
        if before.needs_approval {
            self.refresh_unblocked(Refresh::Rescan).await?;
        }
        let (snapshot, now) = self.find(call).await?;
        let (old, new) = (&before.function.declaration, &now.function.declaration);
        let change = if before.needs_approval && before.source.stamps != now.source.stamps {
            "The function's code changed after the user was asked"
        } else if now.needs_approval && !before.needs_approval {
            "The function came to need approval while the call waited"
        } else if old.signature != new.signature
            || old.input_schema != new.input_schema
            || before.source.source.path != now.source.source.path
        {
            "The function's parameters changed while the call waited"
        } else {
            return Ok((snapshot, now));
        };
        Err(Refusal(format!("{change}, so it was not run. Call it again.")))
    }

    fn begin_record(&self, call: &Call) -> CallRecord {
        let settings = &self.snapshot.borrow().settings;
        CallRecord {
            id: 0,
            time: unix_now(),
            token: call.caller.token().map(str::to_owned),
            agent: call.agent.clone(),
            function: call.function.clone(),
            arguments: (settings.history && settings.record_arguments)
                .then(|| start_of_json(&call.arguments)),
            outcome: Outcome::Refused,
            milliseconds: 0.0,
            result: None,
        }
    }

    /// `ran_with` may hold a secret that has since been changed or removed.
    fn record(&self, mut record: CallRecord, answer: &Answer, ran_with: Arc<State>) {
        let snapshot = self.snapshot();
        if snapshot.settings.history {
            record.arguments = record.arguments.filter(|_| snapshot.settings.record_arguments);
            record.result = snapshot.settings.record_arguments.then(|| answer.text());
            self.recorder.record(record, [ran_with, snapshot.state.clone()]);
        }
    }
}

fn approval(id: u64, call: &Call, tool: &Tool, snapshot: &Snapshot, arguments: String) -> Approval {
    let token = call.caller.token().and_then(|id| snapshot.state.token(id).ok());
    Approval {
        id,
        agent: call.agent.clone(),
        token: token.map(|token| token.name.clone()).unwrap_or_default(),
        function: tool.function.id.clone(),
        title: tool.function.declaration.title.clone(),
        arguments,
        expires: unix_now() + PATIENCE.as_secs().cast_signed(),
    }
}

fn no_such_function(wrong: &str, view: &View) -> Refusal {
    let nearest: Vec<_> =
        view.nearest(wrong).iter().map(|tool| tool.function.id.as_str()).collect();
    let hint = if nearest.is_empty() {
        String::new()
    } else {
        format!(" Did you mean {}?", nearest.join(" or "))
    };
    Refusal(format!("There is no function `{}`.{hint}", shorten(wrong, 200)))
}

fn wrong_arguments(tool: &Tool, fault: &str) -> Refusal {
    let schema = tool.function.declaration.input_schema.as_json();
    Refusal(format!(
        "Wrong arguments for {}. {fault}\nIts input schema: {}",
        tool.name,
        shorten(schema, 16_000)
    ))
}

/// Stops writing at what the history can use, however large the arguments are.
fn start_of_json(arguments: &JsonObject) -> String {
    struct Start(Vec<u8>);
    impl Write for Start {
        fn write(&mut self, bytes: &[u8]) -> std::io::Result<usize> {
            self.0.write(&bytes[..bytes.len().min(Recorder::TEXT_BYTES - self.0.len())])
        }
        fn flush(&mut self) -> std::io::Result<()> {
            Ok(())
        }
    }
    let mut start = Start(Vec::with_capacity(128));
    let _ = serde_json::to_writer(&mut start, arguments);
    String::from_utf8_lossy(&start.0).into_owned()
}
