use functray_base::{Error, ErrorCode, Result, Secret, random_hex};
use serde::{Deserialize, Serialize};
use sha2::{Digest, Sha256};
use subtle::ConstantTimeEq;

use super::Rules;

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Token {
    /// `atk-` and hex digits.
    pub id: String,
    pub name: String,
    /// As the user wrote them, comments included.
    pub rules: String,
    pub enabled: bool,
    /// Seconds since 1970, as is `expires`.
    pub created: i64,
    pub expires: Option<i64>,
    hash: String,
    secret: Option<Secret>,
}

/// A token at the moment that it gets a secret.
#[derive(Debug)]
pub struct IssuedToken {
    pub id: String,
    /// `atk-ID:SECRET`
    pub text: Secret,
}

/// The fields to change. The others stay.
#[derive(Clone, Debug, Default, Deserialize)]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS))]
#[serde(default)]
pub struct TokenEdit {
    pub name: Option<String>,
    pub rules: Option<String>,
    pub enabled: Option<bool>,
    pub expires: Option<Expiry>,
}

#[derive(Clone, Copy, Debug, Deserialize)]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS))]
#[serde(rename_all = "lowercase")]
pub enum Expiry {
    Never,
    /// Seconds since 1970.
    At(i64),
}

impl Expiry {
    /// Reads `never`, or a time from `now` such as `30d`.
    pub fn parse(text: &str, now: i64) -> Result<Self> {
        if text.eq_ignore_ascii_case("never") {
            return Ok(Self::Never);
        }
        const CENTURY: u64 = 100 * 365 * 24 * 3600;
        match humantime::parse_duration(text).map(|time| time.as_secs()) {
            Ok(seconds @ ..=CENTURY) => Ok(Self::At(now + seconds as i64)),
            _ => {
                Err(Error::invalid("Give a time up to 100 years, such as 30d or 12h, or `never`."))
            }
        }
    }
}

impl Token {
    pub(crate) fn new(name: &str, now: i64) -> Result<(Self, IssuedToken)> {
        let mut token = Self {
            id: format!("atk-{}", random_hex(6)),
            name: valid_name(name)?,
            rules: String::new(),
            enabled: true,
            created: now,
            expires: None,
            hash: String::new(),
            secret: None,
        };
        let issued = token.rotate();
        Ok((token, issued))
    }

    pub(crate) fn edit(&mut self, edit: TokenEdit) -> Result<()> {
        if let Some(name) = edit.name {
            self.name = valid_name(&name)?;
        }
        if let Some(rules) = edit.rules {
            Rules::parse(&rules)?;
            self.rules = rules;
        }
        self.enabled = edit.enabled.unwrap_or(self.enabled);
        match edit.expires {
            Some(Expiry::Never) => self.expires = None,
            Some(Expiry::At(time)) => self.expires = Some(time),
            None => {}
        }
        Ok(())
    }

    pub(crate) fn rotate(&mut self) -> IssuedToken {
        let secret = random_hex(24);
        let text = format!("{}:{secret}", self.id).into();
        self.hash = hash(&secret);
        self.secret = Some(secret.into());
        IssuedToken { id: self.id.clone(), text }
    }

    pub(crate) fn forget_secret(&mut self) {
        self.secret = None;
    }

    pub(crate) fn secret(&self) -> Option<&Secret> {
        self.secret.as_ref()
    }

    /// `atk-ID:SECRET`, unless the home keeps only hashes.
    pub fn text(&self) -> Option<Secret> {
        self.secret().map(|secret| format!("{}:{}", self.id, secret.expose()).into())
    }

    /// Changes when the token is rotated, and reveals nothing of its secret.
    pub fn fingerprint(&self) -> &str {
        &self.hash
    }

    pub fn has_secret(&self, secret: &str) -> bool {
        hash(secret).as_bytes().ct_eq(self.hash.as_bytes()).into()
    }

    pub fn check_usable(&self, now: i64) -> Result<()> {
        if !self.enabled {
            return Err(unauthorized("The access token is switched off."));
        }
        if self.expires.is_some_and(|end| end <= now) {
            return Err(unauthorized("The access token has expired."));
        }
        Ok(())
    }
}

/// Finds the usable token that `atk-ID:SECRET` stands for.
pub fn authenticate<'a>(tokens: &'a [Token], presented: &str, now: i64) -> Result<&'a Token> {
    let (id, secret) = presented
        .trim()
        .split_once(':')
        .ok_or_else(|| unauthorized("The access token is wrong. Send all of it: atk-ID:SECRET."))?;
    let token = tokens.iter().find(|token| token.id == id && token.has_secret(secret));
    let token = token
        .ok_or_else(|| unauthorized("The access token is wrong, or was revoked or rotated."))?;
    token.check_usable(now).map(|()| token)
}

fn unauthorized(reason: &str) -> Error {
    Error::new(ErrorCode::Unauthorized, reason)
}

fn hash(secret: &str) -> String {
    hex::encode(Sha256::digest(secret))
}

fn valid_name(name: &str) -> Result<String> {
    let name = name.trim();
    if name.is_empty() || name.chars().count() > 100 || name.contains(char::is_control) {
        return Err(Error::invalid("A token needs a name of one line, up to 100 characters."));
    }
    Ok(name.to_owned())
}
