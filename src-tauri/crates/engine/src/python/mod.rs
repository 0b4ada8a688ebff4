//! The host's side of the Python worker.

mod dataflux;
mod scripts;
mod wire;

use std::{
    path::{Path, PathBuf},
    sync::Arc,
    time::{Duration, Instant},
};

use async_trait::async_trait;
use functray_base::{Error, Result};
use serde_json::json;
use tokio::process::Command;
use tokio_util::sync::CancellationToken;
use wire::Wire;

use crate::{
    Codebase, Entry, Environment, Invocation, Reply, Setup, interpreters,
    output::Output,
    process::{Process, new_marker},
    scratch::Scratch,
    stream::Frame,
    worker::{Keeping, Worker, WorkerError},
};

/// Looking for the interpreter again takes longer than a small call.
const TOO_BRIEF_FOR_A_NEW_VENV: Duration = Duration::from_millis(10);

pub struct PythonWorker {
    process: Process,
    wire: Wire,
    /// Of the interpreter itself, which a launcher may have started.
    pid: Option<u32>,
    environment: Environment,
    python: PathBuf,
    last_call: Instant,
}

impl PythonWorker {
    pub async fn start(environment: &Environment) -> Result<Self> {
        let setup = &environment.setup;
        let code = environment.codebases.first();
        let code = code.ok_or_else(|| Error::not_found("That source is no longer served."))?;
        let python = interpreter(code, setup)?;
        let scratch = Scratch::new(&setup.home)?;
        let marker = new_marker();
        let mut command = Command::new(&python);
        command.arg(scripts::install(&setup.home, scratch.path())?).current_dir(scratch.path());
        command
            .env("MPLBACKEND", "Agg")
            .envs(interpreters::activation(&python))
            .envs(setup.variables());
        let text = |path: &Path| path.to_string_lossy().into_owned();
        let dataflux_scripts = code.scripts.as_ref().map(|scripts| {
            serde_json::Value::from_iter(scripts.iter().map(|(name, file)| (name, text(file))))
        });
        if let Some(scripts) = &dataflux_scripts {
            command.env(
                dataflux::VARIABLE,
                dataflux::write_setup(&setup.home, scratch.path(), scripts)?,
            );
        }
        let mut process = Process::spawn(command, scratch, &marker)?;

        let greeting = json!({
            "marker": marker,
            "folders": Vec::from_iter(code.folders.iter().map(|folder| text(folder))),
            "scripts": dataflux_scripts,
            "env": setup.env,
            "interrupts": if cfg!(windows) { "line" } else { "signal" },
        });
        process.send(format!("{greeting}\n").as_bytes()).await;
        match process.next_frame().await.and_then(message).and_then(wire::read_pid) {
            Ok(pid) => Ok(Self {
                process,
                wire: Wire::new(marker),
                pid,
                environment: environment.clone(),
                python,
                last_call: Instant::now(),
            }),
            Err(error) => Err(process.start_failure(error, "says", setup)),
        }
    }

    /// Whether the worker was started with what this call needs.
    fn suits(&self, wanted: &Environment) -> bool {
        let (old, new) = (&self.environment.codebases[0], &wanted.codebases[0]);
        let same_code =
            || old.python == new.python && old.folders == new.folders && old.scripts == new.scripts;
        let setup = &self.environment.setup;
        let same_python = || interpreter(new, &wanted.setup).is_ok_and(|now| now == self.python);
        (Arc::ptr_eq(old, new) || same_code())
            && (Arc::ptr_eq(setup, &wanted.setup) || setup.env == wanted.setup.env)
            && (self.last_call.elapsed() < TOO_BRIEF_FOR_A_NEW_VENV || same_python())
    }
}

#[async_trait]
impl Worker for PythonWorker {
    fn is_alive(&mut self) -> bool {
        self.process.is_alive()
    }

    async fn call(
        &mut self,
        invocation: &Invocation,
        keeping: &Keeping,
        output: &Output,
        interrupt: &CancellationToken,
    ) -> Result<Reply, WorkerError> {
        let is_operation = matches!(invocation.entry, Entry::Operation(..));
        if !is_operation && !self.suits(&invocation.environment) {
            return Err(WorkerError::Stale { reason: "its settings changed", has_state: true });
        }
        let _printing = self.process.print_to(output);
        self.process.send(&self.wire.request(invocation, keeping)).await;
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
        self.last_call = Instant::now();
        self.wire.reply(message(frame?)?)
    }

    async fn close(self: Box<Self>) {
        self.process.close().await;
    }
}

fn interpreter(code: &Codebase, setup: &Setup) -> Result<PathBuf> {
    interpreters::python_for(code.python.as_deref().or(setup.python.as_deref()), &code.folders[0])
}

fn message(frame: Frame) -> Result<bytes::Bytes, WorkerError> {
    match frame {
        Frame::Reply(message) => Ok(message),
        Frame::ReplyTooLarge | Frame::Idle => Err(WorkerError::too_large()),
    }
}
