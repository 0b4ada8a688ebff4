//! What a pool needs of a worker, whether Functray started it or only attached to it.

use std::{fmt, path::PathBuf};

use async_trait::async_trait;
use functray_base::{Result, Value, limits::MB};
use futures_util::{FutureExt, future::BoxFuture};
use serde::Deserialize;
use tokio_util::sync::CancellationToken;

use crate::{
    EngineId, Environment, Invocation, MatlabKind, matlab::MatlabWorker, output::Output,
    python::PythonWorker, stream::REPLY_BYTES,
};

/// Runs one call at a time. Dropping one that Functray started kills it.
#[async_trait]
pub trait Worker: Send {
    /// An attached worker is someone else's process, so a call that overruns is left to finish.
    fn is_attached(&self) -> bool {
        false
    }

    fn is_alive(&mut self) -> bool;

    async fn call(
        &mut self,
        invocation: &Invocation,
        keeping: &Keeping,
        output: &Output,
        interrupt: &CancellationToken,
    ) -> Result<Reply, WorkerError>;

    /// Lets go in good order, so that files and devices are closed.
    async fn close(self: Box<Self>);
}

/// What one request changes in the values that a worker holds.
#[derive(Default)]
pub struct Keeping {
    /// For the result. 0 is none.
    pub slot: u64,
    pub released: Vec<u64>,
}

pub type Launcher = fn(Environment) -> BoxFuture<'static, Result<Box<dyn Worker>>>;

/// Starts the real engine's process.
pub fn launch(environment: Environment) -> BoxFuture<'static, Result<Box<dyn Worker>>> {
    async move {
        let setup = &environment.setup;
        Ok::<Box<dyn Worker>, _>(match environment.engine {
            EngineId::Matlab => Box::new(MatlabWorker::start(MatlabKind::Matlab, setup).await?),
            EngineId::Octave => Box::new(MatlabWorker::start(MatlabKind::Octave, setup).await?),
            EngineId::Python { .. } => Box::new(PythonWorker::start(&environment).await?),
        })
    }
    .boxed()
}

/// What a worker says of a call that it ran.
#[derive(Debug, Default, Deserialize)]
#[serde(default)]
pub struct Reply {
    #[serde(skip)]
    pub value: Option<Value>,
    pub output: String,
    /// PNG files in base64.
    pub images: Vec<String>,
    pub error: Option<Failure>,
}

/// Why a worker has no reply.
#[derive(Debug)]
pub enum WorkerError {
    /// It can take no more requests. Says how that came, worded to follow the engine's name.
    Died(String),
    Interrupted,
    /// It ran nothing, and only a new worker can run this call.
    Stale {
        reason: &'static str,
        has_state: bool,
    },
    Failed(Failure),
}

#[derive(Debug, Default, Deserialize)]
#[serde(default)]
pub struct Failure {
    pub message: String,
    /// Innermost first.
    pub frames: Vec<StackFrame>,
}

#[derive(Debug, Deserialize)]
pub struct StackFrame {
    pub file: PathBuf,
    pub line: i64,
    pub name: String,
}

impl WorkerError {
    pub(crate) fn unreadable(cause: impl fmt::Display) -> Self {
        format!("The result cannot be read: {cause}.").into()
    }

    pub(crate) fn too_large() -> Self {
        let limit = REPLY_BYTES / MB;
        format!("The result is over the limit of {limit} MB. Save it to a file instead.").into()
    }
}

impl From<String> for WorkerError {
    fn from(message: String) -> Self {
        Self::Failed(Failure { message, frames: Vec::new() })
    }
}

impl fmt::Display for Failure {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(self.message.trim_end())?;
        for StackFrame { file, line, name } in self.frames.iter().take(20) {
            let line = if *line > 0 { format!(":{line}") } else { String::new() };
            write!(f, "\n  in {name} ({}{line})", file.display())?;
        }
        Ok(())
    }
}
