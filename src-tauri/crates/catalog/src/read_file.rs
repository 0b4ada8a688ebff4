//! One file of a source, as it was when last read.

use std::{
    collections::HashSet,
    path::{Path, PathBuf},
    sync::{Arc, OnceLock},
};

use functray_base::{
    Problem,
    files::{self, Stamp, has_extension},
};

use crate::{
    Declaration, Function, LeftOut, Omission, Reading, Source, SourceKind,
    context::Context,
    extension, matlab,
    python::{self, Serve},
    source_text::{self, Unreadable},
};

#[derive(Default)]
pub(super) struct ReadFile {
    pub path: PathBuf,
    /// Of the file, and of the others that its reading used.
    pub stamps: Vec<(PathBuf, Stamp)>,
    pub functions: Vec<Arc<Function>>,
    pub problems: Vec<Problem>,
    pub omissions: Vec<Omission>,
    pub folders: Vec<PathBuf>,
    /// An engine would misread the file, or not find it.
    pub is_unusable: bool,
    names_called: OnceLock<HashSet<String>>,
}

impl ReadFile {
    /// Reads a file for the functions that it declares.
    pub fn served(
        source: &Source,
        file: &Path,
        context: &Arc<Context>,
        last: Option<&Self>,
    ) -> Self {
        let mut read = Self::stamped(file, context.stamp(file));
        let in_folder = source.is_folder();
        let wrong_kind = if in_folder { None } else { source.wrong_kind_of_path() };
        let reading = match (source_text::read(file), wrong_kind) {
            (Err(Unreadable::Io(cause)), _) => {
                let fix = "Mend or restore it, or remove the source.";
                let problem = Problem::new(file, format!("Cannot read it: {cause}."), fix);
                Reading { broken: file.exists(), ..refused(file, problem) }
            }
            (_, Some(fix)) => Reading {
                problems: vec![Problem::new(file, "This is the wrong kind of file.", fix)],
                ..Reading::default()
            },
            // Its last good functions must not stay, since a call would run the file as it is now.
            (Err(Unreadable::Encoding(problem)), _) => {
                read.is_unusable = true;
                let mut reading = refused(file, problem);
                if has_extension(file, "py") {
                    reading.left_out = legible_functions(source, file, in_folder);
                }
                reading
            }
            (Ok(text), _) => {
                read.is_unusable = matlab::wrong_extension(file).is_some();
                read_text(source, file, &text, in_folder, context)
            }
        };
        read.stamps
            .extend(reading.depends_on.iter().map(|file| (file.clone(), context.stamp(file))));
        read.problems = reading.problems;
        if let Some(last) = last.filter(|last| reading.broken && !last.functions.is_empty()) {
            return Self {
                functions: last.functions.clone(),
                folders: last.folders.clone(),
                ..read
            };
        }
        let function = |declaration| Arc::new(Function::new(source, file, declaration));
        let omission = |LeftOut { name, line, reason }| Omission {
            function: function(Declaration { name, line, ..Declaration::default() }),
            reason,
        };
        Self {
            functions: reading.declarations.into_iter().map(function).collect(),
            omissions: reading.left_out.into_iter().map(omission).collect(),
            folders: reading.folders,
            ..read
        }
    }

    /// Reads a file that is not served, only to see that an engine can run it.
    pub fn helper(file: &Path) -> Self {
        let read = Self::stamped(file, Stamp::of(file));
        // Opening a pipe would wait for ever.
        let problem = match file.is_file().then(|| source_text::read(file)) {
            Some(Err(Unreadable::Encoding(problem))) => Some(problem),
            _ => matlab::wrong_extension(file),
        };
        Self { is_unusable: problem.is_some(), problems: Vec::from_iter(problem), ..read }
    }

    /// The stamp is taken first, so that an edit during the read shows as a change.
    fn stamped(file: &Path, stamp: Stamp) -> Self {
        let stamps = vec![(file.to_owned(), stamp)];
        Self { path: file.to_owned(), stamps, ..Self::default() }
    }

    pub fn is_current(&self) -> bool {
        self.stamps.iter().all(|(file, stamp)| Stamp::of(file) == *stamp)
    }

    pub fn has_dependencies(&self) -> bool {
        self.stamps.len() > 1
    }

    /// For a `.m` file. The first use reads it again, since few sources ever need this.
    pub fn names_called(&self) -> &HashSet<String> {
        self.names_called.get_or_init(|| {
            let text = self.path.is_file().then(|| files::read_text(&self.path).ok()).flatten();
            matlab::names_called(&text.unwrap_or_default())
        })
    }
}

fn read_text(
    source: &Source,
    file: &Path,
    text: &str,
    in_folder: bool,
    context: &Arc<Context>,
) -> Reading {
    match source.kind {
        SourceKind::ExtensionFile => extension::read(file, text),
        SourceKind::Scripts => python::read_in(file, text, Serve::Marked, context),
        SourceKind::Functions if has_extension(file, "m") => matlab::read_in(file, text, context),
        SourceKind::Functions => python::read_in(file, text, Serve::Public { in_folder }, context),
        SourceKind::Module => {
            let mut reading = python::read_in(file, text, Serve::Exported, context);
            for declaration in &mut reading.declarations {
                declaration.signature.module.clone_from(&source.module);
            }
            reading
        }
    }
}

/// A `.m` file's name is its function's, so that much is known without its text.
fn refused(file: &Path, problem: Problem) -> Reading {
    match has_extension(file, "m") {
        true => matlab::refused(problem),
        false => Reading { problems: vec![problem], ..Reading::default() },
    }
}

/// What a Python file would serve if it had a usable encoding.
fn legible_functions(source: &Source, file: &Path, in_folder: bool) -> Vec<LeftOut> {
    let text = files::read_text(file).unwrap_or_default();
    let left_out = |Declaration { name, line, .. }| {
        let reason = "Its file has an encoding that cannot be read. Save it as UTF-8.".to_owned();
        LeftOut { name, line, reason }
    };
    // Other readers must not find this text in the scan's cache.
    let context = Arc::new(Context { classes: source.classes, ..Context::default() });
    read_text(source, file, &text, in_folder, &context)
        .declarations
        .into_iter()
        .map(left_out)
        .collect()
}
