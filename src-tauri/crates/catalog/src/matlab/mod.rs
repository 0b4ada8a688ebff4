//! Reads a plain `.m` file as a tool: its main function, help text and parameters.

mod calls;
mod help;
mod illegible;
mod kinds;
mod optional;
mod schema;
#[cfg(test)]
mod tests;
mod texinfo;
mod values;

use std::path::{Path, PathBuf};

pub(crate) use calls::names_called;
use functray_base::{
    Problem,
    files::{has_extension, name_of},
};
use functray_matlab_syntax::{Function, Syntax, begins_with_classdef, begins_with_function};
use help::Help;

use crate::{Declaration, Language, LeftOut, Outputs, Reading, Signature};

pub(crate) const IS_CLASS: &str =
    "It is a class, and only functions are served. Write a function that uses it.";
const IS_SCRIPT: &str =
    "It is a script, and only functions are served. Begin its file with a `function` line.";

pub fn read(file: &Path, text: &str) -> Reading {
    if let Some(problem) = wrong_extension(file) {
        return refused(problem);
    }
    let syntax = match Syntax::parse(text) {
        Ok(syntax) => syntax,
        Err(_) if begins_with_classdef(text) => return left_out(file, 1, IS_CLASS),
        Err(_) if !begins_with_function(text) => return left_out(file, 1, IS_SCRIPT),
        Err(fault) => {
            let problem = Problem::new(file, fault.cause, "Correct the file's syntax.");
            return Reading { broken: true, ..refused(problem.at(fault.line)) };
        }
    };
    // A file of comments, such as Contents.m, is only help text.
    let Some(first) = syntax.statements.first() else { return Reading::default() };
    let line = first.line();
    let Some(function) = syntax.main_function() else {
        return left_out(file, line, if syntax.is_class() { IS_CLASS } else { IS_SCRIPT });
    };
    let name = called_name(file);
    if !name.split('.').all(is_identifier) {
        let cause = format!("MATLAB and Octave cannot call a function named `{name}`.");
        let fix = "Name the file with letters, digits and underscores, and no digit first.";
        return refused(Problem::new(file, cause, fix).at(line));
    }

    let mut help = Help::of(&syntax, function, &name);
    let mut inputs = schema::inputs(&syntax, function, &help);
    let problem = illegible::elide(&syntax, &name, &mut help, &mut inputs.schema).map(|line| {
        let cause = "The help text's encoding is not UTF-8, so agents see `…` for some words.";
        Problem::new(file, cause, "Save the file as UTF-8.").at(line)
    });
    let signature = Signature {
        language: if syntax.octave_only.is_some() { Language::Octave } else { Language::Matlab },
        function: name.clone(),
        outputs: outputs(function),
        most_outputs: most_outputs(&syntax, function),
        ..inputs.signature
    };
    let declaration = Declaration {
        name,
        title: help.title,
        description: help.description,
        category: help.category,
        input_schema: inputs.schema.into(),
        kinds: inputs.kinds,
        line,
        signature,
        ..Declaration::default()
    };
    Reading {
        declarations: vec![declaration],
        problems: Vec::from_iter(problem),
        ..Reading::default()
    }
}

fn outputs(function: &Function) -> Outputs {
    let named = function.outputs.iter().filter(|output| **output != "varargout");
    let named: Vec<_> = named.map(|output| output.to_string()).collect();
    match named.len() {
        0 => Outputs::Unasked,
        1 => Outputs::One,
        _ => Outputs::Named(named),
    }
}

/// A caller has a choice wherever the number of outputs asked for can change the result.
fn most_outputs(syntax: &Syntax, function: &Function) -> Option<usize> {
    if function.outputs.contains(&"varargout") {
        return Some(usize::MAX);
    }
    let mut tokens = syntax.own_statements(function.body.clone()).flat_map(|it| &it.tokens);
    let has_choice = function.outputs.len() > 1
        || tokens.any(|token| matches!(token.text, "nargout" | "nargoutchk" | "isargout"));
    has_choice.then_some(function.outputs.len())
}

fn left_out(file: &Path, line: usize, reason: &str) -> Reading {
    let left_out = LeftOut { name: called_name(file), line, reason: reason.to_owned() };
    Reading { left_out: vec![left_out], ..Reading::default() }
}

/// The reading of a file whose problem keeps it from being served. The problem must hold no path
/// but its file.
pub(crate) fn refused(problem: Problem) -> Reading {
    let reason = format!("Its file has a problem. {} {}", problem.cause, problem.fix);
    let reading = left_out(&problem.file, problem.line.unwrap_or(1), &reason);
    Reading { problems: vec![problem], ..reading }
}

/// `.M` is a problem on every system, so that a source means the same on each.
pub(crate) fn wrong_extension(file: &Path) -> Option<Problem> {
    let is_capital = has_extension(file, "m") && !name_of(file).ends_with('m');
    let cause = "MATLAB and Octave look for `.m` in lower case, and may not find this file.";
    is_capital.then(|| Problem::new(file, cause, "Rename it to end in `.m`."))
}

/// The file's name decides, whatever its `function` line says.
pub(crate) fn called_name(file: &Path) -> String {
    let folders = file.ancestors().skip(1);
    let packages = folders.map_while(|folder| folder.file_name()?.to_str()?.strip_prefix('+'));
    let stem = file.file_stem().unwrap_or_default().to_string_lossy().into_owned();
    packages.fold(stem, |name, package| format!("{package}.{name}"))
}

/// The file that the class of an `@` folder would have without that folder.
pub(crate) fn class_file(folder: &Path) -> PathBuf {
    folder.with_file_name(format!("{}.m", name_of(folder).trim_start_matches('@')))
}

fn is_identifier(name: &str) -> bool {
    name.starts_with(|first: char| !first.is_ascii_digit())
        && name.chars().all(|letter| letter.is_ascii_alphanumeric() || letter == '_')
}
