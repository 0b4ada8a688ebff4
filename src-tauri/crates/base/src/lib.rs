//! What every part of Functray shares: errors and problems, limits, files and the home.

mod error;
pub mod files;
pub mod home;
pub mod limits;
mod problem;
mod secret;
pub mod text;

pub use error::{Error, ErrorCode, Result};
pub use home::Home;
pub use problem::Problem;
pub use secret::{Secret, random_hex};

pub type JsonObject = serde_json::Map<String, serde_json::Value>;

pub const VERSION: &str = env!("CARGO_PKG_VERSION");

/// Seconds since 1970.
pub fn unix_now() -> i64 {
    std::time::UNIX_EPOCH.elapsed().map_or(0, |time| time.as_secs().cast_signed())
}
