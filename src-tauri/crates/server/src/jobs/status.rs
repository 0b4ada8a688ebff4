use std::time::Duration;

use serde::{Deserialize, Serialize};

use crate::{calls::CallState, tools::Answer};

#[derive(Clone, Debug, Serialize, Deserialize)]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS))]
pub struct JobStatus {
    /// Its id.
    pub job: String,
    pub function: String,
    pub agent: String,
    pub token: Option<String>,
    /// Seconds since 1970.
    pub started: i64,
    pub state: JobState,
    /// Seconds from its start until now, or until its end. A crash leaves that unknown.
    pub elapsed: Option<f64>,
    /// The last line that it printed, or what it waits for. Only its own process knows.
    pub output: String,
}

#[derive(
    Clone, Copy, Debug, PartialEq, Serialize, Deserialize, strum::AsRefStr, strum::EnumString,
)]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS))]
#[serde(rename_all = "kebab-case")]
#[strum(serialize_all = "kebab-case")]
pub enum JobState {
    Queued,
    AwaitingApproval,
    Running,
    Done,
    /// Also one that timed out, or was refused after a wait.
    Failed,
    Cancelled,
    /// Functray quit or crashed first.
    Interrupted,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct JobReport {
    pub status: JobStatus,
    /// There is one exactly when the job has ended.
    pub answer: Option<Answer>,
}

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct JobQuery {
    pub job: String,
    /// How long to wait for its end.
    pub wait: Duration,
    pub interrupt: Option<Interrupt>,
}

#[derive(
    Clone, Copy, Debug, PartialEq, Serialize, Deserialize, strum::AsRefStr, strum::EnumString,
)]
#[strum(serialize_all = "kebab-case")]
pub enum Interrupt {
    /// Interrupts the function, or lets it finish where that is not safe.
    Cancel,
    /// Also ends its engine if it goes on, which only the user may ask.
    Stop,
}

impl JobState {
    pub fn has_ended(self) -> bool {
        !matches!(self, Self::Queued | Self::AwaitingApproval | Self::Running)
    }
}

impl From<&CallState> for JobState {
    fn from(state: &CallState) -> Self {
        match state {
            CallState::Queued => Self::Queued,
            CallState::AwaitingApproval { .. } => Self::AwaitingApproval,
            // A job has not ended until its result is saved.
            CallState::Running | CallState::Done => Self::Running,
        }
    }
}

impl JobQuery {
    pub fn of(job: String) -> Self {
        Self { job, ..Self::default() }
    }
}
