//! Where each system usually has its engines.

use std::{
    fs,
    path::{Path, PathBuf},
};

use functray_base::files::{name_of, read_text};

pub const PYTHON_NAMES: &[&str] =
    if cfg!(windows) { &["python", "py"] } else { &["python3", "python"] };

/// The folders of a Python environment that hold its programs and libraries.
pub const ENVIRONMENT_FOLDERS: &[&str] = if cfg!(windows) {
    &["", "Scripts", r"Library\bin", r"Library\mingw-w64\bin", r"Library\usr\bin"]
} else {
    &["bin"]
};

/// What a shell adds to `PATH`, and the Dock does not.
pub fn shell_folders() -> Vec<PathBuf> {
    let folders: &[&str] = if cfg!(windows) {
        &[]
    } else {
        &["/opt/homebrew/bin", "/usr/local/bin", "/opt/local/bin", "/snap/bin"]
    };
    folders.iter().map(PathBuf::from).chain([home().join(".local/bin")]).collect()
}

/// The newest release is first.
pub fn matlab_roots() -> Vec<PathBuf> {
    let parents = match std::env::consts::OS {
        "windows" => program_folders().map(|folder| folder.join("MATLAB")).collect(),
        "macos" => return applications("MATLAB_R"),
        _ => vec![
            "/usr/local/MATLAB".into(),
            "/opt/MATLAB".into(),
            "/opt/matlab".into(),
            home().join("MATLAB"),
        ],
    };
    parents.iter().flat_map(|parent| children(parent, "R20")).collect()
}

pub fn octave_folders() -> Vec<PathBuf> {
    match std::env::consts::OS {
        "windows" => {
            let parents = program_folders()
                .map(|folder| folder.join("GNU Octave"))
                .chain([r"C:\Octave".into()]);
            parents
                .flat_map(|parent| children(&parent, "Octave"))
                .map(|root| root.join(r"mingw64\bin"))
                .collect()
        }
        "macos" => applications("Octave")
            .iter()
            .map(|app| app.join("Contents/Resources/usr/bin"))
            .collect(),
        _ => Vec::new(),
    }
}

/// The folders of conda, pyenv and virtualenvwrapper environments, each with its kind.
pub fn python_environments() -> Vec<(&'static str, PathBuf)> {
    let listed = read_text(&home().join(".conda/environments.txt")).unwrap_or_default();
    let installs = ["miniconda3", "anaconda3", "miniforge3", "micromamba", "opt/anaconda3"]
        .map(|name| home().join(name));
    let conda = installs
        .iter()
        .flat_map(|root| [vec![root.clone()], children(&root.join("envs"), "")].concat());
    let conda = listed.lines().map(PathBuf::from).chain(conda).map(|root| ("conda", root));

    let pyenv = std::env::var_os("PYENV_ROOT").map_or_else(|| home().join(".pyenv"), PathBuf::from);
    let pyenv = ["versions", "pyenv-win/versions"]
        .into_iter()
        .flat_map(|versions| children(&pyenv.join(versions), "3."));
    let venvs = children(&home().join(".virtualenvs"), "").into_iter().map(|root| ("venv", root));
    conda.chain(pyenv.map(|root| ("pyenv", root))).chain(venvs).collect()
}

fn home() -> PathBuf {
    dirs::home_dir().unwrap_or_default()
}

fn program_folders() -> impl Iterator<Item = PathBuf> {
    let system =
        std::env::var_os("ProgramFiles").map_or_else(|| r"C:\Program Files".into(), PathBuf::from);
    [system].into_iter().chain(dirs::data_local_dir().map(|local| local.join("Programs")))
}

fn applications(prefix: &str) -> Vec<PathBuf> {
    [children(Path::new("/Applications"), prefix), children(&home().join("Applications"), prefix)]
        .concat()
}

/// The entries whose names start with `prefix`, the highest version first.
fn children(parent: &Path, prefix: &str) -> Vec<PathBuf> {
    let entries = fs::read_dir(parent).into_iter().flatten().flatten();
    let mut children: Vec<_> = entries
        .map(|entry| entry.path())
        .filter(|path| name_of(path).starts_with(prefix))
        .collect();
    children.sort_by_cached_key(|path| {
        let name = name_of(path);
        let numbers: Vec<u32> = name
            .split(|letter: char| !letter.is_ascii_digit())
            .filter_map(|digits| digits.parse().ok())
            .collect();
        std::cmp::Reverse((numbers, name.into_owned()))
    });
    children
}
