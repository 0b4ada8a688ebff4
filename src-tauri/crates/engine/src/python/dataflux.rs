//! What `DFF.STORE` and `DFF.CACHE` need to know, in a file that a worker's children can read too.

use std::path::{Path, PathBuf};

use functray_base::{Error, Home, Result, files};
use serde_json::{Value as Json, json};

/// Holds the file's path.
pub(super) const VARIABLE: &str = "FUNCTRAY_DATAFLUX";

/// `scripts` has each script's file by its id, which is its default scope.
pub(super) fn write_setup(home: &Home, scratch: &Path, scripts: &Json) -> Result<PathBuf> {
    let database = home.path().join("dataflux.db");
    // SQLite would make it with the usual rights.
    if !database.exists() {
        files::open_private(&database).map_err(Error::io("create", &database))?;
    }
    let setup = json!({"database": database.to_string_lossy(), "scripts": scripts});
    let file = scratch.join("dataflux.json");
    std::fs::write(&file, setup.to_string()).map_err(Error::io("write", &file))?;
    Ok(file)
}
