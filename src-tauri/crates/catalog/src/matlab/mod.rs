//! Reads a `.m` file as tools: its main function or its class, with help text and parameters.

mod calls;
mod class;
mod class_file;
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
pub(crate) use class::Cache;
use functray_base::{
    Problem,
    files::{folder_of, has_extension, name_of},
};
use functray_matlab_syntax::{Function, Syntax, begins_with_classdef, begins_with_function};
use help::Help;

use crate::{
    CLASSES_OFF, Declaration, Language, LeftOut, Outputs, Reading, Signature, context::Context,
    walk::is_class_folder,
};

const IS_SCRIPT: &str =
    "It is a script, and only functions are served. Begin its file with a `function` line.";

pub fn read(file: &Path, text: &str) -> Reading {
    read_in(file, text, &Context::default())
}

pub(crate) fn read_in(file: &Path, text: &str, context: &Context) -> Reading {
    if let Some(problem) = wrong_extension(file) {
        return refused(problem);
    }
    let in_class_folder = is_class_folder(folder_of(file));
    if !context.classes
        && (in_class_folder || (text.contains("classdef") && begins_with_classdef(text)))
    {
        return left_out(file, 1, CLASSES_OFF);
    }
    let syntax = match Syntax::parse(text) {
        Ok(syntax) => syntax,
        Err(_) if !begins_with_function(text) && !begins_with_classdef(text) => {
            return left_out(file, 1, IS_SCRIPT);
        }
        Err(fault) => {
            let problem = Problem::new(file, fault.cause, "Correct the file's syntax.");
            return Reading { broken: true, ..refused(problem.at(fault.line)) };
        }
    };
    // A file of comments, such as Contents.m, is only help text.
    let Some(first) = syntax.statements.first() else { return Reading::default() };
    let line = first.line();
    if syntax.main_function().is_none() && !syntax.is_class() {
        return left_out(file, line, IS_SCRIPT);
    }
    let name = called_name(file);
    if !name.split('.').all(is_identifier) {
        let cause = format!("MATLAB and Octave cannot call a function named `{name}`.");
        let fix = "Name the file with letters, digits and underscores, and no digit first.";
        return refused(Problem::new(file, cause, fix).at(line));
    }
    let Some(function) = syntax.main_function().filter(|_| !in_class_folder) else {
        return class::read(file, &syntax, context);
    };
    let help = Help::of(&syntax, function, &name);
    let mut reading = Reading::default();
    let mut reader = Reader { file, syntax: &syntax, problems: &mut reading.problems };
    reading.declarations.push(reader.declare(&name, function, help, None));
    reading
}

/// Describes the functions of one file.
struct Reader<'r> {
    file: &'r Path,
    syntax: &'r Syntax<'r>,
    problems: &'r mut Vec<Problem>,
}

impl Reader<'_> {
    /// For a method, `object_of` is its class.
    fn declare(
        &mut self,
        name: &str,
        function: &Function,
        help: Help,
        object_of: Option<&str>,
    ) -> Declaration {
        let mut inputs = schema::inputs(self.syntax, function, &help, object_of);
        inputs.signature.outputs = outputs(function);
        inputs.signature.most_outputs = most_outputs(self.syntax, function);
        let line = self.syntax.statements[function.header].line();
        Declaration { line, ..self.describe(name, help, inputs) }
    }

    fn describe(&mut self, name: &str, mut help: Help, mut inputs: schema::Inputs) -> Declaration {
        let illegible = illegible::elide(self.syntax, name, &mut help, &mut inputs.schema);
        if let Some(line) = illegible.filter(|_| self.problems.is_empty()) {
            let cause = "The help text's encoding is not UTF-8, so agents see `…` for some words.";
            self.problems.push(Problem::new(self.file, cause, "Save the file as UTF-8.").at(line));
        }
        let language = language_of(self.syntax);
        Declaration {
            name: name.to_owned(),
            title: help.title,
            description: help.description,
            category: help.category,
            input_schema: inputs.schema.into(),
            kinds: inputs.kinds,
            signature: Signature { language, function: name.to_owned(), ..inputs.signature },
            ..Declaration::default()
        }
    }
}

fn language_of(syntax: &Syntax) -> Language {
    if syntax.octave_only.is_some() { Language::Octave } else { Language::Matlab }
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

/// The file's name decides, whatever its `function` line says. A method's has its class's before it.
pub(crate) fn called_name(file: &Path) -> String {
    let stem = file.file_stem().unwrap_or_default().to_string_lossy().into_owned();
    if is_class_folder(folder_of(file)) {
        let class = called_name(&class_file(folder_of(file)));
        return if is_method_file(file) { format!("{class}.{stem}") } else { class };
    }
    let folders = file.ancestors().skip(1);
    let packages = folders.map_while(|folder| folder.file_name()?.to_str()?.strip_prefix('+'));
    packages.fold(stem, |name, package| format!("{package}.{name}"))
}

/// Whether it is in an `@` folder, and is not the file that the folder is named for.
fn is_method_file(file: &Path) -> bool {
    let folder = name_of(folder_of(file));
    folder.strip_prefix('@').is_some_and(|class| file.file_stem().is_none_or(|stem| stem != class))
}

/// The file that stands for this one in ids and on the path: in an `@` folder, its class's.
pub(crate) fn outside_class_folder(file: &Path) -> PathBuf {
    match is_class_folder(folder_of(file)) && has_extension(file, "m") {
        true => class_file(folder_of(file)),
        false => file.to_owned(),
    }
}

/// The file that the class of an `@` folder would have without that folder.
pub(crate) fn class_file(folder: &Path) -> PathBuf {
    folder.with_file_name(format!("{}.m", name_of(folder).trim_start_matches('@')))
}

fn is_identifier(name: &str) -> bool {
    name.starts_with(|first: char| !first.is_ascii_digit())
        && name.chars().all(|letter| letter.is_ascii_alphanumeric() || letter == '_')
}
