//! Decodes one matrix element: numbers, text, a cell array or a struct array.

use std::{collections::HashSet, mem};

use bytes::{Buf, Bytes};
use functray_base::{Array, Class, Layout, Value, limits};

use super::{NUMERICS, damaged, element, flags};
use crate::{Budget, FormatResult, arrays::swap_bytes, quote};

/// What an item of a cell or struct takes in memory, beside its contents.
const ITEM_BYTES: usize = size_of::<Value>() + size_of::<Array>();

#[derive(Clone, Copy, PartialEq)]
pub enum ByteOrder {
    Little,
    Big,
}

impl ByteOrder {
    pub fn take_u32(self, bytes: &mut Bytes) -> FormatResult<u32> {
        match self {
            Self::Little => bytes.try_get_u32_le(),
            Self::Big => bytes.try_get_u32(),
        }
        .map_err(|_| damaged())
    }

    fn to_little_endian(self, bytes: Bytes, width: usize) -> Bytes {
        if self == Self::Big { swap_bytes(bytes, width) } else { bytes }
    }
}

pub struct Matrix {
    pub name: String,
    flags: u32,
    shape: Vec<usize>,
    order: ByteOrder,
    /// The elements that have not been read yet.
    rest: Bytes,
}

impl Matrix {
    /// Reads as far as the name.
    pub fn parse(bytes: Bytes, order: ByteOrder) -> FormatResult<Self> {
        let mut matrix = Self { name: String::new(), flags: 0, shape: vec![], order, rest: bytes };
        matrix.flags = order.take_u32(&mut matrix.next_element()?.1)?;
        if matrix.flags & flags::CLASS != flags::OPAQUE {
            let (_, mut sizes) = matrix.next_element()?;
            while !sizes.is_empty() && matrix.shape.len() <= limits::NESTING {
                matrix.shape.push(order.take_u32(&mut sizes)? as usize);
            }
            if matrix.shape.len() < 2 {
                matrix.shape.resize(2, 1);
            }
        }
        matrix.name = matrix.next_name()?;
        Ok(matrix)
    }

    pub fn into_value(mut self, budget: &mut Budget, depth: usize) -> FormatResult<Value> {
        if depth > limits::NESTING {
            return Err(format!("values nest past the limit of {} levels.", limits::NESTING));
        }
        match self.flags & flags::CLASS {
            flags::CELL => self.cells(budget, depth),
            flags::STRUCT => self.structs(budget, depth),
            flags::CHAR => self.text(budget),
            flags::SPARSE => Err("there is a sparse matrix. Save `full` of it.".into()),
            flags::FUNCTION => Err("there is a function handle. Save the data without it.".into()),
            flags::OBJECT => Err(refuse_object(&self.next_name()?)),
            flags::OPAQUE => {
                let _type_system = self.next_name()?;
                Err(refuse_object(&self.next_name()?))
            }
            _ => self.numbers(budget).map(Value::from),
        }
    }

    fn next_element(&mut self) -> FormatResult<(u32, Bytes)> {
        let first = self.order.take_u32(&mut self.rest)?;
        // An element of up to four bytes may have its length beside its type.
        let (kind, length, alignment) = match first >> 16 {
            0 => (first, self.order.take_u32(&mut self.rest)? as usize, 8),
            length => (first & 0xffff, length as usize, 4),
        };
        if length > self.rest.len() {
            return Err(damaged());
        }
        let contents = self.rest.split_to(length);
        self.rest.advance(self.rest.len().min(length.next_multiple_of(alignment) - length));
        Ok((kind, contents))
    }

    fn next_name(&mut self) -> FormatResult<String> {
        decode_name(&self.next_element()?.1)
    }

    fn next_value(&mut self, budget: &mut Budget, depth: usize) -> FormatResult<Value> {
        match self.next_element()? {
            // MATLAB writes nothing for an item that was never set.
            (element::MATRIX, bytes) if bytes.is_empty() => {
                let shape = vec![0, 0];
                let layout = Layout::Matlab;
                Ok(Array { class: Class::Double, complex: false, shape, layout, bytes }.into())
            }
            (element::MATRIX, bytes) => {
                Self::parse(bytes, self.order)?.into_value(budget, depth + self.shape.len() - 1)
            }
            _ => Err(damaged()),
        }
    }

    fn numbers(&mut self, budget: &mut Budget) -> FormatResult<Array> {
        let numeric = NUMERICS.iter().find(|numeric| numeric.flag == self.flags & flags::CLASS);
        let class = match self.flags & flags::LOGICAL {
            0 => numeric.ok_or_else(damaged)?.class,
            _ => Class::Logical,
        };
        let real = self.next_part(class, budget)?;
        if self.flags & flags::COMPLEX == 0 {
            return Ok(real);
        }
        if !matches!(class, Class::Double | Class::Single) {
            return Err("there are complex integers. Save `double` of them.".into());
        }
        let imaginary = self.next_part(class, budget)?;
        let mut bytes = Vec::with_capacity(2 * real.bytes.len());
        let width = class.width();
        for (re, im) in real.bytes.chunks(width).zip(imaginary.bytes.chunks(width)) {
            bytes.extend_from_slice(re);
            bytes.extend_from_slice(im);
        }
        Ok(Array { complex: true, bytes: bytes.into(), ..real })
    }

    /// MATLAB stores numbers in the narrowest type that holds them, whatever their class.
    fn next_part(&mut self, class: Class, budget: &mut Budget) -> FormatResult<Array> {
        let (kind, bytes) = self.next_element()?;
        let stored = NUMERICS.iter().find(|it| it.element == kind).ok_or_else(damaged)?.class;
        // The stored bytes are paid for already.
        budget.refund(bytes.len());
        let count = budget.spend_on_shape(&self.shape, class.width())?;
        if bytes.len() != count * stored.width() {
            return Err(damaged());
        }
        let bytes = self.order.to_little_endian(bytes, stored.width());
        let shape = self.shape.clone();
        let array = Array { class: stored, complex: false, shape, layout: Layout::Matlab, bytes };
        array.into_class(class).ok_or_else(damaged)
    }

    /// One row is a text, and several are a list of texts.
    fn text(&mut self, budget: &mut Budget) -> FormatResult<Value> {
        let [rows, columns] = self.shape[..] else {
            return Err(
                "there is a char array of over two dimensions. Save `cellstr` of it.".into()
            );
        };
        budget.spend_on_shape(&[rows], size_of::<Value>())?;
        let count = rows.saturating_mul(columns);
        let (kind, bytes) = self.next_element()?;
        let from_utf8 = |row: Vec<u8>| String::from_utf8(row).ok();
        let from_utf16 = |row: Vec<u16>| String::from_utf16(&row).ok();
        let from_utf32 = |row: Vec<u32>| row.into_iter().map(char::from_u32).collect();
        let texts = match kind {
            // Octave counts bytes, SciPy counts characters, and MATLAB counts UTF-16 units.
            element::INT8 | element::UINT8 | element::UTF8 if bytes.len() == count => {
                decode_rows(&bytes, rows, columns, from_utf8)
            }
            element::UTF8 => {
                budget.spend(bytes.len().saturating_mul(4))?;
                let text = str::from_utf8(&bytes).map_err(|_| damaged())?;
                if text.chars().count() == count {
                    let units: Vec<_> = text.chars().map(u32::from).collect();
                    decode_rows(&units, rows, columns, from_utf32)
                } else {
                    decode_rows(&text.encode_utf16().collect::<Vec<_>>(), rows, columns, from_utf16)
                }
            }
            element::UINT16 | element::UTF16 => {
                let bytes = self.order.to_little_endian(bytes, 2);
                let units = bytes.as_chunks().0.iter().map(|unit| u16::from_le_bytes(*unit));
                decode_rows(&units.collect::<Vec<_>>(), rows, columns, from_utf16)
            }
            element::UTF32 => {
                let bytes = self.order.to_little_endian(bytes, 4);
                let units = bytes.as_chunks().0.iter().map(|unit| u32::from_le_bytes(*unit));
                decode_rows(&units.collect::<Vec<_>>(), rows, columns, from_utf32)
            }
            _ => return Err(damaged()),
        };
        let mut texts = texts.ok_or("there is a char array that is not valid Unicode text.")?;
        Ok(match rows {
            0 | 1 => texts.pop().unwrap_or_else(|| "".into()),
            _ => Value::List(texts),
        })
    }

    fn cells(&mut self, budget: &mut Budget, depth: usize) -> FormatResult<Value> {
        let count = budget.spend_on_shape(&self.shape, ITEM_BYTES)?;
        let items = (0..count).map(|_| self.next_value(budget, depth));
        let items = items.collect::<FormatResult<_>>()?;
        arrange(items, &self.shape, budget)
    }

    fn structs(&mut self, budget: &mut Budget, depth: usize) -> FormatResult<Value> {
        let order = self.order;
        let name_bytes = order.take_u32(&mut self.next_element()?.1)?.max(1) as usize;
        let (_, packed) = self.next_element()?;
        let field_bytes = ITEM_BYTES + size_of::<String>() + name_bytes;
        let record_bytes = packed.len().div_ceil(name_bytes).saturating_mul(field_bytes);
        let count = budget.spend_on_shape(&self.shape, record_bytes.max(ITEM_BYTES))?;
        let names = packed.chunks(name_bytes).map(decode_name).collect::<FormatResult<Vec<_>>>()?;
        if names.iter().collect::<HashSet<_>>().len() < names.len() {
            return Err("there is a struct with two fields of one name.".into());
        }
        let mut records = Vec::new();
        for _ in 0..count {
            let mut fields = Vec::with_capacity(names.len());
            for name in &names {
                fields.push((name.clone(), self.next_value(budget, depth)?));
            }
            records.push(Value::Record(fields));
        }
        if count == 1 { Ok(records.remove(0)) } else { arrange(records, &self.shape, budget) }
    }
}

fn decode_name(padded: &[u8]) -> FormatResult<String> {
    let name = padded.split(|byte| *byte == 0).next().unwrap_or_default();
    String::from_utf8(name.to_vec()).map_err(|_| damaged())
}

fn decode_rows<Unit: Copy>(
    units: &[Unit],
    rows: usize,
    columns: usize,
    decode: impl Fn(Vec<Unit>) -> Option<String>,
) -> Option<Vec<Value>> {
    if rows.checked_mul(columns)? != units.len() {
        return None;
    }
    let row = |row| (0..columns).map(|column| units[row + column * rows]).collect();
    (0..rows).map(|index| decode(row(index)).map(Value::Text)).collect()
}

/// A row or column is one list. Anything else is lists with the first index outermost.
fn arrange(mut items: Vec<Value>, shape: &[usize], budget: &mut Budget) -> FormatResult<Value> {
    fn nest(items: &mut [Value], shape: &[usize], offset: usize, stride: usize) -> Value {
        let Some((&size, inner)) = shape.split_first() else {
            return mem::take(&mut items[offset]);
        };
        let part = |index| nest(items, inner, offset + index * stride, stride * size);
        Value::List((0..size).map(part).collect())
    }
    if items.is_empty() || matches!(shape, [1, _] | [_, 1]) {
        return Ok(Value::List(items));
    }
    for axes in 1..shape.len() {
        budget.spend_on_shape(&shape[..axes], size_of::<Value>())?;
    }
    Ok(nest(&mut items, shape, 0, 1))
}

fn refuse_object(class: &str) -> String {
    let fix = match class {
        "table" | "timetable" => "Write it to a .csv file",
        "string" | "categorical" | "datetime" => "Save `cellstr` of it",
        _ => "Save its data as arrays or structs",
    };
    format!(
        "there is an object of the class {}, which only its engine can load. {fix}.",
        quote(class)
    )
}
