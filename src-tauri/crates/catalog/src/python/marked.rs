//! Picks the functions that `--scripts` serves: those marked `@DFF.API(...)`.

use std::{rc::Rc, time::Duration};

use functray_base::Problem;
use serde_json::Value;

use super::{
    expr::Expr,
    function,
    module::{Binding, Function, Module},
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
                reading.problems.push(Problem::new(&module.file, cause, fix).at(function.line));
            }
        }
    }
    reading
}

pub fn functions(module: &Module) -> impl Iterator<Item = (&str, &Function, &Expr)> {
    module.bindings.iter().filter_map(|(name, binding)| {
        let Binding::Function(function) = binding else { return None };
        let mark = function.decorators.iter().find(|decorator| decorator.head() == "DFF.API")?;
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
    let Expr::Call(options) = mark else {
        return Err(("its @DFF.API has no parentheses", "Write @DFF.API('Title')."));
    };
    if options.keyword("").is_some() {
        return Err(("its @DFF.API takes its options from **", "Write each option out."));
    }
    // An option that is None is absent. One that cannot be read is null, which suits none.
    let mut value_of = |option: Option<&Expr>| match names.constant(module, option?) {
        Some(Value::Null) => None,
        value => Some(value.unwrap_or_default()),
    };
    if let Some(Value::String(title)) = value_of(options.first_or("title")) {
        if declaration.description == function::default_description(&declaration.name) {
            declaration.description.clone_from(&title);
        }
        declaration.title = title;
    }
    if let Some(category) = value_of(options.keyword("category")) {
        let fault = ("its category is not a plain string", "Write it as category='math'.");
        declaration.category = Some(serde_json::from_value(category).or(Err(fault))?);
    }
    if let Some(tags) = value_of(options.keyword("tags")) {
        let fault = ("its tags are not a list of plain strings", "Write them as tags=['beta'].");
        declaration.tags = serde_json::from_value(tags).or(Err(fault))?;
    }
    if let Some(timeout) = value_of(options.keyword("timeout")) {
        let fault =
            ("its timeout is not a plain number of seconds above 0", "Write it as timeout=30.");
        let seconds = timeout.as_f64().filter(|seconds| *seconds > 0.0).ok_or(fault)?;
        declaration.timeout = Some(Duration::try_from_secs_f64(seconds).or(Err(fault))?);
    }
    Ok(())
}
