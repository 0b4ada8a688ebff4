//! MCP on stdin and stdout. The SDK's own transport answers an oversized request without naming
//! the limit, and a malformed one not at all.

use std::{
    io,
    sync::{Arc, LazyLock},
};

use functray_base::{Error, ErrorCode, Result, limits};
use functray_server::{Service, tools::Mode};
use regex::bytes::Regex;
use rmcp::{
    ErrorData, RoleServer, ServiceExt,
    model::{ClientJsonRpcMessage, RequestId, ServerJsonRpcMessage},
    service::ServerInitializeError,
    transport::{Transport, io::stdio_pipes},
};
use tokio::{
    io::{AsyncBufReadExt, AsyncRead, AsyncReadExt, AsyncWrite, AsyncWriteExt, BufReader},
    sync::Mutex,
};
use tokio_util::sync::CancellationToken;

use crate::handler::Handler;

/// The levels of JSON-RPC and `call-func` around a function's arguments.
pub(super) const ENVELOPE: usize = 3;
/// How much of each end of an oversized request is kept, to find its id.
const END_BYTES: usize = 256;

/// Serves until stdin ends.
pub async fn serve_stdio(service: Arc<dyn Service>, mode: Mode) -> Result<()> {
    let (input, output) = standard_streams();
    let closed = CancellationToken::new();
    let lines = Lines {
        input: BufReader::with_capacity(64 * 1024, input),
        line: Vec::new(),
        oversized: false,
        output: Arc::new(Mutex::new(output)),
        closed: closed.clone(),
    };
    match Handler::new(service, mode, closed).serve(lines).await {
        Ok(service) => drop(service.waiting().await),
        Err(ServerInitializeError::ConnectionClosed(_)) => {}
        Err(fault) => {
            return Err(Error::new(
                ErrorCode::Io,
                format!("The MCP client did not connect: {fault}"),
            ));
        }
    }
    Ok(())
}

type Input = Box<dyn AsyncRead + Send + Unpin>;
type Output = Box<dyn AsyncWrite + Send + Unpin>;

struct Lines {
    input: BufReader<Input>,
    /// Kept here, since a read may be dropped and begun again.
    line: Vec<u8>,
    oversized: bool,
    output: Arc<Mutex<Output>>,
    closed: CancellationToken,
}

impl Lines {
    /// The next line, and whether its middle was dropped for length.
    async fn next_line(&mut self) -> Option<(Vec<u8>, bool)> {
        loop {
            let room = limits::REQUEST_BYTES + 2 - self.line.len();
            let read =
                (&mut self.input).take(room as u64).read_until(b'\n', &mut self.line).await.ok()?;
            if read == 0 || self.line.ends_with(b"\n") {
                let line = (std::mem::take(&mut self.line), std::mem::take(&mut self.oversized));
                return Some(line).filter(|(line, _)| !line.is_empty());
            }
            if self.line.len() > limits::REQUEST_BYTES {
                self.line.drain(END_BYTES..self.line.len() - END_BYTES);
                self.oversized = true;
            }
        }
    }
}

impl Transport<RoleServer> for Lines {
    type Error = io::Error;

    fn send(
        &mut self,
        message: ServerJsonRpcMessage,
    ) -> impl Future<Output = io::Result<()>> + Send + 'static {
        let output = self.output.clone();
        async move {
            let mut line = serde_json::to_vec(&message)?;
            line.push(b'\n');
            let mut output = output.lock().await;
            output.write_all(&line).await?;
            output.flush().await
        }
    }

    async fn receive(&mut self) -> Option<ClientJsonRpcMessage> {
        while let Some((line, oversized)) = self.next_line().await {
            // PowerShell begins what it pipes with a byte-order mark.
            let line = line.strip_prefix("\u{feff}".as_bytes()).unwrap_or(&line).trim_ascii();
            if line.is_empty() {
                continue;
            }
            let too_large = || ErrorData::invalid_request(limits::request_too_large(), None);
            let fault = match if oversized { Err(too_large()) } else { parse(line) } {
                Ok(message) => return Some(message),
                Err(fault) => fault,
            };
            tokio::spawn(self.send(ServerJsonRpcMessage::error(fault, request_id(line))));
        }
        self.closed.cancel();
        None
    }

    async fn close(&mut self) -> io::Result<()> {
        self.output.lock().await.flush().await
    }
}

fn parse(line: &[u8]) -> Result<ClientJsonRpcMessage, ErrorData> {
    serde_json::from_slice(line).map_err(|fault| {
        // The parser has a nesting limit of its own. Arguments below that meet ours in the server.
        if limits::nests_too_deeply(line, ENVELOPE) {
            ErrorData::invalid_request(limits::nested_too_deeply(), None)
        } else if fault.is_data() {
            ErrorData::invalid_request(format!("That is no MCP request: {fault}"), None)
        } else {
            ErrorData::parse_error(format!("That is not valid JSON: {fault}"), None)
        }
    })
}

/// Node gives its children sockets for stdio, which the SDK would read on a second thread.
fn standard_streams() -> (Input, Output) {
    let (input, output) = stdio_pipes();
    (
        as_socket(io::stdin()).map_or(Box::new(input), |socket| Box::new(socket)),
        as_socket(io::stdout()).map_or(Box::new(output), |socket| Box::new(socket)),
    )
}

#[cfg(unix)]
fn as_socket(stream: impl std::os::fd::AsFd) -> Option<tokio::net::UnixStream> {
    let socket = std::os::unix::net::UnixStream::from(stream.as_fd().try_clone_to_owned().ok()?);
    socket.local_addr().and_then(|_| socket.set_nonblocking(true)).ok()?;
    tokio::net::UnixStream::from_std(socket).ok()
}

#[cfg(windows)]
fn as_socket<T>(_stream: T) -> Option<tokio::io::Empty> {
    None
}

/// Finds the id of a request that cannot be parsed, before its first nested value or after its last.
fn request_id(line: &[u8]) -> Option<RequestId> {
    static ID: LazyLock<Regex> = LazyLock::new(|| {
        let id = r#""id"\s*:\s*(-?[0-9]+|"[^"\\]*")"#;
        Regex::new(&format!(r"(?-u)^\{{[^{{\[]*?{id}|{id}[^{{}}\[\]]*\}}$"))
            .expect("the pattern is valid")
    });
    let found = ID.captures(line)?;
    serde_json::from_slice(found.get(1).or(found.get(2))?.as_bytes()).ok()
}
