//! The Model Context Protocol, over stdio and HTTP, in front of any `Service`.

mod handler;
pub mod http;
mod references;
mod stdio;
mod tasks;

pub use handler::tool_result;
pub use stdio::serve_stdio;
