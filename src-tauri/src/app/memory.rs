//! What the window remembers from one opening to the next.

use functray_base::Result;
use functray_catalog::editor::Document;
use serde::{Deserialize, Serialize};

use super::App;

const FILE: &str = "window.json";

#[derive(Default, Serialize, Deserialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
#[serde(default)]
pub struct Memory {
    /// The user finished or skipped the first steps.
    pub welcomed: bool,
    /// The editor's unsaved text.
    pub draft: Option<Document>,
    /// Unsaved rules, each after its token's id.
    pub rules: Vec<(String, String)>,
}

impl App {
    pub(super) fn memory(&self) -> Memory {
        self.home.read(FILE).ok().flatten().unwrap_or_default()
    }

    pub(super) fn remember(&self, change: impl FnOnce(&mut Memory)) -> Result<()> {
        let _turn = self.memory_turn.lock();
        let mut memory = self.memory();
        change(&mut memory);
        self.home.write(FILE, &memory)
    }
}
