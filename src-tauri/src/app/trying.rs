//! The calls that the user makes from the window.

use std::{pin::pin, time::Duration};

use functray_base::{Error, Result};
use functray_engine::Progress;
use functray_server::{Session, service::ToolCall, tools::Answer};
use serde::Serialize;
use serde_json::{Value, json};

use super::{App, contract::News};

#[derive(Serialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
pub struct TryResult {
    failed: bool,
    /// The output, then the error, or the value unless it is summarised.
    texts: Vec<String>,
    /// The name under which the value stays in its engine.
    handle: Option<String>,
    summary: Option<SummaryView>,
    /// PNG files in base64.
    figures: Vec<String>,
    milliseconds: Option<f64>,
}

/// What is shown in place of an object or a large value.
#[derive(Serialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
pub struct SummaryView {
    class: String,
    size: Vec<usize>,
    /// Each name with its JSON, as text so that the window cannot round a number.
    facts: Vec<(String, String)>,
}

impl SummaryView {
    fn of(result: &Value) -> Option<Self> {
        let mut fields = result.as_object()?.clone();
        fields.shift_remove("$handle")?;
        Some(Self {
            class: fields.shift_remove("class")?.as_str()?.to_owned(),
            size: serde_json::from_value(fields.shift_remove("size")?).ok()?,
            facts: fields.into_iter().map(|(name, fact)| (name, fact.to_string())).collect(),
        })
    }
}

impl TryResult {
    pub(super) fn new(answer: Answer, time: Option<Duration>) -> Self {
        let Answer { mut texts, images, structured, is_error } = answer;
        let structured = structured.unwrap_or_default();
        let result = &structured["result"];
        let handle = structured["handle"].as_str().map(str::to_owned);
        let summary = handle.as_ref().and_then(|_| SummaryView::of(result));
        // The window says both in its own way, so the texts that tell a model of them go.
        if let Some(handle) = &handle {
            texts.retain(|text| !text.starts_with(&format!("Held as {handle} ")));
        }
        if summary.is_some() {
            texts.retain(|text| text.parse::<Value>().ok().as_ref() != Some(result));
        }
        let milliseconds = time.map(|time| time.as_secs_f64() * 1000.0);
        Self { failed: is_error, texts, handle, summary, figures: images, milliseconds }
    }
}

/// Returns the call's id.
pub(super) fn submit(session: &Session, name: String, json: &str) -> Result<u64> {
    let arguments = serde_json::from_str(json)
        .map_err(|cause| Error::invalid(format!("The arguments are no JSON object: {cause}.")))?;
    let call = ToolCall { name, arguments, agent: "Functray".to_owned(), ..ToolCall::default() };
    Ok(session.server.submit(session.call_of(call, Progress::default())))
}

/// Releases any caller's value, and returns what its destructor printed.
pub(super) async fn release(session: &Session, handle: &str) -> Result<String> {
    session.server.handles.take_for_release(handle)?;
    let arguments = json!({ "handle": handle, "release": true });
    let call = submit(session, "change-value".to_owned(), &arguments.to_string())?;
    let answer = session.server.calls.wait(call).await;
    if answer.is_error {
        return Err(Error::invalid(answer.text()));
    }
    Ok(answer.structured.unwrap_or_default()["output"].as_str().unwrap_or_default().to_owned())
}

/// Sends the window the call's progress meanwhile.
pub(super) async fn wait(app: &App, Session { server, .. }: &Session, call: u64) -> TryResult {
    let mut updates = server.calls.progress(call).unwrap_or_default().updates();
    let mut answer = pin!(server.calls.wait(call));
    let answer = loop {
        tokio::select! {
            answer = &mut answer => break answer,
            text = updates.next() => drop(app.news.send(News::Progress { call, text })),
        }
    };
    TryResult::new(answer, None)
}
