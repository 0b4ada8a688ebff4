//! The calls that the user makes from the window.

use std::{
    pin::pin,
    time::{Duration, Instant},
};

use functray_base::{Error, Result};
use functray_engine::Progress;
use functray_server::{Session, service::ToolCall, tools::Answer};
use serde::Serialize;

use super::{App, contract::News};

#[derive(Serialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
pub struct TryResult {
    failed: bool,
    /// The output, then the value or the error.
    texts: Vec<String>,
    /// PNG files in base64.
    figures: Vec<String>,
    milliseconds: Option<f64>,
}

impl TryResult {
    pub(super) fn new(answer: Answer, time: Option<Duration>) -> Self {
        let Answer { texts, images, is_error, .. } = answer;
        let milliseconds = time.map(|time| time.as_secs_f64() * 1000.0);
        Self { failed: is_error, texts, figures: images, milliseconds }
    }
}

/// Returns the call's id.
pub(super) fn submit(session: &Session, name: String, json: &str) -> Result<u64> {
    let arguments = serde_json::from_str(json)
        .map_err(|cause| Error::invalid(format!("The arguments are no JSON object: {cause}.")))?;
    let call = ToolCall { name, arguments, agent: "Functray".to_owned(), ..ToolCall::default() };
    Ok(session.server.submit(session.call_of(call, Progress::default())))
}

/// Sends the window the call's progress meanwhile.
pub(super) async fn wait(app: &App, Session { server, .. }: &Session, call: u64) -> TryResult {
    let started = Instant::now();
    let mut updates = server.calls.progress(call).unwrap_or_default().updates();
    let mut answer = pin!(server.calls.wait(call));
    let answer = loop {
        tokio::select! {
            answer = &mut answer => break answer,
            text = updates.next() => drop(app.news.send(News::Progress { call, text })),
        }
    };
    TryResult::new(answer, Some(started.elapsed()))
}
