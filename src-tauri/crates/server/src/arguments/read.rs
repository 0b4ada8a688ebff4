//! Turns what an agent sent into the value that it stands for. No step loses a digit, and where
//! the meaning is in doubt it refuses. `docs/values.md` has the rules.

use std::cell::RefCell;

use functray_base::{Array, Class, JsonObject, Layout, Value, limits, non_finite, text::shorten};
use functray_catalog::{Kind, Kinds};
use jsonschema::JsonType;
use serde::Deserialize;
use serde_json::{Value as Json, json};

use super::{Reference, expected::Expected, spelled};

const MOST_REFERENCES: usize = 1_000;

#[derive(Clone, Copy)]
pub struct Reader<'a> {
    layout: Layout,
    /// Each one is read as a [`Value::Handle`] with its position here.
    references: &'a RefCell<Vec<Reference>>,
    /// Inside `$value`, where everything is what it looks like.
    is_literal: bool,
    depth: usize,
}

impl<'a> Reader<'a> {
    pub fn new(layout: Layout, references: &'a RefCell<Vec<Reference>>) -> Self {
        Self { layout, references, is_literal: false, depth: 1 }
    }

    /// Reads a whole argument. `None` is one that was left out with `null`.
    pub fn argument(self, json: Json, expected: &Expected) -> Result<Option<Value>, String> {
        let json = match json {
            Json::String(text) if expected.is_unknown() => unknown(text)?,
            Json::String(text) if text == "null" && !expected.takes_text() => Json::Null,
            json => json,
        };
        (!json.is_null()).then(|| self.read(json, expected)).transpose()
    }

    /// Reads the list for `varargin` or `*args`, each item of which is an argument of these kinds.
    pub fn rest(self, json: Json, list: &Expected, kinds: Kinds) -> Result<Option<Value>, String> {
        let Json::Array(items) = json.as_str().and_then(spelled::parse).unwrap_or(json) else {
            return Err("It takes a list of further arguments.".to_owned());
        };
        let item = |(at, item)| self.read(item, &list.item(at).with_kinds(kinds));
        Ok(Some(Value::List(items.into_iter().enumerate().map(item).collect::<Result<_, _>>()?)))
    }

    pub fn literal(self, json: Json, expected: &Expected) -> Result<Value, String> {
        Self { is_literal: true, ..self }.read(json, expected)
    }

    fn read(self, json: Json, expected: &Expected) -> Result<Value, String> {
        if self.depth >= limits::NESTING && (json.is_array() || json.is_object()) {
            return Err(limits::nested_too_deeply());
        }
        let inner = Self { depth: self.depth + 1, ..self };
        match json {
            Json::String(text) if !self.is_literal => self.text(text, expected),
            Json::Array(items) => inner.list(items, expected),
            Json::Object(fields) => inner.object(fields, expected),
            scalar => with_expected_type(scalar.into(), expected),
        }
    }

    fn text(self, text: String, expected: &Expected) -> Result<Value, String> {
        // An agent that sends every argument as a string sends a form so too.
        let is_form = || {
            let key = text.trim_start().strip_prefix('{').map(str::trim_start);
            let key = key.and_then(|key| key.strip_prefix('"')?.split('"').next());
            key.is_some_and(|key| Reference::KEYS.contains(&key))
        };
        if is_form()
            && let Ok(form) = text.parse()
        {
            return self.read(form, expected);
        }
        if expected.takes_text() {
            return Ok(Value::Text(text));
        }
        if expected.is_unknown() {
            return Ok(non_finite(&text).map_or(Value::Text(text), Value::Float));
        }
        match spelled::parse(&text) {
            Some(Json::String(name)) => {
                Ok(non_finite(&name).map_or(Value::Text(text), Value::Float))
            }
            Some(json) if !json.is_null() => self.read(json, expected),
            _ => Ok(Value::Text(text)),
        }
    }

    fn list(self, items: Vec<Json>, expected: &Expected) -> Result<Value, String> {
        // Looked up once, since a list may hold millions of numbers.
        let alike = (!expected.has_keyword("prefixItems")).then(|| expected.item(0));
        // Among other texts, "NaN" is one of them.
        let is_text = |item: &Json| item.as_str().is_some_and(|text| non_finite(text).is_none());
        let has_texts =
            alike.as_ref().is_some_and(Expected::is_unknown) && items.iter().any(is_text);
        let item = |(position, item)| match (item, &alike) {
            (Json::String(text), _) if has_texts => Ok(Value::Text(text)),
            (item, Some(alike)) => self.read(item, alike),
            (item, None) => self.read(item, &expected.item(position)),
        };
        let list = Value::List(items.into_iter().enumerate().map(item).collect::<Result<_, _>>()?);
        if self.layout == Layout::NumPy && !self.is_literal && expected.kinds.contains(Kind::Array)
        {
            // JSON does not tell 1 from 1.0, and an array of integers would cut what is stored in it.
            let doubles = Array::pack(&list, None, self.layout);
            let array = doubles.or_else(|_| Array::pack(&list, Some(Class::Int64), self.layout))?;
            return Ok(array.map_or(list, Value::from));
        }
        Ok(list)
    }

    fn object(self, mut fields: JsonObject, expected: &Expected) -> Result<Value, String> {
        if !self.is_literal {
            if fields.len() == 1
                && let Some(exact) = fields.shift_remove("$value")
            {
                return Self { depth: self.depth - 1, ..self }.literal(exact, expected);
            }
            if fields.contains_key("$array") {
                return self.array(fields);
            }
            if let Some(key) = Reference::KEYS.into_iter().find(|key| fields.contains_key(*key)) {
                let mut references = self.references.borrow_mut();
                if references.len() == MOST_REFERENCES {
                    return Err("A call takes up to 1,000 handles, files and functions.".into());
                }
                references.push(Reference::read(key, fields, expected.check())?);
                return Ok(Value::Handle(references.len() as u64 - 1));
            }
            if let Some(number) = complex(&fields).filter(|_| !expected.takes_record()) {
                return Ok(number);
            }
        }
        let field = |(name, field): (String, Json)| {
            self.read(field, &expected.field(&name)).map(|field| (name, field))
        };
        Ok(Value::Record(fields.into_iter().map(field).collect::<Result<_, _>>()?))
    }

    fn array(self, fields: JsonObject) -> Result<Value, String> {
        #[derive(Deserialize)]
        #[serde(deny_unknown_fields)]
        struct Form {
            #[serde(rename = "$array")]
            items: Json,
            class: Option<Class>,
        }
        let Form { items, class } = serde_json::from_value(fields.into())
            .map_err(|fault| format!("In `$array`: {}.", shorten(&fault.to_string(), 300)))?;
        let numbers = json!({"type": ["number", "integer", "boolean", "array"]});
        let items = self.read(items, &Expected::of(&numbers))?;
        let array = Array::pack(&items, class, self.layout)?;
        Ok(array.ok_or("`$array` takes numbers or booleans, in lists of equal length.")?.into())
    }
}

/// A string for a parameter with no sign of being text or anything else.
fn unknown(text: String) -> Result<Json, String> {
    match spelled::parse(&text) {
        Some(json @ (Json::Array(_) | Json::Object(_))) => Ok(json),
        Some(json @ (Json::Number(_) | Json::Bool(_) | Json::Null)) => Err(format!(
            "{0} could be a value or a text, and the code does not show which it takes. \
             Send {{\"$value\": {json}}} for the value, or {{\"$value\": {0}}} for the text.",
            json!(shorten(&text, 80)),
        )),
        _ => Ok(text.into()),
    }
}

fn complex(fields: &JsonObject) -> Option<Value> {
    let part = |name| match fields.get(name)? {
        Json::String(text) => non_finite(text),
        number => number.as_f64(),
    };
    (fields.len() == 2).then_some(Value::Complex(part("re")?, part("im")?))
}

/// JSON does not tell `3` from `3.0`, so a number takes the one type that is expected of it.
fn with_expected_type(value: Value, expected: &Expected) -> Result<Value, String> {
    let wants_float = expected.declares(JsonType::Number) || expected.kinds.contains(Kind::Float);
    let must_be_whole = expected.declares(JsonType::Integer);
    let wants_integer = must_be_whole || expected.kinds.contains(Kind::Integer);
    Ok(match (wants_float, wants_integer, &value) {
        (true, false, _) => value.exact_float().map_or(value, Value::Float),
        (false, true, Value::Float(number)) if number.fract() == 0.0 => match value.exact_integer()
        {
            None if must_be_whole => {
                return Err(format!("{value} is too large to be passed as an exact integer."));
            }
            whole => whole.map_or(value, Value::Integer),
        },
        _ => value,
    })
}

/// MATLAB takes even lists of numbers or of booleans as arrays, and other lists as cell arrays.
pub fn for_matlab(value: Value, expected: &Expected) -> Result<Value, String> {
    let is_cell = |items: &[Value]| {
        let item = expected.item(0);
        let holds_cells = item.declares(JsonType::String) || item.declares(JsonType::Object);
        expected.kinds == Kind::List || items.is_empty() && holds_cells
    };
    Ok(match value {
        Value::List(ref items)
            if !is_cell(items)
                && let Some(array) = Array::pack(&value, None, Layout::Matlab)? =>
        {
            array.into()
        }
        Value::List(items) => {
            let item = |(position, item)| for_matlab(item, &expected.item(position));
            Value::List(items.into_iter().enumerate().map(item).collect::<Result<_, _>>()?)
        }
        Value::Record(fields) => {
            let field = |(name, field): (String, Value)| {
                for_matlab(field, &expected.field(&name)).map(|field| (name, field))
            };
            Value::Record(fields.into_iter().map(field).collect::<Result<_, _>>()?)
        }
        other => other,
    })
}
