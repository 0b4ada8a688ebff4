//! Private files that hold figures, and the whole of results too long to send.

use std::{
    cmp::Reverse,
    fs,
    io::{self, Write},
    path::{Path, PathBuf},
    time::Duration,
};

use base64::{Engine, prelude::BASE64_STANDARD};
use functray_base::{Error, Home, Result, files, limits::MB};
use tempfile::NamedTempFile;

const FOLDER: &str = "results";
const KEPT_FILES: usize = 100;
const KEPT_BYTES: usize = 256 * MB;
const KEPT_FOR: Duration = Duration::from_hours(7 * 24);

/// A failure to write it shows only at the end, since the call's answer does not depend on it.
pub(crate) struct ResultFile {
    folder: PathBuf,
    file: io::Result<NamedTempFile>,
    pub bytes: usize,
}

impl ResultFile {
    pub fn new(home: &Home, suffix: &str) -> Self {
        let folder = home.path().join(FOLDER);
        let create =
            |()| tempfile::Builder::new().prefix("result-").suffix(suffix).tempfile_in(&folder);
        Self { file: files::create_private_folder(&folder).and_then(create), folder, bytes: 0 }
    }

    pub fn push(&mut self, bytes: &[u8]) {
        self.bytes += bytes.len();
        let written = match &mut self.file {
            Ok(_) if self.bytes > KEPT_BYTES => {
                Err(io::Error::other("it is over the limit of 256 MB"))
            }
            Ok(file) => file.write_all(bytes),
            Err(_) => return,
        };
        if let Err(cause) = written {
            self.file = Err(cause);
        }
    }

    pub fn keep(self) -> Result<PathBuf> {
        let kept = self.file.and_then(|file| Ok(file.keep()?.1));
        let kept = kept.map_err(Error::io("save the whole result in", &self.folder))?;
        trim(&self.folder, &kept, self.bytes);
        Ok(kept)
    }
}

/// Takes a PNG file in base64.
pub fn save_image(home: &Home, png: &str) -> Result<PathBuf> {
    let garbled = |fault| Error::invalid(format!("The image is garbled: {fault}"));
    let mut file = ResultFile::new(home, ".png");
    file.push(&BASE64_STANDARD.decode(png).map_err(garbled)?);
    file.keep()
}

/// Drops old files, so that they and the `new` one, of this many `bytes`, stay within bounds.
fn trim(folder: &Path, new: &Path, mut bytes: usize) {
    let entries = fs::read_dir(folder).into_iter().flatten().flatten();
    let entries = entries.filter_map(|file| Some((file.metadata().ok()?, file.path())));
    let mut old: Vec<_> = entries.filter(|(_, path)| path != new).collect();
    old.sort_by_key(|(file, _)| Reverse(file.modified().ok()));
    for (newer, (file, path)) in old.iter().enumerate() {
        bytes += file.len() as usize;
        let age = file.modified().ok().and_then(|time| time.elapsed().ok());
        if newer + 1 >= KEPT_FILES || bytes > KEPT_BYTES || age > Some(KEPT_FOR) {
            let _ = fs::remove_file(path);
        }
    }
}

pub(super) fn clear(home: &Home) {
    let _ = fs::remove_dir_all(home.path().join(FOLDER));
}
