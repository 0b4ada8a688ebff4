//! What the readers of a source's files know of its other files, for the length of one scan.

use std::{
    collections::{HashMap, HashSet},
    path::{Path, PathBuf},
    sync::{Arc, OnceLock},
};

use functray_base::files::Stamp;
use parking_lot::Mutex;

use crate::{filter::Filter, matlab, python};

/// The default is that of a file that is read alone, for its functions.
#[derive(Default)]
pub(crate) struct Context {
    pub classes: bool,
    /// Only a `def` is served, under its own name or one in `__all__`, and in a folder none from a
    /// file with a loop. That is all that the tokens of a source saved with no `classes` were granted.
    pub plain_functions_only: bool,
    pub on_octave: bool,
    pub filter: Filter,
    pub served: HashSet<PathBuf>,
    /// The files that only a leading `_` keeps from being served.
    pub private: HashSet<PathBuf>,
    /// Where Python imports from, after the folders around the importing file.
    pub import_folders: Vec<PathBuf>,
    /// Where MATLAB superclasses are looked for.
    pub class_folders: Vec<PathBuf>,
    pub stamps: FileCache<Stamp>,
    pub python: python::Cache,
    pub matlab: matlab::Cache,
}

impl Context {
    /// Taken before a file is read, so that an edit during the scan shows as a change.
    pub fn stamp(&self, file: &Path) -> Stamp {
        self.stamps.get(file, || Stamp::of(file))
    }

    pub fn exists(&self, file: &Path) -> bool {
        self.stamp(file) != Stamp::MISSING
    }
}

/// One value for each file, made by the first thread that asks.
pub(crate) struct FileCache<T>(Mutex<HashMap<PathBuf, Arc<OnceLock<T>>>>);

impl<T> Default for FileCache<T> {
    fn default() -> Self {
        Self(Mutex::default())
    }
}

impl<T: Clone> FileCache<T> {
    /// `make` must not use this cache: two files that needed each other would wait for ever.
    pub fn get(&self, file: &Path, make: impl FnOnce() -> T) -> T {
        let cell = self.0.lock().entry(file.to_owned()).or_default().clone();
        cell.get_or_init(make).clone()
    }

    pub fn forget(&self, file: &Path) {
        // It is dropped after the lock is released.
        let _cell = self.0.lock().remove(file);
    }
}
