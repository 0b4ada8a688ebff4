//! Results go to stdout, and everything else to stderr.

use std::{
    fmt::Display,
    io::{self, Write},
    time::{Duration, UNIX_EPOCH},
};

use anyhow::Result;
use functray_base::Problem;

/// Unlike `println!`, does not panic when the reader has gone.
pub fn say(line: impl Display) -> Result<()> {
    Ok(writeln!(io::stdout(), "{line}")?)
}

pub fn warn_of<'a>(problems: impl IntoIterator<Item = &'a Problem>) {
    problems.into_iter().for_each(|problem| tracing::warn!("{problem}"));
}

/// Prints aligned columns.
pub fn table<const N: usize>(rows: impl IntoIterator<Item = [String; N]>) -> Result<()> {
    let rows: Vec<_> = rows.into_iter().map(|row| row.map(|cell| one_line(&cell))).collect();
    let widths: [_; N] = std::array::from_fn(|column| {
        rows.iter().map(|row| row[column].chars().count()).max().unwrap_or(0).min(60)
    });
    let mut output = io::BufWriter::new(io::stdout().lock());
    for row in rows {
        let line: String =
            row.iter().zip(widths).map(|(cell, width)| format!("{cell:width$}  ")).collect();
        writeln!(output, "{}", line.trim_end())?;
    }
    Ok(output.flush()?)
}

/// Text from agents and files must not steer the terminal.
pub fn one_line(text: &str) -> String {
    text.replace(char::is_control, " ")
}

pub fn time(seconds: i64) -> String {
    humantime::format_rfc3339_seconds(UNIX_EPOCH + Duration::from_secs(seconds.unsigned_abs()))
        .to_string()
}
