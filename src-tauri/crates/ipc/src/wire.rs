//! What an owner and the processes that use it say to each other, one message a line.
//!
//! A line is a number and then JSON, so that one request that cannot be read fails alone. It is
//! private to one version of Functray. There is no message that answers an approval.

use functray_base::{Error, Result, limits};
use functray_server::{access::Caller, service::Response, tools::Mode};
use interprocess::local_socket::tokio::Stream;
use serde::{Deserialize, Serialize, de::DeserializeOwned};
use tokio::{
    io::{AsyncBufReadExt, AsyncWriteExt, BufReader, ReadHalf},
    sync::mpsc,
};

/// The client's first message. Each later one is a request, or `null` to cancel the request that
/// has its number.
#[derive(Serialize, Deserialize)]
pub struct Hello {
    pub caller: Caller,
    pub mode: Mode,
}

/// From the owner, under the number of a request.
#[derive(Serialize, Deserialize)]
pub enum Message {
    /// It comes at least every few seconds, which shows that the owner is running.
    Progress(String),
    Response(Result<Response>),
    /// Unasked, so its number means nothing.
    ToolsChanged,
}

pub struct Inbox {
    input: BufReader<ReadHalf<Stream>>,
    /// Kept here, since a read may be dropped and begun again.
    line: Vec<u8>,
}

#[derive(Clone)]
pub struct Outbox(mpsc::UnboundedSender<Vec<u8>>);

pub fn open(stream: Stream) -> (Inbox, Outbox) {
    let (input, mut output) = tokio::io::split(stream);
    let (outbox, mut lines) = mpsc::unbounded_channel::<Vec<u8>>();
    tokio::spawn(async move {
        while let Some(line) = lines.recv().await
            && output.write_all(&line).await.is_ok()
        {}
    });
    (Inbox { input: BufReader::with_capacity(64 * 1024, input), line: Vec::new() }, Outbox(outbox))
}

impl Inbox {
    /// `None` when the other side has gone.
    pub async fn receive<T: DeserializeOwned>(&mut self) -> Option<(u64, Result<T>)> {
        self.input.read_until(b'\n', &mut self.line).await.ok()?;
        let line = std::mem::take(&mut self.line);
        let (number, json) = str::from_utf8(&line).ok()?.strip_suffix('\n')?.split_once(' ')?;
        let message = serde_json::from_str(json).map_err(|cause| {
            Error::invalid(match limits::nests_too_deeply(json.as_bytes(), 0) {
                true => limits::nested_too_deeply(),
                false => format!("Functray cannot read a message of its own: {cause}."),
            })
        });
        Some((number.parse().ok()?, message))
    }
}

impl Outbox {
    /// That the other side has gone shows in the inbox.
    pub fn send(&self, number: u64, message: &impl Serialize) {
        let mut line = format!("{number} ").into_bytes();
        if serde_json::to_writer(&mut line, message).is_ok() {
            line.push(b'\n');
            let _ = self.0.send(line);
        }
    }
}
