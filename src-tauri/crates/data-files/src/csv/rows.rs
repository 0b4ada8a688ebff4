//! Splits text into rows of cells, without copying it.
//!
//! The `csv` crate does not tell which cells were quoted, lets an unclosed quote swallow the rest
//! of the file, and copies each cell.

use memchr::{memchr, memchr3};

use super::Cell;
use crate::{Budget, FormatResult};

pub struct Rows<'a> {
    rest: &'a str,
    delimiter: u8,
}

impl<'a> Rows<'a> {
    pub fn new(text: &'a str, delimiter: u8) -> Self {
        Self { rest: text, delimiter }
    }

    /// What follows the rows that were read.
    pub fn rest(&self) -> &'a str {
        self.rest
    }

    /// Reads the next row that is not blank. Returns whether there was one.
    pub fn read(&mut self, row: &mut Vec<Cell<'a>>) -> FormatResult<bool> {
        while !self.rest.is_empty() {
            let mut budget = Budget::new();
            row.clear();
            loop {
                budget.spend(size_of::<Cell>())?;
                let (raw, rest) = self.rest.split_at(self.cell_length());
                row.push(Cell::new(raw));
                self.rest = rest.get(1..).unwrap_or(rest);
                if rest.as_bytes().first() != Some(&self.delimiter) {
                    break;
                }
            }
            if used_width(row) > 0 {
                return Ok(true);
            }
        }
        Ok(false)
    }

    fn cell_length(&self) -> usize {
        let bytes = self.rest.as_bytes();
        let is_padding = |byte: &&u8| **byte == b' ' && self.delimiter != b' ';
        let mut at = bytes.iter().take_while(is_padding).count();
        // A doubled quote closes one quoted part and opens the next.
        while bytes.get(at) == Some(&b'"') {
            at = memchr(b'"', &bytes[at + 1..]).map_or(bytes.len(), |length| at + length + 2);
        }
        memchr3(self.delimiter, b'\n', b'\r', &bytes[at..])
            .map_or(bytes.len(), |length| at + length)
    }
}

/// The number of cells up to the last one that has anything in it.
pub fn used_width(row: &[Cell]) -> usize {
    row.iter().rposition(|cell| !cell.is_blank()).map_or(0, |last| last + 1)
}

/// Counts line ends of any one kind.
pub fn count_line_ends(text: &str) -> usize {
    text.matches(if text.contains('\n') { '\n' } else { '\r' }).count()
}

pub fn line_at(text: &str, offset: usize) -> usize {
    count_line_ends(&text[..offset]) + 1
}
