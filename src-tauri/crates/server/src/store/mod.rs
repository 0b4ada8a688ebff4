//! The only module that knows where state lives. Its calls block, and the keychain may prompt.

pub mod activity;
mod keychain;
pub mod results;
mod settings;
mod state;

use std::{
    fs::File,
    path::{Path, PathBuf},
};

use functray_base::{Error, Result, Secret, files::Stamp, random_hex};
use functray_base::{Home, home};
use keychain::Keychain;
use serde::{Deserialize, Serialize};
pub use settings::Settings;
pub use state::State;

use crate::access::{IssuedToken, Token, TokenEdit};

const MARKER_FILE: &str = "store.json";
/// Each save holds this file's lock and makes it one byte longer, as file times are too coarse.
const LOCK_FILE: &str = "store.lock";
const STATE_FILE: &str = "state.json";

/// Says where the state is. It holds no secret.
#[derive(Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
struct Marker {
    /// The keychain account. With none, the state is in [`STATE_FILE`].
    account: Option<String>,
    has_env: bool,
}

/// A home's saved sources, tokens, `env` values and settings.
#[derive(Clone, Debug)]
pub struct Store {
    home: Home,
    lock_file: PathBuf,
}

impl Store {
    pub fn new(home: Home) -> Self {
        Self { lock_file: home.path().join(LOCK_FILE), home }
    }

    /// Differs after any save, by any process. It is cheap enough for every request.
    pub fn revision(&self) -> Stamp {
        Stamp::of(&self.lock_file)
    }

    /// The file that changes on every save.
    pub(crate) fn revision_file(&self) -> &Path {
        &self.lock_file
    }

    /// Whether secrets are kept. A new home answers for the store that it would choose.
    pub fn uses_keychain(&self) -> Result<bool> {
        Ok(self.marker()?.unwrap_or_else(new_marker).account.is_some())
    }

    pub fn has_env(&self) -> Result<bool> {
        let _lock = self.lock(File::lock_shared)?;
        Ok(self.marker()?.is_some_and(|marker| marker.has_env))
    }

    pub fn load(&self) -> Result<State> {
        let _lock = self.lock(File::lock_shared)?;
        self.read(self.marker()?.as_ref())
    }

    /// Changes the latest state under the home's lock, so that two processes lose nothing.
    pub fn update<T>(&self, change: impl FnOnce(&mut State) -> Result<T>) -> Result<T> {
        let lock = self.lock(File::lock)?;
        let marker = self.marker()?;
        let mut state = self.read(marker.as_ref())?;
        let had_env = !state.env.is_empty();
        let outcome = change(&mut state)?;

        // This goes first, so that no crash can hide a change from running processes.
        self.count_save(&lock)?;
        let is_new = marker.is_none();
        let mut marker = marker.unwrap_or_else(new_marker);
        marker.has_env = had_env || !state.env.is_empty();
        if is_new {
            // A marker must never point at a state that is missing.
            self.write(&marker, state)?;
            self.home.write(MARKER_FILE, &marker)?;
            if marker.account.is_none() {
                tracing::warn!(
                    "No keychain is in use, so sources, rules and token hashes are kept in a private \
                     file in {}. A token is shown only when it is made, and `env` values come from \
                     the environment.",
                    self.home.path().display()
                );
            }
        } else {
            self.home.write(MARKER_FILE, &marker)?;
            self.write(&marker, state)?;
        }
        Ok(outcome)
    }

    pub fn remove_source(&self, path: &Path) -> Result<()> {
        self.update(|state| state.remove_source(path))
    }

    pub fn create_token(&self, name: &str, edit: TokenEdit) -> Result<IssuedToken> {
        let (mut token, issued) = Token::new(name, functray_base::unix_now())?;
        token.edit(edit)?;
        self.update(|state| {
            state.tokens.push(token);
            Ok(issued)
        })
    }

    pub fn edit_token(&self, id: &str, edit: TokenEdit) -> Result<()> {
        self.change_token(id, |token| token.edit(edit))
    }

    pub fn rotate_token(&self, id: &str) -> Result<IssuedToken> {
        self.change_token(id, |token| Ok(token.rotate()))
    }

    pub fn revoke_token(&self, id: &str) -> Result<()> {
        self.update(|state| state.token_position(id).map(|at| drop(state.tokens.remove(at))))
    }

    pub fn set_env(&self, name: &str, value: Secret) -> Result<()> {
        let is_word = name.chars().all(|letter| letter.is_ascii_alphanumeric() || letter == '_');
        if !is_word || name.chars().next().is_none_or(|first| first.is_ascii_digit()) {
            return Err(Error::invalid(
                "A name takes letters, digits and _, and starts with no digit.",
            ));
        }
        if value.expose().contains('\0') || value.expose().len() > 32_000 {
            return Err(Error::invalid("A value takes up to 32,000 bytes, none of them NUL."));
        }
        if !self.uses_keychain()? {
            return Err(Error::invalid(format!(
                "This home has no keychain to keep {name} in. Set it in the environment that \
                 Functray runs in."
            )));
        }
        self.update(|state| {
            state.env.insert(name.to_owned(), value);
            Ok(())
        })
    }

    pub fn remove_env(&self, name: &str) -> Result<()> {
        let missing =
            || Error::not_found(format!("No value is named {name}. See `functray env list`."));
        self.update(|state| state.env.remove(name).map(drop).ok_or_else(missing))
    }

    fn change_token<T>(&self, id: &str, change: impl FnOnce(&mut Token) -> Result<T>) -> Result<T> {
        self.update(|state| {
            let position = state.token_position(id)?;
            change(&mut state.tokens[position])
        })
    }

    fn lock(&self, take: fn(&File) -> std::io::Result<()>) -> Result<File> {
        let file = self.home.lock_file(LOCK_FILE)?;
        take(&file).map_err(Error::io("lock", self.home.path()))?;
        Ok(file)
    }

    fn count_save(&self, lock: &File) -> Result<()> {
        let counted = lock.metadata().and_then(|file| lock.set_len(file.len() + 1));
        counted.map_err(Error::io("save in", self.home.path()))
    }

    fn marker(&self) -> Result<Option<Marker>> {
        self.home.read(MARKER_FILE)
    }

    fn read(&self, marker: Option<&Marker>) -> Result<State> {
        match marker.map(|marker| &marker.account) {
            None => Ok(State::default()),
            Some(Some(account)) => {
                home::from_stored(&Keychain::new(account).read()?, "The keychain entry")
            }
            Some(None) => self.home.read(STATE_FILE)?.ok_or_else(|| {
                Error::not_found(format!(
                    "{} has lost its {STATE_FILE}.",
                    self.home.path().display()
                ))
            }),
        }
    }

    fn write(&self, marker: &Marker, mut state: State) -> Result<()> {
        if let Some(account) = &marker.account {
            return Keychain::new(account).write(&home::to_stored(&state)?);
        }
        state.tokens.iter_mut().for_each(Token::forget_secret);
        self.home.write(STATE_FILE, &state)
    }
}

fn new_marker() -> Marker {
    let wants_file = std::env::var_os("FUNCTRAY_STORE").is_some_and(|store| store == "file");
    let account = (!wants_file && Keychain::exists()).then(|| format!("home-{}", random_hex(8)));
    Marker { account, has_env: false }
}
