//! Picks the functions that `--scripts` serves: those marked `@DFF.API(...)`.

use std::{rc::Rc, time::Duration};

use functray_base::Problem;
use ruff_python_ast::{Expr, StmtFunctionDef};
use serde_json::Value;

use super::{
    expr::{head, keyword},
    function,
    module::{Binding, Module},
    names::Names,
    schema::Schemas,
};
use crate::{Declaration, Reading};

pub fn read(module: &Rc<Module>, schemas: &mut Schemas) -> Reading {
    let mut reading = Reading::default();
    for (name, function, mark) in functions(module) {
        let mut declaration = function::declare(name, function, module, schemas);
        match apply(mark, module, &mut schemas.names, &mut declaration) {
            Ok(()) => reading.declarations.push(declaration),
            Err((fault, fix)) => {
                let cause = format!("{name} is not served, because {fault}.");
                reading.problems.push(Problem::new(&module.file, cause, fix).at(declaration.line));
            }
        }
    }
    reading
}

pub fn functions(module: &Module) -> impl Iterator<Item = (&str, &StmtFunctionDef, &Expr)> {
    module.bindings.iter().filter_map(|(name, binding)| {
        let Binding::Function(function) = binding else { return None };
        let mut marks = function.decorator_list.iter().map(|decorator| &decorator.expression);
        let mark = marks.find(|mark| head(mark) == "DFF.API")?;
        Some((name.as_str(), &**function, mark))
    })
}

/// Rules go by category and tags, so a function whose own cannot be read is not served at all.
fn apply(
    mark: &Expr,
    module: &Rc<Module>,
    names: &mut Names,
    declaration: &mut Declaration,
) -> Result<(), (&'static str, &'static str)> {
    let Some(options) = mark.as_call_expr().map(|call| &call.arguments) else {
        return Err(("its @DFF.API has no parentheses", "Write @DFF.API('Title')."));
    };
    if options.keywords.iter().any(|option| option.arg.is_none()) {
        return Err(("its @DFF.API takes its options from **", "Write each option out."));
    }
    // An option that is None is absent. One that cannot be read is null, which suits none.
    let mut value_of = |option: Option<&Expr>| match names.constant(module, option?) {
        Some(Value::Null) => None,
        value => Some(value.unwrap_or_default()),
    };
    if let Some(Value::String(title)) = value_of(options.find_argument_value("title", 0)) {
        if declaration.description == function::default_description(&declaration.name) {
            declaration.description.clone_from(&title);
        }
        declaration.title = title;
    }
    if let Some(category) = value_of(keyword(options, "category")) {
        let fault = ("its category is not a plain string", "Write it as category='math'.");
        declaration.category = Some(serde_json::from_value(category).or(Err(fault))?);
    }
    if let Some(tags) = value_of(keyword(options, "tags")) {
        let fault = ("its tags are not a list of plain strings", "Write them as tags=['beta'].");
        declaration.tags = serde_json::from_value(tags).or(Err(fault))?;
    }
    if let Some(timeout) = value_of(keyword(options, "timeout")) {
        let fault =
            ("its timeout is not a plain number of seconds above 0", "Write it as timeout=30.");
        let seconds = timeout.as_f64().filter(|seconds| *seconds > 0.0).ok_or(fault)?;
        declaration.timeout = Some(Duration::try_from_secs_f64(seconds).or(Err(fault))?);
    }
    Ok(())
}
