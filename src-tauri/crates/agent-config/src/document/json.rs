use std::{borrow::Cow, sync::LazyLock};

use jsonc_parser::{CollectOptions, ParseOptions, ast, common::Ranged, parse_to_ast};
use regex::{Captures, Regex};
use serde_json::Value;

use super::{Cause, Syntax, braces::Braces, indent_at, nest, newline_of, splice};

pub fn parse(text: &str, syntax: Syntax) -> Result<Value, Cause> {
    let readable = readable(text);
    Ok(root(&readable, syntax)?
        .map_or(serde_json::json!({}), |root| ast::Value::Object(root).into()))
}

pub fn set(text: &str, syntax: Syntax, path: &[&str], value: &Value) -> Result<String, Cause> {
    let newline = newline_of(text);
    let readable = readable(text);
    let Some(root) = root(&readable, syntax)? else {
        let gap = if text.is_empty() || text.ends_with('\n') { "" } else { newline };
        return set(&format!("{text}{gap}{{}}{newline}"), syntax, path, value);
    };
    let root_braces = braces(text, &root);
    let step = root_braces.member_indent().filter(|step| !step.is_empty()).unwrap_or("  ");
    let (object, rest) = descend(&root, path);
    let members = braces(text, object);
    let indent = match members.member_indent() {
        Some(indent) => Some(indent.to_owned()),
        None if object.properties.is_empty() && is_laid_out(&root_braces) => {
            Some(format!("{}{step}", indent_at(text, object.start())))
        }
        None => None,
    };
    let value = nest(&rest[1..], value);
    let value = match &indent {
        Some(indent) => lay_out(&value, &format!("{newline}{indent}"), step),
        None => value.to_string(),
    };
    let member = format!("{}: {value}", Value::from(rest[0]));
    Ok(match (position(object, rest[0]).map(|at| &object.properties[at].value), indent) {
        (Some(old), _) => splice(text, old.start()..old.end(), &value),
        (None, Some(indent)) => members.append_on_new_line(&indent, &member),
        (None, None) => members.append_on_same_line(&member),
    })
}

pub fn remove_one(text: &str, syntax: Syntax, path: &[&str]) -> Result<Option<String>, Cause> {
    Ok(root(&readable(text), syntax)?.and_then(|root| {
        let (object, [key]) = descend(&root, path) else { return None };
        Some(braces(text, object).remove(position(object, key)?))
    }))
}

/// JavaScript saves text that was cut inside an emoji with half of a surrogate pair, which the
/// parser refuses. It gets a copy with another escape in that place, so positions stay the same.
fn readable(text: &str) -> Cow<'_, str> {
    static ESCAPE: LazyLock<Regex> = LazyLock::new(|| {
        Regex::new(r"(?i)\\\\|\\ud[89ab][0-9a-f]{2}\\ud[c-f][0-9a-f]{2}|(\\ud[89a-f][0-9a-f]{2})")
            .expect("the pattern is valid")
    });
    ESCAPE.replace_all(text, |found: &Captures| {
        found.get(1).map_or(&found[0], |_| r"\ufffd").to_owned()
    })
}

/// None for a file of nothing but spaces and comments.
fn root(text: &str, syntax: Syntax) -> Result<Option<ast::Object<'_>>, Cause> {
    let options = ParseOptions {
        allow_comments: syntax == Syntax::Jsonc,
        allow_trailing_commas: syntax == Syntax::Jsonc,
        allow_loose_object_property_names: false,
        allow_missing_commas: false,
        allow_single_quoted_strings: false,
        allow_hexadecimal_numbers: false,
        allow_unary_plus_numbers: false,
        allow_bare_decimal_point_numbers: false,
        allow_non_finite_numbers: false,
        allow_extended_string_escapes: false,
    };
    let parsed = parse_to_ast(text, &CollectOptions::default(), &options)
        .map_err(|error| format!("line {}: {}", error.line_display(), error.kind()))?;
    match parsed.value {
        Some(ast::Value::Object(object)) => Ok(Some(object)),
        Some(_) => Err("line 1: the file holds no JSON object".into()),
        None => Ok(None),
    }
}

/// The deepest object above `path`, and the keys that are left.
fn descend<'o, 't, 'p>(
    object: &'o ast::Object<'t>,
    path: &'p [&'p str],
) -> (&'o ast::Object<'t>, &'p [&'p str]) {
    match position(object, path[0]).and_then(|at| object.properties[at].value.as_object()) {
        Some(inner) if path.len() > 1 => descend(inner, &path[1..]),
        _ => (object, path),
    }
}

/// Of repeated keys, the agents read the last.
fn position(object: &ast::Object, key: &str) -> Option<usize> {
    object.properties.iter().rposition(|property| property.name.as_str() == key)
}

fn braces<'t>(text: &'t str, object: &ast::Object) -> Braces<'t> {
    let ends = object.properties.iter().map(|property| property.value.end()).collect();
    Braces { text, range: object.start()..object.end(), ends }
}

fn is_laid_out(root: &Braces) -> bool {
    root.ends.is_empty() || root.member_indent().is_some()
}

/// One key a line. `margin` is the line break and the indent of the line that the value starts on.
fn lay_out(value: &Value, margin: &str, step: &str) -> String {
    match value {
        Value::Object(object) if !object.is_empty() => {
            let inner = format!("{margin}{step}");
            let members = object.iter().map(|(key, value)| {
                format!("{inner}{}: {}", Value::from(key.as_str()), lay_out(value, &inner, step))
            });
            format!("{{{}{margin}}}", members.collect::<Vec<_>>().join(","))
        }
        Value::Array(items) => {
            format!("[{}]", items.iter().map(Value::to_string).collect::<Vec<_>>().join(", "))
        }
        _ => value.to_string(),
    }
}
