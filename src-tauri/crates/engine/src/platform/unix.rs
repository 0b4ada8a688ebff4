use std::{
    io::{self, PipeReader},
    os::fd::OwnedFd,
    path::Path,
    process::{ExitStatus, Stdio},
};

use rustix::process::{
    Pid, Resource, Rlimit, Signal, getrlimit, kill_process, kill_process_group, setrlimit,
};
use tokio::process::{Child, ChildStdin, ChildStdout, Command};

/// Leads the worker's process group, and waits on a pipe that only this process holds. macOS has
/// no parent-death signal, and a busy engine cannot look for itself.
const GUARD: &str = r#"trap '' INT HUP TERM; read -r _; /bin/rm -rf -- "$0"; kill -s KILL 0"#;

/// MATLAB hangs at start under a higher limit.
const MOST_OPEN_FILES: u64 = 65_536;

pub struct ProcessTree {
    /// The worker, then its guard.
    children: Vec<Child>,
    group: Pid,
}

impl ProcessTree {
    /// `scratch` is deleted if this process is killed.
    pub fn spawn(mut command: Command, scratch: &Path) -> io::Result<Self> {
        let limit = getrlimit(Resource::Nofile);
        if limit.current.is_none_or(|current| current > MOST_OPEN_FILES) {
            let _ = setrlimit(Resource::Nofile, Rlimit { current: Some(MOST_OPEN_FILES), ..limit });
        }
        let mut guard = Command::new("/bin/sh");
        guard.args(["-c", GUARD]).arg(scratch).env_clear().current_dir("/").process_group(0);
        let guard =
            guard.stdin(Stdio::piped()).stdout(Stdio::null()).stderr(Stdio::null()).spawn()?;
        let group = guard.id().and_then(pid).ok_or(io::ErrorKind::NotFound)?;
        let worker = command.process_group(group.as_raw_nonzero().get()).spawn()?;
        Ok(Self { children: vec![worker, guard], group })
    }

    pub fn take_stdin(&mut self) -> Option<ChildStdin> {
        self.children[0].stdin.take()
    }

    pub async fn wait(&mut self) -> io::Result<ExitStatus> {
        self.children[0].wait().await
    }

    pub fn has_exited(&mut self) -> bool {
        !matches!(self.children[0].try_wait(), Ok(None))
    }

    /// Interrupts one process, or the whole tree as Ctrl-C would. Returns whether the system can.
    pub fn interrupt(&self, only: Option<u32>) -> bool {
        match only.and_then(pid) {
            Some(process) => kill_process(process, Signal::INT).is_ok(),
            None => kill_process_group(self.group, Signal::INT).is_ok(),
        }
    }
}

impl Drop for ProcessTree {
    fn drop(&mut self) {
        // The guard is not yet reaped, so the group's id cannot have gone to another.
        let _ = kill_process_group(self.group, Signal::KILL);
        // Left to itself, the runtime would reap them only when something else wakes it.
        if let Ok(runtime) = tokio::runtime::Handle::try_current() {
            for mut child in self.children.drain(..) {
                runtime.spawn(async move { child.wait().await });
            }
        }
    }
}

fn pid(id: u32) -> Option<Pid> {
    Pid::from_raw(id.try_into().ok()?)
}

pub fn into_async(pipe: PipeReader) -> io::Result<ChildStdout> {
    ChildStdout::from_std(OwnedFd::from(pipe).into())
}
