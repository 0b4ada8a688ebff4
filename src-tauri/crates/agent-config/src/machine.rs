use std::{
    collections::BTreeMap,
    env,
    ffi::OsString,
    path::{Path, PathBuf},
};

use functray_base::{Error, Result};

/// Where the agents keep their files, and which `functray` they should start. It is passed in, so
/// that nothing else in this module looks at the process's own surroundings.
#[derive(Clone)]
pub struct Machine {
    /// The user's home folder, not Functray's.
    pub user_folder: PathBuf,
    pub current_folder: PathBuf,
    pub environment: BTreeMap<OsString, OsString>,
    pub program: PathBuf,
}

impl Machine {
    /// The program is this binary, or for the desktop app the `functray` beside it.
    pub fn current() -> Result<Self> {
        let user_folder = env::home_dir()
            .ok_or_else(|| Error::not_found("Cannot find your home folder. Set HOME."))?;
        let running = env::current_exe().map_err(Error::io("find", Path::new("this program")))?;
        let running = dunce::simplified(&running);
        let program = if running.file_stem().is_some_and(|name| name == "functray-desktop") {
            running.with_file_name(format!("functray{}", env::consts::EXE_SUFFIX))
        } else {
            running.to_owned()
        };
        Ok(Self {
            current_folder: env::current_dir().unwrap_or_else(|_| user_folder.clone()),
            user_folder,
            environment: env::vars_os().collect(),
            program,
        })
    }

    /// An empty variable counts as unset. Windows ignores the case of names.
    pub fn variable(&self, name: &str) -> Option<&OsString> {
        let is_named =
            |own: &OsString| own == name || cfg!(windows) && own.eq_ignore_ascii_case(name);
        let (_, value) = self.environment.iter().find(|(own, _)| is_named(own))?;
        Some(value).filter(|value| !value.is_empty())
    }

    pub(crate) fn path_in(&self, variable: &str) -> Option<PathBuf> {
        self.variable(variable).map(|path| self.current_folder.join(path))
    }

    pub fn find_program(&self, name: &str) -> Option<PathBuf> {
        which::which_in(name, self.variable("PATH"), &self.current_folder).ok()
    }

    /// The program's path, if it will still be there when the agent next starts.
    pub fn permanent_program(&self) -> Result<&Path> {
        let shown = self.program.display();
        if let Some(place) = temporary_location(&self.program) {
            return Err(Error::invalid(format!(
                "{shown} is inside {place}, so that path will vanish. Install Functray first \
                 (on macOS, move it to Applications), or connect over HTTP."
            )));
        }
        if !self.program.is_file() {
            return Err(Error::not_found(format!(
                "{shown} is missing. Install Functray again, or connect over HTTP."
            )));
        }
        Ok(&self.program)
    }
}

fn temporary_location(program: &Path) -> Option<&'static str> {
    let path = program.to_string_lossy().to_lowercase().replace('\\', "/");
    if path.contains("/apptranslocation/") {
        Some("the temporary copy that macOS makes of a downloaded app")
    } else if path.contains("/.mount_") {
        Some("a mounted AppImage")
    } else if path.contains("/temp/") && path.contains(".zip") {
        Some("a ZIP archive")
    } else if path.starts_with("/volumes/") && !is_on_writable_disk(program) {
        Some("a disk image")
    } else {
        None
    }
}

/// macOS mounts external disks under /Volumes too, but disk images read-only.
#[cfg(unix)]
fn is_on_writable_disk(path: &Path) -> bool {
    use rustix::fs::{StatVfsMountFlags, statvfs};
    statvfs(path).is_ok_and(|disk| !disk.f_flag.contains(StatVfsMountFlags::RDONLY))
}

#[cfg(not(unix))]
fn is_on_writable_disk(_: &Path) -> bool {
    true
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn knows_the_paths_that_vanish() {
        let check = |path, vanishes| {
            assert_eq!(temporary_location(Path::new(path)).is_some(), vanishes, "{path}");
        };
        check("/Volumes/Functray/Functray.app/Contents/MacOS/functray", cfg!(unix));
        check("/private/var/folders/x/T/AppTranslocation/1/d/Functray.app/functray", true);
        check("/tmp/.mount_FunctrAb12/usr/bin/functray", true);
        check(r"C:\Users\Zoë\AppData\Local\Temp\Temp1_functray.zip\functray.exe", true);
        check("/Applications/Functray.app/Contents/MacOS/functray", false);
        check(r"C:\Program Files\Functray\functray.exe", false);
    }
}
