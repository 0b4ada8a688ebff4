//! The members of an enum, as JSON spells them.

use std::rc::Rc;

use serde_json::Value;

use super::{
    expr::{Expr, last_part},
    module::{Class, Module},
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
        class: &Class,
    ) -> Option<Vec<(String, Value)>> {
        if class.attributes.len() > MOST_MEMBERS {
            return None;
        }
        let base = self.enum_base(module, class, 0)?;
        let mut last_number = 0_i64;
        let mut members = Vec::new();
        for attribute in
            class.attributes.iter().filter(|attribute| !attribute.name.starts_with('_'))
        {
            let name = &attribute.name;
            let value = match &attribute.value {
                None => continue,
                Some(Expr::Literal(value)) if !value.is_null() => value.clone(),
                Some(made @ Expr::Call(_)) if last_part(made.head()) == "auto" => {
                    match base.as_str() {
                        "StrEnum" => name.to_lowercase().into(),
                        "Enum" | "IntEnum" => last_number.saturating_add(1).into(),
                        _ => name.as_str().into(),
                    }
                }
                Some(_) => name.as_str().into(),
            };
            last_number = last_number.max(value.as_i64().unwrap_or(0));
            members.push((name.clone(), value));
        }
        Some(members).filter(|members| !members.is_empty())
    }

    /// The library's class that it derives from. A base of the user's own, which may change what
    /// `auto()` gives, is reported as an empty name.
    fn enum_base(&mut self, module: &Rc<Module>, class: &Class, depth: usize) -> Option<String> {
        // Python wants the enum to be the last base.
        match self.meaning(module, class.header.positional.last()?.head()) {
            Meaning::Foreign(name) => name.ends_with("Enum").then(|| last_part(&name).to_owned()),
            Meaning::Class(module, base) if depth < 8 => {
                self.enum_base(&module, &base, depth + 1).map(|_| String::new())
            }
            _ => None,
        }
    }
}
