//! Starts MATLAB or Octave, and exchanges requests and replies with the worker in it.

use std::{fs, path::Path, time::Duration};

use functray_base::{Error, Result, files};
use include_dir::{Dir, include_dir};
use serde_json::{Value, json};
use tokio::{process::Command, time::timeout};
use tokio_util::sync::CancellationToken;

use super::{
    channel::{Answer, Channel},
    tape,
};
use crate::engine::{
    Datum, MatlabKind, Reply, Setup,
    process::{Died, Process, new_marker},
    scratch::Scratch,
};

static SCRIPTS: Dir = include_dir!("$CARGO_MANIFEST_DIR/../../workers/matlab");

/// In the worker's folder, and always on Octave's path.
pub(super) const RUNTIME_FOLDER: &str = "runtime";

/// The folder comes from a variable, so that no path is spliced into code.
const ADD_WORKER: &str = "addpath(getenv('FUNCTRAY_WORKER'));";
const OCTAVE_FLAGS: [&str; 4] =
    ["--no-window-system", "--quiet", "--no-history", "--no-line-editing"];

/// These would wait for ever, so the worker has functions of their names that fail.
const NEED_A_PERSON: [&str; 6] =
    ["input", "keyboard", "kbhit", "ginput", "uiwait", "waitforbuttonpress"];

pub(super) struct Conversation {
    pub process: Process,
    channel: Channel,
}

/// Ends a call early.
pub(super) enum Halt {
    Died(Died),
    Failed(Box<Reply>),
}

impl From<String> for Halt {
    fn from(message: String) -> Self {
        Self::Failed(Reply::failure(message).into())
    }
}

impl Conversation {
    pub async fn launch(program: &Path, kind: MatlabKind, setup: &Setup) -> Result<Self> {
        let (scratch, marker) = (Scratch::new(&setup.home)?, new_marker());
        add_scripts(scratch.path()).map_err(Error::io("write to", scratch.path()))?;

        let mut command = Command::new(program);
        command.envs(setup.variables());
        command.env("FUNCTRAY_WORKER", scratch.path()).env("FUNCTRAY_MARKER", &marker);
        if let Some(folder) = &setup.working_folder {
            files::require_folder(folder, "The working folder")?;
            command.current_dir(folder);
        }
        if kind == MatlabKind::Matlab {
            command.args(cfg!(windows).then_some("-wait"));
            command.arg("-batch").arg(format!("{ADD_WORKER} functray_serve"));
            let mut process = Process::spawn(command, scratch, &marker)?;
            process.close_input();
            return Ok(Self { process, channel: Channel::Mailbox { sent: 0, streams: false } });
        }
        command.args(OCTAVE_FLAGS);
        let mut process = Process::spawn(command, scratch, &marker)?;
        process.send(format!("{ADD_WORKER}\n").as_bytes()).await;
        Ok(Self { process, channel: Channel::Pipe })
    }

    /// Streamed output gives progress and has a bound, but MATLAB does not promise that its stdout
    /// is prompt, unwrapped or UTF-8. If a test line shows otherwise, the worker captures output.
    pub async fn choose_how_output_travels(&mut self) -> Result<(), Halt> {
        if matches!(self.channel, Channel::Pipe) {
            return Ok(());
        }
        let line = "é日本語😀 ".repeat(30) + ".";
        self.command("print", json!(line)).await?;
        while let Ok(frame) = timeout(Duration::from_millis(250), self.process.next_frame()).await {
            frame.map_err(Halt::Died)?;
        }
        let arrived = self.process.take_printed().lines().any(|printed| printed == line);
        match &mut self.channel {
            Channel::Mailbox { streams, .. } if arrived => *streams = true,
            _ => drop(self.command("capture", Value::Null).await?),
        }
        Ok(())
    }

    /// Runs one of the worker's own commands, which are in `private/obey.m`.
    pub async fn command(&mut self, name: &str, argument: Value) -> Result<Value, Halt> {
        let items = [Datum::Text(name.to_owned()), argument.into()];
        let reply =
            self.call(0, items.iter().map(|item| (item, false)), &CancellationToken::new()).await?;
        match reply.error {
            Some(_) => Err(Halt::Failed(reply.into())),
            None => Ok(reply.value.unwrap_or_default()),
        }
    }

    /// Calls the function that was declared under this number. Each argument says whether its
    /// texts are to be of class `string`.
    pub async fn call(
        &mut self,
        target: usize,
        arguments: impl Iterator<Item = (&Datum, bool)>,
        interrupt: &CancellationToken,
    ) -> Result<Reply, Halt> {
        let mut message = tape::Writer::default();
        message.push(&Datum::Float(target as f64), false)?;
        for (argument, as_string) in arguments {
            message.push(argument, as_string)?;
        }
        let answer = self.channel.exchange(&mut self.process, &message.finish(), interrupt).await;
        let values = match answer.map_err(Halt::Died)? {
            Answer::Message(bytes) => tape::read(&bytes),
            Answer::TooLarge => return Ok(Reply::too_large()),
            Answer::Interrupted => return Ok(Reply { interrupted: true, ..Reply::default() }),
        };
        // First null or a struct with the fields of a reply, then the value if there is one.
        let mut values =
            values.ok_or_else(|| "The engine's reply is garbled.".to_owned())?.into_iter();
        let details = values.next().filter(Value::is_object).map(serde_json::from_value);
        let details =
            details.transpose().map(Option::unwrap_or_default).unwrap_or_else(Reply::unreadable);
        Ok(Reply { value: values.next(), ..details })
    }

    pub async fn finish(self) {
        self.channel.say_goodbye(&self.process);
        self.process.finish().await;
    }
}

fn add_scripts(scratch: &Path) -> std::io::Result<()> {
    SCRIPTS.extract(scratch)?;
    for name in NEED_A_PERSON {
        let fails = format!(
            "error('functray:noPerson', '{name} needs a person at a keyboard, and a call has none.');"
        );
        let shadow = format!("function varargout = {name}(varargin)\n{fails}\nend\n");
        fs::write(scratch.join(format!("shadows/{name}.m")), shadow)?;
    }
    fs::create_dir(scratch.join(RUNTIME_FOLDER))?;
    functray_octave_compat::RUNTIME.extract(scratch.join(RUNTIME_FOLDER))
}
