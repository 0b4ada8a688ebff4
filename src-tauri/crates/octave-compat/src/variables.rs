//! Which names are variables. As in MATLAB, those are the ones that their function assigns.

use std::{
    collections::{HashMap, HashSet},
    ops::Range,
};

use functray_matlab_syntax::{
    Class, Statement, Syntax, Token, keywords,
    token::{assignment, inside, is_bracket, items, outermost, span},
};

/// The variables of a script, or of a function and those nested in it.
#[derive(Default)]
pub struct Variables<'a> {
    first_assignments: HashMap<&'a str, Assignment>,
    /// Parameters and the like, which are variables from the start.
    declared: HashSet<&'a str>,
    /// It has a `load` that makes variables of unknown names.
    pub is_open: bool,
}

struct Assignment {
    /// The bytes of the statement.
    place: Range<usize>,
    /// Where the outermost loop around it begins, or else the statement.
    reaches_back_to: usize,
}

/// The targets on the left side of an assignment.
pub fn targets<'t, 'a>(left: &'t [Token<'a>]) -> Vec<&'t [Token<'a>]> {
    if is_bracket(left, "[") { items(left) } else { vec![left] }
}

/// A statement's tokens after its keyword, and without the parentheses of `for (k = 1:n)`.
pub fn body<'t, 'a>(statement: &'t Statement<'a>) -> &'t [Token<'a>] {
    let tokens = statement.after_keyword();
    let is_loop = matches!(statement.keyword(), "for" | "parfor");
    if is_loop && is_bracket(tokens, "(") { inside(tokens) } else { tokens }
}

pub fn clears_variables(statement: &Statement) -> bool {
    match statement.tokens.as_slice() {
        [command] => matches!(command.text, "clear" | "clearvars"),
        [command, what] => command.text == "clear" && matches!(what.text, "all" | "variables"),
        _ => false,
    }
}

impl<'a> Variables<'a> {
    pub fn declare(&mut self, names: impl IntoIterator<Item = &'a str>) {
        self.declared.extend(names);
    }

    /// Adds those of the statements at `positions`.
    pub fn gather(&mut self, syntax: &'a Syntax<'a>, positions: Range<usize>) {
        let mut loop_starts: Vec<Option<usize>> = Vec::new();
        for statement in syntax.own_statements(positions) {
            let (keyword, place) = (statement.keyword(), span(&statement.tokens));
            if keywords::opens(keyword) {
                let is_loop = matches!(keyword, "for" | "parfor" | "while" | "do");
                loop_starts.push(is_loop.then_some(place.start));
            } else if keywords::closes(keyword) {
                loop_starts.pop();
            }
            let tokens = body(statement);
            if matches!(keyword, "global" | "persistent") || keyword == "catch" && tokens.len() == 1
            {
                let names = outermost(tokens).filter(|&at| tokens[at].class == Class::Name);
                self.declare(names.map(|at| tokens[at].text));
            }
            self.is_open |= keyword.is_empty() && tokens[0].text == "load";
            let Some((left, _)) = assignment(tokens) else { continue };
            let reaches_back_to = *loop_starts.iter().flatten().next().unwrap_or(&place.start);
            for target in targets(left) {
                match target {
                    [name] => {
                        let first = Assignment { place: place.clone(), reaches_back_to };
                        self.first_assignments.entry(name.text).or_insert(first);
                    }
                    [name, ..] => self.declare([name.text]),
                    [] => {}
                }
            }
        }
    }

    pub fn assigns(&self, name: &str) -> bool {
        self.first_assignments.contains_key(name)
    }

    /// A name that is followed by parentheses is still a function until it is first assigned, as in
    /// `count = count(text, "a")`.
    pub fn holds(&self, name: &Token, has_parentheses: bool) -> bool {
        let is_assigned = |first: &Assignment| {
            !has_parentheses
                || name.start >= first.reaches_back_to && !first.place.contains(&name.start)
        };
        self.declared.contains(name.text)
            || self.first_assignments.get(name.text).is_some_and(is_assigned)
    }
}
