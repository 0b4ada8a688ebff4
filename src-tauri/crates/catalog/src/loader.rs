//! Reads sources into a catalog, and reads again only the files that changed.

use std::{
    collections::{BTreeMap, HashMap, HashSet},
    path::{Path, PathBuf},
    sync::Arc,
};

use functray_base::{
    Problem,
    files::{self, Stamp},
    limits,
};
use rayon::prelude::*;

use crate::{
    BUILTIN_SET, Catalog, Declaration, Function, LeftOut, LoadedSource, Omission, Reading, Source,
    SourceKind, builtin, extension, matlab,
    python::{self, Serve},
    too_many_functions,
    walk::{self, Listing},
};

#[derive(Clone, Copy, Default, PartialEq)]
pub struct LoadRules {
    /// MATLAB code will run on Octave, so what cannot be adapted is a problem.
    pub on_octave: bool,
    /// The built-in tools are served beside the others, and keep their names.
    pub reserve_builtin_names: bool,
}

#[derive(Default)]
pub struct Loader {
    rules: LoadRules,
    known: HashMap<Source, KnownSource>,
}

#[derive(Default)]
struct KnownSource {
    files: HashMap<PathBuf, Arc<ReadFile>>,
    loaded: Option<Arc<LoadedSource>>,
}

#[derive(Default)]
struct ReadFile {
    /// Of the file, and of the others that its reading used.
    stamps: Vec<(PathBuf, Stamp)>,
    functions: Vec<Arc<Function>>,
    problems: Vec<Problem>,
    omissions: Vec<Omission>,
    folders: Vec<PathBuf>,
}

impl Loader {
    pub fn read_alone(source: &Source, rules: LoadRules) -> Arc<LoadedSource> {
        KnownSource::default().load(source, rules, true)
    }

    /// With `reread`, no file is trusted to be unchanged.
    pub fn load(&mut self, sources: &[Source], rules: LoadRules, reread: bool) -> Catalog {
        let reread = std::mem::replace(&mut self.rules, rules) != rules || reread;
        self.known.retain(|source, _| sources.contains(source));
        let mut catalog = Catalog { sources: Vec::new() };
        let mut owners = HashMap::new();
        for source in sources {
            if catalog.sources.iter().any(|earlier| earlier.source.is_same_as(source)) {
                continue;
            }
            let loaded = self.known.entry(source.clone()).or_default().load(source, rules, reread);
            catalog.sources.push(match refusal(&loaded, &owners) {
                Some(problem) => Arc::new(refused(&loaded, problem)),
                None => {
                    owners.extend(
                        loaded.functions.iter().map(|function| (function.id.clone(), source)),
                    );
                    loaded
                }
            });
        }
        catalog
    }
}

/// Why this source cannot be served beside the functions that `owners` holds by id.
pub fn refusal(loaded: &LoadedSource, owners: &HashMap<String, &Source>) -> Option<Problem> {
    let path = &loaded.source.path;
    if owners.len() + loaded.functions.len() > limits::FUNCTIONS {
        return Some(too_many_functions(path));
    }
    let cause = loaded.functions.iter().find_map(|function| match owners.get(&function.id) {
        Some(owner) => {
            Some(format!("The id {} is taken by {}.", function.id, owner.path.display()))
        }
        None if function.set.eq_ignore_ascii_case(BUILTIN_SET) => {
            Some(format!("The set `{BUILTIN_SET}` is reserved."))
        }
        None => None,
    })?;
    Some(Problem::new(
        path,
        cause,
        "Add this source with a set of its own (--set NAME), or rename its folder or file.",
    ))
}

fn refused(loaded: &LoadedSource, problem: Problem) -> LoadedSource {
    LoadedSource {
        problems: vec![problem],
        stamps: loaded.stamps.clone(),
        watched: loaded.watched.clone(),
        ..LoadedSource::empty(loaded.source.clone())
    }
}

impl KnownSource {
    fn load(&mut self, source: &Source, rules: LoadRules, reread: bool) -> Arc<LoadedSource> {
        let mut loaded = LoadedSource::empty(source.clone());
        let is_folder = source.kind != SourceKind::ExtensionFile && source.path.is_dir();
        let served = match is_folder {
            true => walk::served_files(source),
            false => Listing { files: vec![source.path.clone()], folders: Vec::new() },
        };
        let read = |file: &PathBuf| match self.files.get(file) {
            Some(known)
                if !reread
                    && known.stamps.iter().all(|(file, stamp)| Stamp::of(file) == *stamp) =>
            {
                known.clone()
            }
            known => Arc::new(read_file(source, file, is_folder, known.map(Arc::as_ref))),
        };
        let readings: Vec<_> = match served.files.as_slice() {
            [only] => vec![read(only)],
            files => files.par_iter().map(read).collect(),
        };
        let same_served = self.files.len() == served.files.len()
            && served.files.iter().all(|file| self.files.contains_key(file));
        self.files = served.files.iter().cloned().zip(readings.iter().cloned()).collect();

        let mut seen = HashSet::from([loaded.folders[0].clone()]);
        let of_matlab = served
            .files
            .iter()
            .filter(|file| files::has_extension(file, "m"))
            .map(|file| walk::package_root(file));
        let declared = readings.iter().flat_map(|reading| &reading.folders).map(PathBuf::as_path);
        loaded.folders.extend(
            of_matlab
                .chain(declared)
                .filter(|folder| seen.insert(folder.to_path_buf()))
                .map(Path::to_owned),
        );
        // A package's own folder must never be on the path.
        if loaded.folders.len() > 1 && files::name_of(loaded.folder()).starts_with('+') {
            loaded.folders.remove(0);
        }

        let reachable = walk::reachable_code(&loaded.folders);
        loaded.stamps =
            readings.iter().flat_map(|reading| reading.stamps.iter().cloned()).collect();
        for file in reachable.files {
            loaded.stamps.entry(file).or_insert_with_key(|file| Stamp::of(file));
        }
        loaded.watched = [served.folders, reachable.folders].concat();
        loaded.watched.sort();
        loaded.watched.dedup();

        if let Some(old) = &self.loaded {
            if !reread
                && same_served
                && old.stamps == loaded.stamps
                && old.watched == loaded.watched
            {
                return old.clone();
            }
            loaded.adapter = if reread { Arc::default() } else { old.adapter.clone() };
        }
        if source.kind == SourceKind::Scripts {
            loaded.scripts = scripts(
                &loaded,
                if is_folder { served.files } else { loaded.stamps.keys().cloned().collect() },
            );
        }
        gather(&mut loaded, &readings, rules);
        self.loaded.insert(Arc::new(loaded)).clone()
    }
}

fn read_file(source: &Source, file: &Path, in_folder: bool, last: Option<&ReadFile>) -> ReadFile {
    // Taken first, so that an edit during the read shows as a change.
    let mut stamps = vec![(file.to_owned(), Stamp::of(file))];
    let reading = match (crate::source_text::read(file), source.kind) {
        (Err(cause), _) => {
            let problem = Problem::new(
                file,
                format!("Cannot read it: {cause}."),
                "Mend or restore it, or remove the source.",
            );
            Reading { problems: vec![problem], broken: file.exists(), ..Reading::default() }
        }
        _ if !in_folder && let Some(fix) = source.wrong_kind_of_path() => Reading {
            problems: vec![Problem::new(file, "This is the wrong kind of file.", fix)],
            ..Reading::default()
        },
        (Ok(text), SourceKind::ExtensionFile) => extension::read(file, &text),
        (Ok(text), SourceKind::Scripts) => python::read(file, &text, Serve::Marked),
        (Ok(text), SourceKind::Functions) if files::has_extension(file, "m") => {
            matlab::read(file, &text)
        }
        (Ok(text), SourceKind::Functions) => python::read(file, &text, Serve::Public { in_folder }),
    };
    stamps.extend(reading.depends_on.iter().map(|file| (file.clone(), Stamp::of(file))));
    let (functions, folders) = match last {
        Some(last) if reading.broken => (last.functions.clone(), last.folders.clone()),
        _ => {
            let functions = reading
                .declarations
                .into_iter()
                .map(|declared| Arc::new(Function::new(source, file, declared)));
            (functions.collect(), reading.folders)
        }
    };
    let omission = |LeftOut { name, line, reason }| {
        let declaration = Declaration { name, line, ..Declaration::default() };
        Omission { function: Arc::new(Function::new(source, file, declaration)), reason }
    };
    let omissions = reading.left_out.into_iter().map(omission).collect();
    ReadFile { stamps, functions, problems: reading.problems, omissions, folders }
}

fn scripts(loaded: &LoadedSource, files: Vec<PathBuf>) -> BTreeMap<String, PathBuf> {
    let python = files.into_iter().filter(|file| files::has_extension(file, "py"));
    python.map(|file| (super::function::script_of(&loaded.source, &file).1, file)).collect()
}

fn gather(loaded: &mut LoadedSource, readings: &[Arc<ReadFile>], rules: LoadRules) {
    let is_reserved = |name: &str| {
        rules.reserve_builtin_names
            && builtin::SOURCE.functions.iter().any(|builtin| builtin.declaration.name == name)
    };
    let mut files_by_id = HashMap::new();
    for reading in readings {
        loaded.problems.extend_from_slice(&reading.problems);
        loaded.omissions.extend_from_slice(&reading.omissions);
        for function in &reading.functions {
            let (name, file) = (&function.declaration.name, &function.file);
            let problem = match files_by_id.insert(&function.id, file) {
                Some(first) => Problem::new(
                    file,
                    format!("The id {} is taken by {}.", function.id, first.display()),
                    "Rename one of the files or folders.",
                ),
                None if is_reserved(name) => Problem::new(
                    file,
                    format!("`{name}` is the name of a built-in tool."),
                    "Rename this tool.",
                ),
                None => {
                    loaded.functions.push(function.clone());
                    continue;
                }
            };
            loaded.problems.push(problem.at(function.declaration.line));
        }
    }
    if rules.on_octave && loaded.functions.len() <= limits::FUNCTIONS {
        let unadapted = loaded.adaptation().problems.clone();
        loaded.problems.extend(unadapted);
    }
}
