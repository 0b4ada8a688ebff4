//! The syntax of MATLAB and Octave, as far as the reader and the adapter need it: statements of
//! tokens, and the functions that they make up.
//!
//! It is written by hand because tree-sitter's MATLAB grammar rejects most Octave files.

mod arguments;
pub mod folders;
pub mod keywords;
mod lexer;
mod outline;
pub mod token;

pub use arguments::{Argument, Role};
use lexer::Backslash;
pub use outline::Function;
pub use token::{Class, Token};

pub struct Syntax<'a> {
    pub text: &'a str,
    pub statements: Vec<Statement<'a>>,
    pub comments: Vec<Comment<'a>>,
    pub functions: Vec<Function<'a>>,
    /// The first line that MATLAB would not accept and Octave does.
    pub octave_only: Option<usize>,
}

/// Never empty, and its brackets match.
pub struct Statement<'a> {
    pub tokens: Vec<Token<'a>>,
    /// Ends in a semicolon.
    pub quiet: bool,
}

pub struct Comment<'a> {
    /// One line, with its `%` or `#` unless it is in a block comment.
    pub text: &'a str,
    pub line: usize,
    /// No code is before it on its line.
    pub alone: bool,
}

/// Why neither language accepts a file.
#[derive(Debug, PartialEq)]
pub struct Fault {
    pub line: usize,
    pub cause: String,
}

impl Fault {
    fn new(line: usize, cause: impl Into<String>) -> Self {
        Self { line, cause: cause.into() }
    }
}

impl<'a> Statement<'a> {
    /// The keyword that it begins with, or nothing.
    pub fn keyword(&self) -> &'a str {
        let first = self.tokens[0];
        if first.class == Class::Keyword { first.text } else { "" }
    }

    pub fn after_keyword(&self) -> &[Token<'a>] {
        &self.tokens[usize::from(!self.keyword().is_empty())..]
    }

    pub fn line(&self) -> usize {
        self.tokens[0].line
    }
}

impl<'a> Syntax<'a> {
    pub fn parse(text: &'a str) -> Result<Self, Fault> {
        let lexed = lex_either_language(text);
        if let Some(fault) = lexed.fault {
            return Err(fault);
        }
        let functions = outline::functions(&lexed.statements)?;
        let defaults = functions.iter().flat_map(|function| &function.parameters);
        let default = defaults.filter_map(|parameter| parameter.default.first()).next();
        Ok(Self {
            text,
            octave_only: lexed.octave_only.or(default.map(|token| token.line)),
            statements: lexed.statements,
            comments: lexed.comments,
            functions,
        })
    }

    /// The function that the file is named for. Scripts and classes have none.
    pub fn main_function(&self) -> Option<&Function<'a>> {
        self.functions.first().filter(|function| function.header == 0)
    }

    pub fn is_class(&self) -> bool {
        self.statements.first().is_some_and(|first| first.keyword() == "classdef")
    }

    /// The statements at `positions`, without those of the functions defined among them.
    pub fn own_statements(
        &self,
        positions: std::ops::Range<usize>,
    ) -> impl Iterator<Item = &Statement<'a>> {
        let mut next = positions.start;
        std::iter::from_fn(move || {
            while self.statements.get(next)?.keyword() == "function" {
                let inner = self.functions.partition_point(|function| function.header < next);
                next = self.functions[inner].after;
            }
            next += 1;
            (next <= positions.end).then(|| &self.statements[next - 1])
        })
    }

    /// Every line of the function's `arguments` blocks.
    pub fn arguments(&self, function: &Function) -> Vec<Argument<'_, 'a>> {
        arguments::declared(&self.statements[function.header + 1..function.body.start])
    }
}

/// Lexes the text as MATLAB, unless only Octave's escapes in double quotes make sense of it.
fn lex_either_language(text: &str) -> lexer::Lexed<'_> {
    let lexed = lexer::lex(text, Backslash::Plain);
    let doubt = lexed.octave_only.or(lexed.fault.as_ref().map(|fault| fault.line));
    if doubt.is_some() && (text.contains("\\\"") || lexed.fault.is_some()) {
        let as_octave = lexer::lex(text, Backslash::Escapes);
        if as_octave.fault.is_none() {
            return lexer::Lexed { octave_only: doubt, ..as_octave };
        }
    }
    lexed
}

/// The first line with a letter outside ASCII in code or in quotes, even where the text does not
/// parse.
pub fn first_line_of_non_ascii_code(text: &str) -> Option<usize> {
    let lexed = lex_either_language(text);
    let mut tokens = lexed.statements.iter().flat_map(|statement| &statement.tokens);
    let in_token = tokens.find(|token| !token.text.is_ascii()).map(|token| token.line);
    // Such letters may be what stopped the lexer.
    let is_non_ascii = |line: &usize| text.lines().nth(line - 1).is_some_and(|it| !it.is_ascii());
    in_token.or(lexed.fault.map(|fault| fault.line).filter(is_non_ascii))
}

/// Tells a function file from a script or a class, even where it does not parse.
pub fn begins_with_function(text: &str) -> bool {
    let lexed = lexer::lex(text, Backslash::Plain);
    lexed.statements.first().is_some_and(|first| first.keyword() == "function")
}

/// Tells a class file from a script, even where it does not parse.
pub fn begins_with_classdef(text: &str) -> bool {
    let lexed = lexer::lex(text, Backslash::Plain);
    lexed.statements.first().is_some_and(|first| first.keyword() == "classdef")
}
