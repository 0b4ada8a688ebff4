//! Reads a call's arguments, checks them, and lays them out for its function's signature. MCP, the
//! command line and the window all come through here.

mod expected;
mod layout;
mod read;
mod spelled;
#[cfg(test)]
mod tests;
mod validate;

use expected::Expected;
use functray_base::{JsonObject, Layout, Outputs, Value, text::shorten};
use functray_catalog::{Checker, Function, Language, OUTPUTS_PARAMETER, Signature};
use functray_engine::Arguments;
use read::Reader;
use serde_json::Value as Json;

/// The keys that make an object stand for something else.
pub const FORMS: [&str; 2] = ["$value", "$array"];

const MOST_OUTPUTS: usize = 256;

pub fn prepare(function: &Function, mut given: JsonObject) -> Result<Arguments, String> {
    let Checker { schema, validator } = function
        .checker()
        .map_err(|fault| format!("The function's own schema is invalid: {fault}"))?;
    let signature = &function.declaration.signature;
    let count = signature.most_outputs.and_then(|_| given.shift_remove(OUTPUTS_PARAMETER));
    let outputs = outputs(signature, count.unwrap_or_default())?;

    let reader = Reader::new(match signature.language {
        Language::Python => Layout::NumPy,
        Language::Matlab | Language::Octave => Layout::Matlab,
    });
    let whole = Expected::of(schema);
    let is_rest = |name: &str| signature.rest.as_deref() == Some(name);
    let expected = |name: &str| whole.field(name).with_kinds(function.declaration.kinds_of(name));
    let default = |name: &str| {
        let default = Some(&schema["properties"][name]["default"]).filter(|it| !it.is_null());
        default.map(|json| reader.literal(json.clone(), &expected(name))).transpose()
    };
    // A misspelt optional argument would otherwise be dropped, and the result be wrong.
    let allows_others = signature.takes_any_name
        || schema.get("additionalProperties").is_some_and(|others| others != false);
    let is_required = |name: &str| {
        schema["required"].as_array().is_some_and(|all| all.iter().any(|it| it == name))
    };

    let mut values = Vec::new();
    for (name, json) in given {
        if !allows_others && !json.is_null() && schema["properties"].get(&name).is_none() {
            return Err(format!("There is no parameter `{}`.", shorten(&name, 80)));
        }
        let read = match is_rest(&name) && !json.is_null() {
            true => reader.rest(json, &whole.field(&name), function.declaration.kinds_of(&name)),
            false => reader.argument(json, &expected(&name)),
        };
        let value = read.map_err(|fault| format!("{}: {fault}", shorten(&name, 80)))?;
        values
            .extend(value.or(is_required(&name).then_some(Value::Null)).map(|value| (name, value)));
    }
    if signature.defaults_in_schema {
        for name in schema["properties"].as_object().into_iter().flat_map(JsonObject::keys) {
            if values.iter().all(|(given, _)| given != name) {
                values.extend(default(name)?.map(|value| (name.clone(), value)));
            }
        }
    }
    validate::validate(&values, validator, &whole)?;

    let finish = |value, expected: &Expected| match reader.layout {
        Layout::NumPy => Ok(value),
        Layout::Matlab => read::for_matlab(value, expected),
    };
    let (mut finished, mut rest) = (Vec::new(), Vec::new());
    for (name, value) in values {
        match value {
            Value::List(items) if is_rest(&name) => {
                for item in items {
                    rest.push(finish(item, &whole.field(&name).item(rest.len()))?);
                }
            }
            value => finished.push((name.clone(), finish(value, &expected(&name))?)),
        }
    }
    let gap = |name: &str| default(name)?.map(|value| finish(value, &expected(name))).transpose();
    Ok(Arguments { outputs, ..layout::lay_out(signature, finished, rest, gap)? })
}

/// How many outputs to ask for, and under which names.
fn outputs(signature: &Signature, count: Json) -> Result<Outputs, String> {
    let count = count.as_str().and_then(spelled::parse).unwrap_or(count);
    if count.is_null() {
        return Ok(signature.outputs.clone());
    }
    let most = signature.most_outputs.unwrap_or_default().min(MOST_OUTPUTS);
    let count = Value::from(count).exact_integer().and_then(|count| usize::try_from(count).ok());
    let name = |position: usize| match &signature.outputs {
        Outputs::Named(names) if let Some(name) = names.get(position) => name.clone(),
        _ => format!("output{}", position + 1),
    };
    match count.filter(|count| *count <= most) {
        Some(0) => Ok(Outputs::Unasked),
        Some(1) => Ok(Outputs::One),
        Some(count) => Ok(Outputs::Named((0..count).map(name).collect())),
        None => Err(format!("{OUTPUTS_PARAMETER} takes a whole number from 0 to {most}.")),
    }
}
