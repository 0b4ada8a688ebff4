//! Splits a worker's output into what was printed and the frames of its replies.
//!
//! Both share one pipe, so a reply always follows all of its call's output. A frame is a random
//! marker, a kind, a body in base64 and a line end, written in one piece small enough to be atomic:
//! printing can neither fake one nor land inside one.

use std::mem;

use base64::{Engine, prelude::BASE64_STANDARD};
use bytes::Bytes;
use functray_base::limits::MB;
use memchr::memmem::Finder;

use crate::output::Output;

pub const REPLY_BYTES: usize = 256 * MB;
const FRAME_BYTES: usize = 8 * 1024;

#[derive(Debug, PartialEq)]
pub enum Frame {
    Reply(Bytes),
    ReplyTooLarge,
    /// The worker is waiting for a request.
    Idle,
}

pub struct Splitter {
    marker: Finder<'static>,
    unread: Vec<u8>,
    reply: Vec<u8>,
}

impl Splitter {
    pub fn new(marker: &str) -> Self {
        Self { marker: Finder::new(marker).into_owned(), unread: Vec::new(), reply: Vec::new() }
    }

    /// Takes the next bytes of the stream.
    pub fn feed(&mut self, bytes: &[u8], output: &Output, mut on_frame: impl FnMut(Frame)) {
        let mut unread = mem::take(&mut self.unread);
        unread.extend_from_slice(bytes);
        let mut rest = unread.as_slice();
        loop {
            let text =
                self.marker.find(rest).unwrap_or_else(|| rest.len() - self.begun_marker(rest));
            if text > 0 {
                output.push(&rest[..text]);
            }
            rest = &rest[text..];
            let Some(end) = memchr::memchr(b'\n', rest) else { break };
            let frame = &rest[self.marker.needle().len()..end];
            self.take_frame(frame.trim_ascii_end()).map(&mut on_frame);
            rest = &rest[end + 1..];
        }
        if rest.len() > FRAME_BYTES {
            output.push(mem::take(&mut rest));
        }
        let read = unread.len() - rest.len();
        unread.drain(..read);
        self.unread = unread;
    }

    /// The length of the longest start of the marker that `bytes` ends with.
    fn begun_marker(&self, bytes: &[u8]) -> usize {
        let marker = self.marker.needle();
        (1..marker.len()).rev().find(|&length| bytes.ends_with(&marker[..length])).unwrap_or(0)
    }

    /// `+` begins a piece of a reply, `.` its last piece, and `!` says that the worker is idle.
    fn take_frame(&mut self, frame: &[u8]) -> Option<Frame> {
        let (&kind, body) = frame.split_first()?;
        // A torn piece leaves the reply shorter than it says that it is, which its reader refuses.
        if self.reply.len() <= REPLY_BYTES {
            self.reply.extend(BASE64_STANDARD.decode(body).unwrap_or_default());
        }
        if kind == b'+' {
            return None;
        }
        let reply = mem::take(&mut self.reply);
        Some(match kind {
            b'.' if reply.len() > REPLY_BYTES => Frame::ReplyTooLarge,
            b'.' => Frame::Reply(reply.into()),
            _ => Frame::Idle,
        })
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    fn split(stream: &[u8], step: usize) -> (String, Vec<Frame>) {
        let mut splitter = Splitter::new("~mark~");
        let output = Output::default();
        let mut frames = Vec::new();
        for bytes in stream.chunks(step) {
            splitter.feed(bytes, &output, |frame| frames.push(frame));
        }
        (output.take(), frames)
    }

    #[test]
    fn frames_are_found_however_the_stream_is_cut() {
        let stream = b"a~ma~mark~+b25l\nb\n~mark~.dHdv\r\n~mark~+bG9z\n~mark~!\nc";
        for step in 1..stream.len() {
            assert_eq!(
                split(stream, step),
                ("a~mab\nc".into(), vec![Frame::Reply("onetwo".into()), Frame::Idle])
            );
        }
    }

    proptest! {
        #![proptest_config(functray_testing::seeded())]
        #[test]
        fn any_stream_splits_the_same_in_any_steps(stream in "(~mark~|~ma|b25l|[+.!a\n\r])*", step in 1..9usize) {
            prop_assert_eq!(split(stream.as_bytes(), step), split(stream.as_bytes(), stream.len().max(1)));
        }
    }
}
