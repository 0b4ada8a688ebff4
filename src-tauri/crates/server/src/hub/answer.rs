//! A call's result. Agents show the model either its text or its structure, so each is complete.

use std::borrow::Cow;

use functray_base::{Home, JsonObject, limits::RESULT_BYTES, text::cut_middle};
use serde::{Deserialize, Serialize};
use serde_json::Value;

use crate::{engine::Reply, unblock};

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Answer {
    pub texts: Vec<String>,
    /// PNG files in base64.
    pub images: Vec<String>,
    pub structured: Option<Value>,
    pub is_error: bool,
}

impl Answer {
    pub fn error(message: impl Into<String>) -> Self {
        Self { texts: vec![message.into()], is_error: true, ..Self::default() }
    }

    pub(crate) fn cancelled() -> Self {
        Self::error("The call was cancelled.")
    }

    /// An object that is the whole answer.
    pub(crate) fn structured(value: Value) -> Self {
        Self { texts: vec![value.to_string()], structured: Some(value), ..Self::default() }
    }

    pub fn text(&self) -> String {
        self.texts.join("\n")
    }

    pub(crate) fn add_note(&mut self, note: String) {
        if let Some(Value::Object(structured)) = &mut self.structured {
            let output = structured
                .get("output")
                .and_then(Value::as_str)
                .map(|output| format!("{output}\n{note}"));
            structured.insert("output".to_owned(), output.unwrap_or(note.clone()).into());
        }
        self.texts.push(note);
    }

    /// With `bare`, a value is the structured content itself, as the built-in tools have it.
    pub(super) async fn of(reply: Reply, bare: bool, home: &Home) -> Self {
        let Reply { mut value, output, images, error, .. } = reply;
        let mut output = output.trim_end_matches(['\n', '\r']).to_owned();
        let mut last = match (&error, &mut value) {
            (Some(failure), _) => failure.to_string(),
            (None, Some(Value::String(text))) => std::mem::take(text),
            (None, Some(value)) => serde_json::to_string(value).unwrap_or_default(),
            (None, None) => String::new(),
        };
        let whole = last.len();
        if output.len() + whole > RESULT_BYTES {
            let home = home.clone();
            (output, last) = unblock(move || fit(&output, &last, &home)).await;
        }
        if let Some(value) = value.as_mut().filter(|it| it.is_string() || last.len() != whole) {
            *value = last.as_str().into();
        }

        let mut answer = Self { is_error: error.is_some(), ..Self::default() };
        // Codex drops images that come with structured content.
        answer.structured = value.filter(|_| !answer.is_error && images.is_empty()).map(|value| {
            if bare && value.is_object() {
                return value;
            }
            let mut structured = JsonObject::from_iter([("result".to_owned(), value)]);
            structured.extend(
                (!output.is_empty()).then(|| ("output".to_owned(), output.as_str().into())),
            );
            structured.into()
        });
        answer.texts = [output, last].into_iter().filter(|text| !text.is_empty()).collect();
        if answer.texts.is_empty() && images.is_empty() {
            answer.texts.push(String::new());
        }
        Self { images, ..answer }
    }
}

/// Saves the whole text, and cuts its two parts so that each keeps at least half of the room.
fn fit(output: &str, last: &str, home: &Home) -> (String, String) {
    let whole: Cow<str> = match (output, last) {
        (only, "") | ("", only) => only.into(),
        _ => format!("{output}\n{last}").into(),
    };
    let notice = match crate::store::results::save_text(home, &whole) {
        Ok(file) => format!("[Cut here. All {} bytes are in {}]", whole.len(), file.display()),
        Err(fault) => format!("[Cut here, from {} bytes. {fault}]", whole.len()),
    };
    let room = RESULT_BYTES.saturating_sub(2 * (notice.len() + 3));
    let for_last = last.len().min(room - output.len().min(room / 2));
    (cut_middle(output, room - for_last, &notice), cut_middle(last, for_last, &notice))
}
