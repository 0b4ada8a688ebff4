//! One caller in one mode, whatever transport brought it.

use std::{
    ops::ControlFlow::{self, Break, Continue},
    sync::Arc,
};

use functray_base::Result;
use functray_catalog::FunctionRecord;
use functray_engine::{Client, Progress};
use futures_util::stream::{self, BoxStream};
use tokio_stream::{StreamExt, wrappers::WatchStream};

use super::{
    Answer, Helper, Mode,
    discovery::{self, CALL, LIST, SEARCH},
};
use crate::{
    Server,
    access::{Caller, Tool, View},
    calls::Call,
    jobs::Submission,
    service::ToolCall,
    unblock,
};

#[derive(Clone)]
pub struct Session {
    pub server: Arc<Server>,
    pub caller: Caller,
    pub mode: Mode,
    client: Client,
}

impl Session {
    pub fn new(server: Arc<Server>, caller: Caller, mode: Mode) -> Self {
        Self { server, caller, mode, client: Client::default() }
    }

    /// The tool as it was last listed, without looking for changes.
    pub fn find_tool(&self, name: &str) -> Option<FunctionRecord> {
        let view = self.server.workspace.snapshot().view(&self.caller).ok()?;
        view.helper(name).map(Helper::record).or_else(|| view.find(name).map(Tool::record))
    }

    /// A call of one of the user's functions, to submit.
    pub fn call_of(
        &self,
        ToolCall { name, arguments, agent, folder, whole }: ToolCall,
        progress: Progress,
    ) -> Call {
        let (caller, client) = (self.caller.clone(), self.client.clone());
        Call { caller, client, agent, function: name, arguments, folder, whole, progress }
    }

    pub(crate) async fn tools(&self) -> Result<Vec<FunctionRecord>> {
        let view = self.view().await?;
        Ok(match self.mode {
            Mode::Basic => {
                let helpers = view.helpers.iter().map(|helper| helper.record());
                view.tools.iter().map(Tool::record).chain(helpers).collect()
            }
            mode => discovery::tools(mode),
        })
    }

    pub(crate) async fn call(&self, call: ToolCall, progress: Progress) -> Answer {
        let find = match (self.mode, call.name.as_str()) {
            (Mode::List, LIST) => discovery::list,
            (Mode::Search, SEARCH) => discovery::search,
            _ => {
                return match self.resolve(self.call_of(call, progress)).await {
                    Continue(call) => self.server.calls.wait(self.server.submit(call)).await,
                    Break(answer) => answer,
                };
            }
        };
        let found = match self.view().await {
            // Building a large index must not hold up other callers.
            Ok(view) if self.mode == Mode::Search && !view.is_indexed() => {
                unblock(move || find(&view, call.arguments)).await
            }
            Ok(view) => find(&view, call.arguments),
            Err(fault) => Err(fault.message),
        };
        found.unwrap_or_else(Answer::error)
    }

    /// As [`Self::call`], but a long call of a function becomes a job.
    pub(crate) async fn call_as_task(&self, call: ToolCall, progress: Progress) -> Submission {
        if !self.mode.runs_function(&call.name) {
            return Submission::Answered(self.call(call, progress).await);
        }
        match self.resolve(self.call_of(call, progress)).await {
            Continue(call) => self.submit_as_task(call).await,
            Break(answer) => Submission::Answered(answer),
        }
    }

    /// Gives the call to submit that this stands for, or answers it if it stands for none.
    async fn resolve(&self, mut call: Call) -> ControlFlow<Answer, Call> {
        if self.mode != Mode::Basic {
            let named = match call.function.as_str() {
                CALL => discovery::unwrap_call(CALL, &mut call.arguments),
                _ => {
                    Err(format!("This connection has no such tool. Run functions through {CALL}."))
                }
            };
            (call.function, call.arguments) = match named {
                Ok(named) => named,
                Err(message) => return Break(self.server.refuse(call, message)),
            };
        }
        if let Some(helper) = Helper::find(&call.function)
            && self.view().await.is_ok_and(|view| view.helpers.contains(&helper))
        {
            return self.help(helper, call).await;
        }
        Continue(call)
    }

    /// A change to functions that the caller may not see does not show.
    pub(crate) fn changes(&self) -> BoxStream<'static, ()> {
        if self.mode != Mode::Basic {
            return Box::pin(stream::pending());
        }
        let caller = self.caller.clone();
        let mut snapshots = self.server.workspace.snapshots();
        let mut seen = snapshots.borrow_and_update().view(&caller).ok();
        Box::pin(WatchStream::from_changes(snapshots).filter_map(move |snapshot| {
            match (std::mem::replace(&mut seen, snapshot.view(&caller).ok()), &seen) {
                (Some(old), Some(new)) if Arc::ptr_eq(&old, new) || old.lists_same_as(new) => None,
                (None, None) => None,
                _ => Some(()),
            }
        }))
    }

    pub(super) async fn view(&self) -> Result<Arc<View>> {
        let view = self.server.workspace.current_with_edits().await?.view(&self.caller)?;
        self.server.note_use(&self.caller);
        Ok(view)
    }
}
