use std::{
    fmt,
    path::{Path, PathBuf},
};

use serde::{Deserialize, Serialize};

/// Something in a user's file that keeps a function from being served as it was meant.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS))]
pub struct Problem {
    pub file: PathBuf,
    /// Counted from 1.
    pub line: Option<usize>,
    /// A whole sentence.
    pub cause: String,
    /// A whole sentence.
    pub fix: String,
}

impl Problem {
    pub fn new(file: &Path, cause: impl Into<String>, fix: impl Into<String>) -> Self {
        Self { file: file.to_owned(), line: None, cause: cause.into(), fix: fix.into() }
    }

    pub fn at(self, line: usize) -> Self {
        Self { line: Some(line), ..self }
    }
}

impl fmt::Display for Problem {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let line = self.line.map(|line| format!(":{line}")).unwrap_or_default();
        write!(f, "{}{line}: {} {}", self.file.display(), self.cause, self.fix)
    }
}
