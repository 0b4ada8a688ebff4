//! One place where an agent looks for an entry: a file, and a path of keys in it.

use std::{
    fs,
    io::{self, ErrorKind},
    path::{Path, PathBuf},
    rc::Rc,
    thread,
    time::{Duration, Instant},
};

use functray_base::{
    Error, ErrorCode, Result,
    files::{self, Readers},
};
use serde_json::Value;
use sha2::{Digest, Sha256};

use super::{
    document::{Cause, Document, Syntax},
    entry::Entry,
};

#[derive(Clone, Debug, PartialEq)]
pub struct Layer {
    pub file: PathBuf,
    pub syntax: Syntax,
    pub path: Vec<String>,
    /// Whether the agent rewrites the file itself, while it holds the folder `FILE.lock`.
    pub has_lock: bool,
}

/// A layer's file at one moment.
#[derive(Clone)]
pub struct Contents<'a> {
    pub layer: &'a Layer,
    pub exists: bool,
    document: Rc<Document>,
}

impl Layer {
    pub fn new(file: PathBuf, syntax: Syntax, path: &[&str]) -> Self {
        Self { file, syntax, path: path.iter().map(|&key| key.into()).collect(), has_lock: false }
    }

    pub fn read(&self) -> Result<Contents<'_>> {
        self.parse(read_exactly(&self.file)?)
    }

    pub fn parse(&self, text: Option<String>) -> Result<Contents<'_>> {
        let document = Document::parse(self.syntax, text.as_deref().unwrap_or_default());
        Ok(Contents {
            layer: self,
            exists: text.is_some(),
            document: document.map_err(self.refusal())?.into(),
        })
    }

    /// With no text, removes the file. A link to it stays.
    pub(crate) fn write(&self, text: Option<&str>, readers: Readers) -> Result<()> {
        if fs::metadata(&self.file).is_ok_and(|file| file.permissions().readonly()) {
            return Err(self.refusal()("it is read-only".into()));
        }
        let outcome = match text {
            Some(text) => fs::create_dir_all(files::folder_of(&self.file))
                .and_then(|()| files::write_atomically(&self.file, text.as_bytes(), readers)),
            None => fs::canonicalize(&self.file).and_then(fs::remove_file),
        };
        outcome.map_err(Error::io("write", &self.file))
    }

    pub(crate) fn lock(&self) -> Result<Option<Lock>> {
        self.has_lock.then(|| Lock::take(&self.file)).transpose()
    }

    fn key_path(&self) -> Vec<&str> {
        self.path.iter().map(String::as_str).collect()
    }

    fn refusal(&self) -> impl FnOnce(Cause) -> Error {
        let file = self.file.display();
        move |cause| Error::invalid(format!("{file} was left alone: {cause}. Fix that first."))
    }
}

impl Contents<'_> {
    /// The entry as the agent spells it, with the user's own keys.
    pub fn keys(&self) -> Option<&Value> {
        self.document.get(&self.layer.key_path())
    }

    pub fn entry(&self) -> Option<Entry> {
        Entry::read(self.keys()?)
    }

    /// Claude Code and Codex both list the folders that they have run in under `projects`.
    pub fn projects(&self) -> impl Iterator<Item = PathBuf> {
        let projects = self.document.get(&["projects"]).and_then(Value::as_object);
        projects.into_iter().flatten().map(|(folder, _)| folder.into())
    }

    /// The same file with this entry, or with none.
    pub fn with_keys(&self, keys: Option<&Value>) -> Result<Self> {
        let mut document = Document::clone(&self.document);
        match keys {
            Some(keys) => document.put(&self.layer.key_path(), keys),
            None => document.remove(&self.layer.key_path()),
        }
        .map_err(self.layer.refusal())?;
        Ok(Self { layer: self.layer, exists: true, document: document.into() })
    }

    pub fn fingerprint(&self) -> String {
        fingerprint(&self.document.text())
    }

    pub fn entry_fingerprint(&self) -> String {
        let mut entry = self.keys().cloned().unwrap_or_default();
        // Claude Code may reorder the keys.
        entry.sort_all_objects();
        fingerprint(&entry.to_string())
    }

    /// Only the entry counts: a write leaves the rest as it finds it, and Claude Code keeps
    /// changing that. `seen` is the entry's fingerprint at the time of the preview.
    pub fn require_unchanged(&self, seen: Option<&str>) -> Result<()> {
        if seen.is_some_and(|seen| seen != self.entry_fingerprint()) {
            return Err(self.changed_since("the preview"));
        }
        Ok(())
    }

    pub(crate) fn changed_since(&self, moment: &str) -> Error {
        let file = self.layer.file.display();
        let message = format!(
            "The entry in {file} has changed since {moment}, so it was left alone. Look again."
        );
        Error::new(ErrorCode::Conflict, message)
    }

    /// None for a missing file.
    pub fn text(&self) -> Option<String> {
        self.exists.then(|| self.document.text())
    }

    /// Another layer of the same file.
    pub fn with_layer<'b>(&self, layer: &'b Layer) -> Contents<'b> {
        Contents { layer, exists: self.exists, document: self.document.clone() }
    }
}

pub fn fingerprint(text: &str) -> String {
    hex::encode(&Sha256::digest(text)[..8])
}

/// Unlike `files::read_text`, keeps a byte-order mark and refuses what it could not write back.
pub fn read_exactly(file: &Path) -> Result<Option<String>> {
    match fs::read_to_string(file) {
        Err(cause) if cause.kind() == ErrorKind::NotFound => Ok(None),
        text => text.map(Some).map_err(Error::io("read", file)),
    }
}

pub struct Lock(PathBuf);

impl Lock {
    /// Claude Code keeps touching a lock that it holds, and takes over one that is this old.
    const STALE: Duration = Duration::from_secs(10);

    fn take(file: &Path) -> Result<Self> {
        let folder = file.with_added_extension("lock");
        fs::create_dir_all(files::folder_of(file)).map_err(Error::io("lock", file))?;
        let started = Instant::now();
        while started.elapsed() < Self::STALE + Duration::from_secs(2) {
            match fs::create_dir(&folder) {
                Ok(()) => return Ok(Self(folder)),
                Err(cause) if cause.kind() != ErrorKind::AlreadyExists => {
                    return Err(Error::io("lock", file)(cause));
                }
                Err(_) if is_stale(&folder).unwrap_or(false) => drop(fs::remove_dir(&folder)),
                Err(_) => {}
            }
            thread::sleep(Duration::from_millis(25));
        }
        let message = format!("Claude Code still holds {}. Try again.", folder.display());
        Err(Error::new(ErrorCode::Conflict, message))
    }
}

fn is_stale(lock: &Path) -> io::Result<bool> {
    Ok(fs::metadata(lock)?.modified()?.elapsed().is_ok_and(|age| age > Lock::STALE))
}

impl Drop for Lock {
    fn drop(&mut self) {
        let _ = fs::remove_dir(&self.0);
    }
}
