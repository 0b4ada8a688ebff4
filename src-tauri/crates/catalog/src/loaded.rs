use std::{
    collections::{BTreeMap, HashMap, HashSet},
    path::{Path, PathBuf},
    sync::{Arc, OnceLock},
};

use functray_base::{
    Problem,
    files::{Stamp, folder_of, has_extension},
};
use functray_octave_compat::{Adaptation, Adapter, Dialect, Entry, Project};
use parking_lot::Mutex;
use serde_json::Value;

use crate::{Function, Language, Skipped, Source, SourceKind, extension, source_text};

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
    /// By the name of an extension file's tool.
    pub(super) declared_languages: OnceLock<HashMap<String, Language>>,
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
            declared_languages: OnceLock::new(),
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
            let adapted = self.functions.iter().filter(|function| self.is_adapted(function));
            let entries: Vec<_> = adapted.filter_map(|function| self.entry(function)).collect();
            if entries.is_empty() {
                return Arc::default();
            }
            let declared = self.source.language.and_then(dialect_of);
            // The neighbours of a single file are no part of its source.
            let is_single_file =
                self.source.kind == SourceKind::Functions && self.source.path.is_file();
            let files =
                self.stamps.keys().filter(|file| !is_single_file && has_extension(file, "m"));
            let files: Vec<_> = files.map(PathBuf::as_path).collect();
            let project =
                Project { folders: &self.folders, entries: &entries, files: &files, declared };
            Arc::new(self.adapter.lock().adapt(project))
        })
    }

    /// Whether Octave calls the function through the adaptation. If not, all of it runs as it is.
    pub fn is_adapted(&self, function: &Function) -> bool {
        match self.declared_language(function).unwrap_or(function.declaration.signature.language) {
            Language::Matlab => true,
            // A plain Octave function may call a neighbour that is written as MATLAB.
            Language::Octave => self.source.kind == SourceKind::Functions,
            Language::Python => false,
        }
    }

    /// Whether some of its problems would go away if it were given a language.
    pub fn needs_language(&self) -> bool {
        self.adaptation.get().is_some_and(|adaptation| adaptation.needs_dialect)
    }

    /// The files, and then the folders, whose dialect the user has declared.
    pub fn declared_dialects(&self) -> Vec<(PathBuf, Dialect)> {
        let of_tool = |function: &Arc<Function>| {
            let dialect = dialect_of(self.declared_language(function)?)?;
            Some((self.code_file(function)?, dialect))
        };
        let of_source = self.source.language.and_then(dialect_of);
        let folders = self.folders.iter().filter_map(|folder| Some((folder.clone(), of_source?)));
        self.functions.iter().filter_map(of_tool).chain(folders).collect()
    }

    fn declared_language(&self, function: &Function) -> Option<Language> {
        if self.source.kind != SourceKind::ExtensionFile {
            return None;
        }
        let languages = self.declared_languages.get_or_init(|| {
            extension::declared_languages(&source_text::read(&self.source.path).unwrap_or_default())
        });
        languages.get(&function.declaration.name).copied()
    }

    fn entry(&self, function: &Function) -> Option<Entry> {
        let file = self.code_file(function)?;
        // A plain function is passed char arrays, on MATLAB too.
        if self.source.kind != SourceKind::ExtensionFile {
            return Some(Entry { file, ..Entry::default() });
        }
        let signature = &function.declaration.signature;
        let properties = function.declaration.input_schema.parse().remove("properties")?;
        let positions = signature.positional.iter().enumerate();
        let strings = positions.filter(|(_, name)| is_text(&properties[name]));
        Some(Entry {
            file,
            dialect: self.declared_language(function).and_then(dialect_of),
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
