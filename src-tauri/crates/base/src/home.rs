//! The folder that holds everything but the secrets.

use std::{
    fs::{self, File},
    io::ErrorKind,
    path::{Path, PathBuf},
};

use serde::{Deserialize, Serialize, de::DeserializeOwned};

use crate::{
    Error, ErrorCode, Result,
    files::{self, Readers},
};

/// The version of everything stored as JSON, in the home and in the keychain.
const FORMAT: u32 = 1;

#[derive(Clone, Debug)]
pub struct Home(PathBuf);

impl Home {
    /// Opens `folder`, else `FUNCTRAY_HOME`, else the system's place for an app's local data.
    pub fn open(folder: Option<PathBuf>) -> Result<Self> {
        let variable = std::env::var_os("FUNCTRAY_HOME").filter(|value| !value.is_empty());
        let folder = folder
            .or(variable.map(PathBuf::from))
            .or_else(|| Some(dirs::data_local_dir()?.join("functray")))
            .ok_or_else(|| Error::not_found("This user has no home folder. Pass --home DIR."))?;
        files::create_private_folder(&folder)
            .and_then(|()| dunce::canonicalize(&folder))
            .map(Self)
            .map_err(Error::io("open the Functray home", &folder))
    }

    pub fn path(&self) -> &Path {
        &self.0
    }

    /// A folder in the home that only this user can enter, made if it is missing.
    pub fn folder(&self, name: &str) -> Result<PathBuf> {
        let folder = self.0.join(name);
        files::create_private_folder(&folder).map_err(Error::io("create", &folder))?;
        Ok(folder)
    }

    /// A file to take locks on. The system lets go of them when the process ends.
    pub fn lock_file(&self, name: &str) -> Result<File> {
        let path = self.0.join(name);
        files::open_private(&path).map_err(Error::io("open", &path))
    }

    pub fn read<T: DeserializeOwned>(&self, name: &str) -> Result<Option<T>> {
        let path = self.0.join(name);
        match files::read_text(&path) {
            Err(cause) if cause.kind() == ErrorKind::NotFound => Ok(None),
            text => {
                let text = text.map_err(Error::io("read", &path))?;
                from_stored(text.as_bytes(), &path.display().to_string()).map(Some)
            }
        }
    }

    pub fn write<T: Serialize>(&self, name: &str, content: &T) -> Result<()> {
        let path = self.0.join(name);
        files::write_atomically(&path, &to_stored(content)?, Readers::OwnerOnly)
            .map_err(Error::io("save", &path))
    }

    pub fn remove(&self, name: &str) {
        let _ = fs::remove_file(self.0.join(name));
    }
}

pub fn to_stored<T: Serialize>(content: &T) -> Result<Vec<u8>> {
    #[derive(Serialize)]
    struct Stored<'a, T> {
        format: u32,
        #[serde(flatten)]
        content: &'a T,
    }
    serde_json::to_vec(&Stored { format: FORMAT, content })
        .map_err(|cause| Error::invalid(format!("Cannot save that: {cause}")))
}

pub fn from_stored<T: DeserializeOwned>(bytes: &[u8], place: &str) -> Result<T> {
    #[derive(Deserialize)]
    struct Version {
        format: u32,
    }
    let damaged = |cause| Error::new(ErrorCode::Io, format!("{place} is damaged: {cause}"));
    if serde_json::from_slice::<Version>(bytes).map_err(damaged)?.format > FORMAT {
        let message = format!("{place} was written by a newer Functray. Update this one.");
        return Err(Error::new(ErrorCode::Conflict, message));
    }
    serde_json::from_slice(bytes).map_err(damaged)
}
