//! The host's side of the Python worker.

mod dataflux;
mod scripts;
mod wire;

use std::{path::Path, sync::Arc};

use async_trait::async_trait;
use functray_base::{Error, Result};
use serde_json::json;
use tokio::process::Command;
use tokio_util::sync::CancellationToken;
use wire::Wire;

use crate::{
    Entry, Environment, Invocation, Reply, interpreters,
    output::Output,
    process::{Process, new_marker},
    scratch::Scratch,
    stream::Frame,
    worker::{Worker, WorkerError},
};

pub struct PythonWorker {
    process: Process,
    wire: Wire,
    /// Of the interpreter itself, which a launcher may have started.
    pid: Option<u32>,
    environment: Environment,
}

impl PythonWorker {
    pub async fn start(environment: &Environment) -> Result<Self> {
        let setup = &environment.setup;
        let code = environment.codebases.first();
        let code = code.ok_or_else(|| Error::not_found("That source is no longer served."))?;
        let chosen = code.python.as_deref().or(setup.python.as_deref());
        let python = interpreters::python_for(chosen, &code.folders[0])?;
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
            Ok(pid) => {
                Ok(Self { process, wire: Wire::new(marker), pid, environment: environment.clone() })
            }
            Err(error) => Err(process.start_failure(error, "says", setup)),
        }
    }

    /// Whether the worker was started with what this call needs.
    fn suits(&self, wanted: &Environment) -> bool {
        let (old, new) = (&self.environment.codebases[0], &wanted.codebases[0]);
        let same_code =
            || old.python == new.python && old.folders == new.folders && old.scripts == new.scripts;
        let setup = &self.environment.setup;
        (Arc::ptr_eq(old, new) || same_code())
            && (Arc::ptr_eq(setup, &wanted.setup) || setup.env == wanted.setup.env)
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
        output: &Output,
        interrupt: &CancellationToken,
    ) -> Result<Reply, WorkerError> {
        if !self.suits(&invocation.environment) {
            return Err(WorkerError::Stale { reason: "its settings changed", has_state: true });
        }
        let Entry::Function(target) = &invocation.entry else {
            return Err("Python has no built-in tools.".to_owned().into());
        };
        let _printing = self.process.print_to(output);
        self.process.send(&self.wire.request(target, invocation)).await;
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
        self.wire.reply(message(frame?)?)
    }

    async fn close(self: Box<Self>) {
        self.process.close().await;
    }
}

fn message(frame: Frame) -> Result<bytes::Bytes, WorkerError> {
    match frame {
        Frame::Reply(message) => Ok(message),
        Frame::ReplyTooLarge | Frame::Idle => Err(WorkerError::too_large()),
    }
}
