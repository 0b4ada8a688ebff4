//! Every test has a scratch user folder.

mod files;

use std::{
    fs,
    path::{Path, PathBuf},
};

use functray_base::{Home, Result};
use tempfile::TempDir;

use super::*;

struct Scratch {
    machine: Machine,
    home: Home,
    _folder: TempDir,
}

impl Scratch {
    fn new() -> Self {
        let folder = tempfile::Builder::new().prefix("Zoë O'Neil ").tempdir().unwrap();
        let user_folder = dunce::canonicalize(folder.path()).unwrap();
        Self {
            home: Home::open(Some(user_folder.join("state"))).unwrap(),
            machine: Machine {
                current_folder: user_folder.clone(),
                environment: Default::default(),
                program: user_folder.join("functray.exe"),
                user_folder,
            },
            _folder: folder,
        }
    }

    fn path(&self, name: &str) -> PathBuf {
        self.machine.user_folder.join(name)
    }

    fn save(&self, name: &str, text: &str) {
        fs::create_dir_all(self.path(name).parent().unwrap()).unwrap();
        fs::write(self.path(name), text).unwrap();
    }

    fn text(&self, name: &str) -> String {
        fs::read_to_string(self.path(name)).unwrap()
    }

    #[cfg(unix)]
    fn set_mode(&self, name: &str, mode: u32) {
        let mode = std::os::unix::fs::PermissionsExt::from_mode(mode);
        fs::set_permissions(self.path(name), mode).unwrap();
    }

    fn scope(&self, agent: Agent) -> Scope<'_> {
        Scope::new(&self.machine, agent, None).unwrap()
    }

    fn put(&self, agent: Agent, entry: &Entry) -> Result<bool> {
        self.scope(agent).write(&self.home, entry, None)
    }

    fn remove(&self, agent: Agent) {
        self.scope(agent).remove(&self.home).unwrap();
    }
}

const CLAUDE: &str = ".claude.json";
const CODEX: &str = ".codex/config.toml";
const OPENCODE: &str = ".config/opencode/opencode.json";
const USER_FILES: [(Agent, &str); 3] =
    [(Agent::ClaudeCode, CLAUDE), (Agent::Codex, CODEX), (Agent::Opencode, OPENCODE)];

fn stdio() -> Entry {
    Entry::stdio("/bin/functray", "/state", "atk-1", "basic")
}

fn http() -> Entry {
    Entry::Http {
        url: "http://127.0.0.1:7431/mcp".into(),
        secret: Some("atk-1:s".to_owned().into()),
    }
}
