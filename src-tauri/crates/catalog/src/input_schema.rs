use std::sync::Arc;

use functray_base::JsonObject;
use serde::{Deserialize, Serialize};
use serde_json::value::{RawValue, to_raw_value};

/// A JSON Schema of type `object`, always with `properties`.
///
/// It is kept as text, in a tenth of the memory: most functions of a large catalog are never called.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct InputSchema(Arc<RawValue>);

impl InputSchema {
    pub fn as_json(&self) -> &str {
        self.0.get()
    }

    pub fn parse(&self) -> JsonObject {
        serde_json::from_str(self.as_json()).expect("readers bound how deeply a schema nests")
    }

    /// Takes each property's schema by name, and the names that a call must give.
    pub fn of_properties(properties: serde_json::Value, required: &[&str]) -> Self {
        Self::new(&serde_json::json!({
            "type": "object", "properties": properties, "required": required,
        }))
    }

    fn new(schema: &impl Serialize) -> Self {
        Self(to_raw_value(schema).expect("JSON values can be written").into())
    }
}

impl From<JsonObject> for InputSchema {
    fn from(schema: JsonObject) -> Self {
        Self::new(&schema)
    }
}

impl Default for InputSchema {
    fn default() -> Self {
        Self::of_properties(JsonObject::new().into(), &[])
    }
}

impl PartialEq for InputSchema {
    fn eq(&self, other: &Self) -> bool {
        self.as_json() == other.as_json()
    }
}
