//! How values travel to and from MATLAB and Octave, whose own JSON functions lose bits and shapes.
//!
//! A message is two doubles that count its numbers and its bytes of text, then the numbers, then
//! the text. The numbers are a program for a stack machine: each value is a tag and what that tag
//! takes, and containers follow their items. `private/decode.m` and `private/encode.m` are the twins
//! of this file.

use functray_base::limits;
use serde_json::{Value, json};

use crate::engine::datum::{Datum, double_to_json};

#[derive(Clone, Copy)]
enum Tag {
    /// Takes nothing.
    Null = 0,
    /// Takes one number.
    Scalar = 1,
    /// Takes a length in bytes.
    Text = 2,
    /// As `Text`, for MATLAB's `string` class.
    String = 3,
    /// This and the next four take a shape, then their elements in column-major order.
    Doubles = 4,
    Logicals = 5,
    /// Each element is a low and a high half.
    Signed = 6,
    Unsigned = 7,
    /// Each element is a real and an imaginary part.
    Complex = 8,
    /// Takes a shape, and pops that many items.
    Cell = 9,
    /// Takes a count, and pops that many names and values.
    Struct = 10,
}

const TAGS: [Tag; 11] = {
    use Tag::*;
    [Null, Scalar, Text, String, Doubles, Logicals, Signed, Unsigned, Complex, Cell, Struct]
};

#[derive(Default)]
pub(super) struct Writer {
    numbers: Vec<f64>,
    text: Vec<u8>,
}

impl Writer {
    /// With `as_string`, a text becomes a `string` and not a `char` array.
    pub fn push(&mut self, datum: &Datum, as_string: bool) -> Result<(), String> {
        match datum {
            Datum::Null => self.tag(Tag::Null, &[]),
            Datum::Text(text) => {
                self.push_text(text, if as_string { Tag::String } else { Tag::Text })
            }
            Datum::Integer(_) | Datum::Float(_) => {
                self.tag(Tag::Scalar, &[]);
                self.numbers.push(element(datum)?);
            }
            Datum::NoItems => self.tag(Tag::Cell, &[2, 0, 0]),
            Datum::Object(fields) => {
                for (name, value) in fields {
                    self.push_text(name, Tag::Text);
                    self.push(value, as_string)?;
                }
                self.tag(Tag::Struct, &[fields.len()]);
            }
            Datum::List(items) if shape(datum).is_none() => {
                items.iter().try_for_each(|item| self.push(item, as_string))?;
                self.tag(Tag::Cell, &[2, 1, items.len()]);
            }
            Datum::List(_) | Datum::Doubles(_) | Datum::Bool(_) => self.push_array(datum)?,
        }
        Ok(())
    }

    pub fn finish(self) -> Vec<u8> {
        let counts = [self.numbers.len() as f64, self.text.len() as f64];
        let numbers: Vec<_> =
            counts.into_iter().chain(self.numbers).map(f64::to_le_bytes).collect();
        [numbers.as_flattened(), &self.text].concat()
    }

    fn tag(&mut self, tag: Tag, counts: &[usize]) {
        self.numbers.push(tag as u8 as f64);
        self.numbers.extend(counts.iter().map(|&count| count as f64));
    }

    fn push_text(&mut self, text: &str, tag: Tag) {
        self.tag(tag, &[text.len()]);
        self.text.extend(text.bytes());
    }

    fn push_array(&mut self, array: &Datum) -> Result<(), String> {
        let (mut sizes, logical) = shape(array).unwrap_or_default();
        let start = self.numbers.len() + 2 + sizes.len().max(2);
        let count = sizes.iter().product::<usize>();
        match sizes[..] {
            [0] => sizes = vec![0, 0],
            [] | [_] => sizes = vec![1, count],
            _ => {}
        }
        self.tag(
            if logical { Tag::Logicals } else { Tag::Doubles },
            &[&[sizes.len()], &sizes[..]].concat(),
        );
        self.numbers.resize(start + count, 0.0);
        fill(&mut self.numbers[start..], array, 0, 1)
    }
}

/// The sizes of nested lists that are all as long as their siblings and hold only numbers or only
/// booleans, and whether it is booleans.
fn shape(datum: &Datum) -> Option<(Vec<usize>, bool)> {
    match datum {
        Datum::Integer(_) | Datum::Float(_) => Some((Vec::new(), false)),
        Datum::Bool(_) => Some((Vec::new(), true)),
        Datum::Doubles(items) => Some((vec![items.len()], false)),
        Datum::List(items) => {
            let Some((first, others)) = items.split_first() else { return Some((vec![0], false)) };
            let inner = shape(first)?;
            let is_alike = |item: &Datum| match item {
                Datum::Integer(_) | Datum::Float(_) => inner.0.is_empty() && !inner.1,
                _ => shape(item).as_ref() == Some(&inner),
            };
            let alike = others.iter().all(is_alike);
            alike.then(|| ([&[items.len()], &inner.0[..]].concat(), inner.1))
        }
        _ => None,
    }
}

fn fill(elements: &mut [f64], datum: &Datum, offset: usize, stride: usize) -> Result<(), String> {
    if let Datum::Doubles(items) = datum {
        elements[offset..].iter_mut().step_by(stride).zip(items).for_each(|(to, from)| *to = *from);
        return Ok(());
    }
    let Datum::List(items) = datum else {
        elements[offset] = element(datum)?;
        return Ok(());
    };
    items
        .iter()
        .enumerate()
        .try_for_each(|(at, item)| fill(elements, item, offset + at * stride, stride * items.len()))
}

fn element(datum: &Datum) -> Result<f64, String> {
    match *datum {
        Datum::Integer(number) if number as f64 as i128 != number => {
            Err(format!("{number} is too large for a double to hold exactly."))
        }
        Datum::Integer(number) => Ok(number as f64),
        Datum::Float(number) => Ok(number),
        _ => Ok(f64::from(*datum == Datum::Bool(true))),
    }
}

/// Whether `bytes` holds all that its counts promise.
pub(super) fn is_whole(bytes: &[u8]) -> bool {
    Reader::new(bytes).is_some()
}

/// The values of a message, or `None` if it is malformed.
pub(super) fn read(bytes: &[u8]) -> Option<Vec<Value>> {
    let mut reader = Reader::new(bytes)?;
    while !reader.numbers.is_empty() {
        let value = reader.value()?;
        reader.stack.push(value);
    }
    Some(reader.stack)
}

struct Reader<'a> {
    numbers: &'a [[u8; 8]],
    text: &'a [u8],
    stack: Vec<Value>,
}

impl<'a> Reader<'a> {
    fn new(bytes: &'a [u8]) -> Option<Self> {
        let mut reader = Self { numbers: bytes.as_chunks().0, text: &[], stack: Vec::new() };
        let (numbers, text) = (reader.count()?, reader.count()?);
        reader.numbers = reader.numbers.get(..numbers)?;
        reader.text = bytes[16 + 8 * numbers..].get(..text)?;
        Some(reader)
    }

    fn number(&mut self) -> Option<f64> {
        self.numbers.split_off_first().map(|bytes| f64::from_le_bytes(*bytes))
    }

    fn count(&mut self) -> Option<usize> {
        self.number().map(|number| number as usize)
    }

    fn pop(&mut self, count: usize) -> Option<Vec<Value>> {
        Some(self.stack.split_off(self.stack.len().checked_sub(count)?))
    }

    fn value(&mut self) -> Option<Value> {
        let tag = *TAGS.get(self.count()?)?;
        match tag {
            Tag::Null => Some(Value::Null),
            Tag::Scalar => self.element(Tag::Doubles),
            Tag::Text | Tag::String => {
                let length = self.count()?;
                Some(String::from_utf8_lossy(self.text.split_off(..length)?).into())
            }
            Tag::Struct => {
                let count = self.count()?.checked_mul(2)?;
                let mut items = self.pop(count)?.into_iter();
                let fields = std::iter::from_fn(|| {
                    Some((items.next()?.as_str()?.to_owned(), items.next()?))
                });
                Some(Value::Object(fields.collect()))
            }
            _ => self.array(tag),
        }
    }

    fn array(&mut self, tag: Tag) -> Option<Value> {
        let depth = self.count().filter(|&depth| depth <= limits::NESTING)?;
        let sizes = (0..depth).map(|_| self.count()).collect::<Option<Vec<_>>>()?;
        let count = sizes.iter().try_fold(1usize, |count, &size| count.checked_mul(size))?;
        let mut items = match tag {
            Tag::Cell => self.pop(count)?,
            Tag::Doubles => self
                .numbers
                .split_off(..count)?
                .iter()
                .map(|bytes| double_to_json(f64::from_le_bytes(*bytes)))
                .collect(),
            _ => (0..count).map(|_| self.element(tag)).collect::<Option<_>>()?,
        };
        Some(match sizes[..] {
            _ if count == 1 && !matches!(tag, Tag::Cell) => items.pop()?,
            [1, _] | [_, 1] => Value::Array(items),
            _ if count == 0 => items.into(),
            _ => nest(&mut items, &sizes, 0, 1),
        })
    }

    fn element(&mut self, tag: Tag) -> Option<Value> {
        let first = self.number()?;
        let mut whole = || Some(first as u64 | (self.number()? as u64) << 32);
        Some(match tag {
            Tag::Logicals => (first != 0.0).into(),
            Tag::Signed => whole()?.cast_signed().into(),
            Tag::Unsigned => whole()?.into(),
            Tag::Complex => {
                json!({"re": double_to_json(first), "im": double_to_json(self.number()?)})
            }
            _ => double_to_json(first),
        })
    }
}

/// The first index is the outermost list, so a matrix is a list of its rows.
fn nest(items: &mut [Value], sizes: &[usize], offset: usize, stride: usize) -> Value {
    let Some((&size, inner)) = sizes.split_first() else { return items[offset].take() };
    (0..size).map(|at| nest(items, inner, offset + at * stride, stride * size)).collect()
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    proptest! {
        #![proptest_config(functray_testing::seeded())]

        #[test]
        fn a_matrix_keeps_its_rows_and_bits(rows in prop::collection::vec(prop::array::uniform3(prop::num::f64::NORMAL), 2..5)) {
            let datum = Datum::List(rows.iter().map(|row| Datum::List(row.map(Datum::Float).into())).collect());
            let mut writer = Writer::default();
            writer.push(&datum, false).unwrap();
            let back: Vec<[f64; 3]> = serde_json::from_value(read(&writer.finish()).unwrap().remove(0)).unwrap();
            prop_assert_eq!(back, rows);
        }

        #[test]
        fn no_reply_yields_more_values_than_it_has_numbers(numbers in prop::collection::vec(prop_oneof![9 => (0..12).prop_map(f64::from), 1 => any::<f64>()], 0..30)) {
            let count = numbers.len();
            let values = read(&Writer { numbers, text: b"some text".into() }.finish());
            prop_assert!(values.is_none_or(|values| values.len() <= count));
        }
    }
}
