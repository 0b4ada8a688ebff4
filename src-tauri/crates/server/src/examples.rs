//! The bundled examples, which give a new user something to try.

use functray_base::{Error, Home, Result};
use functray_catalog::{Source, SourceKind};
use include_dir::{Dir, include_dir};

static EXAMPLES: Dir = include_dir!("$CARGO_MANIFEST_DIR/../../../examples");

const SOURCES: [(SourceKind, &str); 3] = [
    (SourceKind::ExtensionFile, "starter/tools.json"),
    (SourceKind::Functions, "matlab"),
    (SourceKind::Functions, "python"),
];

/// Copies the examples into the home, and returns them as sources to add. The user's edits to an
/// earlier copy stay.
pub fn install(home: &Home) -> Result<Vec<Source>> {
    let folder = home.path().join("examples");
    if !folder.exists() {
        EXAMPLES.extract(home.folder("examples")?).map_err(Error::io("write", &folder))?;
    }
    let sources = SOURCES.iter().map(|(kind, path)| Source::new(*kind, &folder.join(path)));
    Ok(sources.filter(|source| source.path.exists()).collect())
}
