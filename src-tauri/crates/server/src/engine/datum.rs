//! Arguments on their way to a worker. Unlike JSON, they tell floats from integers and can be NaN.

use serde_json::Value;

#[derive(Clone, Debug, PartialEq)]
pub enum Datum {
    Null,
    Bool(bool),
    Integer(i128),
    Float(f64),
    Text(String),
    List(Vec<Datum>),
    /// A list of floats alone, which may be very long.
    Doubles(Vec<f64>),
    /// An empty list that the schema says is not of numbers, which MATLAB tells from `[]`.
    NoItems,
    Object(Vec<(String, Datum)>),
}

/// A call's arguments, in the shape of its signature.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Arguments {
    pub positional: Vec<Datum>,
    pub named: Vec<(String, Datum)>,
}

/// For Functray's own commands, whose lists are never of numbers.
impl From<Value> for Datum {
    fn from(value: Value) -> Self {
        match value {
            Value::Null => Self::Null,
            Value::Bool(truth) => Self::Bool(truth),
            Value::Number(number) => Self::Float(number.as_f64().unwrap_or_default()),
            Value::String(text) => Self::Text(text),
            Value::Array(items) if items.is_empty() => Self::NoItems,
            Value::Array(items) => Self::List(items.into_iter().map(Self::from).collect()),
            Value::Object(fields) => {
                Self::Object(fields.into_iter().map(|(name, field)| (name, field.into())).collect())
            }
        }
    }
}

/// JSON has no such numbers, so they travel as these strings.
pub fn non_finite(text: &str) -> Option<f64> {
    match text {
        "NaN" => Some(f64::NAN),
        "Inf" => Some(f64::INFINITY),
        "-Inf" => Some(f64::NEG_INFINITY),
        _ => None,
    }
}

/// A double as JSON, with every bit. MATLAB counts in doubles, so whole ones lose their `.0`.
pub(super) fn double_to_json(number: f64) -> Value {
    const EXACT: f64 = (1u64 << 53) as f64;
    match number {
        _ if number.is_nan() => "NaN".into(),
        f64::INFINITY => "Inf".into(),
        f64::NEG_INFINITY => "-Inf".into(),
        _ if number.abs() <= EXACT && (number as i64 as f64).to_bits() == number.to_bits() => {
            (number as i64).into()
        }
        _ => number.into(),
    }
}
