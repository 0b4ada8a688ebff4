//! The worker's own modules. They stay in the home, so that Python compiles them only once.

use std::{
    fs, io,
    path::{Path, PathBuf},
};

use functray_base::{Error, Home, Result, VERSION};
use include_dir::{Dir, DirEntry, include_dir};

static SCRIPTS: Dir = include_dir!("$CARGO_MANIFEST_DIR/../../workers/python");

/// Returns the file to run. Each version has its own folder, since two may run at once.
pub(super) fn install(home: &Home, scratch: &Path) -> Result<PathBuf> {
    let folder = home.folder(&format!("python-worker/{VERSION}"))?;
    mend(&SCRIPTS, &folder, &scratch.join("draft"))
        .map_err(Error::io("write the worker's files in", &folder))?;
    Ok(folder.join("functray_main.py"))
}

/// Replaces each file that is missing or differs, in one step: another worker may be reading it.
/// `write_atomically` would wait for the disk each time, and the next start mends a lost write.
fn mend(scripts: &Dir, folder: &Path, draft: &Path) -> io::Result<()> {
    for entry in scripts.entries() {
        let path = folder.join(entry.path());
        match entry {
            DirEntry::Dir(inner) => {
                fs::create_dir_all(path)?;
                mend(inner, folder, draft)?;
            }
            DirEntry::File(file) if fs::read(&path).is_ok_and(|old| old == file.contents()) => {}
            DirEntry::File(file) => {
                fs::write(draft, file.contents())?;
                fs::rename(draft, path)?;
            }
        }
    }
    Ok(())
}
