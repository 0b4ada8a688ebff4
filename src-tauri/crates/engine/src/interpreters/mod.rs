//! Finds MATLAB, Octave and Python, also for an app that was started without a shell's `PATH`.

mod module;
mod places;

use std::{
    ffi::OsString,
    path::{Path, PathBuf},
};

use functray_base::{Error, ErrorCode, Result, files};
pub use module::find_module;
use serde::Serialize;

use super::{EngineChoice, MatlabKind};

#[derive(Clone, Debug, PartialEq, Serialize)]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS))]
pub struct PythonEnvironment {
    pub label: String,
    pub path: PathBuf,
}

/// The engine that MATLAB code runs on. A root that the user gave is never passed over.
pub fn matlab_kind(choice: EngineChoice, matlab_root: Option<&Path>) -> MatlabKind {
    match choice {
        EngineChoice::Matlab => MatlabKind::Matlab,
        EngineChoice::Auto if matlab_root.is_some() || find_matlab(None).is_some() => {
            MatlabKind::Matlab
        }
        EngineChoice::Auto | EngineChoice::Octave => MatlabKind::Octave,
    }
}

pub fn find_matlab(root: Option<&Path>) -> Option<PathBuf> {
    let in_root = |root: &Path| first_program(&["matlab"], [root.join("bin"), root.to_owned()]);
    match root {
        Some(root) => in_root(root),
        None => on_path(&["matlab"])
            .or_else(|| places::matlab_roots().iter().find_map(|root| in_root(root))),
    }
}

pub fn find_octave() -> Option<PathBuf> {
    let names = ["octave-cli", "octave"];
    on_path(&names).or_else(|| first_program(&names, places::octave_folders()))
}

/// What `OCTAVE_HOME` must be for a conda Octave, which finds none of its functions without it.
pub(super) fn octave_home(program: &Path) -> Option<PathBuf> {
    let program = program.canonicalize().ok()?;
    let root = program.ancestors().nth(2)?;
    root.join("conda-meta").is_dir().then(|| root.to_owned())
}

/// The program to start, or what to install.
pub fn matlab_program(kind: MatlabKind, root: Option<&Path>) -> Result<PathBuf> {
    const GIVE_FOLDER: &str = "give its folder with --matlab-root or in Settings";
    let missing = || match (kind, root) {
        (MatlabKind::Matlab, Some(root)) => format!(
            "There is no bin/matlab in {}. Give the folder that `matlabroot` prints.",
            root.display()
        ),
        (MatlabKind::Matlab, None) => {
            format!("MATLAB was not found. Install it, or {GIVE_FOLDER}.")
        }
        (MatlabKind::Octave, _) => format!(
            "GNU Octave was not found. Install it from octave.org, or install MATLAB and {GIVE_FOLDER}."
        ),
    };
    let found = if kind == MatlabKind::Matlab { find_matlab(root) } else { find_octave() };
    found.ok_or_else(|| Error::new(ErrorCode::Engine, missing()))
}

/// The chosen interpreter, else that of a `.venv` at or above the folder, else the one on `PATH`.
pub fn python_for(chosen: Option<&Path>, folder: &Path) -> Result<PathBuf> {
    if let Some(chosen) = chosen {
        return python_at(chosen);
    }
    let missing = "Python was not found. Install Python 3.9 or later, or choose an interpreter with --python or in the source's options.";
    let nearest = folder.ancestors().find_map(|folder| python_in(&folder.join(".venv")));
    nearest.or_else(python_on_path).ok_or_else(|| Error::new(ErrorCode::Engine, missing))
}

/// Takes an interpreter, an environment's folder, or a name on `PATH`. Links are kept, since a
/// virtual environment's interpreter is one.
pub fn python_at(given: &Path) -> Result<PathBuf> {
    let absolute = std::path::absolute(given).unwrap_or_default();
    let by_name = || on_path(&[given.to_str().filter(|_| given.components().count() == 1)?]);
    let found =
        if absolute.is_file() { Some(absolute) } else { python_in(&absolute).or_else(by_name) };
    found.ok_or_else(|| {
        let message =
            format!("There is no Python at {}. Choose another interpreter.", given.display());
        Error::new(ErrorCode::Engine, message)
    })
}

/// The interpreters worth offering for a source in `folder`, the nearest first.
pub fn python_environments(folder: Option<&Path>) -> Vec<PythonEnvironment> {
    let near = folder
        .into_iter()
        .flat_map(Path::ancestors)
        .flat_map(|folder| [".venv", "venv", "env"].map(|name| ("venv", folder.join(name))));
    let mut found: Vec<_> = near
        .chain(places::python_environments())
        .filter_map(|(kind, root)| {
            Some(PythonEnvironment {
                path: python_in(&root)?,
                label: format!("{} ({kind})", files::name_of(&root)),
            })
        })
        .chain(
            python_on_path()
                .map(|path| PythonEnvironment { label: "Python on PATH".to_owned(), path }),
        )
        .collect();
    let mut seen = std::collections::HashSet::new();
    found.retain(|environment| seen.insert(environment.path.clone()));
    found
}

/// The variables that activating the interpreter's environment would set. Conda's packages load
/// their libraries through `PATH`.
pub(super) fn activation(python: &Path) -> Vec<(&'static str, OsString)> {
    let signs = [("conda-meta", "CONDA_PREFIX"), ("pyvenv.cfg", "VIRTUAL_ENV")];
    let mut roots = python.ancestors().skip(1).take(2);
    let found = roots.find_map(|root| {
        signs
            .iter()
            .find(|(sign, _)| root.join(sign).exists())
            .map(|(_, variable)| (root, *variable))
    });
    let Some((root, variable)) = found else { return Vec::new() };
    let folders =
        places::ENVIRONMENT_FOLDERS.iter().map(|folder| root.join(folder)).chain(search_path());
    let path = std::env::join_paths(folders).map(|path| ("PATH", path));
    path.into_iter().chain([(variable, root.into())]).collect()
}

fn python_in(environment: &Path) -> Option<PathBuf> {
    let folders = places::ENVIRONMENT_FOLDERS.iter().map(|folder| environment.join(folder));
    environment.is_dir().then(|| first_program(&["python", "python3"], folders))?
}

fn python_on_path() -> Option<PathBuf> {
    // Windows' own `python` there only opens the Store, unless Python came from it.
    let (store, others): (Vec<_>, Vec<_>) =
        search_path().partition(|folder| folder.ends_with("WindowsApps"));
    first_program(places::PYTHON_NAMES, others)
        .or_else(|| first_program(places::PYTHON_NAMES, store))
}

fn on_path(names: &[&str]) -> Option<PathBuf> {
    first_program(names, search_path())
}

fn search_path() -> impl Iterator<Item = PathBuf> {
    let path = std::env::var_os("PATH").unwrap_or_else(|| "/usr/bin:/bin".into());
    Vec::from_iter(std::env::split_paths(&path)).into_iter().chain(places::shell_folders())
}

fn first_program(names: &[&str], folders: impl IntoIterator<Item = PathBuf>) -> Option<PathBuf> {
    let folders = folders.into_iter().filter_map(|folder| std::path::absolute(folder).ok());
    folders
        .into_iter()
        .find_map(|folder| names.iter().find_map(|name| which::which(folder.join(name)).ok()))
}
