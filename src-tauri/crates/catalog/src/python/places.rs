//! Finds the one file of a folder source that serves a function or a class.

use std::{
    collections::{HashMap, HashSet},
    path::PathBuf,
    sync::Arc,
};

use super::{
    module::Module,
    names::{Meaning, Names},
    public::reason_to_skip,
};

/// A function or a class, by its address. `Names` keeps each alive.
pub type Identity = *const ();

#[derive(Default)]
pub struct Places {
    /// What each `__init__.py` exports.
    exported: HashMap<PathBuf, HashSet<Identity>>,
}

impl Places {
    /// That is the file that defines it. If it is private there, it is the nearest `__init__.py`
    /// above that exports it. What the user excluded stays so, whoever exports it.
    pub fn of(&mut self, meaning: &Meaning, names: &mut Names) -> Option<PathBuf> {
        let (home, name, identity) = definition(meaning)?;
        let context = names.context.clone();
        if context.served.contains(&home.file) {
            if reason_to_skip(home, true).is_some() {
                return None;
            }
            if names.star_names(home).contains(name) {
                return Some(home.file.clone());
            }
        } else if !context.private.contains(&home.file) {
            return None;
        }
        let packages = home.file.ancestors().skip(1).map(|folder| folder.join("__init__.py"));
        packages.take_while(|file| context.served.contains(file)).find(|file| {
            let exported = self.exported.entry(file.clone()).or_insert_with(|| {
                let package = names.load(file).filter(|it| reason_to_skip(it, true).is_none());
                package.map(|package| exported_by(&package, names)).unwrap_or_default()
            });
            exported.contains(&identity)
        })
    }
}

fn exported_by(package: &Arc<Module>, names: &mut Names) -> HashSet<Identity> {
    let exported = names.star_names(package);
    exported.iter().filter_map(|name| Some(definition(&names.meaning(package, name))?.2)).collect()
}

/// The file that defines a function or a class, and its name there.
pub fn definition(meaning: &Meaning) -> Option<(&Arc<Module>, &str, Identity)> {
    match meaning {
        Meaning::Function(home, it) => Some((home, &it.name, Arc::as_ptr(it).cast())),
        Meaning::Class(home, it) => Some((home, &it.name, Arc::as_ptr(it).cast())),
        _ => None,
    }
}
