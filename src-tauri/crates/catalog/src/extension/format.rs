//! The extension-file format. Unknown fields are ignored, and field names take any letter case.

use std::collections::BTreeMap;

use functray_base::JsonObject;
use schemars::JsonSchema;
use serde::{Deserialize, de::DeserializeOwned};
use serde_json::Value;

use crate::{Annotations, Language};

/// Declares MATLAB, Octave or Python functions as MCP tools.
#[derive(JsonSchema)]
pub struct ExtensionFile {
    pub tools: Option<Vec<ToolEntry>>,
    /// How each tool is called, by the tool's name.
    pub signatures: Option<BTreeMap<String, SignatureEntry>>,
    /// More folders for the engine's path, relative to this file.
    pub paths: Option<Vec<String>>,
}

#[derive(Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase", expecting = "an object")]
pub struct ToolEntry {
    pub name: String,
    pub title: String,
    /// Tells the model what the tool does and when to use it.
    pub description: String,
    /// A JSON Schema of type `object`, with one property for each parameter.
    pub input_schema: JsonObject,
    pub annotations: Option<Annotations>,
    /// For rules and search.
    pub category: Option<String>,
    /// For rules and search.
    pub tags: Option<Vec<String>>,
}

#[derive(Deserialize, JsonSchema)]
#[serde(expecting = "an object")]
pub struct SignatureEntry {
    /// A name, dotted for packages. For Python, `module.name`.
    pub function: String,
    pub language: Option<Language>,
    pub input: Option<Input>,
    pub output: Option<Output>,
    /// Seconds. Without it, a call runs until it ends or is cancelled.
    pub timeout: Option<f64>,
}

#[derive(Default, Deserialize, JsonSchema)]
#[serde(expecting = "an object")]
pub struct Input {
    /// The properties passed by position, in order.
    pub order: Option<Vec<String>>,
    /// The properties passed as name-value pairs or keywords.
    pub named: Option<Vec<String>>,
}

#[derive(Deserialize, JsonSchema)]
#[serde(expecting = "an object")]
pub struct Output {
    /// Asks for this many outputs, and returns them as an object.
    pub names: Option<Vec<String>>,
}

/// The format's field names, and the schema keywords that Functray acts on.
const FIELD_NAMES: &str = "name title description inputSchema annotations category tags \
    readOnlyHint destructiveHint idempotentHint openWorldHint function language input output timeout \
    order named names type properties required items enum default minimum maximum pattern";

pub(super) fn parse<T: DeserializeOwned>(json: &str) -> Result<T, String> {
    let mut value = serde_json::from_str(json).map_err(|fault| fault.to_string())?;
    restore_case(&mut value);
    if let Some(Value::Object(annotations)) = value.get_mut("annotations") {
        annotations.retain(|_, hint| !hint.is_null());
    }
    serde_path_to_error::deserialize(value).map_err(|fault| fault.to_string())
}

/// Gives field names their proper case. Names and values that are the user's own stay as they are.
fn restore_case(value: &mut Value) {
    let Value::Object(fields) = value else { return };
    let restore = |(written, mut value): (String, Value)| {
        let name = FIELD_NAMES.split_whitespace().find(|name| name.eq_ignore_ascii_case(&written));
        match (name, &mut value) {
            (Some("properties"), Value::Object(properties)) => {
                properties.values_mut().for_each(restore_case)
            }
            (Some("inputSchema" | "annotations" | "input" | "output" | "items"), inner) => {
                restore_case(inner)
            }
            _ => {}
        }
        (name.map_or(written, str::to_owned), value)
    };
    *fields = std::mem::take(fields).into_iter().map(restore).collect();
}
