use std::{
    fs::{self, File},
    io,
    path::Path,
};

use functray_base::{Error, Home, Result, files::is_abandoned};
use tempfile::TempDir;

const LOCK_FILE: &str = "in-use";

/// One worker's private folder. It is in the home, since systems clean their temporary folder
/// under programs that run for days.
pub(super) struct Scratch {
    // Closed before the folder is deleted, as Windows requires.
    _lock: File,
    folder: TempDir,
}

impl Scratch {
    pub fn new(home: &Home) -> Result<Self> {
        let parent = home.folder("run")?;
        remove_abandoned(&parent);
        let create = || -> io::Result<Self> {
            let folder =
                tempfile::Builder::new().prefix("worker-").rand_bytes(12).tempdir_in(&parent)?;
            let lock = File::create(folder.path().join(LOCK_FILE))?;
            lock.lock()?;
            Ok(Self { _lock: lock, folder })
        };
        create().map_err(Error::io("make a worker's folder in", &parent))
    }

    pub fn path(&self) -> &Path {
        self.folder.path()
    }
}

/// Deletes what a power cut, or a kill on Windows, left behind.
fn remove_abandoned(parent: &Path) {
    for folder in fs::read_dir(parent).into_iter().flatten().flatten() {
        let in_use =
            || File::open(folder.path().join(LOCK_FILE)).is_ok_and(|lock| lock.try_lock().is_err());
        if is_abandoned(&folder) && !in_use() {
            let _ = fs::remove_dir_all(folder.path());
        }
    }
}
