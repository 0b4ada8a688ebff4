//! One caller in one mode, whatever transport brought it.

use std::sync::Arc;

use functray_base::Result;
use functray_catalog::FunctionRecord;
use functray_engine::{Client, Progress};
use futures_util::stream::{self, BoxStream};
use tokio_stream::{StreamExt, wrappers::WatchStream};

use super::{
    Answer, Mode,
    discovery::{self, CALL, LIST, SEARCH},
};
use crate::{
    Server,
    access::{Caller, Tool, View},
    calls::Call,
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
        Some(self.server.workspace.snapshot().view(&self.caller).ok()?.find(name)?.record())
    }

    /// A call of one of the user's functions, to submit.
    pub fn call_of(
        &self,
        ToolCall { name, arguments, agent }: ToolCall,
        progress: Progress,
    ) -> Call {
        let (caller, client) = (self.caller.clone(), self.client.clone());
        Call { caller, client, agent, function: name, arguments, progress }
    }

    pub(crate) async fn tools(&self) -> Result<Vec<FunctionRecord>> {
        let view = self.view().await?;
        Ok(match self.mode {
            Mode::Basic => view.tools.iter().map(Tool::record).collect(),
            mode => discovery::tools(mode),
        })
    }

    pub(crate) async fn call(&self, call: ToolCall, progress: Progress) -> Answer {
        let find = match (self.mode, call.name.as_str()) {
            (Mode::List, LIST) => discovery::list,
            (Mode::Search, SEARCH) => discovery::search,
            _ => return self.run(self.call_of(call, progress)).await,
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

    async fn run(&self, mut call: Call) -> Answer {
        if self.mode != Mode::Basic {
            let named = match call.function.as_str() {
                CALL => discovery::unwrap_call(&mut call.arguments),
                _ => {
                    Err(format!("This connection has no such tool. Run functions through {CALL}."))
                }
            };
            (call.function, call.arguments) = match named {
                Ok(named) => named,
                Err(message) => return self.server.refuse(call, message),
            };
        }
        self.server.calls.wait(self.server.submit(call)).await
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

    async fn view(&self) -> Result<Arc<View>> {
        let view = self.server.workspace.current_with_edits().await?.view(&self.caller)?;
        self.server.note_use(&self.caller);
        Ok(view)
    }
}
