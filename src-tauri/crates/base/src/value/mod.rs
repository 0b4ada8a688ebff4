//! An argument or a result. Unlike JSON, it tells floats from integers, can be NaN or complex, and
//! keeps an array's class and shape.

mod array;
mod json;
#[cfg(test)]
mod tests;

pub use array::{Array, Class, Layout};
pub use json::non_finite;

#[derive(Clone, Debug, Default, PartialEq)]
pub enum Value {
    #[default]
    Null,
    Bool(bool),
    Integer(i128),
    Float(f64),
    Complex(f64, f64),
    Text(String),
    Array(Box<Array>),
    /// A Python list, or a cell array.
    List(Vec<Value>),
    /// A dict, or a struct.
    Record(Vec<(String, Value)>),
}

impl Value {
    /// The number as a double, if that is the same number.
    pub fn exact_float(&self) -> Option<f64> {
        match *self {
            Self::Float(number) => Some(number),
            Self::Integer(whole) => Some(whole as f64).filter(|float| *float as i128 == whole),
            _ => None,
        }
    }

    /// The number as an integer, if that is the same number. Past 2^53, a float may be what
    /// rounding left of another integer.
    pub fn exact_integer(&self) -> Option<i128> {
        match *self {
            Self::Integer(whole) => Some(whole),
            Self::Float(float) if float.fract() == 0.0 && float.abs() <= 2f64.powi(53) => {
                Some(float as i128)
            }
            _ => None,
        }
    }
}

impl From<&str> for Value {
    fn from(text: &str) -> Self {
        Self::Text(text.to_owned())
    }
}

impl From<Array> for Value {
    fn from(array: Array) -> Self {
        Self::Array(Box::new(array))
    }
}
