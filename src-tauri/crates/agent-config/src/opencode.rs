use std::path::{Path, PathBuf};

use functray_base::JsonObject;
use serde_json::{Value, json};

use super::{
    Machine,
    dialect::Dialect,
    document::Syntax,
    entry::{CALL_TIMEOUT_SECONDS, Entry, NAME, TOKEN_VARIABLE, remove_keys, set_token_header},
    layer::Layer,
};

pub struct Opencode;

const FLAT: &[&str] = &["mcp", NAME];
/// OpenCode 2's own shape. Both versions read both.
const NESTED: &[&str] = &["mcp", "servers", NAME];

/// `~/.config` on every system.
fn folder(machine: &Machine) -> PathBuf {
    let config = machine.path_in("XDG_CONFIG_HOME");
    config.unwrap_or(machine.user_folder.join(".config")).join("opencode")
}

fn layers_in(folder: &Path) -> Vec<Layer> {
    let layers =
        |name| [FLAT, NESTED].map(|path| Layer::new(folder.join(name), Syntax::Jsonc, path));
    ["opencode.json", "opencode.jsonc"].into_iter().flat_map(layers).collect()
}

impl Dialect for Opencode {
    fn is_installed(&self, machine: &Machine) -> bool {
        machine.find_program("opencode").is_some() || folder(machine).exists()
    }

    fn user_layers(&self, machine: &Machine) -> Vec<Layer> {
        layers_in(&folder(machine))
    }

    fn project_layers(&self, project: &Path) -> Vec<Layer> {
        layers_in(project)
    }

    fn write(&self, entry: &Entry, layer: &Layer, keys: &mut JsonObject) {
        let mut timeout = json!(CALL_TIMEOUT_SECONDS * 1000);
        remove_keys(keys, &["disabled"]);
        if layer.path == NESTED {
            remove_keys(keys, &["enabled"]);
            timeout = json!({ "execution": timeout });
        } else {
            keys.insert("enabled".into(), true.into());
        }
        match entry {
            Entry::Stdio { command, args } => {
                remove_keys(keys, &["url", "headers", "oauth", "args"]);
                keys.insert("type".into(), "local".into());
                keys.insert("command".into(), [command].into_iter().chain(args).cloned().collect());
            }
            Entry::Http { url, .. } => {
                remove_keys(keys, &["command", "args", "environment", "cwd"]);
                keys.insert("type".into(), "remote".into());
                keys.insert("url".into(), url.as_str().into());
                let variable = format!("{{env:{TOKEN_VARIABLE}}}");
                set_token_header(keys, "headers", entry.secret().or(Some(&variable)));
                keys.insert("oauth".into(), false.into());
            }
        }
        keys.entry("timeout").or_insert(timeout);
    }

    fn accepts(&self, keys: &Value) -> bool {
        if keys["url"].is_null() {
            keys["type"] == "local" && keys["command"].is_array()
        } else {
            keys["type"] == "remote"
        }
    }

    fn placeholders(&self) -> &'static [&'static str] {
        &["{env:", "{file:"]
    }
}
