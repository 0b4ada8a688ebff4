//! Adding sources, from the command line or the window.

use std::{path::Path, sync::Arc};

use functray_base::{Error, Result, files};
use functray_catalog::{LoadRules, LoadedSource, Loader, Source, SourceKind};
use functray_engine::{MatlabKind, interpreters};

use super::Workspace;

impl Workspace {
    /// Finds where a module source is now, and ties it to the interpreter that has it. That is
    /// `python` if the source names none. Other sources stay as they are. It blocks.
    pub fn locate(source: Source, python: Option<&Path>) -> Result<Source> {
        if source.kind != SourceKind::Module {
            return Ok(source);
        }
        let name = source.module_name()?;
        let here = std::env::current_dir().unwrap_or_default();
        let python = interpreters::python_for(source.python.as_deref().or(python), &here)?;
        let path = files::resolve(&interpreters::find_module(&python, name, &source.dependencies)?);
        Ok(Source { path, python: Some(python), ..source })
    }

    /// What the source would serve, or why it would be refused. It blocks.
    pub fn preview_source(&self, source: Source) -> Result<Arc<LoadedSource>> {
        let source = Self::locate(source, self.options.python.as_deref())?;
        let python = source.python.as_deref().map(interpreters::python_at).transpose()?;
        let (source, snapshot) = (Source { python, ..source }.checked()?, self.current_blocking()?);
        let rules = LoadRules {
            on_octave: snapshot.matlab_kind() == MatlabKind::Octave,
            ..LoadRules::default()
        };
        Loader::preview(&source, rules, &snapshot.catalog)
            .map_err(|problem| Error::invalid(problem.to_string()))
    }

    /// Saves the source, or changes the options of the saved one with its path and kind. It blocks.
    pub fn add_source(&self, source: Source) -> Result<Arc<LoadedSource>> {
        let loaded = self.preview_source(source)?;
        self.store.update(|state| {
            state.put_source(loaded.source.clone());
            Ok(())
        })?;
        Ok(loaded)
    }
}
