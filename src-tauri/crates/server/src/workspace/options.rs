use std::path::PathBuf;

use functray_base::Home;
use functray_catalog::Source;
use functray_engine::{EngineChoice, Launcher};

/// What a process was asked for. Each field that is set beats the saved settings.
#[derive(Clone, Debug)]
pub struct Options {
    pub home: Home,
    /// With none, the saved sources are served.
    pub sources: Vec<Source>,
    /// Served beside either.
    pub extra_sources: Vec<Source>,
    pub engine: Option<EngineChoice>,
    pub matlab_root: Option<PathBuf>,
    pub python: Option<PathBuf>,
    pub working_folder: Option<PathBuf>,
    pub state_needed: StateNeeded,
    /// Serves as the MATLAB MCP Server does: given sources only, and one shared working folder.
    pub stand_in: bool,
    /// A person can answer approvals in this process.
    pub attended: bool,
    pub launcher: Launcher,
}

/// How much of the saved state a process needs beside its sources, since reading it may prompt.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum StateNeeded {
    None,
    Env,
    All,
}

impl Options {
    /// The saved sources, state and settings.
    pub fn new(home: Home) -> Self {
        Self {
            home,
            sources: Vec::new(),
            extra_sources: Vec::new(),
            engine: None,
            matlab_root: None,
            python: None,
            working_folder: None,
            state_needed: StateNeeded::All,
            stand_in: false,
            attended: false,
            launcher: functray_engine::launch,
        }
    }

    pub(super) fn serves_saved_sources(&self) -> bool {
        self.sources.is_empty() && !self.stand_in
    }

    /// Whether the home's owner would do just what these options ask.
    pub fn suit_owner(&self) -> bool {
        let chooses_engine =
            self.engine.is_some() || self.matlab_root.is_some() || self.python.is_some();
        self.serves_saved_sources() && self.extra_sources.is_empty() && !chooses_engine
    }
}
