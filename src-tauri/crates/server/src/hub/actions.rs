//! What the user does to sources and engines, from the command line or the window.

use std::sync::Arc;

use functray_base::{Error, Result};
use functray_catalog::{LoadRules, LoadedSource, Loader, Source};
use tokio_util::sync::CancellationToken;

use super::{Event, Hub};
use crate::engine::{EngineId, EngineState, EngineStatus, MatlabKind, Progress};

impl Hub {
    /// What the source would serve, or why it would be refused. It blocks.
    pub fn preview_source(&self, source: Source) -> Result<Arc<LoadedSource>> {
        let python =
            source.python.as_deref().map(crate::engine::interpreters::python_at).transpose()?;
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

    /// The engines that have been used.
    pub fn engines(&self) -> Vec<EngineStatus> {
        self.engines.statuses()
    }

    pub fn engine(&self, id: &EngineId) -> EngineStatus {
        let name = id.name().to_owned();
        let unused = EngineStatus { id: id.clone(), name, state: EngineState::Stopped, waiting: 0 };
        self.engines().into_iter().find(|engine| engine.id == *id).unwrap_or(unused)
    }

    /// Frees the engine's memory and licence. Its running call fails, and the next one starts it again.
    pub async fn stop_engine(&self, id: &EngineId) {
        self.engines.stop(id).await;
    }

    /// Starts an engine ahead of its first call. A restart is a stop and then this.
    pub async fn start_engine(self: &Arc<Self>, id: EngineId) -> Result<()> {
        let snapshot = self.current().await?;
        let source = snapshot.catalog.sources.iter().find(|source| EngineId::python(source) == id);
        let (pool, unheard) = (self.engines.pool(id, source.map(Arc::as_ref)), Progress::default());
        let Some(mut turn) = pool.turn(&unheard, &CancellationToken::new()).await? else {
            return Ok(());
        };
        let started = turn.start(source, &snapshot.setup, &unheard).await;
        drop(turn);
        self.announce(Event::Engines);
        started
    }

    /// Starts the engine that runs MATLAB code, in the background.
    pub fn start_matlab_early(self: &Arc<Self>) {
        let hub = self.clone();
        tokio::spawn(async move {
            if let Err(fault) = hub.start_engine(hub.snapshot().matlab_kind().into()).await {
                tracing::warn!("{fault}");
            }
        });
    }
}
