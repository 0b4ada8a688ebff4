//! Turns sources into functions and problems, without running their code.

mod advertised;
mod builtin;
mod clashes;
mod class;
mod context;
mod declaration;
pub mod editor;
pub mod extension;
mod filter;
mod function;
mod input_schema;
mod installed;
mod kind;
mod loaded;
mod loader;
pub mod matlab;
pub mod python;
mod read_file;
mod scan;
mod skipped;
mod source;
pub mod source_text;
#[cfg(test)]
mod tests;
mod unusable;
pub mod walk;
mod watch;

use std::{collections::HashMap, path::Path, sync::Arc};

pub use advertised::{OUTPUTS_PARAMETER, any_value};
pub use builtin::{BUILTIN_SET, HELPER_SET};
pub use class::{CLASSES_OFF, SELF};
pub use declaration::{
    Annotations, Declaration, Language, LeftOut, Member, NamedParameter, Reading, Role, Signature,
    safe_property_name,
};
pub use function::Checker;
pub use function::{Function, FunctionRecord};
use functray_base::Problem;
pub use functray_base::{Builtin, Outputs};
pub use input_schema::InputSchema;
pub use kind::{Kind, Kinds};
pub use loaded::{LoadedSource, Omission};
pub use loader::{LoadRules, Loader};
use serde::{Deserialize, Serialize};
pub use skipped::{SkipReason, Skipped};
pub use source::{MOST_WORKERS, Source, SourceKind};
pub use watch::Watcher;

/// An immutable snapshot, swapped whole on reload. No two of its functions have one id.
pub struct Catalog {
    pub sources: Vec<Arc<LoadedSource>>,
    /// How often the user has asked for a reload. An engine that last saw another count must forget
    /// all the code that it has loaded, since stamps cannot show every edit.
    pub reloads: u64,
}

/// What a reload changed, by function id.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS))]
pub struct ReloadReport {
    pub functions: usize,
    pub added: Vec<String>,
    pub removed: Vec<String>,
    pub changed: Vec<String>,
    pub problems: Vec<Problem>,
}

impl Catalog {
    /// The user's own functions.
    pub fn functions(&self) -> impl Iterator<Item = &Arc<Function>> {
        self.sources.iter().flat_map(|source| &source.functions)
    }

    pub fn problems(&self) -> impl Iterator<Item = &Problem> {
        self.sources.iter().flat_map(|source| &source.problems)
    }

    pub fn with_builtins(&self) -> impl Iterator<Item = (&Arc<LoadedSource>, &Arc<Function>)> {
        let sources = self.sources.iter().chain([&*builtin::SOURCE]);
        sources.flat_map(|source| source.functions.iter().map(move |function| (source, function)))
    }

    pub fn is_same_as(&self, other: &Self) -> bool {
        self.reloads == other.reloads
            && self.sources.iter().map(Arc::as_ptr).eq(other.sources.iter().map(Arc::as_ptr))
    }

    pub fn changes_since(&self, earlier: &Self) -> ReloadReport {
        let mut report = ReloadReport {
            problems: self.problems().cloned().collect(),
            ..ReloadReport::default()
        };
        let mut unseen: HashMap<_, _> =
            earlier.functions().map(|function| (&function.id, function)).collect();
        for function in self.functions() {
            report.functions += 1;
            match unseen.remove(&function.id) {
                None => report.added.push(function.id.clone()),
                Some(old)
                    if old.declaration != function.declaration
                        && old.record("") != function.record("")
                        || old.category != function.category =>
                {
                    report.changed.push(function.id.clone())
                }
                Some(_) => {}
            }
        }
        report.removed = unseen.into_keys().cloned().collect();
        report.removed.sort();
        report
    }
}

fn too_many_functions(file: &Path) -> Problem {
    let cause = "With this source, the catalog is over the limit of 50,000 functions.";
    Problem::new(file, cause, "Serve fewer files.")
}
