use std::path::{Path, PathBuf};

use functray_base::JsonObject;
use serde_json::Value;

use super::{
    Machine,
    dialect::Dialect,
    document::Syntax,
    entry::{CALL_TIMEOUT_SECONDS, Entry, NAME, TOKEN_VARIABLE, remove_keys, set_token_header},
    layer::Layer,
};

pub struct Codex;

/// Either list beside a key of the other stops Codex from loading any config.
const STDIO_KEYS: &[&str] = &["command", "args", "env", "env_vars", "cwd"];
const HTTP_KEYS: &[&str] = &[
    "url",
    "http_headers",
    "env_http_headers",
    "http_headers_helper",
    "bearer_token",
    "bearer_token_env_var",
    "auth",
    "oauth",
    "oauth_resource",
];

/// What leads to the keychain. The entry passes these on by name, since a login changes the values.
const KEYCHAIN_VARIABLES: &[&str] =
    if cfg!(target_os = "linux") { &["DBUS_SESSION_BUS_ADDRESS", "XDG_RUNTIME_DIR"] } else { &[] };

/// The part of what Codex gives every server that Functray may rely on.
const BARE_VARIABLES: &[&str] = if cfg!(windows) {
    &["PATH", "PATHEXT", "SYSTEMROOT", "USERNAME", "USERPROFILE", "TEMP", "TMP"]
} else {
    &["HOME", "PATH"]
};

fn folder(machine: &Machine) -> PathBuf {
    machine.path_in("CODEX_HOME").unwrap_or(machine.user_folder.join(".codex"))
}

fn layer_in(folder: &Path) -> Vec<Layer> {
    vec![Layer::new(folder.join("config.toml"), Syntax::Toml, &["mcp_servers", NAME])]
}

impl Dialect for Codex {
    fn is_installed(&self, machine: &Machine) -> bool {
        machine.find_program("codex").is_some() || folder(machine).exists()
    }

    fn user_layers(&self, machine: &Machine) -> Vec<Layer> {
        layer_in(&folder(machine))
    }

    fn project_layers(&self, project: &Path) -> Vec<Layer> {
        layer_in(&project.join(".codex"))
    }

    fn write(&self, entry: &Entry, _: &Layer, keys: &mut JsonObject) {
        keys.insert("enabled".into(), true.into());
        match entry {
            Entry::Stdio { command, args } => {
                remove_keys(keys, HTTP_KEYS);
                keys.insert("command".into(), command.as_str().into());
                keys.insert("args".into(), args.as_slice().into());
                for &name in KEYCHAIN_VARIABLES {
                    if let Value::Array(names) =
                        keys.entry("env_vars").or_insert(Value::Array(vec![]))
                        && !names.contains(&name.into())
                    {
                        names.push(name.into());
                    }
                }
            }
            Entry::Http { url, secret } => {
                remove_keys(keys, STDIO_KEYS);
                keys.insert("url".into(), url.as_str().into());
                set_token_header(keys, "http_headers", entry.secret());
                set_token_header(
                    keys,
                    "env_http_headers",
                    secret.is_none().then_some(TOKEN_VARIABLE),
                );
            }
        }
        keys.entry("tool_timeout_sec").or_insert(CALL_TIMEOUT_SECONDS.into());
    }

    fn accepts(&self, keys: &Value) -> bool {
        let has = |names: &[&str]| names.iter().any(|name| keys.get(name).is_some());
        !(has(STDIO_KEYS) && has(HTTP_KEYS))
    }

    fn breaks_beside(&self, ours: &Entry, other: &Value) -> bool {
        let forbidden = if matches!(ours, Entry::Stdio { .. }) { HTTP_KEYS } else { STDIO_KEYS };
        forbidden.iter().any(|name| other.get(name).is_some())
    }

    fn server_variables(&self) -> Option<Vec<&'static str>> {
        Some([BARE_VARIABLES, KEYCHAIN_VARIABLES].concat())
    }

    fn project_note(&self) -> Option<&'static str> {
        Some("Codex reads a project's config only once you have trusted that project.")
    }
}
