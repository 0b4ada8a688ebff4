//! Lets the user release any caller's value.

use std::sync::Arc;

use functray_base::{Error, ErrorCode, Result};

use super::Handles;
use crate::{Event, access::Caller};

impl Handles {
    /// Makes the value the user's own, so that no token's rules stand in the way of releasing it.
    /// Only the user may ask.
    pub fn take_for_release(&self, id: &str) -> Result<()> {
        let mut owners = self.owners.lock();
        let found = owners.values_mut().find_map(|owned| {
            let position = owned.live.iter().position(|handle| handle.id == id)?;
            Some((owned, position))
        });
        let (owned, position) =
            found.ok_or_else(|| Error::not_found(format!("{id} is no longer held.")))?;
        // A call that has the handle would keep the value alive, and its destructor from running.
        let Some(handle) = Arc::get_mut(&mut owned.live[position]) else {
            let message = format!("A call is using {id}. Stop that call, or wait for its end.");
            return Err(Error::new(ErrorCode::Conflict, message));
        };
        handle.owner = Caller::User;
        let handle = owned.remove(position, "was released by the user");
        owners.entry(Caller::User).or_default().live.push_back(handle);
        self.events.send(Event::Handles);
        Ok(())
    }
}
