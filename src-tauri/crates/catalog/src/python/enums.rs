//! The members of an enum, as JSON spells them.

use std::rc::Rc;

use ruff_python_ast::{Expr, Stmt, StmtClassDef};
use serde_json::Value;

use super::{
    expr::{head, is_named, last_part, literal},
    module::Module,
    names::{Meaning, Names},
};

/// A longer list would not help an agent. The worker still checks the value.
const MOST_MEMBERS: usize = 500;

impl Names {
    /// Each member's name and what stands for it: its value, or its name where JSON has no plain
    /// spelling of the value. Nothing for a class that is no enum, or is a set of flags.
    pub fn enum_members(
        &mut self,
        module: &Rc<Module>,
        class: &StmtClassDef,
    ) -> Option<Vec<(String, Value)>> {
        if class.body.len() > MOST_MEMBERS {
            return None;
        }
        let base = self.enum_base(module, class, 0)?;
        let mut last_number = 0_i64;
        let mut members = Vec::new();
        let assigned = class.body.iter().filter_map(assignment);
        for (name, value) in assigned.filter(|(name, _)| !name.starts_with('_')) {
            let value = match literal(value) {
                Some(value) if !value.is_null() => value,
                _ if value.is_call_expr() && is_named(value, "auto") => match base.as_str() {
                    "StrEnum" => name.to_lowercase().into(),
                    "Enum" | "IntEnum" => last_number.saturating_add(1).into(),
                    _ => name.into(),
                },
                _ => name.into(),
            };
            last_number = last_number.max(value.as_i64().unwrap_or(0));
            members.push((name.to_owned(), value));
        }
        Some(members).filter(|members| !members.is_empty())
    }

    /// The library's class that it derives from. A base of the user's own, which may change what
    /// `auto()` gives, is reported as an empty name.
    fn enum_base(
        &mut self,
        module: &Rc<Module>,
        class: &StmtClassDef,
        depth: usize,
    ) -> Option<String> {
        // Python wants the enum to be the last base.
        match self.meaning(module, &head(class.bases().last()?)) {
            Meaning::Foreign(name) => name.ends_with("Enum").then(|| last_part(&name).to_owned()),
            Meaning::Class(module, base) if depth < 8 => {
                self.enum_base(&module, &base, depth + 1).map(|_| String::new())
            }
            _ => None,
        }
    }
}

/// The name and the value in `name = value`.
pub fn assignment(statement: &Stmt) -> Option<(&str, &Expr)> {
    let (target, value) = match statement {
        Stmt::Assign(assign) => (assign.targets.first()?, &assign.value),
        Stmt::AnnAssign(assign) => (&*assign.target, assign.value.as_ref()?),
        _ => return None,
    };
    Some((target.as_name_expr()?.id.as_str(), value))
}
