//! Checks values against what a function declares.

use functray_base::{Value, text::shorten};
use jsonschema::{JsonType, Validator};
use serde_json::{Value as Json, json};

use super::expected::Expected;

const FAULTS_SHOWN: usize = 5;

pub fn validate(
    given: &[(String, Value)],
    validator: &Validator,
    expected: &Expected,
) -> Result<(), String> {
    let instance = stand_in_fields(given, expected);
    if validator.is_valid(&instance) {
        return Ok(());
    }
    let faults = validator.iter_errors(&instance).take(FAULTS_SHOWN).map(|fault| {
        let value = shorten(&fault.instance().to_string(), 60).into_owned();
        let fault_text = shorten(&fault.masked_with(value).to_string(), 400).into_owned();
        match fault.instance_path().as_str().trim_start_matches('/') {
            "" => format!("{fault_text}."),
            place => format!("{}: {fault_text}.", shorten(place, 80)),
        }
    });
    Err(faults.collect::<Vec<_>>().join(" "))
}

/// JSON for the validator, in which the numbers that JSON lacks pass as numbers, while bounds still
/// refuse them.
fn stand_in(value: &Value, expected: &Expected) -> Json {
    let is_bounded = || {
        let bounds = ["minimum", "maximum", "exclusiveMinimum", "exclusiveMaximum", "enum"];
        bounds.iter().any(|bound| expected.has_keyword(bound))
    };
    match value {
        Value::Float(_)
            if expected.declares(JsonType::Integer) && !expected.declares(JsonType::Number) =>
        {
            json!(value)
        }
        Value::Float(number) if number.is_infinite() => number.clamp(f64::MIN, f64::MAX).into(),
        Value::Float(number) if number.is_nan() && !is_bounded() => 0.5.into(),
        Value::Complex(..) if !is_bounded() => 0.5.into(),
        // Nothing is declared of it, so its elements need not be spelled out.
        Value::Array(_) | Value::List(_) if expected.is_unconstrained() => json!([]),
        Value::Array(array) => stand_in(&array.to_lists(), expected),
        Value::List(items) if expected.has_keyword("prefixItems") => {
            items.iter().enumerate().map(|(at, item)| stand_in(item, &expected.item(at))).collect()
        }
        Value::List(items) => {
            let alike = expected.item(0);
            items.iter().map(|item| stand_in(item, &alike)).collect()
        }
        Value::Record(fields) => stand_in_fields(fields, expected),
        _ => json!(value),
    }
}

fn stand_in_fields(fields: &[(String, Value)], expected: &Expected) -> Json {
    fields.iter().map(|(name, field)| (name, stand_in(field, &expected.field(name)))).collect()
}
