//! Reading users' files, and writing files so that a crash leaves the old one or the new one.

use std::{
    borrow::Cow,
    fs,
    io::{self, Write},
    path::{Path, PathBuf},
    time::{Duration, SystemTime},
};

use crate::{
    limits::{MB, SOURCE_FILE_BYTES},
    text::{self, UTF_8},
};

/// Reads a file as UTF-8, or as its byte-order mark says. Invalid bytes become U+FFFD.
pub fn read_text(path: &Path) -> io::Result<String> {
    Ok(text::decode(&read_bytes(path)?, UTF_8).text)
}

/// Reads a file that is within the limit for source files.
pub fn read_bytes(path: &Path) -> io::Result<Vec<u8>> {
    if fs::metadata(path)?.len() > SOURCE_FILE_BYTES as u64 {
        let limit = format!("it is over the limit of {} MB a file", SOURCE_FILE_BYTES / MB);
        return Err(io::Error::new(io::ErrorKind::FileTooLarge, limit));
    }
    fs::read(path)
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Readers {
    OwnerOnly,
    /// Whoever could read the file before; for a new file, the system's default.
    Unchanged,
}

/// Replaces the file in one step. A symbolic link stays, and its target is replaced.
pub fn write_atomically(path: &Path, bytes: &[u8], readers: Readers) -> io::Result<()> {
    if let Ok(target) = fs::read_link(path) {
        // A loop of links is the one error that following them further would not end.
        path.try_exists()?;
        return write_atomically(&folder_of(path).join(target), bytes, readers);
    }
    remove_abandoned_drafts(folder_of(path));
    let mut builder = tempfile::Builder::new();
    builder.prefix(DRAFT_PREFIX);
    let mut file = match readers {
        Readers::OwnerOnly => builder.tempfile_in(folder_of(path))?,
        Readers::Unchanged => builder.make_in(folder_of(path), |new| fs::File::create_new(new))?,
    };
    if let (Readers::Unchanged, Ok(old)) = (readers, fs::metadata(path)) {
        file.as_file().set_permissions(old.permissions())?;
    }
    file.write_all(bytes)?;
    file.as_file().sync_all()?;
    // Unlike `persist`, this also replaces a file that another process has open on Windows.
    let new = file.into_temp_path().keep()?;
    fs::rename(&new, path).inspect_err(|_| drop(fs::remove_file(&new)))
}

const DRAFT_PREFIX: &str = ".functray-draft-";

/// A kill in mid-save leaves a draft, which may hold a secret.
fn remove_abandoned_drafts(folder: &Path) {
    for entry in fs::read_dir(folder).into_iter().flatten().flatten() {
        if name_of(&entry.path()).starts_with(DRAFT_PREFIX) && is_abandoned(&entry) {
            let _ = fs::remove_file(entry.path());
        }
    }
}

/// Whether nothing can still be in the middle of making this.
pub fn is_abandoned(entry: &fs::DirEntry) -> bool {
    let changed = entry.metadata().and_then(|entry| entry.modified());
    changed.is_ok_and(|time| time.elapsed().is_ok_and(|age| age > Duration::from_mins(1)))
}

/// Creates a folder, and its parents, that only this user can enter. On Windows it inherits the
/// rights of the folder above, which under the user's profile are the user's alone.
pub fn create_private_folder(path: &Path) -> io::Result<()> {
    let mut builder = fs::DirBuilder::new();
    #[cfg(unix)]
    std::os::unix::fs::DirBuilderExt::mode(&mut builder, 0o700);
    builder.recursive(true).create(path)
}

pub fn folder_of(file: &Path) -> &Path {
    file.parent().unwrap_or(file)
}

/// Whether the file's name ends in `.{extension}`, in any letter case.
pub fn has_extension(file: &Path, extension: &str) -> bool {
    file.extension().is_some_and(|own| own.eq_ignore_ascii_case(extension))
}

/// Whether the two paths lead to one file, once links are followed.
pub fn is_same_file(one: &Path, other: &Path) -> bool {
    one == other
        || matches!((fs::canonicalize(one), fs::canonicalize(other)), (Ok(a), Ok(b)) if a == b)
}

/// Tells versions of a file apart without reading it. A missing file has a stamp too.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Stamp(Option<Version>);

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
struct Version {
    modified: Option<SystemTime>,
    size: u64,
    /// The inode and the time of its last change, which `cp -p` and `rsync -t` cannot set back.
    #[cfg(unix)]
    inode: (u64, i64, i64),
}

impl Stamp {
    pub const MISSING: Self = Self(None);

    pub fn of(path: &Path) -> Self {
        #[cfg(unix)]
        use std::os::unix::fs::MetadataExt;

        Self(fs::metadata(path).ok().map(|file| Version {
            modified: file.modified().ok(),
            size: file.len(),
            #[cfg(unix)]
            inode: (file.ino(), file.ctime(), file.ctime_nsec()),
        }))
    }
}

/// Opens a file for writing, making it for this user alone if it is missing.
pub fn open_private(path: &Path) -> io::Result<fs::File> {
    let mut options = fs::OpenOptions::new();
    #[cfg(unix)]
    std::os::unix::fs::OpenOptionsExt::mode(&mut options, 0o600);
    options.read(true).write(true).create(true).truncate(false).open(path)
}

/// The absolute path, with links in its folders followed. The file itself may be missing, and
/// keeps its own name if it is a link.
pub fn resolve(path: &Path) -> PathBuf {
    let path = std::path::absolute(path).unwrap_or_else(|_| path.to_owned());
    let resolved = match path.file_name() {
        Some(name) if !path.is_dir() => {
            dunce::canonicalize(folder_of(&path)).map(|folder| folder.join(name))
        }
        _ => dunce::canonicalize(&path),
    };
    resolved.unwrap_or(path)
}

pub fn require_folder(path: &Path, role: &str) -> crate::Result<()> {
    if path.is_absolute() && path.is_dir() {
        return Ok(());
    }
    Err(crate::Error::invalid(format!(
        "{role} must be the full path of a folder, and {} is not.",
        path.display()
    )))
}

pub fn stem_of(file: &Path) -> Cow<'_, str> {
    file.file_stem().unwrap_or_default().to_string_lossy()
}

pub fn name_of(file: &Path) -> Cow<'_, str> {
    file.file_name().unwrap_or_default().to_string_lossy()
}
