//! Follows the parameters through a function's body, in the order that it runs.

use std::rc::Rc;

use ruff_python_ast::{
    CmpOp, Comprehension, Expr, Operator, Parameters, Pattern, Stmt, StmtFunctionDef,
    helpers::any_over_expr,
    visitor::{Visitor, walk_expr, walk_stmt},
};

use super::{
    CONVERTING, LIST, NONE, NUMBER, TEXT,
    scope::{Local, Origin, Scope},
};
use crate::{Kind, Kinds, python::module::imports_numpy};

#[derive(Clone, Copy, Default)]
pub struct Signs {
    pub kinds: Kinds,
    /// Something is done with it that means another thing, or nothing, for a NumPy array.
    pub needs_list: bool,
}

#[derive(Clone, Default)]
pub struct Uses {
    pub signs: Signs,
    pub calls: Vec<PassedOn>,
}

/// A parameter is given as it is to another function of the file.
#[derive(Clone)]
pub struct PassedOn {
    pub callee: Rc<StmtFunctionDef>,
    pub position: usize,
    pub keyword: Option<String>,
}

/// The uses of each parameter, by its index. Those of `*args` are of its items.
pub fn find(function: &StmtFunctionDef, scope: &mut Scope) -> Vec<Uses> {
    let list = &function.parameters;
    let mut finder = Finder {
        scope,
        uses: vec![Uses::default(); list.len()],
        rest: list.vararg.as_ref().map(|_| list.posonlyargs.len() + list.args.len()),
        hidden: Vec::new(),
    };
    finder.visit_body(&function.body);
    finder.uses
}

pub struct Finder<'s, 'm> {
    pub scope: &'s mut Scope<'m>,
    uses: Vec<Uses>,
    /// The index of `*args`.
    rest: Option<usize>,
    /// The names that hold a parameter again once the open blocks end.
    hidden: Vec<(String, Local)>,
}

impl Finder<'_, '_> {
    /// Notes that the expression must be of these kinds.
    pub fn expect(&mut self, expr: &Expr, kinds: Kinds) {
        match expr {
            _ if kinds.is_empty() => {}
            // `a + b` is a number only if both are.
            Expr::BinOp(sum) if sum.op == Operator::Add => {
                self.expect(&sum.left, kinds - CONVERTING);
                self.expect(&sum.right, kinds - CONVERTING);
            }
            Expr::If(choice) => {
                self.expect(&choice.body, kinds);
                self.expect(&choice.orelse, kinds);
            }
            _ => match self.scope.origin_of(expr) {
                Some(origin) if self.is_whole(origin) => {
                    self.uses[origin.parameter].signs.kinds |= kinds;
                }
                // An item that is text may be a letter of a text.
                Some(origin) if origin.is_item && kinds != TEXT => {
                    self.uses[origin.parameter].signs.kinds |= LIST;
                }
                _ => {}
            },
        }
    }

    pub fn expect_list(&mut self, expr: &Expr) {
        self.expect(expr, LIST);
        if let Some(uses) = self.uses_of(expr) {
            uses.signs.needs_list = true;
        }
    }

    /// Notes that the expression is compared with, or stands in for, a value of these kinds.
    pub fn expect_like(&mut self, expr: &Expr, kinds: Kinds) {
        self.expect(expr, kinds - CONVERTING - Kind::Array);
    }

    pub fn uses_of(&mut self, expr: &Expr) -> Option<&mut Uses> {
        let origin = self.scope.origin_of(expr).filter(|origin| self.is_whole(*origin))?;
        Some(&mut self.uses[origin.parameter])
    }

    /// Whether the value is one that an agent sends as an argument.
    fn is_whole(&self, origin: Origin) -> bool {
        origin.is_item == (self.rest == Some(origin.parameter))
    }

    fn assign(&mut self, target: &Expr, value: &Expr) {
        self.visit_expr(value);
        let local =
            Local { origin: self.scope.origin_of(value), kinds: self.scope.kinds_of(value) };
        match target {
            // After `x = parse(x)`, even in a branch, the uses of `x` may be of the new value.
            Expr::Name(name) if mentions(value, &name.id) => {
                self.scope.locals.insert(name.id.to_string(), local);
            }
            Expr::Name(name) => self.bind(&name.id, local),
            Expr::Tuple(_) | Expr::List(_) => {
                self.expect(value, LIST);
                self.visit_expr(target);
            }
            _ => self.visit_expr(target),
        }
    }

    fn bind(&mut self, name: &str, local: Local) {
        let before = self.scope.locals.insert(name.to_owned(), local);
        if let Some(before) = before.filter(|before| before.origin.is_some()) {
            self.hidden.push((name.to_owned(), before));
        }
    }

    /// For a branch that may not run, and for an inner scope.
    fn in_block(&mut self, visit: impl FnOnce(&mut Self)) {
        let start = self.hidden.len();
        visit(self);
        self.scope.locals.extend(self.hidden.drain(start..).rev());
    }

    fn iterate(&mut self, target: &Expr, over: &Expr) {
        self.visit_expr(over);
        let whole = self.scope.origin_of(over).filter(|origin| !origin.is_item);
        let origin = whole.map(|origin| Origin { is_item: true, ..origin });
        let callee = over.as_call_expr().and_then(|call| self.scope.library_name(&call.func));
        let kinds = if callee.as_deref() == Some("range") { NUMBER } else { NONE };
        match target {
            Expr::Name(name) => self.bind(&name.id, Local { origin, kinds }),
            _ => self.visit_expr(target),
        }
    }

    fn comprehend(&mut self, generators: &[Comprehension], results: &[&Expr]) {
        self.in_block(|finder| {
            for generator in generators {
                finder.iterate(&generator.target, &generator.iter);
                generator.ifs.iter().for_each(|test| finder.visit_expr(test));
            }
            results.iter().for_each(|result| finder.visit_expr(result));
        });
    }

    fn shadow(&mut self, parameters: &Parameters) {
        parameters.iter().for_each(|inner| self.bind(inner.name(), Local::default()));
    }

    /// `if x is None: x = 1.0` is a default.
    fn late_default(&mut self, test: &Expr, body: &[Stmt]) {
        if let Expr::Compare(test) = test
            && let ([CmpOp::Is], [Expr::NoneLiteral(_)]) = (&*test.ops, &*test.comparators)
            && let [Stmt::Assign(assign), ..] = body
            && self.scope.origin_of(&assign.targets[0]) == self.scope.origin_of(&test.left)
        {
            self.expect_like(&test.left, self.scope.kinds_of(&assign.value));
        }
    }

    fn match_with(&mut self, subject: &Expr, pattern: &Pattern) {
        match pattern {
            Pattern::MatchValue(case) => {
                self.expect_like(subject, self.scope.kinds_of(&case.value))
            }
            Pattern::MatchOr(any) => {
                any.patterns.iter().for_each(|one| self.match_with(subject, one))
            }
            _ => {}
        }
    }
}

impl Visitor<'_> for Finder<'_, '_> {
    fn visit_body(&mut self, body: &[Stmt]) {
        self.in_block(|finder| body.iter().for_each(|statement| finder.visit_stmt(statement)));
    }

    fn visit_stmt(&mut self, statement: &Stmt) {
        self.scope.has_numpy |= imports_numpy(statement);
        match statement {
            Stmt::Assign(assign) => {
                self.assign(&assign.targets[0], &assign.value);
                assign.targets[1..].iter().for_each(|target| self.visit_expr(target));
            }
            Stmt::AnnAssign(assign) if let Some(value) = &assign.value => {
                self.assign(&assign.target, value);
            }
            Stmt::AugAssign(assign) => {
                self.operation(&assign.target, assign.op, &assign.value);
                self.visit_expr(&assign.value);
                walk_expr(self, &assign.target);
            }
            Stmt::For(repeat) => self.in_block(|finder| {
                finder.iterate(&repeat.target, &repeat.iter);
                finder.visit_body(&repeat.body);
                finder.visit_body(&repeat.orelse);
            }),
            Stmt::If(branch) => {
                self.late_default(&branch.test, &branch.body);
                walk_stmt(self, statement);
            }
            Stmt::Match(choice) => {
                choice
                    .cases
                    .iter()
                    .for_each(|case| self.match_with(&choice.subject, &case.pattern));
                walk_stmt(self, statement);
            }
            Stmt::FunctionDef(inner) => {
                self.bind(&inner.name, Local::default());
                self.in_block(|finder| {
                    finder.shadow(&inner.parameters);
                    finder.visit_body(&inner.body);
                });
            }
            Stmt::ClassDef(_) => {}
            _ => walk_stmt(self, statement),
        }
    }

    fn visit_expr(&mut self, expr: &Expr) {
        match expr {
            Expr::Name(name) if name.ctx.is_store() => self.bind(&name.id, Local::default()),
            Expr::ListComp(each) => self.comprehend(&each.generators, &[&each.elt]),
            Expr::SetComp(each) => self.comprehend(&each.generators, &[&each.elt]),
            Expr::Generator(each) => self.comprehend(&each.generators, &[&each.elt]),
            Expr::DictComp(each) => self.comprehend(&each.generators, &[&each.value]),
            Expr::Lambda(inner) => self.in_block(|finder| {
                inner.parameters.iter().for_each(|parameters| finder.shadow(parameters));
                finder.visit_expr(&inner.body);
            }),
            _ => {
                self.operands(expr);
                walk_expr(self, expr);
            }
        }
    }
}

fn mentions(expr: &Expr, name: &str) -> bool {
    any_over_expr(expr, |part| part.as_name_expr().is_some_and(|own| own.id == name))
}
