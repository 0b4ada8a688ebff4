//! The calls that have not ended, including those that were cancelled and still run.

use std::collections::BTreeMap;

use serde::Serialize;

use super::{Event, Hub};
use crate::engine::Controls;

#[derive(Clone, Debug, Serialize)]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS))]
pub struct LiveCall {
    pub id: u64,
    pub function: String,
    pub agent: String,
    pub token: Option<String>,
    /// Seconds since 1970.
    pub started: i64,
}

#[derive(Default)]
pub(super) struct LiveCalls {
    last_id: u64,
    calls: BTreeMap<u64, (LiveCall, Controls)>,
}

/// Keeps a call on the list.
pub(super) struct Listed<'a> {
    hub: &'a Hub,
    pub id: u64,
}

impl Hub {
    /// The oldest first.
    pub fn live_calls(&self) -> Vec<LiveCall> {
        self.live.lock().calls.values().map(|(call, _)| call.clone()).collect()
    }

    /// Interrupts the call, and ends its engine if it goes on.
    pub fn stop_call(&self, id: u64) {
        if let Some((_, controls)) = self.live.lock().calls.get(&id) {
            controls.stop.cancel();
            controls.cancel.cancel();
        }
    }

    pub(super) fn cancel_all(&self) {
        self.live.lock().calls.values().for_each(|(_, controls)| controls.cancel.cancel());
    }

    /// Gives the call its id.
    pub(super) fn list(&self, call: LiveCall, controls: Controls) -> Listed<'_> {
        let LiveCalls { last_id, calls } = &mut *self.live.lock();
        *last_id += 1;
        calls.insert(*last_id, (LiveCall { id: *last_id, ..call }, controls));
        self.announce(Event::Calls);
        Listed { hub: self, id: *last_id }
    }
}

impl Drop for Listed<'_> {
    fn drop(&mut self) {
        self.hub.live.lock().calls.remove(&self.id);
        self.hub.announce(Event::Calls);
    }
}
