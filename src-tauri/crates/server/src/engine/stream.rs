//! Splits a worker's output into what was printed and the frames of its replies.
//!
//! Both share one pipe, so a reply always follows all of its call's output. A frame is a random
//! marker, a kind, a body and a line end, written in one piece small enough to be atomic: printing
//! can neither fake one nor land inside one.

use std::{collections::VecDeque, mem};

use functray_base::limits::MB;
use memchr::memmem::Finder;

/// How much of the start and of the end of one call's printing is kept.
const HEAD_BYTES: usize = 16 * MB;
const TAIL_BYTES: usize = 64 * 1024;
pub(super) const REPLY_BYTES: usize = 256 * MB;
const FRAME_BYTES: usize = 8 * 1024;

#[derive(Debug, PartialEq)]
pub(super) enum Frame {
    Reply(Vec<u8>),
    ReplyTooLarge,
    /// The worker is waiting for a request.
    Idle,
}

#[derive(Default)]
pub(super) struct Printed {
    head: Vec<u8>,
    tail: VecDeque<u8>,
    dropped: u64,
}

impl Printed {
    fn push(&mut self, bytes: &[u8]) {
        let (head, rest) = bytes.split_at(bytes.len().min(HEAD_BYTES - self.head.len()));
        self.head.extend_from_slice(head);
        self.tail.extend(rest);
        let excess = self.tail.len().saturating_sub(TAIL_BYTES);
        self.tail.drain(..excess);
        self.dropped += excess as u64;
    }

    pub fn latest_line(&mut self) -> Option<String> {
        let text = if self.tail.is_empty() { &self.head } else { &*self.tail.make_contiguous() };
        let end = text[text.len().saturating_sub(200)..].trim_ascii_end();
        let line = end.rsplit(|byte| matches!(byte, b'\n' | b'\r')).next()?;
        (!line.is_empty()).then(|| String::from_utf8_lossy(line).into_owned())
    }

    pub fn take(&mut self) -> String {
        let Self { mut head, tail, dropped } = mem::take(self);
        if dropped > 0 {
            head.extend(format!("\n[{dropped} bytes of output were not kept]\n").bytes());
        }
        head.extend(tail);
        let text = String::from_utf8_lossy(&head);
        if cfg!(windows) { text.replace("\r\n", "\n") } else { text.into_owned() }
    }
}

pub(super) struct Splitter {
    marker: Finder<'static>,
    unread: Vec<u8>,
    reply: Vec<u8>,
    reply_bytes: usize,
}

impl Splitter {
    pub fn new(marker: &str) -> Self {
        Self {
            marker: Finder::new(marker).into_owned(),
            unread: Vec::new(),
            reply: Vec::new(),
            reply_bytes: 0,
        }
    }

    /// Takes the next bytes of the stream, and returns whether any of them were printed text.
    pub fn feed(
        &mut self,
        bytes: &[u8],
        printed: &mut Printed,
        mut on_frame: impl FnMut(Frame),
    ) -> bool {
        let mut unread = mem::take(&mut self.unread);
        unread.extend_from_slice(bytes);
        let (mut rest, mut any_printed) = (unread.as_slice(), false);
        loop {
            let text =
                self.marker.find(rest).unwrap_or_else(|| rest.len() - self.begun_marker(rest));
            printed.push(&rest[..text]);
            any_printed |= text > 0;
            rest = &rest[text..];
            let Some(end) = memchr::memchr(b'\n', rest) else { break };
            let frame = &rest[self.marker.needle().len()..end];
            let frame = frame.strip_suffix(b"\r").unwrap_or(frame);
            self.take_frame(frame).map(&mut on_frame);
            rest = &rest[end + 1..];
        }
        if rest.len() > FRAME_BYTES {
            printed.push(mem::take(&mut rest));
        }
        let read = unread.len() - rest.len();
        unread.drain(..read);
        self.unread = unread;
        any_printed
    }

    /// The length of the longest start of the marker that `bytes` ends with.
    fn begun_marker(&self, bytes: &[u8]) -> usize {
        let marker = self.marker.needle();
        (1..marker.len()).rev().find(|&length| bytes.ends_with(&marker[..length])).unwrap_or(0)
    }

    /// `+` begins a piece of a reply, `.` its last piece, and `!` says that the worker is idle.
    fn take_frame(&mut self, frame: &[u8]) -> Option<Frame> {
        let (&kind, body) = frame.split_first()?;
        self.reply_bytes += body.len();
        if self.reply_bytes <= REPLY_BYTES {
            self.reply.extend_from_slice(body);
        }
        if kind == b'+' {
            return None;
        }
        let (reply, bytes) = (mem::take(&mut self.reply), mem::take(&mut self.reply_bytes));
        Some(match kind {
            b'.' if bytes > REPLY_BYTES => Frame::ReplyTooLarge,
            b'.' => Frame::Reply(reply),
            _ => Frame::Idle,
        })
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    fn split(stream: &[u8], step: usize) -> (String, Vec<Frame>) {
        let (mut splitter, mut printed, mut frames) =
            (Splitter::new("~mark~"), Printed::default(), Vec::new());
        for bytes in stream.chunks(step) {
            splitter.feed(bytes, &mut printed, |frame| frames.push(frame));
        }
        (printed.take(), frames)
    }

    #[test]
    fn frames_are_found_however_the_stream_is_cut() {
        let stream = b"a~ma~mark~+one \nb\n~mark~.two\r\n~mark~+lost\n~mark~!\nc";
        for step in 1..stream.len() {
            assert_eq!(
                split(stream, step),
                ("a~mab\nc".into(), vec![Frame::Reply(b"one two".into()), Frame::Idle])
            );
        }
    }

    #[test]
    fn endless_printing_keeps_its_two_ends() {
        let mut printed = Printed::default();
        (0..20).for_each(|_| printed.push(&vec![b'x'; MB]));
        printed.push(b"\nlast line\n");
        assert_eq!(printed.latest_line().as_deref(), Some("last line"));
        let text = printed.take();
        assert!(text.len() < HEAD_BYTES + 2 * TAIL_BYTES && text.contains("were not kept"));
    }

    proptest! {
        #![proptest_config(functray_testing::seeded())]
        #[test]
        fn any_stream_splits_the_same_in_any_steps(stream in "(~mark~|~ma|[+.!a\n\r])*", step in 1..9usize) {
            prop_assert_eq!(split(stream.as_bytes(), step), split(stream.as_bytes(), stream.len().max(1)));
        }
    }
}
