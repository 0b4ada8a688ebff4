//! Picks the functions that `--functions` serves.

use std::{
    collections::{BTreeSet, HashMap},
    rc::Rc,
};

use functray_base::Problem;
use ruff_python_ast::{Expr, Operator, StmtFunctionDef};

use super::{
    expr::{dotted, items, last_part},
    function, left_out,
    marked::{self, Visibility},
    module::{Binding, Edit, Module},
    names::{Meaning, Names},
    schema::Schemas,
};
use crate::{LeftOut, Reading};

/// Each name repeats its function's description, so many would outgrow the file.
const MOST_NAMES: usize = 32;

/// What becomes of a public name.
enum Verdict {
    Serve(Rc<Module>, Rc<StmtFunctionDef>),
    LeaveOut(&'static str),
    /// Nobody would look for it here, as with a constant.
    Ignore,
}

pub fn read(module: &Rc<Module>, in_folder: bool, schemas: &mut Schemas) -> Reading {
    let mut reading = Reading::default();
    let skip = reason_to_skip(module, in_folder);
    let exported = exported_names(module, &mut schemas.names, &mut reading.problems);
    let own = module
        .bindings
        .iter()
        .filter(|(name, binding)| !name.starts_with('_') && !matches!(binding, Binding::Import(_)));
    let candidates: BTreeSet<_> =
        own.map(|(name, _)| name).chain(exported.iter().flatten()).collect();
    let mut name_counts = HashMap::new();
    for name in candidates {
        let line = line_of(name, module);
        let is_exported = exported.as_ref().is_none_or(|exported| exported.contains(name));
        let reason = match (judge(name, module, in_folder, &mut schemas.names), &skip) {
            (Verdict::Ignore, _) => continue,
            // A script's unmarked functions are its own business.
            (verdict, Some((_, left_out::DATAFLUX))) => match verdict {
                Verdict::Serve(_, function) if marked::mark_of(&function).is_some() => {
                    left_out::DATAFLUX
                }
                _ => continue,
            },
            (Verdict::Serve(..), _) if !is_exported => left_out::NOT_EXPORTED,
            (Verdict::LeaveOut(_), _) if !is_exported => continue,
            (Verdict::LeaveOut(reason), _) => reason,
            (Verdict::Serve(..), Some((_, reason))) => reason,
            (Verdict::Serve(home, function), None) => {
                let count = name_counts.entry(Rc::as_ptr(&function)).or_insert(0);
                *count += 1;
                if *count <= MOST_NAMES || function.name.as_str() == name {
                    let mut declaration = function::declare(name, &function, &home, schemas);
                    declaration.line = line;
                    reading.declarations.push(declaration);
                    continue;
                }
                left_out::TOO_MANY_NAMES
            }
        };
        reading.left_out.push(LeftOut { name: name.clone(), line, reason: reason.to_owned() });
    }
    if !matches!(skip, Some((_, left_out::DATAFLUX))) {
        add_unreachable(module, &mut reading);
    }
    reading.problems.extend(skip.map(|(problem, _)| problem));
    reading
}

fn judge(name: &str, module: &Rc<Module>, in_folder: bool, names: &mut Names) -> Verdict {
    let binding = module.bindings.get(name);
    let is_imported = matches!(binding, None | Some(Binding::Import(_)));
    match (names.meaning(module, name), binding) {
        // In a folder, what is only imported here is served, or reported, from its own file.
        _ if is_imported && in_folder => Verdict::Ignore,
        (Meaning::Function(home, function), _) => {
            if marked::visibility(&function, &home, names) != Visibility::Shown {
                return Verdict::Ignore;
            }
            left_out::by_decorator(&function, &home, names)
                .map_or(Verdict::Serve(home, function), Verdict::LeaveOut)
        }
        (Meaning::Class(..), _) => Verdict::LeaveOut(left_out::CLASS),
        (_, Some(Binding::Value(value) | Binding::Uncertain(value))) => {
            left_out::of_value(name, value, module).map_or(Verdict::Ignore, Verdict::LeaveOut)
        }
        (Meaning::Foreign(_), _) if last_part(name) != "__all__" => {
            Verdict::LeaveOut(left_out::FOREIGN)
        }
        _ => Verdict::Ignore,
    }
}

fn line_of(name: &str, module: &Module) -> usize {
    match module.bindings.get(name) {
        Some(Binding::Function(function)) => module.line_of(&function.name),
        Some(Binding::Class(class)) => module.line_of(&class.name),
        Some(Binding::Value(value) | Binding::Uncertain(value)) => module.line_of(&**value),
        _ => module.exports.first().map_or(1, |change| change.line),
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
fn reason_to_skip(module: &Module, in_folder: bool) -> Option<(Problem, &'static str)> {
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

/// The names in `__all__`, if the file has one.
fn exported_names(
    module: &Rc<Module>,
    names: &mut Names,
    problems: &mut Vec<Problem>,
) -> Option<BTreeSet<String>> {
    if module.exports.is_empty() {
        return None;
    }
    let mut public = BTreeSet::new();
    for change in &module.exports {
        let mut listed = Vec::new();
        if !list(&change.names, module, names, &mut listed) {
            let cause = "Part of __all__ is known only by running the file, so it is not served.";
            let fix = "Write the names in __all__ as plain strings.";
            problems.push(Problem::new(&module.file, cause, fix).at(change.line));
        }
        if change.edit == Edit::Replace && !listed.iter().any(|name| name == "__all__") {
            public.clear();
        }
        for name in listed {
            if change.edit == Edit::Remove {
                public.remove(&name)
            } else {
                public.insert(name)
            };
        }
    }
    Some(public)
}

/// Gathers the strings in an expression, and says whether it holds nothing else.
fn list(expr: &Expr, module: &Rc<Module>, names: &mut Names, listed: &mut Vec<String>) -> bool {
    match expr {
        Expr::Starred(starred) => list(&starred.value, module, names, listed),
        Expr::BinOp(sum) if sum.op == Operator::Add => {
            list(&sum.left, module, names, listed) & list(&sum.right, module, names, listed)
        }
        _ if let Some(items) = items(expr) => {
            items.iter().filter(|item| !list(item, module, names, listed)).count() == 0
        }
        // Another module's list names that module's functions.
        _ if let Some(name) = dotted(expr)
            && last_part(&name) == "__all__" =>
        {
            listed.push(name);
            true
        }
        _ => {
            let Some(value) = names.constant(module, expr) else { return false };
            let items = value.as_array().map_or(std::slice::from_ref(&value), Vec::as_slice);
            listed.extend(items.iter().filter_map(|item| item.as_str().map(str::to_owned)));
            true
        }
    }
}
