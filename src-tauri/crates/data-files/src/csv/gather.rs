//! Sorts the cells of a table into columns, on several threads if it is long.

use std::{mem, panic, thread};

use functray_base::limits::MB;
use memchr::memchr;

use super::{Cell, Dialect, Rows, column::Column, dialect::uneven, used_width};
use crate::{Budget, FormatResult};

const MOST_THREADS: usize = 8;

/// Which cell of each row goes to which column of the result.
pub struct Place {
    pub cell: usize,
    pub column: usize,
}

pub fn gather<'a>(
    dialect: &Dialect<'a>,
    mut places: Vec<Place>,
    budget: &mut Budget,
) -> FormatResult<Vec<Column<'a>>> {
    let count = places.last().map_or(0, |last| last.column + 1);
    let pieces = split(dialect.table);
    let gather_piece = |index: usize| -> FormatResult<_> {
        let mut columns = vec![Column::default(); count];
        let budget = Budget::share(pieces.len());
        fill(&mut columns, pieces[index], index == 0, dialect, &places, budget)?;
        Ok(columns)
    };
    let mut columns = thread::scope(|scope| -> FormatResult<_> {
        let others: Vec<_> =
            (1..pieces.len()).map(|at| scope.spawn(move || gather_piece(at))).collect();
        let mut columns = gather_piece(0)?;
        for other in others {
            let below = other.join().unwrap_or_else(|cause| panic::resume_unwind(cause))?;
            columns.iter_mut().zip(below).for_each(|(column, below)| column.append(below));
        }
        Ok(columns)
    })?;
    budget.spend(columns.iter().map(Column::row_count).sum::<usize>() * size_of::<f64>())?;

    places.retain(|place| columns[place.column].restart_if_mixed());
    if !places.is_empty() {
        fill(&mut columns, dialect.table, true, dialect, &places, Budget::new())?;
    }
    Ok(columns)
}

/// Cuts the table at line ends after its last quote, since a quoted one does not end a row.
fn split(table: &str) -> Vec<&str> {
    if table.len() < 2 * MB {
        return vec![table];
    }
    let threads = thread::available_parallelism().map_or(1, usize::from).min(MOST_THREADS);
    let length = (table.len() / threads).max(MB);
    let mut pieces = Vec::new();
    let mut rest = table;
    // The first piece must hold the header, whatever blank lines come before it.
    let header = table.len() - table.trim_start_matches(|it: char| !it.is_alphanumeric()).len();
    let mut least = memchr::memrchr(b'"', table.as_bytes()).unwrap_or(0).max(header).max(length);
    while let Some(end) = rest.as_bytes().get(least..).and_then(|tail| memchr(b'\n', tail)) {
        let (piece, after) = rest.split_at(least + end + 1);
        pieces.push(piece);
        rest = after;
        least = length;
    }
    pieces.push(rest);
    pieces
}

fn fill<'a>(
    columns: &mut [Column<'a>],
    piece: &'a str,
    mut is_at_top: bool,
    dialect: &Dialect<'a>,
    places: &[Place],
    mut budget: Budget,
) -> FormatResult<()> {
    let mut rows = Rows::new(piece, dialect.delimiter);
    let mut row = Vec::new();
    while rows.read(&mut row)? {
        let is_first = mem::take(&mut is_at_top);
        check_row(&row, is_first, dialect)?;
        if is_first && dialect.names.is_some() {
            continue;
        }
        budget.spend(places.len() * size_of::<f64>())?;
        for place in places {
            columns[place.column].push(row[place.cell], dialect);
        }
    }
    Ok(())
}

fn check_row(row: &[Cell], is_first: bool, dialect: &Dialect) -> FormatResult<()> {
    if let Some(cell) = row.iter().find(|cell| cell.has_broken_quotes()) {
        return Err(format!(
            "{} has unmatched quotes. Close them, and double any quote inside.",
            dialect.cite(*cell)
        ));
    }
    if row.len() < dialect.width || used_width(row) > dialect.width {
        return Err(uneven(dialect.text, row, dialect.width));
    }
    if dialect.width == 1 && !is_first && row[0].follows_blank_line(dialect.text) {
        return Err(format!(
            "the blank line above line {} may be a missing value. Remove it, or write NaN.",
            row[0].line(dialect.text)
        ));
    }
    Ok(())
}
