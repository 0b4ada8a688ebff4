//! One cell, and what it looks like by itself.

use std::borrow::Cow;

use super::{
    number::{self, Mark},
    rows::{count_line_ends, line_at},
};

/// What programs write in a column of numbers where there is none.
const MISSING: [&str; 7] = ["", "NA", "N/A", "#N/A", "<NA>", "null", "None"];

/// A piece of the file's text, with its quotes and without the spaces around it.
#[derive(Clone, Copy)]
pub struct Cell<'a>(&'a str);

impl<'a> Cell<'a> {
    pub fn new(raw: &'a str) -> Self {
        Self(raw.trim_ascii())
    }

    pub fn is_blank(self) -> bool {
        self.0.is_empty()
    }

    pub fn is_quoted(self) -> bool {
        self.0.starts_with('"')
    }

    /// Whether it has something in it, and no quotes around that.
    pub fn is_bare(self) -> bool {
        !self.is_blank() && !self.is_quoted()
    }

    pub fn has_broken_quotes(self) -> bool {
        self.is_quoted()
            && self.between_quotes().is_none_or(|it| it.split("\"\"").any(|it| it.contains('"')))
    }

    /// Splitting at the wrong delimiter leaves quotes in odd places.
    pub fn has_stray_quotes(self) -> bool {
        self.has_broken_quotes() || self.is_bare() && self.0.contains('"')
    }

    fn between_quotes(self) -> Option<&'a str> {
        self.0.strip_prefix('"')?.strip_suffix('"')
    }

    /// Without quotes and spaces, for reading as anything but text.
    pub fn content(self) -> &'a str {
        self.between_quotes().map_or(self.0, str::trim_ascii)
    }

    /// Without the ways that CSV and spreadsheets have to mark text: `"007"`, `'007`, `="007"`.
    pub fn text(self) -> String {
        let text = match self.between_quotes() {
            Some(inner) if inner.contains('"') => Cow::Owned(inner.replace("\"\"", "\"")),
            inner => Cow::Borrowed(inner.unwrap_or(self.0)),
        };
        let literal = text.strip_prefix("=\"").and_then(|rest| rest.strip_suffix('"'));
        let marked = text.strip_prefix('\'').filter(|rest| can_be_marked(rest));
        literal.filter(|it| !it.contains('"')).or(marked).unwrap_or(&text).to_owned()
    }

    pub fn is_number(self) -> bool {
        Mark::BOTH.iter().any(|mark| number::parse(self.content(), *mark).is_some())
    }

    pub fn is_missing(self) -> bool {
        MISSING.iter().any(|missing| self.content().eq_ignore_ascii_case(missing))
    }

    /// Whether it could not be in a column of numbers.
    pub fn is_word(self) -> bool {
        !self.is_number() && !self.is_missing()
    }

    /// Whether it is digits with a leading zero, which a number would lose.
    pub fn is_id(self) -> bool {
        matches!(self.content().as_bytes(), [b'0', rest @ ..]
            if !rest.is_empty() && rest.iter().all(u8::is_ascii_digit))
    }

    pub fn truth(self) -> Option<bool> {
        let is = |word| self.content().eq_ignore_ascii_case(word);
        (is("true") || is("false")).then(|| is("true"))
    }

    /// `text` is what the cell was cut from.
    pub fn line(self, text: &str) -> usize {
        line_at(text, self.offset(text))
    }

    pub fn follows_blank_line(self, text: &str) -> bool {
        let before = &text[..self.offset(text)];
        count_line_ends(&before[before.trim_ascii_end().len()..]) > 1
    }

    fn offset(self, text: &str) -> usize {
        self.0.as_ptr().addr() - text.as_ptr().addr()
    }
}

/// Whether a spreadsheet would run the text. A signed word such as `+5V` calls nothing.
pub fn is_formula(text: &str) -> bool {
    let text = text.trim_start();
    text.starts_with('=') || text.starts_with(['+', '-', '@']) && text.contains(['(', '|', '!'])
}

/// Whether an apostrophe before this text says that it is text, and is no part of it.
pub fn can_be_marked(text: &str) -> bool {
    let text = text.trim_start_matches('\'');
    let cell = Cell::new(text);
    is_formula(text) || cell.is_number() || cell.truth().is_some()
}
