//! Follows each parameter's value through a body, until the variables that hold it are reassigned.

use std::collections::{HashMap, HashSet};

use functray_matlab_syntax::{
    Class, Function, Role, Statement, Syntax, Token, keywords,
    token::{assignment, inside, is_bracket, items},
};

use super::{
    Signs, Variable,
    expression::{Context, without_reshaping},
    library::{self, kind_of_value},
};
use crate::Kind;

/// Each parameter is one bit of a `Parameters`.
const MOST_PARAMETERS: usize = Parameters::BITS as usize;
/// These keep the work in proportion to the file.
const MOST_HOLDERS: usize = 2 * MOST_PARAMETERS;
const MOST_CALL_DEPTH: usize = 4;

/// A set of parameters, by position.
pub type Parameters = u64;

/// The parameters whose value each variable may hold.
type Holders<'a> = HashMap<Variable<'a>, Parameters>;

pub fn uses<'a>(syntax: &'a Syntax<'a>, function: &'a Function<'a>) -> Vec<(Variable<'a>, Signs)> {
    let functions = syntax.functions.iter().map(|it| (it.name.as_str(), it)).collect();
    let mut file = File { syntax, functions, known: HashMap::new(), depth: 0 };
    let signs = file.signs(function);
    parameters(syntax, function).into_iter().zip(signs).collect()
}

fn parameters<'a>(syntax: &Syntax<'a>, function: &Function<'a>) -> Vec<Variable<'a>> {
    let positional = function.parameters.iter().map(|parameter| Variable::named(parameter.name));
    let arguments = syntax.arguments(function);
    let options = arguments.iter().filter(|it| it.role == Role::Option).map(Variable::of);
    positional.chain(options).take(MOST_PARAMETERS).collect()
}

/// The functions of a file, and the signs of those that have been read.
pub struct File<'a> {
    syntax: &'a Syntax<'a>,
    pub functions: HashMap<&'a str, &'a Function<'a>>,
    known: HashMap<usize, Vec<Signs>>,
    depth: usize,
}

impl<'a> File<'a> {
    /// By the position of the parameter.
    pub fn signs(&mut self, function: &'a Function<'a>) -> Vec<Signs> {
        if !self.known.contains_key(&function.header) && self.depth < MOST_CALL_DEPTH {
            // A function that calls itself learns nothing from that call.
            self.known.insert(function.header, Vec::new());
            self.depth += 1;
            let signs = Body::read(self, function);
            self.depth -= 1;
            self.known.insert(function.header, signs);
        }
        self.known.get(&function.header).cloned().unwrap_or_default()
    }
}

/// What is known at one point of a function's body.
pub struct Body<'f, 'a> {
    pub file: &'f mut File<'a>,
    pub holders: Holders<'a>,
    /// Every variable so far, with the kind of its last value where that shows.
    pub variables: HashMap<&'a str, Option<Kind>>,
    /// Variables that hold a function or a map, so that `m(x)` is no sign of an index.
    pub lookups: HashSet<&'a str>,
    signs: Vec<Signs>,
    blocks: Vec<Block<'a>>,
}

struct Block<'a> {
    before: Holders<'a>,
    /// What the branches so far leave behind.
    after: Holders<'a>,
    /// One of its branches always runs.
    is_exhaustive: bool,
    /// The parameters that a `switch` is on.
    subject: Parameters,
}

impl<'f, 'a> Body<'f, 'a> {
    fn read(file: &'f mut File<'a>, function: &'a Function<'a>) -> Vec<Signs> {
        let syntax = file.syntax;
        let parameters = parameters(syntax, function);
        // A function with no parameters may be megabytes of data.
        if parameters.is_empty() {
            return Vec::new();
        }
        let statements: Vec<_> = syntax.own_statements(function.body.clone()).collect();
        let mut body = Self {
            file,
            holders: parameters.iter().enumerate().map(|(at, it)| (*it, 1 << at)).collect(),
            variables: function.parameters.iter().map(|it| (it.name, None)).collect(),
            lookups: statements.iter().flat_map(|it| lookups(&it.tokens)).collect(),
            signs: vec![Signs::default(); parameters.len()],
            blocks: Vec::new(),
        };
        for argument in syntax.arguments(function).iter().filter(|it| it.role != Role::Option) {
            body.variables.insert(argument.variable, library::of_class(&argument.class));
        }
        for (at, statement) in statements.iter().enumerate() {
            body.statement(statement, statements.get(at + 1).is_some_and(|next| raises(next)));
        }
        body.signs
    }

    pub fn note(&mut self, parameters: Parameters, signs: impl Into<Signs>) {
        let mut signs = signs.into();
        // Inside a block, a check holds for only some calls.
        signs.must_be_text &= self.blocks.len() <= 1;
        for (at, noted) in self.signs.iter_mut().enumerate() {
            if parameters & (1 << at) != 0 {
                *noted |= signs;
            }
        }
    }

    /// The parameters that the expression may be, as they came or in another shape.
    pub fn held_by(&self, tokens: &[Token<'a>]) -> Parameters {
        let variable = match without_reshaping(tokens) {
            [name] => Variable::named(name.text),
            [name, Token { text: ".", .. }, option] => {
                Variable { name: name.text, option: Some(option.text) }
            }
            _ => return 0,
        };
        self.holders.get(&variable).copied().unwrap_or(0)
    }

    pub fn kind_of(&self, tokens: &[Token]) -> Option<Kind> {
        kind_of_value(tokens, &|name| self.variables.get(name).copied().flatten())
    }

    fn statement(&mut self, statement: &'a Statement<'a>, next_raises: bool) {
        let (keyword, tokens) = (statement.keyword(), statement.after_keyword());
        self.follow_blocks(keyword, tokens);
        match keyword {
            "if" | "elseif" | "while" | "until" => self.visit(tokens, Context::test(next_raises)),
            "case" => {
                let cases = if is_bracket(tokens, "{") { items(tokens) } else { vec![tokens] };
                let kinds: crate::Kinds = cases.iter().filter_map(|it| self.kind_of(it)).collect();
                self.note(self.blocks.last().map_or(0, |block| block.subject), kinds);
            }
            "for" | "parfor" => {
                let header = if is_bracket(tokens, "(") { inside(tokens) } else { tokens };
                if let Some((counter, range)) = assignment(header) {
                    self.visit(range, Context::default());
                    self.assign(counter, 0, self.kind_of(range).filter(|it| *it == Kind::Number));
                }
            }
            "" => match assignment(tokens) {
                Some((targets, value)) => self.assignment(targets, value),
                None => self.visit(tokens, Context::default()),
            },
            _ => self.visit(tokens, Context::default()),
        }
        // Nothing goes on from here: after `switch`, each `case` begins afresh.
        if !self.blocks.is_empty() && (matches!(keyword, "return" | "switch") || raises(statement))
        {
            self.holders.clear();
        }
    }

    /// After a block, a variable holds whatever any way through the block leaves in it.
    fn follow_blocks(&mut self, keyword: &str, tokens: &[Token<'a>]) {
        if keywords::opens(keyword) {
            self.blocks.push(Block {
                before: self.holders.clone(),
                after: Holders::new(),
                is_exhaustive: matches!(keyword, "do" | "unwind_protect"),
                subject: self.held_by(tokens),
            });
        } else if keywords::closes(keyword) {
            let Some(block) = self.blocks.pop() else { return };
            merge(&mut self.holders, block.after);
            if !block.is_exhaustive {
                merge(&mut self.holders, block.before);
            }
        } else if keywords::branches(keyword) && keyword != "unwind_protect_cleanup" {
            let Some(block) = self.blocks.last_mut() else { return };
            let left_behind = std::mem::replace(&mut self.holders, block.before.clone());
            merge(&mut block.after, left_behind);
            block.is_exhaustive |= matches!(keyword, "else" | "otherwise" | "catch");
        }
    }

    fn assignment(&mut self, targets: &'a [Token<'a>], value: &'a [Token<'a>]) {
        self.visit(value, Context::default());
        if !self.blocks.is_empty() && self.kind_of(value) == Some(Kind::Number) {
            self.note(self.held_by(targets), Signs { may_become_number: true, ..Signs::default() });
        }
        if is_bracket(targets, "[") {
            items(targets).into_iter().for_each(|target| self.assign(target, 0, None));
        } else {
            self.assign(targets, self.held_by(value), self.kind_of(value));
        }
    }

    fn assign(&mut self, target: &'a [Token<'a>], held: Parameters, kind: Option<Kind>) {
        let variable = match target {
            [] => return,
            [name] => {
                self.variables.insert(name.text, kind);
                self.holders.retain(|variable, _| variable.name != name.text);
                Variable::named(name.text)
            }
            [name, Token { text: ".", .. }, option] if self.is_option(name.text, option.text) => {
                Variable { name: name.text, option: Some(option.text) }
            }
            [name, ..] => {
                self.variables.entry(name.text).or_default();
                return self.visit(target, Context::default());
            }
        };
        self.holders.remove(&variable);
        if held != 0 && self.holders.len() < MOST_HOLDERS {
            self.holders.insert(variable, held);
        }
    }

    pub fn is_option(&self, name: &'a str, option: &'a str) -> bool {
        self.holders.contains_key(&Variable { name, option: Some(option) })
    }
}

fn merge<'a>(holders: &mut Holders<'a>, others: Holders<'a>) {
    for (variable, parameters) in others {
        if holders.len() < MOST_HOLDERS || holders.contains_key(&variable) {
            *holders.entry(variable).or_default() |= parameters;
        }
    }
}

fn raises(statement: &Statement) -> bool {
    matches!(statement.tokens[0].text, "error" | "print_usage" | "throw" | "rethrow")
        && assignment(&statement.tokens).is_none()
}

/// The variables that one statement shows to hold a function or a map.
fn lookups<'a>(tokens: &[Token<'a>]) -> Vec<&'a str> {
    let mut names = Vec::new();
    for (at, token) in tokens.iter().enumerate().filter(|(_, it)| it.class == Class::Name) {
        let before = |distance: usize| at.checked_sub(distance).map_or("", |at| tokens[at].text);
        let after = |distance: usize| tokens.get(at + distance).map_or("", |it| it.text);
        let is_assigned_one = after(1) == "="
            && matches!(after(2), "@" | "containers" | "dictionary" | "str2func" | "inline");
        let is_used_as_one = before(1) == "("
            && matches!(
                before(2),
                "isKey" | "keys" | "values" | "feval" | "func2str" | "is_function_handle"
            )
            || after(1) == "." && after(2) == "isKey"
            || after(2).contains("function_handle");
        if is_assigned_one || is_used_as_one || is_named_like_one(token.text) {
            names.push(token.text);
        }
    }
    names
}

fn is_named_like_one(name: &str) -> bool {
    let endings = ["fun", "func", "fcn", "fn", "Fun", "Func", "Fcn", "Fn", "map", "Map", "handle"];
    matches!(name, "f" | "g" | "callback") || endings.iter().any(|ending| name.ends_with(ending))
}
