//! A connection to the home's owner.

use std::{collections::HashMap, sync::Arc};

use functray_base::{Error, Home, Result};
use functray_catalog::{FunctionRecord, ReloadReport};
use parking_lot::Mutex;
use tokio::{
    sync::{oneshot, watch},
    task::AbortHandle,
};

use super::{
    OwnerCard, socket,
    wire::{self, Hello, Inbox, Outbox, Request, Response},
};
use crate::{
    access::Caller,
    engine::{EngineId, Progress},
    hub::Answer,
    mcp::{Mode, ToolCall},
};

pub struct Remote {
    outbox: Outbox,
    waiting: Arc<Mutex<Waiting>>,
    reader: AbortHandle,
}

#[derive(Default)]
struct Waiting {
    last_number: u64,
    requests: HashMap<u64, (oneshot::Sender<Response>, Progress)>,
    closed: bool,
}

/// Cancels a request whose answer is no longer awaited.
struct Outstanding<'a>(&'a Remote, u64);

impl Remote {
    /// Connects as the user, if the home has an owner.
    pub async fn find(home: &Home) -> Option<Self> {
        Self::as_user(&OwnerCard::find(home)?).await
    }

    pub(crate) async fn as_user(card: &OwnerCard) -> Option<Self> {
        Self::connect(card, Caller::User, Mode::Search, watch::Sender::default()).await
    }

    pub(super) async fn connect(
        card: &OwnerCard,
        caller: Caller,
        mode: Mode,
        tools_changed: watch::Sender<()>,
    ) -> Option<Self> {
        let (inbox, outbox) = wire::open(socket::connect(&card.socket).await.ok()?);
        outbox.send(&Hello { caller, mode });
        let waiting = Arc::<Mutex<Waiting>>::default();
        let reader = tokio::spawn(read(inbox, waiting.clone(), tools_changed)).abort_handle();
        Some(Self { outbox, waiting, reader })
    }

    pub async fn reload(&self) -> Result<ReloadReport> {
        match self.ask(Request::Reload, Progress::default()).await {
            Some(Response::Reloaded(report)) => report,
            _ => Err(Error::not_found("Functray quit before it had reloaded.")),
        }
    }

    pub async fn start_engine(&self, id: EngineId) -> Result<()> {
        match self.ask(Request::StartEngine(id), Progress::default()).await {
            Some(Response::Started(started)) => started,
            _ => Err(Error::not_found("Functray quit meanwhile.")),
        }
    }

    /// Returns whether the owner has a window to show.
    pub async fn show_window(&self) -> bool {
        matches!(
            self.ask(Request::ShowWindow, Progress::default()).await,
            Some(Response::Shown(true))
        )
    }

    pub(super) fn is_closed(&self) -> bool {
        self.waiting.lock().closed
    }

    /// `None` if the owner went away.
    pub(super) async fn tools(&self) -> Option<Result<Vec<FunctionRecord>>> {
        let Response::Tools(tools) = self.ask(Request::Tools, Progress::default()).await? else {
            return None;
        };
        Some(tools)
    }

    /// `None` if the owner went away, whether or not the function had run.
    pub(super) async fn call(&self, call: ToolCall, progress: Progress) -> Option<Answer> {
        let request = Request::Call { call, wants_progress: progress.is_wanted() };
        let Response::Answer(answer) = self.ask(request, progress).await? else { return None };
        Some(answer)
    }

    async fn ask(&self, request: Request, progress: Progress) -> Option<Response> {
        let (sender, response) = oneshot::channel();
        let number = {
            let mut waiting = Some(self.waiting.lock()).filter(|waiting| !waiting.closed)?;
            waiting.last_number += 1;
            let number = waiting.last_number;
            waiting.requests.insert(number, (sender, progress));
            number
        };
        let _outstanding = Outstanding(self, number);
        self.outbox.send(&(number, request));
        response.await.ok()
    }
}

impl Drop for Outstanding<'_> {
    fn drop(&mut self) {
        let Self(remote, number) = self;
        if remote.waiting.lock().requests.remove(number).is_some() {
            remote.outbox.send(&(number, None::<Request>));
        }
    }
}

impl Drop for Remote {
    fn drop(&mut self) {
        self.reader.abort();
    }
}

async fn read(mut inbox: Inbox, waiting: Arc<Mutex<Waiting>>, tools_changed: watch::Sender<()>) {
    while let Some((number, response)) = inbox.receive::<(u64, Response)>().await {
        let requests = &mut waiting.lock().requests;
        match response {
            Response::ToolsChanged => tools_changed.send_replace(()),
            Response::Progress(message) => {
                if let Some((_, progress)) = requests.get(&number) {
                    progress.report(message);
                }
            }
            last => {
                if let Some((sender, _)) = requests.remove(&number) {
                    let _ = sender.send(last);
                }
            }
        }
    }
    *waiting.lock() = Waiting { closed: true, ..Waiting::default() };
    // The client lists again, which finds the next owner or starts to watch the sources here.
    tools_changed.send_replace(());
}
