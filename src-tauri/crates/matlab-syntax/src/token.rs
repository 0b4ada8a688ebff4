//! Tokens, and ways to take a run of them apart.

use std::ops::Range;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Class {
    Name,
    Keyword,
    /// Far into a long matrix, one stands for many rows.
    Number,
    /// `'text'`
    Chars,
    /// `"text"`
    Text,
    /// An unquoted argument in command syntax.
    Word,
    Operator,
    Transpose,
    Open,
    Close,
    /// The `)` of `@(x)`, after which an operand begins.
    CloseParameters,
    /// Between items in brackets. Its text is empty where only a space parts them.
    Separator,
}

#[derive(Clone, Copy, Debug)]
pub struct Token<'a> {
    pub class: Class,
    pub text: &'a str,
    pub start: usize,
    pub line: usize,
    /// For an opening bracket, how many tokens later it closes. Otherwise 0.
    pub reach: usize,
}

impl Token<'_> {
    pub fn end(&self) -> usize {
        self.start + self.text.len()
    }

    pub fn range(&self) -> Range<usize> {
        self.start..self.end()
    }

    pub fn ends_operand(&self) -> bool {
        use Class::*;
        matches!(self.class, Name | Number | Chars | Text | Transpose | Close)
    }

    /// What a quoted token says, as MATLAB reads it.
    pub fn unquoted(&self) -> Option<String> {
        let quote = match self.class {
            Class::Chars => "'",
            Class::Text => "\"",
            _ => return None,
        };
        let inside = self.text.strip_prefix(quote)?.strip_suffix(quote)?;
        Some(inside.replace(&quote.repeat(2), quote))
    }
}

/// The positions of the tokens that are in no bracket. A bracket shows as its opening token.
pub fn outermost<'t>(tokens: &'t [Token]) -> impl Iterator<Item = usize> + 't {
    let mut next = 0;
    std::iter::from_fn(move || {
        let position = next;
        next += tokens.get(position)?.reach + 1;
        Some(position)
    })
}

/// The runs between the outermost tokens that `parts` accepts, without empty ones.
pub fn split<'t, 'a>(
    tokens: &'t [Token<'a>],
    parts: impl Fn(&Token) -> bool,
) -> Vec<&'t [Token<'a>]> {
    let cuts = outermost(tokens).filter(|&at| tokens[at].reach == 0 && parts(&tokens[at]));
    let mut from = 0;
    let runs =
        cuts.chain([tokens.len()]).map(|cut| &tokens[std::mem::replace(&mut from, cut + 1)..cut]);
    runs.filter(|run| !run.is_empty()).collect()
}

/// What is inside the bracket that `tokens` begins with.
pub fn inside<'t, 'a>(tokens: &'t [Token<'a>]) -> &'t [Token<'a>] {
    tokens.first().and_then(|open| tokens.get(1..open.reach)).unwrap_or_default()
}

/// The items of the bracket that `tokens` begins with.
pub fn items<'t, 'a>(tokens: &'t [Token<'a>]) -> Vec<&'t [Token<'a>]> {
    split(inside(tokens), |token| token.class == Class::Separator)
}

/// Whether `tokens` is one bracket, opened by `open`, and nothing more.
pub fn is_bracket(tokens: &[Token], open: &str) -> bool {
    tokens.first().is_some_and(|first| first.text == open && first.reach + 1 == tokens.len())
}

/// The two sides of an assignment.
pub fn assignment<'t, 'a>(tokens: &'t [Token<'a>]) -> Option<(&'t [Token<'a>], &'t [Token<'a>])> {
    let at = outermost(tokens).find(|&at| tokens[at].text == "=")?;
    Some((&tokens[..at], &tokens[at + 1..]))
}

/// The name, with its dots, that `tokens` begins with.
pub fn dotted_name<'t, 'a>(tokens: &'t [Token<'a>]) -> &'t [Token<'a>] {
    let Some((_, rest)) = tokens.split_first().filter(|(first, _)| first.class == Class::Name)
    else {
        return &[];
    };
    let continues = |pair: &&[Token]| pair[0].text == "." && pair[1].class == Class::Name;
    &tokens[..1 + 2 * rest.chunks_exact(2).take_while(continues).count()]
}

pub fn joined(tokens: &[Token]) -> String {
    tokens.iter().map(|token| token.text).collect()
}

/// The bytes from the first token to the last.
pub fn span(tokens: &[Token]) -> Range<usize> {
    tokens.first().map_or(0, |first| first.start)..tokens.last().map_or(0, Token::end)
}
