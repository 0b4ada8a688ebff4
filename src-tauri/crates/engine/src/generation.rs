//! How a client learns that state which it relied on is gone.

use std::sync::{
    Arc, OnceLock,
    atomic::{AtomicU64, Ordering},
};

use parking_lot::Mutex;

use crate::EngineId;

/// The life of one worker. Whatever relies on that worker's state holds on to this.
pub struct Generation {
    pub number: u64,
    pub engine: EngineId,
    end: OnceLock<End>,
}

struct End {
    /// Worded to follow "because".
    reason: String,
    lost_state: bool,
}

/// One connection, or one token's stateless requests.
#[derive(Clone, Default)]
pub struct Client {
    /// The workers that it has called, and of whose end it has not heard.
    generations: Arc<Mutex<Vec<Arc<Generation>>>>,
}

impl Generation {
    pub fn new(engine: EngineId) -> Arc<Self> {
        static NEXT: AtomicU64 = AtomicU64::new(1);
        let number = NEXT.fetch_add(1, Ordering::Relaxed);
        Arc::new(Self { number, engine, end: OnceLock::new() })
    }

    /// The first reason given stands.
    pub fn end(&self, reason: &str, lost_state: bool) {
        self.end.get_or_init(|| {
            tracing::info!(generation = self.number, "{} ended: {reason}", self.engine.name());
            // DataFlux scripts keep no state.
            let keeps_state = !matches!(self.engine, EngineId::Python { scripts: true, .. });
            End { reason: reason.to_owned(), lost_state: lost_state && keeps_state }
        });
    }
}

impl Client {
    /// Notes a call on this worker. Returns what the client has not yet heard about earlier ones
    /// of the same engine.
    pub(crate) fn visit(&self, current: &Arc<Generation>) -> Option<String> {
        let engine = &current.engine;
        let mut generations = self.generations.lock();
        let ended: Vec<_> = generations
            .extract_if(.., |old| old.end.get().is_some() && old.engine == *engine)
            .collect();
        if generations.iter().all(|known| known.number != current.number) {
            generations.push(current.clone());
        }
        let end = ended.iter().filter_map(|old| old.end.get()).rfind(|end| end.lost_state)?;
        Some(format!(
            "Note: {} was restarted because {}, so {}.",
            engine.name(),
            end.reason,
            engine.loss()
        ))
    }

    /// For a client whose own result tells of the worker's end.
    pub(crate) fn forget(&self, ended: &Generation) {
        self.generations.lock().retain(|known| known.number != ended.number);
    }
}
