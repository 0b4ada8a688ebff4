//! Matches blocks with their ends, and finds the functions.

use std::ops::Range;

use functray_base::limits::NESTING;

use super::{
    Fault, Statement, Token, keywords,
    token::{assignment, dotted_name, items, joined},
};

/// Positions count statements.
pub struct Function<'a> {
    pub name: String,
    pub parameters: Vec<Parameter<'a>>,
    /// The tokens between the parentheses of the header.
    pub parameter_tokens: Vec<Token<'a>>,
    pub outputs: Vec<&'a str>,
    pub header: usize,
    /// Without the `arguments` blocks and the closing `end`.
    pub body: Range<usize>,
    /// The first statement that is no part of it.
    pub after: usize,
    /// The function that it is nested in.
    pub parent: Option<usize>,
}

pub struct Parameter<'a> {
    pub name: &'a str,
    /// As in Octave's `f(x, n = 2)`. Empty where there is none.
    pub default: Vec<Token<'a>>,
}

pub fn functions<'a>(statements: &[Statement<'a>]) -> Result<Vec<Function<'a>>, Fault> {
    let count = |is: fn(&str) -> bool| statements.iter().filter(|it| is(it.keyword())).count();
    // Either every function of a file has an `end`, or none has.
    let ended = count(keywords::closes) > count(|word| keywords::opens(word) && word != "function")
        || count(|word| word == "endfunction") > 0;
    let never_closed = |open: &Statement| {
        Fault::new(open.line(), format!("This `{}` has no `end`.", open.keyword()))
    };

    let mut functions: Vec<Function> = Vec::new();
    let mut blocks: Vec<&Statement> = Vec::new();
    let mut enclosing: Option<usize> = None;
    for (at, statement) in statements.iter().enumerate() {
        let keyword = statement.keyword();
        if keyword == "function" {
            if !ended {
                if let Some(open) = blocks.last() {
                    return Err(never_closed(open));
                }
                if let Some(previous) = enclosing.take() {
                    (functions[previous].body.end, functions[previous].after) = (at, at);
                }
            }
            functions.push(header(statement, at..statements.len(), enclosing)?);
            enclosing = Some(functions.len() - 1);
        }
        if keywords::opens(keyword) && (ended || keyword != "function") {
            if blocks.len() == NESTING {
                let cause = format!("Blocks are nested past the limit of {NESTING} levels.");
                return Err(Fault::new(statement.line(), cause));
            }
            blocks.push(statement);
        } else if keywords::closes(keyword) {
            let stray =
                || Fault::new(statement.line(), format!("This `{keyword}` closes nothing."));
            let open = blocks.pop().ok_or_else(stray)?;
            if keywords::opener_of(keyword).is_some_and(|opener| opener != open.keyword()) {
                return Err(never_closed(open));
            }
            match (open.keyword(), enclosing.map(|index| &mut functions[index])) {
                ("arguments", Some(function)) => function.body.start = at + 1,
                ("function", Some(function)) => {
                    (function.body.end, function.after) = (at, at + 1);
                    enclosing = function.parent;
                }
                _ => {}
            }
        }
    }
    blocks.last().map_or(Ok(functions), |open| Err(never_closed(open)))
}

fn header<'a>(
    statement: &Statement<'a>,
    extent: Range<usize>,
    parent: Option<usize>,
) -> Result<Function<'a>, Fault> {
    let tokens = statement.after_keyword();
    let (outputs, call) = assignment(tokens).unwrap_or((&[], tokens));
    let name = dotted_name(call);
    if name.is_empty() {
        return Err(Fault::new(statement.line(), "This function has no name."));
    }
    let list = &call[name.len()..];
    let parameter = |item: &[Token<'a>]| Parameter {
        name: item[0].text,
        default: assignment(item).map(|(_, value)| value.to_vec()).unwrap_or_default(),
    };
    Ok(Function {
        name: joined(name),
        parameters: items(list).into_iter().map(parameter).collect(),
        parameter_tokens: super::token::inside(list).to_vec(),
        outputs: match outputs {
            [only] => vec![only.text],
            _ => items(outputs).iter().map(|item| item[0].text).collect(),
        },
        header: extent.start,
        body: extent.start + 1..extent.end,
        after: extent.end,
        parent,
    })
}
