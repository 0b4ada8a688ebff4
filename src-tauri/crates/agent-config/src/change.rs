//! Changing a layer: under the agent's lock, with a private backup, and so that it can be undone.

use std::{fs, path::PathBuf};

use functray_base::{
    Error, Home, Result,
    files::{self, Readers},
};
use serde::{Deserialize, Serialize};
use serde_json::Value;

use super::{
    entry,
    layer::{Contents, Layer, Lock, fingerprint, read_exactly},
};

/// The file before the last change.
const PREVIOUS: &str = "previous";
/// The file before it had an entry.
const ORIGINAL: &str = "original";
const RECORD: &str = "record.json";

#[derive(Default, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
struct Record {
    /// Whether [`ORIGINAL`] is known. Where there was no file, there is no backup either.
    knows_original: bool,
    /// Fingerprints of what the last change left, until it is undone.
    left: Option<Fingerprints>,
}

#[derive(Serialize, Deserialize)]
struct Fingerprints {
    file: String,
    entry: String,
}

/// A layer that is locked and read, so that what is written builds on its latest contents.
pub struct Change<'a> {
    pub current: Contents<'a>,
    backups: Backups<'a>,
    _lock: Option<Lock>,
}

impl<'a> Change<'a> {
    pub fn begin(home: &'a Home, layer: &'a Layer) -> Result<Self> {
        let _lock = layer.lock()?;
        Ok(Self { current: layer.read()?, backups: Backups::of(home, layer), _lock })
    }

    /// Says whether the file changed.
    pub fn put(self, entry: &Value) -> Result<bool> {
        if self.current.keys() != Some(entry) {
            return self.commit(&self.current.with_keys(Some(entry))?).map(|()| true);
        }
        if entry::holds_secret(entry) && others_can_read(self.current.layer) {
            self.write(&self.current)?;
        }
        Ok(false)
    }

    pub fn remove(self) -> Result<()> {
        let Some(entry) = self.current.keys() else { return Ok(()) };
        let without = self.current.with_keys(None)?;
        // The text alone cannot tell whether the file, or the table of servers, was made for the
        // entry. If nothing else has changed since, the original can.
        let original = self.backups.record()?.knows_original.then(|| self.backup(ORIGINAL));
        let original = original.and_then(Result::ok).filter(|original| {
            let again = original.with_keys(Some(entry)).and_then(|file| file.with_keys(None));
            again.is_ok_and(|again| again.text() == without.text())
        });
        self.commit(&original.unwrap_or(without))
    }

    /// Puts the entry back as it was. What others have changed in the file since then stays.
    pub fn undo(self) -> Result<()> {
        let mut record = self.backups.record()?;
        let left =
            record.left.take().ok_or_else(|| Error::not_found("There is nothing to undo."))?;
        if left.entry != self.current.entry_fingerprint() {
            return Err(self.current.changed_since("Functray wrote it"));
        }
        let previous = self.backup(PREVIOUS)?;
        if left.file == self.current.fingerprint() {
            self.write(&previous)?;
        } else {
            self.write(&self.current.with_keys(previous.keys())?)?;
        }
        self.backups.save_record(&record)
    }

    fn commit(&self, new: &Contents) -> Result<()> {
        let mut record = Record { left: None, ..self.backups.record()? };
        // Should the write fail, the last change must not be undone to this one's backup.
        self.backups.save_record(&record)?;
        self.backups.save(PREVIOUS, &self.current)?;
        if self.current.keys().is_none() {
            self.backups.save(ORIGINAL, &self.current)?;
            record.knows_original = true;
        }
        self.write(new)?;
        record.left =
            Some(Fingerprints { file: new.fingerprint(), entry: new.entry_fingerprint() });
        self.backups.save_record(&record)
    }

    fn write(&self, new: &Contents) -> Result<()> {
        // Claude Code makes its own file private too, since it keeps its login there.
        let is_private = new.keys().is_some_and(entry::holds_secret)
            || new.layer.has_lock && !self.current.exists;
        let readers = if is_private { Readers::OwnerOnly } else { Readers::Unchanged };
        new.layer.write(new.text().as_deref(), readers)
    }

    fn backup(&self, name: &str) -> Result<Contents<'a>> {
        self.current.layer.parse(read_exactly(&self.backups.path(name))?)
    }
}

pub fn can_undo(home: &Home, current: &Contents) -> bool {
    let left = Backups::of(home, current.layer).record().ok().and_then(|record| record.left);
    left.is_some_and(|left| left.entry == current.entry_fingerprint())
}

#[cfg(unix)]
fn others_can_read(layer: &Layer) -> bool {
    use std::os::unix::fs::MetadataExt;
    fs::metadata(&layer.file).is_ok_and(|file| file.mode() & 0o077 != 0)
}

/// A file under the user's profile inherits rights that are the user's alone.
#[cfg(not(unix))]
fn others_can_read(_: &Layer) -> bool {
    false
}

/// One layer's folder under `backups` in the Functray home.
struct Backups<'a> {
    home: &'a Home,
    folder: String,
}

impl<'a> Backups<'a> {
    fn of(home: &'a Home, layer: &Layer) -> Self {
        let name = files::name_of(&layer.file);
        let place = fingerprint(&format!("{}\n{}", layer.file.display(), layer.path.join(".")));
        Self { home, folder: format!("backups/{}-{place}", name.trim_start_matches('.')) }
    }

    fn path(&self, name: &str) -> PathBuf {
        self.home.path().join(&self.folder).join(name)
    }

    fn save(&self, name: &str, contents: &Contents) -> Result<()> {
        let path = self.path(name);
        match contents.text() {
            Some(text) => files::write_atomically(&path, text.as_bytes(), Readers::OwnerOnly),
            None if path.exists() => fs::remove_file(&path),
            None => Ok(()),
        }
        .map_err(Error::io("save", &path))
    }

    fn record(&self) -> Result<Record> {
        Ok(self.home.read(&format!("{}/{RECORD}", self.folder))?.unwrap_or_default())
    }

    fn save_record(&self, record: &Record) -> Result<()> {
        self.home.folder(&self.folder)?;
        self.home.write(&format!("{}/{RECORD}", self.folder), record)
    }
}
