//! Parses Python, and refuses what Python would although tree-sitter's grammar allows it.

use std::{
    collections::HashSet,
    ops::{ControlFlow, Range},
};

use tree_sitter::{Node, ParseOptions, ParseState, Parser, Tree};

use super::lines;

pub struct SyntaxError {
    pub offset: usize,
    /// Follows "Python cannot read this file: ".
    pub why: String,
}

impl SyntaxError {
    pub fn new(offset: usize, why: impl Into<String>) -> Self {
        Self { offset, why: why.into() }
    }
}

const INVALID: &str = "the syntax is invalid";

/// The source must have only `\n` as its line ends.
pub fn parse(source: &str) -> Result<Tree, SyntaxError> {
    let lines::LogicalLines { blanked, lines, outcome } = lines::split(source);
    let mut parser = Parser::new();
    let python = tree_sitter_python::LANGUAGE.into();
    parser.set_language(&python).expect("the grammar suits this tree-sitter");
    let parsed = outcome.and_then(|()| parse_until_error(&mut parser, &blanked));
    parsed.and_then(|tree| check(&tree, source, &lines).map(|()| tree)).map_err(|error| {
        // An error often shows only later, as a missing colon does, so each line is tried alone.
        lines.iter().find_map(|line| error_in(&mut parser, &blanked, line)).unwrap_or(error)
    })
}

/// Stops soon after the first error, since recovering from many can take quadratic time.
fn parse_until_error(parser: &mut Parser, text: &[u8]) -> Result<Tree, SyntaxError> {
    const RECOVERY_STEPS: usize = 100;
    let (mut first_error, mut steps) = (None, 0);
    let mut watch = |state: &ParseState| {
        if state.has_error() {
            first_error.get_or_insert(state.current_byte_offset());
            steps += 1;
        }
        if steps > RECOVERY_STEPS { ControlFlow::Break(()) } else { ControlFlow::Continue(()) }
    };
    parser.reset();
    let options = ParseOptions::new().progress_callback(&mut watch);
    let mut read = |at: usize, _| text.get(at..).unwrap_or_default();
    let Some(tree) = parser.parse_with_options(&mut read, None, Some(options)) else {
        return Err(SyntaxError::new(first_error.unwrap_or(0), INVALID));
    };
    let mut node = tree.root_node();
    if !node.has_error() {
        return Ok(tree);
    }
    while let Some(inner) = node.children(&mut node.walk()).find(Node::has_error) {
        node = inner;
    }
    Err(SyntaxError::new(node.start_byte(), INVALID))
}

/// Parses one logical line, with just enough around it to make a program.
fn error_in(parser: &mut Parser, text: &[u8], line: &Range<usize>) -> Option<SyntaxError> {
    let code = &text[line.clone()];
    let opens_block = code.ends_with(b":");
    let body = if opens_block { " pass\n" } else { "\n" };
    let (before, after) =
        match code.split(|byte| !byte.is_ascii_alphanumeric() && *byte != b'_').next()? {
            b"else" | b"elif" => ("if a: pass\n", body),
            b"except" | b"finally" => ("try: pass\n", body),
            b"match" if opens_block => ("", "\n case a: pass\n"),
            // A soft keyword: it may as well be a variable.
            b"case" if opens_block => ("match a:\n ", body),
            b"case" => return None,
            _ if code.starts_with(b"@") => ("", "\ndef a(): pass\n"),
            _ => ("", body),
        };
    let error =
        parse_until_error(parser, &[before.as_bytes(), code, after.as_bytes()].concat()).err()?;
    let offset = error.offset.saturating_sub(before.len()).min(code.len() - 1);
    Some(SyntaxError::new(line.start + offset, INVALID))
}

fn check(tree: &Tree, source: &str, lines: &[Range<usize>]) -> Result<(), SyntaxError> {
    let mut starts = lines.iter().map(|line| line.start).peekable();
    let mut functions_end = 0;
    let mut outcome = Ok(());
    walk(tree.root_node(), |node| {
        let kind = node.kind();
        let ends = ["_statement", "_definition", "_clause", "decorator"];
        if starts.peek() == Some(&node.start_byte()) && ends.iter().any(|end| kind.ends_with(end)) {
            starts.next();
        }
        if kind == "function_definition" {
            functions_end = functions_end.max(node.end_byte());
        }
        let outside = kind == "return_statement" && node.start_byte() >= functions_end;
        let fault = outside.then_some((node, "'return' is outside a function"));
        if let (Ok(()), Some((at, why))) = (&outcome, fault.or_else(|| fault_in(node, source))) {
            outcome = Err(SyntaxError::new(at.start_byte(), why));
        }
        true
    });
    // Tree-sitter lets an unfinished line, such as `x = 1 +`, run on into the next.
    outcome.and(starts.next().map_or(Ok(()), |start| Err(SyntaxError::new(start, INVALID))))
}

fn fault_in<'t>(node: Node<'t>, source: &str) -> Option<(Node<'t>, &'static str)> {
    let text = || text_of(node, source);
    let has = |kinds: &[&str]| parts(node).iter().any(|part| kinds.contains(&part.kind()));
    let why = match node.kind() {
        "print_statement" if !has(&["chevron"]) => "print needs parentheses in Python 3",
        "exec_statement" | "<>" => "this is Python 2",
        "raise_statement" if has(&["expression_list"]) => "this is Python 2",
        "string_start" if text().starts_with('`') => "this is Python 2",
        "integer" if text().ends_with(['l', 'L']) => "this is Python 2",
        "integer" if has_leading_zero(text()) => "a whole number cannot start with 0",
        "try_statement" if !has(&["except_clause", "finally_clause"]) => "'try' has no 'except'",
        "import_statement" | "import_from_statement" if text().ends_with(',') => INVALID,
        "parameters" => return fault_in_parameters(node, source),
        "argument_list" => return fault_in_arguments(node, source),
        _ => return None,
    };
    Some((node, why))
}

fn has_leading_zero(number: &str) -> bool {
    number.starts_with('0') && number.parse::<u64>().is_ok_and(|value| value > 0)
}

fn fault_in_parameters<'t>(list: Node<'t>, source: &str) -> Option<(Node<'t>, &'static str)> {
    let mut names = HashSet::new();
    let (mut after_default, mut after_star, mut after_kwargs) = (false, false, false);
    parts(list).into_iter().find_map(|parameter| {
        let text = text_of(parameter, source);
        let name = text.split([':', '=']).next().unwrap_or(text).trim_start_matches('*').trim();
        let has_default = parameter.kind().ends_with("default_parameter");
        let stars = text.len() - text.trim_start_matches('*').len();
        let why = if text.starts_with('(') {
            "this is Python 2"
        } else if after_kwargs || (after_star && (stars == 1 || name == "/")) {
            "the parameters are out of order"
        } else if !names.insert(name) {
            "two parameters have one name"
        } else if after_default && !has_default && !after_star && stars == 0 && name != "/" {
            "a parameter with no default follows one with a default"
        } else {
            after_default |= has_default;
            after_star |= stars == 1;
            after_kwargs |= stars == 2;
            return None;
        };
        Some((parameter, why))
    })
}

fn fault_in_arguments<'t>(list: Node<'t>, source: &str) -> Option<(Node<'t>, &'static str)> {
    let mut names = HashSet::new();
    parts(list).into_iter().find_map(|argument| {
        if argument.kind() == "keyword_argument" {
            let name = text_of(argument.child_by_field_name("name")?, source);
            return (!names.insert(name)).then_some((argument, "a keyword argument is repeated"));
        }
        let misplaced = !names.is_empty() && !text_of(argument, source).starts_with('*');
        misplaced.then_some((argument, "a positional argument follows a keyword argument"))
    })
}

/// Visits in source order, without recursion. `visit` says whether to go into a node.
pub fn walk<'t>(root: Node<'t>, mut visit: impl FnMut(Node<'t>) -> bool) {
    let mut cursor = root.walk();
    loop {
        if visit(cursor.node()) && cursor.goto_first_child() {
            continue;
        }
        while !cursor.goto_next_sibling() {
            if !cursor.goto_parent() {
                return;
            }
        }
    }
}

/// The children that are not punctuation or keywords.
pub fn parts(node: Node) -> Vec<Node> {
    node.named_children(&mut node.walk()).collect()
}

pub fn text_of<'s>(node: Node, source: &'s str) -> &'s str {
    source.get(node.byte_range()).unwrap_or_default()
}
