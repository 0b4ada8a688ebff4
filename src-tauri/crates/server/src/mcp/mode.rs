use std::{fmt, str::FromStr};

use functray_base::Error;
use serde::{Deserialize, Serialize};

/// How a caller's functions are offered as tools.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS))]
#[serde(rename_all = "lowercase")]
pub enum Mode {
    /// One tool for each function.
    #[default]
    Basic,
    /// `list-func` and `call-func`.
    List,
    /// `search-func` and `call-func`.
    Search,
}

impl Mode {
    pub const ALL: [Self; 3] = [Self::Basic, Self::List, Self::Search];

    /// Whether a call of this tool runs one of the user's functions.
    pub(crate) fn runs_function(self, tool: &str) -> bool {
        self == Self::Basic || tool == super::discovery::CALL
    }

    /// Where the mode is served over HTTP.
    pub fn path(self) -> &'static str {
        match self {
            Self::Basic => "/mcp",
            Self::List => "/mcp2",
            Self::Search => "/mcp3",
        }
    }
}

impl fmt::Display for Mode {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            Self::Basic => "basic",
            Self::List => "list",
            Self::Search => "search",
        })
    }
}

impl FromStr for Mode {
    type Err = Error;

    fn from_str(name: &str) -> Result<Self, Error> {
        Self::ALL.into_iter().find(|mode| mode.to_string().eq_ignore_ascii_case(name)).ok_or_else(
            || Error::invalid(format!("`{name}` is not a mode. Use basic, list or search.")),
        )
    }
}
