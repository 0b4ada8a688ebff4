//! A call's result. Agents show the model either its text or its structure, so each is complete.

use std::{
    io::{self, BufWriter, Write},
    sync::Arc,
};

use functray_base::{
    Home, JsonObject, Redactor, Value,
    text::{Ends, cut_middle, start_of},
};
use functray_engine::{Completion, Reply};
use serde::{Deserialize, Serialize};
use serde_json::{Value as Json, json};

use crate::{
    store::{State, results},
    unblock,
};

/// The most text in one answer. The rest goes to a file.
const ANSWER_BYTES: usize = 32 * 1024;

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Answer {
    pub texts: Vec<String>,
    /// PNG files in base64.
    pub images: Vec<String>,
    pub structured: Option<Json>,
    pub is_error: bool,
}

pub(crate) struct Presentation {
    /// A record is the structured content itself, as the built-in tools have it.
    pub is_bare: bool,
    /// A value of up to this size is not cut, though text of that size would be.
    pub value_bytes: usize,
    /// The value's handle, and what to say of it.
    pub handle: Option<(String, Option<String>)>,
}

impl Answer {
    pub fn error(message: impl Into<String>) -> Self {
        Self { texts: vec![message.into()], is_error: true, ..Self::default() }
    }

    pub fn cancelled() -> Self {
        Self::error("The call was cancelled.")
    }

    /// An object that is the whole answer.
    pub(crate) fn structured(value: Json) -> Self {
        Self { texts: vec![value.to_string()], structured: Some(value), ..Self::default() }
    }

    pub fn text(&self) -> String {
        self.texts.join("\n")
    }

    pub fn add_note(&mut self, note: String) {
        if let Some(Json::Object(structured)) = &mut self.structured {
            let output = structured.get("output").and_then(Json::as_str);
            let output = output.map_or(note.clone(), |output| format!("{output}\n{note}"));
            structured.insert("output".to_owned(), output.into());
        }
        self.texts.push(note);
    }

    pub(crate) async fn render(
        completion: Completion,
        Presentation { is_bare, value_bytes, handle }: Presentation,
        home: &Home,
        state: &Arc<State>,
    ) -> Self {
        let Reply { value, mut output, images, error } = completion.reply;
        output.truncate(output.trim_end_matches(['\n', '\r']).len());
        let is_error = error.is_some();
        // Codex drops images that come with structured content.
        let is_structured = value.is_some() && !is_error && images.is_empty();
        let last = error.map(|failure| Value::Text(failure.to_string())).or(value);
        let last = last.unwrap_or("".into());

        let room = if is_error { ANSWER_BYTES } else { ANSWER_BYTES.max(value_bytes) };
        let (mut text, is_whole) = start_of(room, |to| spell(&last, to));
        let mut result = is_whole.then(|| json!(last));
        if !is_whole || output.len() + text.len() > room {
            let (home, state, uncut) = (home.clone(), state.clone(), text);
            (output, text) =
                unblock(move || cut(&output, &last, &home, &Redactor::new(state.secrets()))).await;
            result = result.filter(|_| text == uncut);
        }

        let structured =
            is_structured.then(|| match result.unwrap_or_else(|| text.as_str().into()) {
                record @ Json::Object(_) if is_bare => record,
                result => {
                    let output = (!output.is_empty()).then(|| ("output".to_owned(), json!(output)));
                    let handle = handle.as_ref().map(|(id, _)| ("handle".to_owned(), json!(id)));
                    let result = [("result".to_owned(), result)];
                    JsonObject::from_iter(result.into_iter().chain(handle).chain(output)).into()
                }
            });
        let mut texts: Vec<_> =
            [output, text].into_iter().filter(|text| !text.is_empty()).collect();
        texts.extend(handle.and_then(|(_, announcement)| announcement));
        if texts.is_empty() && images.is_empty() {
            texts.push(String::new());
        }
        let mut answer = Self { texts, images, structured, is_error };
        completion.notes.into_iter().for_each(|note| answer.add_note(note));
        answer
    }
}

/// Text as itself, and all else as JSON.
fn spell(value: &Value, mut to: impl Write) -> io::Result<()> {
    match value {
        Value::Text(text) => to.write_all(text.as_bytes()),
        _ => Ok(serde_json::to_writer(to, value)?),
    }
}

/// Writes both parts to a file, and cuts them so that each keeps at least half of the room. The
/// value's text is never whole in memory: it may be many times the size of the value.
fn cut(output: &str, last: &Value, home: &Home, redactor: &Redactor) -> (String, String) {
    let saved = results::save(home, ".txt", |file| {
        file.write_all(redactor.redact(output).as_bytes())?;
        if !output.is_empty() && *last != "".into() {
            file.write_all(b"\n")?;
        }
        spell(&redactor.redact_value(last), file)
    });
    let notice = match saved {
        Ok((path, bytes)) => format!("[Cut here. All {bytes} bytes are in {}]", path.display()),
        Err(fault) => format!("[Cut here. {fault}]"),
    };
    let mut ends = Ends::new(ANSWER_BYTES, ANSWER_BYTES);
    spell(last, BufWriter::new(&mut ends)).expect("writing to memory does not fail");
    let text = ends.into_text();
    let room = ANSWER_BYTES.saturating_sub(2 * (notice.len() + 3));
    let for_last = text.len().min(room - output.len().min(room / 2));
    (cut_middle(output, room - for_last, &notice), cut_middle(&text, for_last, &notice))
}
