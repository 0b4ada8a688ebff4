//! Keeps calls away from the files that an engine would misread or not find.
//!
//! Octave puts U+FFFD in place of the bytes that it cannot decode and carries on, so a function that
//! calls such a file would give a wrong result.

use std::{
    collections::{HashMap, HashSet},
    path::Path,
    sync::Arc,
};

use functray_base::{
    Problem,
    files::{folder_of, has_extension, name_of},
};

use crate::{
    Function, Language, LoadedSource, SourceKind, loader::withhold, matlab, read_file::ReadFile,
    walk::is_class_folder,
};

const REASON: &str = "It calls a file whose encoding or name must be mended first.";

/// Leaves out each function that calls an unusable file, however indirectly, and reports such helpers.
/// Beside a source that is one file, only those that it calls are its problem.
pub(super) fn withhold_callers(
    loaded: &mut LoadedSource,
    served: &[Arc<ReadFile>],
    helpers: &[Arc<ReadFile>],
    is_folder: bool,
) {
    let files = served.iter().chain(helpers).map(Arc::as_ref);
    if !files.clone().any(|file| file.is_unusable) {
        return;
    }
    let graph = CallGraph::new(files.filter(|file| has_extension(&file.path, "m")).collect());
    let causes = graph.unusable_files_reached();
    let mut called = HashSet::new();
    for function in std::mem::take(&mut loaded.functions) {
        let code = graph.code_of(&function, loaded.source.kind);
        let Some(&cause) = code.iter().find_map(|file| causes.get(file)) else {
            loaded.functions.push(function);
            continue;
        };
        called.insert(cause);
        let name = &function.declaration.name;
        let cause = format!("`{name}` is not served, because it calls {}.", cause.display());
        let problem = Problem::new(&function.file, cause, "Mend that file's problem.");
        withhold(loaded, function, problem, REASON);
    }
    let reported = helpers.iter().filter(|file| is_folder || called.contains(&*file.path));
    loaded.problems.extend(reported.flat_map(|file| file.problems.iter().cloned()));
}

struct CallGraph<'a> {
    files: Vec<&'a ReadFile>,
    /// The files of a class folder all have the class's name.
    by_name: HashMap<String, Vec<&'a Path>>,
}

impl<'a> CallGraph<'a> {
    fn new(files: Vec<&'a ReadFile>) -> Self {
        let mut by_name = HashMap::<_, Vec<_>>::new();
        for file in files.iter().map(|file| file.path.as_path()) {
            let name = match is_class_folder(folder_of(file)) {
                true => matlab::called_name(&matlab::class_file(folder_of(file))),
                false => matlab::called_name(file),
            };
            by_name.entry(name).or_default().push(file);
        }
        Self { files, by_name }
    }

    /// For each file that is unusable or leads to one that is, that unusable file.
    fn unusable_files_reached(&self) -> HashMap<&'a Path, &'a Path> {
        let mut callers = HashMap::<_, Vec<_>>::new();
        for file in &self.files {
            for callee in file.names_called().iter().flat_map(|it| self.resolve(it, &file.path)) {
                callers.entry(callee).or_default().push(file.path.as_path());
            }
        }
        let unusable = self.files.iter().filter(|file| file.is_unusable);
        let mut unvisited: Vec<_> = unusable.map(|file| (&*file.path, &*file.path)).collect();
        let mut causes: HashMap<_, _> = unvisited.iter().copied().collect();
        while let Some((file, cause)) = unvisited.pop() {
            for caller in callers.remove(file).unwrap_or_default() {
                causes.entry(caller).or_insert_with(|| {
                    unvisited.push((caller, cause));
                    cause
                });
            }
        }
        causes
    }

    /// The files that a name may mean in `caller`: a private one, else a sibling, else any public one.
    fn resolve(&self, name: &str, caller: &Path) -> Vec<&'a Path> {
        let Some(files) = self.by_name.get(name) else { return Vec::new() };
        let own = folder_of(caller);
        let in_folder = |folder: &Path| files.iter().find(|file| folder_of(file) == folder);
        match in_folder(&own.join("private")).or(in_folder(own)) {
            Some(file) => vec![file],
            None => {
                files.iter().copied().filter(|it| name_of(folder_of(it)) != "private").collect()
            }
        }
    }

    fn code_of<'f>(&'f self, function: &'f Function, kind: SourceKind) -> Vec<&'f Path> {
        let signature = &function.declaration.signature;
        match (signature.language, kind) {
            (Language::Python, _) => Vec::new(),
            (_, SourceKind::ExtensionFile) => self.resolve(&signature.function, &function.file),
            _ => vec![&function.file],
        }
    }
}
