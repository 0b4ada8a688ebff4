//! Finds what a name means, following imports into the user's other files.

use std::{
    collections::BTreeMap,
    path::{Path, PathBuf},
    rc::Rc,
};

use functray_base::files::folder_of;
use ruff_python_ast::{Expr, StmtClassDef, StmtFunctionDef};
use serde_json::Value;

use super::{
    expr::{dotted, items, literal, string},
    module::{Binding, Module, join},
    syntax,
};

/// The source's own folder is not known here, so imports are looked for this far up.
const FOLDERS_SEARCHED: usize = 4;
const MOST_STEPS: usize = 200;
/// Where nearly all hints come from. Looking for these beside every file would be a waste.
const LIBRARIES: [&str; 18] = [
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
    Function(Rc<Module>, Rc<StmtFunctionDef>),
    Class(Rc<Module>, Rc<StmtClassDef>),
    Value(Rc<Module>, Rc<Expr>),
    /// `Material.STEEL`
    Member(Rc<Module>, Rc<StmtClassDef>, String),
    /// A built-in, or a name from a package, in full: `numpy.ndarray`.
    Foreign(String),
}

pub struct Names {
    /// Every file that was looked for, found or not.
    files: BTreeMap<PathBuf, Option<Rc<Module>>>,
    /// The steps of the current search, since imports can go round in circles.
    asked: Vec<(*const Module, String)>,
}

impl Names {
    pub fn new(module: &Rc<Module>) -> Self {
        Self {
            files: BTreeMap::from([(module.file.clone(), Some(module.clone()))]),
            asked: Vec::new(),
        }
    }

    pub fn files_consulted(self) -> impl Iterator<Item = PathBuf> {
        self.files.into_keys()
    }

    pub fn meaning(&mut self, module: &Rc<Module>, name: &str) -> Meaning {
        self.asked.clear();
        self.look_up(module, name).unwrap_or_else(|| Meaning::Foreign(name.to_owned()))
    }

    /// The full name of something from a package, else nothing.
    pub fn foreign(&mut self, module: &Rc<Module>, name: &str) -> String {
        if let Meaning::Foreign(name) = self.meaning(module, name) { name } else { String::new() }
    }

    /// The value of an expression made of literals, constants and enum members.
    pub fn constant(&mut self, module: &Rc<Module>, expr: &Expr) -> Option<Value> {
        self.evaluate(module, expr, 0, &mut 1000)
    }

    fn evaluate(
        &mut self,
        module: &Rc<Module>,
        expr: &Expr,
        depth: usize,
        room: &mut usize,
    ) -> Option<Value> {
        *room = room
            .checked_sub(1 + string(expr).map_or(0, |text| text.len() / 8))
            .filter(|_| depth < 8)?;
        let mut inner = |names: &mut Self, module: &Rc<Module>, expr: &Expr| {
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

    fn look_up(&mut self, module: &Rc<Module>, name: &str) -> Option<Meaning> {
        let question = (Rc::as_ptr(module), name.to_owned());
        if self.asked.len() == MOST_STEPS || self.asked.contains(&question) {
            return None;
        }
        self.asked.push(question);
        let (head, rest) = name.split_once('.').unwrap_or((name, ""));
        let extend = |path: &str| if rest.is_empty() { path.to_owned() } else { join(path, rest) };
        let here = module.clone();
        let Some(binding) = module.bindings.get(head) else {
            let mut stars = module.star_imports.iter().rev().take(MOST_STEPS);
            return stars.find_map(|star| self.import(module, &join(star, name)));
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
            Binding::Uncertain(_) => Some(Meaning::Value(here, Rc::new(syntax::unknown()))),
            Binding::Value(value) => match dotted(value) {
                Some(other) => self.look_up(module, &extend(&other)),
                None => rest.is_empty().then(|| Meaning::Value(here, value.clone())),
            },
        }
    }

    /// `path` is a module and then a name in it. Where one ends is found by trying.
    fn import(&mut self, importer: &Module, path: &str) -> Option<Meaning> {
        let level = path.len() - path.trim_start_matches('.').len();
        let parts: Vec<&str> = path[level..].splitn(12, '.').collect();
        if level == 0 && LIBRARIES.contains(&parts[0]) {
            return None;
        }
        let folders = folder_of(&importer.file).ancestors().skip(level.saturating_sub(1));
        for folder in folders.take(if level == 0 { FOLDERS_SEARCHED } else { 1 }) {
            for end in (usize::from(level == 0)..parts.len()).rev() {
                let place =
                    parts[..end].iter().fold(folder.to_owned(), |place, part| place.join(part));
                let package = self.load(&place.join("__init__.py"));
                let found = package
                    .or_else(|| (end > 0).then(|| self.load(&place.with_extension("py")))?);
                if let Some(module) = found {
                    return self.look_up(&module, &parts[end..].join("."));
                }
            }
        }
        None
    }

    fn load(&mut self, file: &Path) -> Option<Rc<Module>> {
        let parse = || Module::parse(file, &crate::source_text::read(file).ok()?).ok().map(Rc::new);
        self.files.entry(file.to_owned()).or_insert_with(parse).clone()
    }
}
