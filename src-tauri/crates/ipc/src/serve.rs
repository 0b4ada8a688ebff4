//! The owner's side of the private socket.

use std::{sync::Arc, time::Duration};

use functray_engine::Progress;
use functray_server::{Server, Service, Session, access::Caller, service::Request};
use futures_util::StreamExt;
use interprocess::local_socket::tokio::{Stream, prelude::*};
use tokio_util::{sync::CancellationToken, task::JoinMap};

use crate::{
    socket::Socket,
    wire::{self, Hello, Message, Outbox},
};

pub async fn accept(socket: Socket, server: Arc<Server>, stop: CancellationToken) {
    loop {
        match socket.listener.accept().await {
            Ok(stream) => drop(tokio::spawn(
                stop.clone().run_until_cancelled_owned(serve_client(stream, server.clone())),
            )),
            Err(_) => tokio::time::sleep(Duration::from_millis(50)).await,
        }
    }
}

async fn serve_client(stream: Stream, server: Arc<Server>) -> Option<()> {
    let (mut inbox, outbox) = wire::open(stream);
    let hello = inbox.receive::<Hello>().await?.1.ok();
    let Hello { caller, mode } = hello.filter(|hello| hello.caller != Caller::StandIn)?;
    let session = Arc::new(Session::new(server, caller, mode));
    let mut changes = session.tool_changes();
    // Dropped when the client goes away, which cancels its calls.
    let mut requests = JoinMap::new();
    loop {
        tokio::select! {
            received = inbox.receive::<Option<Request>>() => match received? {
                (number, Ok(Some(request))) => {
                    requests.spawn(number, respond(session.clone(), number, request, outbox.clone()));
                }
                (number, Ok(None)) => drop(requests.abort(&number)),
                (number, Err(fault)) => outbox.send(number, &Message::Response(Err(fault))),
            },
            Some(()) = changes.next() => outbox.send(0, &Message::ToolsChanged),
            Some(_) = requests.join_next() => {}
        }
    }
}

async fn respond(session: Arc<Session>, number: u64, request: Request, outbox: Outbox) {
    let progress = Progress::default();
    let mut updates = progress.updates();
    let relay = async {
        loop {
            outbox.send(number, &Message::Progress(updates.next().await));
        }
    };
    tokio::select! {
        biased;
        response = session.request(request, progress) => outbox.send(number, &Message::Response(response)),
        never = relay => never,
    }
}
