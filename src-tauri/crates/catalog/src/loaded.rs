use std::{
    collections::BTreeMap,
    path::{Path, PathBuf},
    sync::{Arc, OnceLock},
};

use functray_base::{
    Problem,
    files::{Stamp, folder_of},
};
use functray_octave_compat::{Adaptation, Adapter, Entry, Scope};
use parking_lot::Mutex;

use crate::{Function, Language, Source, SourceKind};

/// Up to this many files, a source is checked on each use, and an edit never races the watcher.
const FILES_CHECKED_ON_USE: usize = 32;

/// A source as it was when last read. A change to any of its code makes a new one.
pub struct LoadedSource {
    pub source: Source,
    pub functions: Vec<Arc<Function>>,
    pub problems: Vec<Problem>,
    pub omissions: Vec<Omission>,
    /// For the engine's path. The source's own folder is the first.
    pub folders: Vec<PathBuf>,
    pub stamps: BTreeMap<PathBuf, Stamp>,
    /// The Python files that DataFlux scripts can import, by `SET__SCRIPT`.
    pub scripts: BTreeMap<String, PathBuf>,
    pub(super) watched: Vec<PathBuf>,
    pub(super) adapter: Arc<Mutex<Adapter>>,
    pub(super) adaptation: OnceLock<Arc<Adaptation>>,
}

/// What was left out, as the function that it would be, so that rules can say who hears why.
#[derive(Clone)]
pub struct Omission {
    pub function: Arc<Function>,
    pub reason: String,
}

impl LoadedSource {
    pub(super) fn empty(source: Source) -> Self {
        let folder = if source.path.is_dir() { &source.path } else { folder_of(&source.path) };
        Self {
            folders: vec![folder.to_owned()],
            source,
            functions: Vec::new(),
            problems: Vec::new(),
            omissions: Vec::new(),
            stamps: BTreeMap::new(),
            scripts: BTreeMap::new(),
            watched: Vec::new(),
            adapter: Arc::default(),
            adaptation: OnceLock::new(),
        }
    }

    /// Where its calls run, unless the user set a working folder.
    pub fn folder(&self) -> &Path {
        &self.folders[0]
    }

    /// The file that holds the function's code. With none, the engine's usual path must have it.
    pub fn code_file(&self, function: &Function) -> Option<PathBuf> {
        if self.source.kind != SourceKind::ExtensionFile {
            return Some(function.file.clone());
        }
        let signature = &function.declaration.signature;
        let (outer, name) =
            signature.function.rsplit_once('.').unwrap_or(("", &signature.function));
        let outer = outer.split('.').filter(|part| !part.is_empty());
        let relative = match signature.language {
            Language::Python => outer.collect::<PathBuf>().with_extension("py"),
            _ => outer.map(|package| format!("+{package}")).chain([format!("{name}.m")]).collect(),
        };
        self.folders
            .iter()
            .map(|folder| folder.join(&relative))
            .find(|file| self.stamps.contains_key(file))
    }

    /// Whether a quick look at the disk finds no edit. The watcher finds the rest.
    pub fn looks_current(&self, function: Option<&Function>) -> bool {
        let unchanged =
            |file: &Path| self.stamps.get(file).is_none_or(|stamp| *stamp == Stamp::of(file));
        match function {
            // The Python worker checks the modules that it has loaded.
            Some(function) if function.declaration.signature.language == Language::Python => {
                unchanged(&function.file)
            }
            _ if self.stamps.len() <= FILES_CHECKED_ON_USE => {
                self.stamps.keys().all(|file| unchanged(file))
            }
            Some(function) => {
                unchanged(&function.file)
                    && self.code_file(function).is_none_or(|file| unchanged(&file))
            }
            None => unchanged(&self.source.path),
        }
    }

    /// The source's MATLAB code as Octave must run it. The first use reads its files.
    pub fn adaptation(&self) -> &Arc<Adaptation> {
        self.adaptation.get_or_init(|| {
            let in_matlab =
                |function: &&Arc<Function>| match function.declaration.signature.language {
                    Language::Matlab => true,
                    // A plain Octave function may call a neighbour that is written as MATLAB.
                    Language::Octave => self.source.kind == SourceKind::Functions,
                    Language::Python => false,
                };
            let entries: Vec<_> = self
                .functions
                .iter()
                .filter(in_matlab)
                .filter_map(|function| self.entry(function))
                .collect();
            if entries.is_empty() {
                return Arc::default();
            }
            let scope = match self.source.kind {
                SourceKind::ExtensionFile => Scope::EveryFile,
                _ => Scope::ShownToBeMatlab,
            };
            Arc::new(self.adapter.lock().adapt(&self.folders, &entries, scope))
        })
    }

    fn entry(&self, function: &Function) -> Option<Entry> {
        let file = self.code_file(function)?;
        // Only an extension file's arguments are passed as strings, so no other schema is parsed.
        if self.source.kind != SourceKind::ExtensionFile {
            return Some(Entry { file, positional: Vec::new(), named: Vec::new() });
        }
        let signature = &function.declaration.signature;
        let properties = function.declaration.input_schema.parse().remove("properties")?;
        let named = signature.named.iter();
        Some(Entry {
            file,
            positional: signature.positional.iter().map(|name| properties[name].clone()).collect(),
            named: named.map(|it| (it.keyword.clone(), properties[&it.property].clone())).collect(),
        })
    }
}
