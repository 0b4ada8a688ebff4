//! One worker process: its pipes, what it prints, and how it ends.

use std::{
    io,
    path::Path,
    process::Stdio,
    sync::Arc,
    time::{Duration, Instant},
};

use functray_base::{Error, Result, random_hex};
use futures_util::FutureExt;
use parking_lot::Mutex;
use tokio::{
    io::{AsyncReadExt, AsyncWriteExt},
    process::{ChildStdin, ChildStdout, Command},
    sync::mpsc,
    task::JoinHandle,
    time::timeout,
};

use super::{
    Progress,
    platform::{self, ProcessTree},
    scratch::Scratch,
    stream::{Frame, Printed, Splitter},
};

/// The worker can take no more requests. Says why, worded to follow the engine's name.
pub(super) struct Died(pub String);

pub(super) struct Process {
    // Killed before its folder is deleted.
    tree: ProcessTree,
    scratch: Scratch,
    stdin: Option<ChildStdin>,
    frames: mpsc::UnboundedReceiver<Frame>,
    listening: Arc<Mutex<Listening>>,
    reader: JoinHandle<()>,
}

#[derive(Default)]
struct Listening {
    printed: Printed,
    progress: Progress,
}

pub(super) fn new_marker() -> String {
    format!("~functray-{}~", random_hex(8))
}

impl Process {
    pub fn spawn(mut command: Command, scratch: Scratch, marker: &str) -> Result<Self> {
        let program = Path::new(command.as_std().get_program()).to_owned();
        let start = || -> io::Result<_> {
            let (output, printing) = io::pipe()?;
            command.stdin(Stdio::piped()).stdout(printing.try_clone()?).stderr(printing);
            Ok((ProcessTree::spawn(command, scratch.path())?, platform::into_async(output)?))
        };
        let (mut tree, output) = start().map_err(Error::io("start", &program))?;
        let (sender, frames) = mpsc::unbounded_channel();
        let listening = Arc::<Mutex<Listening>>::default();
        let reader = tokio::spawn(read(output, Splitter::new(marker), listening.clone(), sender));
        Ok(Self { stdin: tree.take_stdin(), tree, scratch, frames, listening, reader })
    }

    pub fn folder(&self) -> &Path {
        self.scratch.path()
    }

    pub fn has_exited(&mut self) -> bool {
        self.tree.has_exited()
    }

    /// See [`ProcessTree::interrupt`].
    pub fn interrupt(&self, only: Option<u32>) -> bool {
        self.tree.interrupt(only)
    }

    /// Starts a call's output. What was printed between calls belongs to no caller.
    pub fn listen(&self, progress: &Progress) {
        *self.listening.lock() =
            Listening { printed: Printed::default(), progress: progress.clone() };
    }

    pub fn take_printed(&self) -> String {
        std::mem::take(&mut *self.listening.lock()).printed.take()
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

    pub async fn next_frame(&mut self) -> Result<Frame, Died> {
        // A child of the worker may hold the pipe open, so its end is no sign to wait for.
        let status = tokio::select! {
            biased;
            Some(frame) = self.frames.recv() => return Ok(frame),
            status = stay_awake().then(|()| self.tree.wait()) => status,
        };
        if let Ok(Some(frame)) = timeout(Duration::from_millis(200), self.frames.recv()).await {
            return Ok(frame);
        }
        Err(Died(match status {
            Ok(status) if status.code().is_some() => format!("exited ({status})"),
            Ok(status) => format!("crashed ({status})"),
            Err(cause) => format!("was lost ({cause})"),
        }))
    }

    /// Gives a worker that was told to quit a moment to close its files and devices.
    pub async fn finish(mut self) {
        self.close_input();
        let _ = timeout(Duration::from_secs(2), self.tree.wait()).await;
    }
}

impl Drop for Process {
    fn drop(&mut self) {
        self.reader.abort();
    }
}

/// A quick function answers sooner than a core wakes from sleep, so the runtime polls for a moment.
async fn stay_awake() {
    let start = Instant::now();
    while start.elapsed() < Duration::from_micros(60) {
        tokio::task::yield_now().await;
    }
}

async fn read(
    mut output: ChildStdout,
    mut splitter: Splitter,
    listening: Arc<Mutex<Listening>>,
    frames: mpsc::UnboundedSender<Frame>,
) {
    let mut buffer = vec![0; 64 * 1024];
    while let Ok(read @ 1..) = output.read(&mut buffer).await {
        let Listening { printed, progress } = &mut *listening.lock();
        if splitter.feed(&buffer[..read], printed, |frame| drop(frames.send(frame))) {
            progress.report_with(|| printed.latest_line());
        }
    }
}
