//! The two ways that a message reaches the worker and its answer comes back.

use std::{fs, time::Duration};

use base64::{Engine, prelude::BASE64_STANDARD};
use bytes::Bytes;
use futures_util::FutureExt;
use tokio::time::{sleep, timeout};
use tokio_util::sync::CancellationToken;

use super::tape;
use crate::{
    process::Process,
    stream::{Frame, REPLY_BYTES},
    worker::WorkerError,
};

/// Time for Octave to finish reading a request, or to act on a signal.
const SETTLE: Duration = Duration::from_millis(50);

pub(super) enum Channel {
    /// Octave reads its commands from stdin, which lets it survive an interrupt.
    Pipe,
    /// MATLAB has no usable stdin on Windows, but has files everywhere.
    Mailbox {
        sent: u64,
        /// Its stdout has been seen to arrive promptly and unchanged.
        streams: bool,
    },
}

impl Channel {
    pub async fn exchange(
        &mut self,
        process: &mut Process,
        message: &[u8],
        interrupt: &CancellationToken,
    ) -> Result<Bytes, WorkerError> {
        match self {
            Self::Pipe => through_pipe(process, message, interrupt).await,
            Self::Mailbox { sent, streams } => {
                *sent += 1;
                through_mailbox(process, message, *sent, *streams).await
            }
        }
    }

    /// A missing request ends the worker's loop: end of input on the pipe, an empty file in the mailbox.
    pub fn request_exit(&self, process: &Process) {
        if let Self::Mailbox { sent, .. } = self {
            let _ = fs::write(process.folder().join(format!("request-{}", sent + 1)), "");
        }
    }
}

/// The worker's loop reads this as a length. After an interrupt has thrown Octave out of the loop,
/// it is the command that goes back in.
fn header(length: usize) -> String {
    format!("functray_serve({length:010});\n")
}

async fn through_pipe(
    process: &mut Process,
    message: &[u8],
    interrupt: &CancellationToken,
) -> Result<Bytes, WorkerError> {
    let body = BASE64_STANDARD.encode(message);
    process.send((header(body.len()) + &body).as_bytes()).await;
    tokio::select! {
        biased;
        reply = next_reply(process) => return reply,
        () = interrupt.cancelled().then(|()| sleep(SETTLE)) => {}
    }
    if !process.interrupt(None) {
        return next_reply(process).await;
    }
    // The signal may land in the call, or after it and swallow a request. Ask until Octave says
    // that it is idle, so that the signal cannot reach the next call.
    let mut pause = SETTLE;
    let mut reply = Err(WorkerError::Interrupted);
    loop {
        match timeout(pause, process.next_frame()).await {
            Ok(Ok(Frame::Idle)) => return reply,
            Ok(Ok(Frame::Reply(late))) => reply = Ok(late),
            Ok(frame) => drop(frame?),
            Err(_silence) => {
                process.send(header(0).as_bytes()).await;
                pause = pause.saturating_mul(2);
            }
        }
    }
}

async fn next_reply(process: &mut Process) -> Result<Bytes, WorkerError> {
    loop {
        match process.next_frame().await? {
            Frame::Reply(reply) => return Ok(reply),
            Frame::ReplyTooLarge => return Err(WorkerError::too_large()),
            Frame::Idle => {}
        }
    }
}

async fn through_mailbox(
    process: &mut Process,
    message: &[u8],
    number: u64,
    streams: bool,
) -> Result<Bytes, WorkerError> {
    let [draft, request, reply] =
        ["draft", "request", "reply"].map(|name| process.folder().join(format!("{name}-{number}")));
    let sent = fs::write(&draft, message).and_then(|()| fs::rename(&draft, &request));
    sent.map_err(|cause| WorkerError::Died(format!("could not be sent the call ({cause})")))?;

    // The worker writes the reply, then prints that it is idle.
    let (mut idle, mut pause) = (false, Duration::from_millis(1));
    let received = loop {
        let size = fs::metadata(&reply).map_or(0, |file| file.len());
        if size > REPLY_BYTES as u64 {
            break Err(WorkerError::too_large());
        }
        match fs::read(&reply).map(Bytes::from) {
            Ok(bytes) if tape::is_whole(&bytes) => break Ok(bytes),
            _ if idle && streams => {
                return Err(WorkerError::Died("could not write its reply".to_owned()));
            }
            _ => {}
        }
        match timeout(pause, process.next_frame()).await {
            Ok(frame) => idle |= frame? == Frame::Idle,
            Err(_silence) => pause = (pause * 2).min(Duration::from_millis(20)),
        }
    };
    while streams && !idle {
        idle = process.next_frame().await? == Frame::Idle;
    }
    let _ = (fs::remove_file(request), fs::remove_file(reply));
    received
}
