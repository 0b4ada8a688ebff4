//! Starts MATLAB or Octave, and exchanges requests and replies with the worker in it.

use std::{fs, path::Path, time::Duration};

use functray_base::{Error, Result, Value, files};
use include_dir::{Dir, include_dir};
use serde::de::DeserializeOwned;
use serde_json::{Value as Json, json};
use tokio::{process::Command, time::timeout};
use tokio_util::sync::CancellationToken;

use super::{
    channel::Channel,
    copies::backdate,
    loaded::has_word,
    tape::{self, Texts},
};
use crate::{
    MatlabKind, Reply, Setup, interpreters,
    process::{Process, new_marker},
    scratch::Scratch,
    worker::WorkerError,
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

/// What can be wrong with a reply that arrived whole. Octave's text is bytes of any kind.
const NOT_UTF_8: &str = "it has text that is not valid UTF-8, such as half a letter or a line of a \
    file in another encoding. Decode that with `native2unicode`, or return it as `uint8`";

pub(super) struct Conversation {
    pub process: Process,
    channel: Channel,
}

impl Conversation {
    pub async fn launch(program: &Path, kind: MatlabKind, setup: &Setup) -> Result<Self> {
        let (scratch, marker) = (Scratch::new(&setup.home)?, new_marker());
        add_scripts(scratch.path()).map_err(Error::io("write to", scratch.path()))?;

        let mut command = Command::new(program);
        command.envs(interpreters::octave_home(program).map(|home| ("OCTAVE_HOME", home)));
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
    pub async fn choose_how_output_travels(&mut self) -> Result<(), WorkerError> {
        if matches!(self.channel, Channel::Pipe) {
            return Ok(());
        }
        let line = "é日本語😀 ".repeat(30) + ".";
        self.command("print", json!(line)).await?;
        while let Ok(frame) = timeout(Duration::from_millis(250), self.process.next_frame()).await {
            frame?;
        }
        let arrived = self.process.take_printed().lines().any(|printed| printed == line);
        match &mut self.channel {
            Channel::Mailbox { streams, .. } if arrived => *streams = true,
            _ => self.command("capture", Json::Null).await?,
        }
        Ok(())
    }

    /// Runs one of the worker's own commands, which are in `private/run_command.m`.
    pub async fn command(&mut self, name: &str, argument: Json) -> Result<(), WorkerError> {
        self.query(name, argument).await
    }

    /// Runs a command that has an answer.
    pub async fn query<T: DeserializeOwned>(
        &mut self,
        name: &str,
        argument: Json,
    ) -> Result<T, WorkerError> {
        let arguments = [(&name.into(), Texts::Chars), (&argument.into(), Texts::Chars)];
        let reply = self.call(&[Value::Integer(0)], arguments, &CancellationToken::new()).await?;
        reply.error.map_or_else(|| parse(reply.value), |failure| Err(WorkerError::Failed(failure)))
    }

    /// `head` is as `private/handle_request.m` describes. Each argument says which of its texts are
    /// to be of class `string`.
    pub async fn call(
        &mut self,
        head: &[Value],
        arguments: impl IntoIterator<Item = (&Value, Texts)>,
        interrupt: &CancellationToken,
    ) -> Result<Reply, WorkerError> {
        let mut message = tape::Writer::default();
        head.iter().try_for_each(|number| message.push(number, Texts::Chars))?;
        for (argument, texts) in arguments {
            message.push(argument, texts)?;
        }
        let reply = self.channel.exchange(&mut self.process, &message.finish(), interrupt).await?;
        // First null or a struct with the fields of a reply, then the value if there is one.
        let cause = if tape::is_whole(&reply) { NOT_UTF_8 } else { "it is garbled" };
        let values = tape::read(reply).ok_or_else(|| WorkerError::unreadable(cause))?;
        let mut values = values.into_iter();
        let details: Option<Reply> = parse(values.next())?;
        Ok(Reply { value: values.next(), ..details.unwrap_or_default() })
    }

    pub async fn close(self) {
        self.channel.request_exit(&self.process);
        self.process.close().await;
    }
}

fn parse<T: DeserializeOwned>(value: Option<Value>) -> Result<T, WorkerError> {
    serde_json::from_value(json!(value)).map_err(WorkerError::unreadable)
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
    let runtime = scratch.join(RUNTIME_FOLDER);
    functray_octave_compat::write_runtime(&runtime)?;
    // The functions that keep a state are in these.
    for entry in fs::read_dir(scratch)?.chain(fs::read_dir(runtime)?) {
        let file = entry?.path();
        if files::has_extension(&file, "m") {
            backdate(&file)?;
        }
    }
    backdate(&scratch.join("private/held.m"))
}

/// Whether the worker's code has this word.
pub(super) fn worker_names(function: &str) -> bool {
    let folders = [&SCRIPTS].into_iter().chain(SCRIPTS.dirs());
    folders.flat_map(Dir::files).any(|file| has_word(file.contents(), function))
}
