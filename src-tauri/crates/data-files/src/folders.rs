//! Which paths an agent may read and write.

use std::{
    env, fs,
    io::{self, Write},
    path::{Component, Path, PathBuf, Prefix},
};

use functray_base::{Error, ErrorCode, Result, Value, files::folder_of};

const PATH_BYTES: usize = 4096;

/// The folders inside which files may be read and saved, at any depth.
#[derive(Clone, Debug, Default)]
pub struct DataFolders {
    /// With links resolved.
    folders: Vec<PathBuf>,
}

impl DataFolders {
    /// A relative path is saved in the first folder. A folder that does not exist is left out.
    pub fn new(folders: impl IntoIterator<Item = impl AsRef<Path>>) -> Self {
        let mut resolved = Vec::new();
        for folder in folders.into_iter().flat_map(dunce::canonicalize) {
            if folder.is_dir() && !resolved.contains(&folder) {
                resolved.push(folder);
            }
        }
        Self { folders: resolved }
    }

    /// Whether the folder is the user's home or above it, or the root of a drive.
    pub fn is_too_broad(folder: &Path) -> bool {
        let resolve = |path: &Path| dunce::canonicalize(path).unwrap_or_else(|_| path.to_owned());
        let folder = resolve(folder);
        folder.parent().is_none()
            || env::home_dir().is_some_and(|home| resolve(&home).starts_with(folder))
    }

    /// The full path of an existing file inside the folders, with links resolved.
    pub fn resolve(&self, path: impl AsRef<Path>) -> Result<PathBuf> {
        let path = path.as_ref();
        self.check_spelling(path)?;
        // Joining leaves a full path as it is.
        let places: Vec<_> = self.folders.iter().map(|it| self.locate(&it.join(path))).collect();
        let mut found: Vec<_> = places.iter().flatten().filter(|place| place.exists()).collect();
        found.sort();
        found.dedup();
        match found[..] {
            [file] => Ok(file.clone()),
            [] if places.is_empty() || places.contains(&None) => Err(self.outside(path)),
            [] => Err(Error::not_found(format!(
                "There is no {} in the data folders. {}",
                path.display(),
                self.advice()
            ))),
            _ => Err(Error::invalid(format!(
                "{} is in several data folders. Give one of these full paths: {}.",
                path.display(),
                list_paths(found)
            ))),
        }
    }

    /// Writes a new file, with any folders that it needs, and returns its full path.
    pub fn save(&self, path: impl AsRef<Path>, value: &Value) -> Result<PathBuf> {
        let path = path.as_ref();
        self.check_spelling(path)?;
        let file = self.folders.first().and_then(|folder| self.locate(&folder.join(path)));
        let file = file.ok_or_else(|| self.outside(path))?;
        let taken = || {
            let message = format!(
                "{} already exists, and `save` never overwrites. Choose another name.",
                file.display()
            );
            Error::new(ErrorCode::Conflict, message)
        };
        if file.exists() {
            return Err(taken());
        }
        let bytes = crate::encode(&file, value)
            .map_err(|cause| Error::invalid(format!("Cannot save {}: {cause}", file.display())))?;
        fs::create_dir_all(folder_of(&file)).map_err(Error::io("save", &file))?;
        match write_new(&file, &bytes) {
            Ok(()) => Ok(file),
            Err(cause) if cause.kind() == io::ErrorKind::AlreadyExists => Err(taken()),
            Err(cause) => Err(Error::io("save", &file)(cause)),
        }
    }

    /// Where a full path leads, if that is inside the folders. Its end need not exist.
    ///
    /// The answer must not depend on what exists outside. So a broken link counts as leading out,
    /// and so does a `..` anywhere but inside a data folder or on the way to one.
    fn locate(&self, path: &Path) -> Option<PathBuf> {
        let mut place = PathBuf::new();
        for component in path.components() {
            match component {
                Component::Prefix(_) | Component::RootDir => place.push(component),
                Component::CurDir => {}
                Component::ParentDir => {
                    let is_above = self.folders.iter().any(|folder| folder.starts_with(&place));
                    if !is_above && !self.contains(&place) {
                        return None;
                    }
                    place.pop();
                }
                Component::Normal(name) => {
                    place.push(name);
                    match dunce::canonicalize(&place) {
                        Ok(resolved) => place = resolved,
                        Err(_) if place.is_symlink() => return None,
                        Err(_) => {}
                    }
                }
            }
        }
        self.contains(&place).then_some(place)
    }

    fn contains(&self, place: &Path) -> bool {
        self.folders.iter().any(|folder| place.starts_with(folder))
    }

    /// Touches no file, since Windows signs in to a server as soon as a path on it is looked up.
    fn check_spelling(&self, path: &Path) -> Result<()> {
        if !(1..=PATH_BYTES).contains(&path.as_os_str().len()) {
            return Err(Error::invalid(format!("A file's path has 1 to {PATH_BYTES} bytes.")));
        }
        let is_known_share = || {
            let share = share_of(path);
            share.is_some() && self.folders.iter().any(|folder| share_of(folder) == share)
        };
        for component in path.components() {
            let is_allowed = match component {
                Component::Prefix(prefix) => match prefix.kind() {
                    Prefix::Disk(_) | Prefix::VerbatimDisk(_) => path.is_absolute(),
                    _ => is_known_share(),
                },
                Component::Normal(name)
                    if cfg!(windows) && is_special_on_windows(&name.to_string_lossy()) =>
                {
                    return Err(Error::invalid(format!(
                        "{} is not the name of an ordinary file on Windows.",
                        path.display()
                    )));
                }
                _ => true,
            };
            if !is_allowed {
                return Err(self.outside(path));
            }
        }
        Ok(())
    }

    fn outside(&self, path: &Path) -> Error {
        let message = format!("{} is outside the data folders. {}", path.display(), self.advice());
        Error::invalid(message)
    }

    fn advice(&self) -> String {
        let folders = match self.folders[..] {
            [] => "There are none".into(),
            _ => format!("They are: {}", list_paths(&self.folders)),
        };
        format!("{folders}. The user can add one with `functray settings --data-folder FOLDER`.")
    }
}

/// The file appears whole or not at all, and never takes another's place.
fn write_new(file: &Path, bytes: &[u8]) -> io::Result<()> {
    let mut draft = tempfile::Builder::new()
        .prefix(".functray-draft-")
        .make_in(folder_of(file), |draft| fs::File::create_new(draft))?;
    draft.write_all(bytes)?;
    draft.as_file().sync_all()?;
    draft.persist_noclobber(file)?;
    Ok(())
}

/// The server and share of a Windows network path, in lower case.
fn share_of(path: &Path) -> Option<String> {
    let Component::Prefix(prefix) = path.components().next()? else { return None };
    let (Prefix::UNC(server, share) | Prefix::VerbatimUNC(server, share)) = prefix.kind() else {
        return None;
    };
    Some(format!(r"{}\{}", server.display(), share.display()).to_lowercase())
}

/// Whether Windows takes the name for a device, an alternate stream, a pattern or another name.
fn is_special_on_windows(name: &str) -> bool {
    let stem = name.split('.').next().unwrap_or(name).trim_end().to_ascii_uppercase();
    let port = stem.strip_prefix("COM").or_else(|| stem.strip_prefix("LPT"));
    name.contains([':', '/', '*', '?', '"', '<', '>', '|'])
        || name.ends_with(['.', ' '])
        || ["CON", "PRN", "AUX", "NUL", "CONIN$", "CONOUT$"].contains(&stem.as_str())
        || port.is_some_and(|port| port.chars().count() == 1 && port.chars().all(char::is_numeric))
}

fn list_paths<'a>(paths: impl IntoIterator<Item = &'a PathBuf>) -> String {
    paths.into_iter().map(|path| path.display().to_string()).collect::<Vec<_>>().join(", ")
}

#[cfg(test)]
mod tests {
    use super::is_special_on_windows;

    #[test]
    fn devices_and_streams_are_special_on_windows() {
        for name in ["a.csv:b.csv", "nul.csv", "Con .mat", "COM1", "lpt².npy", "a.csv.", "a.csv "]
        {
            assert!(is_special_on_windows(name), "{name}");
        }
        for name in ["console.csv", "com10.csv", "coma.csv", "Messung März.mat", ".hidden"] {
            assert!(!is_special_on_windows(name), "{name}");
        }
    }
}
