//! The few kinds of expression that hints, defaults and decorators are made of.

use serde_json::Value;
use tree_sitter::Node;
use unicode_normalization::UnicodeNormalization;

use super::syntax::{self, parts, text_of};

const DEEPEST: usize = 32;

#[derive(Clone, Debug, PartialEq)]
pub enum Expr {
    /// `None`, a bool, a number or a string.
    Literal(Value),
    /// With its dots: `np.ndarray`.
    Name(String),
    /// A list, a tuple or a set.
    Sequence(Vec<Expr>),
    Dict(Vec<(Expr, Expr)>),
    Subscript(String, Vec<Expr>),
    Call(Call),
    Union(Vec<Expr>),
    Sum(Vec<Expr>),
    Ellipsis,
    /// Known only by running it.
    Unknown,
}

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Call {
    pub function: String,
    pub positional: Vec<Expr>,
    /// `**options` has an empty name.
    pub keywords: Vec<(String, Expr)>,
}

impl Call {
    /// The arguments of a call, or the bases of a class.
    pub fn of(function: String, arguments: Option<Node>, source: &str) -> Self {
        Self::lower(function, arguments, source, 0)
    }

    fn lower(function: String, arguments: Option<Node>, source: &str, depth: usize) -> Self {
        let mut call = Self { function, ..Self::default() };
        for argument in arguments.map(parts).unwrap_or_default() {
            match (argument.kind(), &parts(argument)[..]) {
                ("keyword_argument", &[name, value]) => {
                    call.keywords.push((identifier(name, source), lower(value, source, depth)));
                }
                ("dictionary_splat", _) => call.keywords.push((String::new(), Expr::Unknown)),
                _ => call.positional.push(lower(argument, source, depth)),
            }
        }
        call
    }

    pub fn keyword(&self, name: &str) -> Option<&Expr> {
        self.keywords.iter().find(|(own, _)| own == name).map(|(_, value)| value)
    }

    /// The first argument, which may also be passed by this name.
    pub fn first_or(&self, name: &str) -> Option<&Expr> {
        self.positional.first().or_else(|| self.keyword(name))
    }
}

impl Expr {
    pub fn of(node: Node, source: &str) -> Self {
        lower(node, source, 0)
    }

    /// For an annotation in quotes.
    pub fn parse(text: &str) -> Self {
        let source = format!("({text})");
        let Ok(tree) = syntax::parse(&source) else { return Self::Unknown };
        tree.root_node().named_child(0).map_or(Self::Unknown, |node| Self::of(node, &source))
    }

    pub fn as_str(&self) -> Option<&str> {
        if let Self::Literal(value) = self { value.as_str() } else { None }
    }

    /// The name in `name`, `name[...]` and `name(...)`.
    pub fn head(&self) -> &str {
        match self {
            Self::Name(name) | Self::Subscript(name, _) => name,
            Self::Call(call) => &call.function,
            _ => "",
        }
    }
}

/// Python reads `µ`, the micro sign, and `μ`, the Greek letter, as one name.
pub fn identifier(node: Node, source: &str) -> String {
    let text = text_of(node, source);
    if text.is_ascii() { text.to_owned() } else { text.nfkc().collect() }
}

pub fn last_part(dotted: &str) -> &str {
    dotted.rsplit('.').next().unwrap_or(dotted)
}

fn lower(node: Node, source: &str, depth: usize) -> Expr {
    if depth > DEEPEST {
        return Expr::Unknown;
    }
    let one = |node: Node| lower(node, source, depth + 1);
    let all = |nodes: &[Node]| nodes.iter().copied().map(one).collect();
    let named = |node: Node, build: &dyn Fn(String) -> Expr| match one(node) {
        Expr::Name(name) => build(name),
        _ => Expr::Unknown,
    };
    let text = text_of(node, source);
    match (node.kind(), &parts(node)[..]) {
        ("none", _) => Expr::Literal(Value::Null),
        ("true" | "false", _) => Expr::Literal((text == "True").into()),
        ("ellipsis", _) => Expr::Ellipsis,
        ("identifier", _) => Expr::Name(identifier(node, source)),
        ("integer" | "float" | "unary_operator", _) => {
            number(text).map_or(Expr::Unknown, Expr::Literal)
        }
        ("string", _) => string(text).map_or(Expr::Unknown, |text| Expr::Literal(text.into())),
        ("concatenated_string", pieces) => {
            let joined: Option<String> =
                pieces.iter().map(|piece| string(text_of(*piece, source))).collect();
            joined.map_or(Expr::Unknown, |text| Expr::Literal(text.into()))
        }
        ("type" | "parenthesized_expression" | "expression_statement", &[inner]) => one(inner),
        ("list" | "tuple" | "set" | "expression_list", items) => Expr::Sequence(all(items)),
        ("dictionary", pairs) => {
            let pair = |pair: &Node| match parts(*pair)[..] {
                [key, value] => (one(key), one(value)),
                _ => (Expr::Unknown, Expr::Unknown),
            };
            Expr::Dict(pairs.iter().map(pair).collect())
        }
        ("attribute" | "member_type", &[owner, name]) => {
            named(owner, &|owner| Expr::Name(format!("{owner}.{}", identifier(name, source))))
        }
        ("subscript", [head, items @ ..]) => {
            named(*head, &|head| Expr::Subscript(head, all(items)))
        }
        ("generic_type", &[head, items]) => {
            named(head, &|head| Expr::Subscript(head, all(&parts(items))))
        }
        ("call", &[function, arguments]) => named(function, &|function| {
            Expr::Call(Call::lower(function, Some(arguments), source, depth + 1))
        }),
        ("union_type", members) => Expr::Union(all(members)),
        ("binary_operator", members) => match node.child(1).map(|operator| operator.kind()) {
            Some("|") => Expr::Union(all(members)),
            Some("+") => Expr::Sum(all(members)),
            // As in `timeout=5 * 60`.
            Some("*") => product(all(members)).map_or(Expr::Unknown, Expr::Literal),
            _ => Expr::Unknown,
        },
        // `[*names, "more"]` is a sum of lists.
        ("list_splat", &[inner]) => Expr::Sum(vec![one(inner)]),
        _ => Expr::Unknown,
    }
}

fn product(factors: Vec<Expr>) -> Option<Value> {
    let [Expr::Literal(left), Expr::Literal(right)] = &factors[..] else { return None };
    left.as_i64()?.checked_mul(right.as_i64()?).map(Value::from)
}

fn number(text: &str) -> Option<Value> {
    let unsigned = text.strip_prefix(['-', '+']).unwrap_or(text).trim_start();
    if !unsigned.starts_with(|first: char| first.is_ascii_digit() || first == '.') {
        return None;
    }
    let sign = if text.starts_with('-') { "-" } else { "" };
    let digits = unsigned.replace('_', "").to_ascii_lowercase();
    let (radix, digits) = match digits.split_at_checked(2) {
        Some(("0x", digits)) => (16, digits),
        Some(("0o", digits)) => (8, digits),
        Some(("0b", digits)) => (2, digits),
        _ => (10, digits.as_str()),
    };
    let signed = format!("{sign}{digits}");
    if radix == 10 && digits.contains(['.', 'e']) {
        return serde_json::Number::from_f64(signed.parse().ok()?).map(Value::Number);
    }
    i64::from_str_radix(&signed, radix).ok().map(Value::from)
}

/// The value of a string literal. Bytes and f-strings with fields have none.
fn string(literal: &str) -> Option<String> {
    let (prefix, quoted) = literal.split_at(literal.find(['"', '\''])?);
    let prefix = prefix.to_ascii_lowercase();
    let quotes = if quoted.starts_with("\"\"\"") || quoted.starts_with("'''") { 3 } else { 1 };
    let body = quoted.get(quotes..quoted.len().checked_sub(quotes)?)?;
    if prefix.contains(['b', 't']) || (prefix.contains('f') && body.contains(['{', '}'])) {
        return None;
    }
    Some(if prefix.contains('r') { body.to_owned() } else { unescape(body) })
}

fn unescape(mut rest: &str) -> String {
    let mut text = String::with_capacity(rest.len());
    while let Some((plain, escape)) = rest.split_once('\\') {
        text.push_str(plain);
        let code = |digits: std::ops::Range<usize>, radix| {
            let code = u32::from_str_radix(escape.get(digits.clone())?, radix).ok()?;
            Some((char::from_u32(code), digits.end))
        };
        let octal = escape.bytes().take(3).take_while(|digit| matches!(digit, b'0'..=b'7')).count();
        let decoded = match escape.chars().next() {
            Some('\n') => Some((None, 1)),
            Some(same @ ('\\' | '\'' | '"')) => Some((Some(same), 1)),
            Some('x') => code(1..3, 16),
            Some('u') => code(1..5, 16),
            Some('U') => code(1..9, 16),
            Some('0'..='7') => code(0..octal, 8),
            letter => letter
                .and_then(|letter| "abtnvfr".find(letter))
                .map(|index| (char::from_u32(7 + index as u32), 1)),
        };
        let (letter, length) = decoded.unwrap_or((Some('\\'), 0));
        text.extend(letter);
        rest = &escape[length..];
    }
    text + rest
}
