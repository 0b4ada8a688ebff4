//! Keeps one text of any size in the OS keychain, so that a crash leaves the old one or the new one.

use functray_base::{Error, ErrorCode, Result};
use keyring::Entry;
use serde::{Deserialize, Serialize};

/// Windows holds 2,560 bytes an entry. Elsewhere one entry is best: macOS prompts for each.
const ENTRY_BYTES: usize = if cfg!(windows) { 2560 } else { usize::MAX };

pub(super) struct Keychain<'a> {
    account: &'a str,
    entry_bytes: usize,
}

/// What the main entry holds in place of a text that is too long for it. A new text goes to the
/// other bank, so the old one stays whole until the main entry changes.
#[derive(Clone, Copy, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
struct Split {
    bank: u8,
    parts: usize,
}

impl<'a> Keychain<'a> {
    pub fn exists() -> bool {
        Entry::store_status().is_ok()
    }

    pub fn new(account: &'a str) -> Self {
        // Lets tests give any keychain the size of Windows' entries.
        let forced = std::env::var("FUNCTRAY_KEYCHAIN_ENTRY_BYTES").ok();
        let forced = forced.and_then(|bytes| bytes.parse().ok());
        Self { account, entry_bytes: forced.unwrap_or(ENTRY_BYTES) }
    }

    pub fn read(&self) -> Result<Vec<u8>> {
        let main = self.entry("")?.get_secret().map_err(out_of_reach)?;
        let Ok(Split { bank, parts }) = serde_json::from_slice(&main) else { return Ok(main) };
        let read_part = |part| self.part(bank, part)?.get_secret().map_err(out_of_reach);
        Ok((0..parts).map(read_part).collect::<Result<Vec<_>>>()?.concat())
    }

    pub fn write(&self, text: &[u8]) -> Result<()> {
        let main = self.entry("")?;
        let old = match main.get_secret() {
            Err(keyring::Error::NoEntry) => None,
            old => serde_json::from_slice::<Split>(&old.map_err(out_of_reach)?).ok(),
        };
        if text.len() <= self.entry_bytes {
            main.set_secret(text).map_err(out_of_reach)?;
        } else {
            let bank = old.map_or(0, |old| old.bank ^ 1);
            self.clear(bank)?;
            let parts = text.chunks(self.entry_bytes);
            let split = serde_json::json!(Split { bank, parts: parts.len() }).to_string();
            for (part, bytes) in parts.enumerate() {
                self.part(bank, part)?.set_secret(bytes).map_err(out_of_reach)?;
            }
            main.set_secret(split.as_bytes()).map_err(out_of_reach)?;
        }
        old.map_or(Ok(()), |old| self.clear(old.bank))
    }

    /// Deletes from the last part down, so that what a crash leaves is found the next time.
    fn clear(&self, bank: u8) -> Result<()> {
        let parts = (0..).map_while(|part| self.part(bank, part).ok());
        let parts: Vec<_> = parts.take_while(|part| part.get_secret().is_ok()).collect();
        parts.iter().rev().try_for_each(|part| part.delete_credential().map_err(out_of_reach))
    }

    fn part(&self, bank: u8, part: usize) -> Result<Entry> {
        self.entry(&format!("-{bank}-{part}"))
    }

    fn entry(&self, suffix: &str) -> Result<Entry> {
        Entry::store_status().as_ref().map_err(out_of_reach)?;
        Entry::new("Functray", &format!("{}{suffix}", self.account)).map_err(out_of_reach)
    }
}

fn out_of_reach(cause: impl std::fmt::Display) -> Error {
    let message = format!(
        "Cannot use the keychain that holds this home's sources and tokens: {cause}. Unlock it, or \
         run Functray in your desktop session. To do without a keychain, make a new home with \
         FUNCTRAY_STORE=file set."
    );
    Error::new(ErrorCode::Keychain, message)
}
