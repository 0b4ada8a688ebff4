//! Finds what a name means, following imports into the user's other files.

use std::{
    collections::{BTreeSet, HashMap},
    path::{Path, PathBuf},
    sync::Arc,
};

use functray_base::files::folder_of;
use ruff_python_ast::{Expr, StmtClassDef, StmtFunctionDef};
use serde_json::Value;

use super::{
    expr::{dotted, items, literal, string},
    lineage::Lineage,
    module::{Binding, Module, join},
    syntax,
};
use crate::context::Context;

/// Imports are looked for this far up from the file.
const FOLDERS_SEARCHED: usize = 4;
const MOST_STEPS: usize = 200;
/// Where nearly all hints come from. Looking for these beside every file would be a waste.
const LIBRARIES: [&str; 19] = [
    "abc",
    "annotated_types",
    "collections",
    "contextlib",
    "dataclasses",
    "datetime",
    "decimal",
    "enum",
    "fractions",
    "functools",
    "math",
    "numpy",
    "os",
    "pandas",
    "pathlib",
    "pydantic",
    "typing",
    "typing_extensions",
    "uuid",
];

pub enum Meaning {
    Function(Arc<Module>, Arc<StmtFunctionDef>),
    Class(Arc<Module>, Arc<StmtClassDef>),
    Value(Arc<Module>, Arc<Expr>),
    /// `Material.STEEL`
    Member(Arc<Module>, Arc<StmtClassDef>, String),
    Module(Arc<Module>),
    /// A built-in, or a name from a package, in full: `numpy.ndarray`.
    Foreign(String),
}

pub struct Names {
    pub context: Arc<Context>,
    /// Every file that was looked for, found or not.
    files: HashMap<PathBuf, Option<Arc<Module>>>,
    /// The steps of the current search, since imports can go round in circles.
    pub asked: Vec<(*const Module, String)>,
    /// What `import *` gives, by file.
    pub stars: HashMap<PathBuf, Arc<BTreeSet<String>>>,
    pub star_depth: usize,
    pub lineages: HashMap<*const StmtClassDef, Lineage>,
}

impl Names {
    pub fn new(module: &Arc<Module>, context: &Arc<Context>) -> Self {
        Self {
            context: context.clone(),
            files: HashMap::from([(module.file.clone(), Some(module.clone()))]),
            asked: Vec::new(),
            stars: HashMap::new(),
            star_depth: 0,
            lineages: HashMap::new(),
        }
    }

    pub fn files_consulted(self) -> impl Iterator<Item = PathBuf> {
        self.files.into_keys()
    }

    pub fn meaning(&mut self, module: &Arc<Module>, name: &str) -> Meaning {
        self.asked.clear();
        self.look_up(module, name).unwrap_or_else(|| Meaning::Foreign(name.to_owned()))
    }

    /// The full name of something from a package, else nothing.
    pub fn foreign(&mut self, module: &Arc<Module>, name: &str) -> String {
        if let Meaning::Foreign(name) = self.meaning(module, name) { name } else { String::new() }
    }

    /// The value of an expression made of literals, constants and enum members.
    pub fn constant(&mut self, module: &Arc<Module>, expr: &Expr) -> Option<Value> {
        self.evaluate(module, expr, 0, &mut 1000)
    }

    fn evaluate(
        &mut self,
        module: &Arc<Module>,
        expr: &Expr,
        depth: usize,
        room: &mut usize,
    ) -> Option<Value> {
        *room = room
            .checked_sub(1 + string(expr).map_or(0, |text| text.len() / 8))
            .filter(|_| depth < 8)?;
        let mut inner = |names: &mut Self, module: &Arc<Module>, expr: &Expr| {
            names.evaluate(module, expr, depth + 1, room)
        };
        match expr {
            _ if let Some(items) = items(expr) => {
                items.iter().map(|item| inner(self, module, item)).collect()
            }
            Expr::Dict(dict) => dict
                .iter()
                .map(|item| {
                    Some((
                        string(item.key.as_ref()?)?.to_owned(),
                        inner(self, module, &item.value)?,
                    ))
                })
                .collect(),
            _ if let Some(name) = dotted(expr) => match self.meaning(module, &name) {
                Meaning::Value(module, value) => inner(self, &module, &value),
                Meaning::Member(module, class, name) => {
                    let members = self.enum_members(&module, &class)?;
                    members.into_iter().find(|(own, _)| *own == name).map(|(_, value)| value)
                }
                _ => None,
            },
            _ => literal(expr),
        }
    }

    fn look_up(&mut self, module: &Arc<Module>, name: &str) -> Option<Meaning> {
        let question = (Arc::as_ptr(module), name.to_owned());
        if self.asked.len() == MOST_STEPS || self.asked.contains(&question) {
            return None;
        }
        self.asked.push(question);
        let (head, rest) = name.split_once('.').unwrap_or((name, ""));
        let extend = |path: &str| if rest.is_empty() { path.to_owned() } else { join(path, rest) };
        let here = module.clone();
        let Some(binding) = module.bindings.get(head) else {
            let mut stars = module.star_imports.iter().rev().take(MOST_STEPS);
            return stars.find_map(|star| {
                let source = self.module_at(module, star)?;
                self.star_names(&source).contains(head).then(|| self.look_up(&source, name))?
            });
        };
        match binding {
            Binding::Import(path) => {
                let path = extend(path);
                self.import(module, &path).or(Some(Meaning::Foreign(path)))
            }
            Binding::Class(class) if rest.is_empty() => Some(Meaning::Class(here, class.clone())),
            Binding::Class(class) => Some(Meaning::Member(here, class.clone(), rest.to_owned())),
            Binding::Function(function) => {
                rest.is_empty().then(|| Meaning::Function(here, function.clone()))
            }
            Binding::Uncertain(_) => Some(Meaning::Value(here, Arc::new(syntax::unknown()))),
            Binding::Value(value) => match dotted(value) {
                Some(other) => self.look_up(module, &extend(&other)),
                None => rest.is_empty().then(|| Meaning::Value(here, value.clone())),
            },
        }
    }

    /// `path` is a module, and then perhaps a name in it. Where one ends is found by trying.
    fn import(&mut self, importer: &Module, path: &str) -> Option<Meaning> {
        let (folders, parts) = self.search(importer, path);
        for folder in folders {
            for end in (usize::from(!path.starts_with('.'))..parts.len()).rev() {
                let Some(module) = self.module_in(&folder, &parts[..end]) else { continue };
                let whole =
                    |names: &mut Self| names.module_in(&folder, &parts).map(Meaning::Module);
                return match self.look_up(&module, &parts[end..].join(".")) {
                    found @ (None | Some(Meaning::Foreign(_))) => whole(self).or(found),
                    found => found,
                };
            }
        }
        None
    }

    /// The module that a dotted path names, which is relative if it starts with dots.
    pub fn module_at(&mut self, importer: &Module, path: &str) -> Option<Arc<Module>> {
        let (folders, parts) = self.search(importer, path);
        folders.iter().find_map(|folder| self.module_in(folder, &parts))
    }

    /// The folders to look in, and the parts of the path to look for.
    fn search<'p>(&self, importer: &Module, path: &'p str) -> (Vec<PathBuf>, Vec<&'p str>) {
        let level = path.len() - path.trim_start_matches('.').len();
        let parts: Vec<_> = path[level..].splitn(12, '.').filter(|it| !it.is_empty()).collect();
        let above = folder_of(&importer.file).ancestors().map(Path::to_owned);
        let folders = match level {
            0 if parts.first().is_none_or(|first| LIBRARIES.contains(first)) => Vec::new(),
            0 => {
                let near = importer.import_root.iter().cloned().chain(above.take(FOLDERS_SEARCHED));
                near.chain(self.context.import_folders.iter().cloned()).collect()
            }
            _ => above.skip(level - 1).take(1).collect(),
        };
        (folders, parts)
    }

    fn module_in(&mut self, folder: &Path, parts: &[&str]) -> Option<Arc<Module>> {
        let place = parts.iter().fold(folder.to_owned(), |place, part| place.join(part));
        let package = self.load(&place.join("__init__.py"));
        package.or_else(|| (!parts.is_empty()).then(|| self.load(&place.with_extension("py")))?)
    }

    pub fn load(&mut self, file: &Path) -> Option<Arc<Module>> {
        let context = &self.context;
        let parse =
            || Some(Module::parse(file, &crate::source_text::read(file).ok()?).map(Arc::new));
        let load = || context.exists(file).then(|| context.python.0.get(file, parse))??.ok();
        self.files.entry(file.to_owned()).or_insert_with(load).clone()
    }
}
