//! Which of the code that the engine may have loaded it must forget before a call.
//!
//! The path decides what a function's name means. A class, once loaded, keeps its name wherever
//! its folder goes, and Octave drops one only together with all functions.

use std::{
    collections::{BTreeMap, BTreeSet, HashMap},
    fs::File,
    io::Read,
    path::{Path, PathBuf},
    sync::Arc,
};

use functray_base::{
    Builtin,
    files::{Stamp, folder_of, has_extension, name_of, read_bytes, stem_of},
};
use functray_matlab_syntax::folders::{is_part_of_parent, package_root};
use memchr::memmem;
use serde::Serialize;

use crate::{Codebase, Entry, Invocation, worker::WorkerError};

/// No file has more comments than this above its `classdef`.
const HEAD_BYTES: u64 = 64 * 1024;

/// A part of the argument of the worker's command `enter`.
#[derive(Default, Serialize)]
pub struct Forgetting {
    pub functions: BTreeSet<String>,
    pub all_functions: bool,
    /// These may now mean other code. MATLAB keeps a class for as long as it has objects of it.
    pub classes: BTreeSet<String>,
    /// A held object of one of these would go on running its old code.
    edited_classes: BTreeSet<String>,
}

#[derive(Clone, Copy, PartialEq)]
enum Kind {
    Function,
    Classdef,
    /// The constructor in an `@` folder, of a class that has no `classdef`.
    Constructor,
}

#[derive(Default)]
pub struct Loaded {
    /// The sources that the engine has run, by their keys.
    sources: HashMap<String, Version>,
    /// The classes that it may have, by their full names, each with the key of its source.
    classes: BTreeMap<String, (String, Kind)>,
    /// The source of the last call, if that was a tool's.
    last: Option<Arc<Codebase>>,
    reloads: Option<u64>,
}

struct Version {
    codebase: Arc<Codebase>,
    kinds: BTreeMap<PathBuf, (Stamp, Kind)>,
    /// Its class files, with their full names.
    classes: BTreeMap<PathBuf, String>,
    /// Whether its files have the name of another source's class.
    mentions: HashMap<String, bool>,
}

impl Loaded {
    /// Notes that this call is about to run, and says what must be forgotten first.
    pub fn enter(&mut self, call: &Invocation, on_octave: bool) -> Result<Forgetting, WorkerError> {
        let codebases = &call.environment.codebases;
        let mut forgetting = Forgetting::default();
        let is_tools = codebases.len() == 1 && !matches!(call.entry, Entry::Builtin(_));
        let own = codebases.first().filter(|_| is_tools);
        if own.zip(self.last.as_ref()).is_some_and(|(own, last)| Arc::ptr_eq(own, last)) {
            return Ok(forgetting);
        }
        self.last = own.cloned();

        if let Some(reloads) = codebases.first().map(|it| it.reloads)
            && self.reloads.replace(reloads).is_some_and(|last| last != reloads)
        {
            forgetting.all_functions = true;
            // A locked function goes only by its name.
            let files = self.sources.values().flat_map(|version| version.kinds.keys());
            forgetting.functions.extend(files.map(|file| stem_of(file).into_owned()));
        }
        let mut replaced = Vec::new();
        for codebase in codebases {
            replaced.extend(self.update(codebase, &mut forgetting));
        }
        let mut own_classes = BTreeMap::new();
        for Codebase { key, .. } in codebases.iter().rev().map(Arc::as_ref) {
            let classes = self.sources[key].named_classes();
            own_classes.extend(classes.map(|(name, kind)| (name, (key.clone(), kind))));
        }
        let is_entered = |key: &String| codebases.iter().any(|it| it.key == *key);
        for (name, (_, kind)) in self.classes.iter().filter(|(_, (key, _))| !is_entered(key)) {
            let mut entered = self.sources.iter_mut().filter(|(key, _)| is_entered(key));
            let mut is_named = || may_name(call, name) || entered.any(|(_, it)| it.mentions(name));
            if own_classes.contains_key(name) || *kind == Kind::Classdef && is_named() {
                replaced.push((name.clone(), *kind));
            }
        }
        // Only `clear classes` would make Octave forget the fields of such a class.
        if on_octave && replaced.iter().any(|(_, kind)| *kind == Kind::Constructor) {
            return Err(Forgetting::stale());
        }
        forgetting.classes.extend(replaced.into_iter().map(|(name, _)| name));
        forgetting.all_functions |= !forgetting.classes.is_empty();

        if forgetting.all_functions && on_octave {
            self.classes.retain(|_, (_, kind)| *kind == Kind::Constructor);
        } else if forgetting.all_functions {
            forgetting.functions.extend(self.classes.keys().cloned());
            self.classes.retain(|name, _| !forgetting.classes.contains(name));
        }
        self.classes.extend(own_classes);
        Ok(forgetting)
    }

    /// Takes the source's current version, and returns the classes that were edited.
    fn update(
        &mut self,
        codebase: &Arc<Codebase>,
        forgetting: &mut Forgetting,
    ) -> Vec<(String, Kind)> {
        let old = self.sources.get(&codebase.key);
        if old.is_some_and(|old| Arc::ptr_eq(&old.codebase, codebase)) {
            return Vec::new();
        }
        let new = Version::new(codebase, old);
        let Some(old) = self.sources.insert(codebase.key.clone(), new) else { return Vec::new() };
        let mut classes = Vec::new();
        for (file, (stamp, kind)) in &old.kinds {
            if codebase.stamps.get(file) != Some(stamp) {
                forgetting.functions.insert(stem_of(file).into_owned());
                // The first cannot be cleared by name, and any function may give a class a constant.
                forgetting.all_functions |=
                    is_part_of_parent(folder_of(file)) || !old.classes.is_empty();
                let is_its_own = |class: &PathBuf| {
                    class == file || is_in_class_folder(class) && file.starts_with(folder_of(class))
                };
                let edited = old.classes.iter().filter(|(class, _)| is_its_own(class));
                forgetting.edited_classes.extend(edited.map(|(_, name)| name.clone()));
                classes.extend(old.classes.get(file).map(|name| (name.clone(), *kind)));
            }
        }
        classes
    }
}

impl Forgetting {
    pub fn add(&mut self, more: Self) {
        self.functions.extend(more.functions);
        self.all_functions |= more.all_functions;
        self.classes.extend(more.classes);
        self.edited_classes.extend(more.edited_classes);
    }

    pub fn is_due(&self) -> bool {
        self.all_functions || !self.functions.is_empty()
    }

    /// For a class that this engine cannot forget.
    pub fn stale() -> WorkerError {
        let reason = "a class that it had loaded was edited, or has the name of another source's";
        WorkerError::Stale { reason, has_state: true }
    }
}

impl Version {
    fn new(codebase: &Arc<Codebase>, old: Option<&Self>) -> Self {
        let mut kinds = BTreeMap::new();
        let mut classes = BTreeMap::new();
        for (file, &stamp) in codebase.stamps.iter().filter(|(it, _)| has_extension(it, "m")) {
            let known = old.and_then(|old| old.kinds.get(file)).filter(|(it, _)| *it == stamp);
            let kind = known.map_or_else(|| kind_of(file), |(_, kind)| *kind);
            kinds.insert(file.clone(), (stamp, kind));
            if kind != Kind::Function {
                classes.insert(file.clone(), class_name(file));
            }
        }
        Self { codebase: codebase.clone(), kinds, classes, mentions: HashMap::new() }
    }

    fn named_classes(&self) -> impl Iterator<Item = (String, Kind)> {
        self.classes.iter().map(|(file, name)| (name.clone(), self.kinds[file].1))
    }

    fn mentions(&mut self, class: &str) -> bool {
        let has_it =
            |file: &PathBuf| has_word(&read_bytes(file).unwrap_or_default(), last_part(class));
        *self.mentions.entry(class.to_owned()).or_insert_with(|| self.kinds.keys().any(has_it))
    }
}

/// Whether the code that a built-in tool was given may name the class.
fn may_name(call: &Invocation, class: &str) -> bool {
    match call.entry {
        Entry::Builtin(Builtin::Evaluate) => {
            call.arguments.texts().iter().any(|code| has_word(code.as_bytes(), last_part(class)))
        }
        Entry::Builtin(Builtin::RunFile | Builtin::RunTests) => true,
        _ => false,
    }
}

fn kind_of(file: &Path) -> Kind {
    let mut head = Vec::new();
    // The engine says best why a file cannot be read, when it is called.
    let _ = File::open(file).and_then(|it| it.take(HEAD_BYTES).read_to_end(&mut head));
    let head = head.strip_prefix("\u{feff}".as_bytes()).unwrap_or(&head);
    let mut lines = head.split(|byte| matches!(byte, b'\n' | b'\r'));
    if lines.any(|line| line.trim_ascii_start().starts_with(b"classdef")) {
        Kind::Classdef
    } else if is_in_class_folder(file) {
        Kind::Constructor
    } else {
        Kind::Function
    }
}

fn is_in_class_folder(file: &Path) -> bool {
    name_of(folder_of(file)).strip_prefix('@') == Some(&stem_of(file))
}

fn class_name(file: &Path) -> String {
    let place = if is_in_class_folder(file) { folder_of(file) } else { file };
    let packages = folder_of(place).strip_prefix(package_root(place)).unwrap_or(Path::new(""));
    let packages = packages.iter().map(|it| format!("{}.", &it.to_string_lossy()[1..]));
    packages.chain([stem_of(file).into_owned()]).collect()
}

fn last_part(name: &str) -> &str {
    name.rsplit('.').next().unwrap_or(name)
}

pub fn has_word(text: &[u8], word: &str) -> bool {
    let joins =
        |byte: Option<&u8>| byte.is_some_and(|it| it.is_ascii_alphanumeric() || *it == b'_');
    memmem::find_iter(text, word)
        .any(|at| !joins(text[..at].last()) && !joins(text.get(at + word.len())))
}
