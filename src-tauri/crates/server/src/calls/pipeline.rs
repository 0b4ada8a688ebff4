//! The one path of every call: rules, arguments, approval, queue, worker, answer, history.

use std::{path::PathBuf, sync::Arc};

use functray_base::{Builtin, Error, ErrorCode, JsonObject, Outcome, Result, text::shorten};
use functray_engine::{Client, Controls, Delivery, Entry, Invocation, Progress};
use tracing::{Instrument, Span, field};

use super::{Attempt, attempt::UNSTARTED, history::Draft};
use crate::{
    Server,
    access::{Caller, Tool, Verdict, View},
    arguments,
    tools::{Answer, Helper},
    workspace::{Refresh, Snapshot, target},
};

pub struct Call {
    pub caller: Caller,
    pub client: Client,
    /// The client's own name for itself.
    pub agent: String,
    /// An id or a tool name.
    pub function: String,
    pub arguments: JsonObject,
    /// As in [`crate::service::ToolCall`].
    pub folder: Option<PathBuf>,
    pub whole: bool,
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

    async fn run(
        self: Arc<Self>,
        id: u64,
        mut call: Call,
        controls: Controls,
    ) -> (Answer, Outcome) {
        let mut draft = Draft::begin(&call, &self.workspace.snapshot());
        let arguments = std::mem::take(&mut call.arguments);
        let (answer, outcome) =
            match self.attempt(id, &mut call, arguments, &controls, &mut draft).await {
                Ok(done) => done,
                Err(_) if controls.cancel.is_cancelled() => {
                    (Answer::error(UNSTARTED), Outcome::Cancelled)
                }
                Err(refusal) => (Answer::error(refusal.message), Outcome::Refused),
            };
        self.record(draft, call, &answer, outcome);
        (answer, outcome)
    }

    /// An error says why the call never ran.
    async fn attempt(
        &self,
        id: u64,
        call: &mut Call,
        arguments: JsonObject,
        controls: &Controls,
        draft: &mut Draft,
    ) -> Result<(Answer, Outcome)> {
        if let Some(helper @ (Helper::ReadValue | Helper::ChangeValue)) =
            Helper::find(&call.function)
            && self.workspace.current().await?.view(&call.caller)?.helpers.contains(&helper)
        {
            let attempt = Attempt { server: self, id, call, controls };
            return match helper {
                Helper::ReadValue => Box::pin(attempt.read_value(arguments)).await,
                _ => Box::pin(attempt.change_value(arguments)).await,
            };
        }
        let (snapshot, tool) = self.find(call).await?;
        // From here on the call means this function, whatever becomes of its tool name.
        call.function.clone_from(&tool.function.id);
        Span::current().record("function", &call.function);
        self.calls.change(id, |record| record.status.function.clone_from(&call.function));
        let attempt = Attempt { server: self, id, call, controls };
        attempt.call_function(snapshot, tool, arguments, draft).await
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
        } else if old.signature != new.signature
            || old.input_schema != new.input_schema
            || old.kinds != new.kinds
            || before.source.source.path != now.source.source.path
        {
            "The function's parameters changed while the call waited"
        } else {
            return Ok((snapshot, now));
        };
        Err(changed(change))
    }
}

impl Attempt<'_> {
    async fn call_function(
        &self,
        mut snapshot: Arc<Snapshot>,
        mut tool: Tool,
        given: JsonObject,
        record: &mut Draft,
    ) -> Result<(Answer, Outcome)> {
        let Self { server, call, .. } = *self;
        let function = tool.function.clone();
        let signature = &function.declaration.signature;
        let may_ask = tool.needs_approval || signature.takes_object();
        let shown = may_ask.then(|| given.clone());
        let set = given.get("source").filter(|_| function.builtin == Some(Builtin::Evaluate));
        let set = set.and_then(|set| set.as_str()).filter(|set| !set.is_empty()).map(str::to_owned);

        let draft = arguments::read(&function, given).map_err(|it| wrong_arguments(&tool, &it))?;
        // The user who approves evaluated code must see that code.
        if function.is_builtin() && !draft.references.is_empty() {
            return Err(wrong_arguments(&tool, "It takes text, and no handle or file."));
        }
        let environment = snapshot.environment_of(&tool, set.as_deref())?;
        let resolved = self.resolve(&draft.references, &environment).await?;
        let object = draft.object();
        let verdict = self.verdict_on_call(&snapshot, &tool, &resolved, object)?;
        let arguments =
            draft.finish(&resolved.referents).map_err(|it| wrong_arguments(&tool, &it))?;
        tool.needs_approval = verdict == Verdict::Ask;
        self.mark_checked();
        if tool.needs_approval {
            self.ask(shown.into(), resolved.descriptions.clone()).await?;
        }

        let mut invocation = Invocation {
            environment: resolved.bind(environment),
            entry: function.builtin.map_or_else(|| Entry::Function(target(&tool)), Entry::Builtin),
            caller: call.caller.token().unwrap_or_default().to_owned(),
            arguments,
            functions: resolved.functions.iter().map(target).collect(),
            delivery: if function.is_builtin() { Delivery::WHOLE } else { self.delivery() },
            timeout: function.declaration.timeout,
        };
        let turn = match self.take_turn(&invocation).await? {
            Ok(turn) => turn,
            Err(failure) => return self.answer(*failure, &tool, None, &snapshot).await,
        };
        if turn.waited || tool.needs_approval {
            (snapshot, tool) = server.confirm(call, &snapshot, &tool).await?;
            if self.verdict_on_call(&snapshot, &tool, &resolved, object)? > verdict {
                let change = "The function came to need approval while the call waited";
                return Err(changed(change));
            }
            invocation.environment = resolved.bind(snapshot.environment_of(&tool, set.as_deref())?);
            if !function.is_builtin() {
                invocation.entry = Entry::Function(target(&tool));
            }
            invocation.timeout = tool.function.declaration.timeout;
        }
        record.ran_with = snapshot.state.clone();
        let completion = self.run(turn, &invocation).await?;
        self.answer(completion, &tool, None, &snapshot).await
    }
}

fn changed(change: &str) -> Error {
    Error::new(ErrorCode::Conflict, format!("{change}, so it was not run. Call it again."))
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
