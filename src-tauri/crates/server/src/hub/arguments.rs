//! Checks a call's arguments against its schema, and lays them out for its signature.

use functray_base::{JsonObject, limits, text::shorten};
use functray_catalog::{Checker, Function, Language, SourceKind};
use serde_json::Value;

use crate::engine::{Arguments, Datum, non_finite};

const FAULTS_SHOWN: usize = 5;

pub(super) fn prepare(
    function: &Function,
    kind: SourceKind,
    mut given: JsonObject,
) -> Result<Arguments, String> {
    let checker = function
        .checker()
        .map_err(|fault| format!("The function's own schema is invalid: {fault}"))?;
    let (schema, signature) = (&checker.schema, &function.declaration.signature);
    let properties = schema.get("properties").unwrap_or(&Value::Null);
    if given.values().any(|value| nests_deeper_than(value, limits::NESTING - 1)) {
        return Err(limits::nested_too_deeply());
    }

    let required = schema.get("required").and_then(Value::as_array);
    given.retain(|name, value| {
        !value.is_null()
            || required.is_some_and(|names| names.iter().any(|required| required == name))
    });
    // A misspelt optional argument would otherwise be dropped, and the result be wrong.
    let allows_others = signature.takes_any_name
        || schema.get("additionalProperties").is_some_and(|others| others != false);
    if let Some(unknown) =
        given.keys().find(|name| !allows_others && properties.get(name).is_none())
    {
        return Err(format!("There is no parameter `{}`.", shorten(unknown, 80)));
    }
    let default = |name: &str| properties[name].get("default").filter(|default| !default.is_null());
    // Plain functions have their defaults in their own code.
    if kind == SourceKind::ExtensionFile {
        for name in properties.as_object().into_iter().flat_map(JsonObject::keys) {
            if let Some(default) = default(name) {
                given.entry(name).or_insert_with(|| default.clone());
            }
        }
    }
    let Value::Object(mut given) = validate(checker, given.into())? else {
        unreachable!("it was an object")
    };

    let mut take = |name: &str| {
        given.shift_remove(name).map(|value| datum(value, &properties[name])).transpose()
    };
    let mut arguments = Arguments::default();
    let rest = match signature.rest.as_deref().map(&mut take).transpose()?.flatten() {
        Some(Datum::List(items)) => items,
        Some(Datum::Doubles(items)) => items.into_iter().map(Datum::Float).collect(),
        _ => Vec::new(),
    };
    for parameter in &signature.named {
        arguments
            .named
            .extend(take(&parameter.property)?.map(|value| (parameter.keyword.clone(), value)));
    }
    let mut positional =
        signature.positional.iter().map(|name| take(name)).collect::<Result<Vec<_>, _>>()?;
    // MATLAB's name-value pairs would take the place of a positional argument that was left out.
    let pairs_follow = kind == SourceKind::ExtensionFile
        && signature.language != Language::Python
        && !arguments.named.is_empty();
    while rest.is_empty() && !pairs_follow && positional.pop_if(|last| last.is_none()).is_some() {}
    for (name, value) in signature.positional.iter().zip(positional) {
        let gap = || {
            default(name)
                .map_or(Ok(Datum::Null), |default| datum(default.clone(), &properties[name]))
        };
        arguments.positional.push(value.map_or_else(gap, Ok)?);
    }
    arguments.positional.extend(rest);
    if signature.takes_any_name {
        let others = schema.get("additionalProperties").unwrap_or(&Value::Null);
        for (name, value) in given {
            arguments.named.push((name, datum(value, others)?));
        }
    }
    Ok(arguments)
}

fn validate(Checker { schema, validator }: &Checker, given: Value) -> Result<Value, String> {
    if validator.is_valid(&given) {
        return Ok(given);
    }
    let mut finite = given.clone();
    stand_in_for_non_finite(&mut finite, schema);
    let faults = validator.iter_errors(&finite).take(FAULTS_SHOWN).map(|fault| {
        let value = shorten(&fault.instance().to_string(), 60).into_owned();
        let fault_text = shorten(&fault.masked_with(value).to_string(), 400).into_owned();
        match fault.instance_path().as_str().trim_start_matches('/') {
            "" => format!("{fault_text}."),
            place => format!("{}: {fault_text}.", shorten(place, 80)),
        }
    });
    let faults: Vec<_> = faults.collect();
    if faults.is_empty() { Ok(given) } else { Err(faults.join(" ")) }
}

/// Lets `"NaN"` and the infinities pass as numbers, while bounds still refuse them.
fn stand_in_for_non_finite(value: &mut Value, schema: &Value) {
    match value {
        Value::String(text) => {
            let is_bounded = || {
                ["minimum", "maximum", "exclusiveMinimum", "exclusiveMaximum", "enum"]
                    .iter()
                    .any(|bound| keyword(schema, bound).is_some())
            };
            match as_number(text, schema) {
                Some(number) if !number.is_nan() => {
                    *value = number.clamp(f64::MIN, f64::MAX).into()
                }
                Some(_) if !is_bounded() => *value = 0.5.into(),
                _ => {}
            }
        }
        Value::Array(items) => items
            .iter_mut()
            .enumerate()
            .for_each(|(at, item)| stand_in_for_non_finite(item, of_item(schema, at))),
        Value::Object(fields) => fields
            .iter_mut()
            .for_each(|(name, field)| stand_in_for_non_finite(field, of_field(schema, name))),
        _ => {}
    }
}

fn datum(value: Value, schema: &Value) -> Result<Datum, String> {
    Ok(match value {
        Value::Null => Datum::Null,
        Value::Bool(truth) => Datum::Bool(truth),
        Value::String(text) => as_number(&text, schema).map_or(Datum::Text(text), Datum::Float),
        Value::Number(number) => number_datum(&number, Numeric::of(schema))?,
        Value::Array(items)
            if items.is_empty()
                && ["string", "object"].iter().any(|kind| allows(of_item(schema, 0), kind)) =>
        {
            Datum::NoItems
        }
        Value::Array(items) => {
            // Looked up once, since a list may hold millions of numbers.
            let numeric =
                keyword(schema, "prefixItems").is_none().then(|| Numeric::of(of_item(schema, 0)));
            if let Some(doubles) = numeric.and_then(|numeric| doubles(&items, numeric)) {
                return Ok(Datum::Doubles(doubles));
            }
            let mut list = Vec::with_capacity(items.len());
            for item in items {
                list.push(match (item, numeric) {
                    (Value::Number(number), Some(numeric)) => number_datum(&number, numeric)?,
                    (item, _) => datum(item, of_item(schema, list.len()))?,
                });
            }
            Datum::List(list)
        }
        Value::Object(fields) => {
            let convert = |(name, field): (String, Value)| {
                datum(field, of_field(schema, &name)).map(|field| (name, field))
            };
            Datum::Object(fields.into_iter().map(convert).collect::<Result<_, _>>()?)
        }
    })
}

#[derive(Clone, Copy)]
enum Numeric {
    Float,
    Integer,
    AsGiven,
}

impl Numeric {
    fn of(schema: &Value) -> Self {
        match (allows(schema, "number"), allows(schema, "integer")) {
            (true, false) => Self::Float,
            (false, true) => Self::Integer,
            _ => Self::AsGiven,
        }
    }
}

fn doubles(items: &[Value], wanted: Numeric) -> Option<Vec<f64>> {
    let mut doubles = Vec::with_capacity(items.len());
    for item in items {
        doubles.push(match (item.as_number()?, wanted) {
            (number, Numeric::Float | Numeric::AsGiven) if number.is_f64() => number.as_f64()?,
            (number, _) if let Ok(Datum::Float(whole)) = number_datum(number, wanted) => whole,
            _ => return None,
        });
    }
    (!doubles.is_empty()).then_some(doubles)
}

fn number_datum(number: &serde_json::Number, wanted: Numeric) -> Result<Datum, String> {
    const EXACT: f64 = (1u64 << 53) as f64;
    let float = number.as_f64().unwrap_or_default();
    Ok(match (number.as_i128(), wanted) {
        (Some(whole), Numeric::Float) if float as i128 == whole => Datum::Float(float),
        (Some(whole), _) => Datum::Integer(whole),
        (None, Numeric::Integer) if float.abs() <= EXACT => Datum::Integer(float as i128),
        // Reading the JSON has rounded it already.
        (None, Numeric::Integer) => {
            return Err(format!("{number} is too large to be passed as an exact integer."));
        }
        (None, _) => Datum::Float(float),
    })
}

fn as_number(text: &str, schema: &Value) -> Option<f64> {
    non_finite(text).filter(|_| allows(schema, "number") && !allows(schema, "string"))
}

fn allows(schema: &Value, kind: &str) -> bool {
    let own = match &schema["type"] {
        Value::Array(kinds) => kinds.iter().any(|own| own == kind),
        own => own == kind,
    };
    own || choices(schema).any(|choice| allows(choice, kind))
}

fn choices(schema: &Value) -> impl Iterator<Item = &Value> {
    ["anyOf", "oneOf"].into_iter().filter_map(|keyword| schema.get(keyword)?.as_array()).flatten()
}

fn keyword<'a>(schema: &'a Value, name: &str) -> Option<&'a Value> {
    schema.get(name).or_else(|| choices(schema).find_map(|choice| keyword(choice, name)))
}

/// A schema that allows a number or an array, and says nothing of items, stands for a matrix.
fn of_item(schema: &Value, position: usize) -> &Value {
    let fixed = keyword(schema, "prefixItems").and_then(|items| items.get(position));
    fixed.or_else(|| keyword(schema, "items")).unwrap_or(if allows(schema, "number") {
        schema
    } else {
        &Value::Null
    })
}

fn of_field<'a>(schema: &'a Value, name: &str) -> &'a Value {
    let listed = keyword(schema, "properties").and_then(|properties| properties.get(name));
    listed.or_else(|| keyword(schema, "additionalProperties")).unwrap_or(&Value::Null)
}

fn nests_deeper_than(value: &Value, levels: usize) -> bool {
    match value {
        Value::Array(items) => {
            levels == 0 || items.iter().any(|item| nests_deeper_than(item, levels - 1))
        }
        Value::Object(fields) => {
            levels == 0 || fields.values().any(|field| nests_deeper_than(field, levels - 1))
        }
        _ => false,
    }
}
