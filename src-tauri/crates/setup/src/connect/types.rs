//! What the command line and the window ask for, and what they are told.

use std::path::PathBuf;

use functray_agent_config::{Agent, LayerConflict, Transport};
use functray_server::tools::Mode;
use serde::{Deserialize, Serialize};

/// What the user has asked to change in an entry.
#[derive(Default)]
pub struct Choices {
    pub transport: Option<Transport>,
    pub mode: Option<Mode>,
    pub token: Option<String>,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS))]
#[serde(rename_all = "camelCase")]
pub struct ConnectRequest {
    pub agent: Agent,
    pub transport: Transport,
    /// Without one: basic up to 40 functions, search above.
    pub mode: Option<Mode>,
    /// A token's ID. Without one: the agent's own token, made with `func:*` on first use.
    pub token: Option<String>,
    /// The folder whose project file gets the entry. Without one: the user's own file.
    pub project: Option<PathBuf>,
}

/// One agent, in one scope: the user's own file, or a project's.
#[derive(Clone, Debug, Serialize)]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS))]
#[serde(rename_all = "camelCase")]
pub struct Card {
    pub agent: Agent,
    pub title: String,
    /// Whether the agent seems to be installed.
    pub found: bool,
    pub file: PathBuf,
    pub project: Option<PathBuf>,
    pub status: CardStatus,
    /// What the entry in the file says now.
    pub transport: Option<Transport>,
    pub mode: Option<Mode>,
    pub token: Option<String>,
    pub can_undo: bool,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS))]
#[serde(tag = "kind", rename_all = "kebab-case")]
pub enum CardStatus {
    Connected,
    /// Mending puts it right.
    OutOfDate {
        reason: String,
    },
    NotConnected,
    /// The file cannot be read or parsed, so it is left alone.
    Unreadable {
        reason: String,
    },
}

/// What connecting would do. Making one changes nothing, and makes no token.
#[derive(Clone, Debug, Serialize)]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS))]
#[serde(rename_all = "camelCase")]
pub struct Preview {
    pub file: PathBuf,
    /// A diff with secrets masked. Empty when the file would not change.
    pub diff: String,
    pub mode: Mode,
    /// The token's ID, or none when connecting will make the agent's own token.
    pub token: Option<String>,
    /// How many functions the token reaches.
    pub functions: usize,
    pub conflicts: Vec<LayerConflict>,
    /// What is left for the user to do, such as setting a variable or trusting the project.
    pub notes: Vec<String>,
    /// The entry as it was seen. Connecting with it refuses an entry that has changed since.
    pub fingerprint: String,
}

/// What connecting did.
#[derive(Clone, Debug, Serialize)]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS))]
#[serde(rename_all = "camelCase")]
pub struct Report {
    pub file: PathBuf,
    pub changed: bool,
    pub mode: Mode,
    pub token: String,
    pub functions: usize,
    pub trial: Trial,
    pub notes: Vec<String>,
}

/// The outcome of starting an entry as the agent would, and listing its tools.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS))]
#[serde(tag = "kind", rename_all = "kebab-case")]
pub enum Trial {
    Listed { tools: usize },
    Failed { cause: String },
}
