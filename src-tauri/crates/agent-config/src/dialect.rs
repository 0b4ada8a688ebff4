//! What differs between agents: where their files are, and how they spell an entry.

use std::path::Path;

use functray_base::{Error, JsonObject, Result};
use serde_json::Value;

use super::{
    Agent, Machine, claude_code::ClaudeCode, codex::Codex, entry::Entry, layer::Layer,
    opencode::Opencode,
};

pub trait Dialect: Sync {
    fn is_installed(&self, machine: &Machine) -> bool;

    /// Where the user's own entry may be, the weakest first. Never empty.
    fn user_layers(&self, machine: &Machine) -> Vec<Layer>;

    /// Where a project's entry may be, the weakest first. Never empty.
    fn project_layers(&self, project: &Path) -> Vec<Layer>;

    /// A layer that beats the project's own, and that Functray never writes.
    fn layer_above_project(&self, _machine: &Machine, _project: &Path) -> Option<Layer> {
        None
    }

    /// Writes `entry` over the keys that it has now. The user's own keys stay.
    fn write(&self, entry: &Entry, layer: &Layer, keys: &mut JsonObject);

    /// Whether the agent would load an entry with these keys.
    fn accepts(&self, keys: &Value) -> bool;

    /// What the agent replaces wherever it stands in a value. None of them has an escape.
    fn placeholders(&self) -> &'static [&'static str] {
        &[]
    }

    /// Whether the agent loads no config at all when another layer gives our entry these keys.
    fn breaks_beside(&self, _ours: &Entry, _other: &Value) -> bool {
        false
    }

    /// The only variables that a stdio server is given, or None when it inherits all.
    fn server_variables(&self) -> Option<Vec<&'static str>> {
        None
    }

    /// What the user must do before the agent reads a project's entry.
    fn project_note(&self) -> Option<&'static str> {
        None
    }
}

pub fn of(agent: Agent) -> Result<&'static dyn Dialect> {
    match agent {
        Agent::ClaudeCode => Ok(&ClaudeCode),
        Agent::Codex => Ok(&Codex),
        Agent::Opencode => Ok(&Opencode),
        Agent::Generic => Err(Error::invalid(
            "`generic` has no config file. Copy its snippet into your client's settings.",
        )),
    }
}
