use std::{fmt, str::FromStr};

use functray_base::Error;
use serde::{Deserialize, Serialize};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS))]
#[serde(rename_all = "kebab-case")]
pub enum Agent {
    ClaudeCode,
    Codex,
    Opencode,
    /// Any other MCP client. It has a snippet, and no file that Functray writes.
    Generic,
}

impl Agent {
    /// The agents whose config Functray writes.
    pub const KNOWN: [Self; 3] = [Self::ClaudeCode, Self::Codex, Self::Opencode];

    pub fn title(self) -> &'static str {
        match self {
            Self::ClaudeCode => "Claude Code",
            Self::Codex => "Codex",
            Self::Opencode => "OpenCode",
            Self::Generic => "Other MCP clients",
        }
    }
}

/// The name on the command line, which also names the agent's own token.
impl fmt::Display for Agent {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            Self::ClaudeCode => "claude-code",
            Self::Codex => "codex",
            Self::Opencode => "opencode",
            Self::Generic => "generic",
        })
    }
}

impl FromStr for Agent {
    type Err = Error;

    fn from_str(name: &str) -> Result<Self, Error> {
        let mut all = Self::KNOWN.into_iter().chain([Self::Generic]);
        all.find(|agent| agent.to_string().eq_ignore_ascii_case(name)).ok_or_else(|| {
            Error::invalid(format!(
                "`{name}` is not an agent. Use claude-code, codex, opencode or generic."
            ))
        })
    }
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS))]
#[serde(rename_all = "lowercase")]
pub enum Transport {
    #[default]
    Stdio,
    Http,
}

impl fmt::Display for Transport {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            Self::Stdio => "stdio",
            Self::Http => "http",
        })
    }
}
