//! A class's ancestors, in the order that Python searches them.

use std::sync::Arc;

use ruff_python_ast::StmtClassDef;

use super::{
    expr::{head, last_part},
    module::Module,
    names::{Meaning, Names},
};

const MOST_ANCESTORS: usize = 64;

/// A class whose code was read.
#[derive(Clone)]
pub struct Class {
    pub module: Arc<Module>,
    pub definition: Arc<StmtClassDef>,
}

impl PartialEq for Class {
    fn eq(&self, other: &Self) -> bool {
        Arc::ptr_eq(&self.definition, &other.definition)
    }
}

#[derive(Clone, PartialEq)]
pub enum Ancestor {
    Read(Class),
    /// A built-in, a compiled class or one that could not be found, by the last part of its name.
    Foreign(String),
}

impl Ancestor {
    pub fn class(&self) -> Option<&Class> {
        if let Self::Read(class) = self { Some(class) } else { None }
    }
}

/// The class itself comes first.
pub type Lineage = Arc<[Ancestor]>;

impl Names {
    pub fn lineage(&mut self, class: &Class) -> Lineage {
        self.linearize(class, 0)
    }

    fn linearize(&mut self, class: &Class, depth: usize) -> Lineage {
        let key = Arc::as_ptr(&class.definition);
        if let Some(lineage) = self.lineages.get(&key) {
            return lineage.clone();
        }
        let unknown = Lineage::from([Ancestor::Foreign(String::new())]);
        if depth == MOST_ANCESTORS {
            return unknown;
        }
        // In `class Pump(Pump)`, the base is whatever had the name before.
        self.lineages.insert(key, unknown);
        let bases = class.definition.bases().iter().take(MOST_ANCESTORS);
        let mut lists: Vec<Lineage> = bases
            .map(|base| match self.meaning(&class.module, &head(base)) {
                Meaning::Class(module, definition) => {
                    self.linearize(&Class { module, definition }, depth + 1)
                }
                Meaning::Foreign(name) => [Ancestor::Foreign(last_part(&name).to_owned())].into(),
                _ => [Ancestor::Foreign(String::new())].into(),
            })
            .collect();
        lists.push(lists.iter().map(|list| list[0].clone()).collect());
        let lineage: Lineage = merge(class, &lists).into();
        self.lineages.insert(key, lineage.clone());
        lineage
    }
}

/// C3 linearization.
fn merge(class: &Class, lists: &[Lineage]) -> Vec<Ancestor> {
    let mut lists: Vec<&[Ancestor]> = lists.iter().map(|list| &**list).collect();
    let mut merged = vec![Ancestor::Read(class.clone())];
    while merged.len() < MOST_ANCESTORS {
        lists.retain(|list| !list.is_empty());
        let mut heads = lists.iter().map(|&list| &list[0]);
        let first = heads.clone().next();
        // Unknown bases can make the order seem impossible, where Python finds one.
        let free = heads.find(|head| !lists.iter().any(|list| list[1..].contains(head)));
        let Some(next) = free.or(first) else { break };
        for list in lists.iter_mut().filter(|list| list[0] == *next) {
            *list = &list[1..];
        }
        if !merged.contains(next) {
            merged.push(next.clone());
        }
    }
    merged
}
