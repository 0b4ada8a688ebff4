//! Works out a module's `__all__`, and what `from module import *` gives.

use std::{collections::BTreeSet, sync::Arc};

use ruff_python_ast::{BoolOp, CmpOp, Expr, ExprListComp, Operator, UnaryOp};

use super::{
    expr::{dotted, head, items, last_part, string},
    module::{Binding, Edit, Module, join},
    names::Names,
};

/// How many modules deep one list is followed.
const DEEPEST: usize = 24;

/// The names in a module's `__all__`.
#[derive(Default)]
pub struct Listed {
    pub names: BTreeSet<String>,
    /// The lines that change it in a way that is known only by running them.
    pub unread: Vec<usize>,
}

impl Names {
    /// Nothing if the module has no `__all__`. Unless told to `follow` other modules' lists and
    /// `dir()`, it gives only the names that the file spells out.
    pub fn listed(&mut self, module: &Arc<Module>, follow: bool) -> Option<Listed> {
        let mut list = List { names: self, module, follow, line: 0, found: Vec::new() };
        let mut listed = Listed::default();
        if follow && module.bindings.contains_key("__all__") {
            list.add_list_of("__all__");
            listed.names.extend(list.found.drain(..));
        } else if module.exports.is_empty() {
            return None;
        }
        for change in &module.exports {
            list.line = change.line;
            if !list.add(&change.names) {
                listed.unread.push(change.line);
            }
            if change.edit == Edit::Replace && !list.found.iter().any(|name| name == "__all__") {
                listed.names.clear();
            }
            for name in list.found.drain(..).filter(|name| name != "__all__") {
                match change.edit {
                    Edit::Remove => listed.names.remove(&name),
                    _ => listed.names.insert(name),
                };
            }
        }
        Some(listed)
    }

    /// Where `__all__` cannot be read in full, any public name may be among them.
    pub fn star_names(&mut self, module: &Arc<Module>) -> Arc<BTreeSet<String>> {
        if let Some(names) = self.stars.get(&module.file) {
            return names.clone();
        }
        if self.star_depth == DEEPEST {
            return Arc::default();
        }
        // Modules that import each other find this, as Python finds a half-made module.
        self.stars.insert(module.file.clone(), Arc::default());
        self.star_depth += 1;
        let interrupted = std::mem::take(&mut self.asked);
        let names = match self.listed(module, true) {
            Some(listed) if listed.unread.is_empty() => listed.names,
            Some(listed) => &listed.names | &self.public_names(module),
            None => self.public_names(module),
        };
        self.asked = interrupted;
        self.star_depth -= 1;
        let names = Arc::new(names);
        self.stars.insert(module.file.clone(), names.clone());
        names
    }

    fn public_names(&mut self, module: &Arc<Module>) -> BTreeSet<String> {
        let mut names: BTreeSet<_> = module.bindings.keys().cloned().collect();
        for star in &module.star_imports {
            if let Some(source) = self.module_at(module, star) {
                names.extend(self.star_names(&source).iter().cloned());
            }
        }
        let is_gone =
            |name: &String| module.deleted.contains(name) && !module.bindings.contains_key(name);
        names.into_iter().filter(|name| !name.starts_with('_') && !is_gone(name)).collect()
    }
}

/// Gathers the strings of one change to `__all__`.
struct List<'a> {
    names: &'a mut Names,
    module: &'a Arc<Module>,
    follow: bool,
    line: usize,
    found: Vec<String>,
}

impl List<'_> {
    /// Says whether the whole expression was understood.
    fn add(&mut self, expr: &Expr) -> bool {
        match expr {
            Expr::Starred(starred) => self.add(&starred.value),
            Expr::BinOp(sum) if sum.op == Operator::Add => {
                self.add(&sum.left) & self.add(&sum.right)
            }
            _ if let Some(items) = items(expr) => {
                items.iter().filter(|item| !self.add(item)).count() == 0
            }
            Expr::ListComp(comprehension) if self.follow => {
                self.add_comprehension(comprehension).is_some()
            }
            Expr::Call(call) if self.follow => match (&*call.func, &*call.arguments.args) {
                (Expr::Attribute(method), []) if &method.attr == "copy" => self.add(&method.value),
                (_, [inner]) if matches!(&*head(expr), "list" | "tuple" | "sorted" | "set") => {
                    self.add(inner)
                }
                _ => false,
            },
            _ if let Some(name) = dotted(expr) => match name.as_str() {
                "__all__" => {
                    self.found.push(name);
                    true
                }
                // Another module's list names that module's functions.
                _ if !self.follow && last_part(&name) == "__all__" => true,
                _ => (self.follow && self.add_list_of(&name)) || self.add_constant(expr),
            },
            _ => self.add_constant(expr),
        }
    }

    fn add_constant(&mut self, expr: &Expr) -> bool {
        let Some(value) = self.names.constant(self.module, expr) else { return false };
        let items = value.as_array().map_or(std::slice::from_ref(&value), Vec::as_slice);
        self.found.extend(items.iter().filter_map(|item| item.as_str().map(str::to_owned)));
        true
    }

    /// Adds another module's `__all__`, if that is what the name stands for.
    fn add_list_of(&mut self, name: &str) -> bool {
        let (first, rest) = name.split_once('.').unwrap_or((name, ""));
        let path = match self.module.bindings.get(first) {
            Some(Binding::Import(path)) if rest.is_empty() => path.clone(),
            Some(Binding::Import(path)) => join(path, rest),
            // A package has its imported modules as names, with no statement that binds them.
            _ => join(".", name),
        };
        let other = path.strip_suffix(".__all__");
        let Some(other) = other.and_then(|other| self.names.module_at(self.module, other)) else {
            return false;
        };
        self.found.extend(self.names.star_names(&other).iter().cloned());
        true
    }

    /// `[name for name in dir() if not name.startswith("_")]`, and its like.
    fn add_comprehension(&mut self, comprehension: &ExprListComp) -> Option<()> {
        let [generator] = &comprehension.generators[..] else { return None };
        let variable = dotted(&generator.target)?;
        let call = generator.iter.as_call_expr().filter(|call| call.arguments.is_empty())?;
        let is_namespace = matches!(&*dotted(&call.func)?, "dir" | "globals" | "locals" | "vars");
        if !is_namespace || dotted(&comprehension.elt)? != variable {
            return None;
        }
        for name in self.names.public_names(self.module) {
            let mut is_kept = self.module.line_of_binding(&name).is_none_or(|at| at < self.line);
            for test in &generator.ifs {
                is_kept &= self.passes(test, &variable, &name)?;
            }
            self.found.extend(is_kept.then_some(name));
        }
        Some(())
    }

    /// The outcome of a test of `variable`, where that holds `name`.
    fn passes(&mut self, test: &Expr, variable: &str, name: &str) -> Option<bool> {
        let is_variable = |expr: &Expr| dotted(expr).is_some_and(|own| own == variable);
        match test {
            Expr::UnaryOp(negation) if negation.op == UnaryOp::Not => {
                Some(!self.passes(&negation.operand, variable, name)?)
            }
            Expr::BoolOp(parts) => {
                let outcomes = parts.values.iter().map(|part| self.passes(part, variable, name));
                let outcomes: Vec<_> = outcomes.collect::<Option<_>>()?;
                Some(match parts.op {
                    BoolOp::And => !outcomes.contains(&false),
                    BoolOp::Or => outcomes.contains(&true),
                })
            }
            Expr::Call(call) if dotted(&call.func)? == join(variable, "startswith") => {
                Some(name.starts_with(string(call.arguments.args.first()?)?))
            }
            Expr::Compare(test) if is_variable(&test.left) && *test.ops == [CmpOp::NotIn] => {
                let others = self.names.constant(self.module, test.comparators.first()?)?;
                Some(!others.as_array()?.iter().any(|other| other == name))
            }
            _ => None,
        }
    }
}
