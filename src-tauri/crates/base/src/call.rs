//! The words for a call that the catalog, the engines and the history have in common.

use serde::{Deserialize, Serialize};

/// The five tools of the MATLAB MCP Server.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Builtin {
    Evaluate,
    RunFile,
    RunTests,
    CheckCode,
    DetectToolboxes,
}

#[derive(Clone, Debug, Default, PartialEq)]
pub enum Outputs {
    /// Ask for none, and take the value that the function gives anyway.
    #[default]
    Unasked,
    /// Ask for one, and return it as it is.
    One,
    /// Ask for this many, and return them as a record.
    Named(Vec<String>),
}

/// How a call ended.
#[derive(
    Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, strum::AsRefStr, strum::EnumString,
)]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS))]
#[serde(rename_all = "kebab-case")]
#[strum(serialize_all = "kebab-case")]
pub enum Outcome {
    Ok,
    Failed,
    /// Never ran: unknown, denied, not approved, or given bad arguments.
    Refused,
    Cancelled,
    TimedOut,
}
