//! Marks the parts of a result that would be read as something else if they were sent back.

use functray_base::{Value, non_finite};

/// Wraps them in `$value`. A whole result that is text needs no mark, since it is shown as itself.
pub fn escape(value: &mut Value) {
    let is_number_name =
        |value: &Value| matches!(value, Value::Text(text) if non_finite(text).is_some());
    match value {
        Value::List(items) => {
            // Among other texts, "NaN" is read as one of them.
            let has_texts =
                items.iter().any(|item| matches!(item, Value::Text(_)) && !is_number_name(item));
            for item in items {
                if !has_texts && is_number_name(item) { wrap(item) } else { escape(item) }
            }
        }
        Value::Record(fields) if is_form(fields) => wrap(value),
        Value::Record(fields) => {
            for (_, field) in fields {
                if is_number_name(field) { wrap(field) } else { escape(field) }
            }
        }
        Value::Summary(summary) => summary.content.iter_mut().for_each(escape),
        _ => {}
    }
}

fn is_form(fields: &[(String, Value)]) -> bool {
    let is_part = |(name, field): &(String, Value)| {
        matches!(name.as_str(), "re" | "im") && serde_json::json!(field).is_number()
    };
    fields.len() == 2 && fields.iter().all(is_part)
        || fields.iter().any(|(name, _)| crate::arguments::is_form_key(name))
}

fn wrap(value: &mut Value) {
    *value = Value::Record(vec![("$value".to_owned(), std::mem::take(value))]);
}
