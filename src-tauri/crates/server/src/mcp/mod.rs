//! The only module that knows the Model Context Protocol.

mod bypass;
mod discovery;
mod handler;
pub mod http;
mod mode;
mod session;
mod stdio;

pub use handler::tool_result;
pub use mode::Mode;
pub(crate) use session::Session;
pub use session::ToolCall;
pub use stdio::serve_stdio;
