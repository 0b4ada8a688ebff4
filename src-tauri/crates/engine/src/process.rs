//! A worker's process that Functray started: its pipes, and how it ends.

use std::{
    io,
    path::{Path, PathBuf},
    process::Stdio,
    sync::Arc,
    time::Duration,
};

use functray_base::{Error, ErrorCode, Result, random_hex};
use parking_lot::Mutex;
use tokio::{
    io::{AsyncReadExt, AsyncWriteExt},
    process::{ChildStdin, ChildStdout, Command},
    sync::mpsc,
    time::timeout,
};
use tokio_util::task::AbortOnDropHandle;

use crate::{
    Setup,
    output::{Output, last_words},
    platform::{self, ProcessTree},
    scratch::Scratch,
    stay_awake,
    stream::{Frame, Splitter},
    worker::WorkerError,
};

pub struct Process {
    program: PathBuf,
    // Killed before its folder is deleted.
    tree: ProcessTree,
    scratch: Scratch,
    stdin: Option<ChildStdin>,
    frames: mpsc::UnboundedReceiver<Frame>,
    output: Arc<Mutex<Output>>,
    _reader: AbortOnDropHandle<()>,
}

pub fn new_marker() -> String {
    format!("~functray-{}~", random_hex(8))
}

impl Process {
    pub fn spawn(mut command: Command, scratch: Scratch, marker: &str) -> Result<Self> {
        let program = PathBuf::from(command.as_std().get_program());
        tracing::info!(?program, arguments = ?command.as_std().get_args().collect::<Vec<_>>(), "Launching");
        let start = || -> io::Result<_> {
            let (pipe, printing) = io::pipe()?;
            command.stdin(Stdio::piped()).stdout(printing.try_clone()?).stderr(printing);
            Ok((ProcessTree::spawn(command, scratch.path())?, platform::into_async(pipe)?))
        };
        let (mut tree, pipe) = start()
            .inspect_err(|cause| tracing::info!(?program, %cause, "Cannot launch"))
            .map_err(Error::io("start", &program))?;
        let (sender, frames) = mpsc::unbounded_channel();
        let output = Arc::<Mutex<Output>>::default();
        let reader = tokio::spawn(read(pipe, Splitter::new(marker), output.clone(), sender));
        let _reader = AbortOnDropHandle::new(reader);
        Ok(Self { program, stdin: tree.take_stdin(), tree, scratch, frames, output, _reader })
    }

    pub fn folder(&self) -> &Path {
        self.scratch.path()
    }

    pub fn is_alive(&mut self) -> bool {
        !self.tree.has_exited()
    }

    /// See [`ProcessTree::interrupt`].
    pub fn interrupt(&self, only: Option<u32>) -> bool {
        self.tree.interrupt(only)
    }

    /// Sends what is printed to this output, for as long as the guard lives. What is printed
    /// between calls belongs to no caller.
    pub fn print_to(&self, output: &Output) -> impl Drop + use<> {
        *self.output.lock() = output.clone();
        scopeguard::guard(self.output.clone(), |output| *output.lock() = Output::default())
    }

    /// What was printed outside any call.
    pub fn take_printed(&self) -> String {
        self.output.lock().take()
    }

    /// A failed write means that the worker has ended, which the next read reports.
    pub async fn send(&mut self, bytes: &[u8]) {
        if let Some(stdin) = &mut self.stdin {
            let _ = stdin.write_all(bytes).await;
            let _ = stdin.flush().await;
        }
    }

    pub fn close_input(&mut self) {
        self.stdin = None;
    }

    pub async fn next_frame(&mut self) -> Result<Frame, WorkerError> {
        let _awake = stay_awake();
        // A child of the worker may hold the pipe open, so its end is no sign to wait for.
        let status = tokio::select! {
            biased;
            Some(frame) = self.frames.recv() => return Ok(frame),
            status = self.tree.wait() => status,
        };
        if let Ok(Some(frame)) = timeout(Duration::from_millis(200), self.frames.recv()).await {
            return Ok(frame);
        }
        Err(WorkerError::Died(match status {
            Ok(status) if status.code().is_some() => format!("exited ({status})"),
            Ok(status) => format!("crashed ({status})"),
            Err(cause) => format!("was lost ({cause})"),
        }))
    }

    /// The engine's own last words usually name the cause, such as a missing licence. `failed` is
    /// worded to follow "it", and to be followed by an error's message.
    pub fn start_failure(&self, error: WorkerError, failed: &str, setup: &Setup) -> Error {
        let how = match error {
            WorkerError::Died(how) => how,
            WorkerError::Failed(failure) => {
                format!("{failed}: {}", failure.message.trim_end_matches('.'))
            }
            WorkerError::Interrupted | WorkerError::Stale { .. } => "was interrupted".to_owned(),
        };
        let words = |text: &str| last_words(text, setup, &[]);
        let (how, last_words) = (words(&how), words(&self.take_printed()));
        tracing::info!(program = ?self.program, how, last_words, "An engine did not start");
        let message = format!("{} did not start: it {how}.\n{last_words}", self.program.display());
        Error::new(ErrorCode::Engine, message.trim_end())
    }

    /// Gives a worker that was told to quit a moment to close its files and devices.
    pub async fn close(mut self) {
        self.close_input();
        let _ = timeout(Duration::from_secs(2), self.tree.wait()).await;
    }
}

async fn read(
    mut pipe: ChildStdout,
    mut splitter: Splitter,
    output: Arc<Mutex<Output>>,
    frames: mpsc::UnboundedSender<Frame>,
) {
    let mut buffer = vec![0; 64 * 1024];
    while let Ok(read @ 1..) = pipe.read(&mut buffer).await {
        splitter.feed(&buffer[..read], &output.lock(), |frame| drop(frames.send(frame)));
    }
}
