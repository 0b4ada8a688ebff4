//! Which parameters of a function without an `arguments` block are optional, and their defaults.
//!
//! The body is traced once for each number of arguments, knowing nothing but `nargin` and which
//! parameters exist.

use std::collections::{HashMap, HashSet};

use functray_matlab_syntax::{
    Class, Function, Statement, Syntax, Token, keywords,
    token::{assignment, inside, is_bracket, items, outermost, split},
};
use serde_json::Value;

use super::{kinds::kinds_of_default, values::literal};
use crate::Kinds;

/// With more parameters than this, all are taken to be required.
const MOST_PARAMETERS: usize = 64;

pub struct OptionalParameters {
    /// For each number of arguments up to that of the named parameters, whether the body accepts it.
    pub accepts_count: Vec<bool>,
    /// For each parameter, the literal that the body gives it when it is omitted.
    pub defaults: Vec<Option<Value>>,
    /// For each parameter, what its default shows of its kind, even where that is no literal.
    pub default_kinds: Vec<Kinds>,
    /// For each parameter, whether the body treats `[]` as omitted.
    pub may_be_empty: Vec<bool>,
}

impl OptionalParameters {
    pub fn of(syntax: &Syntax, function: &Function) -> Self {
        let names = function.parameters.iter().map(|it| it.name);
        let names: Vec<_> = names.take_while(|name| *name != "varargin").collect();
        let body: Vec<_> = syntax.own_statements(function.body.clone()).collect();
        let mut optional = Self {
            accepts_count: (0..=names.len()).map(|count| count == names.len()).collect(),
            defaults: vec![None; names.len()],
            default_kinds: vec![Kinds::empty(); names.len()],
            may_be_empty: vec![false; names.len()],
        };
        if names.len() > MOST_PARAMETERS {
            return optional;
        }
        let traces: Vec<_> =
            (0..=names.len()).map(|count| Trace::of(&body, function, &names, count)).collect();
        let with_all = &traces[names.len()];
        for (position, name) in names.iter().enumerate() {
            let (without, with) = (&traces[position], &traces[position + 1]);
            let default = &function.parameters[position].default[..];
            // The body tests for this very parameter, or takes a short form that has no use for it.
            let is_tested = with.decisions != without.decisions;
            let is_unused = with_all.used.contains(name) && !without.used.contains(name);
            let is_handled = with_all.decisions != without.decisions && (is_tested || is_unused);
            let accepted = !without.fails && (!default.is_empty() || is_handled);
            optional.accepts_count[position] = accepted;

            let if_empty = body.windows(2).find(|pair| treats_empty_as_omitted(pair, name));
            optional.may_be_empty[position] = if_empty.is_some();
            optional.defaults[position] = match default {
                [] => without.only_value_of(name),
                default => sure_literal(default),
            };
            let if_omitted = without.first_values.get(name).copied().filter(|_| accepted);
            let if_empty = if_empty.and_then(|pair| value_assigned(pair[1], name));
            let values = [Some(default), if_omitted, if_empty].into_iter().flatten();
            optional.default_kinds[position] = values.flat_map(kinds_of_default).collect();
        }
        optional
    }
}

/// Outside an `arguments` block, a backslash in double quotes may have either language's meaning.
fn sure_literal(tokens: &[Token]) -> Option<Value> {
    let is_unsure = |token: &Token| token.class == Class::Text && token.text.contains('\\');
    literal(tokens).filter(|_| !tokens.iter().any(is_unsure))
}

/// `if nargin < 2 || isempty(name)`, or `if isempty(name)` and then `name = ...`.
fn treats_empty_as_omitted(pair: &[&Statement], name: &str) -> bool {
    let test = &pair[0].tokens;
    matches!(pair[0].keyword(), "if" | "elseif")
        && test
            .windows(4)
            .any(|it| it.iter().map(|token| token.text).eq(["isempty", "(", name, ")"]))
        && (test.iter().any(|token| matches!(token.text, "nargin" | "exist"))
            || value_assigned(pair[1], name).is_some())
}

fn value_assigned<'a>(statement: &'a Statement, name: &str) -> Option<&'a [Token<'a>]> {
    match assignment(&statement.tokens)? {
        ([target], value) if target.text == name => Some(value),
        _ => None,
    }
}

/// The names that are not those of fields.
fn variables<'a>(tokens: &[Token<'a>]) -> impl Iterator<Item = &'a str> {
    let is_field = |at: usize| at > 0 && tokens[at - 1].text == ".";
    let is_variable = move |&at: &usize| tokens[at].class == Class::Name && !is_field(at);
    (0..tokens.len()).filter(is_variable).map(|at| tokens[at].text)
}

/// Whether a statement runs.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Reached {
    Never,
    Maybe,
    Surely,
}

struct Block {
    outside: Reached,
    /// Whether the next branch is come to at all.
    remaining: Reached,
    /// What a `switch` is on.
    subject: Option<i64>,
}

/// One pass through the body, with one number of arguments.
#[derive(Default)]
struct Trace<'a> {
    /// `nargin`, and variables computed from it.
    known: HashMap<&'a str, i64>,
    given: &'a [&'a str],
    /// For each parameter that was left out, the values assigned to it. `None` is no sure literal.
    omitted: HashMap<&'a str, Vec<Option<Value>>>,
    /// The expression that is first assigned to each parameter that was left out.
    first_values: HashMap<&'a str, &'a [Token<'a>]>,
    /// The parameters that may be read: those given, and those left out while they have no value.
    used: HashSet<&'a str>,
    /// Each outcome of a test that was known, by the test's offset.
    decisions: Vec<(usize, i64)>,
    fails: bool,
}

impl<'a> Trace<'a> {
    fn of(
        body: &[&'a Statement],
        function: &Function<'a>,
        names: &'a [&'a str],
        count: usize,
    ) -> Self {
        let mut trace = Self { given: &names[..count], ..Self::default() };
        trace.known.insert("nargin", count as i64);
        for parameter in &function.parameters[count..names.len()] {
            trace.omitted.insert(parameter.name, vec![None; parameter.default.len().min(1)]);
        }
        let mut blocks: Vec<Block> = Vec::new();
        let (mut reached, mut after_return) = (Reached::Surely, Reached::Surely);
        for statement in body {
            let (keyword, tokens) = (statement.keyword(), statement.after_keyword());
            if keywords::opens(keyword) {
                let subject = trace.number(tokens).filter(|_| keyword == "switch");
                blocks.push(Block { outside: reached, remaining: reached, subject });
            }
            let test = |trace: &mut Self, block: &Block| match keyword {
                "if" | "elseif" => trace.number(tokens),
                "case" => {
                    let cases = if is_bracket(tokens, "{") { items(tokens) } else { vec![tokens] };
                    block
                        .subject
                        .map(|it| cases.iter().any(|case| trace.number(case) == Some(it)).into())
                }
                "else" | "otherwise" | "unwind_protect" | "switch" => Some(1),
                _ => None,
            };
            if keywords::closes(keyword) {
                reached = blocks.pop().map_or(reached, |block| block.outside);
            } else if let Some(block) = blocks
                .last_mut()
                .filter(|_| keywords::opens(keyword) || keywords::branches(keyword))
            {
                let outcome = test(&mut trace, block).map(|value| value != 0);
                trace.decide(statement, outcome.map(i64::from), block.remaining.min(after_return));
                reached = match outcome {
                    Some(true) if keyword == "switch" || keyword == "unwind_protect" => {
                        block.remaining
                    }
                    Some(true) => std::mem::replace(&mut block.remaining, Reached::Never),
                    Some(false) => Reached::Never,
                    None => {
                        block.remaining = block.remaining.min(Reached::Maybe);
                        block.remaining
                    }
                };
            } else if keyword == "return" && reached != Reached::Never {
                after_return = after_return.min(if reached == Reached::Surely {
                    Reached::Never
                } else {
                    Reached::Maybe
                });
            } else if reached.min(after_return) != Reached::Never {
                trace.statement(statement, reached.min(after_return));
            }
        }
        trace
    }

    fn decide(&mut self, statement: &'a Statement, outcome: Option<i64>, reached: Reached) {
        if reached == Reached::Never {
            return;
        }
        let tokens = statement.after_keyword();
        self.note_uses(tokens);
        self.decisions.extend(outcome.map(|outcome| (statement.tokens[0].start, outcome)));
        // `nargin > 1 && n > 0` is unknown with n and false without it, and does not read n then.
        if outcome.is_none()
            && !tokens.iter().any(|it| it.text == "exist" || self.known.contains_key(it.text))
        {
            self.read(tokens, reached);
        }
    }

    fn statement(&mut self, statement: &'a Statement, reached: Reached) {
        let tokens = &statement.tokens[..];
        match assignment(tokens) {
            Some(([target], value)) => {
                self.note_uses(value);
                if self.is_undefined(target.text) {
                    self.first_values.insert(target.text, value);
                }
            }
            Some((targets, value)) if is_bracket(targets, "[") => self.note_uses(value),
            _ => self.note_uses(tokens),
        }
        // Octave also assigns inside expressions: `a = b = 0`, or `(n = find(x)) || (n = 1)`.
        for pair in tokens.windows(2).skip(1).filter(|pair| pair[1].text == "=") {
            self.omitted.entry(pair[0].text).and_modify(|values| values.push(None));
        }
        if let Some((left, right)) = assignment(tokens) {
            self.read(right, reached);
            let number = self.number(right).filter(|_| reached == Reached::Surely);
            let counts =
                right.iter().any(|it| it.text == "exist" || self.known.contains_key(it.text));
            let targets = if is_bracket(left, "[") { items(left) } else { vec![left] };
            for target in targets.into_iter().filter(|target| !target.is_empty()) {
                let value =
                    sure_literal(right).filter(|_| reached == Reached::Surely && left.len() == 1);
                self.omitted.entry(target[0].text).and_modify(|values| values.push(value));
                match number.filter(|_| counts && left.len() == 1) {
                    Some(number) => self.known.insert(target[0].text, number),
                    None => self.known.remove(target[0].text),
                };
            }
        } else if tokens[0].text == "narginchk" {
            let least = items(&tokens[1..]).first().and_then(|least| self.number(least));
            self.fails |= least.is_some_and(|least| (self.given.len() as i64) < least);
        } else {
            let checks_count = tokens.iter().any(|token| token.text == "nargchk");
            let refuses = matches!(tokens[0].text, "error" | "print_usage" | "usage" | "throw")
                && !checks_count;
            let denied = tokens[0].text == "assert"
                && items(&tokens[1..]).first().and_then(|it| self.number(it)) == Some(0);
            self.fails |= (refuses || denied) && reached == Reached::Surely;
            self.read(tokens, reached);
        }
    }

    fn is_undefined(&self, name: &str) -> bool {
        self.omitted.get(name).is_some_and(Vec::is_empty)
    }

    fn note_uses(&mut self, tokens: &[Token<'a>]) {
        for name in variables(tokens) {
            if self.given.contains(&name) || self.is_undefined(name) {
                self.used.insert(name);
            }
        }
    }

    fn read(&mut self, tokens: &[Token], reached: Reached) {
        // An anonymous function may have a parameter of the same name, and `&&` may stop short.
        let plain =
            tokens.iter().take_while(|token| !matches!(token.text, "@" | "&&" | "||")).count();
        self.fails |= reached == Reached::Surely
            && variables(&tokens[..plain]).any(|name| self.is_undefined(name));
    }

    fn only_value_of(&self, name: &str) -> Option<Value> {
        match self.omitted.get(name)?.as_slice() {
            [only] => only.clone(),
            _ => None,
        }
    }

    /// The value of an expression, where it follows from the number of arguments.
    fn number(&self, tokens: &[Token]) -> Option<i64> {
        for (operators, decisive) in [(["||", "|"], true), (["&&", "&"], false)] {
            let parts = split(tokens, |token| operators.contains(&token.text));
            if parts.len() > 1 {
                let truths: Vec<_> =
                    parts.iter().map(|part| Some(self.number(part)? != 0)).collect();
                let decided = truths.contains(&Some(decisive)).then_some(decisive);
                return decided.or((!truths.contains(&None)).then_some(!decisive)).map(i64::from);
            }
        }
        let compares =
            |&at: &usize| matches!(tokens[at].text, "==" | "~=" | "!=" | "<" | "<=" | ">" | ">=");
        let Some(at) = outermost(tokens).find(compares) else { return self.term(tokens) };
        let (left, right) = (self.term(&tokens[..at])?, self.term(&tokens[at + 1..])?);
        Some(i64::from(match tokens[at].text {
            "==" => left == right,
            "<" => left < right,
            "<=" => left <= right,
            ">" => left > right,
            ">=" => left >= right,
            _ => left != right,
        }))
    }

    fn term(&self, tokens: &[Token]) -> Option<i64> {
        let negations = tokens.iter().take_while(|token| matches!(token.text, "~" | "!")).count();
        let value = match &tokens[negations..] {
            [only] if only.class == Class::Number => only.text.parse().ok()?,
            [name] | [name, Token { text: "(", .. }, _] => *self.known.get(name.text)?,
            [Token { text: "exist" | "isvariable", .. }, list @ ..] if is_bracket(list, "(") => {
                let name = list[1].unquoted()?;
                let assigned = self.omitted.get(name.as_str()).map(|values| !values.is_empty());
                assigned.or(self.given.contains(&name.as_str()).then_some(true))?.into()
            }
            group if is_bracket(group, "(") => self.number(inside(group))?,
            _ => return None,
        };
        Some(if negations == 0 { value } else { i64::from((value == 0) == (negations % 2 == 1)) })
    }
}
