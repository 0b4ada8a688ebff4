//! The workspace, the calls and the engines of one process.

use std::sync::Arc;

use functray_base::Result;
use functray_engine::{EngineId, Engines, PoolId};

use crate::{
    Event, Events, Workspace,
    calls::Calls,
    handles::Handles,
    jobs::Jobs,
    store::activity::Recorder,
    unblock,
    workspace::{Options, dedicated, python_engine},
};

pub struct Server {
    pub workspace: Arc<Workspace>,
    pub calls: Arc<Calls>,
    pub jobs: Arc<Jobs>,
    pub handles: Handles,
    pub engines: Engines,
    pub events: Events,
    pub(crate) recorder: Recorder,
}

impl Server {
    /// Reads the state and the sources, and starts no engine. It blocks.
    pub fn open(options: Options) -> Result<Arc<Self>> {
        let workspace = Workspace::open(options)?;
        let events = workspace.events.clone();
        let calls = Arc::new(Calls::new(events.clone()));
        Ok(Arc::new(Self {
            jobs: Arc::new(Jobs::new(workspace.home().clone(), calls.clone())),
            calls,
            handles: Handles::new(events.clone()),
            engines: Engines::new(workspace.options().launcher, events.sender_of(Event::Engines)),
            recorder: Recorder::new(workspace.home().clone(), events.sender_of(Event::History)),
            workspace,
            events,
        }))
    }

    /// Follows edits and saves, and lets go of the workers of sources that are gone.
    pub fn start_watching(self: &Arc<Self>) {
        self.workspace.start_watching();
        let server = Arc::downgrade(self);
        let mut snapshots = self.workspace.snapshots();
        tokio::spawn(async move {
            while snapshots.changed().await.is_ok()
                && let Some(server) = server.upgrade()
            {
                let snapshot = server.workspace.snapshot();
                let is_known = |token: &str| snapshot.state.token(token).is_ok();
                server.handles.retain(|owner| owner.token().is_none_or(is_known));
                let sources = &snapshot.catalog.sources;
                server.engines.retain(|PoolId { engine, dedicated_to }| match engine {
                    EngineId::Python { .. } => {
                        sources.iter().any(|it| python_engine(it) == *engine)
                    }
                    _ => {
                        dedicated_to.is_none()
                            || sources.iter().any(|it| dedicated(it) == *dedicated_to)
                    }
                });
            }
        });
    }

    /// Starts an engine ahead of its first call. A restart is a stop and then this.
    pub async fn start_engine(&self, id: EngineId) -> Result<()> {
        let snapshot = self.workspace.current().await?;
        let source = snapshot.catalog.sources.iter().filter(|source| python_engine(source) == id);
        let started = self.engines.start(&snapshot.environment(id.clone(), source)).await;
        self.events.send(Event::Engines);
        started
    }

    /// Starts the engine that runs MATLAB code, in the background.
    pub fn start_matlab_early(self: &Arc<Self>) {
        let server = self.clone();
        tokio::spawn(async move {
            let id = server.workspace.snapshot().matlab_kind().into();
            if let Err(fault) = server.start_engine(id).await {
                tracing::warn!("{fault}");
            }
        });
    }

    /// Ends the calls and the engines, and writes out the history.
    pub async fn close(&self) {
        self.calls.interrupt_all();
        self.engines.close().await;
        self.calls.ended(|_| true).await;
        self.jobs.close().await;
        let recorder = self.recorder.clone();
        unblock(move || recorder.flush()).await;
    }
}
