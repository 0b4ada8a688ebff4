//! Functray's entry in coding agents' config files.
//!
//! Make a [`Scope`] from a [`Machine`], an [`Agent`] and perhaps a project. It reads the agent's
//! [`Entry`], and previews, writes, removes or undoes one. Only that entry ever changes, and a file
//! that cannot be parsed is never written. Everything here blocks.

mod agent;
mod change;
mod claude_code;
mod codex;
mod dialect;
mod document;
mod entry;
mod layer;
mod machine;
mod opencode;
mod render;
mod scope;
#[cfg(test)]
mod tests;

pub use agent::{Agent, Transport};
pub use entry::{Entry, TOKEN_VARIABLE};
pub use machine::Machine;
pub use render::generic_snippet;
pub use scope::{LayerConflict, Scope};
