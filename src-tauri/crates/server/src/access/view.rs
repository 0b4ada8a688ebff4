//! The functions that one caller may see. Listing, search, suggestions and calls all start here,
//! so a denied function cannot show in any of them.

use std::{
    collections::{BTreeSet, HashMap},
    sync::{Arc, OnceLock},
};

use functray_catalog::{Catalog, Function, FunctionRecord, LoadedSource};
use sha2::{Digest, Sha256};

use super::{Rules, Verdict};
use crate::{
    search::{Document, Index},
    tools::Helper,
};

const NAME_LENGTH: usize = 64;

#[derive(Clone)]
pub struct Tool {
    /// Unique in its view, and of the form that agents accept.
    pub name: String,
    pub function: Arc<Function>,
    pub source: Arc<LoadedSource>,
    pub needs_approval: bool,
}

impl Tool {
    pub fn record(&self) -> FunctionRecord {
        self.function.record(&self.name)
    }
}

pub struct View {
    pub tools: Vec<Tool>,
    pub helpers: Vec<Helper>,
    /// Of the token, for what is no function of the catalog.
    pub rules: Option<Rules>,
    by_id_or_name: HashMap<String, usize>,
    index: OnceLock<Index>,
}

impl View {
    /// `helpers` are those that the rules leave. With `None`, not even their names are reserved.
    pub(crate) fn new(
        catalog: &Catalog,
        verdict: impl Fn(&Function) -> Verdict,
        helpers: Option<Vec<Helper>>,
    ) -> Self {
        let allowed = catalog.with_builtins().filter_map(|(source, function)| {
            let verdict = verdict(function);
            (verdict != Verdict::Deny).then(|| Tool {
                name: tool_name(&function.declaration.name, function),
                function: function.clone(),
                source: source.clone(),
                needs_approval: verdict == Verdict::Ask,
            })
        });
        let mut tools: Vec<_> = allowed.collect();
        let long_name =
            |function: &Function| tool_name(&function.id.replacen('.', "__", 1), function);
        if helpers.is_some() {
            for tool in tools.iter_mut().filter(|tool| Helper::find(&tool.name).is_some()) {
                tool.name = long_name(&tool.function);
            }
        }
        rename_repeats(&mut tools, long_name);
        rename_repeats(&mut tools, |function| with_digest(&function.id, function));

        let keys = tools
            .iter()
            .enumerate()
            .flat_map(|(at, tool)| [(tool.name.clone(), at), (tool.function.id.clone(), at)]);
        let helpers = helpers.filter(|_| !tools.is_empty()).unwrap_or_default();
        Self { by_id_or_name: keys.collect(), tools, helpers, rules: None, index: OnceLock::new() }
    }

    pub fn helper(&self, id_or_name: &str) -> Option<Helper> {
        Helper::find(id_or_name).filter(|helper| self.helpers.contains(helper))
    }

    pub fn find(&self, id_or_name: &str) -> Option<&Tool> {
        self.position(id_or_name).map(|at| &self.tools[at])
    }

    pub fn position(&self, id_or_name: &str) -> Option<usize> {
        self.by_id_or_name.get(id_or_name).copied()
    }

    pub fn is_indexed(&self) -> bool {
        self.index.get().is_some()
    }

    pub fn search(&self, query: &str, limit: usize) -> Vec<&Tool> {
        let index = self.index.get_or_init(|| Index::new(self.tools.iter().map(document)));
        let exact = self.position(query.trim());
        let ranked = index.search(query, limit).into_iter().filter(|&at| Some(at) != exact);
        exact.into_iter().chain(ranked).take(limit).map(|at| &self.tools[at]).collect()
    }

    /// The few tools that a wrong id or name most likely meant.
    pub fn nearest(&self, wrong: &str) -> Vec<&Tool> {
        let wrong: String =
            wrong.chars().take(2 * NAME_LENGTH).flat_map(char::to_lowercase).collect();
        let wrong_name = wrong.rsplit('.').next().unwrap_or(&wrong);
        let likeness = |one: &str, other: &str| strsim::jaro_winkler(one, &other.to_lowercase());
        let scored = self.tools.iter().map(|tool| {
            let by_name = likeness(wrong_name, &tool.function.declaration.name);
            (by_name.max(0.9 * likeness(&wrong, &tool.function.id)), tool)
        });
        let mut near: Vec<_> = scored.filter(|(score, _)| *score > 0.75).collect();
        near.sort_by(|one, other| other.0.total_cmp(&one.0));
        near.into_iter().take(3).map(|(_, tool)| tool).collect()
    }

    pub fn categories(&self) -> BTreeSet<&str> {
        self.tools.iter().map(|tool| tool.function.category.as_str()).collect()
    }

    /// Whether a client that listed one view would see no difference in the other.
    pub fn lists_same_as(&self, other: &Self) -> bool {
        let same = |(one, other): (&Tool, &Tool)| {
            one.name == other.name
                && (Arc::ptr_eq(&one.function, &other.function) || one.record() == other.record())
        };
        self.helpers == other.helpers
            && self.tools.len() == other.tools.len()
            && self.tools.iter().zip(&other.tools).all(same)
    }
}

fn document(tool: &Tool) -> Document<'_> {
    let Function { id, category, declaration, .. } = &*tool.function;
    Document {
        id,
        name: &declaration.name,
        title: &declaration.title,
        description: &declaration.description,
        category,
        tags: &declaration.tags,
        input_schema: declaration.input_schema.parse(),
    }
}

/// Every holder of a repeated name loses it, so that no name comes to mean another function.
fn rename_repeats(tools: &mut [Tool], rename: impl Fn(&Function) -> String) {
    let mut uses = HashMap::<&str, usize>::new();
    tools.iter().for_each(|tool| *uses.entry(&tool.name).or_default() += 1);
    let repeated: Vec<_> = tools.iter().map(|tool| uses[tool.name.as_str()] > 1).collect();
    for (tool, _) in tools.iter_mut().zip(repeated).filter(|(_, repeated)| *repeated) {
        tool.name = rename(&tool.function);
    }
}

fn tool_name(wanted: &str, function: &Function) -> String {
    if wanted.is_ascii() && wanted.len() <= NAME_LENGTH {
        plain(wanted)
    } else {
        with_digest(wanted, function)
    }
}

/// Keeps the end of the name, which says the most, and adds a digest of the id.
fn with_digest(wanted: &str, function: &Function) -> String {
    let (name, digest) = (plain(wanted), hex::encode(&Sha256::digest(&function.id)[..5]));
    let end = &name[name.len().saturating_sub(NAME_LENGTH - 1 - digest.len())..];
    format!("{}_{digest}", end.trim_matches('_'))
}

fn plain(name: &str) -> String {
    name.replace(|letter: char| !letter.is_ascii_alphanumeric() && letter != '-', "_")
}
