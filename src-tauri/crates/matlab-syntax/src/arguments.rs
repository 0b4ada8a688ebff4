//! The lines of `arguments` blocks: `name (size) class {validators} = default`.

use super::{
    Class, Statement, Token,
    token::{assignment, dotted_name, items, joined},
};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Role {
    Positional,
    Repeating,
    Option,
    Output,
    /// `options.?SomeClass`, repeating outputs, or a line that makes no sense.
    Unknown,
}

pub struct Argument<'t, 'a> {
    pub tokens: &'t [Token<'a>],
    pub role: Role,
    /// The parameter. For a name-value option, that is the struct which holds it.
    pub variable: &'a str,
    /// What callers know it by.
    pub name: &'a str,
    /// `None` stands for `:`. Empty where no size is given.
    pub size: Vec<Option<usize>>,
    pub class: String,
    /// The braces and all between them, or nothing.
    pub validators: &'t [Token<'a>],
    pub default: &'t [Token<'a>],
}

pub fn declared<'t, 'a>(blocks: &'t [Statement<'a>]) -> Vec<Argument<'t, 'a>> {
    let mut role = Role::Positional;
    let mut arguments = Vec::new();
    for statement in blocks {
        let has = |attribute| statement.tokens.iter().any(|token| token.text == attribute);
        match statement.keyword() {
            "" => arguments.push(argument(&statement.tokens, role)),
            _ => {
                role = match (has("Output"), has("Repeating")) {
                    (false, false) => Role::Positional,
                    (false, true) => Role::Repeating,
                    (true, false) => Role::Output,
                    (true, true) => Role::Unknown,
                }
            }
        }
    }
    arguments
}

fn argument<'t, 'a>(tokens: &'t [Token<'a>], block: Role) -> Argument<'t, 'a> {
    let (mut rest, default) = assignment(tokens).unwrap_or((tokens, &[]));
    let mut take =
        |length: fn(&[Token]) -> usize| rest.split_off(..length(rest)).unwrap_or_default();
    let name = take(|rest| dotted_name(rest).len().max(1));
    let size = take(|rest| bracket_length(rest, "("));
    let class = take(|rest| dotted_name(rest).len());
    let validators = take(|rest| bracket_length(rest, "{"));
    let role = match (name, block) {
        _ if !rest.is_empty() => Role::Unknown,
        ([only], _) if only.class == Class::Name || only.text == "~" => block,
        ([_, _, _], Role::Positional) => Role::Option,
        _ => Role::Unknown,
    };
    Argument {
        tokens,
        role,
        variable: tokens[0].text,
        name: name.last().map_or("", |last| last.text),
        size: items(size).iter().map(|length| length[0].text.parse().ok()).collect(),
        class: joined(class),
        validators,
        default,
    }
}

fn bracket_length(tokens: &[Token], open: &str) -> usize {
    tokens.first().filter(|first| first.text == open).map_or(0, |first| first.reach + 1)
}
