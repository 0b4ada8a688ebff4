//! Finds the work that merely importing a file would start.

use ruff_python_ast::{
    BoolOp, CmpOp, Expr, Stmt,
    helpers::any_over_expr,
    visitor::{Visitor, walk_elif_else_clause, walk_expr, walk_stmt},
};
use ruff_text_size::Ranged;

use super::{
    expr::{dotted, head, string},
    module::{Binding, Module},
    table_loop::only_fills_a_table,
};

pub struct ImportWork {
    pub line: usize,
    /// Follows "Importing this file would run ".
    pub what: String,
}

/// Sets the module's `import_work` and `fills_a_table`.
pub fn find(suite: &[Stmt], module: &mut Module) {
    let mut search = Search { module, found: None, fills_a_table: false };
    search.visit_body(suite);
    let Search { found, fills_a_table, .. } = search;
    module.import_work = found;
    module.fills_a_table = fills_a_table;
}

pub fn is_main_guard(test: &Expr) -> bool {
    match test {
        Expr::BoolOp(all) if all.op == BoolOp::And => all.values.iter().any(is_main_guard),
        Expr::Compare(comparison) => {
            matches!(*comparison.ops, [CmpOp::Eq | CmpOp::Is | CmpOp::In])
                && any_over_expr(test, |part| dotted(part).as_deref() == Some("__name__"))
                && any_over_expr(test, |part| string(part) == Some("__main__"))
        }
        _ => false,
    }
}

struct Search<'m> {
    module: &'m Module,
    found: Option<ImportWork>,
    fills_a_table: bool,
}

impl Visitor<'_> for Search<'_> {
    fn visit_stmt(&mut self, statement: &Stmt) {
        match statement {
            Stmt::FunctionDef(_) | Stmt::ClassDef(_) => {}
            Stmt::If(branch) if is_main_guard(&branch.test) => {
                for clause in &branch.elif_else_clauses {
                    walk_elif_else_clause(self, clause);
                }
            }
            Stmt::For(_) | Stmt::While(_) if only_fills_a_table(statement, self.module) => {
                self.fills_a_table = true;
            }
            Stmt::For(_) | Stmt::While(_) => self.note(statement, "a loop".to_owned()),
            Stmt::Expr(alone) if let Some(method) = self.own_method(&alone.value) => {
                self.note(statement, method);
            }
            _ => walk_stmt(self, statement),
        }
    }

    fn visit_expr(&mut self, expr: &Expr) {
        match expr {
            Expr::Lambda(_) => {}
            Expr::Call(call)
                if let Expr::Name(name) = &*call.func
                    && let Some(Binding::Function(_)) = self.module.bindings.get(&*name.id) =>
            {
                self.note(expr, format!("{}()", name.id));
            }
            _ => walk_expr(self, expr),
        }
    }
}

impl Search<'_> {
    fn note(&mut self, node: impl Ranged, what: String) {
        self.found.get_or_insert(ImportWork { line: self.module.line_of(node), what });
    }

    /// `Rig().run()`, or `rig.run()` after `rig = Rig()`.
    fn own_method(&self, call: &Expr) -> Option<String> {
        let method = call.as_call_expr()?.func.as_attribute_expr()?;
        let class = match self.module.bindings.get(&head(&method.value))? {
            Binding::Value(made) if made.is_call_expr() => head(made),
            _ if method.value.is_call_expr() => head(&method.value),
            _ => return None,
        };
        let is_own = matches!(self.module.bindings.get(&class)?, Binding::Class(_));
        is_own.then(|| format!("{class}.{}()", method.attr))
    }
}
