//! Private files that hold figures, and the whole of results too long to send.

use std::{cmp::Reverse, fs, io::Write, path::PathBuf, time::Duration};

use base64::{Engine, prelude::BASE64_STANDARD};
use functray_base::{Error, Home, Result, limits::MB};

const KEPT_FILES: usize = 100;
const KEPT_BYTES: u64 = 256 * MB as u64;
const KEPT_FOR: Duration = Duration::from_hours(7 * 24);

pub(crate) fn save_text(home: &Home, text: &str) -> Result<PathBuf> {
    save(home, text.as_bytes(), ".txt")
}

/// Takes a PNG file in base64.
pub fn save_image(home: &Home, png: &str) -> Result<PathBuf> {
    let png = BASE64_STANDARD
        .decode(png)
        .map_err(|fault| Error::invalid(format!("The image is garbled: {fault}")))?;
    save(home, &png, ".png")
}

/// Makes a new file, after dropping old ones to stay within bounds.
fn save(home: &Home, content: &[u8], suffix: &str) -> Result<PathBuf> {
    let folder = home.folder("results")?;
    let entries = fs::read_dir(&folder).into_iter().flatten().flatten();
    let mut old: Vec<_> =
        entries.filter_map(|file| Some((file.metadata().ok()?, file.path()))).collect();
    old.sort_by_key(|(file, _)| Reverse(file.modified().ok()));
    let mut bytes = content.len() as u64;
    for (newer, (file, path)) in old.iter().enumerate() {
        bytes += file.len();
        let age = file.modified().ok().and_then(|time| time.elapsed().ok());
        if newer + 1 >= KEPT_FILES || bytes > KEPT_BYTES || age > Some(KEPT_FOR) {
            let _ = fs::remove_file(path);
        }
    }
    let write = || {
        let mut file =
            tempfile::Builder::new().prefix("result-").suffix(suffix).tempfile_in(&folder)?;
        file.write_all(content)?;
        Ok(file.keep()?.1)
    };
    write().map_err(Error::io("save the whole result in", &folder))
}

pub(super) fn clear(home: &Home) {
    let _ = fs::remove_dir_all(home.path().join("results"));
}
