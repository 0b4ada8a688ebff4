//! What each operator and call shows of its operands.

use ruff_python_ast::{
    BoolOp, CmpOp, Expr, ExprCall, ExprCompare, ExprSubscript, InterpolatedElement, Operator,
    UnaryOp,
};

use super::{
    ARRAY, LIST, NONE, NUMBER, RECORD, TEXT, calls,
    uses::{Finder, PassedOn},
    words,
};
use crate::{
    Kind, Kinds,
    python::expr::{head, items, last_part},
};

impl Finder<'_, '_> {
    pub fn operands(&mut self, expr: &Expr) {
        match expr {
            Expr::BinOp(operation) => {
                self.operation(&operation.left, operation.op, &operation.right)
            }
            Expr::UnaryOp(signed) if matches!(signed.op, UnaryOp::USub | UnaryOp::UAdd) => {
                self.expect(&signed.operand, ARRAY);
            }
            Expr::BoolOp(any)
                if let (BoolOp::Or, [value, fallback]) = (any.op, &any.values[..])
                    && fallback.is_literal_expr() =>
            {
                self.expect_like(value, self.scope.kinds_of(fallback));
            }
            Expr::Compare(comparison) => self.comparison(comparison),
            Expr::Subscript(subscript) => self.subscript(subscript),
            Expr::Attribute(member) => {
                self.expect(&member.value, calls::owner_of(&member.attr, false))
            }
            Expr::Starred(spread) => self.expect(&spread.value, LIST),
            Expr::FString(text) => {
                let fields = text.value.elements().filter_map(|part| part.as_interpolation());
                for field in fields.filter(|field| formats_a_number(field)) {
                    self.expect(&field.expression, NUMBER);
                }
            }
            Expr::Call(call) => self.call(call),
            _ => {}
        }
    }

    pub fn operation(&mut self, left: &Expr, operator: Operator, right: &Expr) {
        let kinds = [left, right].map(|side| self.scope.kinds_of(side));
        for (side, other) in [(left, kinds[1]), (right, kinds[0])] {
            // A value that may be either, as in `tolerance="auto"`, shows nothing.
            let other = if other.contains(Kind::Number) && other.contains(Kind::Text) {
                NONE
            } else {
                other
            };
            let is_number = other.contains(Kind::Number);
            let expected = match operator {
                Operator::Add if other == LIST => {
                    self.expect_list(side);
                    continue;
                }
                // Paths are joined with `/`.
                Operator::Add | Operator::Div if other == TEXT => TEXT,
                Operator::Add if !is_number => NONE,
                Operator::Mult if other == TEXT || other == LIST => NUMBER,
                // `%` also fills in a format.
                Operator::Mod if !is_number || kinds[0].contains(Kind::Text) => NONE,
                Operator::Mult | Operator::Div if self.scope.kinds_of(side) == TEXT => NONE,
                Operator::BitOr | Operator::BitAnd | Operator::BitXor => other & NUMBER,
                _ => ARRAY,
            };
            self.expect(side, expected);
        }
    }

    fn comparison(&mut self, comparison: &ExprCompare) {
        let mut left = &*comparison.left;
        for (operator, right) in comparison.ops.iter().zip(&comparison.comparators) {
            if matches!(operator, CmpOp::In | CmpOp::NotIn) {
                self.expect_like(left, self.scope.member_kinds(right));
            } else {
                self.compared(left, *operator, right);
                self.compared(right, *operator, left);
            }
            left = right;
        }
    }

    fn compared(&mut self, side: &Expr, operator: CmpOp, other: &Expr) {
        let is_ordering = matches!(operator, CmpOp::Lt | CmpOp::LtE | CmpOp::Gt | CmpOp::GtE);
        match self.scope.kinds_of(other) {
            kinds if kinds == LIST => self.expect_list(side),
            kinds if is_ordering && kinds.contains(Kind::Number) => self.expect(side, ARRAY),
            kinds => self.expect_like(side, kinds),
        }
    }

    fn subscript(&mut self, subscript: &ExprSubscript) {
        let (container, index) = (&*subscript.value, &*subscript.slice);
        match index {
            Expr::Tuple(_) | Expr::Compare(_) => self.expect(container, ARRAY),
            Expr::StringLiteral(_) => self.expect(container, RECORD),
            // Pandas also slices by labels.
            Expr::Slice(slice) if last_part(&head(container)) != "loc" => {
                for bound in [&slice.lower, &slice.upper, &slice.step].into_iter().flatten() {
                    self.expect(bound, NUMBER);
                }
            }
            _ => self.key(container, index),
        }
    }

    fn key(&mut self, container: &Expr, key: &Expr) {
        match self.scope.kinds_of(container) {
            kinds if kinds == LIST || kinds == TEXT => self.expect(key, NUMBER),
            kinds if kinds == RECORD => self.expect_like(key, self.scope.member_kinds(container)),
            _ => {}
        }
    }

    fn call(&mut self, call: &ExprCall) {
        // After `*items`, positions are not known.
        let positional = || call.arguments.args.iter().take_while(|item| !item.is_starred_expr());
        for (argument, kinds) in positional().zip(self.scope.convention(call).takes) {
            self.expect(argument, *kinds);
        }
        for spread in call.arguments.keywords.iter().filter(|keyword| keyword.arg.is_none()) {
            self.expect(&spread.value, RECORD);
        }
        if let Some(callee) = self.scope.own_function(&call.func) {
            let places = callee.parameters.posonlyargs.len() + callee.parameters.args.len();
            let by_position = positional().take(places).map(|value| (value, None));
            let keywords = call.arguments.keywords.iter();
            let by_name =
                keywords.filter_map(|own| Some((&own.value, Some(own.arg.as_ref()?.to_string()))));
            for (position, (value, keyword)) in by_position.chain(by_name).enumerate() {
                if let Some(uses) = self.uses_of(value) {
                    uses.calls.push(PassedOn { callee: callee.clone(), position, keyword });
                }
            }
        } else if let Expr::Attribute(method) = &*call.func {
            match calls::owner_of(&method.attr, true) {
                kinds if kinds == LIST => self.expect_list(&method.value),
                kinds => self.expect(&method.value, kinds),
            }
            if let ("get", Some(key)) = (method.attr.as_str(), positional().next()) {
                self.key(&method.value, key);
            }
        } else if let Some(name) = self.scope.library_name(&call.func) {
            self.builtin(&name, &call.arguments.args);
        }
    }

    fn builtin(&mut self, name: &str, arguments: &[Expr]) {
        match (name, arguments) {
            ("isinstance", [value, types]) => {
                let types = items(types).unwrap_or(std::slice::from_ref(types));
                let kinds: Kinds =
                    types.iter().flat_map(|name| words::kinds(&head(name), true)).collect();
                // Code that asks for a list, and not for an array, would not know an array for one.
                if kinds.contains(Kind::List) && !kinds.contains(Kind::Array) {
                    self.expect_list(value);
                }
                self.expect_like(value, kinds);
            }
            ("min" | "max", [_, _, ..]) => {
                let kinds: Kinds =
                    arguments.iter().flat_map(|one| self.scope.kinds_of(one)).collect();
                arguments.iter().for_each(|one| self.expect(one, kinds & NUMBER));
            }
            // These give the same for `5` and for `"5"`.
            ("float" | "int", [value]) => self.expect(value, NUMBER),
            ("int", [digits, _]) | ("ord", [digits]) => self.expect(digits, TEXT),
            _ => {}
        }
    }
}

/// As `f"{x:.2f}"` does.
fn formats_a_number(field: &InterpolatedElement) -> bool {
    let last = field.format_spec.as_ref().and_then(|format| format.elements.last()?.as_literal());
    last.is_some_and(|format| format.value.ends_with(['d', 'e', 'f', 'g']))
}
