//! What the user has saved, and the changes that they can make to it.

use std::path::Path;

use functray_base::{Env, Error, Result};
use functray_catalog::Source;
use serde::{Deserialize, Serialize};

use crate::access::Token;

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct State {
    pub sources: Vec<Source>,
    pub tokens: Vec<Token>,
    pub env: Env,
}

impl State {
    /// Finds a token by its id, or by its name if only one has it.
    pub fn token(&self, id: &str) -> Result<&Token> {
        Ok(&self.tokens[self.token_position(id)?])
    }

    /// `env` values and tokens' secrets, by name.
    pub(crate) fn secrets(&self) -> impl Iterator<Item = (&str, &str)> {
        let tokens = self.tokens.iter().filter_map(Token::secret).map(|secret| ("token", secret));
        let values = self.env.iter().map(|(name, value)| (name.as_str(), value));
        values.chain(tokens).map(|(name, secret)| (name, secret.expose()))
    }

    pub(super) fn token_position(&self, id: &str) -> Result<usize> {
        if let Some(position) = self.tokens.iter().position(|token| token.id == id) {
            return Ok(position);
        }
        let mut named = self.tokens.iter().enumerate().filter(|(_, token)| token.name == id);
        // A whole token given in place of its id must not be repeated in the message.
        let shown = id.split(':').next().unwrap_or(id);
        match (named.next(), named.next()) {
            (Some((position, _)), None) => Ok(position),
            (Some(_), _) => {
                Err(Error::invalid(format!("Several tokens are named {id}. Use the id.")))
            }
            _ if shown != id => Err(Error::invalid(format!("Give the token's id alone: {shown}"))),
            _ => {
                Err(Error::not_found(format!("There is no token {id}. See `functray token list`.")))
            }
        }
    }

    /// Adds the source, or changes the options of the saved one with its path and kind.
    pub(crate) fn put_source(&mut self, source: Source) {
        match self.sources.iter_mut().find(|saved| saved.is_same_as(&source)) {
            Some(saved) => *saved = source,
            None => self.sources.push(source),
        }
    }

    pub(super) fn remove_source(&mut self, path: &Path) -> Result<()> {
        let (path, before) = (functray_base::files::resolve(path), self.sources.len());
        self.sources.retain(|source| source.path != path);
        if self.sources.len() == before {
            let message =
                format!("{} is no saved source. See `functray source list`.", path.display());
            return Err(Error::not_found(message));
        }
        Ok(())
    }
}
