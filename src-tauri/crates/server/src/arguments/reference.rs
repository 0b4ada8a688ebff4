//! The forms that stand for something which is not in the request.

use functray_base::{JsonObject, text::shorten};
use serde::Deserialize;
use serde_json::Value as Json;

use super::expected::Check;

#[derive(Debug, PartialEq)]
pub enum Reference {
    Handle { id: String, select: String, check: Check },
    File { path: String, name: Option<String> },
    Function(String),
}

#[derive(Deserialize)]
struct HandleForm {
    #[serde(rename = "$handle")]
    id: String,
    select: Option<String>,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct FileForm {
    #[serde(rename = "$file")]
    path: String,
    name: Option<String>,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct FunctionForm {
    #[serde(rename = "$function")]
    id: String,
}

impl Reference {
    pub const KEYS: [&str; 3] = ["$handle", "$file", "$function"];

    /// Reads an object that has `key`, which is one of [`Self::KEYS`].
    pub fn read(key: &str, fields: JsonObject, check: Check) -> Result<Self, String> {
        let form = Json::Object(fields);
        match key {
            "$handle" => HandleForm::deserialize(form).map(|HandleForm { id, select }| {
                Self::Handle { id, select: select.unwrap_or_default(), check }
            }),
            "$file" => {
                FileForm::deserialize(form).map(|it| Self::File { path: it.path, name: it.name })
            }
            _ => FunctionForm::deserialize(form).map(|it| Self::Function(it.id)),
        }
        .map_err(|fault| format!("In `{key}`: {}.", shorten(&fault.to_string(), 300)))
    }
}
