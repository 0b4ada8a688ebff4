//! Reads `select`, a path into a value in its engine's own spelling. It is parsed and never evaluated.

use functray_base::{Error, Layout, Result, limits, text::shorten};
use serde::Serialize;

const LONGEST: usize = 4_096;

/// `selection.py` and `follow_step.m` take these.
#[derive(Debug, PartialEq, Serialize)]
#[serde(tag = "kind", content = "of", rename_all = "lowercase")]
pub enum Step {
    Name(String),
    /// MATLAB's `(...)`, and Python's `[...]`.
    Index(Vec<Subscript>),
    /// MATLAB's `{...}`.
    Cell(Vec<Subscript>),
}

#[derive(Debug, PartialEq, Serialize)]
#[serde(tag = "kind", content = "of", rename_all = "lowercase")]
pub enum Subscript {
    Key(String),
    At(Position),
    List(Vec<Position>),
    /// As it was written: `start:stop:step` in Python, and `start:step:stop` in MATLAB.
    Range(Vec<Option<Position>>),
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize)]
pub struct Position {
    /// Counted from MATLAB's `end`.
    from_end: bool,
    offset: i32,
}

pub fn parse(select: &str, layout: Layout) -> Result<Vec<Step>> {
    let mut parser = Parser { rest: select, is_matlab: layout == Layout::Matlab };
    let mut steps = Vec::new();
    while !parser.rest.trim().is_empty() {
        if select.len() > LONGEST || steps.len() == limits::NESTING {
            return Err(Error::invalid("`select` takes up to 64 steps, in 4,096 bytes."));
        }
        let before = parser.rest;
        let Some(step) = parser.step(steps.is_empty()) else {
            let spelling = match layout {
                Layout::Matlab => "MATLAB, counted from 1: .name, (8,3), (:,8), (2:end) and {2}",
                Layout::NumPy => r#"Python, counted from 0: .name, [0], [-1], ["key"] and [:,7]"#,
            };
            let place = shorten(before.trim(), 60);
            return Err(Error::invalid(format!(
                "`select` cannot be read at `{place}`. It calls nothing, and takes steps of {spelling}."
            )));
        };
        steps.push(step);
    }
    Ok(steps)
}

struct Parser<'a> {
    rest: &'a str,
    is_matlab: bool,
}

impl<'a> Parser<'a> {
    fn step(&mut self, is_first: bool) -> Option<Step> {
        let is_matlab = self.is_matlab;
        match is_matlab {
            true if self.eat(".(") => self.quoted().filter(|_| self.eat(")")).map(Step::Name),
            true if self.eat("(") => self.subscripts(")").map(Step::Index),
            true if self.eat("{") => self.subscripts("}").map(Step::Cell),
            false if self.eat("[") => self.subscripts("]").map(Step::Index),
            _ if self.eat(".") || is_first => {
                let name = self.take_while(|letter| letter.is_alphanumeric() || letter == '_');
                let is_name = name.starts_with(|first: char| !first.is_numeric());
                is_name.then(|| Step::Name(name.to_owned()))
            }
            _ => None,
        }
    }

    fn subscripts(&mut self, close: &str) -> Option<Vec<Subscript>> {
        let mut subscripts = vec![self.subscript()?];
        while self.eat(",") {
            subscripts.push(self.subscript()?);
        }
        self.eat(close).then_some(subscripts)
    }

    fn subscript(&mut self) -> Option<Subscript> {
        if let Some(key) = self.quoted() {
            return Some(Subscript::Key(key));
        }
        if self.eat("[") {
            let mut positions = Vec::new();
            while !self.eat("]") {
                positions.push(self.position()?);
                self.eat(",");
            }
            return Some(Subscript::List(positions));
        }
        let mut parts = vec![self.position()];
        while parts.len() < 3 && self.eat(":") {
            parts.push(self.position());
        }
        match parts[..] {
            [only] => only.map(Subscript::At),
            [None, None] => Some(Subscript::Range(parts)),
            _ if self.is_matlab && parts.contains(&None) => None,
            _ => Some(Subscript::Range(parts)),
        }
    }

    /// Takes nothing unless it finds one.
    fn position(&mut self) -> Option<Position> {
        let start = self.rest;
        let from_end = self.is_matlab && self.eat("end");
        let is_negative = self.eat("-");
        let offset = match from_end && !is_negative {
            true => Some(0),
            false => self.take_while(|letter| letter.is_ascii_digit()).parse::<i32>().ok(),
        };
        if offset.is_none() {
            self.rest = start;
        }
        offset
            .map(|offset| Position { from_end, offset: if is_negative { -offset } else { offset } })
    }

    /// In double quotes it is read as in JSON, which is how summaries spell keys.
    fn quoted(&mut self) -> Option<String> {
        let rest = self.rest.trim_start();
        if let Some(inside) = rest.strip_prefix('\'') {
            let (text, after) = inside.split_once('\'')?;
            self.rest = after;
            return Some(text.to_owned());
        }
        let mut texts = serde_json::Deserializer::from_str(rest).into_iter::<String>();
        let text = texts.next()?.ok()?;
        self.rest = &rest[texts.byte_offset()..];
        Some(text)
    }

    fn eat(&mut self, token: &str) -> bool {
        self.rest.trim_start().strip_prefix(token).map(|rest| self.rest = rest).is_some()
    }

    fn take_while(&mut self, belongs: impl Fn(char) -> bool) -> &'a str {
        let rest = self.rest.trim_start();
        let taken;
        (taken, self.rest) = rest.split_at(rest.find(|it| !belongs(it)).unwrap_or(rest.len()));
        taken
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::{Step::*, Subscript::*, *};

    fn at(offset: i32) -> Position {
        Position { from_end: false, offset }
    }

    #[test]
    fn each_engine_has_its_spelling() {
        let end = |offset| Position { from_end: true, offset };
        let all = || Range(vec![None, None]);
        assert_eq!(
            parse("bus (:, [3 4]){2:end-1}.('a b')(end)", Layout::Matlab).unwrap(),
            [
                Name("bus".into()),
                Index(vec![all(), List(vec![at(3), at(4)])]),
                Cell(vec![Range(vec![Some(at(2)), Some(end(-1))])]),
                Name("a b".into()),
                Index(vec![At(end(0))]),
            ]
        );
        assert_eq!(
            parse(r#"["a\"b"].x[:,-1][::2]"#, Layout::NumPy).unwrap(),
            [
                Index(vec![Key("a\"b".into())]),
                Name("x".into()),
                Index(vec![all(), At(at(-1))]),
                Index(vec![Range(vec![None, None, Some(at(2))])]),
            ]
        );
    }

    #[test]
    fn code_is_refused() {
        for select in
            [".f()", "(1+1)", "(system('ls'))", "(2:)", "[0]", ".a;b", "(1", "(1.5)", "(end+1)"]
        {
            assert!(parse(select, Layout::Matlab).is_err(), "{select}");
        }
        for select in [".f()", "(1)", "[end]", "[x]", "[1]b", "[1:2:3:4]", ".1", "[99999999999]"] {
            assert!(parse(select, Layout::NumPy).is_err(), "{select}");
        }
    }

    proptest! {
        #![proptest_config(functray_testing::seeded())]

        #[test]
        fn no_text_makes_the_parser_panic_or_loop(select in r#"(end|[-.:,()\[\]{}'"\\ 12aé])*"#) {
            for layout in [Layout::Matlab, Layout::NumPy] {
                prop_assert!(parse(&select, layout).map_or(true, |steps| steps.len() <= select.len()));
            }
        }
    }
}
