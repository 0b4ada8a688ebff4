//! Literals as JSON, and the schema of one line of an `arguments` block.

use functray_matlab_syntax::{
    Argument, Class, Token,
    token::{inside, is_bracket, items, split},
};
use serde_json::{Value, json};

/// The JSON that an agent would send for this literal, where there is one.
pub fn literal(tokens: &[Token]) -> Option<Value> {
    match tokens {
        [sign, number] if number.class == Class::Number && matches!(sign.text, "-" | "+") => {
            json_number(format!("{}{}", sign.text, number.text).parse().ok()?)
        }
        [number] if number.class == Class::Number => json_number(number.text.parse().ok()?),
        [truth] if matches!(truth.text, "true" | "false") => Some((truth.text == "true").into()),
        [text] => text.unquoted().map(Value::from),
        _ if is_bracket(tokens, "[") || is_bracket(tokens, "{") => array(tokens),
        _ => None,
    }
}

fn json_number(number: f64) -> Option<Value> {
    let is_whole = number.fract() == 0.0 && number.abs() < 1e15;
    number.is_finite().then(|| if is_whole { json!(number as i64) } else { json!(number) })
}

/// A JSON array of numbers arrives as a matrix and any other as a cell, so `{1, 2}` has no JSON.
fn array(tokens: &[Token]) -> Option<Value> {
    let is_cell = tokens[0].text == "{";
    let item = |item: &[Token]| {
        let is_text = is_cell || item[0].class == Class::Text;
        literal(item).filter(|value| !value.is_array() && value.is_string() == is_text)
    };
    let row = |row: &&[Token]| -> Option<Value> {
        split(row, |token| token.class == Class::Separator).into_iter().map(item).collect()
    };
    match split(inside(tokens), |token| matches!(token.text, ";" | "\n" | "\r")).as_slice() {
        [] => (!is_cell).then(|| json!([])),
        [only] => row(only),
        _ if is_cell || tokens.iter().any(|token| token.class == Class::Text) => None,
        rows => rows.iter().map(row).collect(),
    }
}

/// The default as its schema has it: `flag logical = 1` is `true`, and `x (1,:) = 0` is `[0]`.
pub fn shaped_like(default: Value, schema: &Value) -> Value {
    match (schema["type"].as_str(), default.as_f64()) {
        (Some("boolean"), Some(number)) => (number != 0.0).into(),
        (Some("array"), _) if !default.is_array() => json!([default]),
        _ => default,
    }
}

pub fn value_schema(argument: &Argument) -> Value {
    let mut element = element_schema(&argument.class);
    let mut size = argument.size.clone();
    for validator in items(argument.validators) {
        match validator[0].text {
            "mustBeScalarOrEmpty" | "mustBeTextScalar" if size.is_empty() => {
                size = vec![Some(1); 2]
            }
            "mustBeVector" if size.is_empty() => size = vec![Some(1), None],
            _ => {}
        }
        constrain(
            &mut element,
            validator[0].text,
            items(&validator[1..]).get(1..).unwrap_or_default(),
        );
    }
    let is_text = element["type"] == "string";
    let has_list_default = literal(argument.default).is_some_and(|it| it.get(0).is_some());
    match size[..] {
        _ if argument.class == "cell" => json!({"type": "array", "items": {}}),
        _ if argument.class == "char" => element,
        [Some(1), Some(1)] => element,
        // With no class, a row may be a row of letters.
        [Some(1), None] if argument.class.is_empty() && (is_text || element == json!({})) => {
            element
        }
        [Some(1), length] => list(element, length),
        // MATLAB turns a row into the column that it declares.
        [length, Some(1)] if is_text => list(element, length),
        [length, Some(1)] => list(or_list(element), length),
        [rows, columns] if rows.or(columns).is_some() => list(list(element, columns), rows),
        _ if is_text && has_list_default => list(element, None),
        _ if is_text || element["type"] == "object" || element.get("enum").is_some() => element,
        _ => or_list(element),
    }
}

fn list(items: Value, length: Option<usize>) -> Value {
    let mut list = json!({"type": "array", "items": items});
    if let Some(length) = length {
        (list["minItems"], list["maxItems"]) = (length.into(), length.into());
    }
    list
}

/// One value, or an array of any shape, whose items the function checks for itself.
fn or_list(mut element: Value) -> Value {
    if let Some(own) = element.get("type").cloned() {
        (element["type"], element["items"]) = (json!([own, "array"]), json!({}));
    }
    element
}

fn element_schema(class: &str) -> Value {
    let bits = |prefix| class.strip_prefix(prefix).and_then(|bits| bits.parse::<u32>().ok());
    match (class, bits("int"), bits("uint")) {
        ("double" | "single", ..) => json!({"type": "number"}),
        ("logical", ..) => json!({"type": "boolean"}),
        ("string" | "char", ..) => json!({"type": "string"}),
        ("struct", ..) => json!({"type": "object"}),
        // Conversion would silently clip a number that is out of range.
        (_, Some(bits @ 8..=32), _) => {
            json!({"type": "integer", "minimum": -(1i64 << (bits - 1)), "maximum": (1i64 << (bits - 1)) - 1})
        }
        (_, _, Some(bits @ 8..=32)) => {
            json!({"type": "integer", "minimum": 0, "maximum": (1i64 << bits) - 1})
        }
        ("int64", ..) => json!({"type": "integer"}),
        ("uint64", ..) => json!({"type": "integer", "minimum": 0}),
        _ => json!({}),
    }
}

/// Adds what a validator says. `limits` are its arguments after the value.
fn constrain(element: &mut Value, validator: &str, limits: &[&[Token]]) {
    let limit = |position: usize| literal(limits.get(position)?).filter(Value::is_number);
    let flagged = |flag: &str| {
        limits.iter().filter_map(|it| literal(it)).any(|it| it == flag || it == "exclusive")
    };
    let (kind, bounds) = match validator.strip_prefix("mustBe").unwrap_or_default() {
        "Positive" => ("number", vec![("exclusiveMinimum", Some(json!(0)))]),
        "Nonnegative" => ("number", vec![("minimum", Some(json!(0)))]),
        "Negative" => ("number", vec![("exclusiveMaximum", Some(json!(0)))]),
        "Nonpositive" => ("number", vec![("maximum", Some(json!(0)))]),
        "GreaterThan" => ("number", vec![("exclusiveMinimum", limit(0))]),
        "GreaterThanOrEqual" => ("number", vec![("minimum", limit(0))]),
        "LessThan" => ("number", vec![("exclusiveMaximum", limit(0))]),
        "LessThanOrEqual" => ("number", vec![("maximum", limit(0))]),
        "InRange" => {
            let low = if flagged("exclude-lower") { "exclusiveMinimum" } else { "minimum" };
            let high = if flagged("exclude-upper") { "exclusiveMaximum" } else { "maximum" };
            ("number", vec![(low, limit(0)), (high, limit(1))])
        }
        "Integer" => ("integer", vec![]),
        "Numeric" | "Float" | "Real" | "Finite" => ("number", vec![]),
        "Text" | "TextScalar" | "File" | "Folder" => ("string", vec![]),
        "NonzeroLengthText" => ("string", vec![("minLength", Some(json!(1)))]),
        "Member" => match limits.first().and_then(|allowed| members(allowed)) {
            Some(all) if all.iter().all(Value::is_string) => {
                ("string", vec![("enum", Some(all.into()))])
            }
            Some(all) if element["type"] != "boolean" && all.iter().all(Value::is_number) => {
                ("number", vec![("enum", Some(all.into()))])
            }
            _ => return,
        },
        _ => return,
    };
    if element.get("type").is_none_or(|own| own == "number" && kind == "integer") {
        element["type"] = kind.into();
    }
    for (keyword, bound) in bounds {
        if let Some(bound) = bound {
            element[keyword] = bound;
        }
    }
}

fn members(tokens: &[Token]) -> Option<Vec<Value>> {
    match tokens {
        [only] if only.class != Class::Chars => Some(vec![literal(tokens)?]),
        _ if is_bracket(tokens, "[") || is_bracket(tokens, "{") => {
            // `['a', 'b']` is one row of letters.
            let is_letters =
                tokens[0].text == "[" && tokens.iter().all(|it| it.class != Class::Text);
            let member = |item| literal(item).filter(|it| !(is_letters && it.is_string()));
            items(tokens)
                .into_iter()
                .map(member)
                .collect::<Option<Vec<_>>>()
                .filter(|all| !all.is_empty())
        }
        _ => None,
    }
}
