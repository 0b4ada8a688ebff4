use std::{
    io::{self, PipeReader},
    os::windows::io::OwnedHandle,
    path::Path,
    process::ExitStatus,
};

use process_wrap::tokio::{ChildWrapper, CommandWrap, CreationFlags, JobObject, KillOnDrop};
use tokio::process::{ChildStdin, ChildStdout, Command};

const CREATE_NO_WINDOW: u32 = 0x0800_0000;

/// A job object, which Windows ends when the last handle to it closes.
pub struct ProcessTree(Box<dyn ChildWrapper>);

impl ProcessTree {
    pub fn spawn(command: Command, _scratch: &Path) -> io::Result<Self> {
        let mut command = CommandWrap::from(command);
        command
            .wrap(CreationFlags(CREATE_NO_WINDOW))
            .wrap(KillOnDrop)
            .wrap(JobObject)
            .spawn()
            .map(Self)
    }

    pub fn take_stdin(&mut self) -> Option<ChildStdin> {
        self.0.stdin().take()
    }

    /// Waits for the worker alone: the job lasts as long as any of its children.
    pub async fn wait(&mut self) -> io::Result<ExitStatus> {
        self.0.inner_mut().wait().await
    }

    pub fn has_exited(&mut self) -> bool {
        !matches!(self.0.inner_mut().try_wait(), Ok(None))
    }

    /// A process with no console cannot be sent Ctrl-C.
    pub fn interrupt(&self, _only: Option<u32>) -> bool {
        false
    }
}

impl Drop for ProcessTree {
    fn drop(&mut self) {
        let _ = self.0.start_kill();
    }
}

pub fn into_async(pipe: PipeReader) -> io::Result<ChildStdout> {
    ChildStdout::from_std(OwnedHandle::from(pipe).into())
}
