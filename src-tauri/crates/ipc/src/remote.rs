//! The home's owner, as a service.

use std::{collections::HashMap, sync::Arc, time::Duration};

use async_trait::async_trait;
use functray_base::{Error, ErrorCode, Home, Result};
use functray_engine::{Progress, stay_awake};
use functray_server::{
    Service,
    access::Caller,
    service::{Request, Response},
    tools::Mode,
};
use futures_util::{StreamExt, stream::BoxStream};
use parking_lot::Mutex;
use tokio::{
    sync::{mpsc, watch},
    time::timeout,
};
use tokio_stream::wrappers::WatchStream;
use tokio_util::task::AbortOnDropHandle;

use crate::{
    OwnerCard, socket,
    wire::{self, Hello, Inbox, Message, Outbox},
};

/// An owner is silent this long only if it is suspended or stuck. They are counted one by one, so
/// that the time that this process was itself suspended does not count.
const SILENT_SECONDS: u32 = 10;

pub struct Remote {
    pid: u32,
    outbox: Outbox,
    pending: Arc<Mutex<Pending>>,
    tools_changed: watch::Receiver<()>,
    reader: AbortOnDropHandle<()>,
}

/// Where the messages for each request go.
#[derive(Default)]
struct Pending {
    last_number: u64,
    by_number: HashMap<u64, mpsc::UnboundedSender<Message>>,
}

impl Remote {
    /// Connects as the user, if the home has an owner.
    pub async fn find(home: &Home) -> Option<Self> {
        Self::connect(&OwnerCard::find(home)?, Caller::User, Mode::Search).await
    }

    pub(crate) async fn connect(card: &OwnerCard, caller: Caller, mode: Mode) -> Option<Self> {
        let (inbox, outbox) = wire::open(socket::connect(&card.socket).await.ok()?);
        outbox.send(0, &Hello { caller, mode });
        let pending = Arc::<Mutex<Pending>>::default();
        let (changes, tools_changed) = watch::channel(());
        let reader = AbortOnDropHandle::new(tokio::spawn(read(inbox, pending.clone(), changes)));
        Some(Self { pid: card.pid, outbox, pending, tools_changed, reader })
    }

    pub(crate) fn is_closed(&self) -> bool {
        self.reader.is_finished()
    }
}

#[async_trait]
impl Service for Remote {
    async fn request(&self, request: Request, progress: Progress) -> Result<Response> {
        let (sender, mut messages) = mpsc::unbounded_channel();
        let number = {
            let mut pending = self.pending.lock();
            pending.last_number += 1;
            let number = pending.last_number;
            pending.by_number.insert(number, sender);
            number
        };
        let _cancel_on_leaving = scopeguard::guard((), |()| {
            if self.pending.lock().by_number.remove(&number).is_some() {
                self.outbox.send(number, &None::<Request>);
            }
        });
        self.outbox.send(number, &request);
        let consequence = match request.tool_call() {
            Some(_) => " The function may have run, wholly or in part, and was not run again.",
            None => "",
        };
        drop(request);

        let _awake = stay_awake();
        let mut silence = 0;
        while silence < SILENT_SECONDS {
            match timeout(Duration::from_secs(1), messages.recv()).await {
                Ok(Some(Message::Response(response))) => return response,
                Ok(Some(Message::Progress(message))) => {
                    silence = 0;
                    progress.report(message);
                }
                Err(_) if !self.is_closed() => silence += 1,
                _ => {
                    let message =
                        format!("Functray quit or restarted during this call.{consequence}");
                    return Err(Error::new(ErrorCode::Disconnected, message));
                }
            }
        }
        let message = format!(
            "The running Functray, process {}, does not answer. If it is suspended, as by Ctrl+Z, \
             resume it. Otherwise end it and start it again.{consequence}",
            self.pid
        );
        tracing::info!("{message}");
        Err(Error::new(ErrorCode::Io, message))
    }

    fn tool_changes(&self) -> BoxStream<'static, ()> {
        WatchStream::from_changes(self.tools_changed.clone()).boxed()
    }
}

async fn read(mut inbox: Inbox, pending: Arc<Mutex<Pending>>, tools_changed: watch::Sender<()>) {
    while let Some((number, message)) = inbox.receive().await {
        let message = message.unwrap_or_else(|fault| Message::Response(Err(fault)));
        let requests = &mut pending.lock().by_number;
        let request = match message {
            Message::ToolsChanged => {
                tools_changed.send_replace(());
                continue;
            }
            Message::Progress(_) => requests.get(&number).cloned(),
            Message::Response(_) => requests.remove(&number),
        };
        if let Some(request) = request {
            let _ = request.send(message);
        }
    }
    pending.lock().by_number.clear();
    // The client lists again, which finds the next owner or starts to watch the sources here.
    tools_changed.send_replace(());
}
