//! What every part of Functray shares: errors and problems, limits, files, the home, the log,
//! and the [`Value`] that arguments and results are.

mod call;
mod error;
pub mod files;
pub mod home;
pub mod limits;
pub mod log;
mod problem;
mod redactor;
mod secret;
pub mod text;
mod value;

pub use call::{Builtin, Outcome, Outputs};
pub use error::{Error, ErrorCode, Result};
pub use home::Home;
pub use problem::Problem;
pub use redactor::Redactor;
pub use secret::{Env, Secret, random_hex};
pub use value::{Ancestor, Array, Class, Layout, Summary, Value, non_finite};

pub type JsonObject = serde_json::Map<String, serde_json::Value>;

pub const TOKEN_HEADER: &str = "X-Dff-Access-Token";

pub const VERSION: &str = env!("CARGO_PKG_VERSION");

/// Seconds since 1970.
pub fn unix_now() -> i64 {
    std::time::UNIX_EPOCH.elapsed().map_or(0, |time| time.as_secs().cast_signed())
}
