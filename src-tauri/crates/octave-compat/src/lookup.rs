//! Which file of a source a name calls: the caller's private function, else its sibling, else the
//! first on the path. A file that has the name of an engine's function serves only its own folder
//! and those within it.

use std::{
    collections::{HashMap, HashSet},
    fs,
    path::{Path, PathBuf},
};

use functray_base::files::{folder_of, has_extension};

use super::Rivals;

/// Files are known by their place in `files`.
#[derive(Default)]
pub struct Lookup {
    pub files: Vec<File>,
    numbers: HashMap<PathBuf, usize>,
    /// By name, with dots for packages, in the order of the path.
    public: HashMap<String, Vec<usize>>,
    /// The place on the path of the folder being listed.
    root: usize,
    /// For each folder of `File::folder`, the functions in its `private` folder.
    private: Vec<HashMap<String, usize>>,
    listed: HashSet<PathBuf>,
    roots: Vec<PathBuf>,
    rivals: Rivals,
}

pub struct File {
    pub path: PathBuf,
    pub stem: String,
    /// Whose `private` folder it sees.
    folder: Option<usize>,
    pub root: usize,
    pub place: Place,
    /// For the constructor in a class's folder, the other files there.
    pub methods: Vec<usize>,
}

#[derive(Clone, Copy, PartialEq)]
pub enum Place {
    Path,
    Package,
    Private,
    Class,
}

impl Lookup {
    pub fn new(folders: &[PathBuf]) -> Self {
        Self::among(folders, &Rivals::default())
    }

    pub fn among(folders: &[PathBuf], rivals: &Rivals) -> Self {
        let mut lookup =
            Self { roots: folders.to_vec(), rivals: rivals.clone(), ..Self::default() };
        for folder in folders {
            lookup.list(folder, "");
            lookup.root += 1;
        }
        lookup
    }

    fn list(&mut self, folder: &Path, package: &str) {
        // A link may lead back to a folder above.
        if !self.listed.insert(folder.canonicalize().unwrap_or_default()) {
            return;
        }
        let number = self.private.len();
        self.private.push(HashMap::new());
        let place = if package.is_empty() { Place::Path } else { Place::Package };
        for path in entries(folder) {
            let name = path.file_name().unwrap_or_default().to_string_lossy().into_owned();
            if has_extension(&path, "m") {
                let file = self.add(path, Some(number), place);
                self.public
                    .entry(format!("{package}{}", self.files[file].stem))
                    .or_default()
                    .push(file);
            } else if let Some(inner) = name.strip_prefix('+') {
                self.list(&path, &format!("{package}{inner}."));
            } else if let Some(class) =
                name.strip_prefix('@').filter(|class| path.join(format!("{class}.m")).is_file())
            {
                let own = path.join(format!("{class}.m"));
                let mut methods = [entries(&path), entries(&path.join("private"))].concat();
                methods.retain(|method| has_extension(method, "m") && *method != own);
                let file = self.add(own, None, Place::Class);
                self.files[file].methods = methods
                    .into_iter()
                    .map(|method| self.add(method, None, Place::Class))
                    .collect();
                self.public.entry(format!("{package}{class}")).or_default().push(file);
            } else if name == "private" {
                let is_function =
                    |path: &PathBuf| ["m", "mex", "oct"].iter().any(|it| has_extension(path, it));
                // In order of name, so that a compiled function takes the place of its help file.
                for path in entries(&path).into_iter().filter(is_function) {
                    let file = self.add(path, Some(number), Place::Private);
                    self.private[number].insert(self.files[file].stem.clone(), file);
                }
            }
        }
    }

    fn add(&mut self, path: PathBuf, folder: Option<usize>, place: Place) -> usize {
        let stem = path.file_stem().unwrap_or_default().to_string_lossy().into_owned();
        self.numbers.insert(path.clone(), self.files.len());
        self.files.push(File { path, stem, folder, root: self.root, place, methods: Vec::new() });
        self.files.len() - 1
    }

    /// The number of a tool's file, which need not be in any of the folders.
    pub fn number_of(&mut self, path: &Path) -> usize {
        let in_package =
            folder_of(path).file_name().is_some_and(|it| it.as_encoded_bytes().starts_with(b"+"));
        let place = if in_package { Place::Package } else { Place::Path };
        self.numbers.get(path).copied().unwrap_or_else(|| self.add(path.to_owned(), None, place))
    }

    pub fn resolve(&self, name: &str, caller: usize) -> Option<usize> {
        let file = &self.files[caller];
        if file.stem == name && matches!(file.place, Place::Path | Place::Private) {
            return Some(caller);
        }
        let private = file.folder.and_then(|folder| self.private[folder].get(name));
        let public = self.named(name);
        let is_beside = |other: &&usize| self.files[**other].root == file.root;
        let root_of = |other: &usize| &self.roots[self.files[*other].root];
        let elsewhere = || match self.rivals.library.contains(name) {
            true => {
                let above = public.iter().filter(|other| file.path.starts_with(root_of(other)));
                above.max_by_key(|other| root_of(other).components().count())
            }
            false => public.first(),
        };
        private.or_else(|| public.iter().find(is_beside)).or_else(elsewhere).copied()
    }

    pub fn is_contested(&self, file: usize) -> bool {
        self.rivals.contested.contains(&self.files[file].path)
    }

    pub fn is_off_path(&self, file: usize) -> bool {
        self.rivals.off_path.contains(&self.files[file].path)
    }

    pub fn names(&self) -> impl Iterator<Item = &str> {
        self.public.keys().map(String::as_str)
    }

    /// Whether its bare name calls it from anywhere.
    pub fn owns_its_name(&self, file: usize) -> bool {
        self.named(&self.files[file].stem) == [file]
    }

    /// The files that a name may call, depending on the caller's folder.
    pub fn named(&self, name: &str) -> &[usize] {
        self.public.get(name).map_or(&[], Vec::as_slice)
    }
}

fn entries(folder: &Path) -> Vec<PathBuf> {
    let mut paths: Vec<_> =
        fs::read_dir(folder).into_iter().flatten().flatten().map(|it| it.path()).collect();
    paths.sort_unstable_by(|one, other| one.as_os_str().cmp(other.as_os_str()));
    paths
}
