//! Joins one tool with its signature, and checks that the two can make a call.

use std::{collections::HashSet, time::Duration};

use functray_base::JsonObject;
use serde_json::Value;

use super::{
    Fault, Fields,
    format::{self, Input, SignatureEntry, ToolEntry},
};
use crate::{Declaration, Language, NamedParameter, Outputs, Signature, function::compile_schema};

/// A cause, worded to follow the tool's name, and its fix.
type Flaw = (String, &'static str);

pub(super) fn declare<'a>(
    json: &'a str,
    signatures: &Fields<'a>,
) -> Result<Declaration, Fault<'a>> {
    let tool: ToolEntry = format::parse(json).map_err(|cause| {
        #[derive(serde::Deserialize)]
        struct Named {
            name: String,
        }
        let tool = format::parse(json)
            .map_or("A tool".to_owned(), |Named { name }| format!("Tool `{name}`"));
        let fix =
            "A tool needs `name`, `title` and `description` as text, and an `inputSchema` object.";
        Fault::new(json, format!("{tool} is invalid: {cause}."), fix)
    })?;
    let name = tool.name;
    let at = |place| {
        let name = &name;
        move |(cause, fix): Flaw| Fault::new(place, format!("Tool `{name}` {cause}."), fix)
    };

    for (field, text) in
        [("name", &name), ("title", &tool.title), ("description", &tool.description)]
    {
        if text.is_empty() {
            return Err(at(json)((format!("has an empty `{field}`"), "Fill it in.")));
        }
    }
    let input_schema = input_schema(tool.input_schema).map_err(at(json))?;

    let missing = || {
        (
            "has no signature".to_owned(),
            "Add one under `signatures`, with the tool's name as its key.",
        )
    };
    let written = signatures.get(&name).ok_or_else(missing).map_err(at(json))?.get();
    let entry: SignatureEntry = format::parse(written)
        .map_err(|cause| {
            (
                format!("has an invalid signature: {cause}"),
                "A signature needs `function`, and `input.order` as a list of names.",
            )
        })
        .map_err(at(written))?;
    let timeout = entry.timeout.map(timeout).transpose().map_err(at(written))?;
    let signature = signature(entry, &input_schema).map_err(at(written))?;

    Ok(Declaration {
        kinds: Vec::new(),
        name,
        title: tool.title,
        description: tool.description,
        category: tool.category.filter(|category| !category.trim().is_empty()),
        tags: tool.tags.unwrap_or_default(),
        input_schema: input_schema.into(),
        annotations: tool.annotations.unwrap_or_default(),
        timeout,
        line: 0,
        signature,
    })
}

fn input_schema(mut schema: JsonObject) -> Result<JsonObject, Flaw> {
    if schema.get("type").is_none_or(|kind| kind != "object") {
        return Err((
            "has an `inputSchema` that is not of type `object`".to_owned(),
            r#"Set "type": "object" in it."#,
        ));
    }
    schema.retain(|keyword, value| !value.is_null() || keyword == "default");
    schema.entry("properties").or_insert(JsonObject::new().into());
    compile_schema(&schema.clone().into()).map_err(|cause| {
        (format!("has an invalid `inputSchema`: {cause}"), "Make it a valid JSON Schema.")
    })?;

    let required = schema.get("required").and_then(Value::as_array).into_iter().flatten();
    match required.filter_map(Value::as_str).find(|name| schema["properties"].get(name).is_none()) {
        Some(name) => Err((
            format!("requires `{name}`, which is no property"),
            "Add it to `properties`, or take it out of `required`.",
        )),
        None => Ok(schema),
    }
}

fn timeout(seconds: f64) -> Result<Duration, Flaw> {
    let timeout = Duration::try_from_secs_f64(seconds).ok().filter(|timeout| !timeout.is_zero());
    timeout.ok_or_else(|| {
        (format!("has a timeout of {seconds}"), "Give a number of seconds above zero.")
    })
}

fn signature(entry: SignatureEntry, schema: &JsonObject) -> Result<Signature, Flaw> {
    let (language, function) = (entry.language.unwrap_or_default(), entry.function);
    if !is_function_name(&function, language) {
        let fix = match language {
            Language::Python => "Write it as `module.name`.",
            _ => "Give the name alone, with no folder, `.m` or arguments. Use dots for packages.",
        };
        return Err((format!("calls `{function}`, which is no function name"), fix));
    }

    let Input { order, named } = entry.input.unwrap_or_default();
    let (order, named) = (order.unwrap_or_default(), named.unwrap_or_default());
    let properties = &schema["properties"];
    let fix = "List each property exactly once, in `input.order` or `input.named`.";
    let mut listed = HashSet::new();
    for name in order.iter().chain(&named) {
        if properties.get(name).is_none() {
            return Err((format!("passes `{name}`, which is no property"), fix));
        }
        if !listed.insert(name) {
            return Err((format!("passes `{name}` twice"), fix));
        }
    }
    if let Some(name) = properties
        .as_object()
        .into_iter()
        .flat_map(JsonObject::keys)
        .find(|name| !listed.contains(name))
    {
        return Err((format!("never passes its property `{name}`"), fix));
    }

    let names = entry.output.and_then(|output| output.names).unwrap_or_default();
    if names.iter().collect::<HashSet<_>>().len() < names.len() {
        return Err(("has two outputs of one name".to_owned(), "Give each output its own name."));
    }
    Ok(Signature {
        defaults_in_schema: true,
        takes_strings: true,
        language,
        function,
        positional: order,
        named: named
            .into_iter()
            .map(|name| NamedParameter { keyword: name.clone(), property: name })
            .collect(),
        outputs: if names.is_empty() { Outputs::Unasked } else { Outputs::Named(names) },
        ..Signature::default()
    })
}

fn is_function_name(name: &str, language: Language) -> bool {
    let is_word = |word: &str| word.chars().all(|letter| letter.is_alphanumeric() || letter == '_');
    let mut parts = name.split('.');
    match language {
        Language::Python => {
            name.contains('.') && parts.all(|part| !part.is_empty() && is_word(part))
        }
        _ => {
            name.is_ascii()
                && parts.all(|part| part.starts_with(char::is_alphabetic) && is_word(part))
        }
    }
}
