use std::path::{Path, PathBuf};

use functray_base::{Error, Result, files};
use serde::{Deserialize, Serialize};

use crate::Language;

pub const MOST_WORKERS: usize = 64;

/// Always chosen by the user, so that a typo in a file can never widen what is served.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS))]
#[serde(rename_all = "kebab-case")]
pub enum SourceKind {
    ExtensionFile,
    Scripts,
    Functions,
}

impl SourceKind {
    /// As in the command line's flags.
    pub fn as_str(self) -> &'static str {
        match self {
            Self::ExtensionFile => "extension-file",
            Self::Scripts => "scripts",
            Self::Functions => "functions",
        }
    }
}

/// A file or folder that the user wants served.
#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS))]
pub struct Source {
    pub kind: SourceKind,
    pub path: PathBuf,
    /// Replaces the folder's name in ids.
    pub set: Option<String>,
    pub category: Option<String>,
    pub python: Option<PathBuf>,
    /// How many Python calls may overlap.
    pub workers: Option<usize>,
    /// What its `.m` files are written for: MATLAB or Octave. With none, the files must show it.
    pub language: Option<Language>,
}

impl Source {
    pub fn new(kind: SourceKind, path: &Path) -> Self {
        Self {
            kind,
            path: files::resolve(path),
            set: None,
            category: None,
            python: None,
            workers: None,
            language: None,
        }
    }

    /// The extension files in a list of paths, as `PATH` writes one.
    pub fn extension_files(list: &std::ffi::OsStr) -> Vec<Self> {
        let paths = std::env::split_paths(list).filter(|path| !path.as_os_str().is_empty());
        paths.map(|path| Self::new(SourceKind::ExtensionFile, &path)).collect()
    }

    /// The files that the MATLAB MCP Server's variable names.
    pub fn from_environment() -> Vec<Self> {
        Self::extension_files(&std::env::var_os("MW_MCP_SERVER_EXTENSION_FILE").unwrap_or_default())
    }

    pub fn is_same_as(&self, other: &Self) -> bool {
        self.kind == other.kind && self.path == other.path
    }

    /// The source with full paths and trimmed names, or what is wrong with it.
    pub fn checked(self) -> Result<Self> {
        let trimmed = |text: Option<String>| {
            text.map(|text| text.trim().to_owned()).filter(|text| !text.is_empty())
        };
        let source = Self {
            path: files::resolve(&self.path),
            set: trimmed(self.set),
            category: trimmed(self.category),
            ..self
        };
        std::fs::metadata(&source.path).map_err(Error::io("read", &source.path))?;
        if let Some(fix) = source.wrong_kind_of_path() {
            return Err(Error::invalid(format!("Cannot serve {}. {fix}", source.path.display())));
        }
        let is_name =
            |set: &String| !set.contains("__") && !set.contains(['.', '*', ':', '/', '\\', '\n']);
        if !source.set.iter().all(is_name) {
            return Err(Error::invalid("A set's name cannot hold `__` or any of . * : / \\"));
        }
        if source.workers.is_some_and(|workers| !(1..=MOST_WORKERS).contains(&workers)) {
            return Err(Error::invalid(format!("A source takes 1 to {MOST_WORKERS} workers.")));
        }
        if source.language == Some(Language::Python) {
            return Err(Error::invalid("A source's language is matlab or octave."));
        }
        Ok(source)
    }

    /// Says what the kind takes, if the path is something else.
    pub(super) fn wrong_kind_of_path(&self) -> Option<&'static str> {
        let is_code = self.path.is_dir() || self.serves(&self.path);
        match self.kind {
            SourceKind::ExtensionFile if self.path.is_dir() => {
                Some("--extension-file takes a JSON file.")
            }
            SourceKind::Scripts if !is_code => Some("--scripts takes a .py file or a folder."),
            SourceKind::Functions if !is_code => {
                Some("--functions takes a .m or .py file, or a folder.")
            }
            _ => None,
        }
    }

    pub(super) fn serves(&self, file: &Path) -> bool {
        files::has_extension(file, "py")
            || (self.kind == SourceKind::Functions && files::has_extension(file, "m"))
    }
}
