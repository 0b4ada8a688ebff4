use std::{fs::File, path::PathBuf};

use functray_base::{Home, Result, files};
use functray_engine::EngineChoice;
use serde::{Deserialize, Serialize};

use super::Store;

const FILE: &str = "settings.json";

/// The user's choices that are no secret.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS))]
#[serde(default, rename_all = "camelCase")]
pub struct Settings {
    pub port: u16,
    pub engine: EngineChoice,
    pub matlab_root: Option<PathBuf>,
    pub start_matlab_early: bool,
    /// Runs in the base workspace when MATLAB or Octave starts.
    pub startup_code: String,
    /// Where calls run, in place of their source's folder.
    pub working_folder: Option<PathBuf>,
    pub history: bool,
    /// Whether the history holds arguments and results.
    pub record_arguments: bool,
}

impl Default for Settings {
    fn default() -> Self {
        Self {
            port: 7431,
            engine: EngineChoice::Auto,
            matlab_root: None,
            start_matlab_early: false,
            startup_code: String::new(),
            working_folder: None,
            history: true,
            record_arguments: true,
        }
    }
}

impl Settings {
    pub fn load(home: &Home) -> Result<Self> {
        Ok(home.read(FILE)?.unwrap_or_default())
    }
}

impl Store {
    /// Changes the latest settings under the home's lock, so that two processes lose nothing.
    pub fn change_settings(&self, change: impl FnOnce(&mut Settings)) -> Result<Settings> {
        let lock = self.lock(File::lock)?;
        let old = Settings::load(&self.home)?;
        let mut new = old.clone();
        change(&mut new);
        if new == old {
            return Ok(new);
        }
        if let Some(folder) = &new.working_folder {
            files::require_folder(folder, "The working folder")?;
        }
        self.home.write(FILE, &new)?;
        // This goes last, unlike in `update`: settings are read without the lock.
        self.count_save(&lock)?;
        Ok(new)
    }
}
