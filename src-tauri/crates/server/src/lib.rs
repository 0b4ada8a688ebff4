//! Serves the catalog to agents. `docs/architecture.md` maps the modules and states their invariants.

pub mod access;
pub mod connect;
pub mod doctor;
pub mod engine;
pub mod examples;
pub mod hub;
pub mod ipc;
pub mod mcp;
pub mod search;
pub mod store;

pub use hub::Hub;

/// Runs work that blocks, such as reading the keychain, without holding up other calls.
pub async fn unblock<T: Send + 'static>(work: impl FnOnce() -> T + Send + 'static) -> T {
    match tokio::task::spawn_blocking(work).await.map_err(|fault| fault.try_into_panic()) {
        Ok(outcome) => outcome,
        Err(Ok(panic)) => std::panic::resume_unwind(panic),
        Err(Err(_runtime_is_closing)) => std::future::pending().await,
    }
}
