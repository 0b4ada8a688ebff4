//! Decides whether a column holds numbers, booleans or text.

use functray_base::{Array, Class, Value};

use super::{
    Cell, Dialect,
    number::{self, Mark},
};
use crate::{Budget, FormatResult, arrays::vector};

/// From here on, a double cannot hold every integer.
const INEXACT: f64 = (1u64 << 53) as f64;

/// A column that starts with this many words is text, whatever follows.
const WORDS_THAT_MAKE_TEXT: usize = 1000;

/// A column as it is gathered. Most are plain numbers, which need no second look.
#[derive(Clone, Default)]
pub struct Column<'a> {
    doubles: Vec<u8>,
    /// From the first cell that is no plain number on.
    cells: Vec<Cell<'a>>,
    keeps_all_cells: bool,
}

impl<'a> Column<'a> {
    pub fn push(&mut self, cell: Cell<'a>, dialect: &Dialect) {
        if self.cells.is_empty()
            && !self.keeps_all_cells
            && let Some(number) = plain_number(cell, dialect)
        {
            self.doubles.extend(number.to_le_bytes());
        } else {
            self.cells.push(cell);
        }
    }

    pub fn append(&mut self, below: Self) {
        self.doubles.extend(below.doubles);
        self.cells.extend(below.cells);
    }

    pub fn row_count(&self) -> usize {
        self.doubles.len() / size_of::<f64>() + self.cells.len()
    }

    /// Empties a column that is plain numbers only in part. Returns whether it must be gathered again.
    pub fn restart_if_mixed(&mut self) -> bool {
        if !self.doubles.is_empty() && !self.cells.is_empty() {
            *self = Self { keeps_all_cells: true, ..Self::default() };
        }
        self.keeps_all_cells
    }

    /// The cell that is most to blame if the column is text.
    pub fn first_text(&self) -> Option<Cell<'a>> {
        self.cells
            .iter()
            .find(|cell| cell.is_id() || cell.is_word())
            .or(self.cells.first())
            .copied()
    }

    pub fn take_value(&mut self, dialect: &Dialect, budget: &mut Budget) -> FormatResult<Value> {
        if self.cells.is_empty() {
            return Ok(vector(Class::Double, std::mem::take(&mut self.doubles)).into());
        }
        read(&self.cells, dialect, budget)
    }
}

/// A number that means the same whatever other numbers its column has.
fn plain_number(cell: Cell, dialect: &Dialect) -> Option<f64> {
    if cell.is_blank() {
        return Some(f64::NAN);
    }
    if cell.is_id() || cell.is_quoted() && dialect.quotes_mark_text {
        return None;
    }
    let mark = match dialect.mark {
        Some(mark) => mark,
        None if dialect.delimiter == b',' || !number::has_mark(cell.content()) => Mark::Point,
        None => return None,
    };
    number::parse_plain(cell.content(), mark)
        .filter(|number| number.abs() < INEXACT || number.is_nan())
}

fn read(cells: &[Cell], dialect: &Dialect, budget: &mut Budget) -> FormatResult<Value> {
    if !is_marked_as_text(cells, dialect) {
        let truths = cells.iter().map(|cell| cell.truth().map(u8::from));
        if let Some(truths) = truths.collect::<Option<Vec<_>>>() {
            return Ok(vector(Class::Logical, truths).into());
        }
        if let Some(numbers) = read_numbers(cells, dialect)? {
            return Ok(numbers.into());
        }
    }
    budget.spend(cells.iter().map(|cell| size_of::<Value>() + cell.content().len()).sum())?;
    let text = |cell: &Cell| match cell.text() {
        text if text.is_empty() && (cell.is_blank() || !dialect.quotes_mark_text) => Value::Null,
        text => Value::Text(text),
    };
    Ok(Value::List(cells.iter().map(text).collect()))
}

/// By quotes that nothing else explains, or by leading zeros.
fn is_marked_as_text(cells: &[Cell], dialect: &Dialect) -> bool {
    let delimiter = char::from(dialect.delimiter);
    let is_quoted = dialect.quotes_mark_text
        && !cells.iter().any(|cell| cell.is_bare())
        && cells.iter().any(|cell| cell.is_quoted() && !cell.content().contains(delimiter));
    let has_decimals = || cells.iter().any(|it| number::has_mark(it.content()) && it.is_number());
    is_quoted || cells.iter().any(|cell| cell.is_id()) && !has_decimals()
}

/// `None` means that the column is text.
fn read_numbers(cells: &[Cell], dialect: &Dialect) -> FormatResult<Option<Array>> {
    if cells.iter().take(WORDS_THAT_MAKE_TEXT).filter(|cell| cell.is_word()).count()
        == WORDS_THAT_MAKE_TEXT
    {
        return Ok(None);
    }
    let shown = cells.iter().find_map(|cell| Mark::shown_by(cell.content()));
    let mark = shown.or(dialect.mark).unwrap_or(Mark::Point);
    let mut bytes = Vec::with_capacity(cells.len() * size_of::<f64>());
    let mut has_number = false;
    let mut may_be_rounded = false;
    for cell in cells {
        let number = match number::parse(cell.content(), mark) {
            Some(number) => {
                has_number = true;
                may_be_rounded |= number.abs() >= INEXACT;
                number
            }
            None if cell.is_missing() => f64::NAN,
            None => return check_is_text(cells, *cell, dialect).map(|()| None),
        };
        bytes.extend(number.to_le_bytes());
    }
    if !has_number && cells.iter().any(|cell| !cell.text().is_empty()) {
        return Ok(None);
    }
    if shown.is_none() {
        check_is_unambiguous(cells, dialect)?;
    }
    let is_whole = |cell: &Cell| cell.is_missing() || number::is_integer(cell.content(), mark);
    if may_be_rounded && cells.iter().all(is_whole) {
        return Ok(read_long_integers(cells, mark));
    }
    Ok(Some(vector(Class::Double, bytes)))
}

/// No cell of the column shows its decimal mark, so any that has a mark is like `1,234`.
fn check_is_unambiguous(cells: &[Cell], dialect: &Dialect) -> FormatResult<()> {
    let is_ambiguous = |cell: &&Cell| match dialect.mark {
        // Between commas, a point is a decimal point unless other cells say otherwise.
        mark if dialect.delimiter == b',' && cell.content().contains('.') => {
            mark == Some(Mark::Comma)
        }
        mark => mark.is_none() && number::has_mark(cell.content()),
    };
    cells.iter().find(is_ambiguous).map_or(Ok(()), |cell| {
        Err(format!(
            "{} may have decimals or a thousands separator. Save the numbers without thousands \
             separators, or with another count of decimals.",
            dialect.cite(*cell)
        ))
    })
}

/// A few odd cells among numbers are a mistake, and must not turn the numbers into text.
fn check_is_text(cells: &[Cell], odd: Cell, dialect: &Dialect) -> FormatResult<()> {
    let numbers = cells.iter().filter(|cell| cell.is_number()).count();
    let is_code = |cell: &Cell| {
        let mut bytes = cell.content().bytes();
        bytes.clone().all(|byte| byte.is_ascii_alphanumeric() || b"-_".contains(&byte))
            && bytes.any(|byte| byte.is_ascii_digit())
    };
    if 2 * numbers < cells.iter().filter(|cell| !cell.is_missing()).count()
        || cells.iter().all(|cell| is_code(cell) || cell.is_missing())
    {
        return Ok(());
    }
    let fault = if odd.is_number() {
        "has another decimal mark than other numbers. Use one mark throughout"
    } else {
        "is text among numbers. Correct it, empty it, or remove its line"
    };
    Err(format!("{} {fault}.", dialect.cite(odd)))
}

/// `None` means that no class holds them all, so that only text keeps their digits.
fn read_long_integers(cells: &[Cell], mark: Mark) -> Option<Array> {
    let integers = || cells.iter().map(|cell| number::parse_integer(cell.content(), mark));
    let signed = || integers().map(|it| Some(i64::try_from(it?).ok()?.to_le_bytes())).collect();
    let unsigned = || integers().map(|it| Some(u64::try_from(it?).ok()?.to_le_bytes())).collect();
    let pack = |class, items: Option<Vec<_>>| Some(vector(class, items?.into_flattened()));
    pack(Class::Int64, signed()).or_else(|| pack(Class::Uint64, unsigned()))
}
