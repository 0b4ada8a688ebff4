//! Finds the work that merely importing a file would start.

use tree_sitter::Node;

use super::{
    expr::{Expr, identifier},
    module::{Binding, Module},
    syntax::{parts, text_of, walk},
};

pub struct ImportWork {
    pub line: usize,
    /// Follows "Importing this file would run ".
    pub what: String,
}

pub fn find(root: Node, source: &str, module: &Module) -> Option<ImportWork> {
    let mut found = None;
    let mut guarded = None;
    walk(root, |node| {
        let what = match node.kind() {
            _ if found.is_some() || guarded == Some(node) => return false,
            "function_definition" | "class_definition" | "decorator" | "lambda" => return false,
            "if_statement" if is_main_guard(node, source) => {
                guarded = node.child_by_field_name("consequence");
                None
            }
            "for_statement" | "while_statement" => Some("a loop".to_owned()),
            "call" => own_function(node, source, module),
            "expression_statement" => own_method(node, source, module),
            _ => None,
        };
        found = what.map(|what| ImportWork { line: module.line_at(node.start_byte()), what });
        true
    });
    found
}

pub fn is_main_guard(statement: Node, source: &str) -> bool {
    let Some(condition) = statement.child_by_field_name("condition") else { return false };
    let text = text_of(condition, source);
    let words: Vec<_> =
        text.split(|letter: char| !letter.is_alphanumeric() && letter != '_').collect();
    let has = |word| words.contains(&word);
    has("__name__") && has("__main__") && !has("not") && !has("or") && !text.contains("!=")
}

fn own_function(call: Node, source: &str, module: &Module) -> Option<String> {
    let function =
        call.child_by_field_name("function").filter(|node| node.kind() == "identifier")?;
    let name = identifier(function, source);
    matches!(module.bindings.get(&name)?, Binding::Function(_)).then(|| format!("{name}()"))
}

/// `Rig().run()`, or `rig.run()` after `rig = Rig()`, as a statement by itself.
fn own_method(statement: Node, source: &str, module: &Module) -> Option<String> {
    let call = statement.named_child(0).filter(|node| node.kind() == "call")?;
    let callee = call.child_by_field_name("function").filter(|node| node.kind() == "attribute")?;
    let [owner, method] = parts(callee)[..] else { return None };
    let owner = Expr::of(owner, source);
    let class = match module.bindings.get(owner.head())? {
        Binding::Value(made) if matches!(**made, Expr::Call(_)) => made.head(),
        _ if matches!(owner, Expr::Call(_)) => owner.head(),
        _ => return None,
    };
    let is_own = matches!(module.bindings.get(class)?, Binding::Class(_));
    is_own.then(|| format!("{class}.{}()", text_of(method, source)))
}
