use std::{fs::File, ops::RangeInclusive, path::PathBuf};

use functray_base::{Error, Home, Result, files, limits};
use functray_engine::EngineChoice;
use serde::{Deserialize, Serialize};

use super::Store;

const FILE: &str = "settings.json";
const RESULT_LIMITS: RangeInclusive<usize> = 1024..=limits::REQUEST_BYTES;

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
    /// Where `$file` may read and `save` may write, beside the working folder.
    pub data_folders: Vec<PathBuf>,
    /// In bytes of JSON. A larger value gives way to summaries.
    pub result_limit: usize,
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
            data_folders: Vec::new(),
            result_limit: 8 * 1024,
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
        for folder in new.data_folders.iter().filter(|it| !old.data_folders.contains(it)) {
            files::require_folder(folder, "The data folder")?;
        }
        if !RESULT_LIMITS.contains(&new.result_limit) {
            return Err(Error::invalid("The result limit is from 1,024 bytes to 16 MB."));
        }
        self.home.write(FILE, &new)?;
        // This goes last, unlike in `update`: settings are read without the lock.
        self.count_save(&lock)?;
        Ok(new)
    }
}
