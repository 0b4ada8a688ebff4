//! Who may call what. A caller reaches functions only through its [`View`].

mod rules;
#[cfg(test)]
mod tests;
mod token;
mod view;

pub use rules::{Explanation, Rule, RuleVerdict, Rules, Verdict};
use serde::{Deserialize, Serialize};
pub use token::{Expiry, IssuedToken, Token, TokenEdit, authenticate};
pub use view::{Tool, View};

#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub enum Caller {
    /// The user's own process: every function but the built-in ones.
    User,
    /// A client of the stand-in for the MATLAB MCP Server: every function.
    StandIn,
    /// The holder of the token with this id.
    Token(String),
}

impl Caller {
    pub fn from_token(id: Option<String>) -> Self {
        id.map_or(Self::User, Self::Token)
    }

    pub fn token(&self) -> Option<&str> {
        match self {
            Self::Token(id) => Some(id),
            Self::User | Self::StandIn => None,
        }
    }
}
