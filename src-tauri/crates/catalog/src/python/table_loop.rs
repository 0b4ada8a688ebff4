//! Tells a top-level loop that only fills a table from one that does a script's work.

use ruff_python_ast::{Expr, ExprCall, Stmt, helpers::any_over_body};

use super::{
    expr::{dotted, head},
    module::{Binding, Module},
};

const QUIET_BUILTINS: [&str; 39] = [
    "abs",
    "all",
    "any",
    "bin",
    "bool",
    "bytearray",
    "bytes",
    "chr",
    "complex",
    "dict",
    "dir",
    "divmod",
    "enumerate",
    "float",
    "format",
    "frozenset",
    "getattr",
    "globals",
    "hasattr",
    "hex",
    "int",
    "isinstance",
    "len",
    "list",
    "max",
    "min",
    "ord",
    "pow",
    "range",
    "reversed",
    "round",
    "set",
    "sorted",
    "str",
    "sum",
    "tuple",
    "type",
    "vars",
    "zip",
];
const QUIET_METHODS: [&str; 22] = [
    "add",
    "append",
    "copy",
    "endswith",
    "extend",
    "format",
    "get",
    "index",
    "insert",
    "items",
    "join",
    "keys",
    "lower",
    "replace",
    "setdefault",
    "split",
    "splitlines",
    "startswith",
    "strip",
    "update",
    "upper",
    "values",
];
const QUIET_PACKAGES: [&str; 8] =
    ["cmath", "collections", "decimal", "fractions", "itertools", "math", "numpy", "re"];
/// These touch files or never end.
const LOUD_NAMES: [&str; 7] = ["count", "cycle", "load", "loadtxt", "save", "savetxt", "savez"];

pub fn only_fills_a_table(statement: &Stmt, module: &Module) -> bool {
    let is_loud = |expr: &Expr| expr.as_call_expr().is_some_and(|call| !is_quiet(call, module));
    is_plain(statement) && !any_over_body(std::slice::from_ref(statement), is_loud)
}

fn is_plain(statement: &Stmt) -> bool {
    let all_plain = |body: &[Stmt]| body.iter().all(is_plain);
    match statement {
        Stmt::For(repeat) => all_plain(&repeat.body) && all_plain(&repeat.orelse),
        // `while True:` and `while running:` wait for something.
        Stmt::While(repeat) => {
            repeat.test.is_compare_expr() && all_plain(&repeat.body) && all_plain(&repeat.orelse)
        }
        Stmt::If(branch) => {
            all_plain(&branch.body)
                && branch.elif_else_clauses.iter().all(|clause| all_plain(&clause.body))
        }
        Stmt::Assign(_) | Stmt::AugAssign(_) | Stmt::AnnAssign(_) | Stmt::Expr(_) => true,
        Stmt::Delete(_) | Stmt::Assert(_) | Stmt::Pass(_) | Stmt::Break(_) | Stmt::Continue(_) => {
            true
        }
        _ => false,
    }
}

fn is_quiet(call: &ExprCall, module: &Module) -> bool {
    let name = dotted(&call.func).unwrap_or_default();
    let first = name.split('.').next().unwrap_or_default();
    match (module.bindings.get(first), &*call.func) {
        (Some(Binding::Import(_)), _) => is_quiet_function(&name, module),
        (Some(Binding::Class(_)), Expr::Name(_)) => true,
        (_, Expr::Attribute(method)) => {
            // `session.get(...)` is no look-up, after `session = Session()`.
            let is_table = match module.bindings.get(first) {
                Some(Binding::Value(made)) if made.is_call_expr() => {
                    is_quiet_function(&head(made), module)
                }
                _ => true,
            };
            is_table && QUIET_METHODS.contains(&method.attr.as_str())
        }
        _ => is_quiet_function(&name, module),
    }
}

fn is_quiet_function(name: &str, module: &Module) -> bool {
    let (first, rest) = name.split_once('.').unwrap_or((name, ""));
    match module.bindings.get(first) {
        Some(Binding::Import(path)) => {
            let mut parts = path.split('.').chain(rest.split('.'));
            parts.next().is_some_and(|package| QUIET_PACKAGES.contains(&package))
                && !parts.any(|part| LOUD_NAMES.contains(&part))
        }
        Some(_) => false,
        None => QUIET_BUILTINS.contains(&name),
    }
}
