//! Decides who may call what, and sees each call through, whatever transport brought it.
//!
//! Open a [`Server`], and give each caller a [`Session`], which is the local [`Service`].

pub mod access;
mod arguments;
pub mod calls;
mod events;
pub mod examples;
pub mod handles;
pub mod jobs;
pub mod search;
mod server;
pub mod service;
pub mod store;
pub mod tools;
pub mod workspace;

pub use events::{Event, Events};
pub use server::Server;
pub use service::Service;
pub use tools::Session;
pub use workspace::Workspace;

/// Runs work that blocks, such as reading the keychain, without holding up other calls.
pub async fn unblock<T: Send + 'static>(work: impl FnOnce() -> T + Send + 'static) -> T {
    match tokio::task::spawn_blocking(work).await.map_err(|fault| fault.try_into_panic()) {
        Ok(outcome) => outcome,
        Err(Ok(panic)) => std::panic::resume_unwind(panic),
        Err(Err(_runtime_is_closing)) => std::future::pending().await,
    }
}
