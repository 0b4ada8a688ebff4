//! What an agent sees: functions as tools in three modes, and values as text. No protocol is here.

mod answer;
mod discovery;
mod escape;
mod helpers;
mod jobs;
mod mode;
mod session;

pub use answer::Answer;
pub(crate) use answer::Presentation;
pub use discovery::instructions;
pub(crate) use escape::escape;
pub use helpers::{HELPER_SCRIPT, Helper};
pub use mode::Mode;
pub use session::Session;
