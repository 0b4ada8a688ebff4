//! Adding and removing members between `{` and `}`: a JSON object, or a TOML inline table.

use std::ops::Range;

use super::{indent_at, line_end, line_start, newline_of, splice, without_last_newline};

pub struct Braces<'a> {
    pub text: &'a str,
    /// From `{` to just after `}`.
    pub range: Range<usize>,
    /// Where each member's value ends, in order.
    pub ends: Vec<usize>,
}

impl Braces<'_> {
    /// The indent of the members, when the last one has a line of its own.
    pub fn member_indent(&self) -> Option<&str> {
        let start = self.start_of(self.ends.len().checked_sub(1)?);
        self.starts_line(start).then(|| indent_at(self.text, start))
    }

    pub fn append_on_same_line(&self, member: &str) -> String {
        let (at, new) = match self.ends.last().map(|&end| (end, self.comma_after(end))) {
            Some((_, Some(comma))) => (comma + 1, format!(" {member},")),
            Some((end, None)) => (end, format!(", {member}")),
            None => (self.range.start + 1, member.to_owned()),
        };
        splice(self.text, at..at, &new)
    }

    /// Goes below any comments that follow the last member, since they speak of that one.
    pub fn append_on_new_line(&self, indent: &str, member: &str) -> String {
        let (text, close) = (self.text, self.range.end - 1);
        let newline = newline_of(text);
        let at = line_end(text, text[..close].trim_end().len()).min(close);
        let line = format!("{newline}{indent}{member}");
        match self.ends.last() {
            Some(&end) if self.comma_after(end).is_some() => {
                splice(text, at..at, &format!("{line},"))
            }
            Some(&end) => splice(&splice(text, at..at, &line), end..end, ","),
            None if at == close => {
                let outer = indent_at(text, self.range.start);
                splice(text, at..at, &format!("{line}{newline}{outer}"))
            }
            None => splice(text, at..at, &line),
        }
    }

    pub fn remove(&self, index: usize) -> String {
        let (start, end) = (self.start_of(index), self.ends[index]);
        let before = || self.comma_after(self.ends[index.checked_sub(1)?]);
        let own_comma = self.comma_after(end);
        let text = own_comma.map_or(self.text.into(), |at| splice(self.text, at..at + 1, ""));
        let had_own_line = self.starts_line(start) && text[end..line_end(&text, end)].trim() == "";
        let gone = if had_own_line {
            without_last_newline(&text[..line_start(&text, start)]).len()..line_end(&text, end)
        } else {
            text[..start].trim_end_matches([' ', '\t']).len()..end
        };
        let text = splice(&text, gone, "");
        match (own_comma, before()) {
            (None, Some(at)) => splice(&text, at..at + 1, ""),
            _ => text,
        }
    }

    fn start_of(&self, index: usize) -> usize {
        let comma = index.checked_sub(1).and_then(|previous| self.comma_after(self.ends[previous]));
        self.next_token(comma.unwrap_or(self.range.start) + 1)
    }

    fn starts_line(&self, at: usize) -> bool {
        self.text[line_start(self.text, at)..at].trim().is_empty()
    }

    fn comma_after(&self, end: usize) -> Option<usize> {
        Some(self.next_token(end)).filter(|&at| self.text[at..].starts_with(','))
    }

    /// Skips spaces and comments. The text has parsed, so it holds only its own kind of comment.
    fn next_token(&self, from: usize) -> usize {
        let mut rest = self.text[from..].trim_start();
        loop {
            let (opener, closer) = match rest.as_bytes() {
                [b'/', b'*', ..] => (2, "*/"),
                [b'/' | b'#', ..] => (1, "\n"),
                _ => return self.text.len() - rest.len(),
            };
            rest = rest[opener..].split_once(closer).map_or("", |(_, after)| after.trim_start());
        }
    }
}
