//! The calls that the user makes from the window.

use std::{pin::pin, sync::Arc, time::Instant};

use functray_base::{Error, Result};
use functray_server::{
    Hub,
    engine::Progress,
    hub::{Answer, Call},
};
use serde::Serialize;

use super::{App, contract::News};

#[derive(Serialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
pub struct Ending {
    failed: bool,
    /// The output, then the value or the error.
    texts: Vec<String>,
    /// PNG files in base64.
    figures: Vec<String>,
    milliseconds: f64,
}

impl App {
    /// The window picks the ticket, so that it can cancel a call that has not answered.
    pub(super) async fn try_function(
        &self,
        hub: &Arc<Hub>,
        ticket: u64,
        id: String,
        json: &str,
    ) -> Result<Ending> {
        let arguments = serde_json::from_str(json).map_err(|cause| {
            Error::invalid(format!("The arguments are no JSON object: {cause}."))
        })?;
        let (progress, mut updates) = Progress::channel();
        let call = Call {
            progress,
            client: self.client.clone(),
            ..Call::by_user("Functray", id, arguments)
        };
        self.tries.lock().insert(ticket, call.cancel.clone());

        let (started, mut answer) = (Instant::now(), pin!(hub.call(call)));
        let Answer { texts, images, is_error, .. } = loop {
            tokio::select! {
                answer = &mut answer => break answer,
                text = updates.next() => drop(self.news.send(News::Progress { ticket, text })),
            }
        };
        self.tries.lock().remove(&ticket);
        let milliseconds = started.elapsed().as_secs_f64() * 1000.0;
        Ok(Ending { failed: is_error, texts, figures: images, milliseconds })
    }

    pub(super) fn cancel_try(&self, ticket: u64) {
        if let Some(cancel) = self.tries.lock().get(&ticket) {
            cancel.cancel();
        }
    }
}
