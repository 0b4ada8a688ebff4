use std::time::Duration;

use tokio::{
    sync::watch,
    time::{sleep, timeout},
};

/// Agents give up on a call that is silent for a minute.
const HEARTBEAT: Duration = Duration::from_secs(2);
const FIRST_PAUSE: Duration = Duration::from_millis(10);
const LONGEST_PAUSE: Duration = Duration::from_millis(250);

/// Where a call says what it is doing.
#[derive(Clone)]
pub struct Progress(watch::Sender<String>);

/// A call's progress, paced for sending to a client.
pub struct ProgressUpdates {
    latest: watch::Receiver<String>,
    pause: Option<Duration>,
}

impl Default for Progress {
    fn default() -> Self {
        Self(watch::Sender::new("Running".to_owned()))
    }
}

impl Progress {
    pub fn report(&self, message: impl Into<String>) {
        self.0.send_replace(message.into());
    }

    /// What is reported from now on.
    pub fn updates(&self) -> ProgressUpdates {
        ProgressUpdates { latest: self.0.subscribe(), pause: None }
    }
}

impl ProgressUpdates {
    /// The next message, or the last one again after a silence.
    pub async fn next(&mut self) -> String {
        if let Some(pause) = self.pause {
            sleep(pause).await;
        }
        if let Ok(Err(_call_ended)) = timeout(HEARTBEAT, self.latest.changed()).await {
            sleep(HEARTBEAT).await;
        }
        self.pause = Some(self.pause.map_or(FIRST_PAUSE, |pause| (pause * 2).min(LONGEST_PAUSE)));
        self.latest.borrow_and_update().clone()
    }
}
