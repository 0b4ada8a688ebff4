use serde::{Deserialize, Serialize};

/// How a caller's functions are offered as tools.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS))]
#[derive(strum::Display, strum::EnumString, strum::VariantNames, strum::VariantArray)]
#[serde(rename_all = "lowercase")]
#[strum(serialize_all = "lowercase", ascii_case_insensitive)]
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
    /// Whether a call of this tool runs one of the user's functions.
    pub fn runs_function(self, tool: &str) -> bool {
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
