//! Reads a plain `.m` file as a tool: its main function, help text and parameters.

mod help;
mod optional;
mod schema;
#[cfg(test)]
mod tests;
mod texinfo;
mod values;

use std::path::Path;

use functray_base::Problem;
use functray_matlab_syntax::Syntax;
use help::Help;

use crate::{Declaration, Language, Outputs, Reading, Signature};

/// Scripts and classes declare nothing.
pub fn read(file: &Path, text: &str) -> Reading {
    let syntax = match Syntax::parse(text) {
        Ok(syntax) => syntax,
        Err(_) if !functray_matlab_syntax::begins_with_function(text) => return Reading::default(),
        Err(fault) => {
            let problem =
                Problem::new(file, fault.cause, "Correct the file's syntax.").at(fault.line);
            return Reading { problems: vec![problem], broken: true, ..Reading::default() };
        }
    };
    let Some(function) = syntax.main_function() else { return Reading::default() };
    let line = syntax.statements[0].line();
    let name = called_name(file);
    if !name.split('.').all(is_identifier) {
        let cause = format!("MATLAB and Octave cannot call a function named `{name}`.");
        let fix = "Name the file with letters, digits and underscores, and no digit first.";
        return Reading {
            problems: vec![Problem::new(file, cause, fix).at(line)],
            ..Reading::default()
        };
    }

    let help = Help::of(&syntax, function, &name);
    let inputs = schema::inputs(&syntax, function, &help);
    let outputs = function.outputs.iter().filter(|output| **output != "varargout");
    let outputs: Vec<_> = outputs.map(|output| output.to_string()).collect();
    let signature = Signature {
        language: if syntax.octave_only.is_some() { Language::Octave } else { Language::Matlab },
        function: name.clone(),
        outputs: match outputs.len() {
            0 => Outputs::Unasked,
            1 => Outputs::One,
            _ => Outputs::Named(outputs),
        },
        ..inputs.signature
    };
    let declaration = Declaration {
        name,
        title: help.title,
        description: help.description,
        category: help.category,
        input_schema: inputs.schema.into(),
        line,
        signature,
        ..Declaration::default()
    };
    // In a comment such letters do no harm, but in quotes they would reach results.
    let mut tokens = syntax.statements.iter().flat_map(|statement| &statement.tokens);
    let garbled = tokens.find(|token| token.text.contains(char::REPLACEMENT_CHARACTER));
    let problems = garbled.map(|token| Problem::not_utf8(file).at(token.line));
    Reading {
        declarations: vec![declaration],
        problems: Vec::from_iter(problems),
        ..Reading::default()
    }
}

/// The file's name decides, whatever its `function` line says.
fn called_name(file: &Path) -> String {
    let folders = file.ancestors().skip(1);
    let packages = folders.map_while(|folder| folder.file_name()?.to_str()?.strip_prefix('+'));
    let stem = file.file_stem().unwrap_or_default().to_string_lossy().into_owned();
    packages.fold(stem, |name, package| format!("{package}.{name}"))
}

fn is_identifier(name: &str) -> bool {
    name.starts_with(|first: char| !first.is_ascii_digit())
        && name.chars().all(|letter| letter.is_ascii_alphanumeric() || letter == '_')
}
