//! What an engine is asked to run.

use std::{
    collections::BTreeMap,
    path::{Path, PathBuf},
    sync::Arc,
    time::Duration,
};

use functray_base::{Builtin, Env, Home, Outputs, Value, files::Stamp};
use functray_octave_compat::{Adaptation, Dialect};

use crate::{EngineId, MatlabKind};

pub struct Invocation {
    pub environment: Environment,
    pub entry: Entry,
    /// The same for all calls of one token, so that a worker can keep callers apart.
    pub caller: String,
    pub arguments: Arguments,
    pub timeout: Option<Duration>,
}

/// An engine, and all that its worker needs before a call.
#[derive(Clone)]
pub struct Environment {
    pub engine: EngineId,
    /// How many calls may overlap.
    pub workers: usize,
    /// The code that the call can reach. Only a built-in tool has other than one.
    pub codebases: Vec<Arc<Codebase>>,
    pub setup: Arc<Setup>,
}

/// All that engines take from the command line, the settings and the keychain.
pub struct Setup {
    pub home: Home,
    pub matlab_kind: MatlabKind,
    pub matlab_root: Option<PathBuf>,
    pub python: Option<PathBuf>,
    pub startup_code: String,
    pub working_folder: Option<PathBuf>,
    /// MATLAB calls stay in whatever folder the last one left.
    pub shares_folder: bool,
    pub env: Env,
}

/// One source's code at one moment. An edit makes a new one, with the same `key`.
pub struct Codebase {
    pub key: String,
    /// How often the user has pressed Reload, after which no loaded code is trusted.
    pub reloads: u64,
    /// For the engine's path. Calls run in the first, unless the user set a working folder.
    pub folders: Vec<PathBuf>,
    pub stamps: BTreeMap<PathBuf, Stamp>,
    /// For DataFlux scripts, the files that they can import, by `SET__SCRIPT`.
    pub scripts: Option<BTreeMap<String, PathBuf>>,
    pub python: Option<PathBuf>,
    /// The files and folders whose dialect the user has declared.
    pub dialects: Vec<(PathBuf, Dialect)>,
    /// Asked for only once the engine has turned out to be Octave.
    pub adaptation: Box<dyn Fn() -> Arc<Adaptation> + Send + Sync>,
}

pub enum Entry {
    Function(Target),
    Builtin(Builtin),
}

/// A function, and how to call it.
#[derive(Default)]
pub struct Target {
    /// With its packages, or its module.
    pub name: String,
    /// The file that must run. With none, whichever the engine's path has.
    pub file: Option<PathBuf>,
    /// The caller may ask for fewer outputs.
    pub chooses_outputs: bool,
    /// Text is of MATLAB's class `string`, and not `char`.
    pub takes_strings: bool,
    /// On Octave, it runs as adapted from MATLAB.
    pub adapted: bool,
}

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Arguments {
    /// `None` holds the place of one that was left out: its default in Python, and `[]` in MATLAB.
    pub positional: Vec<Option<Value>>,
    pub named: Vec<(String, Value)>,
    pub outputs: Outputs,
}

impl Environment {
    pub(crate) fn working_folder(&self) -> &Path {
        self.setup.working_folder.as_deref().unwrap_or_else(|| &self.codebases[0].folders[0])
    }
}

impl Setup {
    pub(crate) fn variables(&self) -> impl Iterator<Item = (&str, &str)> {
        self.env.iter().map(|(name, value)| (name.as_str(), value.expose()))
    }
}

impl Arguments {
    /// Every text in them, at any depth.
    pub(crate) fn texts(&self) -> Vec<&str> {
        let named = self.named.iter().map(|(_, value)| value);
        let mut pending: Vec<_> = self.positional.iter().flatten().chain(named).collect();
        let mut texts = Vec::new();
        while let Some(value) = pending.pop() {
            match value {
                Value::Text(text) => texts.push(text.as_str()),
                Value::List(items) => pending.extend(items),
                Value::Record(fields) => pending.extend(fields.iter().map(|(_, field)| field)),
                _ => {}
            }
        }
        texts
    }
}
