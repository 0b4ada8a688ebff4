//! CSV as people save it.
//!
//! `rows` splits the text, `dialect` finds the delimiter and the header from the first rows,
//! `gather` sorts the cells into columns, and `column` decides what each holds from all its cells.

mod cell;
mod column;
mod dialect;
mod gather;
mod number;
mod rows;
mod write;

use std::collections::HashSet;

use functray_base::{
    Array, Value,
    text::{self, UTF_8},
};

use crate::{Budget, FormatResult, list_names, quote};
use cell::Cell;
use dialect::Dialect;
use gather::{Place, gather};
use rows::{Rows, line_at, used_width};
pub use write::write;

pub fn read(bytes: Vec<u8>, name: Option<&str>) -> FormatResult<Value> {
    let text = decode(bytes)?;
    let dialect = Dialect::of(&text)?;
    let mut budget = Budget::new();
    let Some(names) = &dialect.names else {
        if name.is_some() {
            return Err("it has no header row to name its columns, so leave out `name`.".into());
        }
        return read_matrix(&dialect, &mut budget);
    };

    let is_wanted = |index: &usize| name.is_none_or(|name| names[*index] == name);
    let wanted: Vec<_> = (0..names.len()).filter(is_wanted).collect();
    if let (Some(name), []) = (name, &wanted[..]) {
        return Err(format!("it has no column {}. It has {}.", quote(name), list_names(names)));
    }
    let mut seen = HashSet::new();
    if let Some(&repeated) = wanted.iter().find(|index| !seen.insert(&names[**index])) {
        return Err(format!("two columns are named {}. Rename one.", quote(&names[repeated])));
    }

    let places: Vec<_> =
        wanted.iter().enumerate().map(|(column, &cell)| Place { cell, column }).collect();
    let mut table = Vec::new();
    for (mut column, index) in gather(&dialect, places, &mut budget)?.into_iter().zip(wanted) {
        let column = column
            .take_value(&dialect, &mut budget)
            .map_err(|cause| format!("in the column {}, {cause}", quote(&names[index])))?;
        table.push((names[index].clone(), column));
    }
    Ok(if name.is_some() { table.remove(0).1 } else { Value::Table(table) })
}

fn decode(bytes: Vec<u8>) -> FormatResult<String> {
    let text::Decoded { text, encoding, is_malformed } = text::decode(&bytes, UTF_8);
    let invalid =
        if is_malformed { text.find('\u{fffd}') } else { memchr::memchr(0, text.as_bytes()) };
    match invalid {
        None => Ok(text),
        Some(offset) => Err(format!(
            "line {} is not {} text. Save the file as \"CSV UTF-8\".",
            line_at(&text, offset),
            encoding.name()
        )),
    }
}

/// A matrix is read as one column of all its cells, so that they get one class.
fn read_matrix(dialect: &Dialect, budget: &mut Budget) -> FormatResult<Value> {
    let places = (0..dialect.width).map(|cell| Place { cell, column: 0 }).collect();
    let mut column = gather(dialect, places, budget)?.remove(0);
    let Value::Array(array) = column.take_value(dialect, budget)? else {
        return Err(format!(
            "it has no header row, and {} is not a plain number. Add a row of column names.",
            column.first_text().map(|cell| dialect.cite(cell)).unwrap_or_default()
        ));
    };
    let shape = match [array.element_count() / dialect.width, dialect.width] {
        [1, length] | [length, 1] => vec![length],
        shape => shape.to_vec(),
    };
    Ok(Array { shape, ..*array }.into())
}
