//! One process owns a home at a time, and serves the others, so that all agents share its engines.
//!
//! The [`Owner`] listens on a private socket and on HTTP. Other processes reach it as a [`Remote`],
//! usually through a [`Failover`].

mod failover;
mod owner;
mod remote;
mod serve;
mod socket;
#[cfg(test)]
mod tests;
mod wire;

pub use failover::Failover;
pub use owner::{Claim, Owner, OwnerCard};
pub use remote::Remote;
