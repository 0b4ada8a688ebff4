//! Decoding text, and fitting it into a size.

use std::borrow::Cow;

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

/// "1 function", "2 functions".
pub fn count(number: usize, noun: &str) -> String {
    format!("{number} {noun}{}", if number == 1 { "" } else { "s" })
}
