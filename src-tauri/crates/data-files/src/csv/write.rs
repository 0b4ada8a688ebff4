//! Writes UTF-8 with commas and decimal points, so that it reads back as the same values.

use std::fmt::Write;

use functray_base::{Array, Layout, Value};

use super::{
    Cell,
    cell::{can_be_marked, is_formula},
};
use crate::{FormatResult, arrays::to_array, quote};

const NOT_A_TABLE: &str = "a .csv file holds a table, a matrix, a list, or named columns of one \
                           length. Save this value as a .mat.";

/// The column for a list that has no name.
const SOLE_COLUMN: &str = "value";

pub fn write(value: &Value) -> FormatResult<Vec<u8>> {
    let text = match value {
        Value::Table(columns) | Value::Record(columns) => write_table(columns),
        _ if let Some(array) = to_array(value, Layout::NumPy)? => write_matrix(&array),
        Value::List(rows) if let Some(Value::Record(first)) = rows.first() => {
            write_table(&columns_of(rows, first).ok_or(NOT_A_TABLE)?)
        }
        _ => write_table(&[(SOLE_COLUMN.into(), value.clone())]),
    };
    text.map(String::into_bytes)
}

/// Turns records that have the fields of `first`, in any order, into columns.
fn columns_of(rows: &[Value], first: &[(String, Value)]) -> Option<Vec<(String, Value)>> {
    let column = |(index, (name, _)): (usize, &(String, Value))| {
        let field = |row: &Value| match row {
            Value::Record(fields) if fields.len() == first.len() => {
                let mut fields = fields[index..].iter().chain(fields);
                fields.find(|(own, _)| own == name).map(|(_, field)| field.clone())
            }
            _ => None,
        };
        Some((name.clone(), Value::List(rows.iter().map(field).collect::<Option<_>>()?)))
    };
    first.iter().enumerate().map(column).collect()
}

fn write_matrix(array: &Array) -> FormatResult<String> {
    let shape = match array.shape[..] {
        _ if array.bytes.is_empty() => return Err("the array is empty.".into()),
        [] | [_] => [array.element_count(), 1],
        [rows, columns] => [rows, columns],
        _ => return Err("a .csv file holds two dimensions. Save this as a .mat or .npy.".into()),
    };
    let strides = array.layout.strides(&shape);
    let mut writer = Writer { text: String::new(), has_bare_data: true, is_first_row: true };
    for row in 0..shape[0] {
        for column in 0..shape[1] {
            match array.element(row * strides[0] + column * strides[1]) {
                // A first row of words would be taken for a header.
                Value::Bool(truth) => writer.cell(&Value::Integer(truth.into()))?,
                number => writer.cell(&number)?,
            }
        }
        writer.end_row();
    }
    Ok(writer.text)
}

fn write_table(columns: &[(String, Value)]) -> FormatResult<String> {
    let height = |column: &Value| match column {
        Value::Array(array) if array.shape.iter().filter(|size| **size > 1).count() > 1 => None,
        Value::Array(_) | Value::List(_) => Some(column.row_count()),
        _ => Some(1),
    };
    let rows = columns.first().and_then(|(_, column)| height(column)).ok_or(NOT_A_TABLE)?;
    if let Some((name, _)) = columns.iter().find(|(_, column)| height(column) != Some(rows)) {
        return Err(format!("{} is no column of {rows} rows, and {NOT_A_TABLE}", quote(name)));
    }
    let is_bare = |item: &Value| match item {
        Value::Array(array) => !array.bytes.is_empty(),
        _ => !matches!(item, Value::Text(_) | Value::Null),
    };
    let has_bare_data = columns.iter().any(|(_, column)| match column {
        Value::List(items) => items.iter().all(is_bare),
        _ => is_bare(column),
    });

    let mut writer = Writer {
        text: String::new(),
        has_bare_data: has_bare_data && rows > 0,
        is_first_row: true,
    };
    for (name, _) in columns {
        writer.cell(&name.as_str().into())?;
    }
    writer.end_row();
    for row in 0..rows {
        for (_, column) in columns {
            match column {
                Value::Array(array) => writer.cell(&array.element(row))?,
                Value::List(items) => writer.cell(&items[row])?,
                _ => writer.cell(column)?,
            }
        }
        writer.end_row();
    }
    Ok(writer.text)
}

struct Writer {
    text: String,
    /// Each row has a cell with no quotes, so a reader can tell that quotes mean text.
    has_bare_data: bool,
    is_first_row: bool,
}

impl Writer {
    /// Writes the cell and a comma.
    fn cell(&mut self, value: &Value) -> FormatResult<()> {
        let written = match value {
            Value::Null if self.has_bare_data => Ok(()),
            // A row with nothing in it would be skipped.
            Value::Null => write!(self.text, "\"\""),
            Value::Bool(truth) => write!(self.text, "{truth}"),
            Value::Integer(whole) => write!(self.text, "{whole}"),
            Value::Float(f64::INFINITY) => write!(self.text, "Inf"),
            Value::Float(f64::NEG_INFINITY) => write!(self.text, "-Inf"),
            // These are the fewest digits that give the same bits.
            Value::Float(number) => write!(self.text, "{number:?}"),
            Value::Text(text) if !text.contains('\0') => {
                let mark = if self.needs_apostrophe(text) { "'" } else { "" };
                write!(self.text, "\"{mark}{}\"", text.replace('"', "\"\""))
            }
            Value::Array(array) if array.element_count() == 1 => {
                return self.cell(&array.element(0));
            }
            Value::Array(array) if array.bytes.is_empty() => return self.cell(&Value::Null),
            _ => {
                return Err("a cell of a .csv file holds one real number, boolean or plain text. \
                            Save this value as a .mat."
                    .into());
            }
        };
        self.text.push(',');
        written.map_err(|cause| cause.to_string())
    }

    fn end_row(&mut self) {
        self.text.pop();
        self.text.push('\n');
        self.is_first_row = false;
    }

    /// Whether quotes alone would not keep it text.
    fn needs_apostrophe(&self, text: &str) -> bool {
        // Leading zeros keep a column text, but do not make a row a header.
        let is_id = !self.is_first_row && Cell::new(text).is_id();
        let quotes_suffice = self.has_bare_data && !text.contains(',') || is_id;
        can_be_marked(text) && (is_formula(text) || text.starts_with('\'') || !quotes_suffice)
    }
}
