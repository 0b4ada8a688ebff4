//! The one path of every call, and the one place that knows the present catalog and state.

mod actions;
mod answer;
mod approvals;
mod arguments;
mod call;
mod live;
mod refresh;
mod snapshot;
#[cfg(test)]
mod tests;

use std::{
    path::PathBuf,
    sync::{Arc, atomic::AtomicU64},
};

pub use answer::Answer;
pub use approvals::Approval;
pub use call::Call;
use functray_base::{Home, Result};
use functray_catalog::{Loader, Source};
pub use live::LiveCall;
use parking_lot::Mutex;
use serde::Serialize;
pub use snapshot::Snapshot;
use tokio::sync::{broadcast, watch};

use crate::{
    engine::{EngineChoice, Engines},
    store::{Store, activity::Recorder},
};

/// What a process was asked for. Each field that is set beats the saved settings.
#[derive(Clone, Debug)]
pub struct Options {
    pub home: Home,
    /// With none, the saved sources are served.
    pub sources: Vec<Source>,
    /// Served beside either.
    pub extra_sources: Vec<Source>,
    pub engine: Option<EngineChoice>,
    pub matlab_root: Option<PathBuf>,
    pub python: Option<PathBuf>,
    pub working_folder: Option<PathBuf>,
    pub saved_state: SavedState,
    /// Serves as the MATLAB MCP Server does: given sources only, and one shared working folder.
    pub stand_in: bool,
    /// A person can answer approvals in this process.
    pub attended: bool,
}

/// How much of the saved state a process needs beside its sources, since reading it may prompt.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum SavedState {
    None,
    Env,
    All,
}

/// Says what to look at again. Nothing needs to poll.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize)]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS))]
#[serde(rename_all = "kebab-case")]
pub enum Event {
    Catalog,
    /// Tokens, `env` values or settings.
    State,
    Calls,
    Approvals,
    Engines,
    History,
    /// The app was launched a second time.
    ShowWindow,
}

pub struct Hub {
    options: Options,
    store: Store,
    loader: Mutex<Loader>,
    snapshot: watch::Sender<Arc<Snapshot>>,
    /// Counts what the watcher has seen. A snapshot with a lower count is out of date.
    edits: Arc<AtomicU64>,
    engines: Engines,
    live: Mutex<live::LiveCalls>,
    approvals: approvals::Approvals,
    recorder: Recorder,
    events: broadcast::Sender<Event>,
}

impl Options {
    /// The saved sources, state and settings.
    pub fn new(home: Home) -> Self {
        Self {
            home,
            sources: Vec::new(),
            extra_sources: Vec::new(),
            engine: None,
            matlab_root: None,
            python: None,
            working_folder: None,
            saved_state: SavedState::All,
            stand_in: false,
            attended: false,
        }
    }

    fn serves_saved_sources(&self) -> bool {
        self.sources.is_empty() && !self.stand_in
    }

    /// Whether the home's owner would do just what these options ask.
    pub fn suit_owner(&self) -> bool {
        let chooses_engine =
            self.engine.is_some() || self.matlab_root.is_some() || self.python.is_some();
        self.serves_saved_sources() && self.extra_sources.is_empty() && !chooses_engine
    }
}

impl Hub {
    /// Reads the state and the sources, and starts no engine. It blocks.
    pub fn open(options: Options) -> Result<Arc<Self>> {
        let (store, events, mut loader) =
            (Store::new(options.home.clone()), broadcast::Sender::new(64), Loader::default());
        let snapshot = Snapshot::take(&options, &store, &mut loader, None, 0, false)?;
        let announcer = |event| {
            let events = events.clone();
            move || drop(events.send(event))
        };
        Ok(Arc::new(Self {
            engines: Engines::new(announcer(Event::Engines)),
            recorder: Recorder::new(options.home.clone(), announcer(Event::History)),
            snapshot: watch::Sender::new(Arc::new(snapshot)),
            loader: Mutex::new(loader),
            edits: Arc::default(),
            live: Default::default(),
            approvals: Default::default(),
            options,
            store,
            events,
        }))
    }

    pub fn options(&self) -> &Options {
        &self.options
    }

    pub fn home(&self) -> &Home {
        &self.options.home
    }

    /// For changes to tokens and `env` values. They hold from the next request.
    pub fn store(&self) -> &Store {
        &self.store
    }

    pub fn events(&self) -> broadcast::Receiver<Event> {
        self.events.subscribe()
    }

    pub fn announce(&self, event: Event) {
        let _ = self.events.send(event);
    }

    /// Ends the engines and writes out the history.
    pub async fn close(&self) {
        self.cancel_all();
        self.engines.close().await;
        let recorder = self.recorder.clone();
        crate::unblock(move || recorder.flush()).await;
    }
}
