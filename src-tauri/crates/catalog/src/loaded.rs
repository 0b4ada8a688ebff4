use std::{
    collections::{BTreeMap, HashSet},
    path::{Path, PathBuf},
    sync::{Arc, OnceLock},
};

use functray_base::{
    Problem,
    files::{Stamp, folder_of},
};
use functray_octave_compat::{Adaptation, Adapter, Entry, Scope};
use parking_lot::Mutex;

use crate::{Function, Language, Skipped, Source, SourceKind};

const NAMES_SHOWN: usize = 12;
const FILES_CHECKED_FOR_A_LIST: usize = 32;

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

    /// What is not served and why, a sentence or two each. It walks the source, so it blocks.
    pub fn left_out(&self) -> Vec<String> {
        let served: HashSet<_> = self.functions.iter().map(|function| &function.id).collect();
        let mut by_reason = BTreeMap::<_, Vec<_>>::new();
        for Omission { function, reason } in &self.omissions {
            if !served.contains(&function.id) {
                by_reason.entry(reason).or_default().push(function.declaration.name.as_str());
            }
        }
        let omitted = by_reason.into_iter().map(|(reason, names)| {
            let more = match names.len().saturating_sub(NAMES_SHOWN) {
                0 => String::new(),
                more => format!(" and {more} more"),
            };
            format!(
                "Not served: {}{more}. {reason}",
                names[..names.len().min(NAMES_SHOWN)].join(", ")
            )
        });
        omitted.chain(Skipped::in_source(&self.source).iter().map(Skipped::to_string)).collect()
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

    /// Whether none of the code that a call of the function can reach was edited. The watcher may
    /// not have told yet. With no function, as for a list of tools, a large source is left to it.
    pub fn looks_current(&self, function: Option<&Function>) -> bool {
        let unchanged =
            |file: &Path| self.stamps.get(file).is_none_or(|stamp| *stamp == Stamp::of(file));
        match function {
            // The Python worker checks the modules that it has loaded.
            Some(function) if function.declaration.signature.language == Language::Python => {
                unchanged(&function.file)
            }
            None if self.stamps.len() > FILES_CHECKED_FOR_A_LIST => unchanged(&self.source.path),
            _ => self.stamps.iter().all(|(file, stamp)| *stamp == Stamp::of(file)),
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
