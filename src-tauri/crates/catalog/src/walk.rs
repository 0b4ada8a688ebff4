//! Finds the files of a source.

use std::{
    collections::HashSet,
    fs,
    path::{Path, PathBuf},
};

use functray_base::files::{has_extension, name_of};
pub(crate) use functray_matlab_syntax::folders::{is_part_of_parent, package_root};
use ignore::WalkBuilder;

use crate::{SkipReason, Source};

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
        let is_private = SkipReason::of_file(entry.path()).is_some();
        if kind.is_dir() {
            listing.folders.push(entry.into_path());
        } else if kind.is_file() && source.serves(entry.path()) && !is_private {
            listing.files.push(entry.into_path());
        }
    }
    listing
}

fn is_served_folder(folder: &Path) -> bool {
    !is_class_folder(folder) && SkipReason::of_folder(folder).is_none()
}

pub(super) fn is_class_folder(folder: &Path) -> bool {
    name_of(folder).starts_with('@')
}

/// The code in these folders, and in the packages, classes and `private` folders under them.
pub(super) fn reachable_code(mut unvisited: Vec<PathBuf>) -> Listing {
    let mut listing = Listing::default();
    let mut visited = HashSet::new();
    while let Some(folder) = unvisited.pop() {
        if !visited.insert(folder.clone()) {
            continue;
        }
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
