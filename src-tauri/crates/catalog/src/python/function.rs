//! Describes one function as a tool.

use std::{collections::HashSet, sync::Arc};

use functray_base::JsonObject;
use ruff_python_ast::{AnyParameterRef, Parameters, StmtFunctionDef};
use serde_json::Value;

use super::{
    docstring::Docstring,
    expr::{self, last_part, literal},
    module::Module,
    records::field_options,
    schema::{Schemas, array, declares_type, describe, typed},
};
use crate::{
    Declaration, Language, NamedParameter, SELF, Signature, class::self_schema, safe_property_name,
};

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

/// What fills a function's first parameter.
#[derive(Clone, Copy)]
pub enum Receiver<'a> {
    /// An argument like any other.
    None,
    /// Python does, as in a constructor or a class method.
    Implicit,
    /// The caller's object of this class.
    ObjectOf(&'a str),
}

pub fn declare(
    name: &str,
    function: &StmtFunctionDef,
    module: &Arc<Module>,
    schemas: &mut Schemas,
) -> Declaration {
    let docstrings = [expr::docstring(&function.body)];
    let mut declaration =
        declare_with(name, function, module, Receiver::None, &docstrings, schemas);
    if declaration.description.is_empty() {
        declaration.description = default_description(name);
    }
    declaration
}

/// The first two `docstrings` make the description, which is empty if they are. Any of them may
/// describe a parameter.
pub fn declare_with(
    name: &str,
    function: &StmtFunctionDef,
    module: &Arc<Module>,
    receiver: Receiver,
    docstrings: &[&str],
    schemas: &mut Schemas,
) -> Declaration {
    // In `def method(*args)`, the receiver has no parameter of its own.
    let has_named_first = function.parameters.iter().next().is_some_and(|it| !it.is_variadic());
    let skipped = usize::from(has_named_first && !matches!(receiver, Receiver::None));
    let listed: Vec<&str> = parameters(&function.parameters)
        .skip(skipped)
        .filter(|(_, passing)| *passing != Passing::AnyName)
        .map(|(parameter, _)| parameter.name().as_str())
        .collect();
    let names: HashSet<&str> = listed.iter().copied().collect();
    let docstring = merged(docstrings, |name| names.contains(name));
    let mut signature =
        Signature { language: Language::Python, function: name.to_owned(), ..Signature::default() };
    let (mut properties, mut required) = (JsonObject::new(), Vec::new());
    let mut other_names = Value::Bool(false);

    // A name that is safe keeps it, even if an earlier parameter would be mapped to it.
    let is_safe = |name: &str| safe_property_name(name, &JsonObject::new()) == name;
    let safe = listed.into_iter().filter(|name| is_safe(name));
    let mut taken: JsonObject = safe.map(|name| (name.to_owned(), Value::Null)).collect();

    if let Receiver::ObjectOf(class) = receiver {
        properties.insert(SELF.to_owned(), self_schema(class));
        required.push(SELF.to_owned());
        signature.positional.push(SELF.to_owned());
        taken.insert(SELF.to_owned(), Value::Null);
    }

    schemas.begin_function();
    let mut kinds = Vec::new();
    for (index, (parameter, passing)) in parameters(&function.parameters).enumerate().skip(skipped)
    {
        let (mut schema, optional) = schema_of(parameter, passing, &docstring, module, schemas);
        if passing == Passing::AnyName {
            signature.takes_any_name = true;
            other_names = if schema.contains_key("type") { schema.into() } else { true.into() };
            continue;
        }
        let mut property = parameter.name().to_string();
        if !taken.contains_key(&property) || properties.contains_key(&property) {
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
        let items =
            schema.get("items").and_then(Value::as_object).filter(|_| passing == Passing::Rest);
        if !declares_type(items.unwrap_or(&schema)) {
            let documented = docstring.type_of(parameter.name());
            let found = schemas.inference.kinds(module, function, index, documented);
            kinds.push((property.clone(), found));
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
    Declaration {
        input_schema: input_schema.into(),
        kinds,
        line: module.line_of(&function.name),
        signature,
        ..described(name, docstring)
    }
}

fn merged(texts: &[&str], is_parameter: impl Fn(&str) -> bool) -> Docstring {
    let mut parsed = texts.iter().map(|text| Docstring::parse(text, &is_parameter));
    let mut docstring = parsed.next().unwrap_or_default();
    for (position, other) in parsed.enumerate() {
        if position == 0 {
            if docstring.description.is_empty() {
                docstring.summary.clone_from(&other.summary);
            }
            let both = format!("{}\n\n{}", docstring.description, other.description);
            docstring.description = both.trim().to_owned();
        }
        docstring.add_entries_of(other);
    }
    docstring
}

/// A declaration with only its name and what its docstring says.
pub fn described(name: &str, docstring: Docstring) -> Declaration {
    // Some docstrings open with the ways to call the function.
    let is_call = |text: &str| {
        let callee = text.split_once('(').map_or(" ", |(callee, _)| callee);
        text.ends_with(')') && !callee.contains(' ')
    };
    let summary = match docstring.description.split("\n\n").nth(1) {
        Some(second) if is_call(&docstring.summary) => &second.replace('\n', " "),
        _ => &docstring.summary,
    };
    Declaration {
        name: name.to_owned(),
        title: title(summary).unwrap_or_else(|| name.to_owned()),
        description: docstring.description,
        category: docstring.category,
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
    module: &Arc<Module>,
    schemas: &mut Schemas,
) -> (JsonObject, bool) {
    let documented = docstring.type_of(parameter.name());
    let mut schema =
        parameter.annotation().map(|hint| schemas.of(module, hint)).unwrap_or_default();
    let written = parameter.annotation().map_or(documented.to_owned(), |hint| module.text_of(hint));
    if schema.is_empty() && !goes_without_saying(&written) {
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

/// Whether a type in words adds nothing to the parameter's kinds.
fn goes_without_saying(written: &str) -> bool {
    let name = last_part(written.trim_end_matches(", optional"));
    matches!(name, "" | "Any" | "object" | "bool" | "int" | "float" | "str" | "list" | "dict")
}
