//! Checks values against what a function declares.

use functray_base::{Value, text::shorten};
use jsonschema::Validator;
use serde_json::{Value as Json, json};

use super::expected::Expected;

const FAULTS_SHOWN: usize = 5;

pub fn validate(given: &Value, validator: &Validator, expected: &Expected) -> Result<(), String> {
    if validator.is_valid(&json!(given)) {
        return Ok(());
    }
    let instance = stand_in(given, expected);
    let faults = validator.iter_errors(&instance).take(FAULTS_SHOWN).map(|fault| {
        let value = shorten(&fault.instance().to_string(), 60).into_owned();
        let fault_text = shorten(&fault.masked_with(value).to_string(), 400).into_owned();
        match fault.instance_path().as_str().trim_start_matches('/') {
            "" => format!("{fault_text}."),
            place => format!("{}: {fault_text}.", shorten(place, 80)),
        }
    });
    let faults: Vec<_> = faults.collect();
    if faults.is_empty() { Ok(()) } else { Err(faults.join(" ")) }
}

/// JSON for the validator, in which the numbers that JSON lacks pass as numbers, while bounds still
/// refuse them.
fn stand_in(value: &Value, expected: &Expected) -> Json {
    let is_bounded = || {
        let bounds = ["minimum", "maximum", "exclusiveMinimum", "exclusiveMaximum", "enum"];
        bounds.iter().any(|bound| expected.has_keyword(bound))
    };
    match value {
        Value::Float(number) if number.is_infinite() => number.clamp(f64::MIN, f64::MAX).into(),
        Value::Float(number) if number.is_nan() && !is_bounded() => 0.5.into(),
        Value::List(items) => {
            items.iter().enumerate().map(|(at, item)| stand_in(item, &expected.item(at))).collect()
        }
        Value::Record(fields) => fields
            .iter()
            .map(|(name, field)| (name, stand_in(field, &expected.field(name))))
            .collect(),
        _ => json!(value),
    }
}
