//! A tool as the form shows it. Invalid tools have a form too, so that it can mend them.

use std::collections::HashMap;

use functray_base::Result;
use jsonc_parser::cst::{CstNode, CstObject};
use serde::{Deserialize, Serialize};
use serde_json::Value;

use super::cst::{self, names_at, node_at, text_at, value_at};
use crate::Annotations;

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS))]
pub struct ToolForm {
    pub name: String,
    pub title: String,
    pub description: String,
    pub category: String,
    pub tags: Vec<String>,
    /// Empty where the file leaves it out.
    pub language: String,
    pub function: String,
    /// In the order of the call.
    pub parameters: Vec<ParameterForm>,
    pub outputs: Vec<String>,
    pub timeout: Option<f64>,
    pub annotations: Annotations,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS))]
pub struct ParameterForm {
    /// Its name in the text, so that a renamed parameter keeps the fields that the form lacks.
    pub was: Option<String>,
    pub name: String,
    /// Empty where the schema has no single type.
    pub kind: String,
    pub description: String,
    /// A string as itself and anything else as JSON, as typed: the window's numbers lose digits.
    pub default: String,
    pub required: bool,
    pub named: bool,
}

pub fn tools(text: &str) -> Result<Vec<ToolForm>> {
    let (_root, top) = cst::parse(text)?;
    let signatures = entries(node_at(&top, &["signatures"]));
    let signatures: HashMap<_, _> = signatures.into_iter().collect();
    let form = |tool: &CstObject| read(tool, signatures.get(&text_at(tool, &["name"])));
    Ok(tool_objects(&top).iter().map(form).collect())
}

pub(super) fn tool_objects(top: &CstObject) -> Vec<CstObject> {
    let list = node_at(top, &["tools"]).and_then(|list| list.as_array());
    list.iter().flat_map(|list| list.elements()).filter_map(|tool| tool.as_object()).collect()
}

/// The objects inside an object, by name.
fn entries(node: Option<CstNode>) -> Vec<(String, CstObject)> {
    let properties =
        node.and_then(|node| node.as_object()).into_iter().flat_map(|it| it.properties());
    properties.filter_map(|it| Some((it.decoded_name()?, it.object_value()?))).collect()
}

pub(super) fn read(tool: &CstObject, signature: Option<&CstObject>) -> ToolForm {
    let signed_text = |name| signature.map(|it| text_at(it, &[name])).unwrap_or_default();
    let signed_names = |path: &[&str]| signature.map(|it| names_at(it, path)).unwrap_or_default();
    let hint = |name| value_at(tool, &["annotations", name]).as_bool();
    let absent = Annotations::default();

    let (order, named) = (signed_names(&["input", "order"]), signed_names(&["input", "named"]));
    let required = names_at(tool, &["inputSchema", "required"]);
    let mut parameters: Vec<_> = entries(node_at(tool, &["inputSchema", "properties"]))
        .into_iter()
        .map(|(name, schema)| {
            let kind = text_at(&schema, &["type"]);
            ParameterForm {
                description: text_at(&schema, &["description"]),
                default: match value_at(&schema, &["default"]) {
                    Value::Null => String::new(),
                    Value::String(text) if kind == "string" => text,
                    other => other.to_string(),
                },
                required: required.contains(&name),
                named: named.contains(&name),
                was: Some(name.clone()),
                name,
                kind,
            }
        })
        .collect();
    parameters.sort_by_cached_key(|parameter| {
        order.iter().chain(&named).position(|name| *name == parameter.name).unwrap_or(usize::MAX)
    });

    ToolForm {
        name: text_at(tool, &["name"]),
        title: text_at(tool, &["title"]),
        description: text_at(tool, &["description"]),
        category: text_at(tool, &["category"]),
        tags: names_at(tool, &["tags"]),
        language: signed_text("language"),
        function: signed_text("function"),
        parameters,
        outputs: signed_names(&["output", "names"]),
        timeout: signature.and_then(|it| value_at(it, &["timeout"]).as_f64()),
        annotations: Annotations {
            title: None,
            read_only_hint: hint("readOnlyHint").unwrap_or(absent.read_only_hint),
            destructive_hint: hint("destructiveHint").unwrap_or(absent.destructive_hint),
            idempotent_hint: hint("idempotentHint").unwrap_or(absent.idempotent_hint),
            open_world_hint: hint("openWorldHint").unwrap_or(absent.open_world_hint),
        },
    }
}
