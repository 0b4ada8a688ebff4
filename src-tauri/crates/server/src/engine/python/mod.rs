//! The host's side of the Python worker. Requests and replies are JSON.

mod scripts;
mod wire;

use std::sync::Arc;

use functray_base::Result;
use functray_catalog::{LoadedSource, SourceKind};
use serde::Deserialize;
use serde_json::json;
use tokio::process::Command;
use tokio_util::sync::CancellationToken;
use wire::Wire;

use super::{
    Failure, Job, Reply, Setup, interpreters,
    process::{Died, Process, new_marker},
    scratch::Scratch,
    stream::Frame,
    worker::start_failure,
};

pub(super) struct PythonWorker {
    pub process: Process,
    wire: Wire,
    pid: Option<u32>,
    source: Arc<LoadedSource>,
    setup: Arc<Setup>,
}

impl PythonWorker {
    pub async fn start(source: &Arc<LoadedSource>, setup: &Arc<Setup>) -> Result<Self> {
        let chosen = source.source.python.as_deref().or(setup.python.as_deref());
        let python = interpreters::python_for(chosen, source.folder())?;
        let (scratch, marker) = (Scratch::new(&setup.home)?, new_marker());
        let mut command = Command::new(&python);
        command.arg(scripts::install(&setup.home, scratch.path())?).current_dir(scratch.path());
        command
            .env("MPLBACKEND", "Agg")
            .envs(interpreters::activation(&python))
            .envs(setup.variables());
        let mut process = Process::spawn(command, scratch, &marker)?;

        let greeting = json!({
            "marker": marker,
            "folders": source.folders.iter().map(|folder| folder.to_string_lossy()).collect::<Vec<_>>(),
            "scripts": (source.source.kind == SourceKind::Scripts).then(|| {
                source.scripts.iter().map(|(name, file)| (name, file.to_string_lossy())).collect::<serde_json::Value>()
            }),
            "env": setup.env,
            "interrupts": if cfg!(windows) { "line" } else { "signal" },
        });
        process.send(format!("{greeting}\n").as_bytes()).await;

        #[derive(Deserialize)]
        struct Ready {
            pid: Option<u32>,
            error: Option<Failure>,
        }
        let why = match process.next_frame().await {
            Ok(Frame::Reply(reply)) => match serde_json::from_slice(&reply) {
                Ok(Ready { error: Some(failure), .. }) => {
                    format!("says: {}", failure.message.trim_end_matches('.'))
                }
                Ok(Ready { pid, .. }) => {
                    return Ok(Self {
                        wire: Wire::new(&marker),
                        process,
                        pid,
                        source: source.clone(),
                        setup: setup.clone(),
                    });
                }
                Err(fault) => format!("gave a garbled answer ({fault})"),
            },
            Ok(_) => "gave no answer".to_owned(),
            Err(Died(why)) => why,
        };
        Err(start_failure(&python, &why, &process))
    }

    /// Whether the worker was started with what this job needs.
    pub fn suits(&self, job: &Job) -> bool {
        let (old, new) = (&self.source, &job.source);
        let same_source = || {
            old.source.python == new.source.python
                && old.folders == new.folders
                && old.scripts == new.scripts
        };
        (Arc::ptr_eq(old, new) || same_source())
            && (Arc::ptr_eq(&self.setup, &job.setup) || self.setup.env == job.setup.env)
    }

    pub async fn call(&mut self, job: &Job, interrupt: &CancellationToken) -> Result<Reply, Died> {
        self.process.send(&self.wire.request(job)).await;
        let frame = tokio::select! {
            biased;
            frame = self.process.next_frame() => frame,
            () = interrupt.cancelled() => {
                // The line goes first: it tells the worker which call an early signal is for.
                self.process.send(b"interrupt\n").await;
                self.process.interrupt(self.pid);
                self.process.next_frame().await
            }
        };
        match frame? {
            Frame::Reply(reply) => Ok(self.wire.reply(&reply)),
            Frame::ReplyTooLarge | Frame::Idle => Ok(Reply::too_large()),
        }
    }
}
