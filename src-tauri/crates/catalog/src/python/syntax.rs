//! Parses Python into a tree that is shallow enough to walk, clone and drop by recursion.

use std::cell::Cell;

use ruff_python_ast::{
    Expr, ExprEllipsisLiteral, PySourceType, Suite,
    token::TokenKind,
    visitor::transformer::{Transformer, walk_expr},
};
use ruff_python_parser::{Mode, lexer, parse_unchecked_source};

/// Python allows 200 brackets within 100 blocks.
const MOST_LEVELS: usize = 300;
/// Python gives up long before this.
const LONGEST_CHAIN: usize = 60_000;
const STACK_PER_LINK: usize = 512;
/// What lies deeper in an expression is replaced with `...`.
const DEEPEST_KEPT: usize = 100;

pub struct SyntaxError {
    pub offset: usize,
    /// Follows "Python cannot read this file: ".
    pub why: String,
}

pub fn parse(source: &str) -> Result<Suite, SyntaxError> {
    let Some(chain) = longest_chain(source) else {
        // The lexer gives no positions, so the place is found by bisection.
        let line_ends: Vec<_> = memchr::memchr_iter(b'\n', source.as_bytes()).collect();
        let line = line_ends.partition_point(|end| longest_chain(&source[..*end]).is_some());
        let offset = line_ends.get(line).copied().unwrap_or(source.len());
        return Err(SyntaxError { offset, why: "the code nests too deeply".to_owned() });
    };
    // The parser grows the stack to build a tree, but not to drop one.
    stacker::maybe_grow(chain * STACK_PER_LINK, chain * STACK_PER_LINK, || {
        let parsed = parse_unchecked_source(source, PySourceType::Python);
        if let Some(error) = parsed.errors().first() {
            let offset = error.location.start().to_usize();
            return Err(SyntaxError { offset, why: error.error.to_string() });
        }
        let mut suite = parsed.into_suite();
        Pruner::default().visit_body(&mut suite);
        Ok(suite)
    })
}

/// For an annotation in quotes.
pub fn parse_expression(text: &str) -> Option<Expr> {
    Some(*parse(&format!("({text})")).ok()?.pop()?.expr_stmt()?.value)
}

/// Stands for a value that is known only by running the code.
pub fn unknown() -> Expr {
    ExprEllipsisLiteral::default().into()
}

/// An open bracket or block.
struct Level {
    closer: TokenKind,
    /// The length of the chain at the start of each of its items.
    base: usize,
    longest: usize,
}

/// A bound on the depth of the tree: the most operators and keywords that no comma or line end
/// separates. Nothing if the code is past the limits.
fn longest_chain(source: &str) -> Option<usize> {
    let mut lexer = lexer::lex(source, Mode::Module);
    let mut outer = Vec::new();
    let mut level = Level { closer: TokenKind::EndOfFile, base: 0, longest: 0 };
    let mut chain = 0;
    while chain <= LONGEST_CHAIN && outer.len() <= MOST_LEVELS {
        level.longest = level.longest.max(chain);
        let token = lexer.next_token();
        if let Some(closer) = closer_of(token) {
            chain += 1;
            outer.push(std::mem::replace(&mut level, Level { closer, base: chain, longest: 0 }));
            continue;
        }
        match token {
            // After a bracket that is never closed, the parser sees blocks that the lexer does not.
            TokenKind::EndOfFile if !outer.is_empty() => return Some(LONGEST_CHAIN),
            TokenKind::EndOfFile => return Some(level.longest),
            _ if token == level.closer => {
                chain = level.longest;
                level = outer.pop()?;
                if token == TokenKind::Dedent {
                    level.longest = level.longest.max(std::mem::take(&mut chain));
                }
            }
            TokenKind::Newline => (chain, level.base) = (0, 0),
            TokenKind::Comma => chain = level.base,
            // These two reach past commas.
            TokenKind::Lambda | TokenKind::Yield => (chain, level.base) = (chain + 1, chain + 1),
            _ => chain += usize::from(token.is_operator() || token.is_keyword()),
        }
    }
    None
}

fn closer_of(token: TokenKind) -> Option<TokenKind> {
    match token {
        TokenKind::Lpar => Some(TokenKind::Rpar),
        TokenKind::Lsqb => Some(TokenKind::Rsqb),
        TokenKind::Lbrace => Some(TokenKind::Rbrace),
        TokenKind::Indent => Some(TokenKind::Dedent),
        _ => None,
    }
}

#[derive(Default)]
struct Pruner {
    depth: Cell<usize>,
}

impl Transformer for Pruner {
    fn visit_expr(&self, expr: &mut Expr) {
        let depth = self.depth.get();
        if depth == DEEPEST_KEPT {
            *expr = unknown();
        }
        self.depth.set(depth + 1);
        walk_expr(self, expr);
        self.depth.set(depth);
    }
}
