//! Splits Python into logical lines, and applies the rules of brackets, quotes and indentation.
//!
//! Tree-sitter accepts any indentation, but trips over a comment or a continued line that is
//! indented less than its block. So it gets a copy with those, and type parameters, blanked.

use std::ops::Range;

use super::syntax::SyntaxError;

/// Python's own limits.
const DEEPEST_BRACKETS: usize = 200;
const DEEPEST_INDENT: usize = 100;

pub struct LogicalLines {
    /// As long as the source, so that offsets hold for both.
    pub blanked: Vec<u8>,
    /// Each without its indentation and trailing space.
    pub lines: Vec<Range<usize>>,
    /// An error ends the lines early.
    pub outcome: Result<(), SyntaxError>,
}

pub fn split(source: &str) -> LogicalLines {
    let mut scanner = Scanner { text: source.as_bytes().to_vec(), at: 0, open: Vec::new() };
    let mut lines = Vec::new();
    let outcome = scanner.scan(&mut lines);
    LogicalLines { blanked: scanner.text, lines, outcome }
}

const NO_BLOCK: &str = "an indented block is missing";

/// Indentation must mean the same whether a tab is one column or up to eight.
#[derive(Clone, Copy, Default, PartialEq)]
struct Indent {
    wide: usize,
    narrow: usize,
}

impl Indent {
    fn follow(self, open: &mut Vec<Self>, wants_block: bool) -> Result<(), &'static str> {
        let before = open[open.len() - 1];
        if self.wide.cmp(&before.wide) != self.narrow.cmp(&before.narrow) {
            return Err("the indentation mixes tabs and spaces");
        }
        match (self.wide > before.wide, wants_block) {
            (true, true) if open.len() == DEEPEST_INDENT => return Err("blocks nest too deeply"),
            (true, true) => open.push(self),
            (true, false) => return Err("the line is indented, but no block starts here"),
            (false, true) => return Err(NO_BLOCK),
            (false, false) => open.retain(|outer| outer.wide <= self.wide),
        }
        if open.last() == Some(&self) {
            Ok(())
        } else {
            Err("the indentation matches no outer block")
        }
    }
}

#[derive(Clone, Copy)]
struct Quote {
    mark: &'static [u8],
    formatted: bool,
}

#[derive(Clone, Copy)]
enum Open {
    Bracket,
    String(Quote),
    /// `{` in an f-string.
    Field,
    /// The part of a field after its `:`.
    Format,
}

struct Scanner {
    text: Vec<u8>,
    at: usize,
    open: Vec<(Open, usize)>,
}

impl Scanner {
    fn scan(&mut self, lines: &mut Vec<Range<usize>>) -> Result<(), SyntaxError> {
        let mut indents = vec![Indent::default()];
        let mut wants_block = false;
        while self.at < self.text.len() {
            let indent = self.indent();
            let line = self.logical_line()?;
            if !line.is_empty() {
                let followed = indent.follow(&mut indents, wants_block);
                followed.map_err(|why| SyntaxError::new(line.start, why))?;
                wants_block = self.text[line.end - 1] == b':';
                lines.push(line);
            }
        }
        let unfinished = lines.last().filter(|_| wants_block);
        unfinished.map_or(Ok(()), |last| Err(SyntaxError::new(last.start, NO_BLOCK)))
    }

    fn indent(&mut self) -> Indent {
        let mut indent = Indent::default();
        loop {
            indent = match self.text.get(self.at) {
                Some(b' ') => Indent { wide: indent.wide + 1, narrow: indent.narrow + 1 },
                Some(b'\t') => Indent { wide: indent.wide / 8 * 8 + 8, narrow: indent.narrow + 1 },
                Some(b'\x0c') => Indent::default(),
                _ => return indent,
            };
            self.at += 1;
        }
    }

    fn logical_line(&mut self) -> Result<Range<usize>, SyntaxError> {
        let start = self.at;
        while self.at < self.text.len() && !(self.text[self.at] == b'\n' && self.open.is_empty()) {
            match self.open.last() {
                Some(&(Open::String(quote), opened)) => self.step_in_string(quote, opened)?,
                Some((Open::Format, _)) => self.step_in_format(),
                _ => self.step_in_code(start)?,
            }
            if self.open.len() > DEEPEST_BRACKETS {
                return Err(SyntaxError::new(self.at, "brackets nest too deeply"));
            }
        }
        if let Some(&(open, at)) = self.open.last() {
            return Err(self.never_closed(open, at));
        }
        let line = &self.text[start..self.at];
        let code = line.trim_ascii_end();
        let range = start + code.len() - code.trim_ascii_start().len()..start + code.len();
        self.at += 1;
        Ok(range)
    }

    fn step_in_code(&mut self, line_start: usize) -> Result<(), SyntaxError> {
        let (at, rest) = (self.at, &self.text[self.at..]);
        self.at += 1;
        match (rest, self.open.last().copied()) {
            ([b'#', ..], _) => {
                self.blank(at..at + memchr::memchr(b'\n', rest).unwrap_or(rest.len()))
            }
            ([b'\\', b'\n', ..], _) => self.blank(at..at + 2),
            ([b'\n', ..], _) => self.blank(at..at + 1),
            ([b'\\', ..], _) => return Err(SyntaxError::new(at, "text follows a backslash")),
            ([b'"' | b'\'', ..], _) => self.open_string(at),
            ([b'(' | b'[' | b'{', ..], _) => self.open.push((Open::Bracket, at)),
            ([b':', ..], Some((Open::Field, opened))) => {
                self.open.pop();
                self.open.push((Open::Format, opened));
            }
            (&[close @ (b')' | b']' | b'}'), ..], _) => {
                let opened = self.open.pop().map(|(_, opened)| (opened, self.text[opened]));
                let Some((opened, _)) = opened.filter(|(_, open)| closer(*open) == close) else {
                    let why = format!("'{}' closes nothing that is open", close as char);
                    return Err(SyntaxError::new(at, why));
                };
                if close == b']' && self.open.is_empty() && declares(&self.text[line_start..opened])
                {
                    self.blank(opened..at + 1);
                }
            }
            _ => {}
        }
        Ok(())
    }

    fn open_string(&mut self, at: usize) {
        let marks: [&'static [u8]; 4] = [b"\"\"\"", b"'''", b"\"", b"'"];
        let mark = marks.into_iter().find(|mark| self.text[at..].starts_with(mark));
        let mark = mark.expect("the caller saw a quote");
        let letters = self.text[..at].iter().rev().take_while(|byte| byte.is_ascii_alphabetic());
        let prefix: Vec<u8> = letters.take(3).map(u8::to_ascii_lowercase).collect();
        let formatted =
            matches!(prefix[..], [b'f' | b't'] | [b'f' | b't', b'r'] | [b'r', b'f' | b't']);
        self.open.push((Open::String(Quote { mark, formatted }), at));
        self.at = at + mark.len();
    }

    fn step_in_string(&mut self, quote: Quote, opened: usize) -> Result<(), SyntaxError> {
        self.at += match &self.text[self.at..] {
            [b'\\', b'{', ..] => 1,
            [b'\\', _, ..] | [b'{', b'{', ..] => 2,
            [b'{', ..] if quote.formatted => {
                self.open.push((Open::Field, self.at));
                1
            }
            [b'\n', ..] if quote.mark.len() == 1 => {
                return Err(self.never_closed(Open::String(quote), opened));
            }
            rest if rest[0] == quote.mark[0] && rest.starts_with(quote.mark) => {
                self.open.pop();
                quote.mark.len()
            }
            _ => 1,
        };
        Ok(())
    }

    fn step_in_format(&mut self) {
        match self.text[self.at] {
            b'{' => self.open.push((Open::Field, self.at)),
            b'}' => drop(self.open.pop()),
            _ => {}
        }
        self.at += 1;
    }

    fn blank(&mut self, range: Range<usize>) {
        self.at = range.end;
        self.text[range].fill(b' ');
    }

    fn never_closed(&self, open: Open, at: usize) -> SyntaxError {
        match open {
            Open::String(_) => SyntaxError::new(at, "the string is never closed"),
            _ => SyntaxError::new(at, format!("'{}' is never closed", self.text[at] as char)),
        }
    }
}

fn closer(bracket: u8) -> u8 {
    match bracket {
        b'(' => b')',
        b'[' => b']',
        _ => b'}',
    }
}

/// Whether a `[` after this start of a line opens type parameters, as in `def first[T = int]`.
fn declares(start: &[u8]) -> bool {
    let Some(Ok(start)) = (start.len() < 200).then(|| str::from_utf8(start)) else { return false };
    let mut words = start.split_ascii_whitespace().skip_while(|word| *word == "async");
    let is_name = |word: &str| word.chars().all(|letter| letter.is_alphanumeric() || letter == '_');
    matches!(words.next(), Some("def" | "class" | "type"))
        && words
            .next()
            .is_some_and(|name| is_name(name) && !matches!(name, "in" | "is" | "or" | "and" | "if"))
        && words.next().is_none()
}
