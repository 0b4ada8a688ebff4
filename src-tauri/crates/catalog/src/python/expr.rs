//! Reads the few kinds of expression that hints, defaults and decorators are made of.

use ruff_python_ast::{
    Arguments, Expr, FStringPart, Number, Operator, Stmt, UnaryOp,
    helpers::{is_const_false, map_callable, map_subscript},
    name::UnqualifiedName,
};
use serde_json::Value;

/// A name with its dots: `np.ndarray`.
pub fn dotted(expr: &Expr) -> Option<String> {
    UnqualifiedName::from_expr(expr).map(|name| name.to_string())
}

/// The name in `name`, `name[...]` and `name(...)`, or else nothing.
pub fn head(expr: &Expr) -> String {
    dotted(map_subscript(map_callable(expr))).unwrap_or_default()
}

pub fn last_part(dotted: &str) -> &str {
    dotted.rsplit('.').next().unwrap_or(dotted)
}

/// Whether the head is this name, in whatever module.
pub fn is_named(expr: &Expr, name: &str) -> bool {
    last_part(&head(expr)) == name
}

/// The items of a list, a tuple or a set.
pub fn items(expr: &Expr) -> Option<&[Expr]> {
    match expr {
        Expr::List(list) => Some(&list.elts),
        Expr::Tuple(tuple) => Some(&tuple.elts),
        Expr::Set(set) => Some(&set.elts),
        _ => None,
    }
}

/// What is between the brackets of `name[...]`.
pub fn type_arguments(hint: &Expr) -> &[Expr] {
    let Expr::Subscript(subscript) = hint else { return &[] };
    let only = std::slice::from_ref(&*subscript.slice);
    subscript.slice.as_tuple_expr().map_or(only, |tuple| &tuple.elts)
}

pub fn keyword<'a>(arguments: &'a Arguments, name: &str) -> Option<&'a Expr> {
    arguments.find_keyword(name).map(|keyword| &keyword.value)
}

pub fn string(expr: &Expr) -> Option<&str> {
    expr.as_string_literal_expr().map(|literal| literal.value.to_str())
}

/// The string that these statements start with.
pub fn docstring(body: &[Stmt]) -> &str {
    body.first().and_then(|first| string(&first.as_expr_stmt()?.value)).unwrap_or_default()
}

pub fn is_false(expr: Option<&Expr>) -> bool {
    expr.is_some_and(is_const_false)
}

/// The value of `None`, a bool, a number or a string.
pub fn literal(expr: &Expr) -> Option<Value> {
    match expr {
        Expr::NoneLiteral(_) => Some(Value::Null),
        Expr::BooleanLiteral(literal) => Some(literal.value.into()),
        Expr::StringLiteral(literal) => Some(literal.value.to_str().into()),
        Expr::FString(text) => {
            let parts = text.value.as_slice();
            let [FStringPart::FString(only)] = parts else { return None };
            let plain = only.elements.iter().map(|part| Some(&*part.as_literal()?.value));
            plain.collect::<Option<String>>().map(Value::from)
        }
        Expr::NumberLiteral(literal) => match &literal.value {
            Number::Int(whole) => whole.as_i64().map(Value::from),
            Number::Float(real) => serde_json::Number::from_f64(*real).map(Value::Number),
            Number::Complex { .. } => None,
        },
        Expr::UnaryOp(signed) => match (signed.op, literal(&signed.operand)?) {
            (UnaryOp::UAdd, number @ Value::Number(_)) => Some(number),
            (UnaryOp::USub, number) if number.is_f64() => Some((-number.as_f64()?).into()),
            (UnaryOp::USub, number) => number.as_i64()?.checked_neg().map(Value::from),
            _ => None,
        },
        // As in `timeout=5 * 60`.
        Expr::BinOp(product) if product.op == Operator::Mult => {
            let left = literal(&product.left)?.as_i64()?;
            left.checked_mul(literal(&product.right)?.as_i64()?).map(Value::from)
        }
        _ => None,
    }
}
