//! How clients and handles learn that state which they relied on is gone.

use std::sync::{
    Arc, OnceLock,
    atomic::{AtomicU64, AtomicUsize, Ordering},
};

use functray_base::Error;
use parking_lot::Mutex;
use tokio_util::sync::CancellationToken;

use crate::{EngineId, PoolId};

/// The life of one worker. Whatever relies on that worker's state holds on to this.
#[derive(Debug)]
pub struct Generation {
    pub number: u64,
    pub pool: PoolId,
    end: OnceLock<End>,
    pub(crate) ended: CancellationToken,
    holdings: AtomicUsize,
    /// The slots that nothing names any more. The worker hears of them with its next request.
    released: Mutex<Vec<u64>>,
}

#[derive(Debug)]
struct End {
    /// Worded to follow "because".
    reason: String,
    lost_state: bool,
}

/// A value in a worker, which lets go of it once this is dropped.
#[derive(Debug)]
pub struct Holding {
    pub generation: Arc<Generation>,
    pub slot: u64,
}

/// One connection, or one token's stateless requests.
#[derive(Clone, Default)]
pub struct Client {
    /// The workers that it has called, and of whose end it has not heard.
    generations: Arc<Mutex<Vec<Arc<Generation>>>>,
}

/// Never 0, and never the same twice.
pub(crate) fn next_number() -> u64 {
    static NEXT: AtomicU64 = AtomicU64::new(1);
    NEXT.fetch_add(1, Ordering::Relaxed)
}

impl Generation {
    pub(crate) fn new(pool: PoolId) -> Arc<Self> {
        Arc::new(Self {
            number: next_number(),
            pool,
            end: OnceLock::new(),
            ended: CancellationToken::new(),
            holdings: AtomicUsize::new(0),
            released: Mutex::default(),
        })
    }

    /// The first reason given stands.
    pub(crate) fn end(&self, reason: &str, lost_state: bool) {
        self.end.get_or_init(|| {
            tracing::info!(generation = self.number, "{} ended: {reason}", self.pool.engine.name());
            // DataFlux scripts keep no state.
            let keeps_state = !matches!(self.pool.engine, EngineId::Python { scripts: true, .. });
            let lost_state = lost_state && keeps_state || self.holds_values();
            End { reason: reason.to_owned(), lost_state }
        });
        self.ended.cancel();
    }

    /// What became of the worker, if it has ended. It is worded to follow "when".
    pub fn ending(&self) -> Option<String> {
        let End { reason, .. } = self.end.get()?;
        Some(format!("{} was restarted because {reason}", self.pool.engine.name()))
    }

    pub(crate) fn handles_lost(&self) -> Error {
        let ending = self.ending().unwrap_or_default();
        Error::not_found(format!(
            "The call did not run. Its handles were lost when {ending}. Make their values again."
        ))
    }

    pub(crate) fn holds_values(&self) -> bool {
        self.holdings.load(Ordering::Relaxed) > 0
    }

    pub(crate) fn holding(self: &Arc<Self>, slot: u64) -> Holding {
        self.holdings.fetch_add(1, Ordering::Relaxed);
        Holding { generation: self.clone(), slot }
    }

    pub(crate) fn take_released(&self) -> Vec<u64> {
        std::mem::take(&mut self.released.lock())
    }
}

impl Drop for Holding {
    fn drop(&mut self) {
        self.generation.holdings.fetch_sub(1, Ordering::Relaxed);
        self.generation.released.lock().push(self.slot);
    }
}

impl Client {
    /// Notes a call on this worker. Returns what the client has not yet heard about earlier ones
    /// of the same pool.
    pub(crate) fn visit(&self, current: &Arc<Generation>) -> Option<String> {
        let pool = &current.pool;
        let mut generations = self.generations.lock();
        let has_ended = |old: &mut Arc<Generation>| old.end.get().is_some() && old.pool == *pool;
        let ended: Vec<_> = generations.extract_if(.., has_ended).collect();
        if generations.iter().all(|known| known.number != current.number) {
            generations.push(current.clone());
        }
        let lost = ended.iter().rfind(|old| old.end.get().is_some_and(|end| end.lost_state))?;
        let handles = if lost.holds_values() { ", with the values of its handles" } else { "" };
        Some(format!("Note: {}, so {}{handles}.", lost.ending()?, pool.engine.what_is_lost()))
    }

    /// For a client whose own result tells of the worker's end.
    pub(crate) fn forget(&self, ended: &Generation) {
        self.generations.lock().retain(|known| known.number != ended.number);
    }
}
