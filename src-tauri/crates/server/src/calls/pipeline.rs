//! The one path of every call: rules, arguments, approval, queue, worker, answer, history.

use std::{sync::Arc, time::Duration};

use functray_base::{Error, ErrorCode, JsonObject, Outcome, Result, text::shorten};
use functray_engine::{Client, Completion, Controls, Progress};
use tokio::{sync::oneshot, time::timeout};
use tracing::{Instrument, Span, field};

use super::{Approval, CallState, history::Draft};
use crate::{
    Server,
    access::{Caller, Tool, View},
    arguments,
    tools::Answer,
    workspace::{Refresh, Snapshot},
};

const APPROVAL_TIMEOUT: Duration = Duration::from_mins(2);
const UNSTARTED: &str = "The call was stopped, or Functray quit, before it began. It did not run.";

pub struct Call {
    pub caller: Caller,
    pub client: Client,
    /// The client's own name for itself.
    pub agent: String,
    /// An id or a tool name.
    pub function: String,
    pub arguments: JsonObject,
    pub progress: Progress,
}

impl Server {
    /// Returns the call's id in [`Self::calls`].
    pub fn submit(self: &Arc<Self>, call: Call) -> u64 {
        let server = self.clone();
        self.calls.submit(call, |id, call, controls| {
            let token = call.caller.token();
            let span = tracing::info_span!("call", id, token, function = field::Empty);
            server.run(id, call, controls).instrument(span)
        })
    }

    async fn run(self: Arc<Self>, id: u64, mut call: Call, controls: Controls) -> Answer {
        let mut draft = Draft::begin(&call, &self.workspace.snapshot());
        let (answer, outcome) = match self.attempt(id, &mut call, &controls, &mut draft).await {
            Ok(done) => done,
            Err(_) if controls.cancel.is_cancelled() => {
                (Answer::error(UNSTARTED), Outcome::Cancelled)
            }
            Err(refusal) => (Answer::error(refusal.message), Outcome::Refused),
        };
        self.record(draft, call, &answer, outcome);
        answer
    }

    /// An error says why the call never ran.
    async fn attempt(
        &self,
        id: u64,
        call: &mut Call,
        controls: &Controls,
        draft: &mut Draft,
    ) -> Result<(Answer, Outcome)> {
        let (mut snapshot, mut tool) = self.find(call).await?;
        // From here on the call means this function, whatever becomes of its tool name.
        call.function.clone_from(&tool.function.id);
        Span::current().record("function", &call.function);
        self.calls.change(id, |record| record.status.function.clone_from(&call.function));

        let approval = tool.needs_approval.then(|| approval(call, &snapshot));
        let arguments = arguments::prepare(&tool.function, std::mem::take(&mut call.arguments));
        let arguments = arguments.map_err(|fault| wrong_arguments(&tool, &fault))?;
        if let Some(approval) = approval {
            call.progress.report("Waiting for the user's approval");
            self.ask(id, approval, controls).await?;
        }

        let mut invocation = snapshot.invocation(&tool, &call.caller, arguments);
        let environment = &invocation.environment;
        let turn = self.engines.turn(environment, &call.progress, &controls.cancel).await?;
        let mut turn = turn.ok_or_else(|| Error::invalid(UNSTARTED))?;
        let started = turn.start(environment, invocation.timeout, controls, &call.progress).await;
        if let Err(failure) = started {
            return Ok(brief(failure));
        }
        if turn.waited || tool.needs_approval {
            (snapshot, tool) = self.confirm(call, &snapshot, &tool).await?;
            invocation = snapshot.invocation(&tool, &call.caller, invocation.arguments);
        }
        if controls.cancel.is_cancelled() {
            return Err(Error::invalid(UNSTARTED));
        }

        draft.ran_with = snapshot.state.clone();
        self.calls.change(id, |record| record.status.state = CallState::Running);
        let overdue = |early| {
            self.calls.change(id, |record| record.answer_with(brief(early).0));
        };
        let completion =
            turn.run(&invocation, &call.client, controls, &call.progress, overdue).await;
        let outcome = completion.outcome;
        let home = self.workspace.home();
        let answer = Answer::render(completion, tool.function.is_builtin(), home, &snapshot.state);
        Ok((answer.await, outcome))
    }

    /// The function as it is on disk now, if the caller may see it.
    async fn find(&self, call: &Call) -> Result<(Arc<Snapshot>, Tool)> {
        let workspace = &self.workspace;
        let mut snapshot = workspace.current().await?;
        match snapshot.view(&call.caller)?.find(&call.function) {
            Some(Tool { function, source, .. }) if !function.is_builtin() => {
                if !source.looks_current(Some(function)) {
                    snapshot = workspace.refresh_unblocked(Refresh::Rescan).await?;
                }
            }
            _ => snapshot = workspace.current_with_edits().await?,
        }
        let view = snapshot.view(&call.caller)?;
        let tool = view.find(&call.function).ok_or_else(|| {
            match snapshot.why_left_out(&call.caller, &call.function) {
                Some(reason) => {
                    Error::not_found(format!("`{}` is not served. {reason}", call.function))
                }
                None => no_such_function(&call.function, &view),
            }
        })?;
        Ok((snapshot, tool.clone()))
    }

    async fn ask(&self, id: u64, approval: Approval, controls: &Controls) -> Result<()> {
        let refuse = |reason| Err(Error::new(ErrorCode::Unauthorized, reason));
        if !self.workspace.options().attended {
            return refuse(
                "This function needs the user's approval, which only the Functray app can give, and the app is not serving this connection.",
            );
        }
        let (sender, verdict) = oneshot::channel();
        self.calls.change(id, |record| {
            record.status.state = CallState::AwaitingApproval { approval };
            record.verdict = Some(sender);
        });
        let verdict = controls.cancel.run_until_cancelled(timeout(APPROVAL_TIMEOUT, verdict)).await;
        self.calls.change(id, |record| record.status.state = CallState::Queued);
        match verdict {
            Some(Ok(Ok(true))) => Ok(()),
            Some(Err(_silence)) => refuse("The user did not approve this call within two minutes."),
            _ => refuse("The user denied this call."),
        }
    }

    /// After a wait, the rules must still allow the call, and its arguments and approval still fit.
    async fn confirm(
        &self,
        call: &Call,
        then: &Snapshot,
        before: &Tool,
    ) -> Result<(Arc<Snapshot>, Tool)> {
        if before.needs_approval {
            self.workspace.refresh_unblocked(Refresh::Rescan).await?;
        }
        let (snapshot, now) = self.find(call).await?;
        let (old, new) = (&before.function.declaration, &now.function.declaration);
        let secret = |snapshot: &Snapshot| {
            Some(snapshot.state.token(call.caller.token()?).ok()?.fingerprint().to_owned())
        };
        let change = if secret(then) != secret(&snapshot) {
            "The access token was rotated while the call waited"
        } else if before.needs_approval && before.source.stamps != now.source.stamps {
            "The function's code changed after the user was asked"
        } else if now.needs_approval && !before.needs_approval {
            "The function came to need approval while the call waited"
        } else if old.signature != new.signature
            || old.input_schema != new.input_schema
            || old.kinds != new.kinds
            || before.source.source.path != now.source.source.path
        {
            "The function's parameters changed while the call waited"
        } else {
            return Ok((snapshot, now));
        };
        Err(Error::new(ErrorCode::Conflict, format!("{change}, so it was not run. Call it again.")))
    }
}

/// For a failure that is the engine's word alone, with nothing from the function.
fn brief(Completion { reply, outcome, .. }: Completion) -> (Answer, Outcome) {
    (Answer::error(reply.error.unwrap_or_default().message), outcome)
}

fn approval(call: &Call, snapshot: &Snapshot) -> Approval {
    let token = call.caller.token().and_then(|id| snapshot.state.token(id).ok());
    Approval {
        token: token.map(|token| token.name.clone()).unwrap_or_default(),
        arguments: serde_json::to_string_pretty(&call.arguments).unwrap_or_default(),
    }
}

fn no_such_function(wrong: &str, view: &View) -> Error {
    let nearest: Vec<_> =
        view.nearest(wrong).iter().map(|tool| tool.function.id.as_str()).collect();
    let hint = if nearest.is_empty() {
        String::new()
    } else {
        format!(" Did you mean {}?", nearest.join(" or "))
    };
    Error::not_found(format!("There is no function `{}`.{hint}", shorten(wrong, 200)))
}

fn wrong_arguments(tool: &Tool, fault: &str) -> Error {
    let schema = tool.function.advertised_schema().as_json();
    Error::invalid(format!(
        "Wrong arguments for {}. {fault}\nIts input schema: {}",
        tool.name,
        shorten(schema, 16_000)
    ))
}
