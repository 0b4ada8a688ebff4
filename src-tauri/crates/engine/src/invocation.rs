//! What an engine is asked to run.

use std::{
    collections::BTreeMap,
    path::{Path, PathBuf},
    sync::Arc,
    time::Duration,
};

use functray_base::{Builtin, Env, Home, Outputs, Value, files::Stamp};
use functray_octave_compat::{Adaptation, Dialect};
use serde::Serialize;

use crate::{EngineId, Generation, MatlabKind, PoolId};

pub struct Invocation {
    pub environment: Environment,
    pub entry: Entry,
    /// The same for all calls of one token, so that a worker can keep callers apart.
    pub caller: String,
    pub arguments: Arguments,
    /// What each [`Value::Function`] among the arguments stands for.
    pub functions: Vec<Target>,
    pub delivery: Delivery,
    pub timeout: Option<Duration>,
}

/// How a worker sends its result.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Delivery {
    /// Objects, and parts with more than `most_items`, come as summaries. With `holds`, the worker
    /// keeps any result but a scalar or a short text, and sends it inside a summary of the whole.
    Outline { most_items: usize, holds: bool },
    /// Whole, for another engine or a file. What would change its meaning there has no content.
    Export,
}

impl Delivery {
    pub const WHOLE: Self = Self::Outline { most_items: usize::MAX, holds: false };
}

/// An engine, and all that its worker needs before a call.
#[derive(Clone)]
pub struct Environment {
    pub engine: EngineId,
    /// How many calls may overlap.
    pub workers: usize,
    /// The source that has these MATLAB or Octave workers to itself.
    pub dedicated_to: Option<PathBuf>,
    /// The code that the call can reach. The function's own source is first.
    pub codebases: Vec<Arc<Codebase>>,
    pub setup: Arc<Setup>,
    /// The only worker that will do, since it holds values that the call needs.
    pub worker: Option<Arc<Generation>>,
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
    /// For the engine's path.
    pub folders: Vec<PathBuf>,
    /// Where calls run, unless the user has set one for all.
    pub working_folder: PathBuf,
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
    /// With the function that made the value, whose code an object needs.
    Operation(Operation, Target),
}

/// What is done to a part of a held value. Its arguments are the handle, the path to the part, how
/// many of the path's steps have passed the rules, and for a change the new value.
#[derive(Clone, Copy, Debug, PartialEq, strum::IntoStaticStr)]
#[strum(serialize_all = "lowercase")]
pub enum Operation {
    Read,
    Change,
    Plot,
    /// Has no arguments. It is for the released slots that go with every request.
    Release,
}

/// A function, and how to call it.
#[derive(Default)]
pub struct Target {
    /// With its packages, or its module.
    pub name: String,
    /// The Python module to import, in place of loading `file`.
    pub module: Option<String>,
    /// With this, `name` is that of a class.
    pub method: Option<Method>,
    /// The file that must run. With none, whichever the engine's path has.
    pub file: Option<PathBuf>,
    /// The caller may ask for fewer outputs.
    pub chooses_outputs: bool,
    /// Text is of MATLAB's class `string`, and not `char`.
    pub takes_strings: bool,
    /// On Octave, it runs as adapted from MATLAB.
    pub adapted: bool,
}

#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize)]
pub struct Method {
    pub name: String,
    /// It takes no object as its first argument.
    pub is_static: bool,
}

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Arguments {
    /// `None` holds the place of one that was left out: its default in Python, and `[]` in MATLAB.
    pub positional: Vec<Option<Value>>,
    pub named: Vec<(String, Value)>,
    pub outputs: Outputs,
}

impl Environment {
    pub fn pool(&self) -> PoolId {
        PoolId { engine: self.engine.clone(), dedicated_to: self.dedicated_to.clone() }
    }

    pub(crate) fn working_folder(&self) -> &Path {
        self.setup.working_folder.as_deref().unwrap_or_else(|| &self.codebases[0].working_folder)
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
                other => pending.extend(other.children()),
            }
        }
        texts
    }
}
