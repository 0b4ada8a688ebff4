//! What each name holds at a point in a function's body.

use std::{collections::HashMap, rc::Rc};

use ruff_python_ast::{
    AnyParameterRef, Expr, ExprBinOp, ExprCall, Number, Operator, StmtFunctionDef, UnaryOp,
};

use super::{
    BOOLEAN, CONVERTING, FLOAT, INTEGER, LIST, NONE, NUMBER, RECORD, TEXT,
    calls::{self, Convention},
};
use crate::{
    Kind, Kinds,
    python::{
        expr::{dotted, items},
        module::{Binding, Module, join},
    },
};

/// How far into an expression, and through constants, its kinds are looked for.
const DEEPEST: usize = 6;

#[derive(Clone, Copy, Default)]
pub struct Local {
    pub origin: Option<Origin>,
    pub kinds: Kinds,
}

/// The parameter that a value is, or is an item of.
#[derive(Clone, Copy, PartialEq)]
pub struct Origin {
    pub parameter: usize,
    pub is_item: bool,
}

pub struct Scope<'m> {
    pub has_numpy: bool,
    module: &'m Module,
    pub locals: HashMap<String, Local>,
}

impl<'m> Scope<'m> {
    pub fn new(module: &'m Module) -> Self {
        Self { has_numpy: module.has_numpy, module, locals: HashMap::new() }
    }

    pub fn add_parameter(&mut self, parameter: AnyParameterRef, index: usize, kinds: Kinds) {
        let origin = Some(Origin { parameter: index, is_item: false });
        let kinds = if parameter.is_variadic() { NONE } else { kinds };
        self.locals.insert(parameter.name().to_string(), Local { origin, kinds });
    }

    pub fn origin_of(&self, expr: &Expr) -> Option<Origin> {
        match expr {
            Expr::Name(name) => self.locals.get(name.id.as_str())?.origin,
            Expr::BoolOp(fallback) => self.origin_of(fallback.values.first()?),
            Expr::Subscript(part) if part.slice.is_slice_expr() => self.origin_of(&part.value),
            Expr::Subscript(item) => {
                let origin = self.origin_of(&item.value)?;
                let is_numbered = self.kinds_of(&item.slice).contains(Kind::Number);
                (is_numbered && !origin.is_item).then_some(Origin { is_item: true, ..origin })
            }
            _ => None,
        }
    }

    /// The function of this file that is called by this name.
    pub fn own_function(&self, callee: &Expr) -> Option<&'m Rc<StmtFunctionDef>> {
        if let Binding::Function(function) = self.global(callee)? { Some(function) } else { None }
    }

    /// The full name of a built-in or of something imported: `numpy.linalg.norm`.
    pub fn library_name(&self, expr: &Expr) -> Option<String> {
        let name = dotted(expr)?;
        let (first, rest) = name.split_once('.').unwrap_or((&name, ""));
        let exports = |package: &&String| calls::is_exported(package, first);
        let start = match self.module.bindings.get(first) {
            _ if self.locals.contains_key(first) => return None,
            Some(Binding::Import(path)) => path.clone(),
            Some(_) => return None,
            None if let Some(star) = self.module.star_imports.iter().take(16).find(exports) => {
                join(star, first)
            }
            // It is imported inside the function.
            None if first == "np" => "numpy".to_owned(),
            None => first.to_owned(),
        };
        Some(if rest.is_empty() { start } else { join(&start, rest) })
    }

    pub fn convention(&self, call: &ExprCall) -> Convention {
        match (self.library_name(&call.func), &*call.func) {
            (Some(name), _) => calls::of_function(&name),
            (None, Expr::Attribute(method)) => calls::of_method(&method.attr),
            _ => Convention::default(),
        }
    }

    /// The kinds of what `in` looks for here: the items of a list, or the keys of a dict.
    pub fn member_kinds(&self, container: &Expr) -> Kinds {
        let container = match self.global(container) {
            Some(Binding::Value(value)) => value,
            _ => container,
        };
        let members: Vec<&Expr> = match container {
            Expr::Dict(dict) => dict.iter_keys().take(16).flatten().collect(),
            _ if let Some(items) = items(container) => items.iter().take(16).collect(),
            _ => return self.kinds_of(container) & TEXT,
        };
        members.into_iter().flat_map(|member| self.kinds_of(member)).collect()
    }

    pub fn kinds_of(&self, expr: &Expr) -> Kinds {
        self.kinds_within(expr, DEEPEST)
    }

    fn kinds_within(&self, expr: &Expr, depth: usize) -> Kinds {
        let Some(depth) = depth.checked_sub(1) else { return NONE };
        match expr {
            Expr::NumberLiteral(number) => match number.value {
                Number::Int(_) => INTEGER,
                Number::Float(_) => FLOAT,
                Number::Complex { .. } => NUMBER,
            },
            Expr::BooleanLiteral(_) => BOOLEAN,
            Expr::StringLiteral(_) | Expr::FString(_) => TEXT,
            Expr::List(_) | Expr::Tuple(_) | Expr::ListComp(_) => LIST,
            Expr::Dict(_) | Expr::DictComp(_) => RECORD,
            Expr::UnaryOp(signed) if signed.op != UnaryOp::Not => {
                NUMBER | (self.kinds_within(&signed.operand, depth) & CONVERTING)
            }
            Expr::BinOp(operation) => self.kinds_of_result(operation, depth),
            Expr::Call(call) => self.convention(call).gives,
            Expr::Name(name) if let Some(local) = self.locals.get(name.id.as_str()) => local.kinds,
            _ if let Some(Binding::Value(value)) = self.global(expr) => {
                Self::new(self.module).kinds_within(value, depth)
            }
            _ => match self.library_name(expr).as_deref() {
                Some("math.pi" | "math.e" | "math.inf" | "numpy.pi" | "numpy.inf") => FLOAT,
                _ => NONE,
            },
        }
    }

    fn kinds_of_result(&self, operation: &ExprBinOp, depth: usize) -> Kinds {
        let left = self.kinds_within(&operation.left, depth);
        let either = left | self.kinds_within(&operation.right, depth);
        match operation.op {
            Operator::Add => either - CONVERTING,
            Operator::Mod => left - CONVERTING,
            Operator::Mult | Operator::Div if either.contains(Kind::Text) => TEXT,
            Operator::Mult if either.contains(Kind::List) => LIST,
            Operator::BitOr | Operator::BitAnd | Operator::BitXor => NONE,
            _ => NUMBER,
        }
    }

    fn global(&self, expr: &Expr) -> Option<&'m Binding> {
        let name = expr.as_name_expr()?.id.as_str();
        self.module.bindings.get(name).filter(|_| !self.locals.contains_key(name))
    }
}
