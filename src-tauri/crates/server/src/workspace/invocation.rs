//! Puts a function of the catalog in the engines' terms.

use std::{path::PathBuf, sync::Arc};

use functray_base::{Error, Result, text::shorten};
use functray_catalog::{Function, Language, LoadedSource, Role, SourceKind};
use functray_engine::{Codebase, EngineId, Environment, Method, Target};

use super::Snapshot;
use crate::access::Tool;

/// DataFlux scripts keep no state, so their calls overlap unless the user says otherwise.
const SCRIPT_WORKERS: usize = 4;

pub(crate) fn python_engine(loaded: &LoadedSource) -> EngineId {
    let scripts = loaded.source.kind == SourceKind::Scripts;
    EngineId::Python { source: loaded.source.path.clone(), scripts }
}

/// A source that asks for several MATLABs gets its own, so that evaluated code and the other sources
/// keep their one workspace.
pub(crate) fn dedicated(LoadedSource { source, .. }: &LoadedSource) -> Option<PathBuf> {
    source.workers.is_some_and(|workers| workers > 1).then(|| source.path.clone())
}

pub(crate) fn target(Tool { function, source, .. }: &Tool) -> Target {
    let signature = &function.declaration.signature;
    let member = signature.member.as_ref();
    Target {
        name: member.map_or(&signature.function, |member| &member.class).clone(),
        module: signature.module.clone(),
        method: member.filter(|member| member.role != Role::Constructor).map(|member| Method {
            name: signature.function.clone(),
            is_static: member.role == Role::Static,
        }),
        file: source.code_file(function),
        chooses_outputs: signature.most_outputs.is_some(),
        takes_strings: signature.takes_strings,
        adapted: source.is_adapted(function),
    }
}

impl Snapshot {
    pub fn engine_of(&self, function: &Function, source: &LoadedSource) -> EngineId {
        match function.declaration.signature.language {
            Language::Matlab => self.matlab_kind().into(),
            Language::Octave => EngineId::Octave,
            Language::Python => python_engine(source),
        }
    }

    /// `set` names the source whose folders evaluated code is to see.
    pub(crate) fn environment_of(&self, tool: &Tool, set: Option<&str>) -> Result<Environment> {
        let Tool { function, source, .. } = tool;
        let engine = self.engine_of(function, source);
        if function.is_builtin() {
            let has_set = |loaded: &LoadedSource| {
                let is_in_set = |it: &Arc<Function>| {
                    Some(it.set.as_str()) == set && self.engine_of(it, loaded) == engine
                };
                set.is_some() && loaded.functions.iter().any(is_in_set)
            };
            let (named, others): (Vec<_>, Vec<_>) =
                self.catalog.sources.iter().partition(|loaded| has_set(loaded));
            if let (Some(set), []) = (set, &named[..]) {
                let (name, set) = (engine.name(), shorten(set, 80));
                return Err(Error::not_found(format!("No source on {name} has the set `{set}`.")));
            }
            // Evaluated code can call the functions of every extension file.
            let others =
                others.into_iter().filter(|it| it.source.kind == SourceKind::ExtensionFile);
            return Ok(self.environment(engine.clone(), named.into_iter().chain(others)));
        }
        let mut environment = self.environment(engine, [source]);
        if function.declaration.signature.language != Language::Python {
            environment.workers = source.source.workers.unwrap_or(1);
            environment.dedicated_to = dedicated(source);
        }
        Ok(environment)
    }

    pub(crate) fn environment<'a>(
        &self,
        engine: EngineId,
        sources: impl IntoIterator<Item = &'a Arc<LoadedSource>>,
    ) -> Environment {
        let mut environment = Environment {
            engine,
            workers: 1,
            dedicated_to: None,
            codebases: Vec::new(),
            setup: self.setup.clone(),
            worker: None,
        };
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
    pub(crate) fn codebase(&self, loaded: &Arc<LoadedSource>) -> Arc<Codebase> {
        let mut known = self.codebases.lock();
        if let Some((_, codebase)) = known.iter().find(|(source, _)| Arc::ptr_eq(source, loaded)) {
            return codebase.clone();
        }
        let (source, adapted) = (&loaded.source, loaded.clone());
        let codebase = Arc::new(Codebase {
            key: format!("{} {}", source.kind.as_str(), source.path.display()),
            reloads: self.catalog.reloads,
            folders: loaded.folders.clone(),
            // What a library writes must not land among the installed packages.
            working_folder: match source.kind {
                SourceKind::Module => std::env::home_dir().unwrap_or_else(std::env::temp_dir),
                _ => loaded.folders.first().cloned().unwrap_or_default(),
            },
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
