//! Says why something that looks like a function is not served.

use std::{
    collections::HashSet,
    sync::{Arc, LazyLock},
};

use regex::Regex;
use ruff_python_ast::{Expr, Stmt, StmtFunctionDef};

use super::{
    Serve,
    attributes::has_decorator,
    expr::{dotted, head, is_named, last_part},
    module::{Binding, Module},
    names::Names,
};
use crate::LeftOut;

pub const EXCEPTION: &str = "It is an exception, which code raises.";
pub const ENUM: &str = "It is an enum. Where a parameter takes one, pass a member's value.";
pub const TYPED_DICT: &str = "It is a TypedDict. Where a parameter takes one, pass a JSON object.";
pub const PROTOCOL: &str = "It is a protocol, which only describes other classes.";
pub const NESTED: &str = "It is a class within a class. Move it to the top level of its file.";
pub const MODULE: &str = "It is a module. To serve it, add it as a source with --module.";
pub const NOT_PLAIN: &str = "Its source has classes turned off, which also leaves out lambdas, most \
    second names and files with a top-level loop. To serve it, add the source again with --classes true.";
pub const SCRIPT: &str = "Its file defines no public function. Put the work in a function.";
pub const NOT_EXPORTED: &str = "It is not in its file's __all__.";
pub const GUARDED: &str =
    "It is defined under `if __name__ == \"__main__\":`, which an import skips.";
pub const FOREIGN: &str = "It stands for something that its file does not define, such as compiled \
    code. If that is a function, call it from a def.";
pub const TOO_MANY_NAMES: &str = "It is one of too many names for the same function.";
pub const STARTS_WORK: &str = "Its file is skipped, because importing it would start work.";
pub const DATAFLUX: &str = "Its file is a DataFlux Func script, which needs --scripts.";
const MARKS: [&str; 2] = ["@DFF.API", "@DFF.api"];
const MADE: &str =
    "It is made when its file runs, so its parameters cannot be read. Call it from a def.";
const UNCERTAIN: &str =
    "Which function it stands for is known only when its file runs. Call it from a def.";

/// Some decorators turn a function into a thing that no tool call could use.
pub fn by_decorator(
    function: &StmtFunctionDef,
    module: &Arc<Module>,
    names: &mut Names,
) -> Option<&'static str> {
    function.decorator_list.iter().find_map(|decorator| {
        let name = names.foreign(module, &head(&decorator.expression));
        let of_own_group = matches!(name.split_once('.'), Some((group, "command" | "group"))
            if matches!(module.bindings.get(group), Some(Binding::Function(_))));
        if name.starts_with("click.") || of_own_group {
            Some("It is a Click command. Move its work into a plain function.")
        } else if name.ends_with("contextmanager") {
            Some("It is a context manager, which only a `with` statement can use.")
        } else {
            (name == "pytest.fixture").then_some("It is a pytest fixture.")
        }
    })
}

pub fn of_method(
    method: &StmtFunctionDef,
    module: &Arc<Module>,
    names: &mut Names,
) -> Option<&'static str> {
    if method.parameters.is_empty() && !has_decorator(method, "staticmethod") {
        return Some("It has no parameter for its object. Add `self`, or mark it @staticmethod.");
    }
    by_decorator(method, module, names)
}

/// Nothing for a value that shows no sign of being a function.
pub fn of_value(name: &str, value: &Expr, module: &Module) -> Option<&'static str> {
    let function = |expr: &Expr| match module.bindings.get(&dotted(expr)?)? {
        Binding::Function(function) => Some(function),
        _ => None,
    };
    let is_function = |expr: &Expr| expr.is_lambda_expr() || function(expr).is_some();
    match value {
        Expr::Call(call) => {
            let wraps = matches!(&*call.arguments.args, [inner] if is_function(inner));
            let is_made = function(&call.func)
                .is_some_and(|maker| returns_function(maker) || runs_code(maker));
            (wraps || is_made || is_named(value, "partial")).then_some(MADE)
        }
        Expr::If(choice) if is_function(&choice.body) => Some(UNCERTAIN),
        _ if is_function(value) => Some(UNCERTAIN),
        // `root = math.sqrt`, but not `PI = math.pi`.
        Expr::Name(_) | Expr::Attribute(_) => {
            let target = dotted(value)?;
            let is_literal = matches!(module.bindings.get(&target),
                Some(Binding::Value(own)) if own.is_literal_expr());
            let is_constant = !name.starts_with(char::is_lowercase)
                || target.contains("constants.")
                || matches!(last_part(&target), "pi" | "e" | "inf" | "nan")
                || is_literal;
            (!is_constant).then_some(FOREIGN)
        }
        _ => None,
    }
}

fn returns_function(maker: &StmtFunctionDef) -> bool {
    match &maker.body[..] {
        [.., Stmt::FunctionDef(_), Stmt::Return(_)] => true,
        [.., Stmt::Return(last)] => last.value.as_deref().is_some_and(Expr::is_lambda_expr),
        _ => false,
    }
}

/// A maker that writes its function as text.
fn runs_code(maker: &StmtFunctionDef) -> bool {
    let mut statements = maker.body.iter().filter_map(Stmt::as_expr_stmt);
    statements.any(|statement| head(&statement.value) == "exec")
}

/// The functions of a file that does not parse, as far as its lines show them.
pub fn of_broken_file(text: &str, serve: Serve) -> Vec<LeftOut> {
    static DEFINITION: LazyLock<Regex> = LazyLock::new(|| {
        Regex::new(r"^\u{feff}?(?:async +def|def|class) +(\w+)").expect("the pattern is valid")
    });
    let only_marked = serve == Serve::Marked || MARKS.iter().any(|it| text.contains(it));
    let mut seen = HashSet::new();
    let mut left_out = Vec::new();
    // The lines from the last `@DFF.API`, unless a definition has followed it.
    let mut mark = String::new();
    for (line, number) in text.lines().zip(1..) {
        let Some(name) = DEFINITION.captures(line).and_then(|found| found.get(1)) else {
            if !mark.is_empty() || MARKS.iter().any(|it| line.starts_with(it)) {
                mark.push_str(line);
            }
            continue;
        };
        let mark = std::mem::take(&mut mark);
        let may_be_hidden =
            ["is_hidden", "integration", "**"].iter().any(|word| mark.contains(word));
        let is_public =
            if only_marked { !mark.is_empty() } else { !name.as_str().starts_with('_') };
        if is_public && !may_be_hidden && seen.insert(name.as_str()) {
            let reason = "Its file has a syntax error.".to_owned();
            left_out.push(LeftOut { name: name.as_str().to_owned(), line: number, reason });
        }
    }
    left_out
}
