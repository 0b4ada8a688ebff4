use std::path::{Path, PathBuf};

use functray_base::{Error, Result, files};
use serde::{Deserialize, Serialize};

use crate::{Language, filter::Filter};

pub const MOST_WORKERS: usize = 64;

/// Always chosen by the user, so that a typo in a file can never widen what is served.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS))]
#[serde(rename_all = "kebab-case")]
pub enum SourceKind {
    ExtensionFile,
    Scripts,
    Functions,
    /// An installed Python module.
    Module,
}

impl SourceKind {
    /// As in the command line's flags.
    pub fn as_str(self) -> &'static str {
        match self {
            Self::ExtensionFile => "extension-file",
            Self::Scripts => "scripts",
            Self::Functions => "functions",
            Self::Module => "module",
        }
    }
}

/// A file, a folder or a module that the user wants served.
#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS))]
pub struct Source {
    pub kind: SourceKind,
    /// For a module, where it was last found: a package's folder, or a file.
    pub path: PathBuf,
    /// The dotted name, for the kind `Module` alone.
    pub module: Option<String>,
    /// Replaces the folder's name in ids.
    pub set: Option<String>,
    pub category: Option<String>,
    pub python: Option<PathBuf>,
    /// How many of its calls may overlap.
    pub workers: Option<usize>,
    /// What its `.m` files are written for: MATLAB or Octave. With none, the files must show it.
    pub language: Option<Language>,
    /// Off in a source that was saved without it, so that an upgrade lets no token reach more.
    #[serde(default)]
    pub classes: bool,
    /// Globs. With any, only the files that match one are served.
    #[serde(default)]
    pub include: Vec<String>,
    /// Globs for the files that are not served, though served code can call them.
    #[serde(default)]
    pub exclude: Vec<String>,
    /// Folders for the engine's path, which are watched and not served.
    #[serde(default)]
    pub dependencies: Vec<PathBuf>,
}

impl Source {
    pub fn new(kind: SourceKind, path: &Path) -> Self {
        Self::at(kind, files::resolve(path))
    }

    /// It has no path until its interpreter has been asked where it is.
    pub fn module(name: &str) -> Self {
        Self {
            module: Some(name.trim().to_owned()),
            ..Self::at(SourceKind::Module, PathBuf::new())
        }
    }

    pub(super) fn at(kind: SourceKind, path: PathBuf) -> Self {
        Self {
            kind,
            path,
            module: None,
            set: None,
            category: None,
            python: None,
            workers: None,
            language: None,
            classes: true,
            include: Vec::new(),
            exclude: Vec::new(),
            dependencies: Vec::new(),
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
        self.kind == other.kind
            && self.module == other.module
            && (self.module.is_some() || self.path == other.path)
    }

    /// Whether its files are found by walking its folder.
    pub(super) fn is_folder(&self) -> bool {
        matches!(self.kind, SourceKind::Functions | SourceKind::Scripts) && self.path.is_dir()
    }

    /// For a module, this is the folder that it is imported from. A package's own folder must not be
    /// on the path, where its files would hide other modules.
    pub(super) fn folder(&self) -> &Path {
        match &self.module {
            Some(name) => self.path.ancestors().nth(name.split('.').count()).unwrap_or(&self.path),
            None if self.path.is_dir() => &self.path,
            None => files::folder_of(&self.path),
        }
    }

    /// The module's name, if it is one that Python could import.
    pub fn module_name(&self) -> Result<&str> {
        let is_part = |part: &str| {
            part.starts_with(|first: char| !first.is_numeric())
                && part.chars().all(|letter| letter.is_alphanumeric() || letter == '_')
        };
        let name = self.module.as_deref().filter(|name| name.split('.').all(is_part));
        name.ok_or_else(|| {
            Error::invalid(
                "Give a module by the name that it is imported by, such as scipy.signal.",
            )
        })
    }

    /// The source with full paths and trimmed names, or what is wrong with it.
    pub fn checked(self) -> Result<Self> {
        let trimmed = |text: Option<String>| {
            text.map(|text| text.trim().to_owned()).filter(|text| !text.is_empty())
        };
        let globs =
            |globs: Vec<String>| globs.into_iter().filter_map(|glob| trimmed(Some(glob))).collect();
        let source = Self {
            path: files::resolve(&self.path),
            set: trimmed(self.set),
            category: trimmed(self.category),
            module: self.module.filter(|_| self.kind == SourceKind::Module),
            include: globs(self.include),
            exclude: globs(self.exclude),
            dependencies: self.dependencies.iter().map(|folder| files::resolve(folder)).collect(),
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
        let has_globs = !source.include.is_empty() || !source.exclude.is_empty();
        if has_globs && !source.is_folder() && source.module.is_none() {
            let path = source.path.display();
            return Err(Error::invalid(format!(
                "--include and --exclude choose among a folder's files, and {path} is one file."
            )));
        }
        Filter::of(&source).map_err(Error::invalid)?;
        for folder in &source.dependencies {
            files::require_folder(folder, "--path")?;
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
