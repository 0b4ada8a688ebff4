//! The signs in one expression. Each operator and call passes what it wants down to its operands.

use functray_matlab_syntax::{
    Class, Token,
    token::{inside, is_bracket, items, outermost, split},
};

use super::{
    Signs, Variable,
    library::{self, is_comparison, is_logical, is_negation, is_product, is_sum},
    statements::Body,
};
use crate::{Kind, Kinds};

/// What surrounds an expression.
#[derive(Clone, Copy, Default)]
pub struct Context {
    /// What it shows of a parameter that stands here.
    wants: Signs,
    /// It is inside `char(...)`, where arithmetic may be on the codes of letters.
    makes_letters: bool,
    /// It is part of a test that leads to an error.
    rejects: bool,
    is_negated: bool,
    /// It is joined to other tests, so that it does not decide by itself.
    is_joined: bool,
}

impl Context {
    pub fn test(rejects: bool) -> Self {
        Self { wants: Signs { is_condition: true, ..Signs::default() }, rejects, ..Self::default() }
    }

    fn wanting(self, kind: Option<Kind>) -> Self {
        let kind = kind.filter(|kind| !(self.makes_letters && *kind == Kind::Number));
        let wants = kind.map(Signs::from).unwrap_or_default();
        Self { wants, makes_letters: self.makes_letters, ..Self::default() }
    }

    fn as_test(self) -> Self {
        Self { wants: Self::test(false).wants, ..self }
    }
}

/// `x` of `(x)`, `x'` and `x(:)`.
pub fn without_reshaping<'t, 'a>(mut tokens: &'t [Token<'a>]) -> &'t [Token<'a>] {
    loop {
        tokens = match tokens {
            [rest @ .., last] if last.class == Class::Transpose => rest,
            [rest @ .., Token { text: "(", .. }, Token { text: ":", .. }, _] => rest,
            _ if is_bracket(tokens, "(") => inside(tokens),
            _ => return tokens,
        };
    }
}

impl<'a> Body<'_, 'a> {
    pub fn visit(&mut self, tokens: &'a [Token<'a>], context: Context) {
        let has = |is: fn(&str) -> bool| outermost(tokens).any(|at| is(tokens[at].text));
        let operands = |is: fn(&str) -> bool| split(tokens, move |token| is(token.text));
        if self.holders.is_empty() {
            return;
        }
        if has(|it| it == "@") {
            self.anonymous_function(tokens);
        } else if has(|it| it == "=") {
            // `Name=value` in a call, or Octave's assignment inside an expression.
            let value = operands(|it| it == "=").pop().unwrap_or_default();
            self.visit(value, context.wanting(None));
        } else if has(is_logical) {
            // By De Morgan's laws, `~(a || b)` joins its tests as `a && b` does.
            let joins = match context.is_negated {
                false => has(|it| matches!(it, "&&" | "&")),
                true => has(|it| matches!(it, "||" | "|")),
            };
            let context = Context { is_joined: context.is_joined || joins, ..context.as_test() };
            operands(is_logical).into_iter().for_each(|operand| self.visit(operand, context));
        } else if has(is_comparison) {
            let is_ordering = has(|it| matches!(it, "<" | "<=" | ">" | ">="));
            self.alike(&operands(is_comparison), is_ordering.then_some(Kind::Number), context);
        } else if has(|it| it == ":") {
            self.alike(&operands(|it| it == ":"), Some(Kind::Number), context);
        } else if has(is_sum) {
            self.sum(tokens, context);
        } else if has(is_product) {
            let context = context.wanting(Some(Kind::Number));
            operands(is_product).into_iter().for_each(|operand| self.visit(operand, context));
        } else if tokens.first().is_some_and(|first| is_negation(first.text)) {
            let count = tokens.iter().take_while(|token| is_negation(token.text)).count();
            let is_negated = context.is_negated != (count % 2 == 1);
            self.visit(&tokens[count..], Context { is_negated, ..context.as_test() });
        } else {
            self.operand(tokens, context);
        }
    }

    /// Its parameters hide the variables of the same names.
    fn anonymous_function(&mut self, tokens: &'a [Token<'a>]) {
        let holders = self.holders.clone();
        let mut body = &tokens[..0];
        for at in outermost(tokens).filter(|&at| tokens[at].text == "@") {
            let rest = &tokens[at + 1..];
            let parameters = inside(rest);
            self.holders.retain(|variable, _| parameters.iter().all(|it| it.text != variable.name));
            body = rest.first().map_or(rest, |open| &rest[open.reach + 1..]);
        }
        self.visit(body, Context::default());
        self.holders = holders;
    }

    /// Operands that are compared are of one kind: that of any which shows it, or else `usual`.
    fn alike(&mut self, operands: &[&'a [Token<'a>]], usual: Option<Kind>, context: Context) {
        let shown: Kinds = operands.iter().filter_map(|operand| self.kind_of(operand)).collect();
        let kind =
            [Kind::Text, Kind::Number, Kind::Boolean].into_iter().find(|it| shown.contains(*it));
        operands.iter().for_each(|operand| self.visit(operand, context.wanting(kind.or(usual))));
    }

    /// `x - '0'` shows text. `"Q" + x` and `'a' + x` show nothing, since `x` may be a number.
    fn sum(&mut self, tokens: &'a [Token<'a>], context: Context) {
        let terms = split(tokens, |token| is_sum(token.text));
        let has_text = terms.iter().any(|term| self.kind_of(term) == Some(Kind::Text));
        let subtracts_letter = |term: &[Token]| {
            matches!(
                tokens[term.len()..],
                [Token { text: "-", .. }, Token { class: Class::Chars, .. }, ..]
            )
        };
        for (at, term) in terms.into_iter().enumerate() {
            let kind = match has_text {
                true => (at == 0 && subtracts_letter(term)).then_some(Kind::Text),
                false => Some(Kind::Number),
            };
            self.visit(term, context.wanting(kind));
        }
    }

    fn operand(&mut self, tokens: &'a [Token<'a>], context: Context) {
        let held = self.held_by(tokens);
        if held != 0 {
            return self.note(held, context.wants);
        }
        let length =
            tokens.iter().rposition(|it| it.class != Class::Transpose).map_or(0, |at| at + 1);
        match &tokens[..length] {
            group if is_bracket(group, "(") => self.visit(inside(group), context),
            row if is_bracket(row, "[") => {
                // `['a' x]` makes text, and `[x y] * 2` wants numbers of both.
                let is_text = self.kind_of(row) == Some(Kind::Text);
                let is_number = context.wants.kinds == Kind::Number;
                let kind =
                    if is_text { Some(Kind::Text) } else { is_number.then_some(Kind::Number) };
                items(row).into_iter().for_each(|item| self.visit(item, context.wanting(kind)));
            }
            [name, suffixes @ ..] if self.variables.contains_key(name.text) => {
                self.indexed(name.text, suffixes, context);
            }
            [name, call @ ..] if name.class == Class::Name && is_bracket(call, "(") => {
                self.call(name.text, &items(call), context);
            }
            other => {
                let contents = outermost(other).flat_map(|at| items(&other[at..]));
                contents.for_each(|item| self.visit(item, context.wanting(None)));
            }
        }
    }

    /// A variable with fields or subscripts after it.
    fn indexed(&mut self, name: &'a str, suffixes: &'a [Token<'a>], context: Context) {
        let (variable, suffixes) = match suffixes {
            [Token { text: ".", .. }, option, rest @ ..] if self.is_option(name, option.text) => {
                (Variable { name, option: Some(option.text) }, rest)
            }
            _ => (Variable::named(name), suffixes),
        };
        let Some(first) = suffixes.first() else { return };
        let subscripts = items(suffixes);
        // `f(t, y)` may be a call, but nothing is called with `:` or `end`, and seldom with a count.
        let has_range = inside(suffixes).iter().any(|it| matches!(it.text, ":" | "end"));
        let is_lookup = self.lookups.contains(name) && !has_range;
        let is_count = |subscript: &&[Token]| self.is_count(subscript);
        let is_array = has_range || !is_lookup && subscripts.iter().all(is_count);
        let kinds = match (first.text, suffixes.get(first.reach + 1).map(|next| next.text)) {
            (".", _) | ("(", Some(".")) => Kind::Record.into(),
            ("{", _) => Kind::List.into(),
            ("(", None) if is_array && !subscripts.is_empty() => {
                let of_items = context.wants.kinds & (Kind::Number | Kind::Text);
                let is_matrix = of_items.is_empty() && subscripts.len() > 1;
                if is_matrix { Kind::Number.into() } else { of_items }
            }
            _ => Kinds::empty(),
        };
        self.note(self.holders.get(&variable).copied().unwrap_or(0), kinds);

        for at in outermost(suffixes) {
            let subscripts = items(&suffixes[at..]);
            let has_colon = || subscripts.iter().any(|it| it[0].text == ":");
            let kind = match suffixes[at].text {
                "(" if at > 0 && suffixes[at - 1].text == "." => Some(Kind::Text),
                // After a field, the parentheses may be a method's.
                "(" if (at > 0 || is_lookup) && !has_colon() => None,
                _ => Some(Kind::Number),
            };
            subscripts.iter().for_each(|subscript| self.visit(subscript, context.wanting(kind)));
        }
    }

    /// A loop's counter, or a literal that could be an index.
    fn is_count(&self, tokens: &[Token]) -> bool {
        let [only] = tokens else { return false };
        only.text != "0" && !only.text.contains('.') && self.kind_of(tokens) == Some(Kind::Number)
    }

    fn call(&mut self, function: &'a str, arguments: &[&'a [Token<'a>]], context: Context) {
        let context =
            Context { makes_letters: context.makes_letters || function == "char", ..context };
        let mut wants = self.wanted_by(function, arguments, context);
        wants.resize(arguments.len(), Signs::default());
        for (argument, wants) in arguments.iter().zip(wants) {
            self.visit(argument, Context { wants, ..context.wanting(None) });
        }
    }

    /// What a call shows of each of its arguments, in order.
    fn wanted_by(
        &mut self,
        function: &str,
        arguments: &[&'a [Token<'a>]],
        context: Context,
    ) -> Vec<Signs> {
        if let Some(&local) = self.file.functions.get(function) {
            let passes_parameter = arguments.iter().any(|argument| self.held_by(argument) != 0);
            let mut signs = if passes_parameter { self.file.signs(local) } else { Vec::new() };
            signs.truncate(local.parameters.iter().take_while(|it| it.name != "varargin").count());
            // A helper's checks cover only its own code.
            return signs.into_iter().map(|it| Signs { must_be_text: false, ..it }).collect();
        }
        let classes = || -> Kinds {
            let names =
                arguments.get(1).copied().unwrap_or_default().iter().filter_map(Token::unquoted);
            names.filter_map(|class| library::of_class(&class)).collect()
        };
        let wanting = |kind: Option<Kind>| context.wanting(kind).wants;
        match function {
            _ if let Some(kind) = library::tested_by(function) => {
                vec![class_test(kind.into(), context)]
            }
            "isa" => vec![class_test(classes(), context), Kind::Text.into()],
            "validateattributes" => vec![classes().into()],
            "isequal" | "ismember" => {
                let literals = arguments
                    .iter()
                    .flat_map(|it| if is_bracket(it, "{") { items(it) } else { vec![*it] });
                let kinds: Kinds = literals.filter_map(|literal| self.kind_of(literal)).collect();
                vec![kinds.into(); 2]
            }
            "sprintf" | "fprintf" | "printf" | "error" | "warning" | "assert" | "MException"
                if let Some(kinds) = formatted(function, arguments) =>
            {
                kinds.into_iter().map(wanting).collect()
            }
            _ => {
                (0..arguments.len()).map(|at| wanting(library::argument_of(function, at))).collect()
            }
        }
    }
}

/// The signs of a test such as `ischar(x)`.
fn class_test(kinds: Kinds, context: Context) -> Signs {
    // `if ischar(x), error(...)` says what `x` is not.
    if context.rejects && !context.is_negated {
        return Signs::default();
    }
    let decides = context.wants.is_condition && !context.is_joined;
    Signs {
        kinds,
        tested: kinds,
        is_told_apart: decides
            && (kinds == Kind::Text || kinds == Kind::Number && !context.rejects),
        must_be_text: decides && kinds == Kind::Text && context.rejects,
        ..Signs::default()
    }
}

/// The kind of each argument of a call with a literal format, if there is one value for each `%`.
fn formatted(function: &str, arguments: &[&[Token]]) -> Option<Vec<Option<Kind>>> {
    let literal = |tokens: &[Token]| if let [only] = tokens { only.unquoted() } else { None };
    // A file or an identifier may come first.
    let is_format = |at: &usize| literal(arguments[*at]).is_some_and(|it| it.contains(['%', '\\']));
    let at = (0..arguments.len().min(if function == "sprintf" { 1 } else { 2 })).find(is_format)?;
    let values = library::of_format(&literal(arguments[at])?);
    let mut kinds = vec![None; at + 1];
    if function == "fprintf" && at == 1 {
        kinds[0] = Some(Kind::Number);
    }
    (at + 1 + values.len() == arguments.len()).then(|| [kinds, values].concat())
}
