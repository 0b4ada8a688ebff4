//! Reads one source by itself, and reads again only the files that changed.

use std::{
    collections::{BTreeMap, HashMap, HashSet},
    path::{Path, PathBuf},
    sync::Arc,
};

use functray_base::files::{self, Stamp, folder_of, has_extension};
use rayon::prelude::*;

use crate::{
    Declaration, Function, Language, LoadedSource, Omission, Source, SourceKind,
    function::script_of,
    matlab,
    read_file::ReadFile,
    unusable,
    walk::{self, Listing},
};

/// Fewer files than this are not worth starting threads for.
const FILES_READ_IN_TURN: usize = 8;

type ReadFiles = HashMap<PathBuf, Arc<ReadFile>>;

/// The files of one source as they were last read.
#[derive(Default)]
pub(super) struct Scanner {
    served: ReadFiles,
    helpers: ReadFiles,
}

impl Scanner {
    /// What the source would serve if none of its ids clashed.
    pub fn scan(&mut self, source: &Source, reread: bool) -> LoadedSource {
        let is_folder = source.kind != SourceKind::ExtensionFile && source.path.is_dir();
        let listing = match is_folder {
            true => walk::served_files(source),
            false => Listing { files: vec![source.path.clone()], folders: Vec::new() },
        };
        let served = refresh(&mut self.served, &listing.files, reread, |file, last| {
            ReadFile::served(source, file, is_folder, last)
        });

        let mut loaded = LoadedSource::empty(source.clone());
        for file in &served {
            loaded.functions.extend_from_slice(&file.functions);
            loaded.problems.extend_from_slice(&file.problems);
            loaded.omissions.extend_from_slice(&file.omissions);
            loaded.stamps.extend(file.stamps.iter().cloned());
        }
        add_path_folders(&mut loaded, &served);

        let reachable = walk::reachable_code([&listing.folders[..], &loaded.folders].concat());
        let has_matlab = |it: &Arc<Function>| it.declaration.signature.language != Language::Python;
        let has_matlab = loaded.functions.iter().any(has_matlab);
        let is_helper = |file: &&PathBuf| {
            let may_run = if has_extension(file, "m") { has_matlab } else { is_folder };
            may_run && !self.served.contains_key(*file)
        };
        let mut helpers: Vec<_> = reachable.files.iter().filter(is_helper).cloned().collect();
        helpers.sort();
        let helpers = refresh(&mut self.helpers, &helpers, reread, |it, _| ReadFile::helper(it));
        loaded.stamps.extend(helpers.iter().flat_map(|file| file.stamps.iter().cloned()));
        for file in reachable.files {
            loaded.stamps.entry(file).or_insert_with_key(|file| Stamp::of(file));
        }
        loaded.watched = reachable.folders;
        loaded.watched.sort();

        unusable::withhold_callers(&mut loaded, &served, &helpers, is_folder);
        if is_folder && source.kind == SourceKind::Functions {
            let classes = loaded.watched.iter().filter(|folder| is_public_class(folder, &listing));
            loaded.omissions.extend(classes.map(|folder| class_omission(source, folder)));
        }
        if source.kind == SourceKind::Scripts {
            loaded.scripts = match is_folder {
                true => scripts(source, &listing.files),
                false => scripts(source, loaded.stamps.keys()),
            };
        }
        loaded
    }
}

/// Makes `known` hold exactly these files as they are now, and returns them in order.
fn refresh(
    known: &mut ReadFiles,
    files: &[PathBuf],
    reread: bool,
    read: impl Fn(&Path, Option<&ReadFile>) -> ReadFile + Sync,
) -> Vec<Arc<ReadFile>> {
    let current = |file: &PathBuf| match known.get(file) {
        Some(last) if !reread && last.is_current() => last.clone(),
        last => Arc::new(read(file, last.map(Arc::as_ref))),
    };
    let fresh: Vec<_> = match files.len() < FILES_READ_IN_TURN {
        true => files.iter().map(current).collect(),
        false => files.par_iter().map(current).collect(),
    };
    *known = files.iter().cloned().zip(fresh.iter().cloned()).collect();
    fresh
}

fn add_path_folders(loaded: &mut LoadedSource, served: &[Arc<ReadFile>]) {
    let mut seen = HashSet::from([loaded.folder().to_owned()]);
    let matlab_files = served.iter().filter(|file| has_extension(&file.path, "m"));
    let roots = matlab_files.map(|file| walk::package_root(&file.path));
    let declared = served.iter().flat_map(|file| &file.folders).map(PathBuf::as_path);
    let folders = roots.chain(declared).map(Path::to_owned);
    loaded.folders.extend(folders.filter(|folder| seen.insert(folder.clone())));
    // A package's own folder must never be on the path.
    if loaded.folders.len() > 1 && files::name_of(loaded.folder()).starts_with('+') {
        loaded.folders.remove(0);
    }
}

fn is_public_class(folder: &Path, listing: &Listing) -> bool {
    walk::is_class_folder(folder) && listing.folders.iter().any(|it| it == folder_of(folder))
}

fn class_omission(source: &Source, folder: &Path) -> Omission {
    let file = matlab::class_file(folder);
    let name = matlab::called_name(&file);
    let mut function =
        Function::new(source, &file, Declaration { name, line: 1, ..Declaration::default() });
    function.file = folder.to_owned();
    Omission { function: Arc::new(function), reason: matlab::IS_CLASS.to_owned() }
}

/// A name that two different files have imports neither.
fn scripts<'a>(
    source: &Source,
    files: impl IntoIterator<Item = &'a PathBuf>,
) -> BTreeMap<String, PathBuf> {
    let mut by_name = BTreeMap::<_, Vec<_>>::new();
    for file in files.into_iter().filter(|file| has_extension(file, "py") && file.exists()) {
        by_name.entry(script_of(source, file).1).or_default().push(file);
    }
    by_name.retain(|_, files| files[1..].iter().all(|other| files::is_same_file(files[0], other)));
    by_name.into_iter().map(|(name, files)| (name, files[0].clone())).collect()
}
