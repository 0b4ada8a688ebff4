//! Streamable HTTP on one kept-alive connection, with one write for each request.
//!
//! A general client's own system calls would take a good part of the cores that the servers need.

use std::collections::VecDeque;
use std::io::{BufRead, BufReader, Read, Write};
use std::net::TcpStream;
use std::time::{Duration, Instant};

use anyhow::{Context, Result, ensure};
use serde_json::Value;

use super::PROTOCOL_VERSION;

/// Servers close a connection that is idle for some seconds.
const IDLE_TIME: Duration = Duration::from_secs(3);

pub struct Session {
    address: String,
    /// A request, from after its method up to its length.
    head: String,
    connection: Option<(BufReader<TcpStream>, Instant)>,
    received: VecDeque<Value>,
}

impl Session {
    pub fn new(url: &str, token: &str) -> Result<Self> {
        let place = url.strip_prefix("http://").and_then(|place| place.split_once('/'));
        let (address, path) = place.context("the URL has no path")?;
        let head = format!(
            "/{path} HTTP/1.1\r\nhost: {address}\r\ncontent-type: application/json\r\n\
             accept: application/json, text/event-stream\r\nauthorization: Bearer {token}\r\n\
             mcp-protocol-version: {PROTOCOL_VERSION}\r\n"
        );
        Ok(Self { address: address.to_owned(), head, connection: None, received: VecDeque::new() })
    }

    /// Posts a message, and keeps all that the response holds for `receive`.
    pub fn send(&mut self, message: Vec<u8>) -> Result<()> {
        self.exchange("POST", &message)
    }

    /// The session may be gone already, with its token or its server.
    pub fn end(&mut self) {
        let _ = self.exchange("DELETE", b"");
    }

    fn exchange(&mut self, method: &str, message: &[u8]) -> Result<()> {
        let mut connection = self.request(method, message)?;
        let status = read_line(&mut connection)?;
        let (mut length, mut is_chunked, mut is_stream) = (0, false, false);
        while let Some((name, value)) = read_line(&mut connection)?.split_once(": ") {
            match &*name.to_ascii_lowercase() {
                "content-length" => length = value.parse()?,
                "transfer-encoding" => is_chunked = true,
                "content-type" => is_stream = value.starts_with("text/event-stream"),
                "mcp-session-id" if !self.head.contains(value) => {
                    self.head += &format!("{name}: {value}\r\n");
                }
                _ => {}
            }
        }
        let body = match is_chunked {
            true => read_chunks(&mut connection)?,
            false => read_bytes(&mut connection, length)?,
        };
        let text = String::from_utf8(body)?;
        ensure!(status.starts_with("HTTP/1.1 2"), "{status}: {text}");
        self.connection = Some((connection, Instant::now()));

        let messages = match is_stream {
            true => text.lines().filter_map(|line| line.strip_prefix("data:")).collect(),
            false => vec![&*text],
        };
        for message in messages.into_iter().filter(|message| !message.trim().is_empty()) {
            self.received.push_back(serde_json::from_str(message)?);
        }
        Ok(())
    }

    pub fn receive(&mut self) -> Option<Value> {
        self.received.pop_front()
    }

    pub fn send_and_hang_up(&mut self, message: Vec<u8>, after: Duration) -> Result<()> {
        let _connection = self.request("POST", &message)?;
        std::thread::sleep(after);
        Ok(())
    }

    fn request(&mut self, method: &str, message: &[u8]) -> Result<BufReader<TcpStream>> {
        let mut connection = match self.connection.take() {
            Some((connection, used)) if used.elapsed() < IDLE_TIME => connection,
            _ => BufReader::new(TcpStream::connect(&self.address)?),
        };
        let head = format!("{method} {}content-length: {}\r\n\r\n", self.head, message.len());
        connection.get_mut().write_all(&[head.as_bytes(), message].concat())?;
        Ok(connection)
    }
}

fn read_line(input: &mut impl BufRead) -> Result<String> {
    Ok(input.lines().next().context("the server hung up")??)
}

fn read_bytes(input: &mut impl Read, length: usize) -> Result<Vec<u8>> {
    let mut bytes = vec![0; length];
    input.read_exact(&mut bytes)?;
    Ok(bytes)
}

fn read_chunks(input: &mut impl BufRead) -> Result<Vec<u8>> {
    let mut body = Vec::new();
    loop {
        let length = usize::from_str_radix(&read_line(input)?, 16)?;
        body.extend(read_bytes(input, length)?);
        read_line(input)?;
        if length == 0 {
            return Ok(body);
        }
    }
}
