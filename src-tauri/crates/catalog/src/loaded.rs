use std::{
    collections::{BTreeMap, HashMap},
    path::{Path, PathBuf},
    sync::{Arc, OnceLock},
};

use functray_base::{
    Problem,
    files::{Stamp, folder_of},
};
use functray_octave_compat::{Adaptation, Adapter, Call, Dialect, Entry};
use parking_lot::Mutex;
use serde_json::Value;

use crate::{Function, Language, Source, SourceKind, extension, source_text};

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
    pub(super) adaptation: OnceLock<Adapted>,
}

pub(super) struct Adapted {
    adaptation: Arc<Adaptation>,
    /// By function id. A tool that is declared as Octave's has none.
    calls: HashMap<String, Call>,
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
        &self.adapted().adaptation
    }

    /// How Octave is to call the function. With none, it runs as it is, and so does all that it calls.
    pub fn call_on_octave(&self, function: &Function) -> Option<&Call> {
        self.adapted().calls.get(&function.id)
    }

    /// Whether some of its problems would go away if it were given a language.
    pub fn needs_language(&self) -> bool {
        let adaptation = self.adaptation.get().map(|adapted| &adapted.adaptation);
        adaptation.is_some_and(|adaptation| adaptation.needs_dialect)
    }

    /// The dialect that the user gave all of its `.m` files.
    pub fn dialect(&self) -> Option<Dialect> {
        self.source.language.and_then(dialect_of)
    }

    fn adapted(&self) -> &Adapted {
        self.adaptation.get_or_init(|| {
            let languages = match self.source.kind {
                SourceKind::ExtensionFile => extension::declared_languages(
                    &source_text::read(&self.source.path).unwrap_or_default(),
                ),
                _ => HashMap::new(),
            };
            let with_entry = |function: &Arc<Function>| {
                let declared = languages.get(&function.declaration.name).copied();
                Some((function.id.clone(), self.entry(function, declared)?))
            };
            let (ids, entries): (Vec<_>, Vec<_>) =
                self.functions.iter().filter_map(with_entry).unzip();
            let mut adaptation = match entries.as_slice() {
                [] => Adaptation::default(),
                entries => self.adapter.lock().adapt(&self.folders, entries, self.dialect()),
            };
            let by_file = std::mem::take(&mut adaptation.calls);
            let calls =
                ids.into_iter().zip(entries.iter().map(|entry| by_file[&entry.file].clone()));
            Adapted { adaptation: Arc::new(adaptation), calls: calls.collect() }
        })
    }

    fn entry(&self, function: &Function, declared: Option<Language>) -> Option<Entry> {
        let signature = &function.declaration.signature;
        let is_plain = self.source.kind != SourceKind::ExtensionFile;
        match declared.unwrap_or(signature.language) {
            Language::Python => return None,
            // A plain Octave function may call a neighbour that is written as MATLAB.
            Language::Octave if !is_plain => return None,
            _ => {}
        }
        let file = self.code_file(function)?;
        // A plain function is passed char arrays, on MATLAB too.
        if is_plain {
            return Some(Entry { file, ..Entry::default() });
        }
        let properties = function.declaration.input_schema.parse().remove("properties")?;
        let positions = signature.positional.iter().enumerate();
        let strings = positions.filter(|(_, name)| is_text(&properties[name]));
        Some(Entry {
            file,
            dialect: declared.and_then(dialect_of),
            takes_strings: properties.as_object()?.values().any(may_hold_text),
            string_positions: strings.map(|(position, _)| position).collect(),
        })
    }
}

fn dialect_of(language: Language) -> Option<Dialect> {
    match language {
        Language::Matlab => Some(Dialect::Matlab),
        Language::Octave => Some(Dialect::Octave),
        Language::Python => None,
    }
}

fn is_text(schema: &Value) -> bool {
    schema["type"] == "string" || schema["enum"][0].is_string()
}

/// Whether a value that fits the schema can be or contain text.
fn may_hold_text(schema: &Value) -> bool {
    match schema["type"].as_str() {
        Some("number" | "integer" | "boolean" | "null") => false,
        Some("array") => may_hold_text(&schema["items"]),
        _ => true,
    }
}
