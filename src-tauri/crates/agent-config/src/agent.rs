use serde::{Deserialize, Serialize};
use strum::{Display, EnumString, VariantNames};

// As text it is the name on the command line, which also names the agent's own token.
#[derive(
    Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, Display, EnumString, VariantNames,
)]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS))]
#[serde(rename_all = "kebab-case")]
#[strum(serialize_all = "kebab-case", ascii_case_insensitive)]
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

#[derive(
    Clone,
    Copy,
    Debug,
    Default,
    PartialEq,
    Eq,
    Serialize,
    Deserialize,
    Display,
    EnumString,
    VariantNames,
)]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS))]
#[serde(rename_all = "lowercase")]
#[strum(serialize_all = "lowercase")]
pub enum Transport {
    #[default]
    Stdio,
    Http,
}
