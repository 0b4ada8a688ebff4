//! What is particular to a source that is an installed Python module.

use std::{
    fs,
    path::{Path, PathBuf},
};

use functray_base::{
    Problem,
    files::{has_extension, stem_of},
};

use crate::{CLASSES_OFF, LoadedSource, SkipReason, Source};

const SUBMODULES_NAMED: usize = 8;

/// The file whose exports are served. A namespace package has none.
pub(super) fn entry_file(source: &Source) -> Option<PathBuf> {
    let file =
        if source.path.is_dir() { source.path.join("__init__.py") } else { source.path.clone() };
    file.is_file().then_some(file)
}

/// Why the module serves nothing, unless that has been said.
pub(super) fn problem(name: &str, loaded: &LoadedSource) -> Option<Problem> {
    let path = &loaded.source.path;
    if !path.exists() {
        let fix = format!(
            "Install it again and run `functray source add --module {name}`, or remove the source."
        );
        return Some(Problem::new(path, format!("The module {name} is no longer here."), fix));
    }
    let is_explained = !loaded.problems.is_empty()
        || loaded.omissions.iter().any(|omission| omission.reason == CLASSES_OFF);
    if is_explained || !loaded.functions.is_empty() {
        return None;
    }
    let examples: Vec<_> = submodules(path).iter().map(|own| format!("{name}.{own}")).collect();
    let fix = match &examples[..examples.len().min(SUBMODULES_NAMED)] {
        [] => "Add another module, or remove the source.".to_owned(),
        examples => format!(
            "Add one of its modules, such as {}, or serve this folder with --functions.",
            examples.join(", ")
        ),
    };
    Some(Problem::new(path, format!("{name} exports no function or class to serve."), fix))
}

/// The public ones, packages first.
fn submodules(package: &Path) -> Vec<String> {
    let entries = fs::read_dir(package).into_iter().flatten().flatten();
    let is_module = |path: &PathBuf| {
        let is_package =
            path.join("__init__.py").is_file() && SkipReason::of_folder(path).is_none();
        (is_package || has_extension(path, "py")) && !stem_of(path).starts_with('_')
    };
    let mut modules: Vec<_> = entries.map(|entry| entry.path()).filter(is_module).collect();
    modules.sort_by_key(|path| (path.is_file(), path.clone()));
    modules.iter().map(|path| stem_of(path).into_owned()).collect()
}
