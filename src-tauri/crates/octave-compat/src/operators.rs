//! Takes expressions apart at their operators, and rewrites `+`, `==` and `~=` on strings.

use functray_base::limits::NESTING;
use functray_matlab_syntax::{
    Class, Token,
    token::{is_bracket, outermost, span},
};

use super::{
    flow::{Walk, tag},
    kind::{ARRAY, CHARS, EITHER, Kind, LIST, Passed, STRING, WORDS},
};

/// How loosely a binary operator binds. Those that bind tighter than `+` are all alike here.
fn looseness(operator: &str) -> u8 {
    match operator {
        "||" | "&&" | "|" | "&" | "=" => 4,
        "==" | "~=" | "<" | "<=" | ">" | ">=" => 3,
        ":" => 2,
        "+" | "-" => 1,
        _ => 0,
    }
}

/// Where the loosest binary operators of `tokens` are.
fn loosest_operators(tokens: &[Token]) -> Vec<usize> {
    // The body of an anonymous function runs to the end of the expression.
    let before_anonymous =
        |&at: &usize| at == 0 || (tokens[at - 1].text, tokens[at].text) != ("@", "(");
    let is_binary = |&at: &usize| {
        let token = tokens[at];
        token.class == Class::Operator
            && token.text != "."
            && at > 0
            && tokens[at - 1].ends_operand()
    };
    let mut operators: Vec<_> =
        outermost(tokens).take_while(before_anonymous).filter(is_binary).collect();
    let loosest = operators.iter().map(|&at| looseness(tokens[at].text)).max();
    operators.retain(|&at| Some(looseness(tokens[at].text)) == loosest);
    operators
}

/// What the runtime is to take a side for, should it turn out to be text.
pub fn side(kind: &Kind) -> &'static str {
    match kind {
        _ if kind.is(ARRAY) => "'array'",
        _ if kind.is(EITHER) => "'either'",
        _ if kind.is(STRING) => "'string'",
        _ => "'other'",
    }
}

impl<'a> Walk<'a> {
    pub fn value(&mut self, tokens: &'a [Token<'a>]) -> Kind {
        self.values(tokens).positional.into_iter().next().unwrap_or_default()
    }

    /// The kinds of an expression's values: a call may have several.
    pub fn values(&mut self, tokens: &'a [Token<'a>]) -> Passed {
        let Some(first) = tokens.first() else { return Passed::default() };
        if self.depth > 2 * NESTING {
            self.problem(first.line, "This expression is nested too deeply to adapt.", "Split it.");
            return Passed::default();
        }
        self.depth += 1;
        let values = match loosest_operators(tokens).as_slice() {
            [] => self.operand(tokens),
            operators => Passed::values(vec![self.chain(tokens, operators)]),
        };
        self.depth -= 1;
        values
    }

    /// As `value`, for places where the runtime takes a cell for a string array.
    pub fn value_or_strings(&mut self, tokens: &'a [Token<'a>]) -> Kind {
        let kind = self.value(tokens);
        let runs_together = is_bracket(tokens, "[") && kind.is(ARRAY) && !kind.is(EITHER);
        if runs_together { self.make_cell(tokens) } else { kind }
    }

    fn chain(&mut self, tokens: &'a [Token<'a>], operators: &[usize]) -> Kind {
        let function = |at: usize| match tokens[at].text {
            "+" => Some("functray_plus("),
            "==" => Some("functray_eq("),
            "~=" => Some("~functray_eq("),
            _ => None,
        };
        let operand = |walk: &mut Self, tokens, adapted: bool| {
            if adapted { walk.value_or_strings(tokens) } else { walk.value(tokens) }
        };
        let mut kind = operand(self, &tokens[..operators[0]], function(operators[0]).is_some());
        let ends = operators[1..].iter().copied().chain([tokens.len()]);
        for (&at, end) in operators.iter().zip(ends) {
            let (left, right) = (&tokens[..at], &tokens[at + 1..end]);
            let other = operand(self, right, function(at).is_some());
            let has_string = kind.is(STRING | ARRAY) || other.is(STRING | ARRAY);
            let Some(function) = function(at).filter(|_| has_string) else {
                kind = Kind::default();
                continue;
            };
            let joins = tokens[at].text == "+";
            self.found.is_matlab |= joins && joins_words((left, &kind), (right, &other));
            self.report_doubt(tokens[at], &kind, &other);
            let sides =
                format!(", {}, {})", self.side_of(left, &kind), self.side_of(right, &other));
            self.found.edits.replace(tokens[at].range(), ",");
            self.found.edits.wrap(span(&tokens[..end]), function, sides);
            kind = Kind::of(if joins { STRING | LIST } else { 0 });
        }
        kind
    }

    fn side_of(&mut self, tokens: &'a [Token<'a>], kind: &Kind) -> String {
        match tokens {
            [variable] if kind.is(STRING) && kind.is(CHARS) && !kind.is(EITHER | ARRAY) => {
                self.facts.grew |= self.facts.tagged.insert((self.function, variable.text));
                tag(variable.text)
            }
            _ => side(kind).to_owned(),
        }
    }

    fn report_doubt(&mut self, operator: Token, left: &Kind, right: &Kind) {
        let settles_it = |kind: &Kind| kind.is(STRING) && !kind.is(EITHER);
        let (cause, fix) = if left.is(ARRAY) || right.is(ARRAY) {
            ("comes from a string array, which Octave lacks", "Keep the texts in a cell array.")
        } else if !settles_it(left) && !settles_it(right) {
            (
                "is a string in some calls and a char array in others, and Octave cannot tell which",
                "Put `string(...)` or `char(...)` around it.",
            )
        } else {
            return;
        };
        self.problem(operator.line, &format!("A side of this `{}` {cause}.", operator.text), fix);
    }
}

/// Whether a `+` can only be meant to join text, unlike Octave's `"0" + digit` and `"abc" + 1`.
fn joins_words(left: (&[Token], &Kind), right: (&[Token], &Kind)) -> bool {
    let is_label = |tokens: &[Token]| {
        let text = tokens[0].unquoted().unwrap_or_default();
        text.len() > 1 && text.ends_with([' ', ':', '=', '_', '#'])
    };
    match (left.0, right.0) {
        ([one], [other]) if one.class == Class::Text && other.class == Class::Text => true,
        (_, [number]) if number.class == Class::Number => is_label(left.0),
        ([number], _) if number.class == Class::Number => {
            right.0.first().is_some_and(|it| it.text.starts_with("\" "))
        }
        _ => left.1.is(WORDS) || right.1.is(WORDS),
    }
}
