//! Turns what an agent sent into the value that it stands for. No step loses a digit.

use functray_base::{Array, Layout, Value, non_finite};
use jsonschema::JsonType;
use serde_json::Value as Json;

use super::expected::Expected;

pub fn read(json: Json, expected: &Expected) -> Result<Value, String> {
    Ok(match json {
        Json::String(text) => {
            let wants_number =
                expected.declares(JsonType::Number) && !expected.declares(JsonType::String);
            non_finite(&text).filter(|_| wants_number).map_or(Value::Text(text), Value::Float)
        }
        Json::Array(items) => {
            // Looked up once, since a list may hold millions of numbers.
            let alike = (!expected.has_keyword("prefixItems")).then(|| expected.item(0));
            let item = |(position, item)| match &alike {
                Some(alike) => read(item, alike),
                None => read(item, &expected.item(position)),
            };
            Value::List(items.into_iter().enumerate().map(item).collect::<Result<_, _>>()?)
        }
        Json::Object(fields) => {
            let field = |(name, field): (String, Json)| {
                read(field, &expected.field(&name)).map(|field| (name, field))
            };
            Value::Record(fields.into_iter().map(field).collect::<Result<_, _>>()?)
        }
        scalar => with_declared_type(scalar.into(), expected)?,
    })
}

/// JSON does not tell `3` from `3.0`, so a number takes the one type that is declared for it.
fn with_declared_type(value: Value, expected: &Expected) -> Result<Value, String> {
    let wanted = (expected.declares(JsonType::Number), expected.declares(JsonType::Integer));
    Ok(match (wanted, &value) {
        ((true, false), _) => value.exact_float().map_or(value, Value::Float),
        ((false, true), Value::Float(number)) if number.fract() == 0.0 => {
            let rounded = || format!("{value} is too large to be passed as an exact integer.");
            Value::Integer(value.exact_integer().ok_or_else(rounded)?)
        }
        _ => value,
    })
}

/// MATLAB takes even lists of numbers or of booleans as arrays, and other lists as cell arrays.
pub fn for_matlab(value: Value, expected: &Expected) -> Result<Value, String> {
    Ok(match value {
        Value::List(ref items) if items.is_empty() && holds_cells(expected) => value,
        Value::List(_) if let Some(array) = Array::pack(&value, None, Layout::Matlab)? => {
            array.into()
        }
        Value::List(items) => {
            let item = |(position, item)| for_matlab(item, &expected.item(position));
            Value::List(items.into_iter().enumerate().map(item).collect::<Result<_, _>>()?)
        }
        Value::Record(fields) => {
            let field = |(name, field): (String, Value)| {
                for_matlab(field, &expected.field(&name)).map(|field| (name, field))
            };
            Value::Record(fields.into_iter().map(field).collect::<Result<_, _>>()?)
        }
        other => other,
    })
}

fn holds_cells(list: &Expected) -> bool {
    let item = list.item(0);
    item.declares(JsonType::String) || item.declares(JsonType::Object)
}
