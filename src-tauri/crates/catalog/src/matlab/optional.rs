//! Which parameters a function without an `arguments` block can do without.
//!
//! The body is run in thought once for each number of arguments, knowing nothing but `nargin` and
//! which parameters exist.

use std::collections::HashMap;

use functray_matlab_syntax::{
    Class, Function, Statement, Syntax, Token, keywords,
    token::{assignment, inside, is_bracket, items, outermost, split},
};
use serde_json::Value;

use super::values::literal;

/// With more parameters than this, all are taken to be required.
const PARAMETERS: usize = 64;

pub struct Absence {
    /// For each number of arguments up to that of the named parameters, whether the body allows it.
    pub allowed: Vec<bool>,
    /// For each parameter, the literal that the body gives it in its absence.
    pub defaults: Vec<Option<Value>>,
    /// For each parameter, whether the body takes `[]` for its absence.
    pub may_be_empty: Vec<bool>,
}

pub fn study(syntax: &Syntax, function: &Function) -> Absence {
    let names: Vec<_> =
        function.parameters.iter().map(|it| it.name).take_while(|it| *it != "varargin").collect();
    let body: Vec<_> = syntax.own_statements(function.body.clone()).collect();
    let mut absence = Absence {
        allowed: (0..=names.len()).map(|count| count == names.len()).collect(),
        defaults: vec![None; names.len()],
        may_be_empty: vec![false; names.len()],
    };
    if names.len() > PARAMETERS {
        return absence;
    }
    let runs: Vec<_> =
        (0..=names.len()).map(|count| Run::of(&body, function, &names, count)).collect();
    for (position, name) in names.iter().enumerate() {
        let (without, with) = (&runs[position], &runs[position + 1]);
        let has_default = !function.parameters[position].default.is_empty();
        let is_noticed =
            [with, &runs[names.len()]].iter().all(|it| it.decisions != without.decisions);
        absence.allowed[position] = !without.fails && (has_default || is_noticed);
        absence.may_be_empty[position] =
            body.windows(2).any(|pair| stands_in_for_empty(pair, name));
        absence.defaults[position] = match has_default {
            true => sure_literal(&function.parameters[position].default),
            false => without.only_value_of(name),
        };
    }
    absence
}

/// Outside an `arguments` block, a backslash in double quotes may have either language's meaning.
fn sure_literal(tokens: &[Token]) -> Option<Value> {
    let is_unsure = |token: &Token| token.class == Class::Text && token.text.contains('\\');
    literal(tokens).filter(|_| !tokens.iter().any(is_unsure))
}

/// `if nargin < 2 || isempty(name)`, or `if isempty(name)` and then `name = ...`.
fn stands_in_for_empty(pair: &[&Statement], name: &str) -> bool {
    let test = &pair[0].tokens;
    matches!(pair[0].keyword(), "if" | "elseif")
        && test
            .windows(4)
            .any(|it| it.iter().map(|token| token.text).eq(["isempty", "(", name, ")"]))
        && (test.iter().any(|token| matches!(token.text, "nargin" | "exist"))
            || matches!(pair[1].tokens[..], [target, equals, ..] if (target.text, equals.text) == (name, "=")))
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

#[derive(Default)]
struct Run<'a> {
    /// `nargin`, and variables computed from it.
    known: HashMap<&'a str, i64>,
    given: &'a [&'a str],
    /// For each parameter that was left out, the values assigned to it. `None` is no sure literal.
    absent: HashMap<&'a str, Vec<Option<Value>>>,
    /// Each outcome of a test that was known, by the test's offset.
    decisions: Vec<(usize, i64)>,
    fails: bool,
}

impl<'a> Run<'a> {
    fn of(
        body: &[&'a Statement],
        function: &Function<'a>,
        names: &'a [&'a str],
        count: usize,
    ) -> Self {
        let mut run = Self { given: &names[..count], ..Self::default() };
        run.known.insert("nargin", count as i64);
        for parameter in &function.parameters[count..names.len()] {
            run.absent.insert(parameter.name, vec![None; parameter.default.len().min(1)]);
        }
        let mut blocks: Vec<Block> = Vec::new();
        let (mut reached, mut after_return) = (Reached::Surely, Reached::Surely);
        for statement in body {
            let (keyword, tokens) = (statement.keyword(), statement.after_keyword());
            if keywords::opens(keyword) {
                let subject = run.number(tokens).filter(|_| keyword == "switch");
                blocks.push(Block { outside: reached, remaining: reached, subject });
            }
            let test = |run: &mut Self, block: &Block| match keyword {
                "if" | "elseif" => run.number(tokens),
                "case" => {
                    let cases = if is_bracket(tokens, "{") { items(tokens) } else { vec![tokens] };
                    block
                        .subject
                        .map(|it| cases.iter().any(|case| run.number(case) == Some(it)).into())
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
                let outcome = test(&mut run, block).map(|value| value != 0);
                run.decide(statement, outcome.map(i64::from), block.remaining.min(after_return));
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
                run.statement(statement, reached.min(after_return));
            }
        }
        run
    }

    fn decide(&mut self, statement: &'a Statement, outcome: Option<i64>, reached: Reached) {
        if reached == Reached::Never {
            return;
        }
        let tokens = statement.after_keyword();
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
        // Octave also assigns inside expressions: `a = b = 0`, or `(n = find(x)) || (n = 1)`.
        for pair in tokens.windows(2).skip(1).filter(|pair| pair[1].text == "=") {
            self.absent.entry(pair[0].text).and_modify(|values| values.push(None));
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
                self.absent.entry(target[0].text).and_modify(|values| values.push(value));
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

    fn read(&mut self, tokens: &[Token], reached: Reached) {
        let is_undefined = |at: usize| {
            let is_field = at > 0 && tokens[at - 1].text == ".";
            !is_field && self.absent.get(tokens[at].text).is_some_and(Vec::is_empty)
        };
        // An anonymous function may have a parameter of the same name, and `&&` may stop short.
        let plain =
            tokens.iter().take_while(|token| !matches!(token.text, "@" | "&&" | "||")).count();
        self.fails |= reached == Reached::Surely && (0..plain).any(is_undefined);
    }

    fn only_value_of(&self, name: &str) -> Option<Value> {
        match self.absent.get(name)?.as_slice() {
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
                let assigned = self.absent.get(name.as_str()).map(|values| !values.is_empty());
                assigned.or(self.given.contains(&name.as_str()).then_some(true))?.into()
            }
            group if is_bracket(group, "(") => self.number(inside(group))?,
            _ => return None,
        };
        Some(if negations == 0 { value } else { i64::from((value == 0) == (negations % 2 == 1)) })
    }
}
