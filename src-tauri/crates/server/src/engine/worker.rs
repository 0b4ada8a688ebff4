use std::path::Path;

use functray_base::{Error, ErrorCode};
use tokio_util::sync::CancellationToken;

use super::{
    Job, Reply,
    matlab::MatlabWorker,
    process::{Died, Process},
    python::PythonWorker,
};

pub(super) enum Worker {
    Matlab(Box<MatlabWorker>),
    Python(Box<PythonWorker>),
}

impl Worker {
    pub fn process(&mut self) -> &mut Process {
        match self {
            Self::Matlab(worker) => worker.process(),
            Self::Python(worker) => &mut worker.process,
        }
    }

    pub async fn call(&mut self, job: &Job, interrupt: &CancellationToken) -> Result<Reply, Died> {
        match self {
            Self::Matlab(worker) => Box::pin(worker.call(job, interrupt)).await,
            Self::Python(worker) if worker.suits(job) => worker.call(job, interrupt).await,
            Self::Python(_) => Ok(Reply { stale: true, had_state: true, ..Reply::default() }),
        }
    }

    pub async fn finish(self) {
        match self {
            Self::Matlab(worker) => worker.finish().await,
            Self::Python(worker) => worker.process.finish().await,
        }
    }
}

/// The engine's own last words usually name the cause, such as a missing licence.
pub(super) fn start_failure(program: &Path, why: &str, process: &Process) -> Error {
    let printed = process.take_printed();
    let last_words =
        printed[printed.ceil_char_boundary(printed.len().saturating_sub(2000))..].trim();
    let message = format!("{} did not start: it {why}.\n{last_words}", program.display());
    Error::new(ErrorCode::Engine, message.trim_end())
}
