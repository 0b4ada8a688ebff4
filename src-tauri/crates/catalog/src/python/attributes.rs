//! What a class's body defines.

use std::collections::HashMap;

use ruff_python_ast::{
    Expr, Stmt, StmtClassDef, StmtFunctionDef,
    statement_visitor::{StatementVisitor, walk_stmt},
};

use super::expr::{dotted, head, is_named, last_part};

#[derive(Clone, Copy)]
pub enum Attribute<'c> {
    Method(&'c StmtFunctionDef),
    /// A property or any other value.
    Value,
    NestedClass,
}

/// In the order that they are first defined, each with its last meaning.
#[derive(Default)]
pub struct Attributes<'c> {
    pub all: Vec<(&'c str, Attribute<'c>)>,
    positions: HashMap<&'c str, usize>,
}

impl<'c> Attributes<'c> {
    pub fn of(class: &'c StmtClassDef) -> Self {
        let mut attributes = Self::default();
        attributes.visit_body(&class.body);
        attributes
    }

    pub fn method(&self, name: &str) -> Option<&'c StmtFunctionDef> {
        match self.all[*self.positions.get(name)?] {
            (_, Attribute::Method(method)) => Some(method),
            _ => None,
        }
    }

    /// Those that `__init__` gives the object.
    pub fn set_by_constructor(&self) -> Vec<&'c str> {
        let Some(constructor) = self.method("__init__") else { return Vec::new() };
        let Some(object) = constructor.parameters.iter().next() else { return Vec::new() };
        let mut assignments = Assignments { object: object.name(), names: Vec::new() };
        assignments.visit_body(&constructor.body);
        assignments.names
    }

    fn define(&mut self, name: &'c str, attribute: Attribute<'c>) {
        let position = *self.positions.entry(name).or_insert(self.all.len());
        match self.all.get_mut(position) {
            Some(earlier) => earlier.1 = attribute,
            None => self.all.push((name, attribute)),
        }
    }

    fn assign(&mut self, target: &'c Expr, value: Option<&Expr>) {
        let Expr::Name(target) = target else { return };
        let aliased = value.and_then(dotted).and_then(|other| self.method(&other));
        self.define(&target.id, aliased.map_or(Attribute::Value, Attribute::Method));
    }
}

impl<'c> StatementVisitor<'c> for Attributes<'c> {
    fn visit_stmt(&mut self, statement: &'c Stmt) {
        match statement {
            Stmt::FunctionDef(function) if has_decorator(function, "overload") => {}
            Stmt::FunctionDef(function) if is_property(function) => {
                self.define(&function.name, Attribute::Value);
            }
            Stmt::FunctionDef(function) => self.define(&function.name, Attribute::Method(function)),
            Stmt::ClassDef(class) => self.define(&class.name, Attribute::NestedClass),
            Stmt::Assign(assign) => {
                assign.targets.iter().for_each(|target| self.assign(target, Some(&assign.value)));
            }
            Stmt::AnnAssign(assign) => self.assign(&assign.target, assign.value.as_deref()),
            _ => walk_stmt(self, statement),
        }
    }
}

pub fn has_decorator(function: &StmtFunctionDef, name: &str) -> bool {
    function.decorator_list.iter().any(|decorator| is_named(&decorator.expression, name))
}

/// Libraries have their own kinds, such as `cached_property` and `cache_readonly`.
fn is_property(function: &StmtFunctionDef) -> bool {
    function.decorator_list.iter().any(|decorator| {
        let name = last_part(&head(&decorator.expression)).to_lowercase();
        name.ends_with("property")
            || name.ends_with("readonly")
            || matches!(name.as_str(), "getter" | "setter" | "deleter")
    })
}

struct Assignments<'c> {
    object: &'c str,
    names: Vec<&'c str>,
}

impl<'c> Assignments<'c> {
    fn add(&mut self, target: &'c Expr) {
        match target {
            Expr::Tuple(targets) => targets.iter().for_each(|target| self.add(target)),
            Expr::Attribute(field) if dotted(&field.value).as_deref() == Some(self.object) => {
                self.names.push(&field.attr);
            }
            _ => {}
        }
    }
}

impl<'c> StatementVisitor<'c> for Assignments<'c> {
    fn visit_stmt(&mut self, statement: &'c Stmt) {
        match statement {
            Stmt::Assign(assign) => assign.targets.iter().for_each(|target| self.add(target)),
            Stmt::AnnAssign(assign) => self.add(&assign.target),
            Stmt::FunctionDef(_) | Stmt::ClassDef(_) => {}
            _ => walk_stmt(self, statement),
        }
    }
}
