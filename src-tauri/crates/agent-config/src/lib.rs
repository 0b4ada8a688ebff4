//! Functray's entry in coding agents' config files.

mod agent;
pub mod change;
mod claude_code;
mod codex;
pub mod dialect;
mod document;
mod entry;
pub mod layer;
mod machine;
mod opencode;
pub mod render;
mod scope;
#[cfg(test)]
mod tests;

pub use agent::{Agent, Transport};
pub use entry::{Entry, TOKEN_HEADER, TOKEN_VARIABLE};
pub use machine::Machine;
pub use scope::{LayerConflict, Scope};
