//! The functions, scripts and classes that a file may call.

use std::collections::HashSet;

use functray_matlab_syntax::{
    Class, Syntax, Token,
    token::{assignment, is_bracket, items},
};

/// A longer chain of dots is a path through structs, and no package.
const LONGEST_NAME: usize = 255;

/// Every name that is not the file's own. `a.b` gives `a` and `a.b`, since `a` may be a package.
pub fn names_called(text: &str) -> HashSet<String> {
    let Ok(syntax) = Syntax::parse(text) else { return HashSet::new() };
    let mut names = HashSet::new();
    for statement in &syntax.statements {
        let mut dotted = String::new();
        for (at, token) in statement.tokens.iter().enumerate() {
            if token.class != Class::Name {
                continue;
            }
            let is_member = at > 0 && statement.tokens[at - 1].text == ".";
            dotted = if is_member { format!("{dotted}.{}", token.text) } else { token.text.into() };
            if dotted.len() <= LONGEST_NAME {
                names.insert(dotted.clone());
            } else {
                dotted.clear();
            }
            if matches!(token.text, "feval" | "str2func" | "run" | "cellfun") {
                let quoted = statement.tokens.get(at + 2).and_then(Token::unquoted);
                names.extend(quoted.map(|name| name.trim_end_matches(".m").to_owned()));
            }
        }
    }
    for function in &syntax.functions {
        names.remove(&function.name);
        for parameter in &function.parameters {
            names.remove(parameter.name);
        }
    }
    for (left, _) in syntax.statements.iter().filter_map(|it| assignment(it.after_keyword())) {
        let targets = if is_bracket(left, "[") { items(left) } else { vec![left] };
        for variable in targets.iter().filter_map(|target| target.first()) {
            names.remove(variable.text);
        }
    }
    names
}
