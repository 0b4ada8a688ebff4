//! Reads one source by itself, and reads again only the files that changed.

use std::{
    collections::{BTreeMap, HashMap, HashSet},
    path::{Path, PathBuf},
    sync::Arc,
};

use functray_base::{
    Problem,
    files::{self, Stamp, folder_of, has_extension},
};
use rayon::prelude::*;

use crate::{
    CLASSES_OFF, Declaration, Function, Language, LoadRules, LoadedSource, Omission, Source,
    SourceKind,
    context::Context,
    filter::Filter,
    function::script_of,
    installed, matlab,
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
    listing: Listing,
}

impl Scanner {
    /// What the source would serve if none of its ids clashed.
    pub fn scan(&mut self, source: &Source, rules: LoadRules, reread: bool) -> LoadedSource {
        let mut loaded = LoadedSource::empty(source.clone());
        let filter = match Filter::of(source) {
            Ok(filter) => filter,
            Err(cause) => {
                let fix = "Mend the source's --include or --exclude.";
                loaded.problems.push(Problem::new(&source.path, cause, fix));
                return loaded;
            }
        };
        let is_folder = source.is_folder();
        let listing = list(source, &filter);
        let context = Arc::new(context(source, rules, filter, &listing));
        // Where a method or an export is listed depends on which other files are served.
        let has_other_files = listing != self.listing;
        let is_current = |file: &ReadFile| {
            !(reread || has_other_files && file.has_dependencies()) && file.is_current()
        };
        let served = refresh(&mut self.served, &listing.files, is_current, |file, last| {
            ReadFile::served(source, file, &context, last)
        });
        drop(context);

        for file in &served {
            loaded.functions.extend_from_slice(&file.functions);
            loaded.problems.extend_from_slice(&file.problems);
            loaded.omissions.extend_from_slice(&file.omissions);
            loaded.stamps.extend(file.stamps.iter().cloned());
        }
        add_path_folders(&mut loaded, &served, &listing);

        // The folder that a module is installed in holds many others, which are none of its code.
        let on_path = &loaded.folders[usize::from(source.kind == SourceKind::Module)..];
        let reachable = walk::reachable_code([&listing.folders[..], on_path].concat());
        let has_matlab = |it: &Arc<Function>| it.declaration.signature.language != Language::Python;
        let has_matlab = loaded.functions.iter().any(has_matlab);
        let is_helper = |file: &&PathBuf| {
            let may_run = if has_extension(file, "m") { has_matlab } else { is_folder };
            may_run && !self.served.contains_key(*file)
        };
        let mut helpers: Vec<_> = reachable.files.iter().filter(is_helper).cloned().collect();
        helpers.sort();
        let is_current = |file: &ReadFile| !reread && file.is_current();
        let helpers =
            refresh(&mut self.helpers, &helpers, is_current, |it, _| ReadFile::helper(it));
        loaded.stamps.extend(helpers.iter().flat_map(|file| file.stamps.iter().cloned()));
        for file in reachable.files {
            loaded.stamps.entry(file).or_insert_with_key(|file| Stamp::of(file));
        }
        loaded.watched = reachable.folders;
        if let Some(name) = &source.module {
            let read = loaded.stamps.iter().filter(|(_, stamp)| **stamp != Stamp::MISSING);
            loaded.watched.extend(read.map(|(file, _)| folder_of(file).to_owned()));
            loaded.problems.extend(installed::problem(name, &loaded));
        }
        loaded.watched.sort();
        loaded.watched.dedup();
        for folder in source.dependencies.iter().filter(|folder| !folder.is_dir()) {
            let fix = "Restore it, or take it out of the source's --path.";
            loaded.problems.push(Problem::new(
                folder,
                "This folder of dependencies is missing.",
                fix,
            ));
        }

        unusable::withhold_callers(&mut loaded, &served, &helpers, is_folder);
        if is_folder && source.kind == SourceKind::Functions && !source.classes {
            let classes = loaded.watched.iter().filter(|it| is_public_class(it, source, &listing));
            loaded.omissions.extend(classes.map(|folder| class_omission(source, folder)));
        }
        if source.kind == SourceKind::Scripts {
            loaded.scripts = match is_folder {
                true => scripts(source, &listing.files),
                false => scripts(source, loaded.stamps.keys()),
            };
        }
        self.listing = listing;
        loaded
    }
}

fn list(source: &Source, filter: &Filter) -> Listing {
    let only = |file| Listing { files: Vec::from_iter(file), ..Listing::default() };
    let mut listing = match source.kind {
        SourceKind::Module => only(installed::entry_file(source)),
        _ if source.is_folder() => walk::served_files(source, filter),
        _ => only(Some(source.path.clone())),
    };
    walk::add_dependencies(source, &mut listing);
    listing
}

fn context(source: &Source, rules: LoadRules, filter: Filter, listing: &Listing) -> Context {
    let own_folder = [source.folder().to_owned()];
    // A file in a package has its superclasses beside the package.
    let roots = listing.files.iter().take(1).map(|file| walk::path_root(file));
    Context {
        classes: source.classes,
        plain_functions_only: !source.classes && source.kind == SourceKind::Functions,
        on_octave: rules.on_octave || source.language == Some(Language::Octave),
        filter,
        served: listing.files.iter().cloned().collect(),
        private: listing.private.iter().cloned().collect(),
        import_folders: [&own_folder[..], &source.dependencies].concat(),
        class_folders: roots.chain(listing.folders.iter().cloned()).collect(),
        ..Context::default()
    }
}

/// Makes `known` hold exactly these files as they are now, and returns them in order.
fn refresh(
    known: &mut ReadFiles,
    files: &[PathBuf],
    is_current: impl Fn(&ReadFile) -> bool + Sync,
    read: impl Fn(&Path, Option<&ReadFile>) -> ReadFile + Sync,
) -> Vec<Arc<ReadFile>> {
    let current = |file: &PathBuf| match known.get(file) {
        Some(last) if is_current(last) => last.clone(),
        last => Arc::new(read(file, last.map(Arc::as_ref))),
    };
    let fresh: Vec<_> = match files.len() < FILES_READ_IN_TURN {
        true => files.iter().map(current).collect(),
        false => files.par_iter().map(current).collect(),
    };
    *known = files.iter().cloned().zip(fresh.iter().cloned()).collect();
    fresh
}

fn add_path_folders(loaded: &mut LoadedSource, served: &[Arc<ReadFile>], listing: &Listing) {
    let roots = |files: &[PathBuf]| -> Vec<_> {
        let matlab_files = files.iter().filter(|file| has_extension(file, "m"));
        matlab_files.map(|file| walk::path_root(file)).collect()
    };
    let declared = served.iter().flat_map(|file| file.folders.clone()).collect();
    let dependencies =
        loaded.source.dependencies.iter().filter(|it| it.is_dir()).cloned().collect();
    let folders = [roots(&listing.files), declared, dependencies, roots(&listing.excluded)];
    let mut seen = HashSet::from([loaded.folder().to_owned()]);
    loaded.folders.extend(folders.into_iter().flatten().filter(|it| seen.insert(it.clone())));
    // A package's or a class's own folder must never be on the path.
    if loaded.folders.len() > 1 && files::name_of(loaded.folder()).starts_with(['+', '@']) {
        loaded.folders.remove(0);
    }
}

fn is_public_class(folder: &Path, source: &Source, listing: &Listing) -> bool {
    walk::is_class_folder(folder)
        && folder.starts_with(&source.path)
        && listing.folders.iter().any(|it| it == folder_of(folder))
}

fn class_omission(source: &Source, folder: &Path) -> Omission {
    let file = matlab::class_file(folder);
    let name = matlab::called_name(&file);
    let mut function =
        Function::new(source, &file, Declaration { name, line: 1, ..Declaration::default() });
    function.file = folder.to_owned();
    Omission { function: Arc::new(function), reason: CLASSES_OFF.to_owned() }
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
