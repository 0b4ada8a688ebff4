//! Calls that wait for the user's word. Only code in this process can give it.

use std::{collections::BTreeMap, time::Duration};

use parking_lot::Mutex;
use serde::Serialize;
use tokio::{sync::oneshot, time::timeout};
use tokio_util::sync::CancellationToken;

use super::{Event, Hub};

pub(super) const PATIENCE: Duration = Duration::from_mins(2);

#[derive(Clone, Debug, Serialize)]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS))]
pub struct Approval {
    /// That of the live call.
    pub id: u64,
    pub agent: String,
    /// The token's name.
    pub token: String,
    pub function: String,
    pub title: String,
    /// As indented JSON text, so that the window cannot round a number.
    pub arguments: String,
    /// When silence denies it, in seconds since 1970.
    pub expires: i64,
}

#[derive(Default)]
pub(super) struct Approvals(Mutex<BTreeMap<u64, (Approval, oneshot::Sender<bool>)>>);

impl Hub {
    pub fn approvals(&self) -> Vec<Approval> {
        self.approvals.0.lock().values().map(|(approval, _)| approval.clone()).collect()
    }

    /// An answer to a call that no longer waits is ignored.
    pub fn answer_approval(&self, id: u64, allow: bool) {
        if let Some((_, answer)) = self.approvals.0.lock().remove(&id) {
            let _ = answer.send(allow);
        }
    }

    /// Fails with the reason to give the caller.
    pub(super) async fn ask(
        &self,
        approval: Approval,
        cancel: &CancellationToken,
    ) -> Result<(), &'static str> {
        if !self.options.attended {
            return Err(
                "This function needs the user's approval, which only the Functray app can give, and the app is not serving this connection.",
            );
        }
        let (id, (sender, answer)) = (approval.id, oneshot::channel());
        self.approvals.0.lock().insert(id, (approval, sender));
        self.announce(Event::Approvals);
        let answer = cancel.run_until_cancelled(timeout(PATIENCE, answer)).await;
        self.approvals.0.lock().remove(&id);
        self.announce(Event::Approvals);
        match answer {
            Some(Ok(Ok(true))) => Ok(()),
            Some(Err(_silence)) => Err("The user did not approve this call within two minutes."),
            _ => Err("The user denied this call."),
        }
    }
}
