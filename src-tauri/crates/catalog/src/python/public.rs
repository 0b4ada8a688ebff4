//! Picks the functions that `--functions` serves.

use std::{collections::BTreeSet, rc::Rc};

use functray_base::Problem;
use ruff_python_ast::{Expr, Operator, StmtFunctionDef};

use super::{
    expr::{dotted, head, items, last_part},
    function, marked,
    module::{Binding, Edit, Module},
    names::{Meaning, Names},
    schema::Schemas,
};
use crate::Reading;

pub fn read(module: &Rc<Module>, in_folder: bool, schemas: &mut Schemas) -> Reading {
    let mut reading = Reading::default();
    if let Some(problem) = reason_to_skip(module, in_folder) {
        reading.problems.push(problem);
        return reading;
    }
    for name in public_names(module, &mut schemas.names, &mut reading.problems) {
        // In a folder, a function that is only imported here is served from its own file.
        if let Meaning::Function(home, function) = schemas.names.meaning(module, &name)
            && (Rc::ptr_eq(&home, module) || !in_folder)
            && stays_a_function(&function, &home, &mut schemas.names)
        {
            let mut declaration = function::declare(&name, &function, &home, schemas);
            if !Rc::ptr_eq(&home, module) {
                declaration.line = module.exports.first().map_or(1, |change| change.line);
            }
            reading.declarations.push(declaration);
        }
    }
    reading
}

fn reason_to_skip(module: &Module, in_folder: bool) -> Option<Problem> {
    let marked =
        marked::functions(module).map(|(_, function, _)| module.line_of(&function.name)).min();
    if let Some(line) = marked.filter(|_| !module.bindings.contains_key("DFF")) {
        let cause = "This file is skipped, because it is a DataFlux Func script.";
        return Some(Problem::new(&module.file, cause, "Serve it with --scripts.").at(line));
    }
    let work = module.import_work.as_ref().filter(|_| in_folder)?;
    let cause = format!("This file is skipped, because importing it would run {}.", work.what);
    let fix =
        "Move that under `if __name__ == \"__main__\":`, or name the file itself as a source.";
    Some(Problem::new(&module.file, cause, fix).at(work.line))
}

fn public_names(
    module: &Rc<Module>,
    names: &mut Names,
    problems: &mut Vec<Problem>,
) -> BTreeSet<String> {
    if module.exports.is_empty() {
        let defined =
            module.bindings.iter().filter(|(_, binding)| matches!(binding, Binding::Function(_)));
        return defined
            .map(|(name, _)| name.clone())
            .filter(|name| !name.starts_with('_'))
            .collect();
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
    public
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

/// Some decorators turn a function into a thing that no tool call could use.
fn stays_a_function(function: &StmtFunctionDef, module: &Rc<Module>, names: &mut Names) -> bool {
    function.decorator_list.iter().all(|decorator| {
        let name = names.foreign(module, &head(&decorator.expression));
        !(name.starts_with("click.")
            || name.ends_with("contextmanager")
            || name == "pytest.fixture")
    })
}
