//! Writes a file as `save -v7` does.

use std::io::Write;

use flate2::{Compression, write::ZlibEncoder};
use functray_base::{Array, Class, Layout, Value};

use super::{HEADER_BYTES, NUMERICS, TAG_BYTES, element, flags};
use crate::{
    FormatResult,
    arrays::{to_array, vector},
    quote,
};

/// The variable for a value that is not a record of variables.
const SOLE_VARIABLE: &str = "value";

const NAME_BYTES: usize = 63;

const KEYWORDS: &str = "break case catch classdef continue else elseif end for function global if \
                        otherwise parfor persistent return spmd switch try while";

pub fn write(value: &Value) -> FormatResult<Vec<u8>> {
    let variables = match value {
        Value::Record(fields)
            if !fields.is_empty() && fields.iter().all(|(name, _)| is_variable_name(name)) =>
        {
            fields.iter().map(|(name, field)| (name.as_str(), field)).collect()
        }
        _ => vec![(SOLE_VARIABLE, value)],
    };
    let title = "MATLAB 5.0 MAT-file, written by Functray";
    let mut file = Writer(format!("{title:0$}", HEADER_BYTES - 12).into_bytes());
    file.0.extend(b"\0\0\0\0\0\0\0\0\x00\x01IM");
    for (name, value) in variables {
        let mut matrix = Writer(Vec::new());
        matrix.value(name, value)?;
        let mut encoder = ZlibEncoder::new(Vec::new(), Compression::fast());
        let compressed = encoder.write_all(&matrix.0).and_then(|()| encoder.finish());
        let compressed = compressed.map_err(|cause| cause.to_string())?;
        // This is the one element that has no padding.
        file.0.extend(element::COMPRESSED.to_le_bytes());
        file.0.extend(encode_size(compressed.len())?);
        file.0.extend(compressed);
    }
    Ok(file.0)
}

fn is_variable_name(name: &str) -> bool {
    name.len() <= NAME_BYTES
        && name.starts_with(|first: char| first.is_ascii_alphabetic())
        && name.bytes().all(|byte| byte.is_ascii_alphanumeric() || byte == b'_')
        && !KEYWORDS.split(' ').any(|keyword| keyword == name)
}

/// Such lists would pack as an empty matrix, though they are cells of cells.
fn starts_with_empty_list(items: &[Value]) -> bool {
    matches!(items.first(), Some(Value::List(inner)) if inner.is_empty() || starts_with_empty_list(inner))
}

fn encode_size(size: usize) -> FormatResult<[u8; 4]> {
    let size = i32::try_from(size).map_err(|_| "a variable of a .mat file holds at most 2 GB.")?;
    Ok(size.to_le_bytes())
}

struct Writer(Vec<u8>);

impl Writer {
    fn value(&mut self, name: &str, value: &Value) -> FormatResult<()> {
        match value {
            Value::Null => {
                self.array(name, Array { shape: vec![0, 0], ..vector(Class::Double, Vec::new()) })
            }
            Value::Text(text) => self.text(name, text),
            Value::Record(fields) => self.record(name, fields, |to, field| to.value("", field)),
            Value::Table(columns) => self.record(name, columns, Self::column),
            Value::List(items) if items.is_empty() => self.cells(name, &[0, 0], items),
            Value::List(items) if starts_with_empty_list(items) => {
                self.cells(name, &[1, items.len()], items)
            }
            _ if let Some(array) = to_array(value, Layout::Matlab)? => self.array(name, array),
            Value::List(items) => self.cells(name, &[1, items.len()], items),
            _ => unreachable!("every other value is an array"),
        }
    }

    fn column(&mut self, column: &Value) -> FormatResult<()> {
        let shape = vec![column.row_count(), 1];
        match column {
            Value::Array(array) => self.array("", Array { shape, ..(**array).clone() }),
            Value::List(items) => self.cells("", &shape, items),
            _ => self.value("", column),
        }
    }

    fn array(&mut self, name: &str, array: Array) -> FormatResult<()> {
        let Array { class, complex, shape, bytes, .. } = array.into_layout(Layout::Matlab);
        let (stored, logical) = match class {
            Class::Logical => (Class::Uint8, flags::LOGICAL),
            _ => (class, 0),
        };
        let numeric = NUMERICS.iter().find(|it| it.class == stored).expect("each class is listed");
        let flags = numeric.flag | logical | if complex { flags::COMPLEX } else { 0 };
        self.matrix(name, flags, &shape, |to| {
            if !complex {
                return to.element(numeric.element, &bytes);
            }
            (0..2).try_for_each(|part| {
                let parts = bytes.chunks(class.width()).skip(part).step_by(2);
                to.element(numeric.element, &parts.flatten().copied().collect::<Vec<_>>())
            })
        })
    }

    /// SciPy cannot read surrogate pairs, so a text that would need one is in UTF-32.
    fn text(&mut self, name: &str, text: &str) -> FormatResult<()> {
        let length = text.chars().count();
        let (kind, bytes): (_, Vec<_>) = if text.encode_utf16().count() == length {
            (element::UTF16, text.encode_utf16().flat_map(u16::to_le_bytes).collect())
        } else {
            (element::UTF32, text.chars().map(u32::from).flat_map(u32::to_le_bytes).collect())
        };
        self.matrix(name, flags::CHAR, &[length.min(1), length], |to| to.element(kind, &bytes))
    }

    fn cells(&mut self, name: &str, shape: &[usize], items: &[Value]) -> FormatResult<()> {
        self.matrix(name, flags::CELL, shape, |to| items.iter().try_for_each(|it| to.value("", it)))
    }

    fn record(
        &mut self,
        name: &str,
        fields: &[(String, Value)],
        write_field: fn(&mut Self, &Value) -> FormatResult<()>,
    ) -> FormatResult<()> {
        let mut names = Vec::new();
        for (field, _) in fields {
            if !(1..=NAME_BYTES).contains(&field.len()) || field.contains('\0') {
                return Err(format!(
                    "{} cannot be the name of a field, which is 1 to {NAME_BYTES} bytes of text.",
                    quote(field)
                ));
            }
            names.extend(field.bytes());
            names.resize(names.len().next_multiple_of(NAME_BYTES + 1), 0);
        }
        self.matrix(name, flags::STRUCT, &[1, 1], |to| {
            to.element(element::INT32, &encode_size(NAME_BYTES + 1)?)?;
            to.element(element::INT8, &names)?;
            fields.iter().try_for_each(|(_, field)| write_field(to, field))
        })
    }

    fn matrix(
        &mut self,
        name: &str,
        flags: u32,
        shape: &[usize],
        write_contents: impl FnOnce(&mut Self) -> FormatResult<()>,
    ) -> FormatResult<()> {
        self.element(element::MATRIX, &[])?;
        let start = self.0.len();
        let sizes =
            shape.iter().map(|size| encode_size(*size)).collect::<FormatResult<Vec<_>>>()?;
        self.element(element::UINT32, &u64::from(flags).to_le_bytes())?;
        self.element(element::INT32, sizes.as_flattened())?;
        self.element(element::INT8, name.as_bytes())?;
        write_contents(self)?;
        let length = encode_size(self.0.len() - start)?;
        self.0[start - length.len()..start].copy_from_slice(&length);
        Ok(())
    }

    fn element(&mut self, kind: u32, contents: &[u8]) -> FormatResult<()> {
        // Octave expects the length of field names in the short form.
        if let length @ 1..=4 = contents.len() {
            self.0.extend((kind | (length as u32) << 16).to_le_bytes());
        } else {
            self.0.extend(kind.to_le_bytes());
            self.0.extend(encode_size(contents.len())?);
        }
        self.0.extend_from_slice(contents);
        self.0.resize(self.0.len().next_multiple_of(TAG_BYTES), 0);
        Ok(())
    }
}
