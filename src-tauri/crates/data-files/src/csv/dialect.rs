//! Finds the delimiter, the header and the decimal mark from the first rows.

use std::cmp::Reverse;

use functray_base::{limits::MB, text::count};

use super::{
    Cell, Rows,
    number::{self, Mark, has_mark},
    used_width,
};
use crate::{Budget, FormatResult, quote};

/// The comma is last, since it loses a tie: it is also a decimal mark.
const DELIMITERS: [u8; 4] = *b"\t;|,";

const SAMPLE_ROWS: usize = 200;

/// About what a column takes in memory before it has a row.
const COLUMN_BYTES: usize = 256;

pub struct Dialect<'a> {
    /// The whole file.
    pub text: &'a str,
    /// From the header on, or from the first row of data if there is no header.
    pub table: &'a str,
    pub delimiter: u8,
    pub width: usize,
    pub names: Option<Vec<String>>,
    /// The decimal mark, if the first rows show one and only one.
    pub mark: Option<Mark>,
    /// Some data has no quotes, so the file's writer did not just quote everything.
    pub quotes_mark_text: bool,
}

struct Row<'a> {
    cells: Vec<Cell<'a>>,
    /// The text from this row on.
    onward: &'a str,
}

impl<'a> Dialect<'a> {
    pub fn of(text: &'a str) -> FormatResult<Self> {
        let (delimiter, rows) = match split_sep_line(text) {
            Some((delimiter, rest)) => (delimiter, sample(rest, delimiter)?),
            None => find_delimiter(text)?,
        };
        if rows.is_empty() {
            return Err("it is empty.".into());
        }
        let (titles, table) = rows.split_at(count_titles(&rows));
        let first = &table[0].cells;
        let has_header = has_header(text, titles, table)?;
        let data = || table[usize::from(has_header)..].iter().flat_map(|row| &row.cells);

        let widest = table.iter().map(|row| used_width(&row.cells)).max().unwrap_or_default();
        let width = widest.min(first.len());
        if width == 1 {
            check_is_one_column(text, data())?;
        }
        if has_header {
            Budget::new().spend_on_shape(&[width], COLUMN_BYTES)?;
        }
        let shows = |mark| data().any(|cell| Mark::shown_by(cell.content()) == Some(mark));
        Ok(Self {
            text,
            table: table[0].onward,
            delimiter,
            width,
            names: has_header.then(|| first[..width].iter().enumerate().map(name).collect()),
            mark: match Mark::BOTH.map(shows) {
                [true, false] => Some(Mark::Point),
                [false, true] => Some(Mark::Comma),
                _ => None,
            },
            quotes_mark_text: data().any(|cell| cell.is_bare()),
        })
    }

    /// A cell and its place, for a message.
    pub fn cite(&self, cell: Cell) -> String {
        format!("{} on line {}", quote(cell.content()), cell.line(self.text))
    }
}

/// Excel's way to name the delimiter is a first line such as `sep=;`.
fn split_sep_line(text: &str) -> Option<(u8, &str)> {
    let (line, rest) = text.split_at(text.find(['\r', '\n'])?);
    let (key, value) = line.split_at_checked("sep=".len())?;
    let delimiter = value.bytes().next().filter(|it| it.is_ascii() && !it.is_ascii_alphanumeric());
    key.eq_ignore_ascii_case("sep=").then_some((delimiter?, rest))
}

fn sample(text: &str, delimiter: u8) -> FormatResult<Vec<Row<'_>>> {
    let mut reader = Rows::new(text, delimiter);
    let mut rows = Vec::new();
    while rows.len() < 2 || rows.len() < SAMPLE_ROWS && text.len() - reader.rest().len() < MB {
        let mut row = Row { cells: Vec::new(), onward: reader.rest() };
        if !reader.read(&mut row.cells)? {
            break;
        }
        rows.push(row);
    }
    Ok(rows)
}

/// The delimiter is the one that splits the longest run of rows evenly, and leaves quotes whole.
fn find_delimiter(text: &str) -> FormatResult<(u8, Vec<Row<'_>>)> {
    let mut candidates = Vec::new();
    for delimiter in DELIMITERS {
        let rows = sample(text, delimiter)?;
        let runs = rows.chunk_by(|above, below| above.cells.len() == below.cells.len());
        let run = runs.filter(|run| run[0].cells.len() > 1).map(<[_]>::len).max();
        let cells = || rows.iter().flat_map(|row| &row.cells);
        let has_whole_quotes = !cells().any(|cell| cell.has_stray_quotes());
        // With nothing to split, the file is one column of a comma-separated one.
        if run.is_some() || delimiter == b',' {
            candidates.push(((has_whole_quotes, run), delimiter, rows));
        }
    }
    candidates.sort_by_key(|(score, ..)| Reverse(*score));
    let (score, delimiter, rows) = candidates.remove(0);
    if let Some((_, rival, _)) = candidates.first().filter(|(other, ..)| *other == score) {
        let rival = char::from(*rival);
        let last = rows.last().map_or(&[][..], |row| &row.cells);
        let is_unexplained =
            |cell: &&Cell| cell.is_bare() && cell.content().contains(rival) && !cell.is_number();
        if let Some(cell) = last.iter().find(is_unexplained) {
            return Err(format!(
                "line {} may be split at {:?} or at {rival:?}. Add a first line such as \
                 `sep={rival}`.",
                cell.line(text),
                char::from(delimiter)
            ));
        }
    }
    Ok((delimiter, rows))
}

/// Counts the rows above the table: those of words that are too short or too long to head it.
fn count_titles(rows: &[Row]) -> usize {
    let mut widths: Vec<_> =
        rows[rows.len() / 2..].iter().map(|it| used_width(&it.cells)).collect();
    widths.sort_unstable();
    let usual = widths[(widths.len() - 1) / 2].max(widths[widths.len() - 1].min(2));
    let is_title = |pair: &&[Row]| {
        pair[0].cells.iter().any(|cell| cell.is_word())
            && !(usual..=pair[1].cells.len()).contains(&used_width(&pair[0].cells))
    };
    rows.windows(2).take_while(is_title).count()
}

/// Fails unless it is clear whether the first row names the columns, and that no title is data.
fn has_header(text: &str, titles: &[Row], table: &[Row]) -> FormatResult<bool> {
    let first = &table[0].cells;
    let below = |index: usize| table[1..].iter().filter_map(move |row| row.cells.get(index));
    let has_bare_data = table[1..].iter().flat_map(|row| &row.cells).any(|cell| cell.is_bare());
    let is_quoted_name =
        |cell: &Cell| has_bare_data && cell.is_quoted() && !cell.content().is_empty();
    let is_name = |cell: &Cell| {
        cell.is_word()
            || is_quoted_name(cell) && !(cell.is_number() && cell.content().contains(','))
    };
    let has_names = first.iter().any(is_name)
        || first.iter().all(|cell| cell.is_quoted() && !cell.is_number())
        || is_pandas_default(first);
    let number = first.iter().find(|cell| cell.is_number() && !is_name(cell));
    let heads_numbers = (first.iter().enumerate())
        .any(|(index, cell)| is_name(cell) && below(index).any(|cell| cell.is_number()));

    let is_comment = |row: &Row| row.cells[0].content().starts_with('#');
    if let Some(title) = titles.iter().rfind(|row| !is_comment(row)) {
        let are_phrases = titles.iter().all(|row| is_comment(row) || used_width(&row.cells) == 1);
        let heads_text = has_names && number.is_none() && are_phrases && table.len() > titles.len();
        // Under one word, `1,5` may be a column with decimal commas.
        let is_digits = |cell: &Cell| !has_mark(cell.content());
        let may_be_one_column = first.len() == 2 && first.iter().all(is_digits);
        let is_matrix = !has_names && are_phrases && !may_be_one_column;
        if !heads_numbers && !heads_text && !is_matrix {
            let width = used_width(&title.cells);
            let odd = table.iter().find(|row| row.cells.len() != width).unwrap_or(&table[0]);
            return Err(uneven(text, &odd.cells, width));
        }
    }
    match number {
        Some(number)
            if has_names && !is_pandas_default(first) && !(heads_numbers && is_axis(first)) =>
        {
            Err(format!(
                "line {} may be a header or data, since it has both text and the number {}. Add a row \
             of column names, or put the names in quotes.",
                number.line(text),
                quote(number.content())
            ))
        }
        _ => Ok(has_names),
    }
}

/// Whether the row is words and then rising numbers, such as years, and so no row of data with a
/// spoilt cell.
fn is_axis(row: &[Cell]) -> bool {
    let is_label = |cell: &&Cell| cell.is_word() && cell.content().starts_with(char::is_alphabetic);
    let (labels, ticks) = row[..used_width(row)].split_at(row.iter().take_while(is_label).count());
    let tick =
        |cell: &Cell| Mark::BOTH.iter().find_map(|mark| number::parse(cell.content(), *mark));
    let ticks: Option<Vec<_>> = ticks.iter().map(tick).collect();
    labels.iter().any(|label| !label.content().contains(char::is_numeric))
        && ticks.is_some_and(|ticks| ticks.len() > 1 && ticks.is_sorted_by(|a, b| a < b))
}

/// pandas numbers the columns that have no names, and leaves the one of the index empty.
fn is_pandas_default(row: &[Cell]) -> bool {
    row.len() > 1
        && row[0].is_blank()
        && row[1..].iter().enumerate().all(|(index, cell)| cell.content() == index.to_string())
}

fn check_is_one_column<'a>(
    text: &str,
    mut cells: impl Iterator<Item = &'a Cell<'a>>,
) -> FormatResult<()> {
    let is_several_numbers = |cell: &&Cell| {
        cell.is_bare()
            && cell.content().contains(' ')
            && cell.content().split_ascii_whitespace().all(|part| Cell::new(part).is_number())
    };
    cells.find(is_several_numbers).map_or(Ok(()), |cell| {
        Err(format!(
            "line {} has numbers with spaces between them. Separate columns with commas, and \
             write numbers without spaces.",
            cell.line(text)
        ))
    })
}

/// NumPy writes `# ` before a header.
fn name((index, cell): (usize, &Cell)) -> String {
    let name = cell.text();
    match name.strip_prefix("# ") {
        _ if name.is_empty() => format!("column{}", index + 1),
        Some(name) if index == 0 && cell.is_bare() => name.to_owned(),
        _ => name,
    }
}

pub fn uneven(text: &str, row: &[Cell], width: usize) -> String {
    let fix = match (width, row.len()) {
        (1, 2) => "If it is one column with decimal commas, add a first line `sep=;`",
        _ => "Give each row one cell for each column, and quote any cell that holds the delimiter",
    };
    let cells = count(row.len(), "cell");
    format!("line {} has {cells}, and a line above it has {width}. {fix}.", row[0].line(text))
}
