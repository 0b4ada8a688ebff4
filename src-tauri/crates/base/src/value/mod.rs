//! An argument or a result. Unlike JSON, it tells floats from integers, can be NaN or complex, and
//! keeps an array's class and shape.

mod array;
mod json;
mod layout;
mod summary;
#[cfg(test)]
mod tests;

pub use array::{Array, Class, Layout};
pub use json::non_finite;
pub use summary::{Ancestor, Summary};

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
    /// Named columns of one length. Each is a one-dimensional array, or a list of texts and nulls.
    Table(Vec<(String, Value)>),
    /// In an argument: the value in this slot of the worker.
    Handle(u64),
    /// In an argument: the function at this position among those of the call.
    Function(usize),
    /// In a result: a value that the worker has kept, or a part of one.
    Summary(Box<Summary>),
}

impl Value {
    /// The items, fields or columns, or a summary's content.
    pub fn children(&self) -> Box<dyn Iterator<Item = &Self> + '_> {
        match self {
            Self::List(items) => Box::new(items.iter()),
            Self::Record(fields) | Self::Table(fields) => Box::new(fields.iter().map(|it| &it.1)),
            Self::Summary(summary) => Box::new(summary.content.iter()),
            _ => Box::new(std::iter::empty()),
        }
    }

    pub fn children_mut(&mut self) -> Box<dyn Iterator<Item = &mut Self> + '_> {
        match self {
            Self::List(items) => Box::new(items.iter_mut()),
            Self::Record(fields) | Self::Table(fields) => {
                Box::new(fields.iter_mut().map(|it| &mut it.1))
            }
            Self::Summary(summary) => Box::new(summary.content.iter_mut()),
            _ => Box::new(std::iter::empty()),
        }
    }

    /// Puts each summary's content in its place. Gives the label of one that has none, or with
    /// `exactly`, of one whose content is not quite the value.
    pub fn unwrap_summaries(&mut self, exactly: bool) -> Result<(), String> {
        while let Self::Summary(summary) = self {
            let content = summary.content.take().filter(|_| summary.is_plain || !exactly);
            *self = content.ok_or_else(|| summary.label())?;
        }
        self.children_mut().try_for_each(|part| part.unwrap_summaries(exactly))
    }

    /// Lays out every array as that engine holds it. A 1x1 double or logical becomes a scalar.
    pub fn lay_out(&mut self, layout: Layout) {
        match std::mem::take(self) {
            Self::Array(array) if array.layout != layout => {
                let array = array.into_layout(layout);
                let is_usual = matches!(array.class, Class::Double | Class::Logical);
                *self = if array.shape.is_empty() && is_usual {
                    array.element(0)
                } else {
                    array.into()
                };
            }
            other => *self = other,
        }
        self.children_mut().for_each(|part| part.lay_out(layout));
    }

    /// How many rows this has as a table, or as a column of one.
    pub fn row_count(&self) -> usize {
        match self {
            Self::Table(columns) => columns.first().map_or(0, |(_, column)| column.row_count()),
            Self::Array(array) => array.element_count(),
            Self::List(items) => items.len(),
            _ => 0,
        }
    }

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

impl From<Summary> for Value {
    fn from(summary: Summary) -> Self {
        Self::Summary(Box::new(summary))
    }
}
