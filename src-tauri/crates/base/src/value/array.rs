//! Numbers of one class, in one buffer, as the engines hold them.

use bytes::Bytes;
use serde::{Deserialize, Serialize};

use super::Value;

/// Named as in MATLAB, or as in NumPy. `encode.m` and `decode.m` know them by their order.
#[derive(
    Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, strum::Display, strum::FromRepr,
)]
#[serde(rename_all = "lowercase")]
#[strum(serialize_all = "lowercase")]
pub enum Class {
    #[serde(alias = "float64")]
    Double,
    #[serde(alias = "float32")]
    Single,
    #[serde(alias = "bool")]
    Logical,
    Int8,
    Int16,
    Int32,
    Int64,
    Uint8,
    Uint16,
    Uint32,
    Uint64,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Layout {
    /// The first index runs fastest, and there are two dimensions or more.
    Matlab,
    /// The last index runs fastest.
    NumPy,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Array {
    pub class: Class,
    /// Each element is a real and then an imaginary part.
    pub complex: bool,
    pub shape: Vec<usize>,
    pub layout: Layout,
    /// Little-endian.
    pub bytes: Bytes,
}

impl Class {
    pub fn width(self) -> usize {
        match self {
            Self::Logical | Self::Int8 | Self::Uint8 => 1,
            Self::Int16 | Self::Uint16 => 2,
            Self::Single | Self::Int32 | Self::Uint32 => 4,
            Self::Double | Self::Int64 | Self::Uint64 => 8,
        }
    }

    fn read(self, bytes: &[u8]) -> Value {
        let bits = bytes.iter().rev().fold(0, |bits, &byte| bits << 8 | u64::from(byte));
        let unused = 64 - 8 * bytes.len();
        match self {
            Self::Double => Value::Float(f64::from_bits(bits)),
            Self::Single => Value::Float(f32::from_bits(bits as u32).into()),
            Self::Logical => Value::Bool(bits != 0),
            Self::Int8 | Self::Int16 | Self::Int32 | Self::Int64 => {
                Value::Integer(((bits << unused).cast_signed() >> unused).into())
            }
            _ => Value::Integer(bits.into()),
        }
    }

    /// Fails if the class cannot hold the value. A single is the nearest one, as its user expects.
    fn write(self, value: &Value, bytes: &mut [u8]) -> Option<()> {
        let bits = match (self, value) {
            (_, Value::Bool(truth)) => return self.write(&Value::Integer((*truth).into()), bytes),
            (Self::Double, _) => value.exact_float()?.to_bits(),
            (Self::Single, _) => {
                let double = value.exact_float()?;
                let single = double as f32;
                (single.is_finite() == double.is_finite()).then_some(single.to_bits())?.into()
            }
            (Self::Logical, _) => value.exact_integer().filter(|bit| matches!(bit, 0 | 1))? as u64,
            _ => {
                let whole = value.exact_integer()?;
                let kept = self.read(&whole.to_le_bytes()[..bytes.len()]);
                (kept == Value::Integer(whole)).then_some(whole as u64)?
            }
        };
        bytes.copy_from_slice(&bits.to_le_bytes()[..bytes.len()]);
        Some(())
    }
}

impl Layout {
    /// How many elements apart the neighbours along each dimension are.
    pub fn strides(self, shape: &[usize]) -> Vec<usize> {
        let stride = |axis| match self {
            Self::Matlab => shape[..axis].iter().product::<usize>(),
            Self::NumPy => shape[axis + 1..].iter().product(),
        };
        (0..shape.len()).map(stride).collect()
    }
}

impl Array {
    /// Takes the array's bytes from the start of `buffer`, if it has that many.
    pub fn take(
        class: Class,
        complex: bool,
        shape: Vec<usize>,
        layout: Layout,
        buffer: &mut Bytes,
    ) -> Option<Self> {
        let width = class.width() << usize::from(complex);
        let length = shape.iter().try_fold(width, |length, &size| length.checked_mul(size))?;
        let bytes = (length <= buffer.len()).then(|| buffer.split_to(length))?;
        Some(Self { class, complex, shape, layout, bytes })
    }

    /// Packs a number, or nested lists of them, with the first index outermost. With no `class` it
    /// is of doubles or logicals. `None` means that `items` is no such thing, and an error that one
    /// of them does not fit the class.
    pub fn pack(
        items: &Value,
        class: Option<Class>,
        layout: Layout,
    ) -> Result<Option<Self>, String> {
        let mut shape = Vec::new();
        let mut first = Some(items);
        while let Some(Value::List(list)) = first {
            shape.push(list.len());
            first = list.first();
        }
        let mut elements = Vec::new();
        if !flatten(items, &shape, &mut elements) {
            return Ok(None);
        }
        let booleans = elements.iter().filter(|item| matches!(item, Value::Bool(_))).count();
        let class = match class {
            Some(class) => class,
            None if booleans == 0 => Class::Double,
            None if booleans == elements.len() => Class::Logical,
            None => return Ok(None),
        };
        let shape = match (layout, &shape[..]) {
            (Layout::Matlab, [0]) => vec![0, 0],
            (Layout::Matlab, [] | [_]) => vec![1, elements.len()],
            _ => shape,
        };

        let complex = elements.iter().any(|item| matches!(item, Value::Complex(..)));
        let width = class.width() << usize::from(complex);
        let strides = layout.strides(&shape);
        let mut bytes = vec![0; elements.len() * width];
        for (mut position, element) in elements.into_iter().enumerate() {
            let mut index = 0;
            for (size, stride) in shape.iter().zip(&strides).rev() {
                index += position % size * stride;
                position /= size;
            }
            let (real, imaginary) = bytes[index * width..][..width].split_at_mut(class.width());
            let written = match *element {
                Value::Complex(re, im) if matches!(class, Class::Double | Class::Single) => class
                    .write(&Value::Float(re), real)
                    .and(class.write(&Value::Float(im), imaginary)),
                _ => class.write(element, real),
            };
            written.ok_or_else(|| match class {
                Class::Double => format!("{element} is too large for a double to hold exactly."),
                _ => format!("{element} is no {class}."),
            })?;
        }
        Ok(Some(Self { class, complex, shape, layout, bytes: bytes.into() }))
    }

    /// The element at this place in the buffer.
    pub fn element(&self, index: usize) -> Value {
        let width = self.class.width();
        let part = |index: usize| self.class.read(&self.bytes[index * width..][..width]);
        if !self.complex {
            return part(index);
        }
        let float = |index| part(index).exact_float().unwrap_or(f64::NAN);
        Value::Complex(float(2 * index), float(2 * index + 1))
    }
}

/// Collects the numbers and booleans in order. Returns whether `items` has exactly that shape.
fn flatten<'a>(items: &'a Value, shape: &[usize], elements: &mut Vec<&'a Value>) -> bool {
    match (items, shape) {
        (Value::List(list), [size, inner @ ..]) => {
            list.len() == *size && list.iter().all(|item| flatten(item, inner, elements))
        }
        (Value::Bool(_) | Value::Integer(_) | Value::Float(_) | Value::Complex(..), []) => {
            elements.push(items);
            true
        }
        _ => false,
    }
}
