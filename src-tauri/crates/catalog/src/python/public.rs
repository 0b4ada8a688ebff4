//! Picks the functions and classes that `--functions` and `--module` serve.

use std::{
    collections::{BTreeSet, HashMap},
    sync::Arc,
};

use functray_base::{Problem, files::name_of};
use ruff_python_ast::StmtFunctionDef;

use super::{
    Serve,
    class::{self, ServedClass},
    function, left_out,
    lineage::{Ancestor, Class},
    marked::{self, Visibility},
    module::{Binding, Module, is_lambda},
    names::Meaning,
    places::{Places, definition},
    schema::Schemas,
};
use crate::{CLASSES_OFF, LeftOut, Reading};

/// Each name repeats its function's description, so many would outgrow the file.
const MOST_NAMES: usize = 32;

/// What becomes of a public name.
enum Verdict {
    Function(Arc<Module>, Arc<StmtFunctionDef>),
    Class(Class),
    LeaveOut(&'static str),
    /// Nobody would look for it here, as with a constant.
    Ignore,
}

struct Reader<'a> {
    module: &'a Arc<Module>,
    serve: Serve,
    schemas: &'a mut Schemas,
    places: Places,
    /// The names in `__all__`, if the file has one.
    listed: Option<BTreeSet<String>>,
    /// The file is the `__init__.py` of a package in a folder, and may serve what it imports.
    reexports: bool,
    reading: Reading,
}

pub fn read(module: &Arc<Module>, serve: Serve, schemas: &mut Schemas) -> Reading {
    let in_folder = serve == Serve::Public { in_folder: true };
    // With classes off, a source serves no more than the functions that its files spell out.
    let follow = serve == Serve::Exported || schemas.names.context.classes;
    let mut reading = Reading::default();
    let listed = schemas.names.listed(module, follow).map(|listed| {
        let cause = "Part of __all__ is known only by running the file, so it is not served.";
        let fix = "Write the names in __all__ as plain strings.";
        let problem = |&line| Problem::new(&module.file, cause, fix).at(line);
        reading.problems.extend(listed.unread.iter().map(problem));
        listed.names
    });
    let reexports = in_folder && follow && name_of(&module.file) == "__init__.py";
    let places = Places::default();
    let mut reader = Reader { module, serve, schemas, places, listed, reexports, reading };
    let skip = reason_to_skip(module, in_folder);
    reader.add_names(skip.as_ref().map(|(_, reason)| *reason));

    let mut reading = reader.reading;
    if serve != Serve::Exported && !matches!(skip, Some((_, left_out::DATAFLUX))) {
        add_unreachable(module, &mut reading);
    }
    reading.problems.extend(skip.map(|(problem, _)| problem));
    reading
}

impl Reader<'_> {
    fn candidates(&mut self) -> BTreeSet<String> {
        let takes_imports = self.reexports || self.serve == Serve::Exported;
        let mut names = match &self.listed {
            Some(listed) => listed.clone(),
            None if takes_imports => (*self.schemas.names.star_names(self.module)).clone(),
            None => BTreeSet::new(),
        };
        let own = self.module.bindings.iter().filter(|(name, binding)| {
            !name.starts_with('_') && !matches!(binding, Binding::Import(_))
        });
        names.extend(own.map(|(name, _)| name.clone()));
        names
    }

    fn add_names(&mut self, skip: Option<&'static str>) {
        let mut name_counts = HashMap::new();
        let mut classes = Vec::new();
        for name in self.candidates() {
            let line = self.line_of(&name);
            let is_exported = self.listed.as_ref().is_none_or(|listed| listed.contains(&name));
            let reason = match (self.judge(&name), skip) {
                (Verdict::Ignore, _) => continue,
                // A script's unmarked functions are its own business.
                (verdict, Some(left_out::DATAFLUX)) => match verdict {
                    Verdict::Function(_, function) if marked::mark_of(&function).is_some() => {
                        left_out::DATAFLUX
                    }
                    _ => continue,
                },
                (Verdict::LeaveOut(_), _) if !is_exported => continue,
                (Verdict::LeaveOut(reason), _) => reason,
                _ if !is_exported => left_out::NOT_EXPORTED,
                (_, Some(reason)) => reason,
                (Verdict::Class(class), None) => {
                    classes.push((name, class));
                    continue;
                }
                (Verdict::Function(home, function), None)
                    if !self.may_serve(&name, &home, &function) =>
                {
                    left_out::NOT_PLAIN
                }
                (Verdict::Function(home, function), None) => {
                    let count = name_counts.entry(Arc::as_ptr(&function)).or_insert(0);
                    *count += 1;
                    if *count <= MOST_NAMES || function.name.as_str() == name {
                        let mut declaration =
                            function::declare(&name, &function, &home, self.schemas);
                        declaration.line = line;
                        self.reading.declarations.push(declaration);
                        continue;
                    }
                    left_out::TOO_MANY_NAMES
                }
            };
            self.reading.left_out.push(LeftOut { name, line, reason: reason.to_owned() });
        }
        self.add_classes(classes);
    }

    fn may_serve(&self, name: &str, home: &Arc<Module>, function: &StmtFunctionDef) -> bool {
        let in_folder = self.serve == Serve::Public { in_folder: true };
        let is_own = Arc::ptr_eq(home, self.module);
        let is_named_outright = match self.listed {
            Some(_) => is_own || !in_folder,
            None => is_own && function.name.as_str() == name,
        };
        let has_loop = in_folder && self.module.fills_a_table;
        let is_plain = is_named_outright && !is_lambda(function) && !has_loop;
        is_plain || !self.schemas.names.context.plain_functions_only
    }

    /// Each name of a class is a constructor. Its methods are listed under one: its own, if it can.
    fn add_classes(&mut self, mut classes: Vec<(String, Class)>) {
        classes.sort_by_key(|(name, class)| class.definition.name.as_str() != name);
        let mut name_counts: HashMap<_, _> =
            classes.iter().map(|(_, class)| (Arc::as_ptr(&class.definition), 0)).collect();
        for (name, class) in &classes {
            let line = self.line_of(name);
            let count = name_counts.entry(Arc::as_ptr(&class.definition)).or_default();
            *count += 1;
            if *count > MOST_NAMES {
                let reason = left_out::TOO_MANY_NAMES.to_owned();
                self.reading.left_out.push(LeftOut { name: name.clone(), line, reason });
                continue;
            }
            let is_own = Arc::ptr_eq(&class.module, self.module);
            let served = ServedClass { class, name, line, is_own };
            served.add_constructor(self.schemas, &mut self.reading);
            if *count > 1 || self.is_served_by_another_file(class) {
                continue;
            }
            let mut listed_elsewhere: Vec<Ancestor> = Vec::new();
            let lineage = self.schemas.names.lineage(class);
            for ancestor in lineage.iter().skip(1).filter_map(Ancestor::class) {
                if name_counts.contains_key(&Arc::as_ptr(&ancestor.definition))
                    || self.is_served_by_another_file(ancestor)
                {
                    listed_elsewhere.extend_from_slice(&self.schemas.names.lineage(ancestor));
                }
            }
            served.add_methods(&listed_elsewhere, self.schemas, &mut self.reading);
        }
    }

    fn is_served_by_another_file(&mut self, class: &Class) -> bool {
        let meaning = Meaning::Class(class.module.clone(), class.definition.clone());
        let names = &mut self.schemas.names;
        self.serve == Serve::Public { in_folder: true }
            && class::reason_to_leave_out(class, names).is_none()
            && self.places.of(&meaning, names).is_some_and(|file| file != self.module.file)
    }

    fn judge(&mut self, name: &str) -> Verdict {
        let module = self.module;
        let binding = module.bindings.get(name);
        let is_imported = matches!(binding, None | Some(Binding::Import(_)));
        let in_folder = self.serve == Serve::Public { in_folder: true };
        // In a folder, what is only imported here is served, or reported, from its own file.
        if is_imported && in_folder && !self.reexports {
            return Verdict::Ignore;
        }
        let names = &mut self.schemas.names;
        let meaning = names.meaning(module, name);
        if is_imported
            && in_folder
            && self.places.of(&meaning, names).as_ref() != Some(&module.file)
        {
            return Verdict::Ignore;
        }
        // With no `__all__`, what a module imports from other packages is only for its own use.
        let is_borrowed = is_imported && self.listed.is_none();
        if self.serve == Serve::Exported
            && let Some((home, ..)) = definition(&meaning)
            && ((is_borrowed && !module.is_in_one_package_with(home))
                || !names.context.filter.allows(&home.file))
        {
            return Verdict::Ignore;
        }
        match (meaning, binding) {
            (Meaning::Function(home, function), _) => {
                if marked::visibility(&function, &home, names) != Visibility::Shown {
                    return Verdict::Ignore;
                }
                left_out::by_decorator(&function, &home, names)
                    .map_or(Verdict::Function(home, function), Verdict::LeaveOut)
            }
            (Meaning::Class(module, definition), _) => {
                let class = Class { module, definition };
                match class::reason_to_leave_out(&class, names) {
                    Some(reason) => Verdict::LeaveOut(reason),
                    None if names.context.classes => Verdict::Class(class),
                    None => Verdict::LeaveOut(CLASSES_OFF),
                }
            }
            (Meaning::Module(other), _) if module.is_in_one_package_with(&other) => {
                Verdict::LeaveOut(left_out::MODULE)
            }
            (_, Some(Binding::Value(value) | Binding::Uncertain(value))) => {
                left_out::of_value(name, value, module).map_or(Verdict::Ignore, Verdict::LeaveOut)
            }
            (Meaning::Value(home, value), _) => {
                left_out::of_value(name, &value, &home).map_or(Verdict::Ignore, Verdict::LeaveOut)
            }
            (Meaning::Foreign(path), _) if !is_borrowed || path.starts_with('.') => {
                Verdict::LeaveOut(left_out::FOREIGN)
            }
            _ => Verdict::Ignore,
        }
    }

    fn line_of(&self, name: &str) -> usize {
        let listing = self.module.exports.first().map_or(1, |change| change.line);
        self.module.line_of_binding(name).unwrap_or(listing)
    }
}

/// Reports the functions that no import defines, or else a file that has nothing to offer.
fn add_unreachable(module: &Module, reading: &mut Reading) {
    for (name, line) in &module.guarded {
        if !name.starts_with('_') && !module.bindings.contains_key(name) {
            let reason = left_out::GUARDED.to_owned();
            reading.left_out.push(LeftOut { name: name.clone(), line: *line, reason });
        }
    }
    let name = module.file.file_stem().unwrap_or_default().to_string_lossy().into_owned();
    if reading.declarations.is_empty() && reading.left_out.is_empty() && !name.starts_with('_') {
        reading.left_out.push(LeftOut { name, line: 1, reason: left_out::SCRIPT.to_owned() });
    }
}

/// The problem for the user, and the reason for each of the file's functions.
pub fn reason_to_skip(module: &Module, in_folder: bool) -> Option<(Problem, &'static str)> {
    let marked = marked::functions(module).map(|(_, function, _)| module.line_of(&function.name));
    if let Some(line) = marked.min().filter(|_| !module.bindings.contains_key("DFF")) {
        let cause = "This file is skipped, because it is a DataFlux Func script.";
        let problem = Problem::new(&module.file, cause, "Serve it with --scripts.").at(line);
        return Some((problem, left_out::DATAFLUX));
    }
    let work = module.import_work.as_ref().filter(|_| in_folder)?;
    let cause = format!("This file is skipped, because importing it would run {}.", work.what);
    let fix =
        "Move that under `if __name__ == \"__main__\":`, or name the file itself as a source.";
    Some((Problem::new(&module.file, cause, fix).at(work.line), left_out::STARTS_WORK))
}
