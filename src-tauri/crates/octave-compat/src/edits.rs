//! Changes to a file's text that leave every line where it was.

use std::ops::Range;

use functray_matlab_syntax::Token;

#[derive(Clone, Debug, Default)]
pub struct Edits(Vec<Edit>);

#[derive(Clone, Debug)]
struct Edit {
    range: Range<usize>,
    text: String,
    /// Orders the edits at one offset: what ends there, then what begins there from the outside in.
    rank: (Place, isize),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
enum Place {
    After,
    Before,
    Instead,
}

impl Edits {
    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    fn push(&mut self, range: Range<usize>, text: String, place: Place) {
        let order = self.0.len().cast_signed();
        let rank = (place, if place == Place::Before { -order } else { order });
        self.0.push(Edit { range, text, rank });
    }

    pub fn replace(&mut self, range: Range<usize>, text: impl Into<String>) {
        self.push(range, text.into(), Place::Instead);
    }

    pub fn insert(&mut self, offset: usize, text: impl Into<String>) {
        self.push(offset..offset, text.into(), Place::After);
    }

    /// Goes around the edits made so far in `range`.
    pub fn wrap(
        &mut self,
        range: Range<usize>,
        before: impl Into<String>,
        after: impl Into<String>,
    ) {
        self.push(range.start..range.start, before.into(), Place::Before);
        self.insert(range.end, after);
    }

    /// Puts `call`, which is open after its first argument, in place of a name and before its `list`.
    pub fn begin_call(&mut self, name: Range<usize>, list: &[Token], call: String) {
        match list {
            [] => self.replace(name, call + ")"),
            [open, _] => self.replace(name.start..open.end(), call),
            [open, ..] => self.replace(name.start..open.end(), call + ", "),
        }
    }

    pub fn extend(&mut self, other: &Self) {
        for edit in &other.0 {
            self.push(edit.range.clone(), edit.text.clone(), edit.rank.0);
        }
    }

    pub fn apply(mut self, original: &str) -> String {
        self.0.sort_by_key(|edit| (edit.range.start, edit.rank));
        let mut text = String::with_capacity(original.len());
        let mut done = 0;
        for edit in &self.0 {
            // It is inside text that is already replaced.
            if edit.range.start < done {
                continue;
            }
            let start = edit.range.start;
            text += &original[done..start];
            text += &edit.text;
            done = edit.range.end;
            text += &" ...\n".repeat(original[start..done].matches('\n').count());
        }
        text + &original[done..]
    }
}

/// An Octave expression, on one line, for exactly this text.
pub fn quoted(text: &str) -> String {
    let literal = format!("'{}'", text.replace('\'', "''"));
    if !text.contains(['\r', '\n']) {
        return literal;
    }
    format!("[{}]", literal.replace('\r', "', char(13), '").replace('\n', "', char(10), '"))
}
