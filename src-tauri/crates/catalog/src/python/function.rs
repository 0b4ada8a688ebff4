//! Describes one function as a tool.

use std::{collections::HashSet, rc::Rc};

use functray_base::JsonObject;
use serde_json::Value;

use super::{
    docstring::Docstring,
    expr::{Expr, last_part},
    module::{Function, Module, Parameter, Passing},
    records::field_options,
    schema::{Schemas, array, describe, one_of_values, plain, typed, without_null},
};
use crate::{Declaration, Language, NamedParameter, Signature, safe_property_name};

const LONGEST_TITLE: usize = 100;

pub fn declare(
    name: &str,
    function: &Function,
    module: &Rc<Module>,
    schemas: &mut Schemas,
) -> Declaration {
    let listed =
        function.parameters.iter().filter(|parameter| parameter.passing != Passing::AnyName);
    let names: HashSet<&str> = listed.clone().map(|parameter| parameter.name.as_str()).collect();
    let docstring = Docstring::parse(&function.docstring, |name| names.contains(name));
    let mut signature =
        Signature { language: Language::Python, function: name.to_owned(), ..Signature::default() };
    let (mut properties, mut required) = (JsonObject::new(), Vec::new());
    let mut other_names = Value::Bool(false);

    // A name that is safe keeps it, even if an earlier parameter would be mapped to it.
    let is_safe = |name: &str| safe_property_name(name, &JsonObject::new()) == name;
    let safe = listed.filter(|parameter| is_safe(&parameter.name));
    let mut taken: JsonObject =
        safe.map(|parameter| (parameter.name.clone(), Value::Null)).collect();

    schemas.begin_function();
    for parameter in &function.parameters {
        let (mut schema, optional) = schema_of(parameter, &docstring, module, schemas);
        if parameter.passing == Passing::AnyName {
            signature.takes_any_name = true;
            other_names = if schema.contains_key("type") { schema.into() } else { true.into() };
            continue;
        }
        let mut property = parameter.name.clone();
        if !taken.contains_key(&property) {
            property = safe_property_name(&parameter.name, &taken);
            taken.insert(property.clone(), Value::Null);
            add_remark(&mut schema, &format!("Called {} in the code.", parameter.name));
        }
        match parameter.passing {
            Passing::Position => signature.positional.push(property.clone()),
            Passing::Rest => signature.rest = Some(property.clone()),
            _ => signature.named.push(NamedParameter {
                property: property.clone(),
                keyword: parameter.name.clone(),
            }),
        }
        required.extend((!optional).then(|| property.clone()));
        properties.insert(property, schema.into());
    }

    let mut input_schema = typed("object");
    input_schema.insert("properties".into(), properties.into());
    if !required.is_empty() {
        input_schema.insert("required".into(), required.into());
    }
    input_schema.insert("additionalProperties".into(), other_names);
    let description = Some(docstring.description).filter(|text| !text.is_empty());
    Declaration {
        name: name.to_owned(),
        title: title(&docstring.summary).unwrap_or_else(|| name.to_owned()),
        description: description.unwrap_or_else(|| default_description(name)),
        category: docstring.category,
        input_schema: input_schema.into(),
        line: function.line,
        signature,
        ..Declaration::default()
    }
}

pub fn default_description(name: &str) -> String {
    format!("Calls the Python function {name}.")
}

/// The summary's first sentence, cut after a word if it is long.
fn title(summary: &str) -> Option<String> {
    let starts_sentence = |rest: &str| rest.trim_start().starts_with(char::is_uppercase);
    let end = summary
        .match_indices(". ")
        .map(|(at, _)| at)
        .find(|at| starts_sentence(&summary[at + 1..]));
    let sentence = summary[..end.unwrap_or(summary.len())].trim_end_matches('.');
    match sentence.char_indices().nth(LONGEST_TITLE) {
        Some((cut, _)) => Some(format!("{}…", sentence[..cut].rsplit_once(' ')?.0)),
        None => (!sentence.is_empty()).then(|| sentence.to_owned()),
    }
}

/// The parameter's schema, and whether it may be left out.
fn schema_of(
    parameter: &Parameter,
    docstring: &Docstring,
    module: &Rc<Module>,
    schemas: &mut Schemas,
) -> (JsonObject, bool) {
    let documented = docstring.type_of(&parameter.name);
    let mut schema = match &parameter.hint {
        Some(hint) => schemas.of(module, &hint.expr),
        None if parameter.passing == Passing::Rest => JsonObject::new(),
        None if documented.is_empty() => {
            parameter.default.as_ref().map(|default| like(&default.expr)).unwrap_or_default()
        }
        None => worded(documented),
    };
    let is_any = |text: &&str| matches!(last_part(text), "" | "Any" | "object");
    let written = parameter.hint.as_ref().map_or(documented, |hint| &hint.text);
    if schema.is_empty() && !is_any(&written) {
        add_remark(&mut schema, &format!("Python type: {written}."));
    }
    if parameter.passing == Passing::Rest {
        schema = array(schema);
    }
    let mut optional = parameter.passing == Passing::Rest;
    if let Some(default) = &parameter.default {
        optional = schemas.apply_default(module, &default.expr, &mut schema);
        // The host would fill a gap with a list where the function's own default is a tuple.
        if parameter.passing == Passing::Position && !matches!(default.expr, Expr::Literal(_)) {
            schema.shift_remove("default");
        }
        if optional {
            schema = without_null(schema);
        }
        let says_nothing =
            default.expr == Expr::Literal(Value::Null) || field_options(&default.expr).is_some();
        if !schema.contains_key("default") && !says_nothing && default.text.len() <= 80 {
            add_remark(&mut schema, &format!("Default: {}.", default.text));
        }
    }
    describe(&mut schema, docstring.about(&parameter.name));
    (schema, optional)
}

fn add_remark(schema: &mut JsonObject, remark: &str) {
    let own = schema.insert("description".into(), remark.into());
    describe(schema, own.as_ref().and_then(Value::as_str).unwrap_or_default());
}

/// With nothing else to go by, a parameter is like its default. `gain=1` may well take 1.5.
fn like(default: &Expr) -> JsonObject {
    match default {
        Expr::Literal(Value::Bool(_)) => typed("boolean"),
        Expr::Literal(Value::Number(_)) => typed("number"),
        Expr::Literal(Value::String(_)) => typed("string"),
        _ => JsonObject::new(),
    }
}

/// A type in a docstring's words: `float, optional`, `list of str`, `{'pinned', 'fixed'}`.
fn worded(words: &str) -> JsonObject {
    if words.contains(" or ") || words.contains('|') {
        return JsonObject::new();
    }
    if let Some((choices, _)) = words.strip_prefix('{').and_then(|rest| rest.split_once('}')) {
        let Expr::Sequence(choices) = Expr::parse(&format!("[{choices}]")) else {
            return JsonObject::new();
        };
        let values = choices.iter().map(|choice| choice.as_str().map(Value::from));
        return values.collect::<Option<_>>().map(one_of_values).unwrap_or_default();
    }
    let mut clauses = words.split(',').map(str::trim);
    let first = clauses.next().unwrap_or_default();
    // In `int, float`, the second is another type, not a remark.
    if clauses.any(|clause| !plain(clause).is_empty()) {
        return JsonObject::new();
    }
    match last_part(first.split([' ', '[']).next().unwrap_or_default()) {
        name @ ("bool" | "int" | "float" | "str" | "list" | "tuple" | "dict" | "ndarray") => {
            plain(name)
        }
        _ => JsonObject::new(),
    }
}
