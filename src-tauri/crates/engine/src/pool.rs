//! The workers of one engine, and the queue of calls that wait for them.

use std::{
    mem,
    sync::Arc,
    time::{Duration, Instant},
};

use functray_base::{Error, ErrorCode, Result, limits};
use futures_util::future::join_all;
use parking_lot::Mutex;
use tokio::sync::{Notify, OwnedSemaphorePermit, Semaphore};
use tokio_util::{sync::CancellationToken, task::AbortOnDropHandle};

use crate::{
    EngineId, EngineState, EngineStatus, Environment, Launcher, Progress, Turn,
    generation::Generation, worker::Worker,
};

const SPARE_IDLE_TIME: Duration = Duration::from_secs(30);

pub struct Pool {
    pub id: EngineId,
    pub size: usize,
    launcher: Launcher,
    turns: Arc<Semaphore>,
    slots: Mutex<Slots>,
    returned: Notify,
    /// Shared with each launch that is under way.
    launching: Arc<()>,
    pub changed: Arc<dyn Fn() + Send + Sync>,
}

#[derive(Default)]
struct Slots {
    /// The most recently used is last, and is taken first.
    idle: Vec<(Slot, Instant)>,
    waiting: usize,
    /// Cancelled to end the workers that are out.
    stop: CancellationToken,
    trimming: bool,
}

pub enum Slot {
    /// A launch outlives a call that gives up on it, and the next call takes it over.
    Starting(AbortOnDropHandle<Result<Box<dyn Worker>>>),
    Ready(Ready),
}

pub struct Ready {
    pub worker: Box<dyn Worker>,
    pub life: Life,
}

/// Ends a generation with its worker, however that is dropped.
pub struct Life(pub Arc<Generation>);

impl Pool {
    pub fn new(
        id: EngineId,
        size: usize,
        launcher: Launcher,
        changed: Arc<dyn Fn() + Send + Sync>,
    ) -> Self {
        let turns = Arc::new(Semaphore::new(size));
        Self {
            id,
            size,
            launcher,
            turns,
            slots: Mutex::default(),
            returned: Notify::new(),
            launching: Arc::new(()),
            changed,
        }
    }

    /// With `wanted`, it waits for that very worker.
    pub async fn turn(
        self: Arc<Self>,
        wanted: Option<&Arc<Generation>>,
        progress: &Progress,
        cancel: &CancellationToken,
    ) -> Result<Option<Turn>> {
        let mut queued = false;
        loop {
            let returned = self.returned.notified();
            let at_once = self.turns.clone().try_acquire_owned().ok();
            queued |= at_once.is_none();
            let permit =
                if at_once.is_some() { at_once } else { self.queue(progress, cancel).await? };
            let Some(permit) = permit else { return Ok(None) };

            let (slot, stop) = self.take(wanted);
            let Some(absent) = wanted.filter(|_| slot.is_none()) else {
                let waited = queued || !matches!(slot, Some(Slot::Ready(_)));
                drop(returned);
                return Ok(Some(Turn { pool: self, slot, stop, waited, _permit: permit }));
            };
            drop(permit);
            queued = true;
            tokio::select! {
                biased;
                () = absent.ended.cancelled() => return Err(absent.handles_lost()),
                () = cancel.cancelled() => return Ok(None),
                () = returned => {}
            }
        }
    }

    fn take(&self, wanted: Option<&Arc<Generation>>) -> (Option<Slot>, CancellationToken) {
        let mut slots = self.slots.lock();
        let will_do = |slot: &Slot| {
            wanted.is_none_or(|wanted| slot.generation().is_some_and(|it| Arc::ptr_eq(it, wanted)))
        };
        let position = slots.idle.iter().rposition(|(slot, _)| will_do(slot));
        (
            position.and_then(|position| slots.idle.remove(position).0.if_usable()),
            slots.stop.clone(),
        )
    }

    async fn queue(
        &self,
        progress: &Progress,
        cancel: &CancellationToken,
    ) -> Result<Option<OwnedSemaphorePermit>> {
        let name = self.id.name();
        {
            let mut slots = self.slots.lock();
            if slots.waiting >= limits::WAITING_CALLS {
                let message =
                    format!("{name} is at the limit of 1,000 waiting calls. Try again later.");
                return Err(Error::new(ErrorCode::Engine, message));
            }
            slots.waiting += 1;
        }
        let _waiting = scopeguard::guard((), |()| self.slots.lock().waiting -= 1);
        progress.report(format!("Waiting for {name}, which is busy with another call"));
        let permit = cancel.run_until_cancelled(self.turns.clone().acquire_owned()).await;
        Ok(permit.and_then(Result::ok))
    }

    pub fn launch(&self, environment: &Environment) -> Slot {
        let launch = (self.launcher)(environment.clone());
        let changed = self.changed.clone();
        let under_way = scopeguard::guard(self.launching.clone(), move |launching| {
            drop(launching);
            changed();
        });
        (self.changed)();
        Slot::Starting(AbortOnDropHandle::new(tokio::spawn(async move {
            let _under_way = under_way;
            launch.await
        })))
    }

    pub fn status(&self) -> EngineStatus {
        let slots = self.slots.lock();
        let state = if Arc::strong_count(&self.launching) > 1 {
            EngineState::Starting
        } else if self.turns.available_permits() < self.size {
            EngineState::Busy
        } else if slots.idle.is_empty() {
            EngineState::Stopped
        } else {
            EngineState::Idle
        };
        self.id.status(state, slots.waiting)
    }

    /// Ends every worker. Running calls fail, and waiting ones start a new worker.
    pub async fn stop(&self, reason: &str) {
        let idle = {
            let mut slots = self.slots.lock();
            mem::take(&mut slots.stop).cancel();
            mem::take(&mut slots.idle)
        };
        join_all(idle.into_iter().map(|(slot, _)| slot.close(reason, true))).await;
        (self.changed)();
    }

    pub async fn close(&self) {
        self.turns.close();
        self.stop("Functray quit").await;
    }

    pub fn is_closed(&self) -> bool {
        self.turns.is_closed()
    }

    pub fn put_back(self: &Arc<Self>, slot: Slot) {
        let mut slots = self.slots.lock();
        slots.idle.push((slot, Instant::now()));
        self.returned.notify_waiters();
        if slots.idle.len() > 1 && !mem::replace(&mut slots.trimming, true) {
            tokio::spawn(self.clone().trim_spares());
        }
    }

    async fn trim_spares(self: Arc<Self>) {
        loop {
            tokio::time::sleep(SPARE_IDLE_TIME / 3).await;
            let mut slots = self.slots.lock();
            let spares = ..slots.idle.len().saturating_sub(1);
            let is_useless = |(slot, since): &mut (Slot, Instant)| {
                since.elapsed() >= SPARE_IDLE_TIME
                    && !slot.generation().is_some_and(|it| it.holds_values())
            };
            for (slot, _) in slots.idle.extract_if(spares, is_useless) {
                tokio::spawn(slot.close("it was a spare, and idle", false));
            }
            slots.trimming = slots.idle.len() > 1;
            if !slots.trimming {
                return;
            }
        }
    }
}

impl Slot {
    pub async fn close(self, reason: &str, lost_state: bool) {
        if let Self::Ready(Ready { worker, life }) = self {
            life.0.end(reason, lost_state);
            worker.close().await;
        }
    }

    fn generation(&self) -> Option<&Arc<Generation>> {
        match self {
            Self::Ready(ready) => Some(&ready.life.0),
            Self::Starting(_) => None,
        }
    }

    fn if_usable(mut self) -> Option<Self> {
        if let Self::Ready(Ready { worker, life }) = &mut self
            && !worker.is_alive()
        {
            life.0.end("it ended between calls", true);
            return None;
        }
        Some(self)
    }
}

impl Drop for Life {
    fn drop(&mut self) {
        // Every other end has given its reason by now.
        self.0.end("its source's options changed", true);
    }
}
