//! The one MCP client that drives Functray and its peers. It fails on an answer that nobody asked
//! for, so every run also checks that each request is answered once.

mod http;
mod stdio;

use std::collections::HashSet;
use std::process::Command;
use std::time::{Duration, Instant};

use anyhow::{Context, Result, bail, ensure};
use serde_json::{Value, json};

const PROTOCOL_VERSION: &str = "2025-11-25";

enum Transport {
    Stdio(stdio::Pipes),
    Http(http::Session),
}

pub struct Client {
    transport: Transport,
    last_id: u64,
    /// These may still be answered, once.
    cancelled: HashSet<u64>,
}

/// A server's breach of the protocol, which no fault that we inject can excuse.
#[derive(Debug)]
pub struct StrayAnswer(Value);

impl std::fmt::Display for StrayAnswer {
    fn fmt(&self, f: &mut std::fmt::Formatter) -> std::fmt::Result {
        write!(f, "an answer that no request waits for: {}", self.0)
    }
}

impl Client {
    pub fn stdio(command: &mut Command) -> Result<Self> {
        Self::initialize(Transport::Stdio(stdio::Pipes::spawn(command)?))
    }

    pub fn http(url: &str, token: &str) -> Result<Self> {
        Self::initialize(Transport::Http(http::Session::new(url, token)?))
    }

    fn initialize(transport: Transport) -> Result<Self> {
        let mut client = Self { transport, last_id: 0, cancelled: HashSet::new() };
        let hello = json!({
            "protocolVersion": PROTOCOL_VERSION,
            "capabilities": {},
            "clientInfo": {"name": "functray-bench", "version": "1"},
        });
        client.request("initialize", &hello)?;
        client.notify("notifications/initialized", json!({}))?;
        Ok(client)
    }

    /// The server's process, if this client started it.
    pub fn pid(&self) -> Option<u32> {
        match &self.transport {
            Transport::Stdio(pipes) => Some(pipes.pid()),
            Transport::Http(_) => None,
        }
    }

    /// Calls a tool that must succeed, and gives the time that took and the tool result.
    pub fn call(&mut self, tool: &str, arguments: &Value) -> Result<(Duration, Value)> {
        let params = json!({"name": tool, "arguments": arguments});
        let start = Instant::now();
        let result = self.request("tools/call", &params)?;
        let elapsed = start.elapsed();
        ensure!(result["isError"] != true, "{tool} failed: {}", result["content"]);
        Ok((elapsed, result))
    }

    /// Reads every page of `tools/list`.
    pub fn count_tools(&mut self) -> Result<usize> {
        let (mut count, mut params) = (0, json!({}));
        loop {
            let page = self.request("tools/list", &params)?;
            let tools = page["tools"].as_array().context("a list without tools")?;
            // Only the names of Functray's helpers have a hyphen.
            count += tools.iter().filter(|tool| !tool["name"].to_string().contains('-')).count();
            match page["nextCursor"].as_str() {
                Some(cursor) => params = json!({"cursor": cursor}),
                None => return Ok(count),
            }
        }
    }

    fn request(&mut self, method: &str, params: &Value) -> Result<Value> {
        let mut answer = self.exchange(method, std::slice::from_ref(params))?.remove(0);
        ensure!(answer["error"].is_null(), "{method} failed: {}", answer["error"]);
        Ok(answer["result"].take())
    }

    /// Sends all the requests, then gives their whole answers in the same order. On stdio they
    /// are in flight together.
    pub fn exchange(&mut self, method: &str, requests: &[Value]) -> Result<Vec<Value>> {
        let first_id = self.last_id + 1;
        let mut answers = vec![Value::Null; requests.len()];
        for params in requests {
            let request = self.number(method, params);
            self.send(request)?;
        }
        while answers.iter().any(Value::is_null) {
            let message = self.receive()?.context("the server ended without an answer")?;
            self.file(message, first_id, &mut answers)?;
        }
        if let Transport::Http(_) = self.transport {
            self.drain()?;
        }
        Ok(answers)
    }

    /// Starts a call and gives it up: by a notification, and on HTTP also by hanging up.
    pub fn cancel_call(&mut self, params: &Value, after: Duration) -> Result<()> {
        let request = self.number("tools/call", params);
        self.cancelled.insert(self.last_id);
        match &mut self.transport {
            Transport::Stdio(pipes) => {
                pipes.send(request)?;
                std::thread::sleep(after);
            }
            Transport::Http(session) => session.send_and_hang_up(request, after)?,
        }
        self.notify("notifications/cancelled", json!({"requestId": self.last_id}))
    }

    /// Leaves as an agent does, and waits for a stdio server to end by itself.
    pub fn close(mut self) -> Result<()> {
        match &mut self.transport {
            Transport::Stdio(pipes) => pipes.close_input(),
            Transport::Http(session) => session.end(),
        }
        self.drain()
    }

    fn number(&mut self, method: &str, params: &Value) -> Vec<u8> {
        self.last_id += 1;
        let head = format!(r#"{{"jsonrpc":"2.0","id":{},"method":"{method}","#, self.last_id);
        format!(r#"{head}"params":{params}}}"#).into_bytes()
    }

    fn notify(&mut self, method: &str, params: Value) -> Result<()> {
        self.send(json!({"jsonrpc": "2.0", "method": method, "params": params}).to_string().into())
    }

    fn send(&mut self, message: Vec<u8>) -> Result<()> {
        match &mut self.transport {
            Transport::Stdio(pipes) => pipes.send(message),
            Transport::Http(session) => session.send(message),
        }
    }

    fn receive(&mut self) -> Result<Option<Value>> {
        match &mut self.transport {
            Transport::Stdio(pipes) => pipes.receive(),
            Transport::Http(session) => Ok(session.receive()),
        }
    }

    fn drain(&mut self) -> Result<()> {
        while let Some(message) = self.receive()? {
            self.file(message, 0, &mut [])?;
        }
        Ok(())
    }

    /// Puts an answer in the empty place of its request.
    fn file(&mut self, message: Value, first_id: u64, answers: &mut [Value]) -> Result<()> {
        let id = message["id"].as_u64();
        if message["method"].is_string() || id.is_some_and(|id| self.cancelled.remove(&id)) {
            return Ok(());
        }
        match id.and_then(|id| answers.get_mut(id.checked_sub(first_id)? as usize)) {
            Some(place) if place.is_null() => *place = message,
            _ => bail!(StrayAnswer(message)),
        }
        Ok(())
    }
}
