use std::time::Duration;

use tokio::{
    sync::watch,
    time::{sleep, timeout},
};

/// Agents give up on a call that is silent for a minute.
const HEARTBEAT: Duration = Duration::from_secs(2);
const FIRST_PAUSE: Duration = Duration::from_millis(10);
const LONGEST_PAUSE: Duration = Duration::from_millis(250);

/// Where a call says what it is doing. By default nobody listens.
#[derive(Clone, Default)]
pub struct Progress(Option<watch::Sender<String>>);

/// A call's progress, paced for sending to a client.
pub struct ProgressUpdates {
    latest: watch::Receiver<String>,
    pause: Option<Duration>,
}

impl Progress {
    pub fn channel() -> (Self, ProgressUpdates) {
        let (sender, latest) = watch::channel("Running".to_owned());
        (Self(Some(sender)), ProgressUpdates { latest, pause: None })
    }

    pub fn is_wanted(&self) -> bool {
        self.0.is_some()
    }

    pub fn report(&self, message: impl Into<String>) {
        self.report_with(|| Some(message.into()));
    }

    pub(super) fn report_with(&self, message: impl FnOnce() -> Option<String>) {
        if let Some(sender) = &self.0
            && let Some(message) = message()
        {
            sender.send_replace(message);
        }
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
