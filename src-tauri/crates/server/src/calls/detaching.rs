//! What jobs need of the registry.

use functray_base::Outcome;

use super::{CallStatus, Calls, Record};

impl Calls {
    pub(crate) fn status(&self, id: u64) -> Option<CallStatus> {
        self.read(id, |record| record.status.clone())
    }

    /// Resolves once the call has passed the rules and the check of its arguments, or has ended.
    pub(crate) async fn checked(&self, id: u64) {
        let mut events = self.events.subscribe();
        while self.read(id, |record| !record.is_checked && record.outcome.is_none()) == Some(true) {
            let _ = events.recv().await;
        }
    }

    /// Resolves at the call's end, and leaves its answer to be collected.
    pub(crate) async fn outcome(&self, id: u64) -> Outcome {
        if let Some(ended) = self.read(id, |record| record.ended.clone()) {
            ended.cancelled().await;
        }
        self.read(id, |record| record.outcome).flatten().unwrap_or(Outcome::Failed)
    }

    pub(crate) fn is_cut_off(&self, id: u64) -> bool {
        self.read(id, |record| record.is_cut_off) == Some(true)
    }

    /// Marks the call as this job, unless it has ended in a way for which it `stays_a_call`.
    pub(crate) fn detach(
        &self,
        id: u64,
        job: &str,
        stays_a_call: impl FnOnce(Outcome) -> bool,
    ) -> Option<CallStatus> {
        self.change(id, |record| {
            if record.outcome.is_some_and(stays_a_call) {
                return None;
            }
            record.status.job = Some(job.to_owned());
            Some(record.status.clone())
        })?
    }

    /// Cancels a call that nobody will wait for.
    pub(crate) fn abandon(&self, id: u64) {
        self.cancel(id);
        self.change(id, |record| record.answer = None);
    }

    fn read<T>(&self, id: u64, read: impl FnOnce(&Record) -> T) -> Option<T> {
        self.records.lock().by_id.get(&id).map(read)
    }
}
