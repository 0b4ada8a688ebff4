//! What a parameter with no declared class seems to be, from its help, its default and its uses.
//!
//! A false sign can give a wrong answer, and a missing one only a clear refusal. So a use that suits
//! both text and numbers, such as `numel(x)` or `x(1)`, is no sign.

mod documented;
mod expression;
mod library;
mod statements;

use std::{collections::HashMap, ops::BitOrAssign};

use functray_matlab_syntax::{Argument, Function, Role, Syntax};
pub use library::kinds_of_default;

use super::help::Help;
use crate::{Kind, Kinds};

/// A variable, or a name-value option in the struct that holds it.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct Variable<'a> {
    name: &'a str,
    option: Option<&'a str>,
}

impl<'a> Variable<'a> {
    pub fn named(name: &'a str) -> Self {
        Self { name, option: None }
    }

    pub fn of(argument: &Argument<'_, 'a>) -> Self {
        let option = (argument.role == Role::Option).then_some(argument.name);
        Self { name: argument.variable, option }
    }
}

/// What a body does with one parameter.
#[derive(Clone, Copy, Default)]
struct Signs {
    kinds: Kinds,
    /// `if x`, which is also how some code asks whether a text is empty.
    is_condition: bool,
    /// A branch puts a number in its place, as in `if strcmp(n, 'auto'), n = 8; end`.
    may_become_number: bool,
    /// The body branches on its class, so text cannot reach the code that is meant for numbers.
    is_told_apart: bool,
    /// The classes that the body asks after, as with `iscell(x)`.
    tested: Kinds,
    /// The body refuses what is neither text nor of a class that it has asked after.
    must_be_text: bool,
}

impl BitOrAssign for Signs {
    fn bitor_assign(&mut self, other: Self) {
        self.kinds |= other.kinds;
        self.is_condition |= other.is_condition;
        self.may_become_number |= other.may_become_number;
        self.is_told_apart |= other.is_told_apart;
        self.tested |= other.tested;
        self.must_be_text |= other.must_be_text;
    }
}

impl From<Kinds> for Signs {
    fn from(kinds: Kinds) -> Self {
        Self { kinds, ..Self::default() }
    }
}

impl From<Kind> for Signs {
    fn from(kind: Kind) -> Self {
        Kinds::only(kind).into()
    }
}

/// What a function's body and help text show of its parameters.
pub struct Evidence<'a> {
    uses: HashMap<Variable<'a>, Signs>,
    prose: documented::Prose<'a>,
}

impl<'a> Evidence<'a> {
    pub fn of(syntax: &'a Syntax<'a>, function: &'a Function<'a>, help: &'a Help) -> Self {
        let uses = statements::uses(syntax, function).into_iter().collect();
        Self { uses, prose: documented::Prose::new(&help.description) }
    }

    /// `about` is the parameter's own description, and `default` what its default shows.
    pub fn kinds(&self, variable: Variable, about: Option<&str>, default: Kinds) -> Kinds {
        // Past the limit on parameters the body was not read, and may contradict the rest.
        let Some(uses) = self.uses.get(&variable) else { return Kinds::empty() };
        if uses.must_be_text {
            return uses.tested;
        }
        let documented = about.map(documented::in_description).unwrap_or_default()
            | self.prose.kinds_of(variable.option.unwrap_or(variable.name));
        let kinds = uses.kinds | default | documented;
        if !kinds.contains(Kind::Text) {
            return if uses.is_condition { kinds | Kind::Boolean } else { kinds };
        }
        // With `Text`, "5" stays text. After `strcmp(tol, 'auto')`, `2 * tol` would then be 106.
        let takes_others =
            uses.may_become_number || !kinds.is_disjoint(Kind::Number | Kind::Boolean);
        if takes_others && !uses.is_told_apart { Kinds::empty() } else { kinds }
    }
}
