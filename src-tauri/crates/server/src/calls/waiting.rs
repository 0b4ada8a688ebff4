//! The wait for a worker, and what a call is told about it.

use std::time::Duration;

use functray_base::Result;
use functray_engine::{Controls, Environment, PoolId, Turn};
use tokio::time::{Instant, sleep};

use super::{Call, CallStatus};
use crate::Server;

const REPORT_INTERVAL: Duration = Duration::from_secs(2);
/// Models see no progress, so after a wait this long the answer gives the reason too.
const LONG_WAIT: Duration = Duration::from_secs(30);

/// A call's hold on a worker.
pub(super) struct Hold {
    pool: PoolId,
    since: Instant,
}

impl Server {
    /// `None` means that the wait was cancelled, or the engines closed.
    pub(super) async fn turn(
        &self,
        id: u64,
        call: &Call,
        environment: &Environment,
        controls: &Controls,
    ) -> Result<Option<Turn>> {
        let pool = environment.pool();
        let engine = pool.engine.name();
        let mut first_obstacle = None;
        let explain = async {
            loop {
                if let Some((work, time)) = self.obstacle(&pool, call) {
                    let others = match self.engines.status(&pool.engine).waiting {
                        0 | 1 => String::new(),
                        waiting => format!(". {waiting} calls are waiting"),
                    };
                    call.progress.report(format!(
                        "Waiting for {engine}, which has been busy for {} with {work}{others}",
                        whole_seconds(time)
                    ));
                    first_obstacle.get_or_insert((work, Instant::now()));
                }
                sleep(REPORT_INTERVAL).await;
            }
        };
        let turn = tokio::select! {
            biased;
            turn = self.engines.turn(environment, &call.progress, &controls.cancel) => turn?,
            never = explain => never,
        };
        if turn.is_some()
            && let Some(record) = self.calls.records.lock().by_id.get_mut(&id)
        {
            let is_job = record.status.job.is_some();
            let long_wait =
                first_obstacle.filter(|(_, since)| !is_job && since.elapsed() >= LONG_WAIT);
            record.note = long_wait.map(|(work, since)| {
                let time = whole_seconds(since.elapsed());
                format!("Note: this call waited {time} for {engine}, which was busy with {work}.")
            });
            record.hold = Some(Hold { pool, since: Instant::now() });
        }
        Ok(turn)
    }

    /// The oldest call on one of the pool's workers, in words for the one that waits, and its time.
    fn obstacle(&self, pool: &PoolId, waiting: &Call) -> Option<(String, Duration)> {
        let view = self.workspace.snapshot().view(&waiting.caller).ok()?;
        let records = self.calls.records.lock();
        records.by_id.values().filter(|record| record.outcome.is_none()).find_map(|record| {
            let hold = record.hold.as_ref().filter(|hold| hold.pool == *pool)?;
            let CallStatus { function, job, .. } = &record.status;
            let kind = if job.is_some() { "a job" } else { "another call" };
            let name = view.find(function).map(|_| format!(" ({function})"));
            Some((format!("{kind}{}", name.unwrap_or_default()), hold.since.elapsed()))
        })
    }
}

fn whole_seconds(time: Duration) -> humantime::FormattedDuration {
    humantime::format_duration(Duration::from_secs(time.as_secs()))
}
