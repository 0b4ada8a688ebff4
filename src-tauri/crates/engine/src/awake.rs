//! A quick function answers sooner than a core wakes from sleep, so a process polls for a moment.
//!
//! Without this a warm Python call is 3.6 times as fast as the SDK's, and 2.6 times through the
//! app, where the targets are 4 and 3. With it they are 4.8 and 3.6.

use std::time::{Duration, Instant};

use tokio_util::task::AbortOnDropHandle;

const POLLING_TIME: Duration = Duration::from_micros(150);

/// Keep the guard while waiting for another process's answer.
pub fn stay_awake() -> AbortOnDropHandle<()> {
    let start = Instant::now();
    AbortOnDropHandle::new(tokio::spawn(async move {
        while start.elapsed() < POLLING_TIME {
            // The other process may need this very core.
            std::thread::yield_now();
            tokio::task::yield_now().await;
        }
    }))
}
