use serde::Serialize;
use tokio::sync::broadcast;

/// Says what to look at again. Nothing needs to poll.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize)]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS))]
#[serde(rename_all = "kebab-case")]
pub enum Event {
    Catalog,
    /// Tokens, `env` values or settings.
    State,
    Calls,
    Engines,
    Handles,
    History,
    /// The app was launched a second time.
    ShowWindow,
}

#[derive(Clone)]
pub struct Events(broadcast::Sender<Event>);

impl Default for Events {
    fn default() -> Self {
        Self(broadcast::Sender::new(64))
    }
}

impl Events {
    pub fn subscribe(&self) -> broadcast::Receiver<Event> {
        self.0.subscribe()
    }

    pub fn send(&self, event: Event) {
        let _ = self.0.send(event);
    }

    pub(crate) fn sender_of(&self, event: Event) -> impl Fn() + Send + Sync + use<> {
        let events = self.clone();
        move || events.send(event)
    }
}
