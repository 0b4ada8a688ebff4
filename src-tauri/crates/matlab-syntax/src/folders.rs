//! The folders that have a meaning in the language.

use std::path::Path;

use functray_base::files::{folder_of, name_of};

/// Whether MATLAB reaches this folder through its parent: a package, a class or `private`.
pub fn is_part_of_parent(folder: &Path) -> bool {
    let name = name_of(folder);
    name.starts_with(['+', '@']) || name == "private"
}

/// The folder that must be on the path for this file to be found.
pub fn package_root(file: &Path) -> &Path {
    folder_of(file).ancestors().find(|folder| !name_of(folder).starts_with('+')).unwrap_or(file)
}
