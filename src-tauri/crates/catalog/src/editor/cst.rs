//! Reading and patching JSON in place.

use functray_base::{Error, Result};
use jsonc_parser::{
    ParseOptions,
    cst::{CstInputValue, CstNode, CstObject, CstObjectProp, CstRootNode},
};
use serde_json::Value;

/// The text's tree and its top object. A blank text counts as an empty object.
pub fn parse(text: &str) -> Result<(CstRootNode, CstObject)> {
    let options = ParseOptions {
        allow_loose_object_property_names: false,
        allow_missing_commas: false,
        ..ParseOptions::default()
    };
    let root = CstRootNode::parse(text, &options)
        .map_err(|cause| Error::invalid(format!("The file is not valid JSON: {cause}.")))?;
    let top = root.object_value_or_create();
    let top = top.ok_or_else(|| Error::invalid("The file must hold one JSON object."))?;
    // An edit would replace a part of the wrong type, and the user's text with it.
    for (part, opening) in [("tools", '['), ("signatures", '{'), ("paths", '[')] {
        let value = node_at(&top, &[part]).filter(|value| value.as_null_keyword().is_none());
        if value.is_some_and(|value| !value.to_string().starts_with(opening)) {
            return Err(Error::invalid(format!("`{part}` must start with {opening}.")));
        }
    }
    Ok((root, top))
}

/// A field of the format, whose name may be in any letter case.
pub fn field(object: &CstObject, name: &str) -> Option<CstObjectProp> {
    last(object, |own| own.eq_ignore_ascii_case(name))
}

/// An entry that the user named, such as a parameter.
pub fn entry(object: &CstObject, name: &str) -> Option<CstObjectProp> {
    last(object, |own| own == name)
}

/// Of repeated names, the last counts.
fn last(object: &CstObject, matches: impl Fn(&str) -> bool) -> Option<CstObjectProp> {
    object.properties().into_iter().rfind(|own| own.decoded_name().is_some_and(|it| matches(&it)))
}

pub fn node_at(object: &CstObject, path: &[&str]) -> Option<CstNode> {
    path.iter().try_fold(object.clone().into(), |node: CstNode, name| {
        field(&node.as_object()?, name)?.value()
    })
}

pub fn value_at(object: &CstObject, path: &[&str]) -> Value {
    node_at(object, path).and_then(|node| node.to_serde_value()).unwrap_or_default()
}

pub fn text_at(object: &CstObject, path: &[&str]) -> String {
    value_at(object, path).as_str().unwrap_or_default().to_owned()
}

pub fn names_at(object: &CstObject, path: &[&str]) -> Vec<String> {
    serde_json::from_value(value_at(object, path)).unwrap_or_default()
}

/// The object at the path, made where it is missing.
pub fn object_at(object: &CstObject, path: &[&str]) -> CstObject {
    path.iter()
        .fold(object.clone(), |parent, name| field_or_new(&parent, name).object_value_or_set())
}

pub fn field_or_new(object: &CstObject, name: &str) -> CstObjectProp {
    field(object, name).unwrap_or_else(|| object.append(name, CstInputValue::Null))
}

/// Sets the field at the path, unless it has that value already. Null removes it.
pub fn set(object: &CstObject, path: &[&str], value: &Value) {
    let Some((name, parents)) = path.split_last() else { return };
    if value_at(object, path) == *value {
        return;
    }
    let property = field_or_new(&object_at(object, parents), name);
    if value.is_null() { property.remove() } else { property.set_value(input(value)) }
}

pub fn rename(property: &CstObjectProp, name: &str) {
    if let Some(key) = property.name().and_then(|key| key.as_string_lit())
        && property.decoded_name().as_deref() != Some(name)
    {
        key.set_raw_value(Value::from(name).to_string());
    }
}

pub fn input(value: &Value) -> CstInputValue {
    match value {
        Value::Null => CstInputValue::Null,
        Value::Bool(flag) => CstInputValue::Bool(*flag),
        Value::Number(number) => CstInputValue::Number(number.to_string()),
        Value::String(text) => text.into(),
        Value::Array(items) => CstInputValue::Array(items.iter().map(input).collect()),
        Value::Object(fields) => CstInputValue::Object(
            fields.iter().map(|(name, value)| (name.clone(), input(value))).collect(),
        ),
    }
}
