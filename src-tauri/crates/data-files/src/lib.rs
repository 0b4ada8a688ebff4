//! Data files as arguments and results: `.mat`, `.npy` and `.csv`, inside the data folders.
//!
//! [`DataFolders::resolve`] turns an agent's path into one that may be read, [`read`] gives the
//! file's [`Value`], and [`DataFolders::save`] writes a new file. All three block.
//!
//! An array comes in its format's own layout, so call `Array::into_layout` before passing it to an
//! engine. Arrays of either layout can be saved. `docs/data-files.md` has the rules of each format.

mod arrays;
mod budget;
mod csv;
mod folders;
mod mat;
mod npy;

use std::{
    fs::{self, File},
    io::{BufReader, Read},
    path::Path,
};

use functray_base::{Error, Result, Value, files::has_extension, text::shorten};

use budget::Budget;
pub use budget::VALUE_BYTES;
pub use folders::DataFolders;

/// A format's error is the cause alone, which follows "Cannot read FILE: " or "Cannot save FILE: ".
type FormatResult<T> = Result<T, String>;

#[derive(Clone, Copy)]
enum Format {
    Csv,
    Mat,
    Npy,
}

impl Format {
    fn of(path: &Path) -> FormatResult<Self> {
        [("csv", Self::Csv), ("mat", Self::Mat), ("npy", Self::Npy)]
            .into_iter()
            .find_map(|(extension, format)| has_extension(path, extension).then_some(format))
            .ok_or_else(|| "the name of a data file ends in .mat, .npy or .csv.".into())
    }
}

/// Reads a file that [`DataFolders::resolve`] gave, or its one variable or column of that `name`.
pub fn read(path: &Path, name: Option<&str>) -> Result<Value> {
    let refuse = |cause| Error::invalid(format!("Cannot read {}: {cause}", path.display()));
    // This comes before opening, which would wait for ever on a pipe.
    let metadata = fs::metadata(path).map_err(Error::io("read", path))?;
    if !metadata.is_file() {
        return Err(refuse("it is not a regular file.".into()));
    }
    let format = Format::of(path).map_err(refuse)?;
    let file = File::open(path).map_err(Error::io("read", path))?;
    let contents = || {
        Budget::new().spend(metadata.len().try_into().unwrap_or(usize::MAX))?;
        let mut bytes = Vec::with_capacity(metadata.len() as usize);
        (&file).take(metadata.len()).read_to_end(&mut bytes).map_err(|cause| cause.to_string())?;
        Ok(bytes)
    };
    match format {
        Format::Csv => contents().and_then(|bytes| csv::read(bytes, name)),
        Format::Mat => mat::read(BufReader::new(&file), name),
        Format::Npy if name.is_some() => Err("it holds one array, so leave out `name`.".into()),
        Format::Npy => contents().and_then(|bytes| npy::read(bytes.into())),
    }
    .map_err(refuse)
}

/// The contents of a file of this name that holds the value.
fn encode(path: &Path, value: &Value) -> FormatResult<Vec<u8>> {
    match Format::of(path)? {
        Format::Csv => csv::write(value),
        Format::Mat => mat::write(value),
        Format::Npy => npy::write(value),
    }
}

/// A piece of a file, as a message shows it.
fn quote(text: &str) -> String {
    format!("`{}`", shorten(text, 80))
}

/// The first of a file's variables or columns, as a message lists them.
fn list_names(names: &[String]) -> String {
    const SHOWN: usize = 40;
    let shown: Vec<_> = names.iter().take(SHOWN).map(|name| quote(name)).collect();
    match names.len() {
        0 => "none".into(),
        1..=SHOWN => shown.join(", "),
        count => format!("{} and {} more", shown.join(", "), count - SHOWN),
    }
}
