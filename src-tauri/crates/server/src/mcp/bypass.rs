//! Takes a call's arguments around the SDK, which copies a message several times as it tries each
//! kind.

use std::sync::Arc;

use axum::{body::Bytes, http::request::Parts};
use functray_base::JsonObject;
use parking_lot::Mutex;
use serde_json::Value;

/// A shorter request is not worth writing out again.
const LONG_REQUEST_BYTES: usize = 4096;

#[derive(Clone)]
struct SetAside(Arc<Mutex<JsonObject>>);

/// The message, and apart from it the arguments if it is a call.
pub(super) fn split(message: &[u8]) -> serde_json::Result<(Value, Option<JsonObject>)> {
    // `parse` is built for speed in its own crate, whereas `from_slice` would be built here, for size.
    let mut json: Value =
        str::from_utf8(message).map_or_else(|_| serde_json::from_slice(message), str::parse)?;
    let is_call = json["method"] == "tools/call";
    let arguments = json.get_mut("params").and_then(|params| params.get_mut("arguments"));
    let arguments = arguments.filter(|_| is_call).and_then(Value::as_object_mut);
    let arguments = arguments.map(std::mem::take);
    Ok((json, arguments))
}

/// Moves long arguments out of an HTTP request's body, for [`take`].
pub(super) fn set_aside(request: &mut Parts, body: Bytes) -> Bytes {
    // The SDK compares such headers with the arguments.
    let has_copies = || request.headers.keys().any(|name| name.as_str().starts_with("mcp-param-"));
    if body.len() < LONG_REQUEST_BYTES || has_copies() {
        return body;
    }
    let Ok((message, Some(arguments))) = split(&body) else { return body };
    request.extensions.insert(SetAside(Arc::new(arguments.into())));
    message.to_string().into()
}

pub(super) fn take(request: &Parts) -> Option<JsonObject> {
    let SetAside(arguments) = request.extensions.get()?;
    Some(std::mem::take(&mut arguments.lock()))
}
