//! Reads sources into a catalog. A source keeps its `Arc` for as long as nothing in it changes.

use std::{collections::HashMap, sync::Arc};

use functray_base::{Problem, limits};

use crate::{
    Catalog, Function, LoadedSource, Omission, Source, clashes::Clashes, scan::Scanner,
    too_many_functions,
};

#[derive(Clone, Copy, Default, PartialEq)]
pub struct LoadRules {
    /// MATLAB code will run on Octave, so what cannot be adapted is a problem.
    pub on_octave: bool,
    /// The built-in tools are served beside the others, and keep their names.
    pub reserve_builtin_names: bool,
}

#[derive(Default)]
pub struct Loader {
    rules: LoadRules,
    reloads: u64,
    known: HashMap<Source, KnownSource>,
}

#[derive(Default)]
struct KnownSource {
    scanner: Scanner,
    loaded: Option<Arc<LoadedSource>>,
    /// Those of `loaded` before its adaptation's were added.
    problems: Vec<Problem>,
}

impl Loader {
    /// What the source would serve beside the catalog's other sources. It is refused if it would
    /// pass the limit, or if none of its functions can have its id.
    pub fn preview(
        source: &Source,
        rules: LoadRules,
        catalog: &Catalog,
    ) -> Result<Arc<LoadedSource>, Problem> {
        let mut known = KnownSource::default();
        let mut loaded = known.scanner.scan(source, rules, true);
        let others = catalog.sources.iter().map(Arc::as_ref);
        let others = others.filter(|other| !other.source.is_same_as(source));
        let taken: usize = others.clone().map(|other| other.functions.len()).sum();
        if taken + loaded.functions.len() > limits::FUNCTIONS {
            return Err(too_many_functions(&source.path));
        }
        let mut all: Vec<_> = others.collect();
        let position = all.len();
        all.push(&loaded);
        match Clashes::among(all).settle(&mut loaded, position, rules) {
            Some(problem) if loaded.functions.is_empty() => Err(problem),
            _ => Ok(known.publish(loaded, rules, true)),
        }
    }

    /// With `reread`, no file is trusted to be unchanged, and `Catalog::reloads` goes up.
    pub fn load(&mut self, sources: &[Source], rules: LoadRules, reread: bool) -> Catalog {
        self.reloads += u64::from(reread);
        let reread = std::mem::replace(&mut self.rules, rules) != rules || reread;
        self.known.retain(|source, _| sources.contains(source));

        let mut scanned: Vec<LoadedSource> = Vec::new();
        let mut room = limits::FUNCTIONS;
        for source in sources {
            if scanned.iter().any(|earlier| earlier.source.is_same_as(source)) {
                continue;
            }
            let mut loaded = self.known_source(source).scanner.scan(source, rules, reread);
            if loaded.functions.len() > room {
                loaded.functions.clear();
                loaded.problems = vec![too_many_functions(&source.path)];
            }
            room -= loaded.functions.len();
            scanned.push(loaded);
        }

        let clashes = Clashes::among(&scanned);
        let mut catalog = Catalog { sources: Vec::new(), reloads: self.reloads };
        for (position, mut loaded) in scanned.into_iter().enumerate() {
            clashes.settle(&mut loaded, position, rules);
            catalog.sources.push(self.known_source(&loaded.source).publish(loaded, rules, reread));
        }
        catalog
    }

    fn known_source(&mut self, source: &Source) -> &mut KnownSource {
        self.known.entry(source.clone()).or_default()
    }
}

impl KnownSource {
    /// The last `Arc` if `loaded` is no different, and else a new one.
    fn publish(
        &mut self,
        mut loaded: LoadedSource,
        rules: LoadRules,
        reread: bool,
    ) -> Arc<LoadedSource> {
        if let Some(old) = self.loaded.as_ref().filter(|_| !reread) {
            if self.problems == loaded.problems && has_same_code(old, &loaded) {
                return old.clone();
            }
            loaded.adapter = old.adapter.clone();
        }
        self.problems = loaded.problems.clone();
        if rules.on_octave {
            let unadapted = loaded.adaptation().problems.clone();
            loaded.problems.extend(unadapted);
        }
        self.loaded.insert(Arc::new(loaded)).clone()
    }
}

fn has_same_code(old: &LoadedSource, new: &LoadedSource) -> bool {
    fn omitted(loaded: &LoadedSource) -> impl Iterator<Item = (&String, &String)> {
        loaded.omissions.iter().map(|omission| (&omission.function.id, &omission.reason))
    }
    old.stamps == new.stamps
        && old.watched == new.watched
        && old.folders == new.folders
        && old.scripts == new.scripts
        && old.functions.iter().map(Arc::as_ptr).eq(new.functions.iter().map(Arc::as_ptr))
        && omitted(old).eq(omitted(new))
}

/// Records a function that was read but cannot be served. The user gets the problem, and an agent
/// that calls it the reason.
pub(super) fn withhold(
    loaded: &mut LoadedSource,
    function: Arc<Function>,
    problem: Problem,
    reason: &str,
) {
    loaded.problems.push(problem.at(function.declaration.line));
    loaded.omissions.push(Omission { function, reason: reason.to_owned() });
}
