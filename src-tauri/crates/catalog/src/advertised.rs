//! The schema that agents are shown. It guides them, whereas the declared one is enforced.
//!
//! Claude Code sends a string where no type is named. VS Code and OpenAI refuse an array with no
//! `items`. Gemini refuses `items` with no type, a list of types, and an `enum` that is not of text.

use functray_base::JsonObject;
use serde_json::{Value, json};

use crate::{Declaration, InputSchema, Kind, Kinds, Language};

/// The parameter that says how many outputs to ask for. A `$` would make Claude Code drop the tool.
pub const OUTPUTS_PARAMETER: &str = "_outputs";

const OF_ARRAYS: [&str; 5] = ["items", "prefixItems", "minItems", "maxItems", "uniqueItems"];
const OF_OBJECTS: [&str; 3] = ["properties", "required", "additionalProperties"];
const OF_THE_WHOLE: [&str; 4] = ["title", "description", "default", "examples"];

pub fn schema(declaration: &Declaration) -> InputSchema {
    let signature = &declaration.signature;
    let mut schema = declaration.input_schema.parse();
    let Some(Value::Object(properties)) = schema.get_mut("properties") else {
        return declaration.input_schema.clone();
    };
    for (name, property) in properties.iter_mut() {
        let kinds = declaration.kinds_of(name);
        let guess = || guess(kinds, signature.language);
        if signature.rest.as_ref() == Some(name) {
            complete(&mut property["items"], guess);
        }
        complete(property, guess);
    }
    if let Some(most) = signature.most_outputs {
        let mut count = json!({
            "type": "integer", "minimum": 0,
            "description": "How many outputs to ask for. One comes back as itself.",
        });
        if most < usize::MAX {
            count["maximum"] = most.into();
        }
        properties.insert(OUTPUTS_PARAMETER.to_owned(), count);
    }
    schema.into()
}

/// For a parameter that takes anything.
pub fn any_value(description: &str) -> Value {
    let mut schema = json!({ "description": description });
    complete(&mut schema, anything);
    schema
}

/// Gives the schema, and each one inside it, a form that every agent accepts. `guess` is for one
/// that names no type.
fn complete(schema: &mut Value, guess: impl FnOnce() -> Value) {
    if !schema.is_object() {
        *schema = json!({});
    }
    let Value::Object(keywords) = schema else { return };
    keywords.retain(|name, value| name != "type" || value != "null");
    describe_choices(keywords);
    if let Some(Value::Array(types)) = keywords.get("type").cloned() {
        split_by_type(keywords, &types);
    }
    for list in ["anyOf", "oneOf"] {
        let Some(Value::Array(branches)) = keywords.get_mut(list) else { continue };
        // `null` leaves an argument out, so it need not be offered.
        branches.retain(|branch| branch["type"] != "null");
        if branches.len() <= 1 {
            let only = branches.pop().and_then(|only| serde_json::from_value(only).ok());
            keywords.shift_remove(list);
            *keywords = JsonObject::from_iter(
                only.into_iter().flat_map(JsonObject::into_iter).chain(keywords.clone()),
            );
            return complete(schema, anything);
        }
    }
    if ["type", "anyOf", "oneOf", "allOf", "$ref"].iter().all(|name| !keywords.contains_key(*name))
        && let Value::Object(guess) = guess()
    {
        *keywords = guess.into_iter().chain(keywords.clone()).collect();
    }

    // A branch beside a type only adds a condition.
    let has_type = keywords.contains_key("type");
    if keywords.get("type").is_some_and(|kind| kind == "array") {
        complete(keywords.entry("items").or_insert(Value::Null), any_item);
    }
    for (name, inner) in keywords.iter_mut() {
        match (name.as_str(), inner) {
            ("anyOf" | "oneOf", _) if has_type => {}
            ("anyOf" | "oneOf" | "prefixItems", Value::Array(all)) => {
                all.iter_mut().for_each(|each| complete(each, any_item))
            }
            ("properties", Value::Object(all)) => {
                all.values_mut().for_each(|each| complete(each, anything))
            }
            ("additionalProperties", inner @ Value::Object(_)) => complete(inner, anything),
            _ => {}
        }
    }
}

/// Choices that are not all text move to the description.
fn describe_choices(keywords: &mut JsonObject) {
    let only = keywords.shift_remove("const").map(|only| json!([only]));
    let Some(Value::Array(mut choices)) = only.or_else(|| keywords.get("enum").cloned()) else {
        return;
    };
    choices.retain(|choice| !choice.is_null());
    if choices.iter().all(Value::is_string) {
        keywords.entry("type").or_insert("string".into());
        keywords.insert("enum".to_owned(), choices.into());
        return;
    }
    keywords.shift_remove("enum");
    let about = keywords.get("description").and_then(Value::as_str).unwrap_or_default();
    let about = format!("{about} One of {}.", Value::from(choices));
    keywords.insert("description".to_owned(), about.trim_start().into());
}

fn split_by_type(keywords: &mut JsonObject, types: &[Value]) {
    let branch = |kind: &Value| {
        let applies = |name: &str| match kind.as_str() {
            Some("array") => OF_ARRAYS.contains(&name),
            Some("object") => OF_OBJECTS.contains(&name),
            _ => ![&OF_ARRAYS[..], &OF_OBJECTS, &OF_THE_WHOLE].concat().contains(&name),
        };
        let own = keywords.iter().filter(|(name, _)| applies(name));
        let mut branch = Value::from_iter(own.map(|(name, value)| (name, value.clone())));
        branch["type"] = kind.clone();
        // One number or many, as MATLAB declares them.
        if kind == "array" && branch["items"] == json!({}) && types.contains(&json!("number")) {
            branch = matrix();
        }
        branch
    };
    let branches = types.iter().map(branch).collect();
    keywords.retain(|name, _| OF_THE_WHOLE.contains(&name.as_str()));
    keywords.insert("anyOf".to_owned(), branches);
}

fn guess(kinds: Kinds, language: Language) -> Value {
    let is_numeric = !kinds.is_disjoint(Kind::Number | Kind::Integer | Kind::Float);
    let takes_arrays = kinds.contains(Kind::Array) || is_numeric && language != Language::Python;
    let branches = [
        is_numeric.then(|| typed("number")),
        kinds.contains(Kind::Text).then(|| typed("string")),
        kinds.contains(Kind::Boolean).then(|| typed("boolean")),
        kinds.contains(Kind::Record).then(|| typed("object")),
        kinds.contains(Kind::List).then(|| typed("array")).or(takes_arrays.then(matrix)),
    ];
    match Vec::from_iter(branches.into_iter().flatten()).as_slice() {
        [] => anything(),
        [only] => only.clone(),
        several => json!({ "anyOf": several }),
    }
}

fn anything() -> Value {
    json!({"anyOf": [typed("number"), typed("string"), typed("boolean"), typed("object"), typed("array")]})
}

/// A schema cannot go on for ever, so the lists in a list are shown as of numbers.
fn any_item() -> Value {
    json!({"anyOf": [typed("number"), typed("string"), typed("boolean"), typed("object"), row()]})
}

fn matrix() -> Value {
    json!({"type": "array", "items": {"anyOf": [typed("number"), row()]}})
}

fn row() -> Value {
    json!({"type": "array", "items": typed("number")})
}

fn typed(kind: &str) -> Value {
    json!({ "type": kind })
}
