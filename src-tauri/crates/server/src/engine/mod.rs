//! The only module that knows about processes. Engines start on first use and stay warm.

mod datum;
pub mod interpreters;
mod matlab;
mod platform;
mod pool;
mod process;
mod progress;
mod python;
mod reply;
mod run;
mod scratch;
mod stream;
mod worker;

use std::{collections::HashMap, path::PathBuf, sync::Arc, time::Instant};

pub(crate) use datum::{Arguments, Datum, non_finite};
use functray_base::Home;
use functray_catalog::{Catalog, Function, Language, LoadedSource, SourceKind};
use parking_lot::Mutex;
use pool::Pool;
pub use progress::{Progress, ProgressUpdates};
pub(crate) use reply::{Failure, Reply};
pub(crate) use run::{Controls, Run};
use serde::{Deserialize, Serialize};

use crate::store::Env;

/// DataFlux scripts keep no state, so their calls overlap unless the user says otherwise.
const SCRIPT_WORKERS: usize = 4;

/// What runs MATLAB code.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS))]
#[serde(rename_all = "lowercase")]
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

#[derive(Clone, Debug, Serialize)]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS))]
pub struct EngineStatus {
    pub id: EngineId,
    pub name: String,
    pub state: EngineState,
    pub waiting: usize,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS))]
#[serde(rename_all = "lowercase")]
pub enum EngineState {
    Stopped,
    Starting,
    Idle,
    Busy,
}

/// One connection, or one token's stateless requests: whoever must be told of a lost workspace.
#[derive(Clone, Debug)]
pub struct Client {
    pub id: String,
    pub since: Instant,
}

/// All that engines take from the command line, the settings and the keychain.
pub(crate) struct Setup {
    pub home: Home,
    pub matlab_kind: MatlabKind,
    pub matlab_root: Option<PathBuf>,
    pub python: Option<PathBuf>,
    pub startup_code: String,
    pub working_folder: Option<PathBuf>,
    /// MATLAB calls stay in whatever folder the last one left.
    pub shares_folder: bool,
    pub env: Env,
}

pub(crate) struct Job {
    pub function: Arc<Function>,
    pub source: Arc<LoadedSource>,
    pub catalog: Arc<Catalog>,
    pub setup: Arc<Setup>,
    pub arguments: Arguments,
}

pub(crate) struct Engines {
    pools: Mutex<HashMap<EngineId, Arc<Pool>>>,
    changed: Arc<dyn Fn() + Send + Sync>,
}

impl Engines {
    pub fn new(changed: impl Fn() + Send + Sync + 'static) -> Self {
        Self { pools: Mutex::default(), changed: Arc::new(changed) }
    }

    /// Only a Python engine needs its `source`.
    pub fn pool(&self, id: EngineId, source: Option<&LoadedSource>) -> Arc<Pool> {
        let source = source.filter(|_| id.matlab_kind().is_none());
        let default =
            if matches!(id, EngineId::Python { scripts: true, .. }) { SCRIPT_WORKERS } else { 1 };
        let size = source.and_then(|loaded| loaded.source.workers).unwrap_or(default);
        let mut pools = self.pools.lock();
        if let Some(pool) = pools.get(&id).filter(|pool| pool.size == size) {
            return pool.clone();
        }
        let pool = Arc::new(Pool::new(id.clone(), size, self.changed.clone()));
        pools.insert(id, pool.clone());
        pool
    }

    pub fn statuses(&self) -> Vec<EngineStatus> {
        let mut statuses: Vec<_> = self.pools.lock().values().map(|pool| pool.status()).collect();
        statuses.sort_by(|one, other| one.id.cmp(&other.id));
        statuses
    }

    pub async fn stop(&self, id: &EngineId) {
        let pool = self.pools.lock().get(id).cloned();
        if let Some(pool) = pool {
            pool.stop("the user stopped it").await;
        }
    }

    /// Lets go of the Python workers of sources that are gone. Calls in flight hold theirs to the end.
    pub fn keep_only(&self, catalog: &Catalog) {
        let is_served =
            |id: &EngineId| catalog.sources.iter().any(|source| EngineId::python(source) == *id);
        self.pools.lock().retain(|id, _| id.matlab_kind().is_some() || is_served(id));
    }

    pub async fn close(&self) {
        let pools = std::mem::take(&mut *self.pools.lock());
        futures_util::future::join_all(pools.values().map(|pool| pool.close())).await;
    }
}

impl EngineId {
    pub(crate) fn of(function: &Function, source: &LoadedSource, for_matlab: MatlabKind) -> Self {
        match function.declaration.signature.language {
            Language::Matlab => for_matlab.into(),
            Language::Octave => Self::Octave,
            Language::Python => Self::python(source),
        }
    }

    pub(crate) fn python(loaded: &LoadedSource) -> Self {
        Self::Python {
            source: loaded.source.path.clone(),
            scripts: loaded.source.kind == SourceKind::Scripts,
        }
    }

    pub fn name(&self) -> &'static str {
        match self {
            Self::Matlab => "MATLAB",
            Self::Octave => "Octave",
            Self::Python { .. } => "Python",
        }
    }

    fn matlab_kind(&self) -> Option<MatlabKind> {
        match self {
            Self::Matlab => Some(MatlabKind::Matlab),
            Self::Octave => Some(MatlabKind::Octave),
            Self::Python { .. } => None,
        }
    }

    fn what_is_kept(&self) -> &'static str {
        match self {
            Self::Python { .. } => "its module state was",
            Self::Matlab | Self::Octave => "the workspace was",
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

impl Default for Client {
    fn default() -> Self {
        Self { id: functray_base::random_hex(8), since: Instant::now() }
    }
}

impl Job {
    fn working_folder(&self) -> &std::path::Path {
        self.setup.working_folder.as_deref().unwrap_or(self.source.folder())
    }
}

impl Setup {
    fn variables(&self) -> impl Iterator<Item = (&str, &str)> {
        self.env.iter().map(|(name, value)| (name.as_str(), value.expose()))
    }
}
