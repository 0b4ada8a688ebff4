//! Describes one function as a tool.

use std::{collections::HashSet, rc::Rc};

use functray_base::JsonObject;
use ruff_python_ast::{AnyParameterRef, Expr, Parameters, StmtFunctionDef};
use serde_json::Value;

use super::{
    docstring::Docstring,
    expr::{self, items, last_part, literal, string},
    module::Module,
    records::field_options,
    schema::{Schemas, array, describe, one_of_values, plain, typed, without_null},
    syntax::parse_expression,
};
use crate::{Declaration, Language, NamedParameter, Signature, safe_property_name};

const LONGEST_TITLE: usize = 100;

#[derive(Clone, Copy, PartialEq)]
enum Passing {
    Position,
    Keyword,
    /// `*args`
    Rest,
    /// `**kwargs`
    AnyName,
}

fn parameters(list: &Parameters) -> impl Iterator<Item = (AnyParameterRef<'_>, Passing)> {
    let by_position = list.posonlyargs.len() + list.vararg.as_ref().map_or(0, |_| list.args.len());
    list.iter().enumerate().map(move |(index, parameter)| {
        let passing = match parameter {
            _ if index < by_position => Passing::Position,
            AnyParameterRef::NonVariadic(_) => Passing::Keyword,
            _ if index == by_position && list.vararg.is_some() => Passing::Rest,
            _ => Passing::AnyName,
        };
        (parameter, passing)
    })
}

pub fn declare(
    name: &str,
    function: &StmtFunctionDef,
    module: &Rc<Module>,
    schemas: &mut Schemas,
) -> Declaration {
    let listed: Vec<&str> = parameters(&function.parameters)
        .filter(|(_, passing)| *passing != Passing::AnyName)
        .map(|(parameter, _)| parameter.name().as_str())
        .collect();
    let names: HashSet<&str> = listed.iter().copied().collect();
    let docstring = Docstring::parse(expr::docstring(&function.body), |name| names.contains(name));
    let mut signature =
        Signature { language: Language::Python, function: name.to_owned(), ..Signature::default() };
    let (mut properties, mut required) = (JsonObject::new(), Vec::new());
    let mut other_names = Value::Bool(false);

    // A name that is safe keeps it, even if an earlier parameter would be mapped to it.
    let is_safe = |name: &str| safe_property_name(name, &JsonObject::new()) == name;
    let safe = listed.into_iter().filter(|name| is_safe(name));
    let mut taken: JsonObject = safe.map(|name| (name.to_owned(), Value::Null)).collect();

    schemas.begin_function();
    for (parameter, passing) in parameters(&function.parameters) {
        let (mut schema, optional) = schema_of(parameter, passing, &docstring, module, schemas);
        if passing == Passing::AnyName {
            signature.takes_any_name = true;
            other_names = if schema.contains_key("type") { schema.into() } else { true.into() };
            continue;
        }
        let mut property = parameter.name().to_string();
        if !taken.contains_key(&property) {
            property = safe_property_name(parameter.name(), &taken);
            taken.insert(property.clone(), Value::Null);
            add_remark(&mut schema, &format!("Called {} in the code.", parameter.name()));
        }
        match passing {
            Passing::Position => signature.positional.push(property.clone()),
            Passing::Rest => signature.rest = Some(property.clone()),
            _ => signature.named.push(NamedParameter {
                property: property.clone(),
                keyword: parameter.name().to_string(),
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
        line: module.line_of(&function.name),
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
    parameter: AnyParameterRef,
    passing: Passing,
    docstring: &Docstring,
    module: &Rc<Module>,
    schemas: &mut Schemas,
) -> (JsonObject, bool) {
    let documented = docstring.type_of(parameter.name());
    let mut schema = match parameter.annotation() {
        Some(hint) => schemas.of(module, hint),
        None if passing == Passing::Rest => JsonObject::new(),
        None if documented.is_empty() => parameter.default().map(like).unwrap_or_default(),
        None => worded(documented),
    };
    let is_any = |text: &str| matches!(last_part(text), "" | "Any" | "object");
    let written = parameter.annotation().map_or(documented.to_owned(), |hint| module.text_of(hint));
    if schema.is_empty() && !is_any(&written) {
        add_remark(&mut schema, &format!("Python type: {written}."));
    }
    if passing == Passing::Rest {
        schema = array(schema);
    }
    let mut optional = passing == Passing::Rest;
    if let Some(default) = parameter.default() {
        optional = schemas.apply_default(module, default, &mut schema);
        // The host would fill a gap with a list where the function's own default is a tuple.
        if passing == Passing::Position && literal(default).is_none() {
            schema.shift_remove("default");
        }
        if optional {
            schema = without_null(schema);
        }
        let says_nothing = default.is_none_literal_expr() || field_options(default).is_some();
        let text = module.text_of(default);
        if !schema.contains_key("default") && !says_nothing && text.len() <= 80 {
            add_remark(&mut schema, &format!("Default: {text}."));
        }
    }
    describe(&mut schema, docstring.about(parameter.name()));
    (schema, optional)
}

fn add_remark(schema: &mut JsonObject, remark: &str) {
    let own = schema.insert("description".into(), remark.into());
    describe(schema, own.as_ref().and_then(Value::as_str).unwrap_or_default());
}

/// With nothing else to go by, a parameter is like its default. `gain=1` may well take 1.5.
fn like(default: &Expr) -> JsonObject {
    match literal(default) {
        Some(Value::Bool(_)) => typed("boolean"),
        Some(Value::Number(_)) => typed("number"),
        Some(Value::String(_)) => typed("string"),
        _ => JsonObject::new(),
    }
}

/// A type in a docstring's words: `float, optional`, `list of str`, `{'pinned', 'fixed'}`.
fn worded(words: &str) -> JsonObject {
    if words.contains(" or ") || words.contains('|') {
        return JsonObject::new();
    }
    if let Some((choices, _)) = words.strip_prefix('{').and_then(|rest| rest.split_once('}')) {
        let choices = parse_expression(&format!("[{choices}]"));
        let Some(choices) = choices.as_ref().and_then(items) else {
            return JsonObject::new();
        };
        let values = choices.iter().map(|choice| string(choice).map(Value::from));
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
