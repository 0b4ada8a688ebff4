//! The calls that the user makes from the window.

use std::{pin::pin, time::Instant};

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
    milliseconds: f64,
}

/// Returns the call's id.
pub(super) fn submit(session: &Session, name: String, json: &str) -> Result<u64> {
    let arguments = serde_json::from_str(json)
        .map_err(|cause| Error::invalid(format!("The arguments are no JSON object: {cause}.")))?;
    let call = ToolCall { name, arguments, agent: "Functray".to_owned() };
    Ok(session.server.submit(session.call_of(call, Progress::default())))
}

/// Sends the window the call's progress meanwhile.
pub(super) async fn wait(app: &App, Session { server, .. }: &Session, call: u64) -> TryResult {
    let started = Instant::now();
    let mut updates = server.calls.progress(call).unwrap_or_default().updates();
    let mut answer = pin!(server.calls.wait(call));
    let Answer { texts, images, is_error, .. } = loop {
        tokio::select! {
            answer = &mut answer => break answer,
            text = updates.next() => drop(app.news.send(News::Progress { call, text })),
        }
    };
    let milliseconds = started.elapsed().as_secs_f64() * 1000.0;
    TryResult { failed: is_error, texts, figures: images, milliseconds }
}
