//! Fitting text into a size.

use std::borrow::Cow;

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
