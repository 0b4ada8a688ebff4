//! Reads a call's arguments, checks them, and lays them out for its function's signature.

mod expected;
mod read;
#[cfg(test)]
mod tests;
mod validate;

use std::collections::HashMap;

use expected::Expected;
use functray_base::{JsonObject, Value, limits, text::shorten};
use functray_catalog::{Checker, Function, Language, Signature};
use functray_engine::Arguments;
use serde_json::Value as Json;

pub fn prepare(function: &Function, mut given: JsonObject) -> Result<Arguments, String> {
    let Checker { schema, validator } = function
        .checker()
        .map_err(|fault| format!("The function's own schema is invalid: {fault}"))?;
    let signature = &function.declaration.signature;
    if given.values().any(|value| nests_deeper_than(value, limits::NESTING - 1)) {
        return Err(limits::nested_too_deeply());
    }
    let required = schema["required"].as_array();
    given.retain(|name, value| {
        !value.is_null() || required.is_some_and(|all| all.contains(&name.as_str().into()))
    });
    // A misspelt optional argument would otherwise be dropped, and the result be wrong.
    let allows_others = signature.takes_any_name
        || schema.get("additionalProperties").is_some_and(|others| others != false);
    let is_unknown = |name: &&String| !allows_others && schema["properties"].get(name).is_none();
    if let Some(unknown) = given.keys().find(is_unknown) {
        return Err(format!("There is no parameter `{}`.", shorten(unknown, 80)));
    }
    let default =
        |name: &str| Some(&schema["properties"][name]["default"]).filter(|it| !it.is_null());
    if signature.defaults_in_schema {
        for name in schema["properties"].as_object().into_iter().flat_map(JsonObject::keys) {
            if let Some(default) = default(name) {
                given.entry(name).or_insert_with(|| default.clone());
            }
        }
    }

    let expected = Expected::of(schema);
    let given = read::read(given.into(), &expected)?;
    validate::validate(&given, validator, &expected)?;
    let Value::Record(given) = given else { unreachable!("it was an object") };
    let finish = |value, expected: &Expected| match signature.language {
        Language::Python => Ok(value),
        Language::Matlab | Language::Octave => read::for_matlab(value, expected),
    };
    let mut values = Vec::new();
    let mut rest = Vec::new();
    for (name, value) in given {
        let expected = expected.field(&name);
        match value {
            Value::List(items) if signature.rest.as_ref() == Some(&name) => {
                for item in items {
                    rest.push(finish(item, &expected.item(rest.len()))?);
                }
            }
            value => values.push((name, finish(value, &expected)?)),
        }
    }
    lay_out(signature, values, rest, |name| {
        let expected = expected.field(name);
        default(name)
            .map(|json| finish(read::read(json.clone(), &expected)?, &expected))
            .transpose()
    })
}

/// `default` gives what holds the place of a positional argument that was left out before another.
fn lay_out(
    signature: &Signature,
    values: Vec<(String, Value)>,
    rest: Vec<Value>,
    default: impl Fn(&str) -> Result<Option<Value>, String>,
) -> Result<Arguments, String> {
    let is_listed = |name: &String| {
        signature.positional.contains(name) || signature.named.iter().any(|it| it.property == *name)
    };
    let (listed, others): (Vec<_>, Vec<_>) =
        values.into_iter().partition(|(name, _)| is_listed(name));
    let mut listed = HashMap::<_, _>::from_iter(listed);
    let named = signature.named.iter();
    let named = named.filter_map(|it| Some((it.keyword.clone(), listed.remove(&it.property)?)));
    let named: Vec<_> =
        named.chain(others.into_iter().filter(|_| signature.takes_any_name)).collect();

    // Without an `arguments` block, name-value pairs would take the place of one that is left out.
    let pairs_follow =
        signature.defaults_in_schema && signature.language != Language::Python && !named.is_empty();
    let last_given = signature.positional.iter().rposition(|name| listed.contains_key(name));
    let count = match pairs_follow || !rest.is_empty() {
        true => signature.positional.len(),
        false => last_given.map_or(0, |last| last + 1),
    };
    let place =
        |name: &String| listed.remove(name).map_or_else(|| default(name), |it| Ok(Some(it)));
    let mut positional: Vec<_> =
        signature.positional[..count].iter().map(place).collect::<Result<_, _>>()?;
    positional.extend(rest.into_iter().map(Some));
    Ok(Arguments { positional, named })
}

fn nests_deeper_than(value: &Json, levels: usize) -> bool {
    let is_too_deep = |inner| nests_deeper_than(inner, levels - 1);
    match value {
        Json::Array(items) => levels == 0 || items.iter().any(is_too_deep),
        Json::Object(fields) => levels == 0 || fields.values().any(is_too_deep),
        _ => false,
    }
}
