//! Adding sources, from the command line or the window.

use std::sync::Arc;

use functray_base::{Error, Result};
use functray_catalog::{LoadRules, LoadedSource, Loader, Source};
use functray_engine::{MatlabKind, interpreters};

use super::Workspace;

impl Workspace {
    /// What the source would serve, or why it would be refused. It blocks.
    pub fn preview_source(&self, source: Source) -> Result<Arc<LoadedSource>> {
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
