use std::{fmt, path::PathBuf};

use functray_base::limits::MB;
use serde::Deserialize;
use serde_json::Value;

use super::stream::REPLY_BYTES;

/// What a worker says of one call.
#[derive(Debug, Default, Deserialize)]
#[serde(default)]
pub(crate) struct Reply {
    pub value: Option<Value>,
    pub output: String,
    /// PNG files in base64.
    pub images: Vec<String>,
    pub error: Option<Failure>,
    pub interrupted: bool,
    /// The worker's code is out of date, so it ran nothing.
    pub stale: bool,
    pub had_state: bool,
}

#[derive(Debug, Default, Deserialize)]
#[serde(default)]
pub(crate) struct Failure {
    pub message: String,
    /// Innermost first.
    pub frames: Vec<StackFrame>,
}

#[derive(Debug, Deserialize)]
pub(crate) struct StackFrame {
    pub file: PathBuf,
    pub line: i64,
    pub name: String,
}

impl Reply {
    pub fn failure(message: String) -> Self {
        Self { error: Some(Failure { message, frames: Vec::new() }), ..Self::default() }
    }

    pub(super) fn unreadable(fault: serde_json::Error) -> Self {
        Self::failure(format!("The result cannot be read: {fault}."))
    }

    pub(super) fn too_large() -> Self {
        Self::failure(format!(
            "The result is over the limit of {} MB. Save it to a file instead.",
            REPLY_BYTES / MB
        ))
    }
}

impl fmt::Display for Failure {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(self.message.trim_end())?;
        for StackFrame { file, line, name } in self.frames.iter().take(20) {
            let line = if *line > 0 { format!(":{line}") } else { String::new() };
            write!(f, "\n  in {name} ({}{line})", file.display())?;
        }
        Ok(())
    }
}
