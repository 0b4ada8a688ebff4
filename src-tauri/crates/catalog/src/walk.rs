//! Finds the files of a source.

use std::{
    fs,
    path::{Path, PathBuf},
};

use functray_base::files::{has_extension, name_of, stem_of};
pub(crate) use functray_matlab_syntax::folders::{is_part_of_parent, package_root};
use ignore::WalkBuilder;

use crate::Source;

const SKIPPED_FOLDERS: [&str; 6] =
    ["private", "test", "tests", "__pycache__", "node_modules", "site-packages"];

#[derive(Default)]
pub(super) struct Listing {
    pub files: Vec<PathBuf>,
    pub folders: Vec<PathBuf>,
}

/// The files that a folder source serves, and every folder looked in, in a stable order.
pub(super) fn served_files(source: &Source) -> Listing {
    let in_repository = source.path.ancestors().any(|folder| folder.join(".git").exists());
    let walk = WalkBuilder::new(&source.path)
        .follow_links(true)
        .git_global(false)
        // Outside a repository, only the ignore files in the source itself count.
        .parents(in_repository)
        .require_git(in_repository)
        .filter_entry(|entry| {
            !entry.file_type().is_some_and(|kind| kind.is_dir()) || is_served_folder(entry.path())
        })
        .sort_by_file_name(Ord::cmp)
        .build();
    let mut listing = Listing::default();
    for entry in walk.flatten() {
        let Some(kind) = entry.file_type() else { continue };
        let stem = stem_of(entry.path());
        let is_private = stem.starts_with('_') && stem != "__init__";
        if kind.is_dir() {
            listing.folders.push(entry.into_path());
        } else if kind.is_file() && source.serves(entry.path()) && !is_private {
            listing.files.push(entry.into_path());
        }
    }
    listing
}

fn is_served_folder(folder: &Path) -> bool {
    let name = name_of(folder).to_lowercase();
    let is_environment =
        || ["pyvenv.cfg", "conda-meta"].iter().any(|sign| folder.join(sign).exists());
    !SKIPPED_FOLDERS.contains(&name.as_str()) && !name.starts_with('@') && !is_environment()
}

/// The code that an engine can reach with these folders on its path.
pub(super) fn reachable_code(folders: &[PathBuf]) -> Listing {
    let mut listing = Listing::default();
    let mut unvisited = folders.to_vec();
    while let Some(folder) = unvisited.pop() {
        for entry in fs::read_dir(&folder).into_iter().flatten().flatten() {
            let path = entry.path();
            if has_extension(&path, "m") || has_extension(&path, "py") {
                listing.files.push(path);
            } else if is_part_of_parent(&path) && entry.file_type().is_ok_and(|kind| kind.is_dir())
            {
                unvisited.push(path);
            }
        }
        listing.folders.push(folder);
    }
    listing
}
