//! Puts a function of the catalog in the engines' terms.

use std::sync::Arc;

use functray_catalog::{Function, Language, LoadedSource, SourceKind};
use functray_engine::{Arguments, Codebase, EngineId, Entry, Environment, Invocation, Target};

use super::Snapshot;
use crate::access::{Caller, Tool};

/// DataFlux scripts keep no state, so their calls overlap unless the user says otherwise.
const SCRIPT_WORKERS: usize = 4;

pub(crate) fn python_engine(loaded: &LoadedSource) -> EngineId {
    let scripts = loaded.source.kind == SourceKind::Scripts;
    EngineId::Python { source: loaded.source.path.clone(), scripts }
}

impl Snapshot {
    pub fn engine_of(&self, function: &Function, source: &LoadedSource) -> EngineId {
        match function.declaration.signature.language {
            Language::Matlab => self.matlab_kind().into(),
            Language::Octave => EngineId::Octave,
            Language::Python => python_engine(source),
        }
    }

    pub(crate) fn invocation(
        &self,
        tool: &Tool,
        caller: &Caller,
        arguments: Arguments,
    ) -> Invocation {
        let Tool { function, source, .. } = tool;
        let engine = self.engine_of(function, source);
        let caller = caller.token().unwrap_or_default().to_owned();
        let timeout = function.declaration.timeout;
        if let Some(builtin) = function.builtin {
            // Evaluated code can call the functions of every extension file.
            let sources = self.catalog.sources.iter();
            let sources = sources.filter(|loaded| loaded.source.kind == SourceKind::ExtensionFile);
            let environment = self.environment(engine, sources);
            return Invocation {
                environment,
                entry: Entry::Builtin(builtin),
                caller,
                arguments,
                timeout,
            };
        }
        let signature = &function.declaration.signature;
        let entry = Entry::Function(Target {
            name: signature.function.clone(),
            file: source.code_file(function),
            chooses_outputs: signature.most_outputs.is_some(),
            takes_strings: signature.takes_strings,
            adapted: source.is_adapted(function),
        });
        Invocation {
            environment: self.environment(engine, [source]),
            entry,
            caller,
            arguments,
            timeout,
        }
    }

    pub(crate) fn environment<'a>(
        &self,
        engine: EngineId,
        sources: impl IntoIterator<Item = &'a Arc<LoadedSource>>,
    ) -> Environment {
        let mut environment =
            Environment { engine, workers: 1, codebases: Vec::new(), setup: self.setup.clone() };
        for loaded in sources {
            environment.codebases.push(self.codebase(loaded));
            if let EngineId::Python { scripts, .. } = environment.engine {
                let usual = if scripts { SCRIPT_WORKERS } else { 1 };
                environment.workers = loaded.source.workers.unwrap_or(usual);
            }
        }
        environment
    }

    /// One for each version of a source, which is how a worker knows that it is unchanged.
    fn codebase(&self, loaded: &Arc<LoadedSource>) -> Arc<Codebase> {
        let mut known = self.codebases.lock();
        if let Some((_, codebase)) = known.iter().find(|(source, _)| Arc::ptr_eq(source, loaded)) {
            return codebase.clone();
        }
        let (source, adapted) = (&loaded.source, loaded.clone());
        let codebase = Arc::new(Codebase {
            key: format!("{} {}", source.kind.as_str(), source.path.display()),
            reloads: self.catalog.reloads,
            folders: loaded.folders.clone(),
            stamps: loaded.stamps.clone(),
            scripts: (source.kind == SourceKind::Scripts).then(|| loaded.scripts.clone()),
            python: source.python.clone(),
            dialects: loaded.declared_dialects(),
            adaptation: Box::new(move || adapted.adaptation().clone()),
        });
        known.push((loaded.clone(), codebase.clone()));
        codebase
    }
}
