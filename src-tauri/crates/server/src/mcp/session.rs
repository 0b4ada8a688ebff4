//! One caller in one mode, whatever transport brought it.

use std::sync::Arc;

use functray_base::{JsonObject, Result};
use functray_catalog::FunctionRecord;
use serde::{Deserialize, Serialize};
use tokio_util::sync::CancellationToken;

use super::{
    Mode,
    discovery::{self, CALL, LIST, SEARCH},
};
use crate::{
    Hub,
    access::{Caller, Tool, View},
    engine::{Client, Progress},
    hub::{Answer, Call},
    unblock,
};

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct ToolCall {
    pub name: String,
    pub arguments: JsonObject,
    pub agent: String,
}

#[derive(Clone)]
pub(crate) struct Session {
    pub hub: Arc<Hub>,
    pub caller: Caller,
    pub mode: Mode,
    pub client: Client,
}

impl Session {
    pub async fn tools(&self) -> Result<Vec<FunctionRecord>> {
        let view = self.view().await?;
        Ok(match self.mode {
            Mode::Basic => view.tools.iter().map(Tool::record).collect(),
            mode => discovery::tools(mode),
        })
    }

    pub async fn call(
        &self,
        request: ToolCall,
        progress: Progress,
        cancel: CancellationToken,
    ) -> Answer {
        let ToolCall { name, arguments, agent } = request;
        let find = match (self.mode, name.as_str()) {
            (Mode::List, LIST) => discovery::list,
            (Mode::Search, SEARCH) => discovery::search,
            _ => {
                let (caller, client) = (self.caller.clone(), self.client.clone());
                return self
                    .run(Call {
                        caller,
                        client,
                        agent,
                        function: name,
                        arguments,
                        progress,
                        cancel,
                    })
                    .await;
            }
        };
        let found = match self.view().await {
            // Building a large index must not hold up other callers.
            Ok(view) if self.mode == Mode::Search && !view.is_indexed() => {
                unblock(move || find(&view, arguments)).await
            }
            Ok(view) => find(&view, arguments),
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
                Err(message) => return self.hub.refuse(&call, message),
            };
        }
        self.hub.call(call).await
    }

    /// Tells each time that this caller's list of tools changes.
    /// A change to functions that it may not see does not show.
    pub fn changes(&self) -> ToolChanges {
        let mut snapshots = self.hub.snapshots();
        let seen = snapshots.borrow_and_update().view(&self.caller).ok();
        ToolChanges { snapshots, seen, caller: self.caller.clone(), mode: self.mode }
    }

    async fn view(&self) -> Result<Arc<View>> {
        let view = self.hub.current_with_edits().await?.view(&self.caller)?;
        self.hub.note_use(&self.caller);
        Ok(view)
    }
}

pub(crate) struct ToolChanges {
    snapshots: tokio::sync::watch::Receiver<Arc<crate::hub::Snapshot>>,
    seen: Option<Arc<View>>,
    caller: Caller,
    mode: Mode,
}

impl ToolChanges {
    pub async fn next(&mut self) {
        while self.mode == Mode::Basic && self.snapshots.changed().await.is_ok() {
            let snapshot = self.snapshots.borrow_and_update().clone();
            let before = std::mem::replace(&mut self.seen, snapshot.view(&self.caller).ok());
            match (before, &self.seen) {
                (Some(before), Some(now))
                    if Arc::ptr_eq(&before, now) || before.lists_same_as(now) => {}
                (None, None) => {}
                _ => return,
            }
        }
        std::future::pending().await
    }
}
