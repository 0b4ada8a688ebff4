//! Finds the files of a source.

use std::{
    collections::HashSet,
    fs,
    path::{Path, PathBuf},
};

use functray_base::files::{has_extension, name_of};
pub(crate) use functray_matlab_syntax::folders::{is_part_of_parent, package_root};
use ignore::WalkBuilder;

use crate::{SkipReason, Source, SourceKind, filter::Filter, matlab};

#[derive(Default, PartialEq)]
pub(super) struct Listing {
    pub files: Vec<PathBuf>,
    /// The files that would be served but for the source's filter.
    pub excluded: Vec<PathBuf>,
    /// The files that would be served but for a leading `_`.
    pub private: Vec<PathBuf>,
    pub folders: Vec<PathBuf>,
}

/// The files that a folder source serves, and every folder looked in, in a stable order.
pub(super) fn served_files(source: &Source, filter: &Filter) -> Listing {
    let walked = source.clone();
    let in_repository = source.path.ancestors().any(|folder| folder.join(".git").exists());
    let walk = WalkBuilder::new(&source.path)
        .follow_links(true)
        .git_global(false)
        // Outside a repository, only the ignore files in the source itself count.
        .parents(in_repository)
        .require_git(in_repository)
        .filter_entry(move |entry| {
            let is_folder = entry.file_type().is_some_and(|kind| kind.is_dir());
            !is_folder || is_served_folder(entry.path(), &walked)
        })
        .sort_by_file_name(Ord::cmp)
        .build();
    let mut listing = Listing::default();
    for entry in walk.flatten() {
        let Some(kind) = entry.file_type() else { continue };
        let path = entry.into_path();
        if kind.is_dir() {
            listing.folders.push(path);
        } else if kind.is_file() && source.serves(&path) {
            let reason = SkipReason::of_file(&path).filter(|it| it.applies(&path, source));
            match (reason, filter.allows(&path)) {
                (None, true) => listing.files.push(path),
                (None, false) => listing.excluded.push(path),
                (Some(SkipReason::Underscore), true) => listing.private.push(path),
                (Some(_), _) => {}
            }
        }
    }
    listing
}

/// Adds the code of the source's `--path` folders, as files that are not served.
pub(super) fn add_dependencies(source: &Source, listing: &mut Listing) {
    for folder in source.dependencies.iter().filter(|folder| folder.is_dir()) {
        let found = served_files(&Source::new(SourceKind::Functions, folder), &Filter::default());
        listing.excluded.extend(found.files);
        listing.folders.extend(found.folders);
    }
}

fn is_served_folder(folder: &Path, source: &Source) -> bool {
    (source.classes || !is_class_folder(folder))
        && !SkipReason::of_folder(folder).is_some_and(|reason| reason.applies(folder, source))
}

pub(super) fn is_class_folder(folder: &Path) -> bool {
    name_of(folder).starts_with('@')
}

/// The folder that must be on the path for this file to be found.
pub(super) fn path_root(file: &Path) -> PathBuf {
    package_root(&matlab::outside_class_folder(file)).to_owned()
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
