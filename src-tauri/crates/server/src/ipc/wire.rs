//! What an owner and the processes that use it say to each other, one JSON text a line.
//!
//! It is private to one version of Functray. There is no message that answers an approval.

use functray_base::Result;
use functray_catalog::{FunctionRecord, ReloadReport};
use interprocess::local_socket::tokio::Stream;
use serde::{Deserialize, Serialize, de::DeserializeOwned};
use tokio::{
    io::{AsyncBufReadExt, AsyncWriteExt, BufReader, ReadHalf},
    sync::mpsc,
};

use crate::{
    access::Caller,
    engine::EngineId,
    hub::Answer,
    mcp::{Mode, ToolCall},
};

/// The first line from the client.
#[derive(Serialize, Deserialize)]
pub(super) struct Hello {
    pub caller: Caller,
    pub mode: Mode,
}

/// Sent with a number, which its responses repeat. The same number with no request cancels it.
#[derive(Serialize, Deserialize)]
pub(super) enum Request {
    Tools,
    Call { call: ToolCall, wants_progress: bool },
    Reload,
    StartEngine(EngineId),
    ShowWindow,
}

#[derive(Serialize, Deserialize)]
pub(super) enum Response {
    Tools(Result<Vec<FunctionRecord>>),
    Progress(String),
    Answer(Answer),
    Reloaded(Result<ReloadReport>),
    Started(Result<()>),
    /// Whether the owner has a window.
    Shown(bool),
    /// Unasked, so its number means nothing.
    ToolsChanged,
}

pub(super) struct Inbox(BufReader<ReadHalf<Stream>>);

#[derive(Clone)]
pub(super) struct Outbox(mpsc::UnboundedSender<Vec<u8>>);

pub(super) fn open(stream: Stream) -> (Inbox, Outbox) {
    let ((input, mut output), (outbox, mut lines)) =
        (tokio::io::split(stream), mpsc::unbounded_channel::<Vec<u8>>());
    tokio::spawn(async move {
        while let Some(line) = lines.recv().await
            && output.write_all(&line).await.is_ok()
        {}
    });
    (Inbox(BufReader::with_capacity(64 * 1024, input)), Outbox(outbox))
}

impl Inbox {
    /// `None` when the other side has gone.
    pub async fn receive<T: DeserializeOwned>(&mut self) -> Option<T> {
        let mut line = Vec::new();
        self.0.read_until(b'\n', &mut line).await.ok()?;
        serde_json::from_slice(&line).ok()
    }
}

impl Outbox {
    /// That the other side has gone shows in the inbox.
    pub fn send(&self, message: &impl Serialize) {
        if let Ok(mut line) = serde_json::to_vec(message) {
            line.push(b'\n');
            let _ = self.0.send(line);
        }
    }
}
