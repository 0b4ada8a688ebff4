//! The present catalog, saved state and settings. It runs nothing.

mod invocation;
mod options;
mod refresh;
mod snapshot;
mod sources;

use std::sync::{Arc, atomic::AtomicU64};

use functray_base::{Home, Result};
use functray_catalog::Loader;
pub(crate) use invocation::{dedicated, python_engine, target};
pub use options::{Options, StateNeeded};
use parking_lot::Mutex;
pub(crate) use refresh::Refresh;
pub use snapshot::Snapshot;
use tokio::sync::watch;

use crate::{Events, store::Store};

pub struct Workspace {
    options: Options,
    store: Store,
    loader: Mutex<Loader>,
    snapshot: watch::Sender<Arc<Snapshot>>,
    /// Counts what the watcher has seen. A snapshot with a lower count is out of date.
    edits: Arc<AtomicU64>,
    pub(crate) events: Events,
}

impl Workspace {
    /// Reads the state and the sources. It blocks.
    pub fn open(options: Options) -> Result<Arc<Self>> {
        let store = Store::new(options.home.clone());
        let mut loader = Loader::default();
        let snapshot = Snapshot::take(&options, &store, &mut loader, None, 0, false)?;
        Ok(Arc::new(Self {
            snapshot: watch::Sender::new(Arc::new(snapshot)),
            loader: Mutex::new(loader),
            edits: Arc::default(),
            events: Events::default(),
            options,
            store,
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
}
