//! Writes a form back into the text.

use std::collections::HashSet;

use functray_base::{Error, Result};
use jsonc_parser::cst::{CstObject, CstObjectProp};
use serde::Serialize;
use serde_json::{Value, json};

use super::{
    cst::{self, entry, names_at, node_at, object_at, set, text_at},
    form::{self, ParameterForm, ToolForm, tool_objects},
};

/// Adds a tool for the user to fill in.
pub fn add_tool(text: &str) -> Result<String> {
    let (root, top) = cst::parse(text)?;
    let tool = json!({
        "title": "", "description": "", "inputSchema": { "type": "object", "properties": {} },
    });
    append(&top, "new_tool", &tool, &json!({ "function": "", "input": { "order": [] } }));
    Ok(root.to_string())
}

/// Adds a tool and its signature, under `name` or the first free name like it.
pub(super) fn append(top: &CstObject, name: &str, tool: &Value, signature: &Value) {
    let mut taken: HashSet<_> = tool_objects(top).iter().map(|it| text_at(it, &["name"])).collect();
    let list = cst::field_or_new(top, "tools").array_value_or_set();
    let signatures = object_at(top, &["signatures"]);
    taken.extend(signatures.properties().iter().filter_map(CstObjectProp::decoded_name));
    let numbered = (2..).map(|number| format!("{name}_{number}"));
    let mut names = std::iter::once(name.to_owned()).chain(numbered);
    let name = names.find(|name| !taken.contains(name)).expect("the numbers do not run out");
    if let Some(tool) = list.append(cst::input(tool)).as_object() {
        tool.insert(0, "name", name.as_str().into());
    }
    signatures.append(&name, cst::input(signature));
}

pub fn remove_tool(text: &str, index: usize) -> Result<String> {
    let (root, top) = cst::parse(text)?;
    let (tool, other_names) = pick(&top, index)?;
    let name = text_at(&tool, &["name"]);
    if let Some(signature) = signature_of(&top, &name).filter(|_| !other_names.contains(&name)) {
        signature.remove();
    }
    tool.remove();
    Ok(root.to_string())
}

pub fn change_tool(text: &str, index: usize, new: &ToolForm) -> Result<String> {
    let (root, top) = cst::parse(text)?;
    let (tool, other_names) = pick(&top, index)?;
    let old_name = text_at(&tool, &["name"]);
    let signature = signature_of(&top, &old_name);
    let old = form::read(&tool, signature.as_ref().and_then(|it| it.object_value()).as_ref());
    if old == *new {
        return Ok(text.to_owned());
    }
    let renamed = new.name != old.name;
    if renamed && (other_names.contains(&new.name) || signature_of(&top, &new.name).is_some()) {
        return Err(Error::invalid(format!("The name `{}` is taken in this file.", new.name)));
    }

    let signature = match signature {
        Some(own) if !(renamed && other_names.contains(&old.name)) => {
            cst::rename(&own, &new.name);
            own
        }
        // A twin of the old name keeps the signature, and this tool gets a copy.
        other => {
            let copy = other.and_then(|it| it.to_serde_value()).unwrap_or_default();
            object_at(&top, &["signatures"]).append(&new.name, cst::input(&copy))
        }
    };
    let signature = signature.object_value_or_set();

    update(&tool, &["name"], &old.name, &new.name);
    update(&tool, &["title"], &old.title, &new.title);
    update(&tool, &["description"], &old.description, &new.description);
    update(&tool, &["category"], &old.category, &new.category);
    update(&tool, &["tags"], &old.tags, &new.tags);
    let (old_hints, new_hints) = (json!(old.annotations), json!(new.annotations));
    for (name, hint) in new_hints.as_object().into_iter().flatten() {
        update(&tool, &["annotations", name], &old_hints[name], hint);
    }
    update(&signature, &["function"], &old.function, &new.function);
    update(&signature, &["language"], &old.language, &new.language);
    update(&signature, &["output", "names"], &old.outputs, &new.outputs);
    update(&signature, &["timeout"], &old.timeout, &new.timeout);
    write_parameters(&tool, &old.parameters, &new.parameters)?;
    write_call_order(&signature, &new.parameters);
    Ok(root.to_string())
}

/// The tool at the index, and the names of the others.
fn pick(top: &CstObject, index: usize) -> Result<(CstObject, HashSet<String>)> {
    let mut tools = tool_objects(top);
    if index >= tools.len() {
        return Err(Error::not_found("That tool is no longer in the file."));
    }
    let tool = tools.remove(index);
    Ok((tool, tools.iter().map(|other| text_at(other, &["name"])).collect()))
}

fn signature_of(top: &CstObject, name: &str) -> Option<CstObjectProp> {
    entry(&node_at(top, &["signatures"])?.as_object()?, name)
}

/// Writes a field that the user changed. An emptied one is removed.
fn update<T: PartialEq + Serialize>(object: &CstObject, path: &[&str], old: &T, new: &T) {
    if old != new {
        let value = json!(new);
        let emptied = value == json!("") || value == json!([]);
        set(object, path, if emptied { &Value::Null } else { &value });
    }
}

fn write_parameters(tool: &CstObject, old: &[ParameterForm], new: &[ParameterForm]) -> Result<()> {
    let mut names = HashSet::new();
    if let Some(twin) = new.iter().find(|parameter| !names.insert(&parameter.name)) {
        return Err(Error::invalid(format!("Two parameters are named `{}`.", twin.name)));
    }
    set(tool, &["inputSchema", "type"], &json!("object"));
    if old == new {
        return Ok(());
    }

    // All are looked up before any is renamed, since two may swap names.
    let properties = object_at(tool, &["inputSchema", "properties"]);
    let kept: Vec<_> = new.iter().map(|it| entry(&properties, it.was.as_ref()?)).collect();
    for gone in old.iter().filter(|old| new.iter().all(|new| new.was != old.was)) {
        entry(&properties, &gone.name).into_iter().for_each(CstObjectProp::remove);
    }
    let blank = ParameterForm::default();
    for (new, property) in new.iter().zip(kept) {
        let property =
            property.unwrap_or_else(|| properties.append(&new.name, cst::input(&json!({}))));
        cst::rename(&property, &new.name);
        let schema = property.object_value_or_set();
        let old = old.iter().find(|old| old.was == new.was).unwrap_or(&blank);
        update(&schema, &["type"], &old.kind, &new.kind);
        update(&schema, &["description"], &old.description, &new.description);
        if (&old.default, &old.kind) != (&new.default, &new.kind) {
            set(&schema, &["default"], &default_value(new)?);
        }
    }

    let mut was_required = names_at(tool, &["inputSchema", "required"]);
    let required = names_of(new, |parameter| parameter.required);
    let mut sorted = required.clone();
    was_required.sort();
    sorted.sort();
    if was_required != sorted {
        set(tool, &["inputSchema", "required"], &json!(required));
    }
    Ok(())
}

fn write_call_order(signature: &CstObject, parameters: &[ParameterForm]) {
    let order = names_of(parameters, |parameter| !parameter.named);
    if names_at(signature, &["input", "order"]) != order {
        set(signature, &["input", "order"], &json!(order));
    }
    let (path, named) = (["input", "named"], names_of(parameters, |parameter| parameter.named));
    update(signature, &path, &names_at(signature, &path), &named);
}

fn names_of(parameters: &[ParameterForm], keep: impl Fn(&ParameterForm) -> bool) -> Vec<String> {
    parameters.iter().filter(|it| keep(it)).map(|it| it.name.clone()).collect()
}

fn default_value(parameter: &ParameterForm) -> Result<Value> {
    let ParameterForm { name, kind, default, .. } = parameter;
    match (default.as_str(), kind.as_str()) {
        ("", _) => Ok(Value::Null),
        (text, "string") => Ok(text.into()),
        (text, _) => serde_json::from_str(text).map_err(|_| {
            Error::invalid(format!("The default of `{name}` must be JSON, as 2.5, true or [1, 2]."))
        }),
    }
}
