//! The steps that a call can take, whether it runs a function or works on a held value.

use std::time::Duration;

use functray_base::{Error, ErrorCode, Result};
use functray_engine::{Completion, Controls, Invocation, Turn};
use serde_json::Value as Json;
use tokio::{sync::oneshot, time::timeout};

use super::{Approval, Call, CallState};
use crate::{Server, tools::Answer};

const APPROVAL_TIMEOUT: Duration = Duration::from_mins(2);
pub(super) const UNSTARTED: &str =
    "The call was stopped, or Functray quit, before it began. It did not run.";

/// A call under way.
pub(crate) struct Attempt<'a> {
    pub server: &'a Server,
    pub id: u64,
    pub call: &'a Call,
    pub controls: &'a Controls,
}

impl Attempt<'_> {
    /// From here on it may take long, so whoever made a job of it need not wait.
    pub(super) fn mark_checked(&self) {
        self.server.calls.change(self.id, |record| record.is_checked = true);
    }

    pub async fn ask(&self, arguments: Json, references: Vec<String>) -> Result<()> {
        let Self { server, id, call, controls } = *self;
        let refuse = |reason| Err(Error::new(ErrorCode::Unauthorized, reason));
        if !server.workspace.options().attended {
            return refuse(
                "This function needs the user's approval, which only the Functray app can give, and the app is not serving this connection.",
            );
        }
        let snapshot = server.workspace.snapshot();
        let token = call.caller.token().and_then(|id| snapshot.state.token(id).ok());
        let approval = Approval {
            token: token.map(|token| token.name.clone()).unwrap_or_default(),
            arguments: serde_json::to_string_pretty(&arguments).unwrap_or_default(),
            references,
        };
        call.progress.report("Waiting for the user's approval");
        let (sender, verdict) = oneshot::channel();
        server.calls.change(id, |record| {
            record.status.state = CallState::AwaitingApproval { approval };
            record.verdict = Some(sender);
        });
        let verdict = controls.cancel.run_until_cancelled(timeout(APPROVAL_TIMEOUT, verdict)).await;
        server.calls.change(id, |record| record.status.state = CallState::Queued);
        match verdict {
            Some(Ok(Ok(true))) => Ok(()),
            Some(Err(_silence)) => refuse("The user did not approve this call within two minutes."),
            _ => refuse("The user denied this call."),
        }
    }

    /// Waits for a worker that has started. The inner error is of a start that failed.
    pub(super) async fn take_turn(
        &self,
        Invocation { environment, timeout, .. }: &Invocation,
    ) -> Result<Result<Turn, Box<Completion>>> {
        let Self { server, id, call, controls } = *self;
        let turn = server.turn(id, call, environment, controls).await?;
        let mut turn = turn.ok_or_else(|| Error::invalid(UNSTARTED))?;
        Ok(turn.start(environment, *timeout, controls, &call.progress).await.map(|()| turn))
    }

    pub(super) async fn run(&self, turn: Turn, invocation: &Invocation) -> Result<Completion> {
        let Self { server, id, call, controls } = *self;
        if controls.cancel.is_cancelled() {
            return Err(Error::invalid(UNSTARTED));
        }
        server.calls.change(id, |record| record.status.state = CallState::Running);
        let overdue = |early: Completion| {
            let answer = Answer::error(early.reply.error.unwrap_or_default().message);
            server.calls.change(id, |record| record.answer_with(answer));
        };
        Ok(turn.run(invocation, &call.client, controls, &call.progress, overdue).await)
    }

    /// Runs a request that is one step of the call.
    pub async fn invoke(&self, invocation: &Invocation) -> Result<Completion> {
        self.mark_checked();
        let completion = match self.take_turn(invocation).await? {
            Ok(turn) => self.run(turn, invocation).await?,
            Err(failure) => *failure,
        };
        self.server.calls.change(self.id, |record| {
            (record.status.state, record.hold) = (CallState::Queued, None);
        });
        Ok(completion)
    }
}
