//! What a file defines at its top level.

use std::{
    collections::BTreeMap,
    path::{Path, PathBuf},
    rc::Rc,
};

use functray_base::Problem;
use tree_sitter::Node;

use super::{
    expr::{Call, Expr, identifier, last_part},
    import_work::{self, ImportWork},
    syntax::{self, parts, text_of},
};

#[derive(Default)]
pub struct Module {
    pub file: PathBuf,
    pub bindings: BTreeMap<String, Binding>,
    /// The modules of `from module import *`.
    pub star_imports: Vec<String>,
    /// The changes to `__all__`, in order.
    pub exports: Vec<ExportChange>,
    pub import_work: Option<ImportWork>,
    line_ends: Vec<usize>,
}

#[derive(Clone)]
pub enum Binding {
    Function(Rc<Function>),
    Class(Rc<Class>),
    Value(Rc<Expr>),
    /// A dotted path, relative if it starts with dots: `.models.Beam`.
    Import(String),
}

pub struct ExportChange {
    pub names: Expr,
    pub edit: Edit,
    pub line: usize,
}

#[derive(Clone, Copy, PartialEq)]
pub enum Edit {
    Replace,
    Add,
    Remove,
}

pub struct Function {
    pub line: usize,
    pub decorators: Vec<Expr>,
    pub parameters: Vec<Parameter>,
    pub docstring: String,
}

pub struct Parameter {
    pub name: String,
    pub passing: Passing,
    pub hint: Option<Written>,
    pub default: Option<Written>,
}

/// An expression with its text, to show where it cannot be understood.
pub struct Written {
    pub expr: Expr,
    pub text: String,
}

#[derive(Clone, Copy, PartialEq)]
pub enum Passing {
    Position,
    Keyword,
    /// `*args`
    Rest,
    /// `**kwargs`
    AnyName,
}

pub struct Class {
    /// Holds the bases and the keywords.
    pub header: Call,
    pub decorators: Vec<Expr>,
    pub attributes: Vec<Attribute>,
    pub docstring: String,
}

pub struct Attribute {
    pub name: String,
    pub hint: Option<Expr>,
    pub value: Option<Expr>,
    /// The string on the line below.
    pub docstring: String,
}

impl Module {
    pub fn parse(file: &Path, text: &str) -> Result<Self, Problem> {
        let source = text.trim_start_matches('\u{feff}').replace("\r\n", "\n").replace('\r', "\n");
        let line_ends = memchr::memchr_iter(b'\n', source.as_bytes()).collect();
        let mut module = Self { file: file.to_owned(), line_ends, ..Self::default() };
        let tree = syntax::parse(&source).map_err(|error| {
            let cause = format!("Python cannot read this file: {}.", error.why);
            Problem::new(file, cause, "Correct the syntax error.").at(module.line_at(error.offset))
        })?;
        module.bind_all(tree.root_node(), &source, false);
        module.import_work = import_work::find(tree.root_node(), &source, &module);
        Ok(module)
    }

    pub fn line_at(&self, offset: usize) -> usize {
        self.line_ends.partition_point(|end| *end < offset) + 1
    }

    /// Recursion is as deep as the indentation, which the parser has bounded.
    fn bind_all(&mut self, block: Node, source: &str, conditional: bool) {
        for node in parts(block) {
            match node.kind() {
                "function_definition" | "class_definition" | "decorated_definition" => {
                    self.bind_definition(node, source);
                }
                "import_statement" | "import_from_statement" => {
                    self.bind_imports(node, source, conditional);
                }
                "expression_statement" | "type_alias_statement" => {
                    self.bind_assignment(node, source, conditional);
                }
                "delete_statement" if !conditional => {
                    for name in text_of(node, source).trim_start_matches("del").split(',') {
                        self.bindings.remove(name.trim());
                    }
                }
                "if_statement" if import_work::is_main_guard(node, source) => {}
                "if_statement" | "try_statement" | "with_statement" | "block" => {
                    self.bind_all(node, source, true);
                }
                kind if kind.ends_with("_clause") => self.bind_all(node, source, true),
                _ => {}
            }
        }
    }

    /// A function stays through `f = cache(f)` and `try: from _fast import f`.
    fn bind(&mut self, name: String, binding: Binding, conditional: bool) {
        let wraps = matches!(&binding, Binding::Value(value) if matches!(**value, Expr::Call(_)));
        let defined =
            matches!(self.bindings.get(&name), Some(Binding::Function(_) | Binding::Class(_)));
        if !(defined && (conditional || wraps)) {
            self.bindings.insert(name, binding);
        }
    }

    fn bind_definition(&mut self, node: Node, source: &str) -> Option<()> {
        let definition = node.child_by_field_name("definition").unwrap_or(node);
        let decorators = parts(node).into_iter().filter(|part| part.kind() == "decorator");
        let decorators: Vec<_> =
            decorators.filter_map(|part| Some(Expr::of(part.named_child(0)?, source))).collect();
        if decorators.iter().any(|decorator| last_part(decorator.head()) == "overload") {
            return None;
        }
        let name = identifier(definition.child_by_field_name("name")?, source);
        let body = definition.child_by_field_name("body")?;
        let docstring =
            body.named_child(0).and_then(|first| string_of(first, source)).unwrap_or_default();
        let binding = if let Some(list) = definition.child_by_field_name("parameters") {
            let (line, parameters) =
                (self.line_at(definition.start_byte()), parameters(list, source));
            Binding::Function(Rc::new(Function { line, decorators, parameters, docstring }))
        } else {
            let header =
                Call::of(name.clone(), definition.child_by_field_name("superclasses"), source);
            let attributes = attributes(body, source);
            Binding::Class(Rc::new(Class { header, decorators, attributes, docstring }))
        };
        self.bindings.insert(name, binding);
        Some(())
    }

    fn bind_imports(&mut self, node: Node, source: &str, conditional: bool) {
        let path_of = |node| identifier(node, source).split_whitespace().collect::<String>();
        let from = node.child_by_field_name("module_name").map(path_of);
        if parts(node).last().is_some_and(|last| last.kind() == "wildcard_import") {
            self.star_imports.extend(from.clone());
        }
        for imported in node.children_by_field_name("name", &mut node.walk()) {
            let path = path_of(imported.child_by_field_name("name").unwrap_or(imported));
            let top = path.split('.').next().unwrap_or(&path).to_owned();
            let alias = imported.child_by_field_name("alias").map(path_of);
            let target = match (&from, &alias) {
                (Some(from), _) => join(from, &path),
                (None, Some(_)) => path,
                (None, None) => top.clone(),
            };
            self.bind(alias.unwrap_or(top), Binding::Import(target), conditional);
        }
    }

    fn bind_assignment(&mut self, statement: Node, source: &str, conditional: bool) -> Option<()> {
        let is_alias = statement.kind() == "type_alias_statement";
        let node = if is_alias { statement } else { statement.named_child(0)? };
        let line = self.line_at(node.start_byte());
        if node.kind() == "call" && text_of(node, source).starts_with("__all__") {
            let Expr::Call(call) = Expr::of(node, source) else { return None };
            let edit = match call.function.as_str() {
                "__all__.append" | "__all__.extend" => Edit::Add,
                "__all__.remove" => Edit::Remove,
                _ => return None,
            };
            self.exports.push(ExportChange { names: Expr::Sequence(call.positional), edit, line });
            return None;
        }
        let edit = match node.kind() {
            "assignment" | "type_alias_statement" => Edit::Replace,
            "augmented_assignment" => Edit::Add,
            _ => return None,
        };
        let Expr::Name(name) = Expr::of(node.child_by_field_name("left")?, source) else {
            return None;
        };
        let value = Expr::of(node.child_by_field_name("right")?, source);
        if name == "__all__" {
            self.exports.push(ExportChange { names: value, edit, line });
            return None;
        }
        // Which of two branches sets a value is known only by running them.
        let rivalled = conditional && matches!(self.bindings.get(&name), Some(Binding::Value(_)));
        let value = if edit == Edit::Add || rivalled { Expr::Unknown } else { value };
        self.bind(name, Binding::Value(Rc::new(value)), conditional);
        Some(())
    }
}

pub fn join(module: &str, name: &str) -> String {
    if module.ends_with('.') { format!("{module}{name}") } else { format!("{module}.{name}") }
}

fn string_of(statement: Node, source: &str) -> Option<String> {
    match (statement.kind() == "expression_statement").then(|| Expr::of(statement, source))? {
        Expr::Literal(serde_json::Value::String(text)) => Some(text),
        _ => None,
    }
}

fn parameters(list: Node, source: &str) -> Vec<Parameter> {
    let mut parameters: Vec<Parameter> = Vec::new();
    for node in parts(list) {
        let head =
            node.named_child(0).filter(|_| node.kind().ends_with("_parameter")).unwrap_or(node);
        if matches!(head.kind(), "positional_separator" | "list_splat_pattern") {
            parameters.iter_mut().for_each(|earlier| earlier.passing = Passing::Position);
        }
        let passing = match head.kind() {
            "identifier" => Passing::Keyword,
            "list_splat_pattern" => Passing::Rest,
            "dictionary_splat_pattern" => Passing::AnyName,
            _ => continue,
        };
        let written = |field| {
            let node = node.child_by_field_name(field)?;
            let words: Vec<_> = text_of(node, source).split_whitespace().take(20).collect();
            Some(Written { expr: Expr::of(node, source), text: words.join(" ") })
        };
        let name = identifier(head.named_child(0).unwrap_or(head), source);
        parameters.push(Parameter {
            name,
            passing,
            hint: written("type"),
            default: written("value"),
        });
    }
    parameters
}

fn attributes(body: Node, source: &str) -> Vec<Attribute> {
    let statements = parts(body);
    let attribute = |(index, statement): (usize, &Node)| {
        let assignment = statement.named_child(0).filter(|node| node.kind() == "assignment")?;
        let field = |name| assignment.child_by_field_name(name).map(|node| Expr::of(node, source));
        let Expr::Name(name) = field("left")? else { return None };
        let below = statements.get(index + 1).and_then(|next| string_of(*next, source));
        Some(Attribute {
            name,
            hint: field("type"),
            value: field("right"),
            docstring: below.unwrap_or_default(),
        })
    };
    statements.iter().enumerate().filter_map(attribute).collect()
}
