//! A worker with all of its children, which cannot outlive this process however it ends.

#[cfg(unix)]
mod unix;
#[cfg(windows)]
mod windows;

#[cfg(unix)]
pub(super) use unix::{ProcessTree, into_async};
#[cfg(windows)]
pub(super) use windows::{ProcessTree, into_async};
