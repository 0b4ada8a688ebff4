//! Makes room in a tool's schema for `{"$handle": ...}`, `{"$file": ...}` and the other forms.
//!
//! OpenCode 2 checks arguments against the schema, and sends none that does not fit.

use serde_json::{Map, Value, json};

/// The keywords that speak of a parameter, whichever type it takes.
const ANNOTATIONS: [&str; 4] = ["title", "description", "default", "examples"];

/// Lets any object stand wherever this schema has a list or a record inside it.
pub fn allow_inside(schema: &mut Map<String, Value>) {
    for (keyword, inner) in schema {
        match (keyword.as_str(), inner) {
            ("properties", Value::Object(fields)) => fields.values_mut().for_each(allow),
            ("prefixItems", Value::Array(items)) => items.iter_mut().for_each(allow),
            ("items" | "additionalProperties", inner) => allow(inner),
            ("anyOf", Value::Array(branches)) => {
                branches.iter_mut().filter_map(Value::as_object_mut).for_each(allow_inside)
            }
            _ => {}
        }
    }
}

/// A number, a text or a boolean keeps its one plain type, which guides a model best.
fn allow(schema: &mut Value) {
    let Value::Object(keywords) = schema else { return };
    allow_inside(keywords);
    let (mut widened, constraints): (Map<_, _>, Map<_, _>) =
        keywords.clone().into_iter().partition(|(name, _)| ANNOTATIONS.contains(&name.as_str()));
    let mut branches = match constraints.get("anyOf") {
        Some(Value::Array(branches)) if constraints.len() == 1 => branches.clone(),
        _ => vec![constraints.into()],
    };
    let is_compound = |branch: &Value| branch["type"] == "array" || branch["type"] == "object";
    if branches.iter().any(is_compound) && !branches.iter().any(takes_any_object) {
        branches.push(json!({"type": "object"}));
        widened.insert("anyOf".to_owned(), branches.into());
        *keywords = widened;
    }
}

fn takes_any_object(schema: &Value) -> bool {
    *schema == json!({"type": "object"})
        || *schema == json!({"type": "object", "additionalProperties": true})
}

#[cfg(test)]
mod tests {
    use super::*;

    fn widened(parameter: &Value) -> Value {
        let mut schema = json!({"type": "object", "properties": {"x": parameter}});
        allow_inside(schema.as_object_mut().unwrap());
        schema["properties"]["x"].take()
    }

    #[test]
    fn an_object_may_stand_for_a_list_or_a_record_at_any_depth() {
        let object = json!({"type": "object"});
        let row = json!({"type": "array", "items": {"type": "number"}});
        let record = json!({"type": "object", "required": ["a"]});
        let rows = json!({"type": "array", "items": row, "description": "Rows."});
        assert_eq!(widened(&record), json!({"anyOf": [record, object]}));
        assert_eq!(
            widened(&json!({"anyOf": [{"type": "number"}, row]})),
            json!({"anyOf": [{"type": "number"}, row, object]})
        );
        assert_eq!(
            widened(&rows),
            json!({
                "description": "Rows.",
                "anyOf": [{"type": "array", "items": {"anyOf": [row, object]}}, object],
            })
        );
    }

    #[test]
    fn scalars_and_open_objects_stay_as_they_are() {
        for schema in [
            json!({"type": "number", "minimum": 0}),
            json!({"type": "string", "enum": ["a"]}),
            json!({"type": "object", "additionalProperties": true, "description": "Any."}),
            json!({"anyOf": [{"type": "object"}, {"type": "array", "items": {"type": "number"}}]}),
        ] {
            assert_eq!(widened(&schema), schema);
        }
    }
}
