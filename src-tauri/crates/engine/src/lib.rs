//! Runs calls on MATLAB, Octave and Python, and knows nothing of the catalog.
//!
//! Take a [`Turn`] from [`Engines`], start its worker, and run an [`Invocation`] on it. Engines
//! start on first use and stay warm.

mod awake;
mod generation;
pub mod interpreters;
mod invocation;
mod matlab;
mod output;
mod platform;
mod pool;
mod process;
mod progress;
mod python;
mod scratch;
#[cfg(any(test, feature = "scripted"))]
pub mod scripted;
mod stream;
#[cfg(test)]
mod tests;
mod turn;
mod worker;

use std::{
    collections::{BTreeSet, HashMap},
    path::PathBuf,
    sync::Arc,
};

pub use awake::stay_awake;
use functray_base::Result;
use futures_util::future::join_all;
pub use generation::{Client, Generation, Holding};
pub use invocation::{
    Arguments, Codebase, Delivery, Entry, Environment, Invocation, Method, Operation, Setup, Target,
};
use parking_lot::Mutex;
use pool::Pool;
pub use progress::{Progress, ProgressUpdates};
use serde::{Deserialize, Serialize};
use tokio_util::sync::CancellationToken;
pub use turn::{Completion, Controls, Turn};
pub use worker::{Failure, Launcher, Reply, launch};

/// What runs MATLAB code.
#[derive(
    Clone,
    Copy,
    Debug,
    Default,
    PartialEq,
    Eq,
    Serialize,
    Deserialize,
    strum::EnumString,
    strum::VariantNames,
)]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS))]
#[serde(rename_all = "lowercase")]
#[strum(serialize_all = "lowercase")]
pub enum EngineChoice {
    /// MATLAB, or Octave where there is none.
    #[default]
    Auto,
    Matlab,
    Octave,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum MatlabKind {
    Matlab,
    Octave,
}

#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS))]
#[serde(tag = "kind", rename_all = "lowercase")]
pub enum EngineId {
    Matlab,
    Octave,
    /// Each source has its own.
    Python {
        source: PathBuf,
        scripts: bool,
    },
}

/// Workers that share a queue. MATLAB and Octave have a pool for all, and one for each source that
/// asks for several workers.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct PoolId {
    pub engine: EngineId,
    pub dedicated_to: Option<PathBuf>,
}

#[derive(Clone, Debug, Serialize)]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS))]
pub struct EngineStatus {
    pub id: EngineId,
    pub name: String,
    pub state: EngineState,
    pub waiting: usize,
}

/// An engine is in the greatest state of its pools.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize)]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS))]
#[serde(rename_all = "lowercase")]
pub enum EngineState {
    Stopped,
    Idle,
    Starting,
    Busy,
}

pub struct Engines {
    /// None once they are closed.
    pools: Mutex<Option<HashMap<PoolId, Arc<Pool>>>>,
    launcher: Launcher,
    changed: Arc<dyn Fn() + Send + Sync>,
}

impl Engines {
    pub fn new(launcher: Launcher, changed: impl Fn() + Send + Sync + 'static) -> Self {
        Self { pools: Mutex::new(Some(HashMap::new())), launcher, changed: Arc::new(changed) }
    }

    /// Waits in the engine's queue. `None` means that the wait was cancelled, or the engines closed.
    pub async fn turn(
        &self,
        environment: &Environment,
        progress: &Progress,
        cancel: &CancellationToken,
    ) -> Result<Option<Turn>> {
        let Some(pool) = self.pool(environment) else { return Ok(None) };
        pool.turn(environment.worker.as_ref(), progress, cancel).await
    }

    /// Starts an engine ahead of its first call.
    pub async fn start(&self, environment: &Environment) -> Result<()> {
        // A busy engine has started, and its call may take hours.
        if self.pool(environment).is_some_and(|pool| pool.status().state == EngineState::Busy) {
            return Ok(());
        }
        let progress = Progress::default();
        match self.turn(environment, &progress, &CancellationToken::new()).await? {
            Some(mut turn) => turn.start(environment, None, &Controls::default(), &progress).await,
            None => Ok(()),
        }
        .map_err(|failure| failure.into_error())
    }

    pub fn status(&self, id: &EngineId) -> EngineStatus {
        let pools = Vec::from_iter(self.pools_of(id).iter().map(|pool| pool.status()));
        let state = pools.iter().map(|pool| pool.state).max().unwrap_or(EngineState::Stopped);
        id.status(state, pools.iter().map(|pool| pool.waiting).sum())
    }

    /// Of the engines that have been used.
    pub fn statuses(&self) -> Vec<EngineStatus> {
        let used = BTreeSet::from_iter(
            self.pools.lock().iter().flatten().map(|(id, _)| id.engine.clone()),
        );
        used.iter().map(|id| self.status(id)).collect()
    }

    /// Frees the engine's memory and licence. Its running call fails, and the next one starts it again.
    pub async fn stop(&self, id: &EngineId) {
        join_all(self.pools_of(id).iter().map(|pool| pool.stop("the user stopped it"))).await;
    }

    /// Lets go of the other pools. Calls in flight hold their workers to the end.
    pub fn retain(&self, is_wanted: impl Fn(&PoolId) -> bool) {
        self.pools.lock().iter_mut().for_each(|pools| pools.retain(|id, _| is_wanted(id)));
    }

    /// Ends every worker, and fails the calls that run or wait.
    pub async fn close(&self) {
        let pools = self.pools.lock().take().unwrap_or_default();
        join_all(pools.values().map(|pool| pool.close())).await;
    }

    fn pools_of(&self, engine: &EngineId) -> Vec<Arc<Pool>> {
        let pools = self.pools.lock();
        pools.iter().flat_map(HashMap::values).filter(|pool| pool.id == *engine).cloned().collect()
    }

    fn pool(&self, environment: &Environment) -> Option<Arc<Pool>> {
        let Environment { engine, workers, .. } = environment;
        let id = environment.pool();
        let mut pools = self.pools.lock();
        let pools = pools.as_mut()?;
        if let Some(pool) = pools.get(&id).filter(|pool| pool.size == *workers) {
            return Some(pool.clone());
        }
        let pool =
            Arc::new(Pool::new(engine.clone(), *workers, self.launcher, self.changed.clone()));
        pools.insert(id, pool.clone());
        Some(pool)
    }
}

impl EngineId {
    pub fn name(&self) -> &'static str {
        match self {
            Self::Matlab => "MATLAB",
            Self::Octave => "Octave",
            Self::Python { .. } => "Python",
        }
    }

    fn status(&self, state: EngineState, waiting: usize) -> EngineStatus {
        EngineStatus { id: self.clone(), name: self.name().to_owned(), state, waiting }
    }

    /// What the end of a worker costs, worded to follow "so".
    fn what_is_lost(&self) -> &'static str {
        match self {
            Self::Python { .. } => "its module state was lost",
            Self::Matlab | Self::Octave => "the workspace was lost",
        }
    }
}

impl From<MatlabKind> for EngineId {
    fn from(kind: MatlabKind) -> Self {
        match kind {
            MatlabKind::Matlab => Self::Matlab,
            MatlabKind::Octave => Self::Octave,
        }
    }
}
