//! A file as runs of tokens, in which each name is known to be a variable or a function.

use std::{collections::HashMap, ops::Range};

use functray_matlab_syntax::{
    Class, Syntax, Token,
    token::{assignment, dotted_name, items, joined},
};

use super::{
    library,
    variables::{Variables, body, clears_variables},
};

pub struct Code<'a> {
    pub syntax: &'a Syntax<'a>,
    pub phrases: Vec<Phrase<'a>>,
    /// It runs as a script even if it begins with a function.
    pub is_script: bool,
    /// The functions that the file defines for itself, by name.
    pub locals: HashMap<&'a str, usize>,
}

/// A statement without its keyword, or the validators or the default of an argument.
pub struct Phrase<'a> {
    pub tokens: &'a [Token<'a>],
    pub keyword: &'a str,
    pub assignment: Option<(&'a [Token<'a>], &'a [Token<'a>])>,
    /// The function that it is in, or none in a script.
    pub function: Option<usize>,
    /// The outermost such function, whose variables it shares.
    pub scope: Option<usize>,
    /// Its scope has variables of unknown names.
    pub is_open: bool,
    /// For each token, the bracket that it is in, and which of that bracket's items.
    pub slots: Vec<Option<Slot>>,
    /// For each token that begins a name.
    pub names: Vec<Option<Name>>,
}

#[derive(Clone, Copy)]
pub struct Slot {
    pub open: usize,
    pub position: usize,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Name {
    Variable,
    Local(usize),
    /// A function of the source or of a library. It may be quoted, as in `feval('name')`.
    Outside,
}

impl<'a> Code<'a> {
    /// `workspace` holds the variables of evaluated code, and is none for a file.
    pub fn new(syntax: &'a Syntax<'a>, workspace: Option<&'a [String]>) -> Self {
        let is_script = workspace.is_some() || syntax.main_function().is_none();
        // A file's main function is called by the file's name, like that of any other file.
        let locals = syntax.functions.iter().enumerate().skip(usize::from(!is_script));
        let locals = locals.map(|(index, function)| (function.name.as_str(), index)).collect();
        let mut code = Self { syntax, phrases: Vec::new(), is_script, locals };

        let mut scopes: HashMap<Option<usize>, Variables> = HashMap::new();
        let outside = scopes.entry(None).or_default();
        if !syntax.own_statements(0..syntax.statements.len()).any(clears_variables) {
            outside.declare(workspace.unwrap_or_default().iter().map(String::as_str));
        }
        outside.declare(["ans"]);
        outside.gather(syntax, 0..syntax.statements.len());
        for (index, function) in syntax.functions.iter().enumerate() {
            let variables = scopes.entry(code.scope_of(index)).or_default();
            variables.declare(function.parameters.iter().map(|parameter| parameter.name));
            variables.gather(syntax, function.body.clone());
            // An output may be assigned by a script that the function runs.
            let unassigned = |name: &&str| !variables.assigns(name);
            let outputs: Vec<_> = function.outputs.iter().copied().filter(unassigned).collect();
            variables.declare(outputs);
        }

        for statement in syntax.own_statements(0..syntax.statements.len()) {
            let tokens = match statement.keyword() {
                keyword if !syntax.is_class() || keyword == "classdef" => body(statement),
                "" => assignment(&statement.tokens).map_or(&[][..], |(_, default)| default),
                _ => &[],
            };
            code.add(tokens, statement.keyword(), (None, None), &scopes[&None]);
        }
        for (index, function) in syntax.functions.iter().enumerate() {
            let place = (Some(index), code.scope_of(index));
            let variables = &scopes[&place.1];
            for argument in syntax.arguments(function) {
                code.add(argument.validators, "arguments", place, variables);
                code.add(argument.default, "arguments", place, variables);
            }
            for statement in syntax.own_statements(function.body.clone()) {
                code.add(body(statement), statement.keyword(), place, variables);
            }
        }
        code
    }

    /// The outermost function around this one, or itself.
    pub fn scope_of(&self, function: usize) -> Option<usize> {
        std::iter::successors(Some(function), |&inner| self.syntax.functions[inner].parent).last()
    }

    fn add(
        &mut self,
        tokens: &'a [Token<'a>],
        keyword: &'a str,
        (function, scope): (Option<usize>, Option<usize>),
        variables: &Variables,
    ) {
        if tokens.is_empty() {
            return;
        }
        let mut phrase = Phrase {
            tokens,
            keyword,
            assignment: assignment(tokens),
            function,
            scope,
            is_open: variables.is_open,
            slots: slots(tokens),
            names: Vec::with_capacity(tokens.len()),
        };
        // The parameters of anonymous functions, each with the bracket whose item ends it.
        let mut bound: Vec<(&str, Option<usize>)> = Vec::new();
        for (at, token) in tokens.iter().enumerate() {
            let around = phrase.slots[at].map(|slot| slot.open);
            if token.class == Class::Separator {
                bound.retain(|(_, open)| open.is_none_or(|open| Some(open) < around));
            } else if token.text == "(" && phrase.text_before(at) == "@" {
                bound.extend(items(&tokens[at..]).iter().map(|item| (item[0].text, around)));
            }
            let is_bound = || {
                bound.iter().any(|&(name, open)| {
                    name == token.text && open.is_none_or(|open| at < open + tokens[open].reach)
                })
            };
            let function =
                |name: &str| self.locals.get(name).map_or(Name::Outside, |&it| Name::Local(it));
            let name = match token.class {
                Class::Chars | Class::Text if phrase.names_a_function(at) => {
                    token.unquoted().map(|name| function(&name))
                }
                Class::Name if phrase.text_before(at) == "." || token.text == "end" => None,
                Class::Name if phrase.is_option_name(at) => None,
                Class::Name if phrase.text_before(at) == "@" => Some(function(token.text)),
                Class::Name
                    if is_bound() || variables.holds(token, phrase.text_at(at + 1) == "(") =>
                {
                    Some(Name::Variable)
                }
                Class::Name => Some(function(token.text)),
                _ => None,
            };
            phrase.names.push(name);
        }
        self.phrases.push(phrase);
    }
}

fn slots(tokens: &[Token]) -> Vec<Option<Slot>> {
    let mut open: Vec<Slot> = Vec::new();
    let slot = |(at, token): (usize, &Token)| {
        open.pop_if(|last| last.open + tokens[last.open].reach == at);
        let slot = open.last().copied();
        match open.last_mut() {
            _ if token.class == Class::Open => open.push(Slot { open: at, position: 0 }),
            Some(last) if token.class == Class::Separator || token.text == "=" => {
                last.position += 1
            }
            _ => {}
        }
        slot
    };
    tokens.iter().enumerate().map(slot).collect()
}

impl<'a> Phrase<'a> {
    pub fn text_at(&self, at: usize) -> &'a str {
        self.tokens.get(at).map_or("", |token| token.text)
    }

    pub fn text_before(&self, at: usize) -> &'a str {
        at.checked_sub(1).map_or("", |before| self.text_at(before))
    }

    /// The bracket that opens at `at`, or nothing if it is no parenthesis.
    pub fn parentheses(&self, at: usize) -> &'a [Token<'a>] {
        let open = self.tokens.get(at).filter(|open| open.text == "(");
        open.and_then(|open| self.tokens.get(at..=at + open.reach)).unwrap_or_default()
    }

    /// Whether the bracket at `open` indexes or calls what is before it.
    pub fn is_applied(&self, open: usize) -> bool {
        open.checked_sub(1).is_some_and(|before| self.tokens[before].ends_operand())
    }

    /// Whether it is written as `hold on` is.
    pub fn is_command(&self) -> bool {
        matches!(self.tokens, [name, word, ..] if name.class == Class::Name
            && matches!(word.class, Class::Word | Class::Chars | Class::Text))
    }

    /// Where these tokens stand, if they are a whole item of a bracket.
    pub fn slot_filled_by(&self, run: &Range<usize>) -> Option<Slot> {
        let slot = self.slots[run.start]?;
        let before = self.tokens[run.start - 1];
        let begins = matches!(before.class, Class::Open | Class::Separator) || before.text == "=";
        let after = self.tokens.get(run.end)?.class;
        (begins && matches!(after, Class::Close | Class::Separator)).then_some(slot)
    }

    /// Where the name begins that the parenthesis at `open` directly follows.
    pub fn name_before(&self, open: usize) -> Option<usize> {
        let mut at = open.checked_sub(1).filter(|_| self.text_at(open) == "(")?;
        while at >= 2 && self.text_before(at) == "." && self.tokens[at - 2].class == Class::Name {
            at -= 2;
        }
        (self.tokens[at].class == Class::Name && self.text_before(at) != ".").then_some(at)
    }

    /// The name at `at` with its dots, or what a quoted name says.
    pub fn full_name(&self, at: usize) -> String {
        self.tokens[at].unquoted().unwrap_or_else(|| joined(dotted_name(&self.tokens[at..])))
    }

    /// Whether the token is the `Name` of `f(Name=value)`.
    pub fn is_option_name(&self, at: usize) -> bool {
        self.tokens[at].class == Class::Name
            && self.text_at(at + 1) == "="
            && self.slots[at].is_some_and(|slot| {
                self.is_applied(slot.open)
                    && matches!(self.tokens[at - 1].class, Class::Open | Class::Separator)
            })
    }

    fn names_a_function(&self, at: usize) -> bool {
        let is_name = |text: String| {
            !text.is_empty() && text.chars().all(|it| it.is_alphanumeric() || "_.".contains(it))
        };
        at >= 2
            && self.slot_filled_by(&(at..at + 1)).is_some_and(|slot| slot.open + 1 == at)
            && self.names[at - 2] == Some(Name::Outside)
            && library::calls_by_name(self.tokens[at - 2].text)
            && self.tokens[at].unquoted().is_some_and(is_name)
    }

    /// The end of the operand that begins with the name at `at`, with its fields and indices.
    pub fn end_of_chain(&self, at: usize) -> usize {
        let mut end = at + 1;
        loop {
            end += match (self.text_at(end), self.tokens.get(end + 1)) {
                ("(" | "{", _) => self.tokens[end].reach + 1,
                (".", Some(field)) => field.reach + 2,
                _ => return end.min(self.tokens.len()),
            };
        }
    }
}

/// A dotted name's first part, then its first two, and so on. The rest may be fields of a result.
pub fn prefixes(name: &str) -> impl Iterator<Item = &str> {
    const MOST_PACKAGES: usize = 16;
    let dots = name.match_indices('.').map(|(at, _)| at);
    dots.chain([name.len()]).take(MOST_PACKAGES).map(|end| &name[..end])
}
