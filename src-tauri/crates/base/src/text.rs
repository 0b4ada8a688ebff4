//! Decoding text, and fitting it into a size.

use std::{borrow::Cow, collections::VecDeque, io};

pub use encoding_rs::{Encoding, UTF_8};

pub struct Decoded {
    pub text: String,
    pub encoding: &'static Encoding,
    /// Some bytes were not valid in the encoding, and became U+FFFD.
    pub is_malformed: bool,
}

/// A byte-order mark overrules `encoding`, and is dropped.
pub fn decode(bytes: &[u8], encoding: &'static Encoding) -> Decoded {
    let (text, encoding, is_malformed) = encoding.decode(bytes);
    Decoded { text: text.into_owned(), encoding, is_malformed }
}

/// At most `bytes` of the text, with `…` in place of the rest.
pub fn shorten(text: &str, bytes: usize) -> Cow<'_, str> {
    if text.len() <= bytes {
        return text.into();
    }
    format!("{}…", &text[..text.floor_char_boundary(bytes)]).into()
}

/// At most `bytes` of the text from its two ends, with `notice` in place of the middle.
pub fn cut_middle(text: &str, bytes: usize, notice: &str) -> String {
    if text.len() <= bytes {
        return text.to_owned();
    }
    let head = &text[..text.floor_char_boundary(bytes / 2)];
    let tail = &text[text.ceil_char_boundary(text.len() - bytes / 2)..];
    format!("{head}\n{notice}\n{tail}")
}

/// The first `bytes` of what `write` writes, and whether that is all. It stops the writing there.
pub fn start_of(
    bytes: usize,
    write: impl FnOnce(&mut dyn io::Write) -> io::Result<()>,
) -> (String, bool) {
    let mut start = Limited { inner: Vec::with_capacity(128), room: bytes };
    let is_whole = write(&mut start).is_ok();
    (String::from_utf8_lossy(&start.inner).into_owned(), is_whole)
}

/// A writer that fails once it has taken `room` bytes.
pub struct Limited<W> {
    pub inner: W,
    pub room: usize,
}

impl<W: io::Write> io::Write for Limited<W> {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        if self.room == 0 {
            return Err(io::ErrorKind::FileTooLarge.into());
        }
        self.inner.write(&bytes[..bytes.len().min(self.room)]).inspect(|taken| self.room -= taken)
    }

    fn flush(&mut self) -> io::Result<()> {
        self.inner.flush()
    }
}

/// Keeps the start and the end of a stream of any length.
pub struct Ends {
    head: Vec<u8>,
    head_bytes: usize,
    tail: VecDeque<u8>,
    tail_bytes: usize,
    dropped: usize,
}

impl Ends {
    pub fn new(head_bytes: usize, tail_bytes: usize) -> Self {
        Self { head: Vec::new(), head_bytes, tail: VecDeque::new(), tail_bytes, dropped: 0 }
    }

    pub fn push(&mut self, bytes: &[u8]) {
        let (start, rest) = bytes.split_at(bytes.len().min(self.head_bytes - self.head.len()));
        self.head.extend_from_slice(start);
        self.tail.extend(rest);
        let excess = self.tail.len().saturating_sub(self.tail_bytes);
        self.tail.drain(..excess);
        self.dropped += excess;
    }

    /// The latest bytes.
    pub fn end(&mut self) -> &[u8] {
        if self.tail.is_empty() { &self.head } else { self.tail.make_contiguous() }
    }

    pub fn into_text(mut self) -> String {
        if self.dropped > 0 {
            self.head.extend(format!("\n[{} bytes were not kept]\n", self.dropped).bytes());
        }
        self.head.extend(self.tail);
        String::from_utf8_lossy(&self.head).into_owned()
    }
}

impl io::Write for Ends {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        self.push(bytes);
        Ok(bytes.len())
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}

/// "1 function", "2 functions".
pub fn count(number: usize, noun: &str) -> String {
    format!("{number} {noun}{}", if number == 1 { "" } else { "s" })
}
