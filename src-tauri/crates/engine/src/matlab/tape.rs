//! How values travel to and from MATLAB and Octave, whose own JSON functions lose bits and shapes.
//!
//! A message is two doubles that count its numbers and its bytes, then the numbers, then the bytes.
//! The numbers are a program for a stack machine: each value is a tag and what that tag takes, and
//! containers follow their items. Texts and arrays take their bytes in order. `private/decode.m` and
//! `private/encode.m` are the twins of this file.

use bytes::{Buf, Bytes};
use functray_base::{Array, Class, Layout, Summary, Value, limits};

#[derive(Clone, Copy, strum::FromRepr)]
enum Tag {
    /// Takes nothing.
    Null = 0,
    /// Takes one number.
    Scalar = 1,
    /// Takes a length in bytes.
    Text = 2,
    /// As `Text`, for MATLAB's `string` class.
    String = 3,
    /// Takes a class, whether it is complex, and a shape.
    Array = 4,
    /// Takes a shape, and pops that many items.
    Cell = 5,
    /// Takes a count, and pops that many names and values.
    Struct = 6,
    /// Takes the slot of a held value.
    Handle = 7,
    /// Takes the position of a function that the worker was lent for this call.
    Function = 8,
    /// Pops a struct of columns. MATLAB makes a table of it, and Octave has none.
    Table = 9,
}

/// The one field of a struct that stands for a summary or a table. `outline.m` makes them.
const SUMMARY_FIELD: &str = "functray_summary";
const TABLE_FIELD: &str = "functray_table";

/// Which texts are of class `string`, and not `char`.
#[derive(Clone, Copy, PartialEq)]
pub enum Texts {
    Chars,
    /// A list of nothing but texts becomes a string array.
    Strings,
    StringsOutsideLists,
}

#[derive(Default)]
pub struct Writer {
    numbers: Vec<f64>,
    bytes: Vec<u8>,
}

impl Writer {
    pub fn push(&mut self, value: &Value, texts: Texts) -> Result<(), String> {
        match value {
            Value::Null => self.tag(Tag::Null, &[]),
            Value::Text(text) => {
                self.push_text(text, if texts == Texts::Chars { Tag::Text } else { Tag::String })
            }
            Value::Array(array) => self.push_array(array),
            Value::List(items) => {
                let texts = if texts == Texts::Strings { texts } else { Texts::Chars };
                items.iter().try_for_each(|item| self.push(item, texts))?;
                self.tag(Tag::Cell, &[2, items.len().min(1), items.len()]);
            }
            Value::Record(fields) => self.push_fields(fields, texts)?,
            Value::Table(columns) => {
                self.push_fields(columns, Texts::Chars)?;
                self.tag(Tag::Table, &[]);
            }
            Value::Handle(slot) => self.tag(Tag::Handle, &[*slot as usize]),
            Value::Function(position) => self.tag(Tag::Function, &[*position]),
            _ if let Some(double) = value.exact_float() => {
                self.tag(Tag::Scalar, &[]);
                self.numbers.push(double);
            }
            _ => {
                Array::pack(value, None, Layout::Matlab)?.iter().for_each(|it| self.push_array(it))
            }
        }
        Ok(())
    }

    pub fn finish(self) -> Vec<u8> {
        let counts = [self.numbers.len() as f64, self.bytes.len() as f64];
        let numbers = counts.into_iter().chain(self.numbers);
        numbers.flat_map(f64::to_le_bytes).chain(self.bytes).collect()
    }

    fn tag(&mut self, tag: Tag, counts: &[usize]) {
        self.numbers.push(tag as u8 as f64);
        self.numbers.extend(counts.iter().map(|&count| count as f64));
    }

    fn push_fields(&mut self, fields: &[(String, Value)], texts: Texts) -> Result<(), String> {
        for (name, value) in fields {
            self.push_text(name, Tag::Text);
            self.push(value, texts)?;
        }
        self.tag(Tag::Struct, &[fields.len()]);
        Ok(())
    }

    fn push_text(&mut self, text: &str, tag: Tag) {
        self.tag(tag, &[text.len()]);
        self.bytes.extend(text.bytes());
    }

    fn push_array(&mut self, Array { class, complex, shape, bytes, .. }: &Array) {
        let head = [*class as usize, usize::from(*complex), shape.len()];
        self.tag(Tag::Array, &[&head[..], shape].concat());
        self.bytes.extend_from_slice(bytes);
    }
}

/// Whether `message` holds all that its counts promise.
pub fn is_whole(message: &Bytes) -> bool {
    Reader::new(message.clone()).is_some()
}

/// The values of a message, or `None` if it or a text is malformed. Arrays share its buffer.
pub fn read(message: Bytes) -> Option<Vec<Value>> {
    let mut reader = Reader::new(message)?;
    while !reader.numbers.is_empty() {
        let value = reader.value()?;
        reader.stack.push(value);
    }
    Some(reader.stack)
}

struct Reader {
    numbers: Bytes,
    bytes: Bytes,
    stack: Vec<Value>,
}

impl Reader {
    fn new(message: Bytes) -> Option<Self> {
        let mut reader = Self { numbers: message, bytes: Bytes::new(), stack: Vec::new() };
        let length = reader.count()?.checked_mul(8)?;
        let is_whole = reader.count()?.checked_add(length)? == reader.numbers.len();
        reader.bytes = is_whole.then(|| reader.numbers.split_off(length))?;
        Some(reader)
    }

    fn count(&mut self) -> Option<usize> {
        self.numbers.try_get_f64_le().ok().map(|number| number as usize)
    }

    fn shape(&mut self) -> Option<Vec<usize>> {
        let depth = self.count().filter(|&depth| depth <= limits::NESTING)?;
        (0..depth).map(|_| self.count()).collect()
    }

    fn pop(&mut self, count: usize) -> Option<Vec<Value>> {
        Some(self.stack.split_off(self.stack.len().checked_sub(count)?))
    }

    fn value(&mut self) -> Option<Value> {
        Some(match Tag::from_repr(self.count()?)? {
            Tag::Null => Value::Null,
            Tag::Scalar => {
                Array::take(Class::Double, false, vec![1, 1], Layout::Matlab, &mut self.numbers)?
                    .into()
            }
            Tag::Text | Tag::String => {
                let length = self.count().filter(|length| *length <= self.bytes.len())?;
                Value::Text(String::from_utf8(self.bytes.split_to(length).into()).ok()?)
            }
            Tag::Array => {
                let class = Class::from_repr(self.count()?)?;
                let complex = self.count()? == 1;
                Array::take(class, complex, self.shape()?, Layout::Matlab, &mut self.bytes)?.into()
            }
            Tag::Cell => {
                let shape = self.shape()?;
                let count =
                    shape.iter().try_fold(1usize, |count, &size| count.checked_mul(size))?;
                let mut items = self.pop(count)?;
                match shape[..] {
                    [1, _] | [_, 1] => Value::List(items),
                    _ if count == 0 => Value::List(items),
                    _ => nest(&mut items, &shape, 0, 1),
                }
            }
            Tag::Struct => {
                let count = self.count()?.checked_mul(2)?;
                let mut items = self.pop(count)?.into_iter();
                let mut fields = Vec::new();
                while let Some(name) = items.next() {
                    let Value::Text(name) = name else { return None };
                    fields.push((name, items.next()?));
                }
                match &mut fields[..] {
                    [(name, Value::Record(inner))] if name == SUMMARY_FIELD => {
                        Summary::from_fields(std::mem::take(inner))?.into()
                    }
                    [(name, Value::Record(inner))] if name == TABLE_FIELD => {
                        Value::Table(std::mem::take(inner))
                    }
                    _ => Value::Record(fields),
                }
            }
            Tag::Handle | Tag::Function | Tag::Table => return None,
        })
    }
}

/// The first index is the outermost list, so a cell matrix is a list of its rows.
fn nest(items: &mut [Value], shape: &[usize], offset: usize, stride: usize) -> Value {
    let Some((&size, inner)) = shape.split_first() else {
        return std::mem::take(&mut items[offset]);
    };
    Value::List(
        (0..size).map(|at| nest(items, inner, offset + at * stride, stride * size)).collect(),
    )
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;
    use serde_json::json;

    use super::*;

    proptest! {
        #![proptest_config(functray_testing::seeded())]

        #[test]
        fn an_array_keeps_its_class_shape_and_bits(rows in prop::collection::vec(prop::array::uniform3(any::<i16>()), 1..5)) {
            let array = Array::pack(&json!(rows).into(), Some(Class::Int16), Layout::Matlab);
            let value = Value::Record(vec![("a".into(), array.unwrap().unwrap().into()), ("b".into(), "é".into())]);
            let mut writer = Writer::default();
            writer.push(&value, Texts::Chars).unwrap();
            prop_assert_eq!(read(writer.finish().into()), Some(vec![value]));
        }

        #[test]
        fn no_reply_yields_more_values_than_it_has_numbers(numbers in prop::collection::vec(prop_oneof![9 => (0..8).prop_map(f64::from), 1 => any::<f64>()], 0..30)) {
            let count = numbers.len();
            let values = read(Writer { numbers, bytes: b"some text".into() }.finish().into());
            prop_assert!(values.is_none_or(|values| values.len() <= count));
        }
    }
}
