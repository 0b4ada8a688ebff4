//! Values that stay in their engines, under names that their callers pass around.

mod answer;
mod fit;
mod members;
mod operations;
mod references;
mod release;
mod select;

use std::{
    collections::{HashMap, VecDeque},
    sync::Arc,
};

use functray_base::{Error, Layout, Result, Summary, limits::MB, text::shorten};
use functray_engine::{EngineId, Holding};
use parking_lot::Mutex;
use serde::Serialize;

use crate::{
    Event, Events,
    access::{Caller, Tool},
};

/// For each caller, so that none can push out another's values.
const MOST_HANDLES: usize = 1_000;
const MOST_BYTES: u64 = 2048 * MB as u64;
/// How many lost handles can still say how they were lost.
const MOST_LOST: usize = 10_000;

pub(crate) struct Handle {
    pub id: String,
    owner: Caller,
    pub holding: Holding,
    /// The function that it, or the value that it is a part of, came from.
    pub origin: Tool,
    /// Without content.
    pub summary: Summary,
}

/// A held value, as it is listed.
#[derive(Serialize)]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS))]
pub struct HeldValue {
    pub handle: String,
    pub class: String,
    pub size: Vec<usize>,
    pub bytes: u64,
    /// The id of the function that it came from.
    pub from: String,
    #[serde(skip_serializing_if = "Option::is_none")]
    #[cfg_attr(feature = "typescript", ts(optional))]
    pub token: Option<String>,
}

pub struct Handles {
    owners: Mutex<HashMap<Caller, Owned>>,
    events: Events,
}

#[derive(Default)]
struct Owned {
    /// The least recently used is first.
    live: VecDeque<Arc<Handle>>,
    /// By id, how each was lost.
    lost: VecDeque<(String, String)>,
}

impl Handle {
    fn layout(&self) -> Layout {
        layout_of(&self.holding.generation.pool.engine)
    }
}

fn layout_of(engine: &EngineId) -> Layout {
    if matches!(engine, EngineId::Python { .. }) { Layout::NumPy } else { Layout::Matlab }
}

impl Handles {
    pub(crate) fn new(events: Events) -> Self {
        Self { owners: Mutex::default(), events }
    }

    /// Of one caller, or of all. The most recently used is first.
    pub fn list(&self, caller: Option<&Caller>) -> Vec<HeldValue> {
        let owners = self.owners.lock();
        let owned = owners.iter().filter(|(owner, _)| caller.is_none_or(|caller| caller == *owner));
        let live = owned.flat_map(|(_, owned)| owned.live.iter().rev());
        let listed =
            live.filter(|handle| handle.holding.generation.ending().is_none()).map(|handle| {
                HeldValue {
                    handle: handle.id.clone(),
                    class: handle.summary.class.clone(),
                    size: handle.summary.size.clone(),
                    bytes: handle.summary.bytes,
                    from: handle.origin.function.id.clone(),
                    token: handle.owner.token().map(str::to_owned),
                }
            });
        listed.collect()
    }

    /// Lets go of the values of callers that are gone.
    pub(crate) fn retain(&self, is_known: impl Fn(&Caller) -> bool) {
        self.owners.lock().retain(|owner, _| is_known(owner));
        self.events.send(Event::Handles);
    }

    /// Another caller's handle is as unknown as one that never was.
    fn get(&self, caller: &Caller, id: &str) -> Result<Arc<Handle>> {
        let mut owners = self.owners.lock();
        let owned = owners.entry(caller.clone()).or_default();
        owned.drop_lost();
        let position = owned.live.iter().rposition(|handle| handle.id == id);
        if let Some(handle) = position.and_then(|position| owned.live.remove(position)) {
            owned.live.push_back(handle.clone());
            return Ok(handle);
        }
        Err(Error::not_found(match owned.lost.iter().find(|(lost, _)| lost == id) {
            Some((_, how)) => format!("The handle {id} {how}. Make the value again."),
            None => format!(
                "You have no handle `{}`. None outlasts a restart of Functray. read-value lists yours.",
                shorten(id, 40)
            ),
        }))
    }

    /// Returns a note for the caller if an object had to make room.
    fn insert(&self, handle: Arc<Handle>) -> Option<String> {
        let mut owners = self.owners.lock();
        let owned = owners.entry(handle.owner.clone()).or_default();
        owned.drop_lost();
        let mut bytes = owned.live.iter().chain([&handle]).map(|it| it.summary.bytes).sum::<u64>();
        let mut objects = Vec::new();
        loop {
            let is_full = owned.live.len() >= MOST_HANDLES;
            if !is_full && bytes <= MOST_BYTES {
                break;
            }
            // An object may be an open instrument, so it goes last, and only if that makes room.
            let data = owned.live.iter().position(|old| !old.summary.has_objects);
            let object =
                || owned.live.iter().position(|old| is_full || old.summary.bytes >= MB as u64);
            let Some(position) = data.or_else(object) else { break };
            let old =
                owned.remove(position, "was evicted, as the least recently used, to make room");
            bytes -= old.summary.bytes;
            objects.extend(
                old.summary.has_objects.then(|| format!("{} ({})", old.id, old.summary.class)),
            );
        }
        owned.live.push_back(handle);
        self.events.send(Event::Handles);
        (!objects.is_empty()).then(|| {
            let objects = objects.join(", ");
            format!(
                "Note: you hold too much, so {objects} had to go. Release what you no longer need."
            )
        })
    }

    fn remove(&self, handle: &Handle) {
        let mut owners = self.owners.lock();
        let owned = owners.entry(handle.owner.clone()).or_default();
        if let Some(position) = owned.live.iter().position(|other| other.id == handle.id) {
            owned.remove(position, "was released");
        }
        self.events.send(Event::Handles);
    }
}

impl Owned {
    fn remove(&mut self, position: usize, how: &str) -> Arc<Handle> {
        let handle = self.live.remove(position).expect("the position is of a live handle");
        if self.lost.len() == MOST_LOST {
            self.lost.pop_front();
        }
        self.lost.push_back((handle.id.clone(), how.to_owned()));
        handle
    }

    fn drop_lost(&mut self) {
        for position in (0..self.live.len()).rev() {
            if let Some(ending) = self.live[position].holding.generation.ending() {
                self.remove(position, &format!("was lost when {ending}"));
            }
        }
    }
}

/// Random, so that none comes to mean another value, even after a restart.
fn new_id() -> String {
    format!("h{}", functray_base::random_hex(6))
}
