//! How values are spelled in JSON. `docs/values.md` has the tables.

use std::fmt;

use serde::{Serialize, Serializer, ser::SerializeMap};
use serde_json::Value as Json;

use super::{Array, Layout, Value};

/// JSON has no such numbers, so they travel as these strings.
pub fn non_finite(text: &str) -> Option<f64> {
    match text {
        "NaN" => Some(f64::NAN),
        "Inf" => Some(f64::INFINITY),
        "-Inf" => Some(f64::NEG_INFINITY),
        _ => None,
    }
}

/// Takes the JSON as it stands: strings stay text, and lists stay lists.
impl From<Json> for Value {
    fn from(json: Json) -> Self {
        match json {
            Json::Null => Self::Null,
            Json::Bool(truth) => Self::Bool(truth),
            Json::Number(number) => match number.as_i128() {
                Some(whole) => Self::Integer(whole),
                None => Self::Float(number.as_f64().unwrap_or(f64::NAN)),
            },
            Json::String(text) => Self::Text(text),
            Json::Array(items) => Self::List(items.into_iter().map(Self::from).collect()),
            Json::Object(fields) => {
                Self::Record(fields.into_iter().map(|(name, field)| (name, field.into())).collect())
            }
        }
    }
}

impl Serialize for Value {
    fn serialize<S: Serializer>(&self, to: S) -> Result<S::Ok, S::Error> {
        match self {
            Self::Null => to.serialize_unit(),
            Self::Bool(truth) => to.serialize_bool(*truth),
            Self::Integer(whole) => to.serialize_i128(*whole),
            Self::Float(number) if number.is_finite() => to.serialize_f64(*number),
            Self::Float(number) if number.is_nan() => to.serialize_str("NaN"),
            Self::Float(number) => to.serialize_str(if *number > 0.0 { "Inf" } else { "-Inf" }),
            Self::Complex(re, im) => {
                to.collect_map([("re", Self::Float(*re)), ("im", Self::Float(*im))])
            }
            Self::Text(text) => to.serialize_str(text),
            Self::Array(array) => array.serialize(to),
            Self::List(items) => to.collect_seq(items),
            Self::Record(fields) => {
                to.collect_map(fields.iter().map(|(name, field)| (name, field)))
            }
            Self::Table(columns) => {
                to.collect_seq((0..self.row_count()).map(|row| Row { columns, row }))
            }
            Self::Summary(summary) => match &summary.content {
                Some(content) => content.serialize(to),
                None => to.serialize_str(&summary.label()),
            },
            Self::Handle(_) => to.serialize_str("a held value"),
            Self::Function(_) => to.serialize_str("a function"),
        }
    }
}

/// A row of a table is an object, written straight from the columns.
struct Row<'a> {
    columns: &'a [(String, Value)],
    row: usize,
}

impl Serialize for Row<'_> {
    fn serialize<S: Serializer>(&self, to: S) -> Result<S::Ok, S::Error> {
        let mut object = to.serialize_map(Some(self.columns.len()))?;
        for (name, column) in self.columns {
            match column {
                Value::Array(array) if self.row < array.element_count() => {
                    let element = Slice { array, shape: &[], strides: &[], start: self.row };
                    object.serialize_entry(name, &element)?;
                }
                Value::List(items) => object.serialize_entry(name, &items.get(self.row))?,
                _ => object.serialize_entry(name, &Value::Null)?,
            }
        }
        object.end()
    }
}

impl fmt::Display for Value {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&serde_json::to_string(self).map_err(|_| fmt::Error)?)
    }
}

impl Array {
    /// The array as the lists that spell it.
    pub fn to_lists(&self) -> Value {
        fn nest(array: &Array, shape: &[usize], strides: &[usize], start: usize) -> Value {
            let ([size, shape @ ..], [stride, strides @ ..]) = (shape, strides) else {
                return array.element(start);
            };
            Value::List(
                (0..*size).map(|at| nest(array, shape, strides, start + at * stride)).collect(),
            )
        }
        nest(self, self.json_shape(), &self.layout.strides(self.json_shape()), 0)
    }

    /// MATLAB has no vectors and no scalars, so a row is a flat list. A column is a list of rows.
    pub fn json_shape(&self) -> &[usize] {
        match (self.layout, &self.shape[..]) {
            (Layout::Matlab, _) if self.bytes.is_empty() => &[0],
            (Layout::Matlab, [1, 1]) => &[],
            (Layout::Matlab, [1, _]) => &self.shape[1..],
            (_, shape) => shape,
        }
    }
}

/// Lists nested by the first index, written straight from the buffer.
impl Serialize for Array {
    fn serialize<S: Serializer>(&self, to: S) -> Result<S::Ok, S::Error> {
        let shape = self.json_shape();
        Slice { array: self, shape, strides: &self.layout.strides(shape), start: 0 }.serialize(to)
    }
}

struct Slice<'a> {
    array: &'a Array,
    shape: &'a [usize],
    strides: &'a [usize],
    start: usize,
}

impl Serialize for Slice<'_> {
    fn serialize<S: Serializer>(&self, to: S) -> Result<S::Ok, S::Error> {
        let Self { array, start, .. } = *self;
        if let ([size, shape @ ..], [stride, strides @ ..]) = (self.shape, self.strides) {
            let slice = |index| Self { array, shape, strides, start: start + index * stride };
            return to.collect_seq((0..*size).map(slice));
        }
        match (array.layout, array.element(start)) {
            (Layout::Matlab, Value::Float(number)) => bare(number).serialize(to),
            (Layout::Matlab, Value::Complex(re, im)) => {
                to.collect_map([("re", bare(re)), ("im", bare(im))])
            }
            (_, element) => element.serialize(to),
        }
    }
}

/// MATLAB counts in doubles, so whole ones lose their `.0`. A negative zero needs it.
fn bare(number: f64) -> Value {
    let whole = Value::Float(number).exact_integer();
    let whole = whole.filter(|whole| *whole != 0 || number.is_sign_positive());
    whole.map_or(Value::Float(number), Value::Integer)
}
