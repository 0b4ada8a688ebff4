//! Writes the tool for a function that exists, from its code and help text.

use std::path::Path;

use functray_base::{Error, Result, files};
use serde_json::{Value, json};

use super::{cst, write::append};
use crate::{
    Declaration, Language, Outputs, Reading, extension, matlab, python,
    source_text::{self, Unreadable},
    walk::package_root,
};

/// What the file would serve if it had this text.
pub fn read(file: &Path, text: &str) -> Reading {
    if files::has_extension(file, "py") {
        python::read(file, text, python::Serve::Public { in_folder: false })
    } else if files::has_extension(file, "m") {
        matlab::read(file, text)
    } else {
        extension::read(file, text)
    }
}

pub fn functions_in(code: &Path) -> Result<Vec<Declaration>> {
    let text = source_text::read(code).map_err(|fault| match fault {
        Unreadable::Io(cause) => Error::io("read", code)(cause),
        Unreadable::Encoding(problem) => Error::invalid(problem.to_string()),
    })?;
    let reading = read(code, &text);
    if !reading.declarations.is_empty() {
        return Ok(reading.declarations);
    }
    let nothing = || format!("{} has no public function.", code.display());
    Err(Error::not_found(reading.problems.first().map_or_else(nothing, ToString::to_string)))
}

/// Adds a tool for the function `name` of the file `code` to `text`, which belongs to `file`.
pub fn add_function(file: &Path, text: &str, code: &Path, name: &str) -> Result<String> {
    let code = &files::resolve(code);
    let found = functions_in(code)?.into_iter().find(|function| function.name == name);
    let missing = || Error::not_found(format!("{} has no function {name}.", code.display()));
    let function = found.ok_or_else(missing)?;

    let (root, top) = cst::parse(text)?;
    let signature = signature(&function, code)?;
    append(&top, &name.replace('.', "_"), &tool(function), &signature);
    if let Some(folder) = relative_folder(package_root(code), file)
        && !cst::names_at(&top, &["paths"]).contains(&folder)
    {
        cst::field_or_new(&top, "paths").array_value_or_set().append(folder.into());
    }
    Ok(root.to_string())
}

fn tool(function: Declaration) -> Value {
    // An extension file has only its schema to say how a string is read, so it gets the kinds.
    let shown = Value::from(crate::advertised::schema(&function).parse());
    let Declaration { title, description, category, tags, input_schema, signature, .. } = function;
    let mut schema = Value::from(input_schema.parse());
    for (name, _) in function.kinds.iter().filter(|(_, kinds)| !kinds.is_empty()) {
        schema["properties"][name] = shown["properties"][name].clone();
    }
    // An extension file has no way to spread a list over `varargin` or `*args`.
    if let (Some(rest), Some(properties)) = (signature.rest, schema["properties"].as_object_mut()) {
        properties.shift_remove(&rest);
    }
    without_blanks(json!({
        "title": title, "description": description, "category": category, "tags": tags,
        "inputSchema": schema,
    }))
}

fn signature(function: &Declaration, code: &Path) -> Result<Value> {
    let signature = &function.signature;
    if let Some(odd) = signature.named.iter().find(|named| named.property != named.keyword) {
        return Err(Error::invalid(format!(
            "Agents reject the parameter name `{}`. Rename it, or add the file itself as a source.",
            odd.keyword
        )));
    }
    let named: Vec<_> = signature.named.iter().map(|named| &named.property).collect();
    Ok(without_blanks(json!({
        "function": match signature.language {
            Language::Python => format!("{}.{}", files::stem_of(code), signature.function),
            Language::Matlab | Language::Octave => signature.function.clone(),
        },
        "language": (signature.language != Language::Matlab).then_some(signature.language),
        "input": match named.as_slice() {
            [] => json!({ "order": signature.positional }),
            named => json!({ "order": signature.positional, "named": named }),
        },
        "output": match &signature.outputs {
            Outputs::Named(names) => json!({ "names": names }),
            Outputs::One | Outputs::Unasked => Value::Null,
        },
    })))
}

fn without_blanks(mut object: Value) -> Value {
    if let Some(fields) = object.as_object_mut() {
        fields.retain(|_, value| !value.is_null() && *value != json!([]));
    }
    object
}

/// The folder as an entry of the file's `paths`. The file's own folder needs none.
fn relative_folder(folder: &Path, file: &Path) -> Option<String> {
    let relative = pathdiff::diff_paths(folder, files::folder_of(&files::resolve(file)))?;
    let text = relative.to_string_lossy().replace(std::path::MAIN_SEPARATOR, "/");
    (!text.is_empty()).then_some(text)
}
