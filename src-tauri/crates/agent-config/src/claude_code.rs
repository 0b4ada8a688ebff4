use std::path::Path;

use functray_base::JsonObject;
use serde_json::Value;

use super::{
    Machine,
    dialect::Dialect,
    document::Syntax,
    entry::{CALL_TIMEOUT_SECONDS, Entry, NAME, TOKEN_VARIABLE, remove_keys, set_token_header},
    layer::Layer,
};

pub struct ClaudeCode;

const ENTRY: [&str; 2] = ["mcpServers", NAME];

fn user_layer(machine: &Machine, path: &[&str]) -> Layer {
    let chosen = machine.path_in("CLAUDE_CONFIG_DIR");
    let older = chosen.clone().unwrap_or(machine.user_folder.join(".claude")).join(".config.json");
    let usual = chosen.as_ref().unwrap_or(&machine.user_folder).join(".claude.json");
    let file = if older.exists() { older } else { usual };
    Layer { has_lock: true, ..Layer::new(file, Syntax::Json, path) }
}

impl Dialect for ClaudeCode {
    fn is_installed(&self, machine: &Machine) -> bool {
        machine.find_program("claude").is_some() || user_layer(machine, &ENTRY).file.exists()
    }

    fn user_layers(&self, machine: &Machine) -> Vec<Layer> {
        vec![user_layer(machine, &ENTRY)]
    }

    fn project_layers(&self, project: &Path) -> Vec<Layer> {
        vec![Layer::new(project.join(".mcp.json"), Syntax::Json, &ENTRY)]
    }

    fn layer_above_project(&self, machine: &Machine, project: &Path) -> Option<Layer> {
        // Claude Code names projects with forward slashes on Windows too.
        let folder = project.to_str()?.replace(std::path::MAIN_SEPARATOR, "/");
        Some(user_layer(machine, &["projects", &folder, "mcpServers", NAME]))
    }

    fn write(&self, entry: &Entry, _: &Layer, keys: &mut JsonObject) {
        keys.insert("type".into(), entry.transport().to_string().into());
        match entry {
            Entry::Stdio { command, args } => {
                remove_keys(keys, &["url", "headers", "headersHelper", "oauth"]);
                keys.insert("command".into(), command.as_str().into());
                keys.insert("args".into(), args.as_slice().into());
            }
            Entry::Http { url, .. } => {
                remove_keys(keys, &["command", "args", "env"]);
                keys.insert("url".into(), url.as_str().into());
                let variable = format!("${{{TOKEN_VARIABLE}}}");
                set_token_header(keys, "headers", entry.secret().or(Some(&variable)));
            }
        }
        keys.entry("timeout").or_insert((CALL_TIMEOUT_SECONDS * 1000).into());
    }

    fn accepts(&self, keys: &Value) -> bool {
        keys["url"].is_null() || keys["type"] == "http"
    }

    fn placeholders(&self) -> &'static [&'static str] {
        &["${"]
    }

    fn project_note(&self) -> Option<&'static str> {
        Some("Claude Code asks you to approve a project's servers when it next starts there.")
    }
}
