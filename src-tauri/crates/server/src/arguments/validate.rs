//! Checks values against what a function declares.

use functray_base::{Value, text::shorten};
use jsonschema::{JsonType, Validator};
use serde_json::{Value as Json, json};

use super::expected::{Check, Expected};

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
        Value::Array(_) | Value::List(_) | Value::Table(_)
            if expected.check() == Check::Nothing =>
        {
            json!([])
        }
        Value::Array(array) if expected.check() == Check::Shape && !array.bytes.is_empty() => {
            nested(stand_in(&array.element(0), expected), array.json_shape().len())
        }
        Value::Array(array) => stand_in(&array.to_lists(), expected),
        Value::Summary(summary) => match (&summary.content, summary.fact("first")) {
            (Some(content), _) => stand_in(content, expected),
            (None, Some(first)) => {
                let first = stand_in(first, &Expected::of(&Json::Null));
                let is_row = matches!(summary.size[..], [1, _]) && summary.fact("dtype").is_none();
                nested(first, summary.size.len().saturating_sub(1 + usize::from(is_row)))
            }
            (None, None) => json!({}),
        },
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

fn nested(item: Json, levels: usize) -> Json {
    (0..levels).fold(item, |inner, _| json!([inner]))
}
