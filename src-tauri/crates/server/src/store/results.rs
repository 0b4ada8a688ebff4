//! Private files that hold figures, and the whole of results too long to send.

use std::{
    cmp::Reverse,
    fs,
    io::{self, BufWriter, Write},
    path::{Path, PathBuf},
    time::Duration,
};

use base64::{Engine, prelude::BASE64_STANDARD};
use functray_base::{Error, Home, Result, limits::MB, text::Limited};
use tempfile::NamedTempFile;

const FOLDER: &str = "results";
const KEPT_FILES: usize = 100;
const KEPT_BYTES: usize = 256 * MB;
const KEPT_FOR: Duration = Duration::from_hours(7 * 24);

/// Makes a new file of what `write` writes. Returns it with its length.
pub(crate) fn save(
    home: &Home,
    suffix: &str,
    write: impl FnOnce(&mut BufWriter<Limited<NamedTempFile>>) -> io::Result<()>,
) -> Result<(PathBuf, usize)> {
    let folder = home.folder(FOLDER)?;
    let save = || {
        let inner =
            tempfile::Builder::new().prefix("result-").suffix(suffix).tempfile_in(&folder)?;
        let mut file = BufWriter::new(Limited { inner, room: KEPT_BYTES });
        write(&mut file)?;
        let Limited { inner, room } = file.into_inner()?;
        Ok((inner.keep()?.1, KEPT_BYTES - room))
    };
    let (path, bytes) = save().map_err(Error::io("save the whole result in", &folder))?;
    trim(&folder, &path, bytes);
    Ok((path, bytes))
}

/// Takes a PNG file in base64.
pub fn save_image(home: &Home, png: &str) -> Result<PathBuf> {
    let garbled = |fault| Error::invalid(format!("The image is garbled: {fault}"));
    let png = BASE64_STANDARD.decode(png).map_err(garbled)?;
    Ok(save(home, ".png", |file| file.write_all(&png))?.0)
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
