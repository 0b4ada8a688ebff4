//! What an agent sees: functions as tools in three modes, and values as text. No protocol is here.

mod answer;
mod discovery;
mod escape;
mod mode;
mod session;

pub use answer::Answer;
pub use discovery::instructions;
pub use mode::Mode;
pub use session::Session;
