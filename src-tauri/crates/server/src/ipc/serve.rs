//! The owner's side of the private socket.

use std::{collections::HashMap, sync::Arc, time::Duration};

use interprocess::local_socket::tokio::{Stream, prelude::*};
use parking_lot::Mutex;
use tokio_util::sync::CancellationToken;

use super::{
    socket::Socket,
    wire::{self, Hello, Outbox, Request, Response},
};
use crate::{
    Hub,
    access::Caller,
    engine::{Client, EngineState, Progress},
    hub::Event,
    mcp::Session,
    unblock,
};

pub(super) async fn accept(socket: Socket, hub: Arc<Hub>, stop: CancellationToken) {
    loop {
        match socket.listener.accept().await {
            Ok(stream) => drop(tokio::spawn(
                stop.clone().run_until_cancelled_owned(converse(stream, hub.clone())),
            )),
            Err(_) => tokio::time::sleep(Duration::from_millis(50)).await,
        }
    }
}

struct Connection {
    session: Session,
    outbox: Outbox,
    calls: Mutex<HashMap<u64, CancellationToken>>,
}

async fn converse(stream: Stream, hub: Arc<Hub>) -> Option<()> {
    let (mut inbox, outbox) = wire::open(stream);
    let Hello { caller, mode } =
        inbox.receive().await.filter(|hello: &Hello| hello.caller != Caller::StandIn)?;
    let session = Session { hub, caller, mode, client: Client::default() };
    let (mut changes, announce) = (session.changes(), outbox.clone());
    let connection = Arc::new(Connection { session, outbox, calls: Mutex::default() });

    // A client that goes away cancels its calls.
    let gone = CancellationToken::new();
    let _cancel_on_exit = gone.clone().drop_guard();
    tokio::spawn(gone.clone().run_until_cancelled_owned(async move {
        loop {
            changes.next().await;
            announce.send(&(0, Response::ToolsChanged));
        }
    }));
    loop {
        match inbox.receive().await? {
            (number, None) => {
                connection.calls.lock().get(&number).into_iter().for_each(CancellationToken::cancel)
            }
            (number, Some(request)) => {
                let cancel = gone.child_token();
                connection.calls.lock().insert(number, cancel.clone());
                tokio::spawn(connection.clone().respond(number, request, cancel));
            }
        }
    }
}

impl Connection {
    async fn respond(self: Arc<Self>, number: u64, request: Request, cancel: CancellationToken) {
        let (session, hub) = (&self.session, self.session.hub.clone());
        let response = match request {
            Request::Tools => Response::Tools(session.tools().await),
            Request::Call { call, wants_progress: false } => {
                Response::Answer(session.call(call, Progress::default(), cancel).await)
            }
            Request::Call { call, wants_progress: true } => {
                let (progress, mut updates) = Progress::channel();
                let relay = async {
                    loop {
                        self.outbox.send(&(number, Response::Progress(updates.next().await)));
                    }
                };
                tokio::select! {
                    biased;
                    answer = session.call(call, progress, cancel) => Response::Answer(answer),
                    never = relay => never,
                }
            }
            Request::Reload => Response::Reloaded(unblock(move || hub.reload()).await),
            // A busy engine has started, and its call may take hours.
            Request::StartEngine(id) if hub.engine(&id).state == EngineState::Busy => {
                Response::Started(Ok(()))
            }
            Request::StartEngine(id) => Response::Started(hub.start_engine(id).await),
            Request::ShowWindow => {
                hub.announce(Event::ShowWindow);
                Response::Shown(hub.options().attended)
            }
        };
        self.calls.lock().remove(&number);
        self.outbox.send(&(number, response));
    }
}
