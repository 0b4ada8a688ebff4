//! Cuts a file into statements of tokens.

use functray_base::limits::NESTING;

use super::{Class, Comment, Fault, Statement, Token, keywords};

/// The two languages disagree on whether `\"` ends a string.
#[derive(Clone, Copy, PartialEq)]
pub enum Backslash {
    Plain,
    Escapes,
}

#[derive(Default)]
pub struct Lexed<'a> {
    pub statements: Vec<Statement<'a>>,
    pub comments: Vec<Comment<'a>>,
    pub octave_only: Option<usize>,
    pub fault: Option<Fault>,
}

pub fn lex(text: &str, backslash: Backslash) -> Lexed<'_> {
    let mut lexer = Lexer {
        text,
        backslash,
        at: 0,
        line: 1,
        line_start: 0,
        tokens: Vec::new(),
        brackets: Vec::new(),
        blocks: 0,
        declaring: false,
        arguments_may_follow: false,
        lexed: Lexed::default(),
    };
    lexer.lexed.fault = lexer.run().err();
    lexer.end_statement();
    lexer.lexed
}

struct Lexer<'a> {
    text: &'a str,
    backslash: Backslash,
    at: usize,
    line: usize,
    line_start: usize,
    /// Of the statement being read.
    tokens: Vec<Token<'a>>,
    /// Positions in `tokens` of the brackets still open.
    brackets: Vec<usize>,
    /// How many blocks are open. Only a class needs it, and there it is exact.
    blocks: usize,
    /// In an `arguments` or `properties` block, where `x double` is no command.
    declaring: bool,
    arguments_may_follow: bool,
    lexed: Lexed<'a>,
}

const OCTAVE_OPERATORS: [&str; 10] = ["!=", "+=", "-=", "*=", "/=", "^=", "|=", "&=", "**", "!"];
const LONG_OPERATORS: [&str; 10] = ["==", "~=", "<=", ">=", "&&", "||", ".*", "./", ".\\", ".^"];
/// In tokens.
const LONG_MATRIX: usize = 4096;
const BLANKS: [char; 2] = [' ', '\t'];

fn in_name(letter: char) -> bool {
    letter.is_alphanumeric() || letter == '_'
}

fn length_while(text: &str, accepts: impl Fn(char) -> bool) -> usize {
    text.find(|letter| !accepts(letter)).unwrap_or(text.len())
}

fn ends_statement(text: &str) -> bool {
    text.is_empty() || text.starts_with(['\r', '\n', ';', ',', '%', '#'])
}

impl<'a> Lexer<'a> {
    fn run(&mut self) -> Result<(), Fault> {
        while let Some(letter) = self.rest().chars().next() {
            match letter {
                '\r' | '\n' => self.line_break(),
                '%' | '#' => self.comment(),
                '.' if self.rest().starts_with("...") => self.skip_line(),
                _ if letter.is_whitespace() => self.at += letter.len_utf8(),
                ',' | ';' if self.brackets.is_empty() => {
                    self.end_statement();
                    self.at += 1;
                }
                ',' | ';' => self.push(Class::Separator, 1),
                ')' | ']' | '}' => self.close(letter)?,
                _ => self.operand_or_operator(letter)?,
            }
        }
        if let Some(open) = self.open_bracket() {
            return Err(Fault::new(open.line, format!("This `{}` is never closed.", open.text)));
        }
        Ok(())
    }

    fn rest(&self) -> &'a str {
        &self.text[self.at..]
    }

    fn rest_of_line(&self) -> &'a str {
        let rest = self.rest();
        &rest[..memchr::memchr2(b'\r', b'\n', rest.as_bytes()).unwrap_or(rest.len())]
    }

    fn skip_line(&mut self) {
        self.at += self.rest_of_line().len();
        self.at += if self.rest().starts_with("\r\n") { 2 } else { self.rest().len().min(1) };
        self.line += 1;
        self.line_start = self.at;
    }

    fn open_bracket(&self) -> Option<Token<'a>> {
        self.brackets.last().map(|&at| self.tokens[at])
    }

    fn follows_operand(&self) -> bool {
        self.tokens.last().is_some_and(Token::ends_operand)
    }

    fn follows(&self, text: &str) -> bool {
        self.tokens.last().is_some_and(|last| last.text == text)
    }

    fn touches_last(&self) -> bool {
        self.tokens.last().is_some_and(|last| last.end() == self.at)
    }

    fn mark_octave(&mut self) {
        self.lexed.octave_only.get_or_insert(self.line);
    }

    fn push(&mut self, class: Class, length: usize) {
        let text = &self.rest()[..length];
        self.tokens.push(Token { class, text, start: self.at, line: self.line, reach: 0 });
        self.at += length;
    }

    fn end_statement(&mut self) {
        let tokens = std::mem::take(&mut self.tokens);
        let steps =
            |pair: &[Token]| matches!((pair[0].text, pair[1].text), ("+", "+") | ("-", "-"));
        if tokens.len() > 2 && (steps(&tokens) || steps(&tokens[tokens.len() - 2..])) {
            self.mark_octave();
        }
        if tokens.is_empty() {
            return;
        }
        let statement = Statement { tokens, quiet: self.rest().starts_with(';') };
        let keyword = statement.keyword();
        self.arguments_may_follow = keyword == "function" || self.declaring;
        if keywords::closes(keyword) {
            self.blocks = self.blocks.saturating_sub(1);
            self.declaring = false;
        } else if keywords::opens(keyword) {
            self.blocks += 1;
        }
        self.lexed.statements.push(statement);
    }

    fn line_break(&mut self) {
        match self.open_bracket() {
            None => self.end_statement(),
            Some(open) if open.text == "(" => self.mark_octave(),
            Some(_) => {
                self.push(Class::Separator, 1);
                self.at -= 1;
            }
        }
        self.skip_line();
        self.rows_of_numbers();
    }

    /// Far into a matrix, lines that hold only numbers become one token. Data files have millions of
    /// them, and no reader looks at each.
    fn rows_of_numbers(&mut self) {
        let is_long =
            self.brackets.last().is_some_and(|open| self.tokens.len() - open > LONG_MATRIX);
        // In a file whose lines end in a lone `\r`, each line would search the rest in vain.
        if !is_long || !self.text[..self.at].ends_with('\n') {
            return;
        }
        if !self.rest_of_line().contains(|letter: char| letter.is_ascii_digit()) {
            return;
        }
        let rest = self.rest().as_bytes();
        let plain = rest.iter().position(|byte| {
            !matches!(
                byte,
                b'0'..=b'9'
                    | b'.'
                    | b'e'
                    | b'E'
                    | b'+'
                    | b'-'
                    | b';'
                    | b','
                    | b' '
                    | b'\t'
                    | b'\r'
                    | b'\n'
            )
        });
        let plain = &rest[..plain.unwrap_or(rest.len())];
        let Some(end) = memchr::memrchr(b'\n', plain) else { return };
        let rows = &self.rest()[..end];
        let rows = rows.strip_suffix('\r').unwrap_or(rows);
        self.push(Class::Number, rows.len());
        self.line += memchr::memchr_iter(b'\n', rows.as_bytes()).count();
    }

    fn comment(&mut self) {
        if self.rest().starts_with('#') {
            self.mark_octave();
        }
        let text = self.rest_of_line();
        if !self.text[self.line_start..self.at].trim().is_empty() {
            self.lexed.comments.push(Comment { text, line: self.line, alone: false });
            self.at += text.len();
            return;
        }
        let mut depth = 0;
        loop {
            let text = self.rest_of_line();
            match text.trim() {
                "%{" | "#{" => depth += 1,
                "%}" | "#}" if depth > 0 => depth -= 1,
                _ => self.lexed.comments.push(Comment { text, line: self.line, alone: true }),
            }
            self.skip_line();
            if depth == 0 || self.rest().is_empty() {
                return;
            }
        }
    }

    fn close(&mut self, letter: char) -> Result<(), Fault> {
        let Some(at) = self.brackets.pop() else {
            return Err(Fault::new(self.line, format!("This `{letter}` closes nothing.")));
        };
        let open = self.tokens[at];
        if !matches!((open.text, letter), ("(", ')') | ("[", ']') | ("{", '}')) {
            return Err(Fault::new(open.line, format!("This `{}` is never closed.", open.text)));
        }
        self.tokens[at].reach = self.tokens.len() - at;
        let before = at.checked_sub(1).map_or("", |before| self.tokens[before].text);
        self.push(if before == "@" { Class::CloseParameters } else { Class::Close }, 1);
        let in_header = self.declaring || self.tokens[0].class == Class::Keyword && at == 1;
        if letter != '}'
            && !matches!(before, "@" | ".")
            && !in_header
            && self.rest().starts_with('(')
        {
            self.mark_octave();
        }
        Ok(())
    }

    fn operand_or_operator(&mut self, letter: char) -> Result<(), Fault> {
        let after = &self.rest()[letter.len_utf8()..];
        let number = letter.is_ascii_digit()
            || letter == '.' && after.starts_with(|next: char| next.is_ascii_digit());
        if self.follows_operand() {
            self.part_from_last(letter, after, number);
        }
        match letter {
            _ if number => self.number(),
            _ if in_name(letter) => self.name()?,
            '\'' if self.follows_operand() => self.push(Class::Transpose, 1),
            '.' if after.starts_with('\'') => self.push(Class::Transpose, 2),
            '\'' | '"' => self.quoted()?,
            '!' if self.tokens.is_empty() => self.push(Class::Word, self.rest_of_line().len()),
            '\\' if after.trim_start_matches(BLANKS).starts_with(['\r', '\n']) => {
                self.mark_octave();
                self.skip_line();
            }
            '(' | '[' | '{' if self.brackets.len() == NESTING => {
                let cause = format!("Brackets are nested past the limit of {NESTING} levels.");
                return Err(Fault::new(self.line, cause));
            }
            '(' | '[' | '{' => {
                self.brackets.push(self.tokens.len());
                self.push(Class::Open, 1);
            }
            _ => {
                let begins = |operator: &&str| self.rest().starts_with(operator);
                let octave = OCTAVE_OPERATORS.into_iter().find(begins);
                let operator = octave.or_else(|| LONG_OPERATORS.into_iter().find(begins));
                if octave.is_some() {
                    self.mark_octave();
                }
                self.push(Class::Operator, operator.map_or(letter.len_utf8(), str::len));
            }
        }
        Ok(())
    }

    /// Two operands in a row are two items in `[a b]`, and two statements in `if (a) b`.
    fn part_from_last(&mut self, letter: char, after: &str, number: bool) {
        match self.open_bracket() {
            Some(open) if open.text != "(" && !self.touches_last() => {
                let begins_item = match letter {
                    '+' | '-' => !after.starts_with(char::is_whitespace),
                    '~' | '!' => !after.starts_with('='),
                    _ => number || in_name(letter) || "'\"([{@".contains(letter),
                };
                if begins_item {
                    self.push(Class::Separator, 0);
                }
            }
            None if in_name(letter) || letter == '[' => {
                let first = self.tokens[0];
                if first.class == Class::Keyword && keywords::takes_expression(first.text) {
                    self.end_statement();
                }
            }
            _ => {}
        }
    }

    fn number(&mut self) {
        let rest = self.rest();
        let mut length = length_while(rest, in_name);
        let fraction = rest[length..].strip_prefix('.');
        if let Some(fraction) = fraction.filter(|text| {
            !text.starts_with(['*', '/', '\\', '^', '\'']) && !text.starts_with("..")
        }) {
            length += 1 + length_while(fraction, in_name);
        }
        if rest[..length].ends_with(['e', 'E', 'd', 'D']) && !rest.starts_with("0x") {
            let exponent = rest[length..].strip_prefix(['+', '-']);
            length += exponent.map_or(0, |digits| 1 + length_while(digits, in_name));
        }
        self.push(Class::Number, length.max(1));
    }

    fn name(&mut self) -> Result<(), Fault> {
        let (name, after) = self.rest().split_at(length_while(self.rest(), in_name));
        let next = after.trim_start_matches(BLANKS);
        if self.brackets.is_empty() && !self.follows(".") && self.is_keyword(name, next) {
            self.end_statement();
            if keywords::is_octave_only(name) {
                self.mark_octave();
            }
            self.push(Class::Keyword, name.len());
            self.declaring |= matches!(name, "arguments" | "properties" | "events" | "enumeration");
            if keywords::stands_alone(name) {
                self.end_statement();
            }
            return Ok(());
        }
        if name.starts_with('_') {
            self.mark_octave();
        }
        let command = self.tokens.is_empty() && !self.declaring && next.len() < after.len();
        self.push(Class::Name, name.len());
        if command && begins_command_argument(next) {
            self.command_arguments()?;
        }
        Ok(())
    }

    fn is_keyword(&self, name: &str, next: &str) -> bool {
        let heads_block = self.tokens.is_empty() && (ends_statement(next) || next.starts_with('('));
        match name {
            "arguments" => heads_block && self.arguments_may_follow && !self.declaring,
            "properties" | "methods" | "events" | "enumeration" => {
                let first = self.lexed.statements.first();
                heads_block
                    && self.blocks == 1
                    && first.is_some_and(|it| it.keyword() == "classdef")
            }
            // A class may define its own `end`.
            "end" => {
                self.tokens.first().is_none_or(|it| it.text != "function") || !next.starts_with('(')
            }
            // To MATLAB these are names like any other.
            "do" | "until" => self.tokens.is_empty() && !next.starts_with(['=', '.']),
            _ => keywords::is_reserved(name),
        }
    }

    fn command_arguments(&mut self) -> Result<(), Fault> {
        loop {
            self.at += length_while(self.rest(), |letter| BLANKS.contains(&letter));
            match self.rest() {
                rest if ends_statement(rest) => return Ok(()),
                rest if rest.starts_with("...") => self.skip_line(),
                rest if rest.starts_with(['\'', '"']) => self.quoted()?,
                rest => self.push(
                    Class::Word,
                    length_while(rest, |letter| !" \t\r\n;,%'\"".contains(letter)),
                ),
            }
        }
    }

    fn quoted(&mut self) -> Result<(), Fault> {
        let bytes = self.rest().as_bytes();
        let quote = bytes[0];
        let escapes = quote == b'"' && self.backslash == Backslash::Escapes;
        let (mut length, mut lines) = (1, 0);
        loop {
            length += match bytes[length..] {
                [b'\\', b'\r', b'\n', ..] if escapes => 3,
                [b'\\', _, ..] if escapes => 2,
                [first, second, ..] if first == quote && second == quote => 2,
                [first, ..] if first == quote => break,
                [] | [b'\r' | b'\n', ..] => {
                    return Err(Fault::new(self.line, "This text has no closing quote."));
                }
                _ => 1,
            };
            lines += usize::from(bytes[length - 1] == b'\n');
        }
        self.push(if quote == b'"' { Class::Text } else { Class::Chars }, length + 1);
        self.line += lines;
        // In `"say \"hi\""`, what MATLAB takes for the end of the string runs on into a word.
        let runs_on = self.rest().starts_with(|next| in_name(next) || next == '%' || next == '\\');
        if quote == b'"' && bytes[length - 1] == b'\\' && runs_on {
            self.mark_octave();
        }
        Ok(())
    }
}

/// Whether `name text` is a command, as `hold on` and `ls -l` are and `a - b` is not.
fn begins_command_argument(text: &str) -> bool {
    match text.as_bytes() {
        [b'.', b'.', b'.', ..] | [b'/', b'=' | b' ', ..] => false,
        [b'-', b'-', next, ..] | [b'-', next, ..] => next.is_ascii_alphabetic(),
        [b'.', b'.', ..] | [b'/' | b'\'' | b'"', ..] | [b'~', b'/', ..] | [b'*', b'.', ..] => true,
        _ => text.starts_with(in_name),
    }
}
