//! Functray's entry, apart from how each agent spells it.

use functray_base::{JsonObject, Secret, TOKEN_HEADER};
use serde_json::Value;

use super::Transport;

pub const NAME: &str = "functray";

/// A project file names this variable in place of the token.
pub const TOKEN_VARIABLE: &str = "FUNCTRAY_TOKEN";
/// A day: Functray has timeouts of its own, and the user can cancel.
pub const CALL_TIMEOUT_SECONDS: u64 = 24 * 60 * 60;

#[derive(Clone, Debug)]
pub enum Entry {
    Stdio {
        command: String,
        args: Vec<String>,
    },
    /// With no secret, the agent takes it from [`TOKEN_VARIABLE`].
    Http {
        url: String,
        secret: Option<Secret>,
    },
}

impl Entry {
    pub fn stdio(program: &str, home: &str, token: &str, mode: &str) -> Self {
        let args = ["stdio", "--home", home, "--token", token, "--mode", mode];
        Self::Stdio { command: program.into(), args: args.map(String::from).into() }
    }

    pub fn transport(&self) -> Transport {
        match self {
            Self::Stdio { .. } => Transport::Stdio,
            Self::Http { .. } => Transport::Http,
        }
    }

    /// The whole token, `atk-ID:SECRET`.
    pub fn secret(&self) -> Option<&str> {
        let Self::Http { secret, .. } = self else { return None };
        secret.as_ref().map(Secret::expose)
    }

    pub fn flag(&self, name: &str) -> Option<&str> {
        let Self::Stdio { args, .. } = self else { return None };
        let apart = args.windows(2).find(|pair| pair[0] == name).map(|pair| pair[1].as_str());
        apart.or_else(|| args.iter().find_map(|arg| arg.strip_prefix(name)?.strip_prefix('=')))
    }

    /// What the user has added to `functray stdio`, such as sources or an engine.
    pub fn added_args(&self) -> Vec<String> {
        let Self::Stdio { args, .. } = self else { return Vec::new() };
        let Some(command) = args.iter().position(|arg| arg == "stdio") else { return Vec::new() };
        let (mut args, mut added) = (args[command + 1..].iter(), Vec::new());
        while let Some(arg) = args.next() {
            match arg.split('=').next() {
                Some("--home" | "--token" | "--mode") if arg.contains('=') => {}
                Some("--home" | "--token" | "--mode") => _ = args.next(),
                _ => added.push(arg.clone()),
            }
        }
        added
    }

    /// Reads any agent's spelling.
    pub fn read(keys: &Value) -> Option<Self> {
        if let Some(url) = keys["url"].as_str() {
            let headers = keys.get("http_headers").unwrap_or(&keys["headers"]).as_object();
            let secret = headers.and_then(|headers| headers.values().find_map(token_in));
            return Some(Self::Http {
                url: url.into(),
                secret: secret.map(|text| text.to_owned().into()),
            });
        }
        let command = keys["command"].as_array().map_or(vec![&keys["command"]], Vec::from_iter);
        let words = command.into_iter().chain(keys["args"].as_array().into_iter().flatten());
        let mut words = words.map(|word| word.as_str().map(String::from));
        Some(Self::Stdio { command: words.next()??, args: words.collect::<Option<_>>()? })
    }
}

/// The Functray token that a header's value spells out.
pub fn token_in(value: &Value) -> Option<&str> {
    let token = value.as_str()?.trim_start_matches("Bearer ");
    (token.starts_with("atk-") && token.contains(':')).then_some(token)
}

/// Sets or clears the token among an entry's headers. The user's other headers stay.
pub fn set_token_header(keys: &mut JsonObject, table: &str, value: Option<&str>) {
    let mut headers = keys.get(table).and_then(Value::as_object).cloned().unwrap_or_default();
    headers.retain(|name, old| !name.eq_ignore_ascii_case(TOKEN_HEADER) && token_in(old).is_none());
    headers.extend(value.map(|value| (TOKEN_HEADER.to_owned(), value.into())));
    if headers.is_empty() {
        keys.shift_remove(table);
    } else {
        keys.insert(table.into(), headers.into());
    }
}

pub fn remove_keys(keys: &mut JsonObject, names: &[&str]) {
    keys.retain(|name, _| !names.contains(&name.as_str()));
}

pub fn holds_secret(keys: &Value) -> bool {
    token_in(keys).is_some() || keys.as_object().is_some_and(|keys| keys.values().any(holds_secret))
}
