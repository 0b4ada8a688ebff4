//! What must be on the engine's path for a call to run its own source's code and no other's.

use std::{
    collections::HashMap,
    path::{Path, PathBuf},
    sync::Arc,
};

use functray_base::files::{folder_of, has_extension, stem_of};
use functray_matlab_syntax::folders::{is_part_of_parent, package_root};
use serde_json::{Value, json};

use super::copies::Copies;
use crate::{Codebase, Entry, Invocation};

pub(super) struct Context {
    sources: Vec<Arc<Codebase>>,
    /// The called function's own folder, which goes first.
    first: Option<PathBuf>,
    adapted: bool,
}

impl Context {
    pub fn of(invocation: &Invocation, on_octave: bool) -> Self {
        let sources = invocation.environment.codebases.clone();
        let Entry::Function(target) = &invocation.entry else {
            return Self { sources, first: None, adapted: false };
        };
        let first = target.file.as_deref().map(package_root);
        let first = first.filter(|folder| *folder != sources[0].folders[0]).map(Path::to_owned);
        Self { sources, first, adapted: on_octave && target.adapted }
    }

    fn is_same_as(&self, other: &Self) -> bool {
        let same_sources =
            self.sources.iter().map(Arc::as_ptr).eq(other.sources.iter().map(Arc::as_ptr));
        same_sources && self.first == other.first && self.adapted == other.adapted
    }
}

/// The context that the worker is in, and what it was last shown of each source.
#[derive(Default)]
pub(super) struct Contexts {
    current: Option<Context>,
    shown: HashMap<String, (Arc<Codebase>, Copies)>,
}

impl Contexts {
    /// Writes the context's adapted files, and returns the command that makes the worker enter it,
    /// unless it is there already.
    pub fn enter(&mut self, context: Context, scratch: &Path) -> Result<Option<Value>, String> {
        if self.current.as_ref().is_some_and(|current| current.is_same_as(&context)) {
            return Ok(None);
        }
        let mut folders = Vec::from_iter(context.first.clone());
        let (mut forgotten, mut forget_all) = (Vec::new(), false);
        for source in &context.sources {
            let unused = scratch.join(format!("source-{}", self.shown.len()));
            let (shown, copies) = self
                .shown
                .entry(source.key.clone())
                .or_insert_with(|| (source.clone(), Copies::new(unused)));
            if context.adapted && !(source.adaptation)().files.is_empty() {
                forgotten.extend(copies.replace(&(source.adaptation)().files)?);
                folders.push(copies.folder.clone());
            }
            let old = std::mem::replace(shown, source.clone());
            for (file, stamp) in &old.stamps {
                if has_extension(file, "m") && source.stamps.get(file) != Some(stamp) {
                    forgotten.push(stem_of(file).into_owned());
                    // These cannot be cleared by name.
                    forget_all |= is_part_of_parent(folder_of(file));
                }
            }
            folders.extend(
                source
                    .folders
                    .iter()
                    .filter(|folder| context.first.as_ref() != Some(folder))
                    .cloned(),
            );
        }
        let folders: Vec<_> = folders.iter().map(|folder| folder.to_string_lossy()).collect();
        let command = json!({
            "folders": folders,
            "forgotten": forgotten,
            "forget_all": forget_all,
        });
        self.current = Some(context);
        Ok(Some(command))
    }

    /// After a failure to enter, so that the next call tries again.
    pub fn leave(&mut self) {
        self.current = None;
    }

    /// The name and file under which the engine runs this file of the source, if it is adapted.
    pub fn copy_of(&self, source: &Codebase, original: &Path) -> Option<(String, PathBuf)> {
        self.current.as_ref().filter(|context| context.adapted)?;
        let is_copy = |file: &&functray_octave_compat::AdaptedFile| {
            file.original.as_os_str() == original.as_os_str()
        };
        let adaptation = (source.adaptation)();
        let file = adaptation.files.iter().find(is_copy)?;
        Some(self.shown.get(&source.key)?.1.place_of(file))
    }

    pub fn original_of(&self, copy: &Path) -> Option<&Path> {
        self.shown.values().find_map(|(_, copies)| copies.original_of(copy))
    }
}
