//! What the names in a source's files mean, for an engine that must lay out its path to match.

use std::{
    collections::{BTreeMap, BTreeSet},
    path::{Path, PathBuf},
};

use super::{
    Adapter,
    code::prefixes,
    lookup::{Lookup, Place},
    reach::Files,
};

/// What only the engine can tell of a source's names.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Rivals {
    /// Names of the engine's own functions. A file of such a name hides nothing outside its folder.
    pub library: BTreeSet<String>,
    /// Files that their names might not lead to. They run as copies, which are called exactly.
    pub contested: BTreeSet<PathBuf>,
    /// Those of them whose names mean nothing else, but whose folders must stay off the path.
    pub off_path: BTreeSet<PathBuf>,
}

/// A file that the path can lead to.
#[derive(Clone, Debug, PartialEq)]
pub struct PublicFile {
    /// The place, among the source's folders, of the one that must be on the path for it.
    pub folder: usize,
    pub file: PathBuf,
}

/// A name that the engine will look up by itself.
#[derive(Clone, Debug, PartialEq)]
pub struct Use {
    pub caller: PathBuf,
    pub name: String,
    /// With none, the engine's own function.
    pub meant: Option<PublicFile>,
}

/// The files of each name, with dots for packages, in the order of the folders.
pub fn public_files(folders: &[PathBuf]) -> BTreeMap<String, Vec<PublicFile>> {
    let lookup = Lookup::new(folders);
    let files = |name: &str| lookup.named(name).iter().map(|&it| public(&lookup, it)).collect();
    lookup.names().map(|name| (name.to_owned(), files(name))).collect()
}

fn public(lookup: &Lookup, number: usize) -> PublicFile {
    let file = &lookup.files[number];
    PublicFile { folder: file.root, file: file.path.clone() }
}

impl Adapter {
    /// The uses of the source's public names in all that a call of `entry` reaches. A copy's calls
    /// of other copies are left out, since they need no path.
    pub fn uses(
        &mut self,
        folders: &[PathBuf],
        rivals: &Rivals,
        entry: &Path,
        has_copy: impl Fn(&Path) -> bool,
    ) -> Vec<Use> {
        let mut lookup = Lookup::among(folders, rivals);
        let root = lookup.number_of(entry);
        let reach = self.reach(&lookup, Files::from([root]));

        let mut uses = Vec::new();
        let mut waiting = vec![(root, has_copy(entry))];
        let mut seen = BTreeSet::from_iter(waiting.clone());
        while let Some((number, is_copy)) = waiting.pop() {
            let file = &reach.0[&number];
            let runs_as_copy = |callee: usize| is_copy && has_copy(&lookup.files[callee].path);
            let callees = file.callees.iter().map(|&callee| (callee, runs_as_copy(callee)));
            waiting.extend(callees.filter(|&callee| seen.insert(callee)));

            let mut note = |name: &str, meant| {
                let caller = lookup.files[number].path.clone();
                uses.push(Use { caller, name: name.to_owned(), meant });
            };
            for (name, &callee) in &file.named {
                let is_private = lookup.files[callee].place == Place::Private;
                if callee != number && !is_private && !runs_as_copy(callee) {
                    note(name, Some(public(&lookup, callee)));
                }
            }
            let names = file.survey.names.iter().flat_map(|name| prefixes(name));
            for name in names.filter(|name| rivals.library.contains(*name)) {
                if !file.named.contains_key(name) {
                    note(name, None);
                }
            }
        }
        uses
    }
}
