//! Picks the functions that `--scripts` serves: those marked `@DFF.API(...)`.

use std::{sync::Arc, time::Duration};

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
use crate::{Declaration, LeftOut, Reading};

pub fn read(module: &Arc<Module>, schemas: &mut Schemas) -> Reading {
    let mut reading = Reading::default();
    for (name, function, mark) in functions(module) {
        let visibility = visibility(function, module, &mut schemas.names);
        if visibility == Visibility::Hidden {
            continue;
        }
        let mut declaration = function::declare(name, function, module, schemas);
        let applied = match visibility {
            Visibility::Unknown => Err((
                "its @DFF.API may hide it, by options that are known only when it runs",
                "Write each option out, with a plain value.",
            )),
            _ => apply(mark, module, &mut schemas.names, &mut declaration),
        };
        let Err((fault, fix)) = applied else {
            reading.declarations.push(declaration);
            continue;
        };
        let line = declaration.line;
        let cause = format!("{name} is not served, because {fault}.");
        reading.problems.push(Problem::new(&module.file, cause, fix).at(line));
        if visibility == Visibility::Shown {
            let reason = format!("It is not served, because {fault}. {fix}");
            reading.left_out.push(LeftOut { name: name.to_owned(), line, reason });
        }
    }
    reading
}

/// An alias of a marked function is not itself marked.
pub fn functions(module: &Module) -> impl Iterator<Item = (&str, &StmtFunctionDef, &Expr)> {
    module.bindings.iter().filter_map(|(name, binding)| match binding {
        Binding::Function(function) if function.name.as_str() == name => {
            Some((name.as_str(), &**function, mark_of(function)?))
        }
        _ => None,
    })
}

pub fn mark_of(function: &StmtFunctionDef) -> Option<&Expr> {
    let mut marks = function.decorator_list.iter().map(|decorator| &decorator.expression);
    marks.find(|mark| matches!(&*head(mark), "DFF.API" | "DFF.api"))
}

/// Whether agents may hear of a function. They hear only of one that is known to be shown.
#[derive(Clone, Copy, PartialEq)]
pub enum Visibility {
    Shown,
    /// By `is_hidden`, or as an `integration`, which is for the DataFlux Func server to call.
    Hidden,
    Unknown,
}

pub fn visibility(
    function: &StmtFunctionDef,
    module: &Arc<Module>,
    names: &mut Names,
) -> Visibility {
    let Some(Expr::Call(mark)) = mark_of(function) else { return Visibility::Shown };
    let mut visibility = Visibility::Shown;
    for option in &mark.arguments.keywords {
        match option.arg.as_deref() {
            None => visibility = Visibility::Unknown,
            Some("is_hidden" | "integration") => match names.constant(module, &option.value) {
                None => visibility = Visibility::Unknown,
                Some(value) if value.is_null() || value == false || value == 0 => {}
                Some(_) => return Visibility::Hidden,
            },
            Some(_) => {}
        }
    }
    visibility
}

/// Rules go by category and tags, so a function whose own cannot be read is not served at all.
fn apply(
    mark: &Expr,
    module: &Arc<Module>,
    names: &mut Names,
    declaration: &mut Declaration,
) -> Result<(), (&'static str, &'static str)> {
    let Some(options) = mark.as_call_expr().map(|call| &call.arguments) else {
        return Err(("its @DFF.API has no parentheses", "Write @DFF.API('Title')."));
    };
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
    // Of two timeouts, the shorter would end the call.
    for timeout in
        ["timeout", "api_timeout"].into_iter().filter_map(|name| value_of(keyword(options, name)))
    {
        let fault =
            ("its timeout is not a plain number of seconds above 0", "Write it as timeout=30.");
        let seconds = timeout.as_f64().filter(|seconds| *seconds > 0.0).ok_or(fault)?;
        let timeout = Duration::try_from_secs_f64(seconds).or(Err(fault))?;
        declaration.timeout = Some(declaration.timeout.map_or(timeout, |other| other.min(timeout)));
    }
    Ok(())
}
